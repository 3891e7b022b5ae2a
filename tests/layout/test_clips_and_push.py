import math

import pytest
from pytest import approx
from support import BLUE, RED, WHITE, box_of, errors, film, marked, pixel, script


def clipped(clip, mode, more=""):
    head = f'{clip} rect r(200, at: (100, 100), fill: "black", clip: m, clip_mode: {mode}{more});'
    return film("nop(1s);", head).frame(1)


@pytest.mark.parametrize("more", ["", ", blur: 0.01"])
def test_outside_keeps_what_the_shape_leaves(more):
    picture = clipped("rect m(40, at: (60, 60), visible: false);", "outside", more)
    assert box_of(picture, WHITE) == (40, 40, 80, 80)


def test_alpha_honours_paint_and_opacity():
    clip = 'rect m(200, at: (100, 100), fill: linear(["none", "red"]), opacity: 0.5, visible: false);'
    assert clipped(clip, "alpha")[[0, 100, 199], 50, 0] == approx([255, 191, 128], abs=2)
    assert clipped(clip, "shape")[100, 50, 0] == 0


def test_alpha_honours_the_blur_of_a_groups_child():
    picture = clipped("group m(visible: false) { rect edge((200, 900), blur: 10); }", "alpha")
    wanted = [255 * (1 + math.erf((x + 0.5 - 100) / 10 / math.sqrt(2))) / 2 for x in (90, 100, 110)]
    assert picture[100, [90, 100, 110], 0] == approx(wanted, abs=5)


def entering(transition):
    return f'scene a(background: "red") {{ nop(1s); }} scene b(background: "blue", enter: {transition}) {{ nop(2s); }}'


@pytest.mark.parametrize(
    ("transition", "new"),
    [
        ("push(1s)", (100, 0, 200, 200)),
        ("push(1s, angle: 90deg)", (0, 0, 200, 100)),
        ("push(1s, angle: 0, ease: in)", (0, 0, round(200 * (1 - math.sqrt(0.5))), 200)),
        ("wipe(1s, ease: steps(3))", (0, 0, 66, 200)),
    ],
)
def test_a_transition_is_halfway_as_its_ease_says(transition, new):
    picture = film(entering(transition), "fps = 10;").frame(16)
    assert box_of(picture, BLUE) == new and RED in (pixel(picture, 0, 199), pixel(picture, 199, 199))


def test_a_push_runs_along_a_side():
    (error,) = errors(script(entering("push(1s, angle: 45deg)")))
    assert marked(error) == "45deg"
