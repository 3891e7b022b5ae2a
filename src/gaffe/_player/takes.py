"""One run of a script from its start, counted or timed."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, Protocol

from gaffe._base.samples import Samples, silence
from gaffe._driver.input_logs import Log, happening_of
from gaffe._driver.performance import Performance
from gaffe._driver.production import Production
from gaffe._layup.items import Layup
from gaffe._layup.reel import Lens
from gaffe._stage.reel import TimedReel


class Take(Protocol):
    """Its methods raise ScriptError for a fault that only running can find."""

    @property
    def time(self) -> Fraction: ...

    @property
    def loop(self) -> Fraction | None:
        """The time at which it should start again, from when that is known."""

    @property
    def log(self) -> Log:
        """All input so far, if it is recording."""

    def advance(self, seconds: Fraction) -> None: ...

    def send(self, event: str, **details: Any) -> None: ...

    def layup(self, lens: Lens) -> Layup: ...

    def sound(self) -> Samples:
        """As `Show.sound`."""


def new_take(production: Production, replayed: Log, is_recording: bool) -> Take:
    """`replayed` is the log that the production was made with."""
    if isinstance(production.reel, TimedReel):
        is_live = is_recording or any(part.handlers for part in production.reel.parts.values())
        return _Timed(production, replayed, is_recording, loops=not is_live)
    return _Counted(production)


class _Timed:
    def __init__(self, production: Production, replayed: Log, is_recording: bool, loops: bool) -> None:
        self._replayed, self._loops = replayed, loops
        self._sent: Log = []
        self._show = Performance(
            production, Lens(production.score.size), self._sent if is_recording else None
        )

    @property
    def time(self) -> Fraction:
        return self._show.clock

    @property
    def loop(self) -> Fraction | None:
        return (self._show.stage.film.ended or None) if self._loops else None

    @property
    def log(self) -> Log:
        return [entry for entry in self._replayed if entry[0] <= self.time] + self._sent

    def advance(self, seconds: Fraction) -> None:
        self._show.advance(seconds)

    def send(self, event: str, **details: Any) -> None:
        # A mouse that strays over the window must not spoil a replay.
        if not self._replayed or self.time >= self._replayed[-1][0]:
            self._show.send(happening_of(event, details))

    def layup(self, lens: Lens) -> Layup:
        if lens != self._show.stage.lens:
            self._show.stage.refocus(lens)
        return self._show.layup()

    def sound(self) -> Samples:
        return self._show.sound()


class _Counted:
    """It hears nothing, and is silent."""

    def __init__(self, production: Production) -> None:
        self._reel = reel = production.reel
        self._frames = production.shot(reel.duration, reel.fps)
        self.time, self.loop = Fraction(0), len(self._frames) / reel.fps
        self.log: Log = []

    def advance(self, seconds: Fraction) -> None:
        self.time += seconds

    def send(self, event: str, **details: Any) -> None:
        pass

    def layup(self, lens: Lens) -> Layup:
        return self._reel.layup((self._frames[0] - 1) / self._reel.fps + self.time, lens)

    def sound(self) -> Samples:
        return silence()
