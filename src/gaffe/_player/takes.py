"""One run of a script from its start, counted or timed."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any, Protocol

from gaffe._base.samples import Samples, silence
from gaffe._display.items import DisplayList
from gaffe._display.reel import Lens
from gaffe._driver.input_logs import Log, happening_of
from gaffe._driver.performance import Performance
from gaffe._driver.production import Production
from gaffe._score.declarations import Event
from gaffe._stage.reel import TimedReel

# A take advances by this much between looks at the clock.
STRIDE = Fraction(1, 20)


class Take(Protocol):
    """One run of a script. Its methods raise ScriptError for a fault that only running can find."""

    @property
    def time(self) -> Fraction: ...

    @property
    def loop(self) -> Fraction | None:
        """The time at which it should start again, from when that is known."""

    @property
    def sent(self) -> Log:
        """The live input so far."""

    @property
    def log(self) -> Log:
        """All input so far, replayed or live."""

    def catch_up(self, heard: Log, until: Fraction, has_time: Callable[[], bool]) -> None:
        """Gets to where an earlier take was, as the function `catch_up` does."""

    def advance(self, seconds: Fraction) -> None: ...

    def send(self, event: str, **details: Any) -> None: ...

    def display_list(self, lens: Lens) -> DisplayList: ...

    def sound(self) -> Samples:
        """The samples for the time that has passed since the last call."""


def new_take(production: Production, replayed: Log, is_recording: bool) -> Take:
    """Starts a take. `replayed` is the log that the production was made with."""
    if isinstance(production.reel, TimedReel):
        is_live = is_recording or any(each.handlers for each in production.reel.behaviors.values())
        return _Timed(production, replayed, loops=not is_live)
    return _Counted(production)


def catch_up(show: Performance, heard: Log, until: Fraction, has_time: Callable[[], bool]) -> None:
    """Brings a new show to the time `until`, and sends it on the way what an earlier one has heard.

    If `has_time` says no, it stops short, and lets go of the keys and the button that are down by then.
    """
    releases: dict[str, Event] = {}
    for time, happening in [*heard, (until, None)]:
        while show.clock < time:
            if not has_time():
                for release in releases.values():
                    show.send(release)
                return
            show.advance(min(STRIDE, time - show.clock))
        if happening is None:
            break
        show.send(happening)
        if happening.event in ("key", "press"):
            releases[happening.word] = Event("key_up" if happening.word else "release", word=happening.word)
        elif happening.event in ("key_up", "release"):
            releases.pop(happening.word, None)


class _Timed:
    def __init__(self, production: Production, replayed: Log, loops: bool) -> None:
        self._replayed, self._loops = replayed, loops
        self.sent: Log = []
        self._show = Performance(production, Lens(production.score.size), self.sent)

    @property
    def time(self) -> Fraction:
        return self._show.clock

    @property
    def loop(self) -> Fraction | None:
        return (self._show.stage.film.ended or None) if self._loops else None

    @property
    def log(self) -> Log:
        return [entry for entry in self._replayed if entry[0] <= self.time] + self.sent

    def catch_up(self, heard: Log, until: Fraction, has_time: Callable[[], bool]) -> None:
        catch_up(self._show, heard, until, has_time)

    def advance(self, seconds: Fraction) -> None:
        self._show.advance(seconds)

    def send(self, event: str, **details: Any) -> None:
        # A mouse that strays over the window must not spoil a replay.
        if not self._replayed or self.time >= self._replayed[-1][0]:
            self._show.send(happening_of(event, details))

    def display_list(self, lens: Lens) -> DisplayList:
        if lens != self._show.stage.lens:
            self._show.stage.refocus(lens)
        return self._show.display_list()

    def sound(self) -> Samples:
        return self._show.sound()


class _Counted:
    """A take of a counted script, which takes no input and is silent."""

    def __init__(self, production: Production) -> None:
        self._reel = reel = production.reel
        self._frames = production.shot(reel.duration, reel.fps)
        self.time, self.loop = Fraction(0), len(self._frames) / reel.fps
        self.sent: Log = []
        self.log: Log = []

    def catch_up(self, heard: Log, until: Fraction, has_time: Callable[[], bool]) -> None:
        self.time = until % self.loop

    def advance(self, seconds: Fraction) -> None:
        self.time += seconds

    def send(self, event: str, **details: Any) -> None:
        pass

    def display_list(self, lens: Lens) -> DisplayList:
        return self._reel.display_list((self._frames[0] - 1) / self._reel.fps + self.time, lens)

    def sound(self) -> Samples:
        return silence()
