"""The vector span routine beside its plain twin."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

from gaffe._raster.lanes import BLOCK
from gaffe._raster.sampling import NEAREST, WRAP_X, WRAP_Y, sample_span

ONE, GUARD, POISON = 1 << 32, 256, 0xFFFFFFFF


@njit
def vector_span(out, count, texels, width, height, u, v, u_step, v_step, flags):
    sample_span(out, count, texels, width, height, u, v, u_step, v_step, flags)


def plain_span(texels, count, u, v, u_step, v_step, flags):
    def neighbours(position, size, wraps):
        position = (position + (1 << 63)) % (1 << 64) - (1 << 63)
        first, weight = position >> 32, 0 if flags & NEAREST else position >> 24 & 255
        second = (first + 1 + (1 << 31)) % ONE - (1 << 31)
        return *(each % size if wraps else min(max(each, 0), size - 1) for each in (first, second)), weight

    def lerp(start, end, weight):
        return (start * (256 - weight) + end * weight + 128) >> 8

    texels, colors = texels.astype(int), []
    for index in range(count):
        left, right, across = neighbours(u + index * u_step, texels.shape[1], flags & WRAP_X)
        top, bottom, down = neighbours(v + index * v_step, texels.shape[0], flags & WRAP_Y)
        upper, lower = (lerp(texels[row, left], texels[row, right], across) for row in (top, bottom))
        colors.append(lerp(upper, lower, down))
    return np.array(colors).reshape(count, 4)


def guarded_span(width, height, count, *walk):
    """Texels stay below 128 and lie between white bands, so that a stray read shows."""
    texels = np.random.default_rng(0).integers(0, 128, (height, width, 4), np.uint8)
    source = np.full(width * height + 2 * GUARD, POISON, np.uint32)
    source[GUARD:-GUARD] = texels.view(np.uint32).ravel()
    out = np.full(count + -count % BLOCK + 2 * GUARD, POISON, np.uint32)
    vector_span(out[GUARD:].ctypes.data, count, source[GUARD:].ctypes.data, width, height, *walk)
    assert (out[:GUARD] == POISON).all() and (out[-GUARD:] == POISON).all()
    return texels, out[GUARD:][:count].view(np.uint8).reshape(count, 4)


sides, counts, all_flags = st.integers(1, 60), st.integers(0, 70), st.integers(0, 7)
anything = st.integers(-(1 << 63), (1 << 63) - 1)
fixed = st.builds(lambda whole, part: whole * ONE + part * 16777259, st.integers(-3, 40), st.integers(0, 255))
gentle = st.integers(-512, 512).map(lambda part: part * 16777259)
steps = st.tuples(gentle, gentle) | st.just((ONE, 0)) | st.tuples(anything, anything)


@settings(max_examples=600)
@given(sides, sides, counts, fixed | anything, fixed, steps, all_flags)
def test_equals_its_twin(width, height, count, u, v, steps, flags):
    u_step, v_step = steps
    if flags & WRAP_X:
        u, u_step = u % (width * ONE), (u_step + width * ONE // 2) % (width * ONE) - width * ONE // 2
    if flags & WRAP_Y:
        v, v_step = v % (height * ONE), (v_step + height * ONE // 2) % (height * ONE) - height * ONE // 2
    texels, found = guarded_span(width, height, count, u, v, u_step, v_step, flags)
    assert (found == plain_span(texels, count, u, v, u_step, v_step, flags)).all()


@settings(max_examples=300)
@given(
    sides, sides, counts, st.tuples(*[anything | fixed | st.sampled_from([1 << 61, -1 << 63])] * 4), all_flags
)
def test_stays_inside_its_arrays(width, height, count, walk, flags):
    assert (guarded_span(width, height, count, *walk, flags)[1] < 128).all()
