import math
from cmath import rect

import numpy as np
import pytest
from fontTools.pens.areaPen import AreaPen
from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.perimeterPen import PerimeterPen
from fontTools.svgLib.path import parse_path as their_parse
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from gaffe._base.diagnostics import Fault
from gaffe._media.paths.outlines import fill_outline, stroke_outline
from gaffe._media.paths.path_data import parse_path
from gaffe._media.paths.primitives import ellipse, rectangle
from gaffe._media.paths.route import Route, trimmed

pytestmark = pytest.mark.filterwarnings("error")
GRID = (np.arange(-30, 70, 1.5)[:, None] + 1j * np.arange(-30, 70, 1.5)).ravel() + (0.013 + 0.007j)


def polygons(outline):
    return np.split(outline.points @ [1, 1j], outline.ends[:-1])


def area(outline):
    return sum((p.conj() * np.roll(p, -1)).imag.sum() for p in polygons(outline)) / 2


def covers(outline, places):
    turns = sum(
        np.angle((np.roll(p, -1) - places[:, None]) / (p - places[:, None])).sum(axis=1)
        for p in polygons(outline)
    )
    return np.abs(turns) > math.pi


@pytest.mark.parametrize(
    "data",
    [
        "M10 10h50v30H10z",
        "m10,10 50-5.5.5 3e1z l-9 4 0 9Z",
        "M0 0C10-40 90 40 100 0s-20 60-50 50S0 70 0 0z",
        "M0 0Q30-40 60 0t20 50T0 80L3 3T0 0z",
        *(f"M10 20A40 25 30 {large} {sweep} 50 35z" for large in "01" for sweep in "01"),
        "M0 0a1 2 0 0180 10z",
    ],
)
def test_path_data_agrees_with_fonttools(data):
    bounds, inside, perimeter = BoundsPen(None), AreaPen(), PerimeterPen(tolerance=1e-5)
    for pen in (bounds, inside, perimeter):
        their_parse(data, pen)
    path = parse_path(data)
    low, high = path.bounds
    assert (low.real, low.imag, high.real, high.imag) == approx(bounds.bounds, abs=0.05)
    assert area(fill_outline(path, 64)) == approx(inside.value, rel=2e-3)
    assert Route(path).length == approx(perimeter.value, rel=1e-3)
    assert {path: 1}[parse_path(data)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "start with `M`"),
        ("M 1 1", "no line or curve"),
        ("M 0 0 L 5", "a number for `y`"),
        ("M 0 0 L 5 5 5", "a number for `y`"),
        ("M 0 0 X 5 5", "`X`, at character 7"),
        ("M 0 0 L 1 1 Z 4", "`4`"),
        ("M 0 0 A 1 1 0 2 0 5 5", "0 or 1 for `large`"),
        ("M 0 0 L 1e999 0", "too large"),
    ],
)
def test_malformed_data(data, cause):
    with pytest.raises(Fault, match=cause):
        parse_path(data)


def test_a_circle_is_travelled_clockwise_from_the_top_with_an_unwrapped_heading():
    route = Route(ellipse(2000 + 2000j))
    assert route.length == approx(math.tau * 1000, abs=0.02)
    for share in np.linspace(0, 1, 101):
        point, heading = route.at(share)
        assert point == approx(1000 + 1000j + rect(1000, math.tau * (share - 0.25)), abs=0.01)
        assert heading == approx(math.tau * share, abs=1e-4)


def test_speed_is_constant_over_long_short_and_lopsided_sides():
    route = Route(parse_path("M0 0 C0 0 0 0 990 0 L990 0 v10"))
    for distance in (0, 0.001, 1, 333, 989):
        assert route.at(distance / 1000) == approx((distance, 0), abs=1e-3)
    assert route.at(0.995) == approx((990 + 5j, math.pi / 2))
    assert route.at(7) == approx((990 + 10j, math.pi / 2))


def test_an_arc_without_a_radius_is_a_line():
    assert parse_path("M0 0A0 5 0 0 1 80 10") == parse_path("M0 0L80 10")


def test_shapes_have_their_areas():
    assert area(fill_outline(ellipse(200 + 100j), 16)) == approx(math.pi * 5000, rel=1e-4)
    assert area(fill_outline(rectangle(200 + 100j, 20), 16)) == approx(20000 - (4 - math.pi) * 400, rel=1e-4)
    assert area(fill_outline(rectangle(100 + 100j, 999), 16)) == approx(math.pi * 2500, rel=1e-4)
    assert area(stroke_outline(rectangle(200 + 100j, 0), 10, 1)) == approx(210 * 110 - 190 * 90)
    assert rectangle(200 + 100j, 20).bounds == approx((0, 200 + 100j))


@pytest.mark.parametrize("width", [3, 39, 41, 58])
def test_a_stroked_circle_is_a_ring_and_then_a_disc(width):
    beyond = np.abs(np.abs(GRID - (20 + 20j)) - 20) - width / 2
    wrong = covers(stroke_outline(ellipse(40 + 40j), width, 1), GRID) != (beyond < 0)
    assert (np.abs(beyond[wrong]) < 0.1).all()


@given(
    st.lists(st.builds(complex, st.integers(0, 40), st.integers(0, 40)), min_size=2, max_size=6),
    st.booleans(),
    st.floats(1, 50),
)
def test_a_stroke_is_all_that_lies_within_half_its_width(points, closed, width):
    path = parse_path("M" + " ".join(f"{p.real} {p.imag}" for p in points) + "z" * closed)
    distances = []
    for a, b in zip(points, points[1:] + points[:1] * closed, strict=False):
        along = np.clip(((GRID - a) / (b - a)).real, 0, 1) if a != b else 0
        distances.append(np.abs(GRID - a - along * (b - a)))
    beyond = np.min(distances, axis=0) - width / 2
    wrong = covers(stroke_outline(path, width, 1), GRID) != (beyond < 0)
    assert (np.abs(beyond[wrong]) < 0.05).all()


def test_trimming():
    path = parse_path("M0 0h10v10h-10z M50 0h60")
    assert trimmed(path, 0.05, 0.15).bounds == approx((5, 10 + 5j))
    assert [contour.closed for contour in trimmed(path, 0, 0.7).contours] == [True, False]
    assert trimmed(path, 0, 0.25).contours[0].closed is False
    assert trimmed(path, 0.5, 2).bounds == approx((60, 110))
    assert Route(trimmed(ellipse(200 + 200j), 0.1, 0.43)).length == approx(0.33 * math.tau * 100, abs=0.01)
    assert not len(stroke_outline(trimmed(path, 0.3, 0.3), 5, 1).ends)


EXTREMES = st.sampled_from([-1, 0, 5e-324, 1e-30, 1e-9, 1, 1e9, 1e300])


@given(EXTREMES, EXTREMES, EXTREMES, EXTREMES, st.sampled_from([2.0**-40, 1, 2.0**40]))
def test_extreme_sizes_are_safe_and_bounded(width, height, corner, stroke, scale):
    for whole in (ellipse(complex(width, height)), rectangle(complex(width, height), corner)):
        assert np.isfinite(Route(whole).at(0.3)).all()
        for path in (whole, trimmed(whole, 0.2, 0.7)):
            for outline in (fill_outline(path, scale), stroke_outline(path, stroke, scale)):
                assert np.isfinite(outline.points).all() and len(outline.points) < 20_000


def test_an_arc_whose_ends_are_all_but_level_is_the_level_one():
    level, nearly = (fill_outline(parse_path(f"M 0 0 A 1 1 0 0 1 1e4 {y}"), 1) for y in ("0", "1e-320"))
    assert nearly.points == approx(level.points)
