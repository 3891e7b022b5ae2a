"""Looping GIFs, written as the frames arrive."""

from __future__ import annotations

import struct
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image

from gaffe._base.bitmap import Pixels
from gaffe._output.palette import CLEAR_INDEX
from gaffe._output.patches import bounds
from gaffe._output.timing import HUNDREDTHS

_KEEP, _ERASE = 1, 2
_TABLE_OF_256 = 0xF7
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"


def write_gif(
    file: BinaryIO, frames: Iterable[tuple[Pixels, int]], size: tuple[int, int], colors: Pixels
) -> None:
    """Writes frames of indices into `colors` (n × 3), each with its delay. CLEAR_INDEX is a clear pixel."""
    file.write(b"GIF89a" + struct.pack("<HHBBB", *size, _TABLE_OF_256, CLEAR_INDEX, 0))
    file.write(colors.tobytes().ljust(3 * 256, b"\0") + _LOOP_FOR_EVER)
    screen = np.full(size[::-1], CLEAR_INDEX, np.uint8)
    for count, (frame, delay, following) in enumerate(HUNDREDTHS.holds(frames)):
        changed = frame != screen
        # A frame cannot make a pixel clear, so the one before it has to erase that pixel as it leaves.
        vanishing = (following == CLEAR_INDEX) & (frame != CLEAR_INDEX)
        rows, columns = bounds(changed | vanishing if count else np.ones_like(changed))
        patch = np.where(changed[rows, columns], frame[rows, columns], np.uint8(CLEAR_INDEX))
        disposal = _ERASE if vanishing.any() else _KEEP
        file.writelines(
            GifImagePlugin.getdata(
                Image.fromarray(patch),
                (columns.start, rows.start),
                duration=10 * delay,
                disposal=disposal,
                transparency=CLEAR_INDEX,
            )
        )
        screen[:] = frame
        if disposal == _ERASE:
            screen[rows, columns] = CLEAR_INDEX
    file.write(b";")
