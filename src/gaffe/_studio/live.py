"""An interactive script, played by the page's pointer and keys."""

from __future__ import annotations

from fractions import Fraction
from time import monotonic
from typing import Any

from gaffe._display.reel import Lens
from gaffe._driver.input_logs import Log, happening_of
from gaffe._driver.performance import Performance
from gaffe._driver.production import Production
from gaffe._model.camera import frame_from_plane
from gaffe._player.takes import catch_up
from gaffe._studio.fields import Fields
from gaffe._studio.preview import PictureAnswer, camera_facts

# The seconds that a reloaded script may spend on getting to where the old one was.
_PATIENCE = 2.0


class LiveShow:
    def __init__(self, production: Production, lens: Lens, earlier: LiveShow | None = None) -> None:
        """Replays the input of the `earlier` show, so that a game keeps its place through a reload."""
        self.production, self.lens = production, lens
        self._heard: Log = []
        self._show = Performance(production, lens, self._heard)
        self._note = ""
        if earlier is not None:
            deadline, reached = monotonic() + _PATIENCE, earlier._show.clock
            catch_up(self._show, earlier._heard, reached, lambda: monotonic() < deadline)
            if self._show.clock < reached:
                times = f"{float(self._show.clock):.1f}s of {float(reached):.1f}s"
                self._note = f"Replaying your input took too long, and stopped at {times}."
            self._show.sound()

    def step(self, seconds: float, events: list[Any]) -> PictureAnswer:
        show = self._show
        for fields in (Fields(event).values for event in events):
            show.send(happening_of(fields.get("event"), fields))
        show.advance(Fraction(round(seconds * 1000), 1000))
        with show.posed() as pose:
            facts = camera_facts(frame_from_plane(pose))
        note, self._note = self._note, ""
        facts |= {"time": float(show.clock), "note": note}
        return PictureAnswer(show.picture(), facts, show.sound().tobytes())
