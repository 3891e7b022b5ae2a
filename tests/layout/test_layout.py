"""Boxes, anchors, rows and columns."""

import pytest
from support import BLUE, RED, box_of, errors, film, marked, near, probe, script

TWO = 'rect a((w, 20), fill: "red"); rect b((30, 40), fill: "blue");'


def bounds(made, name, time=0):
    return list(probe(made, f"{name}.bounds", time))


def test_a_box_is_measured_before_the_transform_and_a_group_holds_its_visible_children():
    head = """group g(scale: 3) {
      rect a((40, 20), angle: 90deg); circle b(5, at: (50, 0), scale: 2); circle c(500, visible: false);
    }"""
    made = film("nop(1s);", head)
    assert probe(made, "[a.box.x, a.box.y, g.box.x, g.box.y]", 0) == near([40, 20, 70, 40])


@pytest.mark.parametrize(
    ("anchor", "corner"),
    [("top_left", (100, 100)), ("bottom", (70, 60)), ("right", (40, 80)), ("center", (70, 80))],
)
def test_an_anchor_stays_put_as_the_box_grows(anchor, corner):
    head = f'rect r((10, 10), anchor: {anchor}, at: (100, 100), fill: "red");'
    made = film("to(r, size: (60, 40), over: 0.5s); nop(0.5s);", head)
    made.frame(1)
    assert box_of(made.frame(len(made)), RED) == (*corner, corner[0] + 60, corner[1] + 40)


def test_a_groups_anchor_follows_its_children():
    head = 'group g(anchor: right, at: (100, 100)) { rect a(20, fill: "red"); rect b(20, fill: "blue"); }'
    made = film("move(b, 50, 0, over: 0.5s); nop(0.5s);", head)
    made.frame(1)
    last = made.frame(len(made))
    assert (box_of(last, RED), box_of(last, BLUE)) == ((30, 90, 50, 110), (80, 90, 100, 110))


def test_an_anchor_and_a_pivot_exclude_each_other():
    (error,) = errors(script("nop(1s);", "rect r(10, pivot: (0, 0), anchor: top);"))
    assert marked(error) == "top"


def test_a_scripts_own_names_hide_the_new_ones():
    head = """circle head(9) { group hat() { rect cap(7); rect box(3); } }
    actor boat(anchor) { var box = 4; circle c(anchor); }
    boat b(6);"""
    assert probe(film("nop(1s);", head), "[head.cap.size.x, head.box.size.x, b.box, b.c.radius]", 0) == near(
        [7, 3, 4, 6]
    )


@pytest.mark.parametrize(("align", "top"), [("top", 13), ("center", 23), ("bottom", 33)])
def test_a_row_makes_way_as_a_child_grows(align, top):
    head = (
        f"var w = 10; row r(gap: 5, pad: (2, 3), align: {align}, anchor: top_left, at: (10, 10)) {{ {TWO} }}"
    )
    made = film("to(w, 50, over: 0.5s); nop(0.5s);", head)
    assert box_of(made.frame(1), BLUE) == (27, 13, 57, 53)
    last = made.frame(len(made))
    assert (box_of(last, RED), box_of(last, BLUE)) == ((12, top, 62, top + 20), (67, 13, 97, 53))


def test_a_column_is_centred_and_its_fill_grows_with_it():
    head = f'var w = 10; column c(gap: 10, pad: 5, align: right, fill: "lime", at: (100, 100)) {{ {TWO} }}'
    made = film("to(w, 50, over: 0.5s); nop(0.5s);", head)
    assert box_of(made.frame(1), (0, 255, 0, 255)) == (80, 60, 120, 140)
    last = made.frame(len(made))
    assert (box_of(last, (0, 255, 0, 255)), box_of(last, BLUE)) == ((70, 60, 130, 140), (95, 95, 125, 135))


def test_a_childs_transform_disturbs_no_other_and_a_hidden_one_takes_no_room():
    head = f"let w = 10; row r(gap: 5, anchor: top_left) {{ {TWO} }}"
    made = film("to(a, x: 100, scale: 2, over: 1s); nop(1s); hide(a); nop(1s);", head)
    assert bounds(made, "a", 1) == near([95, 0, 20, 40])
    assert bounds(made, "b", 1) == near([15, 0, 30, 40])
    assert bounds(made, "b", 2) == near([0, 0, 30, 40])


def test_layouts_nest_and_take_loops_groups_and_paths():
    head = """column c(anchor: top_left, align: left) {
      row r(gap: 1) { for i in 0..10 { rect cell(10); } }
      group g() { circle dot(5, at: (-70, 30)); }
      path p("M 500 500 L 520 530");
    }"""
    made = film("nop(1s);", head)
    assert bounds(made, "cell[9]") + bounds(made, "dot") + bounds(made, "p") == near(
        [99, 0, 10, 10, 0, 10, 10, 10, 0, 20, 20, 30]
    )


def test_each_spawned_copy_has_its_own_layout():
    head = f"actor tag(w) {{ row r(anchor: top_left) {{ {TWO} }} }}"
    made = film("spawn(tag(10 + time / 1s)); spawn(tag(60 + time / 1s, y: 100)); nop(1s);", head)
    picture = made.frame(1)
    assert (box_of(picture[:100], BLUE), box_of(picture[100:], BLUE)) == ((10, 0, 40, 40), (60, 0, 90, 40))


def test_a_detached_child_stays_and_the_others_close_up():
    made = film("nop(1s); detach(a); nop(1s);", f"let w = 10; row r(anchor: top_left) {{ {TWO} }}")
    assert bounds(made, "a", 1) + bounds(made, "b", 1) == near([0, 10, 10, 20, 0, 0, 30, 40])


@pytest.mark.parametrize("kind", ["row", "group"])
def test_a_layout_that_depends_on_itself_is_refused(kind):
    (error,) = errors(script("nop(1s);", f"{kind} r() {{ rect a(r.box); }}"))
    assert error.message.startswith("the layout of `r` depends on itself") and "`r.a.size`" in error.message
