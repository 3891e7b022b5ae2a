"""The vector routine that samples pictures, beside its plain twin."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gaffe._jit.kernels import kernel
from gaffe._raster.kernels.blending import REPLACE
from gaffe._raster.kernels.brush import BRUSH_BYTES, SAMPLER, flush, paint_span, set_brush
from gaffe._raster.kernels.sampling import NEAREST, WRAP_X, WRAP_Y

ONE, GUARD, POISON = 1 << 44, 256, 0xFFFFFFFF


@kernel
def vector_span(out: int, count: int, brush: int) -> None:
    set_brush(brush, (1.0, 1.0, 1.0, 1.0), REPLACE)
    paint_span(brush, out, 0, count, 0)
    flush(brush)


def plain_span(texels, count, u, v, u_step, v_step, flags):
    def neighbours(place, size, wraps):
        place = (place + (1 << 63)) % (1 << 64) - (1 << 63)
        fraction = (place % ONE if wraps else min(max(place, 0), ONE - 1)) >> 12
        position = fraction * size + (1 << 16 if flags & NEAREST else (1 << 23) - (1 << 31))
        first, weight = position >> 32, 0 if flags & NEAREST else position >> 24 & 255
        return *(each % size if wraps else min(max(each, 0), size - 1) for each in (first, first + 1)), weight

    def lerp(start, end, weight):
        return (start * (256 - weight) + end * weight + 128) >> 8

    texels, colors = texels.astype(int), []
    for index in range(count):
        left, right, across = neighbours(u + index * u_step, texels.shape[1], flags & WRAP_X)
        top, bottom, down = neighbours(v + index * v_step, texels.shape[0], flags & WRAP_Y)
        upper, lower = (lerp(texels[row, left], texels[row, right], across) for row in (top, bottom))
        colors.append(lerp(upper, lower, down))
    return np.array(colors).reshape(count, 4)


def guarded_span(width, height, count, u, v, u_step, v_step, flags):
    """Texels stay below 128 and lie between white bands, so that a stray read shows."""
    texels = np.random.default_rng(0).integers(0, 128, (height, width, 4), np.uint8)
    source = np.full(width * height + 2 * GUARD, POISON, np.uint32)
    source[GUARD:-GUARD] = texels.view(np.uint32).ravel()
    out = np.full(count + 2 * GUARD, POISON, np.uint32)
    sampler = np.array(
        [u, u_step, 0, v, v_step, 0, flags, 0, 0, 14, source[GUARD:].ctypes.data, width, height, 256]
    )
    brush = np.zeros(BRUSH_BYTES // 8, np.int64)
    brush[SAMPLER] = sampler.ctypes.data
    vector_span(out[GUARD:].ctypes.data, count, brush.ctypes.data)
    assert (out[:GUARD] == POISON).all() and (out[-GUARD:] == POISON).all()
    return texels, out[GUARD:][:count].view(np.uint8).reshape(count, 4)


sides, counts, all_flags = st.integers(1, 60), st.integers(0, 70) | st.just(530), st.integers(0, 7)
anything = st.integers(-(1 << 63), (1 << 63) - 1)
near = st.integers(-300, 1300).map(lambda part: part * (ONE // 1001))
gentle = st.integers(-512, 512).map(lambda part: part * (ONE // 10007))


@settings(max_examples=600)
@given(
    sides, sides, counts, near | anything, near, st.tuples(gentle | anything, gentle) | st.none(), all_flags
)
def test_equals_its_twin_and_stays_inside_its_arrays(width, height, count, u, v, steps, flags):
    walk = u, v, *(steps or (ONE // width, 0)), flags
    texels, found = guarded_span(width, height, count, *walk)
    assert (found == plain_span(texels, count, *walk)).all()
