"""Gathers the pixels of triangles that share a sampler, so that they are painted in long spans.

Most of a figure moves in rigid pieces, and a short span costs nearly as much to paint as a long one.
A patch is a record of 64-bit words: the box of what it holds, and then a row of bits for each of a band's.
"""

from __future__ import annotations

from gaffe._jit.kernels import routine
from gaffe._raster.kernels.brush import flush, paint_span
from gaffe._raster.kernels.memory import Pointer, lowest_bit

_LEFT, _TOP, _RIGHT, _BOTTOM, _BITS = range(5)


def patch_bytes(width: int, rows: int) -> int:
    """They start as zeros, and each painting leaves them so."""
    return 8 * (_BITS + rows * (width // 64 + 1))


@routine
def add_span(patch: Pointer, width: int, row: int, first: int, end: int) -> bool:
    """Adds up to 64 pixels. It refuses any that it holds already, since those must be painted twice."""
    at, shift = _BITS + row * (width // 64 + 1) + (first >> 6), first & 63
    ones = ~(-1 << end - first - 1 << 1)
    low, high = ones << shift, ~(-1 << max(shift + end - first - 64, 0))
    if patch[at] & low | patch[at + (high != 0)] & high:
        return False
    patch[at] |= low
    patch[at + (high != 0)] |= high
    return True


@routine
def grow_box(patch: Pointer, left: int, top: int, right: int, bottom: int) -> None:
    is_empty = patch[_BOTTOM] == 0
    patch[_LEFT] = left if is_empty else min(patch[_LEFT], left)
    patch[_TOP] = top if is_empty else min(patch[_TOP], top)
    patch[_RIGHT], patch[_BOTTOM] = max(patch[_RIGHT], right), max(patch[_BOTTOM], bottom)


@routine
def paint_patch(patch: Pointer, brush: int, pixels: int, width: int, band_top: int) -> None:
    """Paints it, and all else that waits in the brush, on the band that starts at `pixels`."""
    for row in range(patch[_TOP], patch[_BOTTOM]):
        at, start, inside = _BITS + row * (width // 64 + 1), 0, 0
        for word in range(patch[_LEFT] >> 6, (patch[_RIGHT] >> 6) + 1):
            changes = patch[at + word] ^ (patch[at + word] << 1 | inside)
            patch[at + word] = 0
            while changes:
                x = 64 * word + lowest_bit(changes)
                if inside:
                    paint_span(brush, pixels + 4 * row * width, start, x, band_top + row, (0, width))
                start, inside, changes = x, 1 - inside, changes & changes - 1
    patch[_TOP] = patch[_RIGHT] = patch[_BOTTOM] = 0
    flush(brush)
