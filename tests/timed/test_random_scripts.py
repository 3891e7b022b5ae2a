"""Over random scripts: seeking equals playing, a batch equals lazy evaluation, and the cache changes nothing."""

import gc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import STOCK, film, probe, script

import gaffe
from gaffe._display.digest import digest
from gaffe._display.reel import Lens
from gaffe._render import segments
from gaffe._stage.checkpoints import Checkpoint, is_copied
from gaffe._stage.evaluate import bindings, motion_batch
from gaffe._stage.stage import Stage, posed

LENS = Lens((48, 32))
numbers = st.recursive(
    st.sampled_from(
        ["i", "2.5", "time / 1s", "time / 3f", "own", "lead.x", "dot[mod(i + 1, 9)].own", "random(0, 3)"]
    ),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-*"), inner),
        st.builds("{}({})".format, st.sampled_from(["sin", "floor", "abs", "round", "noise"]), inner),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), inner, inner),
        st.builds("mod({}, 3)".format, inner),
        st.builds("lerp((1, {}), (9, 2), {}).y".format, inner, inner),
        st.builds("(({}, 7) / 3).x".format, inner),
        st.builds("({} {} 2 ? {} : {})".format, inner, st.sampled_from(["<", ">=", "=="]), inner, inner),
        # The branch that is not taken would fail.
        st.builds("(own > 1 ? sqrt(own - 1) / (own - 1) : {})".format, inner),
    ),
    max_leaves=6,
)


def digests(text, frames):
    reel = gaffe.loads(text)._production.reel
    return [digest(reel.display_list(Fraction(n, 24), LENS)) for n in frames]


@settings(max_examples=40)
@given(
    numbers,
    numbers,
    st.sampled_from(["", "to(dot[3].own, 5, over: 4f);", "move(dot[2].body, 3, 0, over: 4f);"]),
)
def test_a_batch_equals_lazy_evaluation(x, radius, deed):
    head = f"""circle lead(1, x: time / 1f);
    actor spot(i) {{ var own = i / 4 + time / 1s; circle body(1 + mod({radius}, 3), x: mod({x}, 40), y: i * 3); }}
    for i in 0..9 {{ spot dot(i); }}"""
    text, frames = script(f"nop(2f); {deed} nop(1s);", head, LENS.size), range(9)
    batched = digests(text, frames)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bindings, "_FEWEST", 10**6)
        assert digests(text, frames) == batched


def test_bindings_may_read_each_other_in_different_branches():
    head = """for i in 0..9 {
      circle a(1, y: i * 3, x: mod(i, 2) < time / 1s ? b[i].x + 1 : 5);
      circle b(1, y: i * 3, x: mod(i, 2) < time / 1s ? 20 : a[i].x + 9);
    }"""
    rows = film("nop(1s);", head, LENS.size).at(0.5)[:, :, 0] < 128
    assert [rows[6, 21], rows[6, 5], rows[3, 5], rows[3, 14], rows[3, 20]] == [True, False, True, True, False]


def test_a_fault_in_one_binding_of_a_batch_has_its_place():
    made = film("nop(1s);", "for i in 0..9 { circle dot(1, x: 1 / (time / 1f - i - 3)); }")
    made.frame(1)
    with pytest.raises(gaffe.ScriptError, match=r"1:34: error: this divides by zero \(at 0.125s\)"):
        made.frame(4)


