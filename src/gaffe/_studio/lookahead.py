"""Runs a film's simulations ahead of the playhead, so that the first scrub to any time is quick too."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from time import monotonic

from gaffe._base.diagnostics import ScriptError
from gaffe._stage.reel import TimedReel
from gaffe._stage.stage import Stage, running
from gaffe._studio.preview import Preview

_STRIDE = Fraction(1, 30)
# Seconds of work at a time, so that pictures are not kept waiting.
_PATIENCE = 0.01


def strides(time: Fraction, end: Fraction) -> Iterator[Fraction]:
    """The next times towards the end, for as long as one spell of work may last."""
    deadline = monotonic() + _PATIENCE
    while time < end:
        yield (time := min(time + _STRIDE, end))
        if monotonic() > deadline:
            return


class Lookahead:
    """Runs the film a little at a time, and leaves checkpoints on its way."""

    def __init__(self, preview: Preview) -> None:
        self._reel, self._end, self._time = preview.reel, preview.duration, Fraction(0)
        self._stage: Stage | None = None

    def work(self) -> float:
        """Does a little more, and gives the share that is done."""
        reel = self._reel
        if not isinstance(reel, TimedReel) or reel.checkpoints is None:
            return 1.0
        self._stage = self._stage or Stage(reel, None)
        try:
            with running(reel.score):
                for time in strides(self._time, self._end):
                    self._stage.seek(time, leaves_checkpoints=True)
                    self._time = time
        except ScriptError:  # The frame at that time will report it.
            self._time = self._end
        return float(self._time / self._end)
