"""An interactive script, played by the page's pointer and keys."""

from __future__ import annotations

from fractions import Fraction
from time import monotonic
from typing import Any

from gaffe._api.input_logs import happening_of
from gaffe._api.production import Production
from gaffe._api.show import Show
from gaffe._layup.reel import Lens
from gaffe._library.sets import frame_from_plane
from gaffe._stage.reel import posed
from gaffe._studio.asks import Ask
from gaffe._studio.views import Shown, camera_facts

_STRIDE = Fraction(1, 20)
# The seconds that a reloaded script may spend on getting to where the old one was.
_PATIENCE = 2.0


class Live:
    def __init__(self, production: Production, lens: Lens, earlier: Live | None = None) -> None:
        """Hears again what `earlier` heard, to keep its place."""
        self.production, self.lens, self._show = production, lens, Show(production, lens)
        self._time = Fraction(0)
        self._heard: list[tuple[Fraction, dict[str, Any]]] = []
        if earlier is not None:
            self._catch_up(earlier)
            self._show.sound()

    def step(self, seconds: float, events: list[Any]) -> Shown:
        for event in events:
            self._send(Ask(event).fields)
        self._advance(Fraction(round(seconds * 1000), 1000))
        with posed(self._show._stage, self._show._now) as pose:
            facts = camera_facts(frame_from_plane(pose))
        return Shown(self._show.picture(), facts | {"time": self._show.time}, self._show.sound().tobytes())

    def _advance(self, seconds: Fraction) -> None:
        self._show.advance(seconds)
        self._time += seconds

    def _send(self, fields: dict[str, Any]) -> None:
        happening_of(fields.get("event"), fields)
        details = {name: fields[name] for name in ("x", "y", "key", "name") if name in fields}
        self._show.send(fields["event"], **details)
        self._heard.append((self._time, fields))

    def _catch_up(self, earlier: Live) -> None:
        deadline = monotonic() + _PATIENCE
        for time, fields in [*earlier._heard, (earlier._time, {})]:
            while self._time < time:
                if monotonic() > deadline:
                    return
                self._advance(min(_STRIDE, time - self._time))
            if fields:
                self._send(fields)
