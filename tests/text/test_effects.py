"""`gaffe:effects`."""

import numpy as np
import pytest
from support import RED, WHITE, box_of, errors, film, marked, near, probe, script

IMPORT = 'import "gaffe:effects";'
NODES = {
    "n": 'circle n(30, at: (100, 100), fill: "red", opacity: 0.8, scale: 1.5);',
    "n ": 'path n("M20 150 L100 120 L180 150", stroke_width: 6);',
    "[n]": "group n(at: (100, 100)) { rect r(40); }",
    "n.letters": 'text n("Hi you", at: (100, 100));',
    " n": r'math n("\frac{a}{b}", at: (100, 100));',
}


def effects(members, head):
    return film(members, IMPORT + head)


def amount(picture):
    return (255 - picture[..., :3].astype(int)).sum()


@pytest.mark.parametrize("style", ["fade", "pop", "rise", "write"])
@pytest.mark.parametrize("what", NODES)
def test_it_comes_goes_and_comes_back_as_declared(what, style):
    call = f'({what}, "{style}", over: 1s); nop(1s);'
    made = effects(f"nop(1s); appear{call} vanish{call} appear{call}", NODES[what])
    declared = film("nop(1s);", NODES[what]).at(0)
    assert (made.at(0.5) == WHITE).all() and (made.at(4.5) == WHITE).all()
    assert 0 < amount(made.at(1.25)) < amount(declared) > amount(made.at(3.8)) > 0
    assert (made.at(2.5) == declared).all() and (made.at(6.5) == declared).all()


def test_only_a_first_appear_hides_a_node():
    head = "circle a(1); circle b(1); circle c(1, visible: true); circle d(1); on press() { vanish(a); }"
    made = effects("nop(1s); appear([a, c]); vanish(b); appear(b); hide(d); appear(d);", head)
    assert probe(made, "[a.visible, b.visible, c.visible, d.visible]", 0) == [False, True, True, True]


def test_a_list_is_staggered_within_a_second():
    def length(count):
        return effects("appear(dot);", f"for i in 0..{count} {{ circle dot(1); }}").duration

    assert [length(1), length(3), length(100)] == near([0.5, 0.5 + 2 * 0.12, 0.5 + 0.99])


def test_a_row_keeps_room_for_what_is_yet_to_appear():
    head = "row r() { rect a(20); rect b(30); }"
    made = effects("appear(a); appear(b); vanish(a); nop(1s); hide(a); nop(1s);", head)
    assert probe(made, "r.box.x", 0, 2, 3) == [50, 50, 30]


def test_a_path_pops_where_it_lies():
    made = effects('appear(n, "pop");', 'path n("M130 130 h40 v40 h-40 Z", fill: "red");')
    left, top, right, bottom = box_of(made.at(0.05), RED)
    assert [left + right, top + bottom] == near([300, 300], 1) and right - left < 30


def test_a_highlight_is_taken_back():
    head = 'math f("a + n", size: 60, at: (100, 100));'
    made = effects('highlight(f.part("n"), "red"); nop(1s); set(f, fill: "blue"); nop(1s);', head)
    assert box_of(made.at(0.5), RED)[0] > 100 and probe(made, 'f.part("n").scale.x', 0.5) > 1.1
    assert (made.at(1.5) == made.at(0)).all()
    assert probe(made, 'f.part("n").fill', 2.5) == "#0000ff"


def test_effects_take_a_node_that_is_picked_while_the_film_runs():
    head = "var k = 1; for i in 0..2 { circle dot(9, at: (50 + 100 * i, 100)); }"
    made = effects('appear(dot[k], "pop"); highlight(dot[k]);', head)
    assert np.array(probe(made, "[dot[0].visible, dot[1].visible]", 1)).tolist() == [False, True]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ('appear(ball, "slide")', "`slide` is not one of `fade`, `pop`, `rise` or `write`"),
        ("vanish(3)", "takes a node or a list of nodes, but this is a number"),
        ("appear(camera)", "which is not drawn"),
        ('highlight(ball, "redd")', "not a colour"),
    ],
)
def test_bad_input_is_an_error_at_the_call(call, cause):
    (error,) = errors(script(call + ";", IMPORT + "circle ball(5);"))
    assert (
        marked(error).rstrip(";") == call
        and cause in error.message
        and "docs/reference/text.md" in str(error)
    )
