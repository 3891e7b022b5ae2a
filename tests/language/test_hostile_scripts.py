"""Scripts that once gave a traceback or hung."""

import pytest
from support import BALL, errors, film, marked, probe, script

import gaffe

TOUCHING = BALL + "circle wall(10, at: (105, 100));"


def doubled(form, first, times=60):
    return f"let a0 = {first};" + "".join(f"let a{n + 1} = {form.format(f'a{n}')};" for n in range(times))


def test_a_hit_can_be_given_to_an_action_and_to_what_is_spawned():
    head = """var seen = 0; action drop(h) { set(h.a, y: h.b.x); } actor spark(h) { set(seen, h.b.x + 1); }
      on hit(ball, wall) { spawn(spark(hit)); drop(hit); }"""
    assert probe(film("nop(1s);", TOUCHING + head), "(ball.y, seen)", 0.5) == [105, 106]


@pytest.mark.parametrize(
    ("members", "place"),
    [
        ("let k = ball.x; scene s() { circle c(x: k); nop(1f); }", "k"),
        ("let k = ball.x; scene s() { actor a() { set(ball, y: k); } a b(); nop(1f); }", "k"),
        ("scene s() { let k = ball.x; nop(1f); } set(ball, y: s.k);", "s.k"),
    ],
)
def test_a_let_that_is_read_on_arrival_serves_only_the_operations_below_it(members, place):
    [fault] = errors(script(members))
    assert "`let k = ball.x` at 3:" in fault.message and "`var`" in fault.hints[0] and marked(fault) == place


def test_a_let_that_is_read_on_arrival_cannot_be_probed():
    with pytest.raises(gaffe.ScriptError, match="read on arrival"):
        probe(film("let k = ball.x; nop(1s);"), "k", 0.5)


@pytest.mark.parametrize(
    ("head", "said"),
    [
        (doubled("[{0}, {0}]", "1"), "limit of 1,000,000"),
        (doubled("{0} + {0}", f"[['{'x' * 999}']]", 15), "limit of 1,000,000"),
        (doubled("[{0}]", "1", 101), "more than 100 deep"),
        (
            "for i in 0..2 { if i < 1 { circle c(); } else { for j in 0..2 { circle c(); } } }",
            "a node and a list",
        ),
        ("puppet cat(drawing);", "`drawing` is not defined"),
        ("let art = nowhere; puppet cat(art); circle c(x: cat.tail.x);", "`nowhere` is not defined"),
        ("text t(str([linear]));", "an ease cannot be written as text"),
        (TOUCHING + "on hit(ball, wall) { let h = time > 1s ? hit : hit; hide(h.a); }", "which hit"),
    ],
    ids=lambda text: text[:30],
)
def test_a_message_in_place_of_a_traceback(head, said):
    [fault] = errors(script("nop(1f);", head))
    assert said in fault.message and fault.hints


TWINS = "actor a() { var v = 1; } actor b() { %s } a p(); b q(); let either = time > 1s ? p : q;"


@pytest.mark.parametrize(
    ("head", "members", "said"),
    [
        ("", "hide(ball.clip);", "`clip` of `ball` has no value"),
        ("text t('a');", "set(ball, x: t.width + 1);", "`width` of `t` has no value"),
        ("emitter e(circle(2));", "set(ball, x: len(e.picture));", "cannot be read as a string"),
        ("flock f(circle(2), count: 2);", "hide(f.member);", "cannot be read"),
        ("text t('a'); rect r();", "set(time < 1s ? t : r, size: (3, 4));", "not the same thing in both"),
        (TWINS % "var v = (1, 2);", "set(ball, x: either.v);", "do not go together"),
    ],
    ids=lambda text: text[:30],
)
def test_a_property_that_is_not_what_its_type_says(head, members, said):
    [fault] = errors(script(f"{members} nop(1f);", BALL + head))
    assert said in fault.message and fault.hints


@pytest.mark.parametrize(
    "member",
    [
        "attach(odd, ball);",
        "attach(ball, odd);",
        "detach(odd);",
        "follow(odd, 'M0 0H9', over: 1f);",
        "follow(odd, 'M0 0H9', orient: true, over: 1f);",
    ],
)
def test_a_node_that_is_picked_on_arrival_must_be_drawn_too(member):
    [fault] = errors(script(f"let odd = time < 1s ? captions : ball; {member} nop(1f);"))
    assert "which is not drawn (at 0s)" in fault.message and marked(fault) == member[:-1]


def test_a_name_may_be_a_var_in_one_actor_and_a_let_in_another():
    assert probe(film("nop(2s);", TWINS % "let v = 5;"), "either.v + 1", 0.5, 1.5) == [6, 2]


def test_a_property_with_no_value_is_probed_as_none():
    assert probe(film("nop(1f);"), "ball.clip", 0) is None


def test_a_loop_stops_at_the_round_that_has_a_fault():
    [fault] = errors(script("for i in 0..1000 { for j in 0..1000 { set(ball, x: [0][j]); } }"))
    assert "no item 1" in fault.message


def test_a_range_is_written_as_in_a_script():
    assert probe(film("nop(1f);"), "str(0.5..3)", 0) == "0.5..3"


def test_a_long_chain_of_else_if_takes_its_last_branch():
    chain = "".join(f"if {n} == 299 {{ set(ball, x: {n}); }} else " for n in range(300))
    assert probe(film(chain + "{ hide(ball); } nop(1f);"), "ball.x", 0) == 299
