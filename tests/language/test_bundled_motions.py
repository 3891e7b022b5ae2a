"""A slip in using `gaffe:motions` is shown in the user's script, once."""

import pytest
from support import STOCK, errors, marked, script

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
    (error,) = errors(script(members, IMPORT + 'puppet cat(skeleton: "kid.yaml");'), STOCK)
    assert (marked(error), error.hints) == ("walk(cat, 90)", ("give `walk` a fixed `over:`",))


@pytest.mark.parametrize(
    ("call", "cause"),
    [("wave(cat, times: n)", "on arrival"), ("walk(cat, 9, over: -n * 1s)", "negative (at 0s)")],
)
def test_a_fault_that_shows_only_later_is_the_call_s_too(call, cause):
    head = f'{IMPORT} puppet cat(skeleton: "kid.yaml"); var n = 2; action go() {{ {call}; }}'
    (error,) = errors(script("go(); nop(1s);", head), STOCK)
    assert marked(error) == call and cause in error.message
    assert [hint.split()[:2] for hint in error.hints] == [["docs/rig-motion.md", "says"], ["in", "`go`,"]]
