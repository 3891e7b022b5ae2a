"""No numbers make a kernel leave its arrays, hang, or write a pixel that is not premultiplied."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from raster.raster_kit import box, frame, noise, plain, shape, sprite

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import BLACK, WHITE, LinearGradient, RadialGradient
from gaffe._base.geometry import Matrix, Outline
from gaffe._display.items import Blend, Group, Halo, Mesh, Shapes, Sprites
from gaffe._raster import load_all_kernels

GUARD = 4096
extremes = st.sampled_from([np.nan, np.inf, -np.inf, 1e300, -1e300, 1e14, -1e14, 2.0**31, 1e-9, 1e-300, 0.0])
ordinary = st.floats(-60, 60) | st.floats(-2, 2) | st.integers(-2, 50).map(float)
numbers = st.one_of(ordinary, ordinary, ordinary, ordinary, extremes, st.floats())
matrices = st.builds(Matrix, *[numbers] * 6)
pairs = st.builds(complex, numbers, numbers)
points = st.lists(st.tuples(numbers, ordinary) | st.tuples(ordinary, numbers), min_size=5, max_size=5).map(
    np.array
)
stops = ((0.0, BLACK), (1.0, WHITE))
paints = (
    st.just(WHITE)
    | st.builds(LinearGradient, st.just(stops), pairs, pairs)
    | st.builds(RadialGradient, st.just(stops), pairs, numbers, pairs)
)


@contextmanager
def guard_bands():
    """Puts every sheet, mip-map and scratch array between white bands, and checks them afterwards."""
    blocks = []

    def empty(shape, dtype=float):
        blocks.append(np.full(np.prod(shape) * np.dtype(dtype).itemsize + 2 * GUARD, 255, np.uint8))
        return blocks[-1][GUARD:-GUARD].view(dtype).reshape(shape)

    with patch("numpy.empty", empty):
        yield
    assert blocks and all((block[:GUARD] == 255).all() and (block[-GUARD:] == 255).all() for block in blocks)


def dark_picture(width, height):
    pixels = np.empty((height, width, 4), np.uint8)
    pixels[:] = noise(width, height).pixels >> 1
    return Bitmap(pixels)


def check(item):
    pixels = frame(item, size=(37, 35))
    assert (pixels <= pixels[..., 3:]).all()
    return pixels


@pytest.fixture(scope="module", autouse=True)
def compiled_before_patching():
    load_all_kernels()


@settings(max_examples=400)
@given(matrices, st.integers(1, 20), st.integers(1, 20), st.booleans(), st.booleans(), st.booleans())
def test_sprites(matrix, width, height, pixelated, tile_x, tile_y):
    with guard_bands():
        item = sprite(dark_picture(width, height), matrix, pixelated=pixelated, tile_x=tile_x, tile_y=tile_y)
        assert check(item).max() < 128
        check(Group((item, sprite(item.bitmaps[0], matrix @ Matrix.placing(width + 0j)), item)))


@settings(max_examples=200)
@given(points, points, st.lists(st.tuples(*[st.integers(-1, 5)] * 3), max_size=8))
def test_meshes(bitmap_points, frame_points, triangles):
    with guard_bands():
        check(Mesh(dark_picture(9, 7), bitmap_points, frame_points, np.array(triangles, np.int32)))


@settings(max_examples=300)
@given(
    points, st.booleans(), paints, st.just(Matrix()) | matrices, st.tuples(*[numbers] * 4) | st.just(WHITE)
)
def test_shapes(corners, even_odd, paint, matrix, tint):
    with guard_bands():
        check(shape(Outline.of(corners, even_odd=even_odd), paint, matrix, tint))


@settings(max_examples=150)
@given(numbers, pairs, numbers, numbers, st.sampled_from(Blend), st.booleans())
def test_groups(sigma, offset, halo_sigma, gain, blend, endless):
    content = sprite(noise(9, 9), tile_x=endless, tile_y=endless)
    with guard_bands():
        check(Group((content,), sigma, halos=(Halo(offset, halo_sigma, None, gain),), blend=blend))


@pytest.mark.parametrize(
    "matrix",
    [Matrix(np.nan), Matrix(dx=np.inf), Matrix(1e300, yy=1e300), Matrix(0), Matrix(1, 2, 0, 2, 4, 0)],
)
def test_an_impossible_matrix_draws_nothing(matrix):
    items = (
        sprite(plain(9, 9), matrix),
        sprite(plain(9, 9), matrix, tile_x=True),
        box(0, 9 + 9j, matrix=matrix),
    )
    assert not frame(*items, Group(items, sigma=2)).any()


def test_empty_things_draw_nothing():
    items = (
        Sprites((), np.zeros((0, 6)), np.zeros((0, 4))),
        Shapes((), (), np.zeros((0, 6)), np.zeros((0, 4))),
        Mesh(plain(2, 2), np.zeros((0, 2)), np.zeros((0, 2)), np.zeros((0, 3), np.int32)),
        sprite(plain(0, 0)),
        shape(Outline.of()),
        Group(()),
    )
    assert not frame(*items, Group(items, sigma=1, halos=(Halo(1j, 1, None),))).any()


def test_arrays_of_the_wrong_length_are_refused():
    with pytest.raises(ValueError, match="expected 2 × 6"):
        frame(Sprites((plain(1, 1),) * 2, np.ones((1, 6)), np.ones((2, 4))))
