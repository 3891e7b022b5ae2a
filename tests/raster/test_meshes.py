import numpy as np
import pytest
from raster.raster_kit import (
    HALF,
    alpha,
    bilinear,
    centres,
    coverage,
    differ,
    disc,
    frame,
    grey,
    noise,
    place,
    plain,
)

from gaffe._display.items import Mesh


def grid(width, height, cells=5, jitter=0.3):
    """Points and triangles over a rectangle, in mixed windings."""
    random, row = np.random.default_rng(0), cells + 1
    points = np.indices((row, row), float)[::-1].transpose(1, 2, 0)
    points[1:-1, 1:-1] += random.uniform(-jitter, jitter, (cells - 1, cells - 1, 2))
    firsts = [y * row + x for y in range(cells) for x in range(cells)]
    triangles = np.add.outer(firsts, [0, 1, row, 1, row + 1, row]).reshape(-1, 3)
    return points.reshape(-1, 2) * (width, height) / cells, random.permuted(triangles, axis=1).astype(
        np.int32
    )


@pytest.mark.parametrize(("cells", "jitter"), [(1, 0), (4, 0), (5, 0.2), (70, 0.2)])
def test_at_rest_it_equals_its_picture(cells, jitter):
    picture, expected = noise(36, 36), np.zeros((40, 48, 4))
    points, triangles = grid(36, 36, cells, jitter)
    expected[3:39, 7:43] = picture.pixels
    assert differ(frame(Mesh(picture, points, points + np.array([7, 3]), triangles)), expected) == 0


def test_a_square_covers_exactly_its_pixels():
    points, triangles = grid(10, 10, 1)
    found = alpha(Mesh(plain(10, 10), points, points, triangles))
    assert (found[:10, :10] == 255).all() and np.count_nonzero(found) == 100


@pytest.mark.parametrize("cells", [1, 6, 60])
@pytest.mark.parametrize("matrix", [place(22.3 + 1.1j, 1, 37), place(-5.5 + 20.5j, 1.5, -3)])
def test_no_seams_and_a_smooth_outline_at_half_opacity(cells, matrix):
    points, triangles = grid(24, 24, cells, 0.2)
    found = alpha(Mesh(plain(24, 24), points, matrix.apply_all(points), triangles, HALF))
    expected = coverage([matrix.apply_all(np.array([(0, 0), (24, 0), (24, 24), (0, 24)]))])
    assert (found[expected == 255] == 128).all()
    assert differ(found, expected / 2) < 12


def test_texture_follows_the_triangles():
    picture, matrix = noise(80, 80), place(20 - 60j, 1.7, 40)
    points, triangles = grid(80, 80)
    found = frame(Mesh(picture, points, matrix.apply_all(points), triangles))
    assert differ(found, bilinear(picture.pixels, *centres(matrix))) < 2


@pytest.mark.parametrize(("order", "on_top"), [(1, 200), (-1, 100)])
def test_a_fold_is_drawn_in_triangle_order(order, on_top):
    picture = grey(np.tile(np.repeat([100, 200], 20), (10, 1)))
    flat = np.array([(x, y) for x in (0, 20, 40) for y in (0, 10)], float)
    folded = np.array([(x, y) for x in (0, 20.5, 10) for y in (0, 10)], float)
    triangles = np.array([(0, 1, 2), (1, 2, 3), (2, 3, 4), (3, 4, 5)], np.int32)[::order]
    found = frame(Mesh(picture, flat, folded, triangles))
    assert (found[:10, 11:19, 0] == on_top).all()
    assert differ(found[:10, 20, 3], 127.5) < 1


def test_it_is_mip_mapped():
    points, triangles = grid(400, 400)
    checks = grey(np.indices((400, 400)).sum(axis=0) % 2 * 255)
    assert differ(frame(Mesh(checks, points, points / 7.7, triangles))[..., 0], 127.5) < 2


def test_a_fan_of_slivers_with_flat_triangles_between():
    rim = disc(24 + 20j, 17, 700)
    points = np.vstack([rim, (24, 20)])
    triangles = [each for n in range(700) for each in ((700, n, (n + 1) % 700), (700, n, n))]
    found = alpha(Mesh(plain(48, 40), points, points, np.array(triangles, np.int32), HALF))
    assert differ(found, coverage([rim]) / 2) < 12


def test_a_mesh_squashed_flat_fades_away():
    points, triangles = grid(40, 10)
    for height in (0.5, 0.125, 0):
        squashed = points * (1, height / 10) + (0, 5.25)
        assert differ(alpha(Mesh(plain(40, 10), points, squashed, triangles))[5, :40], 255 * height) < 1


def test_triangles_that_move_alike_and_overlap_are_each_drawn():
    points, triangles = grid(200, 20, 4)
    twice = Mesh(plain(200, 20), points, points, np.concatenate([triangles, triangles]), HALF)
    assert differ(alpha(twice, size=(200, 20)), 255 * 0.75) < 1


@pytest.mark.parametrize("width", [63, 64, 65, 128, 191])
def test_rigid_halves_keep_their_own_textures_up_to_the_frame_edge(width):
    picture, (points, triangles) = noise(200, 40), grid(200, 40, 4, 0)
    sheared = points + np.maximum(points[:, 1:] - 20, 0) * (-1, 0)
    found = frame(Mesh(picture, points, sheared, triangles), size=(width, 40))
    y, x = np.indices((40, min(width, 170))) + 0.5
    assert differ(found[:, :170], bilinear(picture.pixels, x + np.maximum(y - 20, 0), y)) < 2
