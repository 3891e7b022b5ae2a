"""The part of a frame that has to be stored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.bitmap import Pixels
from gaffe._output.timing import MILLISECONDS


class Patch(NamedTuple):
    """Straight RGBA that is laid over the picture before it if it `blends`, and else replaces its box."""

    pixels: Pixels
    left: int
    top: int
    blends: bool
    milliseconds: int


def patches(frames: Iterable[tuple[Pixels, int]]) -> Iterator[Patch]:
    """The first frame whole, then only what changes. Corners are even, as WebP needs."""
    before = None
    for frame, delay, _ in MILLISECONDS.holds(frames, np.array_equal):
        yield Patch(frame, 0, 0, False, delay) if before is None else _change(before, frame, delay)
        before = frame


def _change(before: Pixels, frame: Pixels, delay: int) -> Patch:
    changed = (frame.view("<u4") != before.view("<u4"))[..., 0]
    rows, columns = (slice(side.start & ~1, side.stop) for side in bounds(changed))
    pixels, changed = frame[rows, columns], changed[rows, columns]
    # Clear pixels pack best, but only opaque ones can be laid over others without mixing with them.
    blends = bool(((pixels[..., 3] == 255) | ~changed).all())
    if blends:
        pixels = (pixels.view("<u4") * changed[..., np.newaxis]).view(np.uint8)
    return Patch(pixels, columns.start, rows.start, blends, delay)


def bounds(mask: NDArray[np.bool_]) -> tuple[slice, slice]:
    """The rows and columns that hold all of `mask`; one pixel when it is empty."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not rows.size:
        return slice(0, 1), slice(0, 1)
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)
