import gc
import weakref

import numpy as np
import pytest
from PIL import Image
from raster.raster_kit import (
    alpha,
    bilinear,
    centres,
    coverage,
    differ,
    frame,
    grey,
    noise,
    place,
    plain,
    sprite,
)

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._base.geometry import Matrix, Outline
from gaffe._display.items import Sprites
from gaffe._raster import unpremultiply
from gaffe._raster.mipmaps import pyramid_of


@pytest.mark.parametrize("pixelated", [False, True])
def test_whole_coordinates_copy_exactly(pixelated):
    picture, expected = noise(29, 17), np.zeros((40, 48, 4))
    picture.pixels.flags.writeable = False
    expected[:14, 5:34] = picture.pixels[3:]
    assert differ(frame(sprite(picture, place(5 - 3j), pixelated=pixelated)), expected) == 0


def test_a_quarter_turn_copies_exactly():
    picture = noise(40, 48)
    assert differ(frame(sprite(picture, place(48, degrees=90))), np.rot90(picture.pixels, -1)) == 0


@pytest.mark.parametrize(
    "matrix", [place(-3.3 - 7.6j), place(20 - 60j, 1.7, 40), Matrix(-0.8, 0, 60, 0, 3, -9)]
)
def test_sampling_is_bilinear(matrix):
    picture = noise(80, 80)
    assert differ(frame(sprite(picture, matrix)), bilinear(picture.pixels, *centres(matrix))) < 2


def test_a_batch_is_drawn_in_order():
    pictures = plain(80, 80, (255, 0, 0, 255)), plain(160, 160, (0, 0, 255, 255))
    found = frame(Sprites(pictures, np.array([place(0, 1 / 4), place(10, 1 / 8)], float), np.ones((2, 4))))
    assert found[5, [5, 15, 25, 35]].tolist() == [[255, 0, 0, 255], *[[0, 0, 255, 255]] * 2, [0, 0, 0, 0]]


def test_a_zoomed_picture_has_a_crisp_edge():
    expected = np.zeros((40, 48, 4))
    expected[4:28, 8:40] = 255
    assert differ(frame(sprite(plain(4, 3), place(8 + 4j, 8))), expected) == 0


@pytest.mark.parametrize("size", [(1, 1), (7, 5), (77, 63), (1001, 333)])
def test_scenery_that_fills_the_frame_leaves_no_rim(size):
    matrix = Matrix.placing(0j, complex(48 / size[0], 40 / size[1]))
    assert differ(frame(sprite(plain(*size, (9, 99, 199, 255)), matrix)), (9, 99, 199, 255)) == 0


@pytest.mark.parametrize(
    ("matrix", "error"),
    [(place(3.25 + 4.5j), 1), (Matrix(1, 0, 3, 0, 1 / 80, 7.5), 1), (place(22 + 2j, 1, 33), 30)],
)
def test_the_outline_is_anti_aliased(matrix, error):
    expected = coverage([matrix.apply_all(Outline.box(0j, 20 + 20j).points)])
    found = alpha(sprite(plain(20, 20), matrix))
    assert differ(found, expected) <= error
    assert found.sum() == pytest.approx(expected.sum(), rel=0.005)


@pytest.mark.parametrize("scale", [0.3, 1, 2.5])
def test_a_turned_cut_out_has_no_fringe(scale):
    pixels = np.zeros((30, 30, 4), np.uint8)
    pixels[np.hypot(*(np.indices((30, 30)) - 15)) < 11] = 255
    found = unpremultiply(frame(sprite(Bitmap(pixels), place(26 + 1j, scale, 60))).astype(np.uint8))
    assert (found[found[..., 3] > 0][:, :3] == 255).all()


