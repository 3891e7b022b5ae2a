"""Parts of a figure turn as pieces. Each is held against the same part, drawn alone and turned as a sprite."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage
from support import BLUE, GREEN, RED, film

SIZE = (280, 280)


def drawn(folder, name, *parts):
    """Each part is the name of one of Pillow's methods, and its arguments."""
    picture = Image.new("RGBA", SIZE)
    for method, *arguments in parts:
        getattr(ImageDraw.Draw(picture), method)(*arguments)
    picture.save(folder / f"{name}.png")


def shown(folder, head, members=""):
    return film(f"{members} nop(1s);", f'background = "none"; {head}', SIZE, folder).frame(1)


def posed(folder, joints, members):
    return shown(folder, f'puppet p("all.png", pivot: (0, 0)) {{ {joints} }}', members)


def turned(folder, parts, at=(0, 0), degrees=0):
    drawn(folder, "part", *parts)
    return shown(folder, f'sprite s("part.png", pivot: {at}, at: {at}, angle: {degrees}deg);')[..., 3] > 127


def where(picture, color):
    return np.abs(picture.astype(int) - color).max(axis=2) < 128


def strays(one, other):
    """How far the furthest pixel of either is from the other."""
    return max(ndimage.distance_transform_edt(~a)[b].max() for a, b in ((one, other), (other, one)))


BODY = ("rectangle", (90, 130, 170, 230), BLUE)
SPINE = "joint hip(130, 220) {{ joint chest(130, 160) {{ joint tie(130, 150); {} }} }}"


@pytest.mark.parametrize("joints", ["joint neck(130, 126);", "joint neck(130, 126) { joint head(130, 80); }"])
@pytest.mark.parametrize("degrees", [20, -30])
def test_a_head_turns_as_one_piece_with_a_snout_over_the_arm(tmp_path, joints, degrees):
    head = [
        ("ellipse", (85, 40, 175, 130), RED),
        ("polygon", [(165, 70), (245, 105), (240, 128), (160, 110)], RED),
    ]
    drawn(
        tmp_path,
        "all",
        BODY,
        ("rectangle", (112, 120, 148, 135), BLUE),
        ("line", (170, 140, 240, 150), BLUE, 6),
        *head,
    )
    joints += "joint arm(170, 140) { joint hand(236, 149); }"
    picture = posed(
        tmp_path, SPINE.format(joints), f"set(neck, angle: {degrees}deg, z: 1); set(arm, angle: 40deg);"
    )
    assert strays(where(picture, RED), turned(tmp_path, head, (130, 126), degrees)) <= 2


@pytest.mark.parametrize("degrees", [25, -25])
def test_a_foot_turns_at_its_ankle_with_a_toe_that_curls_up(tmp_path, degrees):
    shin = [("rectangle", (100, 20, 116, 200), BLUE)]
    foot = [("rectangle", (98, 200, 170, 216), RED), ("ellipse", (150, 175, 185, 216), RED)]
    drawn(tmp_path, "all", *shin, *foot)
    joints = "joint hip(108, 25) { joint knee(108, 110) { joint foot(108, 200); } }"
    picture = posed(tmp_path, joints, f"set(foot, angle: {degrees}deg);")
    assert (where(picture, BLUE)[:188] == turned(tmp_path, shin)[:188]).all()
    assert strays(where(picture, RED)[:, 130:], turned(tmp_path, foot, (108, 200), degrees)[:, 130:]) <= 1


@pytest.mark.parametrize(("hand", "degrees"), [((250, 140), -70), ((250, 140), 70), ((205, 70), 130)])
@pytest.mark.parametrize("width", [3, 7])
def test_a_thin_arm_keeps_its_shape_and_so_does_the_body(tmp_path, hand, degrees, width):
    arm = [("line", (171, 140, *hand), RED, width)]
    drawn(tmp_path, "all", *arm, BODY)
    joints = SPINE.format(f"joint arm(171, 140) {{ joint hand{hand}; }}")
    picture = posed(tmp_path, joints, f"set(arm, angle: {degrees}deg, z: -1);")
    body = turned(tmp_path, [BODY])
    assert (picture[131:230, 91:170] == BLUE).all()
    assert strays(picture[..., 3] > 127, turned(tmp_path, arm, (171, 140), degrees) | body) <= 4


def test_thin_legs_leave_the_hem_alone(tmp_path):
    dress = ("polygon", [(110, 30), (150, 30), (220, 180), (40, 180)], BLUE)
    drawn(tmp_path, "all", *(("line", (x, 180, x, 260), RED, 5) for x in (80, 180)), dress)
    joints = """joint hip(130, 160) { joint chest(130, 50);
      joint a(80, 181) { joint a_foot(80, 255); } joint b(180, 181) { joint b_foot(180, 255); } }"""
    picture = posed(tmp_path, joints, "set(a, angle: 40deg, z: -1); set(b, angle: -40deg, z: -1);")
    assert strays(where(picture, BLUE), turned(tmp_path, [dress])) <= 1.5


@pytest.mark.parametrize("degrees", [-25, 25])
def test_legs_whose_feet_touch_part_and_cross_as_two(tmp_path, degrees):
    one = [("rectangle", (100, 80, 114, 240), RED), ("ellipse", (100, 225, 131, 250), RED)]
    other = [("rectangle", (146, 80, 160, 240), GREEN), ("ellipse", (129, 225, 160, 250), GREEN)]
    drawn(tmp_path, "all", *one, *other, ("rectangle", (90, 10, 170, 80), BLUE))
    joints = """joint hip(130, 60) { joint chest(130, 20);
      joint a(107, 81) { joint a_knee(107, 160) { joint a_foot(107, 230); } }
      joint b(153, 81) { joint b_knee(153, 160) { joint b_foot(153, 230); } } }"""
    picture = posed(tmp_path, joints, f"set(a, angle: {degrees}deg); set(b, angle: {-degrees}deg);")
    legs = turned(tmp_path, one, (107, 81), degrees) | turned(tmp_path, other, (153, 81), -degrees)
    assert strays(picture[100:, :, 3] > 127, legs[100:]) <= 3


@pytest.mark.parametrize("shoulder", ["right_shoulder, angle: 70deg", "left_shoulder, angle: -70deg"])
def test_a_public_drawing_raises_an_arm_without_its_belly(shared_data, shoulder):
    head = 'puppet p("texture.png", mask: "mask.png", skeleton: "char_cfg.yaml", pivot: (0, 0));'
    made = film(f"nop(1s); set(p.{shoulder}); nop(1s);", head, (508, 602), shared_data / "drawings/char1")
    belly = np.s_[310:400, 125:385]
    assert np.abs(made.at(1.5)[belly].astype(int) - made.at(0.5)[belly]).mean() < 0.2


def test_a_thin_neck_does_not_crumple_when_the_head_sinks(tmp_path):
    """A neck that folded over itself would be wider than it was drawn."""
    drawn(
        tmp_path, "all", BODY, ("line", (130, 100, 130, 132), GREEN, 4), ("ellipse", (85, 20, 175, 110), RED)
    )
    joints = SPINE.format("joint neck(130, 110);")
    sunk = posed(tmp_path, joints, "move(p.neck, 4, 8, over: 0s);")
    rows = where(sunk, GREEN).sum(axis=1)
    assert (rows > 0).sum() >= 11 and rows.max() <= 7
