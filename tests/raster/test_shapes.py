import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from raster.raster_kit import (
    BLUE,
    HALF,
    RED,
    alpha,
    box,
    centres,
    coverage,
    differ,
    disc,
    frame,
    place,
    shape,
)

from gaffe._base.color import BLACK, CLEAR, WHITE, Color, LinearGradient, RadialGradient
from gaffe._base.geometry import Outline, as_points
from gaffe._display.items import Shapes

GREYS = ((0.0, BLACK), (1.0, WHITE))


def test_a_box_has_exact_areas():
    across = np.clip(np.minimum(np.arange(48) + 1 - 2.3, 41.9 - np.arange(48)), 0, 1)
    down = np.clip(np.minimum(np.arange(40) + 1 - 3.77, 9.01 - np.arange(40)), 0, 1)
    assert differ(alpha(box(2.3 + 3.77j, 39.6 + 5.24j)), np.outer(down, across) * 255) < 0.51


@pytest.mark.parametrize("turn", [1, -1])
@pytest.mark.parametrize("centre", [24 + 20j, 1 + 2j, 47 + 39j])
def test_a_disc_has_exact_areas(turn, centre):
    polygon = disc(centre, 15.3)[::turn]
    assert differ(alpha(shape(Outline.of(polygon))), coverage([polygon], fine=48)) < 3


def test_a_hairline_keeps_its_weight_as_it_moves():
    for y in np.linspace(5, 6, 11):
        assert differ(alpha(box(1j * y, 48 + 0.1j)).sum(axis=0), 25.5) <= 1


corners = st.tuples(st.floats(-8, 24), st.floats(-8, 24)) | st.tuples(
    st.integers(-2, 18), st.integers(-2, 18)
)


@settings(max_examples=80)
@given(st.lists(st.lists(corners, min_size=3, max_size=7), min_size=1, max_size=3), st.booleans())
def test_any_polygons_follow_their_fill_rule(polygons, even_odd):
    polygons = [np.array(each, float) for each in polygons]
    found = alpha(shape(Outline.of(*polygons, even_odd=even_odd)), size=(16, 16))
    errors = abs(found - coverage(polygons, (16, 16), even_odd, fine=47))
    assert errors.max() < 40 and errors.mean() < 2


@pytest.mark.parametrize(("even_odd", "middle"), [(False, 255), (True, 0)])
def test_the_middle_of_a_star(even_odd, middle):
    star = as_points(24 + 20j + 18 * np.exp(4j * np.pi * np.arange(5) / 5))
    assert alpha(shape(Outline.of(star, even_odd=even_odd)))[20, 24] == middle


def test_overlaps_do_not_thicken_an_edge():
    discs = [disc(complex(8 + step / 2, 20.3), 2 + step / 8) for step in range(60)]
    found, expected = alpha(shape(Outline.of(*discs), HALF)), coverage(discs) / 2
    assert differ(found, expected) < 12
    assert found.sum() == pytest.approx(expected.sum() * 128 / 127.5, rel=0.003)


@pytest.mark.parametrize("edge", [(10.3, 37.9), (20.5, 20.5), (-300, 340.1)])
def test_abutting_polygons_leave_no_seam(edge):
    top, bottom = complex(edge[0], 0), complex(edge[1], 40)
    halves = as_points([-400, top, bottom, -400 + 40j]), as_points([top, 400, 400 + 40j, bottom])
    assert (alpha(shape(Outline.of(*halves))) == 255).all()


def test_huge_coordinates_are_clipped_exactly():
    found = alpha(shape(Outline.of(as_points([-1e9 - 1e9j, 1e9 + 1e9j, -1e9 + 1e9j]))))
    y, x = np.indices((40, 48))
    assert differ(found, np.clip(y - x + 0.5, 0, 1) * 255) <= 1


def test_a_batch_keeps_each_entry_apart():
    square, ring = Outline.box(0j, 10 + 10j), Outline.of(disc(5 + 5j, 5), disc(5 + 5j, 3), even_odd=True)
    paints = RED, LinearGradient(((0, BLUE), (1, BLUE)), 0j, 1j), WHITE, WHITE
    matrices = np.array([place(0), place(5), place(-99), place(20)], float)
    found = frame(
        Shapes((square, square, ring, ring), paints, matrices, np.array([WHITE, WHITE, WHITE, HALF]))
    )
    assert found[5, [2, 7, 21, 25]].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255], [128] * 4, [0] * 4]


def test_a_linear_gradient_is_in_its_outlines_space():
    stops, matrix = ((0.2, RED), (0.5, CLEAR), (0.9, Color(0, 0.5, 0, 0.5))), place(9 + 2j, 2, 20)
    found = frame(
        box(-99 - 99j, 200 + 200j, LinearGradient(stops, 1 + 1j, 17 + 5j), matrix=matrix, tint=HALF)
    )
    u, v = centres(matrix)
    offsets = ((u - 1) * 16 + (v - 1) * 4) / (16**2 + 4**2)
    expected = [np.interp(offsets, [0.2, 0.5, 0.9], [color[n] for _, color in stops]) for n in range(4)]
    assert differ(found, np.dstack(expected) * 127.5) < 1


def test_stops_at_one_offset_make_a_hard_edge():
    stops = ((0, RED), (0.5, RED), (0.5, BLUE), (1, BLUE))
    assert (
        frame(box(0, 48 + 40j, LinearGradient(stops, 0j, 48 + 0j)))[0, :, 0].tolist() == [255] * 24 + [0] * 24
    )


@pytest.mark.parametrize("focus", [24 + 20j, 15 + 12j])
def test_a_radial_gradient_runs_from_its_focus_to_its_circle(focus):
    offsets = frame(box(0, 48 + 40j, RadialGradient(GREYS, 24 + 20j, 18, focus)))[..., 0] / 255
    x, y = centres()
    inside = abs(x + 1j * y - (24 + 20j)) < 18
    distances = abs(x + 1j * y - (focus + offsets * (24 + 20j - focus)))
    assert differ(distances[inside], 18 * offsets[inside]) < 0.1
    assert (offsets[~inside] == 1).all()


@pytest.mark.parametrize("paint", [LinearGradient(GREYS, 1j, 1j), RadialGradient(GREYS, 1j, 0, 2j)])
def test_a_gradient_of_no_size_is_its_last_colour(paint):
    assert (frame(box(0, 48 + 40j, paint)) == 255).all()
