"""A slip in using `gaffe:motions` is shown in the user's script, once."""

from pathlib import Path

import pytest
from support import errors, marked, script

IMPORT = 'import "gaffe:motions";'
LIMBS = " ".join(
    f"joint {side}_{part}({x}, {10 * y});"
    for side, x in (("left", 5), ("right", -5))
    for y, part in enumerate(["shoulder", "elbow", "hand", "hip", "knee", "foot"])
)
CAT = f"puppet cat() {{ joint hip(0, 30); joint neck(0, 0); {LIMBS} }}"


@pytest.mark.parametrize(
    ("call", "cause"),
    [("walk(cat, 400, over: 4)", "takes a time"), ("wave(cat)", "`torso`"), ("wave(3)", "a number")],
)
def test_a_fault_inside_a_motion_is_the_call_s(call, cause):
    (error,) = errors(script("go();", f"{IMPORT} {CAT} action go() {{ {call}; }}"))
    assert marked(error) == call and cause in error.message
    assert [hint.split()[:2] for hint in error.hints] == [["docs/rig-motion.md", "says"], ["in", "`go`,"]]


def test_a_slip_in_an_argument_keeps_its_own_place_and_hint():
    (error,) = errors(script("walk(cta);", IMPORT + CAT))
    assert (marked(error), error.hints) == ("cta", ("did you mean `cat`?",))


def test_a_missing_import_is_named():
    (error,) = errors(script("walk(cat);", CAT))
    assert IMPORT in error.hints[0]


@pytest.mark.parametrize("members", ["thread(2s) { walk(cat, 90); }", "pipe(2s) { nop(1s); walk(cat, 90); }"])
def test_an_open_walk_in_a_sized_compound_is_the_call_s(members):
    stock = Path(__file__).parents[2] / "docs/stock"
    (error,) = errors(script(members, IMPORT + 'puppet cat(skeleton: "kid.yaml");'), stock)
    assert (marked(error), error.hints) == ("walk(cat, 90)", ("give `walk` a fixed `over:`",))