HEAD = """var kept = 0; circle mark(3, at: (kept, 9), fill: "teal");
actor spark(r) { circle glint(r, x: time / 1f); } on signal("ping") { move(mark, 0, 3, over: 5f); }
state calm() { nop(3f); } state wild(mix: 3f) { thread(4f) { move(mark, 2, 0); cycle() { scale(mark, 2); } } }
state shy(once: true) { to(mark, fill: "red", opacity: 0.5, over: 3f); }"""
DEEDS = [
    "nop(2f);",
    "nop(10ms);",
    "move(own, 9, 0, over: 3f);",
    "move(own, 7, 0, over: 3f);",
    "move(own, 9, 0, over: 3f, ease: in);",
    "cycle(4f) { to(mark, y: 20); }",
    'set(own, fill: "red");',
    "set(kept, kept + 4);",
    "bind(kept, own.x + time / 1f);",
    "bind(own, y: first.own.x);",
    "set(first.own, x: 30);",
    'send("ping");',
    "attach(mark, own); rotate(own, 1, over: 2f);",
    "spawn(spark(2), at: (5, 20));",
    "spawn(spark(3), at: (5, 20), life: 2f);",
    "burst(dust, 4);",
    "set(kept, dust.count);",
    "remove(own);",
    "to(camera, zoom: 2, over: 2f);",
    "pipe(times: forever) { move(own, 0, 1, over: 2f); }",
    "go(wild);",
    "go(shy, delay: 1f);",
    "go(calm);",
    "pipe(mix: 9f) { set(mark, scale: 3); nop(4f); }",
    "pipe(mix: 8f) { set(mark, scale: 3); nop(4f); }",
    "cycle() { scale(mark, 2, over: 2f, mix: 3f); }",
    "race() { cycle(9f, mix: 8f) { to(mark, y: 25); } move(own, 9, 0, over: 3f); }",
]
scenes = st.tuples(
    st.lists(st.sampled_from(DEEDS), max_size=2),
    st.sampled_from(["", "enter: dissolve(4f)", 'background: "gold"']),
    st.sampled_from(["4", "5", "4 + time / 1s", "4 + kept / 9"]),
)
films = st.tuples(
    st.lists(scenes, min_size=2, max_size=3),
    st.sampled_from(
        [
            "",
            "",
            "rope tether(from: (40, 0), to: mark);",
            "state far(while: kept > 3) { to(mark, blur: 2, over: 5f); }",
        ]
    ),
)


def text_of(parts, lasting):
    body = "".join(
        f"scene {name}({options}) {{ circle own({radius}, at: (12, 12)); emitter dust(circle(1), at: (30, 20), speed: 40);"
        f" {' '.join(deeds)} nop(6f); }}\n"
        for name, (deeds, options, radius) in zip(("first", "second", "third"), parts, strict=False)
    )
    return script(body, HEAD + lasting, LENS.size)


@settings(max_examples=25)
@given(films, st.lists(st.integers(0, 24), min_size=1, max_size=3))
def test_seeking_equals_playing(parts, frames):
    text = text_of(*parts)
    stage, played = Stage(gaffe.loads(text)._production.reel, LENS), {}
    for frame in range(max(frames) + 1):
        with posed(stage, Fraction(frame, 24)) as pose:
            played[frame] = digest(stage.display_list(pose))
    assert digests(text, frames) == [played[frame] for frame in frames]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(films, scenes, st.integers(0, 2))
def test_the_cache_changes_nothing_after_an_edit(own_cache, tmp_path, parts, other, place):
    old, lasting = parts
    new = [other if number == place % len(old) else each for number, each in enumerate(old)]
    gaffe.loads(text_of(old, lasting)).render(tmp_path / "old.mp4")
    gaffe.loads(text_of(new, lasting)).render(tmp_path / "cached.mp4")
    gaffe.loads(text_of(new, lasting)).render(tmp_path / "afresh.mp4", cache=False)
    assert (tmp_path / "cached.mp4").read_bytes() == (tmp_path / "afresh.mp4").read_bytes()


def compounds(inner):
    heads = st.sampled_from(
        [
            "pipe(mix: 0.2s)",
            "thread(mix: 0.3s, delay: 2f)",
            "pipe()",
            "thread()",
            "cycle()",
            "loop(mix: 0.2s)",
            "race()",
        ]
    )
    return st.builds("{} {{ {} }}".format, heads, st.lists(inner, min_size=1, max_size=2).map(" ".join))


SMOOTH = [
    "to(ball, angle: 1, over: 6f);",
    "to(ball, angle: -0.5, over: 9f);",
    "rotate(ball, 0.4, over: 5f);",
    "nop(2f);",
]
smooth = st.recursive(st.sampled_from(SMOOTH), compounds, max_leaves=4)


@settings(max_examples=40)
@given(smooth, smooth, smooth, st.integers(1, 9))
def test_overlays_never_jump_and_leave_nothing_behind(first, second, members, frames):
    head = f"""circle ball(3); state rest() {{ nop(1s); }} state a() {{ {first} }} state b(once: true) {{ {second} }}"""
    wait = f"nop({frames}f);"
    made = film(
        f"go(a); {wait} go(b); {wait} go(a); {wait} go(rest); pipe(mix: 0.2s) {{ {members} }} nop(0.5s);",
        head,
    )
    angles = np.array(probe(made, "ball.angle", *(Fraction(n, 240) for n in range(int(made.duration * 240)))))
    assert np.abs(np.diff(np.exp(1j * angles))).max() < 0.16
    assert angles[-1] == pytest.approx(0, abs=1e-9)


