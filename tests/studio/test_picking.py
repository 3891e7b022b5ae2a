"""A click finds what the picture shows there."""

from fractions import Fraction

import pytest
from support import film

from gaffe._display.reel import Lens
from gaffe._model.hits import extent_of, hit_at

HEAD = """rect back(100, at: (50, 50), fill: "gold");
circle window(10, at: (20, 20), visible: false); rect lid(60, at: (30, 30), clip: window);
text word("i   i", at: (50, 80), size: 30); rect ghost(20, at: (90, 10), opacity: 0.05);"""


def picked(made, time, x, y):
    display_list = made._production.reel.display_list(Fraction(time), Lens(made.size))
    node, holder = hit_at(display_list, complex(x, y), lambda each: each.kind.name == "text")
    return str(node) if node else f"backdrop of {holder.nodes[0]}"


@pytest.mark.parametrize(
    ("x", "y", "name"), [(20, 20, "lid"), (50, 50, "back"), (50, 82, "word"), (90, 10, "back")]
)
def test_what_is_clipped_away_or_faint_is_missed_and_a_gap_in_a_text_is_not(x, y, name):
    assert picked(film("nop(1s);", HEAD), 0, x, y) == name


@pytest.mark.parametrize(
    ("transition", "time", "names"),
    [
        ("wipe", 1.5, ["b.own", "backdrop of b", "a.own"]),
        ("dissolve", 1.25, ["backdrop of a", "backdrop of a", "a.own"]),
        ("dissolve", 1.75, ["b.own", "backdrop of b", "backdrop of b"]),
    ],
)
def test_in_a_transition_it_is_the_scene_that_shows_there(transition, time, names):
    members = f"""scene a() {{ circle own(9, at: (180, 20)); nop(1s); }}
      scene b(enter: {transition}(1s)) {{ circle own(9, at: (20, 20)); nop(1s); }}"""
    assert [picked(film(members, ""), time, x, 20) for x in (20, 60, 180)] == names


def test_a_flock_is_outlined_around_its_members():
    made = film(
        "nop(1s);",
        "rect pen(150, at: (100, 100), visible: false); flock birds(rect(10), count: 1, at: (60, 70), bounds: pen);",
    )
    flock = made._production.score.root.children[-1]
    left, top, right, bottom = extent_of(
        made._production.reel.display_list(Fraction(0), Lens(made.size)), flock
    )
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((60, 70))
    assert picked(made, 0, 60, 70) == "birds[0].rect"
