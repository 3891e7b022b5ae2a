"""A seek leaves out the simulations of scenes that are over, and must still equal playing."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gaffe
from gaffe._display.digest import digest
from gaffe._display.reel import Lens
from gaffe._sim import ropes
from gaffe._stage.stage import Stage, posed

LENS = Lens((64, 64))
HEAD = """var kept = 0;
circle mark(3, at: (kept, 9));
actor bob() { rope cord(length: 20, wind: 300); circle weight(2, at: cord.end); }
on signal("ping") { move(mark, 0, 3, over: 0.3s); }
"""
CAST = """rope r(from: (30, 5), length: 30, wind: 400); emitter e(circle(1), at: (9, 9), rate: 30, life: 0.2s);
joint a(10, 30, spring: 0.5) { joint b(25, 30) { circle tip(2); } } flock f(circle(2), count: 3, chase: mark);
"""
# Each lets a scene's simulation reach beyond the scene in another way, or just fails to.
DEEDS = [
    "nop(0.2s);",
    "burst(e, 5); nop(0.004s); burst(e, 3);",
    "set(kept, r.end.x);",
    "set(kept, e.count);",
    "bind(kept, f[0].x);",
    "to(mark, at: f[1].at, over: 0.3s);",
    "move(a, 0, 9, over: 0.1s); attach(mark, b);",
    'if r.end.x > 33 { send("ping"); }',
    "pipe(0.05s, while: e.count < 3) { nop(); }",
    "spawn(bob(), at: (40, 9));",
    "spawn(bob(), at: (20, 9), life: 0.1s);",
    "remove(r);",
]
scenes = st.tuples(
    st.lists(st.sampled_from(DEEDS), max_size=2),
    st.sampled_from(["", "enter: dissolve(0.25s)"]),
    st.sampled_from(["", "nop(0.2s);"]),
)


def reel_of(text):
    return gaffe.loads(text)._production.reel


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.lists(scenes, min_size=2, max_size=3),
    st.sampled_from(["", "rope tether(from: (60, 0), to: mark);"]),
    st.lists(st.integers(0, 40), min_size=1, max_size=3),
)
def test_seeking_equals_playing_whatever_the_scenes_hand_on(parts, lasting, twentieths):
    body = "".join(
        f"scene s{n}({entering}) {{ {CAST} nop(0.2s); {' '.join(deeds)} nop(0.1s); }} {pause}"
        for n, (deeds, entering, pause) in enumerate(parts)
    )
    reel, played = reel_of(f'{HEAD}{lasting} anime("a", 64, 64) {{ {body} }}'), {}
    stage, times = Stage(reel, LENS), [Fraction(each, 20) for each in twentieths]
    for time in sorted(times):
        with posed(stage, time) as pose:
            played[time] = digest(stage.display_list(pose))
    assert [digest(reel.display_list(time, LENS)) for time in times] == [played[time] for time in times]
    stage.runner.advance(Fraction(60), until=lambda: stage.film.over)
    assert reel.duration == stage.film.ended


@pytest.fixture
def steps(monkeypatch):
    times, stepped = [], ropes.stepped
    monkeypatch.setattr(
        ropes, "stepped", lambda web, time, *rest: times.append(time) or stepped(web, time, *rest)
    )
    return times


@pytest.mark.parametrize(
    ("deed", "time", "first"), [("", 5.5, 4), ("", 4.25, 2), ("set(kept, r.end.x);", 5.5, 0)]
)
def test_only_the_scenes_that_matter_are_simulated(steps, deed, time, first):
    scene = "scene s%d(enter: dissolve(0.5s)) { rope r(); emitter e(circle(1)); burst(e, 3); nop(2s); %s }"
    body = scene % (1, deed) + scene % (2, "") + scene % (3, "")
    reel_of(f'var kept = 0; anime("a", 64, 64) {{ {body} }}').display_list(Fraction(time), LENS)
    assert min(steps) == pytest.approx(first + 1 / 120)


def test_a_length_that_no_simulation_decides_is_found_without_any(steps):
    reel = reel_of('rope r(); circle c(1); anime("a", 64, 64) { move(c, 90, 0, speed: 30); }')
    assert (reel.duration, steps) == (3, [])