MOTIONS = ["walk(kid, 60, halt: false);", "run(kid, -50);", "jump(kid, 9);", "wave(kid);", "idle(kid);"]


@settings(max_examples=6)
@given(*[st.sampled_from(MOTIONS)] * 3)
def test_motions_in_a_batch_equal_those_one_by_one_whether_sought_or_played(first, second, third):
    head = f"""import "gaffe:motions";
    puppet kid(skeleton: "kid.yaml", scale: 0.2, at: (9, 0)) {{ state a() {{ {first} }} state b() {{ {second} }} }}
    circle dot(2, at: left_hand.world); circle spot(2, at: right_foot.world);"""
    members = f"nop(0.6s); go(b); cycle() {{ race(mix: 0.2s) {{ {third} nop(0.7s); }} }} go(a); nop(1s);"

    def pictures(frames):
        reel = film(members, head, LENS.size, STOCK)._production.reel
        return [digest(reel.display_list(Fraction(n, 12), LENS)) for n in frames]

    one_by_one = pictures(range(34))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(motion_batch, "_FEWEST", 1)
        patch.setattr(motion_batch, "_LEAST_POOL", 2)
        assert pictures(range(34)) == one_by_one
        assert pictures([27, 9, 19]) == [one_by_one[n] for n in (27, 9, 19)]


@pytest.mark.parametrize(
    ("old", "new", "posed_again"),
    [
        ("", "", []),
        ("nop(6f);", "nop(6f); # A remark.\n", []),
        ("circle b(4)", "circle b(5)", [2]),
        ("circle a(4)", "circle extra(1); circle a(5)", [1]),
        ("circle c(4)", "circle c(5)", [3, 4]),
        ("move(mark, 3", "move(mark, 4", [2, 3, 4]),
    ],
)
def test_only_a_scene_that_may_look_different_is_posed_again(
    own_cache, tmp_path, monkeypatch, old, new, posed_again
):
    members = """scene() { circle a(4); nop(6f); } scene() { circle b(4); move(mark, 3, 0, over: 6f); }
      scene() { circle c(4); nop(6f); } scene(enter: dissolve(3f)) { nop(6f); }"""
    film(members, "circle mark(3);", LENS.size).render(tmp_path / "a.mp4")
    found, sub_frames = set(), segments.sub_frames
    monkeypatch.setattr(
        segments, "sub_frames", lambda job, time: found.add(time * 4 // 1 + 1) or sub_frames(job, time)
    )
    film(members.replace(old, new, 1) if old else members, "circle mark(3);", LENS.size).render(
        tmp_path / "a.mp4"
    )
    assert sorted(found) == posed_again


def test_a_simulation_that_was_spawned_before_the_scenes_is_in_all_their_keys(own_cache, tmp_path):
    def rendered(pull, cache):
        members = f"""spawn(rope(from: (40, 0), to: mark));
          scene() {{ cycle(6f) {{ move(mark, {pull}, 0); }} set(mark, x: 0); }} scene() {{ nop(6f); }}"""
        film(members, "circle mark(3, y: 20);", LENS.size).render(tmp_path / "a.mp4", cache=cache)
        return (tmp_path / "a.mp4").read_bytes()

    rendered(9, True)
    assert rendered(30, True) == rendered(30, False)


@pytest.mark.parametrize("name", ["pond", "catch", "fireworks", "flag", "puppet", "short", "hero"])
def test_a_checkpoint_shares_nothing_that_leads_to_what_changes(name):
    """So a class that should be marked as Copied, and is not, fails here instead of corrupting a seek."""
    reel = gaffe.load(Path(__file__).parents[2] / "examples" / name / f"{name}.g")._production.reel
    stage = Stage(reel, None)
    stage.pose_at(Fraction(2))
    stage.runner.on_scene = stage.state.catch_up = None
    for shared in Checkpoint.of((stage.runner, stage.film)).shared:
        if type(shared).__module__.startswith("gaffe") and not isinstance(shared, type):
            parts = [
                part
                for each in gc.get_referents(shared)
                for part in (each.values() if type(each) is dict else [each])
            ]
            changing = [
                each for each in parts if type(each).__module__.startswith("gaffe._stage") and is_copied(each)
            ]
            assert not [each for each in changing if not isinstance(each, tuple)], shared
