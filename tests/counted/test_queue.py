import json
from pathlib import Path

import pytest
from support import marked, queue, warnings

import gaffe

CASES = json.loads(Path(__file__).with_name("queues.json").read_text())


def slots(made):
    return [f"{name} {motion}" for _, name, motion, _ in queue(made)]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_cases(counted, case):
    if case.get("error"):
        with pytest.raises(gaffe.ScriptError):
            counted(case["body"])
    else:
        assert slots(counted(case["body"])) == case["slots"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        # Never into another member of a thread, however the two are woven.
        ("PAN; thread() { { move(a, 1, 0); } { freeze(2); } }", ["pan 1", "move 1", "pan 1", "pan 1"]),
        (
            "PAN; thread() { { move(a, 1, 0); } thread() { { rotate(a, 1); } { freeze(); } } }",
            ["pan 1", "move 1", "rotate 1", "pan 1"],
        ),
        ("move(a, 1, 0); repeat(4) { freeze(); PAN; }", ["move 1", "move 1", "pan 1/2", "pan 1/2", "pan 1"]),
        (
            "pipe(6) { hold() { PAN; freeze(); nop(); } }",
            ["pan 1/2", "pan 1/2", "nop 0", "pan 1", "pan 1", "nop 0"],
        ),
        ("pipe(2) { } PAN;", ["nop 0", "nop 0", "pan 1"]),
        (
            "pipe(6) { pipe(1) { move(a, 1, 0); } pipe(3) { PAN; } }",
            ["move 1/2", "move 1", "pan 1/4", "pan 1/2", "pan 3/4", "pan 1"],
        ),
    ],
)
def test_layouts(counted, body, expected):
    assert slots(counted(body)) == expected


def test_definitions_work_in_a_counted_script(counted):
    head = "let n = 2; param turn = 90deg; action step(who) { rotate(who, turn); PAN; }"
    made = counted("for r in [a, b] { repeat(n * 2) { step(r); } }", head=head)
    assert slots(made) == ["rotate 1/2", "pan 1/2", "rotate 1", "pan 1"] * 2


def test_a_frozen_slot_has_the_place_of_its_operation(counted):
    assert [row[3] for row in queue(counted("  PAN;\nfreeze();"))] == ["3:3", "3:3"]


@pytest.mark.parametrize(
    ("body", "place", "said"),
    [
        ("PAN; move(a, 1, 0);", "move(a, 1, 0)", "after the last `pan`"),
        ('pipe(12) { rotate(a, 1); paint(a, "morph"); PAN; }', "rotate(a, 1)", "`repeat`"),
        ("nop(3); PAN;", "nop(3)", "makes no pause"),
        ("repeat(7) { move(a, 1, 0); PAN; }", "repeat(7)", "6 and 8"),
        ("pipe(8) { PAN; hold() { PAN; PAN; PAN; } }", "", ""),
        ("pipe(7) { PAN; hold() { PAN; PAN; PAN; } }", "pipe(7)", "5 and 8"),
        ("thread(9) { { nop(); move(a, 1, 0); } pipe(2) { PAN; } }", "", ""),
        ('repeat(6) { rotate(a, 1); paint(a, "morph"); PAN; }', "", ""),
    ],
)
def test_doubts(counted, body, place, said):
    found = [(marked(each), said in str(each)) for each in warnings(counted(body))]
    assert found == ([(place, True)] if said else [])


@pytest.mark.parametrize(
    ("body", "head"),
    [
        ("pipe(10000001) { PAN; }", ""),
        ("pipe(6000000) { PAN; } nop(6000000);", ""),
        (
            "a40(); PAN;",
            "action a0() { move(a, 1, 0); }"
            + "".join(f"action a{n + 1}() {{ a{n}(); a{n}(); }}" for n in range(40)),
        ),
        ("for i in 0..5000 { for j in 0..5000 { PAN; } }", ""),
        ("{" * 101 + "PAN;" + "}" * 101, ""),
    ],
    ids=["size", "sum", "actions", "loops", "nesting"],
)
def test_limits(counted, body, head):
    with pytest.raises(gaffe.ScriptError, match=r"limit of|100 deep"):
        counted(body, head=head)


def test_what_is_just_within_the_limits_runs(counted):
    assert len(counted("pipe(10000000) { PAN; }")) == 10_000_000
    assert len(counted("hold() {" * 100 + "PAN;" + "}" * 100)) == 1
