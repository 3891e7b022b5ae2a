"""Runs the queue: every `pan` slot makes one frame."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from gaffe._base.cel_cache import CELS
from gaffe._base.color import BLACK, CLEAR
from gaffe._base.diagnostics import Fault, Report
from gaffe._base.geometry import Outline
from gaffe._counted.checks import check_queue
from gaffe._counted.listings import queue_lines, shot_lines
from gaffe._counted.queue import lay_out
from gaffe._display.items import DisplayList, Item
from gaffe._display.reel import Lens, Passage
from gaffe._display.sounds import Transcript
from gaffe._library.regions.edits import SceneryEdits
from gaffe._library.regions.operations import Slot
from gaffe._library.regions.scenery import Scenery, scenery_items
from gaffe._model.gradients import paint_over
from gaffe._model.parts import ShapePart, viewport_of
from gaffe._score.declarations import Role
from gaffe._score.expressions import Constant, Expr
from gaffe._score.score import Score

_SLOTS_AT_ONCE = 4096


class CountedReel:
    def __init__(self, score: Score, report: Report) -> None:
        self.score, self.size, self.fps = score, score.size, score.fps
        self.queue = lay_out(score, report)
        check_queue(score, self.queue, report)
        self.frame_slots = np.flatnonzero(self.queue.having(Role.SHUTTER)).astype(np.int32)
        self.transcript, self.shot_list = Transcript(), partial(shot_lines, self)
        self.longest = self.duration = len(self.frame_slots) / self.fps
        self.edits, self._slots_run = SceneryEdits(), 0

    def display_list(self, time: Fraction, lens: Lens, opened: Fraction | None = None) -> DisplayList:
        """Its frames have no in-betweens, so motion blur never mixes two."""
        with CELS.with_budget(self.score.settings["cels.budget"].value):
            return self._display(time if opened is None else opened, lens)

    def sampling_rate(self, fps: Fraction) -> Fraction:
        """It has only its own frames, which another rate plays faster or slower."""
        return self.fps

    def node_costs(self, times: Iterable[Fraction], lens: Lens) -> Iterator[Any]:
        """It has no nodes."""
        return iter(())

    def values(self, time: Fraction, expressions: list[Expr]) -> list[Any]:
        constants = [each.value for each in expressions if isinstance(each, Constant)]
        if len(constants) < len(expressions):
            fault = Fault("a counted script has only constants to probe", "`gaffe queue` shows its motions")
            raise fault.as_error(self.score.span)
        return constants

    def queue_lines(self, until: Fraction) -> Iterator[str]:
        return queue_lines(self.queue)

    def transcribe(self, until: Fraction, close: Fraction) -> Transcript:
        return self.transcript

    def passages(self, until: Fraction, loaded: Mapping[object, Any] | None) -> Iterator[Passage]:
        yield Passage(Fraction(0), None)

    def check(self) -> None:
        """Its queue was checked when it was laid out."""

    def _display(self, time: Fraction, lens: Lens) -> DisplayList:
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
        return DisplayList(lens.size, CLEAR if lens.transparent else BLACK, (*ground, *items))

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
