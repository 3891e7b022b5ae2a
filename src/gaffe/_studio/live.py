"""An interactive script, played by one page's pointer and keys."""

from __future__ import annotations

from fractions import Fraction
from time import monotonic
from typing import Any

from gaffe._base.diagnostics import Diagnostic, ScriptError
from gaffe._display.reel import Lens
from gaffe._driver.input_logs import Log, happening_of
from gaffe._driver.performance import Performance
from gaffe._driver.production import Production
from gaffe._model.camera import frame_from_plane
from gaffe._player.takes import catch_up
from gaffe._score.declarations import TICK
from gaffe._studio.fields import Fields
from gaffe._studio.preview import PictureAnswer, camera_facts

# The seconds that a reloaded script may spend on getting to where the old one was.
_PATIENCE = 2.0
_MOST_STATES = 8


class LiveShow:
    """Keeps its place through reloads and faults, by replaying what it has heard to each new compile."""

    def __init__(self) -> None:
        self._heard: Log = []
        self._clock = Fraction(0)
        self._production: Production | None = None
        self._show: Performance | None = None
        self._fault: list[Diagnostic] = []

    def step(self, production: Production, lens: Lens, seconds: float, events: list[Any]) -> PictureAnswer:
        """Moves on. After a fault it raises that again, until it is given another compile."""
        unsent = [happening_of(each.values.get("event"), each.values) for each in map(Fields, events)]
        if production is not self._production:
            self._production, self._show, self._fault = production, None, []
        try:
            if self._fault:
                raise ScriptError(self._fault)
            show, note = (self._show, "") if self._show else self._replay(production, lens)
            if lens != show.stage.lens:
                show.stage.refocus(lens)
            while unsent:
                show.send(unsent[0])
                del unsent[0]
            show.advance(Fraction(round(seconds * 1000), 1000))
            self._show, self._clock = show, show.clock
            return _shown(show, note)
        except ScriptError as error:
            self._fault = error.diagnostics
            # The mended show hears the key that brought the fault, and those that go up meanwhile.
            self._heard += [(self._clock // TICK * TICK, each) for each in unsent]
            raise

    def _replay(self, production: Production, lens: Lens) -> tuple[Performance, str]:
        """A new show at the old one's place, and a note if it did not get there in time."""
        heard: Log = []
        show, note = Performance(production, lens, heard), ""
        deadline = monotonic() + _PATIENCE
        catch_up(show, self._heard, self._clock, lambda: monotonic() < deadline)
        if show.clock < self._clock:
            times = f"{float(show.clock):.1f}s of {float(self._clock):.1f}s"
            note = f"Replaying your input took too long, and stopped at {times}."
        show.sound()  # What was skipped is not heard.
        self._heard, self._clock = heard, show.clock
        return show, note


def _shown(show: Performance, note: str) -> PictureAnswer:
    with show.posed() as pose:
        facts = camera_facts(frame_from_plane(pose))
    sets = [(owner, each) for owner, each in show.stage.runner.state_sets.items() if not each.life.over]
    states = [{"of": str(owner), "name": each.active.name} for owner, each in sets[:_MOST_STATES]]
    facts |= {"time": float(show.clock), "note": note, "states": states}
    return PictureAnswer(show.picture(), facts, show.sound().tobytes())
