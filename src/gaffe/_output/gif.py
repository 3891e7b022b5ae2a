"""Looping GIFs, written as the frames arrive."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from gaffe._base.bitmap import Pixels
from gaffe._output.palette import CLEAR_INDEX

# Delays are in hundredths of a second. Browsers play a shorter one than this as a tenth of a second.
_SHORTEST_DELAY = 2
_LONGEST_DELAY = 60_000
_KEEP, _ERASE = 1, 2
_TABLE_OF_256 = 0xF7
_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"


def timing(count: int, fps: Fraction) -> Iterator[tuple[int, int]]:
    """Which of `count` frames a GIF shows, counted from 0, each with its delay. The total time holds."""
    total = max(round(100 * count / fps), _SHORTEST_DELAY)
    rate = min(fps, Fraction(100, _SHORTEST_DELAY))
    shown = count if rate == fps else total // _SHORTEST_DELAY
    for step in range(shown):
        end = total if step == shown - 1 else round(100 * (step + 1) / rate)
        yield step * fps // rate, end - round(100 * step / rate)


def write_gif(
    file: BinaryIO, frames: Iterable[tuple[Pixels, int]], size: tuple[int, int], colors: Pixels
) -> None:
    """Writes frames of indices into `colors` (n × 3), each with its delay. CLEAR_INDEX is a clear pixel."""
    file.write(b"GIF89a" + struct.pack("<HHBBB", *size, _TABLE_OF_256, CLEAR_INDEX, 0))
    file.write(colors.tobytes().ljust(3 * 256, b"\0") + _LOOP_FOR_EVER)
    screen = np.full(size[::-1], CLEAR_INDEX, np.uint8)
    for count, (frame, delay, following) in enumerate(_holds(frames)):
        changed = frame != screen
        # A frame cannot make a pixel clear, so the one before it has to erase that pixel as it leaves.
        vanishing = (following == CLEAR_INDEX) & (frame != CLEAR_INDEX)
        rows, columns = _bounds(changed | vanishing if count else np.ones_like(changed))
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


def _holds(frames: Iterable[tuple[Pixels, int]]) -> Iterator[tuple[Pixels, int, Pixels]]:
    """Each run of equal frames as one, with its delay and the frame that follows it in the loop."""
    rest = iter(frames)
    first, held_for = next(rest)
    held = first
    for frame, delay in rest:
        if frame is not held and not np.array_equal(frame, held):
            yield from _split(held, held_for, frame)
            held, held_for = frame, 0
        held_for += delay
    yield from _split(held, held_for, first)


def _split(frame: Pixels, delay: int, following: Pixels) -> Iterator[tuple[Pixels, int, Pixels]]:
    """A hold in pieces whose delays fit in 16 bits."""
    while delay >= _LONGEST_DELAY + _SHORTEST_DELAY:
        yield frame, _LONGEST_DELAY, frame
        delay -= _LONGEST_DELAY
    yield frame, delay, following


def _bounds(mask: NDArray[np.bool_]) -> tuple[slice, slice]:
    """The rows and columns that hold all of `mask`; one pixel when it is empty."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not rows.size:
        return slice(0, 1), slice(0, 1)
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(columns[0]), int(columns[-1]) + 1)
