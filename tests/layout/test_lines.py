"""Arrows, and the trim, dashes, caps and joins of shapes."""

import math

import numpy as np
import pytest
from pytest import approx
from support import RED, box_of, errors, film, marked, near, probe, script


def inked(head, members="nop(1s);"):
    """How much of each pixel of the last frame is black."""
    made = film(members, head)
    return 1 - made.frame(len(made))[..., 1] / 255


@pytest.mark.parametrize(("cap", "ends"), [("butt", 0), ("round", 100 * math.pi), ("square", 400)])
def test_caps_have_their_areas(cap, ends):
    area = inked(f'path p("M 40 40 L 100 120", stroke_width: 20, cap: {cap});').sum()
    assert area == approx(2000 + ends, abs=4)


@pytest.mark.parametrize(("join", "corner"), [("miter", 100), ("round", 25 * math.pi), ("bevel", 50)])
def test_joins_have_their_areas(join, corner):
    area = inked(f'rect r(100, at: (100, 100), stroke: "black", stroke_width: 20, join: {join});').sum()
    assert area == approx(8000 - 4 * (100 - corner), abs=4)


def test_a_sharp_mitre_is_cut_off():
    ink = inked('path p("M 10 90 L 100 100 L 10 110", stroke_width: 10, join: miter);')
    assert not ink[:, 102:].any()


@pytest.mark.parametrize("offset", [0, 4, -7, 1004])
def test_dashes_lie_where_svg_has_them(offset):
    ink = inked(f'path p("M 0 50 H 200", stroke_width: 4, cap: butt, dash: (6, 4), dash_offset: {offset});')
    assert ink[50] == approx(1.0 * ((np.arange(200) + offset) % 10 < 6), abs=0.01)


def test_dashes_of_no_length_are_dots():
    area = inked('path p("M 20 50 H 170", stroke_width: 10, dash: (0, 20));').sum()
    assert area == approx(8 * 25 * math.pi, rel=0.02)


def test_a_dash_over_the_start_of_a_closed_line_keeps_its_corner():
    head = 'rect r(100, at: (100, 100), stroke: "black", stroke_width: 10, cap: butt, dash: 50, dash_offset: 25);'
    assert inked(head)[46, 46] == 1


def test_too_many_dashes_are_refused():
    (error,) = errors(script("nop(1s);", 'path p("M 0 0 H 1e9", dash: 2);'))
    assert "10,000 dashes" in error.message


@pytest.mark.parametrize(
    ("shape", "length"),
    [("circle s(50", 100 * math.pi), ("ellipse s(100", 100 * math.pi), ("rect s(100", 400)],
)
def test_every_shape_trims_by_length(shape, length):
    ink = inked(f'{shape}, at: (100, 100), stroke: "black", stroke_width: 4, cap: butt, trim: 20%);')
    assert ink.sum() == approx(4 * length / 5, rel=0.02)


def test_an_arrow_runs_from_edge_to_edge_as_its_nodes_move():
    head = """group g(scale: 2, at: (20, 20)) { circle a(5, fill: "none"); }
    actor dot() { circle c(20, fill: "none"); }
    dot b(at: (100, 20));
    arrow f(a, b, head: 0);"""
    made = film("to(b, at: (110, 140), over: 1s);", head)
    assert list(probe(made, "f.bounds", 0)) == near([30, 20, 50, 0], 0.01)
    assert list(probe(made, "f.bounds", 1)) == near([26, 28, 72, 96], 0.01)


def test_a_moving_arrow_is_drawn_anew():
    head = 'rect a(20, at: (20, 50)); rect b(20, at: (80, 50)); arrow f(a, b, stroke: "red", cap: butt);'
    made = film("move(b, 100, 0, over: 0.5s); nop(0.5s);", head)
    assert [box_of(made.frame(n), RED, 128)[::2] for n in (1, len(made))] == near([(30, 70), (30, 170)], 1)


@pytest.mark.parametrize("trim", [0.02, 0.5, 1])
def test_the_head_rides_on_the_trim(trim):
    ink = inked(f"arrow f((0, 100), (200, 100), head: 30, cap: butt, trim: {trim});")
    columns, length = np.flatnonzero(ink.max(axis=0) > 0.05), min(30, 200 * trim)
    assert columns.max() + 1 == approx(200 * trim, abs=1)
    assert ink.sum(axis=0).argmax() == approx(200 * trim - length, abs=1)


def test_an_arrow_bows_by_its_bend_with_its_label_outside():
    made = film("nop(1s);", 'arrow f((0, 100), (200, 100), bend: 30, head: 0, label: "Hi");')
    assert probe(made, "[f.world.x, f.world.y, f.label.world.x]", 0) == near([100, 70, 100])
    assert 60 < probe(made, "f.label.bounds[1] + f.label.bounds[3]", 0) < 70


def test_no_arrow_is_drawn_between_nodes_that_overlap():
    assert not inked(
        'circle a(30, fill: "none"); circle b(30, x: 40, fill: "none"); arrow f(a, b, label: "x");'
    ).any()


def test_an_arrow_takes_room_in_a_row_only_between_points():
    head = "row r(gap: 10) { rect a(20); arrow p((0, 0), (50, 0)); rect b(20); arrow q(a, b, bend: 40); }"
    assert probe(film("nop(1s);", head), "r.box.x", 0) == near(110)


@pytest.mark.parametrize("end", ["f", "camera"])
def test_an_arrow_refuses_what_it_cannot_reach(end):
    (error,) = errors(script("nop(1s);", f"arrow f((0, 0), {end});"))
    assert marked(error) == end
