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
    paint_span(brush, out, 0, count, 0, (0, count))
    flush(brush)


def plain_span(texels, count, u, v, u_step, v_step, flags):
    def neighbours(start, step, index, size, wraps):
        """A block's first place is exact. The others are steps from it, in 4096ths of a texel."""
        share = start + (index - index % 8) * step >> 12
        first = (share % (1 << 32) if wraps else share) * size + (
            1 << 21 if flags & NEAREST else (1 << 23) - (1 << 31)
        )
        place = (first >> 20) + ((step >> 12) * size * (index % 8) + (1 << 19) >> 20)
        texel, weight = place >> 12, 0 if flags & NEAREST else place >> 4 & 255
        return *(each % size if wraps else min(max(each, 0), size - 1) for each in (texel, texel + 1)), weight

    def lerp(start, end, weight):
        return (start * (256 - weight) + end * weight + 128) >> 8

    texels, colors = texels.astype(int), []
    for index in range(count):
        left, right, across = neighbours(u, u_step, index, texels.shape[1], flags & WRAP_X)
        top, bottom, down = neighbours(v, v_step, index, texels.shape[0], flags & WRAP_Y)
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


sides, counts, all_flags = st.integers(1, 60), st.integers(0, 70) | st.just(2100), st.integers(0, 7)
anything = st.integers(-(1 << 63), (1 << 63) - 1)
near = st.integers(-300, 1300).map(lambda part: part * (ONE // 1001))
gentle = st.integers(-512, 512).map(lambda part: part * (ONE // 10007))


@settings(max_examples=500)
@given(sides, sides, counts, near, near, st.tuples(gentle, gentle), all_flags)
def test_equals_its_twin(width, height, count, u, v, steps, flags):
    texels, found = guarded_span(width, height, count, u, v, *steps, flags)
    assert (found == plain_span(texels, count, u, v, *steps, flags)).all()


@given(sides, sides, counts, near, near, all_flags)
def test_an_unscaled_run_is_within_a_rounding_of_its_twin(width, height, count, u, v, flags):
    walk = u, v, round(ONE / width), 0, flags & ~NEAREST
    texels, found = guarded_span(width, height, count, *walk)
    assert np.abs(found - plain_span(texels, count, *walk)).max(initial=0) <= 1


@settings(max_examples=300)
@given(
    sides, sides, counts, st.tuples(*[anything | near | st.sampled_from([1 << 61, -1 << 63])] * 4), all_flags
)
def test_stays_inside_its_arrays(width, height, count, walk, flags):
    assert (guarded_span(width, height, count, *walk, flags)[1] < 128).all()
