"""Runs the queue: every `pan` slot makes one frame."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from gaffe._base.cel_cache import CELS
from gaffe._base.color import BLACK, CLEAR
from gaffe._base.diagnostics import Report
from gaffe._base.geometry import Outline
from gaffe._counted.checks import check_queue
from gaffe._counted.queue import lay_out
from gaffe._layup.items import Item, Layup
from gaffe._layup.reel import Lens
from gaffe._library.regions.edits import SceneryEdits
from gaffe._library.regions.operations import Slot
from gaffe._library.regions.scenery import Scenery, scenery_items
from gaffe._model.gradients import paint_over
from gaffe._model.parts import ShapePart, viewport_of
from gaffe._score.declarations import Role
from gaffe._score.score import Score

_SLOTS_AT_ONCE = 4096


class CountedReel:
    def __init__(self, score: Score, report: Report) -> None:
        self.score, self.size, self.fps = score, score.size, score.fps
        self.queue = lay_out(score, report)
        check_queue(score, self.queue, report)
        self.frame_slots = np.flatnonzero(self.queue.having(Role.SHUTTER)).astype(np.int32)
        self.duration = len(self.frame_slots) / self.fps
        self.edits, self._slots_run = SceneryEdits(), 0

    def layup(self, time: Fraction, lens: Lens) -> Layup:
        with CELS.serving(self.score.settings["cels.budget"].value):
            return self._layup(time, lens)

    def _layup(self, time: Fraction, lens: Lens) -> Layup:
        frame = min(math.floor(time * self.fps), len(self.frame_slots) - 1)
        self._run_through(int(self.frame_slots[frame]))
        scenery: Scenery = self.score.root.prepared
        corner, size = self.edits.camera
        frame_from_world = self.edits.frame_from_world(lens.size)
        beyond = corner + size - scenery.picture.size
        sees_outside = min(corner.real, corner.imag, -beyond.real, -beyond.imag) < 0
        items = scenery_items(scenery, self.edits, viewport_of(frame_from_world, lens.size), sees_outside)
        ground: list[Item] = []
        if scenery.picture.has_alpha and not lens.transparent:
            paint = paint_over(self.score.settings["background"].value, (0j, scenery.picture.size))
            ground.append(ShapePart(Outline.box(0j, scenery.picture.size), paint).item(frame_from_world))
        return Layup(lens.size, CLEAR if lens.transparent else BLACK, (*ground, *items))

    def _run_through(self, last: int) -> None:
        if last + 1 < self._slots_run:
            self.edits, self._slots_run = SceneryEdits(), 0
        edits, uses = self.edits, self.queue.uses
        for first in range(self._slots_run, last + 1, _SLOTS_AT_ONCE):
            for use, reached, whole, _, returns in self.queue.slots[
                first : min(first + _SLOTS_AT_ONCE, last + 1)
            ].tolist():
                _, step, in_cycle = uses[use]
                if step and step.operation.count:
                    step.operation.count(
                        edits, step, step.prepared, Slot(use, reached / whole, in_cycle, returns)
                    )
                    if step.operation.role is Role.SHUTTER:
                        edits.frame_shown()
        self._slots_run = last + 1
