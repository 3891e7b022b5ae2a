"""A timed reel as it is filmed, with a stage of its own that can be asked what it showed."""

from __future__ import annotations

from fractions import Fraction

from gaffe._layup.items import Layup
from gaffe._layup.reel import Lens
from gaffe._library.nodes.shots import SHOWING
from gaffe._stage.reel import Stage, TimedReel, posed


class Filming:
    def __init__(self, reel: TimedReel) -> None:
        self._reel, self.size, self.fps = reel, reel.size, reel.fps
        self._stage: Stage | None = None
        self._scene: object = None

    @property
    def duration(self) -> Fraction:
        return self._reel.duration

    def layup(self, time: Fraction, lens: Lens) -> Layup:
        stage, self._stage = self._stage, None
        if stage is None or time < stage.time or lens != stage.lens:
            stage = Stage(self._reel, lens)
        with posed(stage, time) as pose:
            layup, state, shot = stage.layup(pose), stage.runner.state, pose.read(pose.root, SHOWING)
        self._stage, self._scene = stage, (state.entered.get(state.scene), shot and shot[0])
        return layup

    def scene_shown(self) -> object:
        """Of the last Layup. It changes when a scene enters or another shot begins."""
        return self._scene
