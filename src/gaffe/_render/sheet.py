"""A film at a glance: a contact sheet, or an onion skin."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault
from gaffe._render.frames import load_kernels
from gaffe._render.grid import Grid, label, over_checker
from gaffe._render.job import Job, Listener
from gaffe._render.onion import clean_plate, overlay
from gaffe._render.pipeline import drawn_frames, reporting

_MOST_CELLS = 1000
_PLATE_FRAMES = 15
_PLATE_BYTES = 256 << 20


def contact_sheet(job: Job, times: Sequence[Fraction], onion: bool, listener: Listener) -> Pixels:
    """One picture of the reel at `times`, which stand in for the job's `frames` and `start`.

    It is a labelled grid, or with `onion` the poses laid over each other. A clear ground shows a checker.
    """
    if not 1 <= len(times) <= _MOST_CELLS:
        raise Fault(f"a sheet cannot show {len(times)} frames", f"choose from 1 to {_MOST_CELLS} times")
    load_kernels(listener.notice)
    return (_onion_skin if onion else _grid)(job, times, listener)


def _grid(job: Job, times: Sequence[Fraction], listener: Listener) -> Pixels:
    grid = Grid.holding(len(times), job.lens.size)
    small = replace(job, lens=replace(job.lens, size=grid.cell))
    with drawn_frames(small, times, lambda _, pixels: over_checker(pixels)) as cells:
        return grid.page(reporting(cells, len(times), listener), [label(time, job.fps) for time in times])


def _onion_skin(job: Job, times: Sequence[Fraction], listener: Listener) -> Pixels:
    width, height = job.lens.size
    count = max(3, min(_PLATE_FRAMES, _PLATE_BYTES // (4 * width * height)))
    # Times between the poses count too, so that two poses are enough to tell figure from scenery.
    first, last = min(times), max(times)
    samples = [first + (last - first) * step / (count - 1) for step in range(count)]
    with drawn_frames(job, samples, lambda _, pixels: pixels) as frames:
        plate = clean_plate(list(frames))
    with drawn_frames(job, times, lambda _, pixels: pixels) as poses:
        return over_checker(overlay(plate, reporting(poses, len(times), listener), len(times)))
