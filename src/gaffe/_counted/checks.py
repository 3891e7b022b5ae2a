"""Finds where a counted script cannot mean what it says."""

from __future__ import annotations

import numpy as np

from gaffe._base.diagnostics import Report
from gaffe._counted.queue import Queue
from gaffe._score.declarations import Role
from gaffe._score.score import Score


def check_queue(score: Score, queue: Queue, report: Report) -> None:
    shutters = queue.having(Role.SHUTTER)
    if not shutters.any():
        hint = "add `pan(0, 0, {0}, {1}, 0, 0, {0}, {1});`".format(*score.size)
        report.error(
            score.span, "this script makes no frames: only `pan` takes a picture, and it has none", hint
        )
    if score.root.prepared is None:
        report.error(
            score.span,
            "this script has no scenery to take pictures of",
            'put `scenery = "a.ppm";` before `anime`',
        )
    report.raise_errors()
    steps = np.flatnonzero(queue.having(Role.STEP))
    frames = np.cumsum(shutters, dtype=np.int32)[steps]
    is_shown = frames < np.count_nonzero(shutters)
    if not is_shown.all():
        span = queue.uses[queue.slots["use"][steps[~is_shown][0]]].span
        report.warn(span, "this runs after the last `pan`, so no frame shows it", "put a `pan` after it")
    _check_motion(queue, steps[is_shown], frames[is_shown], report)


def _check_motion(queue: Queue, steps: np.ndarray, frames: np.ndarray, report: Report) -> None:
    order = np.argsort(queue.slots["use"][steps], kind="stable")
    slots, frames = queue.slots[steps[order]], frames[order]
    uses, reached = slots["use"], slots["reached"]
    # A frame shows the last slot that each operation had before it.
    shown = np.ones(len(uses), dtype=bool)
    shown[:-1] = (uses[1:] != uses[:-1]) | (frames[1:] != frames[:-1])

    def changing(uses: np.ndarray, reached: np.ndarray) -> set[int]:
        return set(np.unique(uses[1:][(uses[1:] == uses[:-1]) & (reached[1:] != reached[:-1])]).tolist())

    for use in changing(uses, reached) - changing(uses[shown], reached[shown]):
        if (step := queue.uses[use].step) and step.operation.moves(step):
            hint = "let it take turns with a `pan`: put both in one `repeat`, `loop` or `thread`"
            report.warn(
                step.span,
                f"no frame shows this `{step.operation.name}` changing: no `pan` runs between its slots",
                hint,
            )
