"""The cache changes the work, and never the picture."""

import math
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import errors, film, marked, near, save, script

from gaffe._base.cel_cache import CELS
from gaffe._display.reel import Lens
from gaffe._raster import draw, painter

SIZE = 120, 90
LEAST_KEPT_PIXELS = painter._LEAST_KEPT_PIXELS
STAR = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30"><path d="M15 0 30 28 0 20Z"/></svg>'
NODES = (
    'sprite n("noise.png", {})',
    'sprite n("noise.png", scale: 9, {})',
    'sprite n("star.svg", {})',
    "rect n((30, 12), {})",
)
EFFECTS = (
    "opacity: 1",
    "shadow: (3, 4)",
    "glow: 5",
    "blur: 1.5",
    "blur: 18",
    'shadow: (40, 30), blend: "multiply"',
)
MOTIONS = (
    "nop(12f)",
    "move(n, 24, -12, over: 12f)",
    "move(n, 18, 7, over: 12f)",
    "rotate(n, 1440deg, over: 12f)",
    "to(n, opacity: 0.2, over: 12f)",
    "move(n, 120, 0, over: 12f)",
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("art")
    save(folder / "noise.png", np.random.default_rng(1).integers(0, 256, (30, 30, 4)))
    (folder / "star.svg").write_text(STAR)
    return folder


@pytest.fixture(scope="module", autouse=True)
def _small_cels_are_kept():
    """So that the frames can be small."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(painter, "_LEAST_KEPT_PIXELS", 1)
        yield


@pytest.fixture
def blurs(monkeypatch):
    calls, blur = [], painter.blur
    monkeypatch.setattr(painter, "blur", lambda *arguments: calls.append(1) or blur(*arguments))
    return calls


def display_list(made, frame=0):
    return made._production.reel.display_list(Fraction(frame, 24), Lens(made.size))


def play(made, frames):
    return [draw(display_list(made, frame)) for frame in range(frames)]


@settings(max_examples=40)
@given(
    st.sampled_from(NODES),
    st.sampled_from(EFFECTS),
    st.sampled_from(MOTIONS),
    st.sampled_from([0, 1, 7]),
    st.sampled_from([0.05, 0.3, 512]),
    st.permutations(list(range(12)) * 3),
    st.integers(1, 4),
)
def test_frames_are_the_same_with_any_budget_order_and_threads(
    folder, node, effect, motion, degrees, budget, order, jobs
):
    def with_budget(megabytes):
        head = f"cels.budget = {megabytes}; cels.tolerance = {degrees}deg;"
        declared = node.format(f"at: (50.3, 40), angle: 0.2, {effect}")
        return film(f"{motion};", f"{head} {declared};", SIZE, folder)

    expected = play(with_budget(0), 12)
    assert CELS.held == 0
    made = with_budget(budget)
    display_lists = [display_list(made, frame) for frame in range(12)]
    with ThreadPoolExecutor(jobs) as pool:
        for frame, picture in zip(
            order, pool.map(draw, [display_lists[frame] for frame in order]), strict=True
        ):
            assert np.array_equal(picture, expected[frame])
    assert CELS.held <= budget * 1e6


@pytest.mark.parametrize("effect", EFFECTS[1:])
@pytest.mark.parametrize("node", NODES)
def test_a_kept_cel_looks_like_one_drawn_in_place(folder, monkeypatch, node, effect):
    made = film("nop(1s);", node.format(f"at: (101.3, 7.6), angle: 0.4, {effect}") + ";", SIZE, folder)
    kept = play(made, 3)[-1]
    monkeypatch.setattr(painter, "anchored", lambda group: None)
    assert np.abs(kept.astype(int) - draw(display_list(made))).max() <= 1


@pytest.mark.parametrize(
    "motion", ["nop(12f)", "move(title, 24, 12, over: 12f)", MOTIONS[4].replace("(n", "(title")]
)
def test_a_shadowed_title_is_not_blurred_again(blurs, motion):
    play(film(f"{motion};", 'text title("Fin", at: (80.3, 80.7), shadow: (3, 3));'), 12)
    assert len(blurs) == 2


@pytest.mark.parametrize(
    "change",
    [
        'fill: "blue"',
        "x: 100.25",
        "shadow: (3, 4)",
        'shadow_color: "red"',
        "blur: 1",
        "angle: 0.1",
        'tint: "red"',
    ],
)
def test_any_change_makes_another_cel(change):
    def last(megabytes):
        head = f'cels.budget = {megabytes}; rect r((40, 20), at: (100, 100), fill: "gold", shadow: (3, 3));'
        return play(film(f"nop(3f); set(r, {change}); nop(1f);", head), 4)[2:]

    before, after = last(512)
    assert not np.array_equal(before, after)
    assert np.array_equal(after, last(0)[1])


def test_with_a_tolerance_a_spinning_cel_is_made_for_each_angle_of_the_grid(blurs):
    head = "cels.tolerance = 30deg; group g(at: (100, 100), shadow: (3, 3)) { rect a((40, 9), at: (20, 5)); circle b(5); }"
    play(film("rotate(g, 1441deg, over: 100f);", head), 100)
    assert len(blurs) == 2 * 12


@pytest.mark.parametrize(("degrees", "scale", "is_kept"), [(0, 9, False), (1, 9, True), (1, 2, False)])
def test_a_plain_turned_picture_is_kept_only_with_a_tolerance_and_if_large(folder, degrees, scale, is_kept):
    head = f'cels.tolerance = {degrees}deg; sprite n("noise.png", scale: {scale}, angle: 20deg);'
    play(film("nop(1s);", head, folder=folder), 3)
    assert bool(CELS.held) == is_kept


def test_a_tolerance_changes_nothing_that_is_on_its_grid(folder):
    nodes = "".join(
        f'sprite s{index}("noise.png", at: ({30 * index}.25, 90), angle: 35deg, {more});'
        for index, more in enumerate(
            [
                "scale: 2",
                'scale: 9, tint: "red", opacity: 0.5',
                "scale: (-1, 1)",
                'scale: 9, blend: "screen"',
                "z: 0",
            ]
        )
    )
    exact, snapped = (
        film("nop(1s);", f"cels.tolerance = {degrees}deg; {nodes}", folder=folder).frame(1)
        for degrees in (0, 5)
    )
    assert np.abs(np.asarray(exact).astype(int) - np.asarray(snapped)).max() <= 2


@pytest.mark.parametrize(("angle", "shown"), [(12, 10), (13, 15), (12.5, 15), (-179, 180), (722, 0)])
def test_angles_snap_to_the_grid_and_offsets_to_quarter_pixels(angle, shown):
    head = f"cels.tolerance = 5deg; rect r((20, 10), at: (50.1, 60.7), pivot: (0, 0), angle: {angle}deg);"
    cos, sin = math.cos(math.radians(shown)), math.sin(math.radians(shown))
    assert display_list(film("nop(1s);", head)).items[0].frame_from_outline[0] == near(
        [cos, -sin, 50, sin, cos, 60.75]
    )


def test_a_child_keeps_its_true_place_when_its_parent_snaps():
    head = "cels.tolerance = 5deg; group arm(angle: 2deg) { rect hand((9, 9), at: (150, 0), pivot: (0, 0)); }"
    place = display_list(film("nop(1s);", head)).items[0].frame_from_outline[0, 2::3]
    assert place == near([150 * math.cos(math.radians(2)), 150 * math.sin(math.radians(2))], 0.125)


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [
        ("budget", "-1", "from 0 to"),
        ("budget", "2s", "a number"),
        ("tolerance", "1", "0deg to 45deg"),
        ("tolerance", "-1deg", "0deg to 45deg"),
    ],
)
def test_a_bad_setting_is_refused(setting, value, words):
    (error,) = errors(script("nop(1s);", f"cels.{setting} = {value};"))
    assert words in error.message and marked(error) == value


@pytest.mark.parametrize(("radius", "is_kept"), [(9, False), (70, True)])
def test_a_small_cel_is_not_looked_up(monkeypatch, radius, is_kept):
    monkeypatch.setattr(painter, "_LEAST_KEPT_PIXELS", LEAST_KEPT_PIXELS)
    play(film("nop(1s);", f"circle c({radius}, at: (100, 100), glow: 5);"), 3)
    assert bool(CELS.held) == is_kept