@pytest.mark.parametrize("side", [400, 397])
@pytest.mark.parametrize("cell", [1, 2])
def test_a_fine_pattern_turns_even_grey(side, cell):
    checks = grey((np.indices((side, side)) // cell).sum(axis=0) % 2 * 255)
    for shift in (0, 0.3, 0.5):
        assert differ(frame(sprite(checks, place(-shift * (1 + 1j), 1 / 8)))[..., :3], 127.5) < 4


def test_half_size_is_as_sharp_as_a_box_filter():
    picture = noise(96, 80, opaque=True)
    assert (
        differ(frame(sprite(picture, place(0, 0.5))), np.array(Image.fromarray(picture.pixels).reduce(2)))
        <= 1
    )


def test_a_level_of_odd_size_covers_the_same_rectangle():
    ramp = grey(np.tile(np.arange(95) * 2, (79, 1)))
    found = frame(sprite(ramp, Matrix.placing(0j, complex(48 / 95, 40 / 79))))
    assert differ(found[:, 1:-1, 0], 2 * ((np.arange(1, 47) + 0.5) * 95 / 48 - 0.5)) <= 1.5


def test_squashing_one_way_keeps_the_other_sharp():
    stripes = np.tile(np.arange(48) % 2 * 255, (640, 1))
    assert differ(frame(sprite(grey(stripes), Matrix(yy=1 / 16)))[..., 0], stripes[:40]) == 0


@pytest.mark.parametrize("scale", [1, 2 / 3, 1 / 2, 1 / 3, 1 / 4])
@pytest.mark.parametrize("stretch", [1, 1.2])
def test_no_pop_between_levels(scale, stretch):
    picture = noise(200, 200)
    scales = (complex(1, stretch) * scale * nudge for nudge in (0.99999, 1.00001))
    assert differ(*(frame(sprite(picture, Matrix.placing(0j, each))) for each in scales)) <= 2


def test_a_slow_zoom_does_not_tremble():
    spot = grey(255 * np.exp(-(np.hypot(*(np.indices((60, 60)) + 0.5 - 25)) ** 2) / 20))
    for scale in 1 + 0.02 * np.arange(24) / 24:
        weights = frame(sprite(spot, place(0, scale)))[..., 0].sum(axis=0)
        assert np.average(np.arange(48) + 0.5, weights=weights) == pytest.approx(25 * scale, abs=0.01)


def test_pixelated_takes_the_nearest_texel():
    picture = noise(12, 10)
    assert (
        differ(frame(sprite(picture, place(0, 4), pixelated=True)), picture.pixels.repeat(4, 0).repeat(4, 1))
        == 0
    )


@pytest.mark.parametrize("periods", [0, -3, 10**9])
@pytest.mark.parametrize(("scale", "degrees"), [(1, 0), (1.3, 200)])
def test_tiles_are_seamless(periods, scale, degrees):
    picture, matrix = noise(13, 7), place(0.25 + 0.5j, scale, degrees)
    far = matrix @ place(complex(13, 7) * periods)
    expected = bilinear(picture.pixels, *centres(matrix), wrap=True)
    assert differ(frame(sprite(picture, far, tile_x=True, tile_y=True)), expected) < 2


def test_tiles_are_seamless_in_mip_maps():
    picture = noise(44, 52)
    found = frame(sprite(picture, place(-11e6, 1 / 4), tile_x=True))
    expected = picture.pixels.reshape(13, 4, 11, 4, 4).mean(axis=(1, 3))
    assert differ(found[:13], np.tile(expected, (1, 5, 1))[:, :48]) <= 1
    assert not found[13:].any()


def test_no_drift_across_a_wide_picture_and_frame():
    picture, matrix, size = noise(70_000, 1), Matrix(0.9, 0, -45_000.3), (16_384, 1)
    assert (
        differ(frame(sprite(picture, matrix), size=size), bilinear(picture.pixels, *centres(matrix, size)))
        < 2
    )


@pytest.mark.parametrize("tint", [Color(0.5, 0.25, 0, 0.5), Color(3, 1, 0.5, 0.8)])
def test_a_tint_multiplies_and_is_cut_at_alpha(tint):
    picture = noise(48, 40)
    expected = picture.pixels * np.array(tint)
    assert differ(frame(sprite(picture, tint=tint)), np.minimum(expected, expected[..., 3:])) < 0.51


def test_mip_maps_die_with_their_picture():
    picture = noise(64, 64)
    frame(sprite(picture, place(0, 0.1)))
    pyramid = weakref.ref(pyramid_of(picture))
    del picture
    gc.collect()
    assert pyramid() is None
