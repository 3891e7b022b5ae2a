"""Looping GIFs, written as the frames arrive."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from gaffe._base.bitmap import Pixels
from gaffe._output.indexing import IndexedFrame
from gaffe._output.palette import CLEAR_INDEX
from gaffe._output.patches import bounds
from gaffe._output.timing import HUNDREDTHS

_KEEP, _ERASE = 1, 2
_TABLE_OF_256 = 0xF7
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"


def write_gif(
    file: BinaryIO, frames: Iterable[tuple[IndexedFrame, int]], size: tuple[int, int], colors: Pixels
) -> None:
    """Writes each frame with its delay. Those whose colours are not `colors` carry their own."""
    file.write(b"GIF89a" + struct.pack("<HHBBB", *size, _TABLE_OF_256, CLEAR_INDEX, 0))
    file.write(_table(colors).tobytes() + _LOOP_FOR_EVER)
    screen = IndexedFrame(np.full(size[::-1], CLEAR_INDEX, np.uint8), colors)
    for count, (frame, delay, following) in enumerate(HUNDREDTHS.holds(frames, _are_equal)):
        changed = _changes(screen, frame)
        # A frame cannot make a pixel clear, so the one before it has to erase that pixel as it leaves.
        vanishing = (following.indices == CLEAR_INDEX) & (frame.indices != CLEAR_INDEX)
        rows, columns = area = bounds(changed | vanishing if count else np.ones_like(changed))
        patch = Image.fromarray(np.where(changed[area], frame.indices[area], np.uint8(CLEAR_INDEX)))
        if has_own_colors := frame.colors is not colors:
            patch.putpalette(_table(frame.colors).tobytes())
        disposal = _ERASE if vanishing.any() else _KEEP
        file.writelines(
            GifImagePlugin.getdata(
                patch,
                (columns.start, rows.start),
                duration=10 * delay,
                disposal=disposal,
                transparency=CLEAR_INDEX,
                include_color_table=has_own_colors,
            )
        )
        screen = frame
        if disposal == _ERASE:
            screen = frame._replace(indices=frame.indices.copy())
            screen.indices[area] = CLEAR_INDEX
    file.write(b";")


def _table(colors: Pixels) -> Pixels:
    return np.pad(colors, ((0, 256 - len(colors)), (0, 0)))


def _changes(before: IndexedFrame, after: IndexedFrame) -> NDArray[np.bool_]:
    changed: NDArray[np.bool_] = before.indices != after.indices
    if before.colors is not after.colors:
        changed |= (_table(before.colors) != _table(after.colors)).any(axis=1)[after.indices]
    return changed


def _are_equal(one: IndexedFrame, other: IndexedFrame) -> bool:
    return not _changes(one, other).any()
