"""Skipping what is clear and filling what is flat give what sampling every pixel would."""

import ctypes
from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from raster.raster_kit import differ, frame, place, sprite

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._base.geometry import Matrix
from gaffe._display.items import Blend, Mesh
from gaffe._raster import mipmaps
from gaffe._raster.kernels.mipmaps import TILE, survey

SIDES, SHARES = st.integers(1, 300), st.floats(0, 1, exclude_max=True)
SCALES = st.sampled_from([1, 1, -1, 0.66, 0.6, 0.51, 0.3, 0.26, 0.13, 0.03, 2.5, 11])


@st.composite
def spotted_pictures(draw):
    """Pixels of one colour but for a few white spots, and a matrix that puts a spot in mid-frame."""
    size, spot = draw(st.tuples(SIDES, SIDES)), 0j
    ground = draw(st.sampled_from([(0, 0, 0, 0), (9, 0, 60, 255), (9, 0, 60, 99)]))
    pixels = np.full((*size[::-1], 4), ground, np.uint8)
    for x, y in (np.reshape(draw(st.lists(st.tuples(SHARES, SHARES), max_size=3)), (-1, 2)) * size).astype(
        int
    ):
        pixels[y : y + 9, x : x + 9], spot = 255, complex(x, y)
    turn = place(100.3 + 99.6j, 1, draw(st.sampled_from([0, 45, 90]) | st.floats(0, 360)))
    return pixels, turn @ Matrix.placing(0j, complex(draw(SCALES), draw(SCALES))) @ place(-spot)


def count_everything(hull, sums, picture):
    ctypes.memmove(hull, np.tile([-1e9, 1e9], 8).tobytes(), 16 * 8)
    sums[:] = np.outer(*map(np.arange, sums.shape))


def assert_equals_sampling_everywhere(make_item):
    def drawn():
        return frame(make_item(), size=(200, 200), background=Color(0.1, 0.3, 0.2, 1))

    with mock.patch.object(mipmaps, "survey", count_everything):
        sampled = drawn()
    # Blocks start elsewhere, so a weight may round the other way.
    assert differ(drawn(), sampled) <= 1


def test_a_texel_gives_detail_to_its_tile_and_to_those_that_it_borders_and_its_square_is_the_hull():
    picture, sums = np.zeros((3 * TILE, 3 * TILE - 1), np.uint32), np.empty((4, 4), np.uint32)
    picture[TILE + 2, 2 * TILE], hull = 1, np.empty(16)
    survey(hull.ctypes.data, sums, picture)
    assert np.diff(np.diff(sums, axis=0), axis=1).tolist() == [[0, 0, 0], [0, 1, 1], [0, 0, 0]]
    x, y = 2 * TILE + np.array([0, 1, 0, 1]), TILE + np.array([2, 2, 3, 3])
    reaches = [x, y, x + y, x - y, 2 * x + y, x + 2 * y, 2 * x - y, x - 2 * y]
    assert hull.tolist() == [end(each) for each in reaches for end in (min, max)]


@settings(max_examples=200)
@given(
    spotted_pictures(),
    st.fixed_dictionaries(
        {},
        optional={"blend": st.sampled_from(Blend), "tint": st.just((1, 0.5, 1, 1))}
        | dict.fromkeys(["tile_x", "tile_y", "pixelated"], st.just(True)),
    ),
)
def test_sprites(picture, options):
    pixels, matrix = picture
    assert_equals_sampling_everywhere(lambda: sprite(Bitmap(pixels), matrix, **options))


@given(spotted_pictures())
def test_meshes(picture):
    pixels, matrix = picture
    rest = np.indices((9, 9))[::-1].reshape(2, -1).T / 8 * pixels.shape[1::-1]
    firsts = [9 * y + x for y in range(8) for x in range(8)]
    triangles = np.add.outer(firsts, [0, 1, 9, 1, 10, 9]).reshape(-1, 3).astype(np.int32)
    assert_equals_sampling_everywhere(lambda: Mesh(Bitmap(pixels), rest, matrix.apply_all(rest), triangles))
