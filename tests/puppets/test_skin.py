import cmath
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from support import BLUE, GREEN, RED, box_of, film, near, pixel, probe, save

import gaffe._rig.skinning.rig as rigging
from gaffe._base.bitmap import Bitmap
from gaffe._base.geometry import Matrix
from gaffe._rig.skinning.bones import Bones
from gaffe._rig.skinning.skin import Bend

YELLOW = (255, 255, 0, 255)
ARM = 'puppet p("bar.png", pivot: (0, 0)) { joint a(20, 50) { joint b(100, 50) { joint c(170, 50); } } }'
# A blue body, a red arm two pixels from it, a green arm, and a yellow dot beside the red hand.
BODY = """puppet p("body.png", pivot: (0, 0)) { joint hip(100, 170) { joint chest(100, 30) {
  joint red(130, 30) { joint red_elbow(130, 90) { joint red_hand(130, 150); } }
  joint green(60, 30) { joint green_hand(60, 150); } } } }"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("art")
    bar, body = np.zeros((2, 200, 200, 4), np.uint8)
    bar[35:65, 10:190] = RED
    body[20:40, 52:138] = body[10:190, 80:120] = BLUE
    body[40:160, 122:138], body[40:160, 52:68], body[146:156, 146:156] = RED, GREEN, YELLOW
    save(folder / "bar.png", bar)
    save(folder / "body.png", body)
    (folder / "disc.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="10" height="10"><circle cx="5" cy="5" r="4" fill="red"/></svg>'
    )
    return folder


def still(folder, head, members="", size=(200, 200)):
    return film(f"{members} nop(1s);", f'background = "none"; {head}', size, folder).frame(1)


def covered(picture):
    return picture[..., 3] > 127


def bitmap_of(figure):
    return Bitmap(np.repeat(figure[..., None] * np.uint8(255), 4, axis=2))


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_at_rest_it_is_its_picture(folder, opacity):
    shown = f"set(p, opacity: {opacity});"
    sprite = still(folder, 'sprite p("body.png", pivot: (0, 0));', shown)
    assert np.abs(still(folder, BODY, shown).astype(int) - sprite).max() <= 1


@pytest.mark.parametrize("name", ["char1", "char2", "char5", "char6"])
def test_public_drawings_at_rest_are_their_pictures(shared_data, name):
    folder = shared_data / "drawings" / name
    texture, mask = Image.open(folder / "texture.png"), np.asarray(Image.open(folder / "mask.png"))
    head = 'puppet p("texture.png", mask: "mask.png", skeleton: "char_cfg.yaml", pivot: (0, 0));'
    picture = still(folder, head, size=texture.size).astype(int)
    assert np.abs(picture - np.asarray(texture))[mask > 0, :3].max() <= 2
    # In a notch, the mesh may shave the corner of a pixel.
    misses = np.abs(picture[..., 3] - mask)
    assert misses.max() < 32 and (misses > 2).sum() <= 1


@pytest.mark.parametrize("degrees", [60, 120, -120])
def test_an_elbow_keeps_its_thickness(folder, degrees):
    bent = covered(still(folder, ARM, f"set(p, y: 50); set(b, angle: {degrees}deg);"))
    # Two rigid bars on a round hinge.
    places = np.add.outer(1j * np.arange(200), np.arange(200)) + 0.5 + 0.5j - (100 + 100j)
    bones = [-places, places * cmath.rect(1, -math.radians(degrees))]
    away = np.min([abs(bone - bone.real.clip(0, 90)) for bone in bones], axis=0)
    assert bent[(away < 14) & (abs(places) < 80)].all()
    assert not bent[away > 17.5].any()


def test_overlaps_do_not_show_at_half_opacity(folder):
    assert still(folder, ARM, "set(b, angle: 150deg); set(p, opacity: 0.5);")[..., 3].max() == 128


def test_what_lies_past_an_end_joint_turns_with_it(folder):
    assert box_of(still(folder, ARM, "set(c, x: 150, scale: (2, 1));"), RED)[2] == near(150 + 2 * 20, 1)


def test_a_hand_beside_the_hip_does_not_drag_it(folder):
    rest, raised = still(folder, BODY), still(folder, BODY, "set(red, angle: -90deg);")
    assert (raised[60:, :121] == rest[60:, :121]).all()
    assert not covered(raised)[60:, 121:].any()


@pytest.mark.parametrize("neck", [105, 115, 122])
def test_a_joint_at_the_neck_takes_all_of_a_wide_head(tmp_path, neck):
    figure = Image.new("RGBA", (200, 200))
    pen = ImageDraw.Draw(figure)
    pen.rectangle((82, 100, 118, 195), BLUE)
    pen.rectangle((20, 125, 180, 139), BLUE)
    pen.ellipse((30, 10, 170, 115), RED)
    figure.save(tmp_path / "a.png")
    head = f"""puppet p("a.png", pivot: (0, 0)) {{ joint hip(100, 185) {{ joint chest(100, 132) {{ joint neck(100, {neck});
      joint arm(120, 132) {{ joint hand(175, 132); }} joint other(80, 132) {{ joint paw(25, 132); }} }} }} }}"""
    rest, lowered = still(tmp_path, head), still(tmp_path, head, "set(arm, angle: 60deg);")
    assert (covered(lowered)[:100] == covered(rest)[:100]).all()


def test_an_end_joint_that_points_at_the_body_does_not_take_it(tmp_path):
    figure = Image.new("RGBA", (200, 200))
    pen = ImageDraw.Draw(figure)
    pen.line([(120, 30), (185, 30), (185, 140), (120, 140)], RED, 14)
    pen.rectangle((60, 10, 130, 190), BLUE)
    figure.save(tmp_path / "a.png")
    head = """puppet p("a.png", pivot: (0, 0)) { joint hip(95, 180) { joint chest(95, 30) { joint arm(135, 30) {
      joint elbow(185, 30) { joint wrist(185, 140) { joint hand(135, 140); } } } } } }"""
    assert box_of(still(tmp_path, head, "set(hand, x: 155);")[:, :100], BLUE) == (60, 10, 100, 191)


def test_a_loose_part_follows_the_nearest_bone_rigidly(folder):
    picture = still(folder, BODY, "set(red_elbow, angle: -90deg);", (240, 200))
    assert box_of(picture, YELLOW) == (130 + 56, 90 - 26, 130 + 66, 90 - 16)


@pytest.mark.parametrize(("z", "color"), [(0, RED), (1, RED), (-1, BLUE)])
def test_a_limb_crosses_the_body_wholly_by_its_z(folder, z, color):
    picture = still(folder, BODY, f"set(red, angle: 20deg, z: {z}); set(red_elbow, angle: 30deg);")
    elbow = 130 + 30j + cmath.rect(60, math.radians(110))
    crossing = [elbow + cmath.rect(far, math.radians(140)) for far in range(0, 36, 4)]
    assert {pixel(picture, int(at.real), int(at.imag)) for at in crossing} == {color}


def test_z_is_live_and_equal_limbs_lie_as_declared(folder):
    members = "set(red, angle: 45deg); set(green, angle: -45deg); nop(1s); set(red, z: 1); nop(1s);"
    made = film(members, BODY, folder=folder)
    assert [pixel(made.at(time), 95, 65) for time in (1.5, 0.5, 1.5)] == [RED, GREEN, RED]


@pytest.mark.parametrize(
    ("z", "over_body_red_green"),
    [(0, "++ "), (1, "+++"), (-0.5, "+  "), (-2, "   ")],
)
@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_prop_lies_among_the_limbs_by_its_z(folder, z, over_body_red_green, opacity):
    head = BODY.replace(
        "red_hand(130, 150);", f'red_hand(130, 150) {{ rect prop((200, 10), fill: "white", z: {z}); }}'
    )
    picture = still(folder, head, f"set(red, z: 1); set(green, z: 2); set(p, opacity: {opacity});")
    assert "".join(" +"[min(pixel(picture, x, 150)[:3]) > 100] for x in (100, 130, 60)) == over_body_red_green
    assert (picture[10:190, 80:120, 3] == round(255 * opacity)).all()


def test_a_rider_may_lie_below_every_limb(folder):
    head = ARM.replace("a(20, 50) {", 'a(20, 50, z: 1) { circle dot(25, fill: "blue", z: -0.5);')
    picture = still(folder, head)
    assert (pixel(picture, 20, 50), pixel(picture, 20, 30)) == (RED, BLUE)


def test_a_rider_on_no_joint_is_over_every_limb(folder):
    head = BODY.replace("{ joint hip", '{ circle dot(4, at: (130, 150), fill: "white"); joint hip')
    assert pixel(still(folder, head, "set(red, z: 5);"), 130, 150) == (255, 255, 255, 255)


def test_the_root_carries_all_and_a_mirror_is_exact(folder):
    pose = "set(b, angle: 100deg);"
    plain = still(folder, ARM, pose)
    assert (covered(still(folder, ARM, f"{pose} set(a, y: 60);"))[10:] == covered(plain)[:-10]).all()
    mirrored = still(folder, ARM, f"{pose} set(p, x: 200, scale: (-1, 1));")
    assert np.abs(mirrored[:, ::-1, 3].astype(int) - plain[..., 3]).mean() < 0.05


def test_limbs_with_no_spine_leave_the_body_still(folder):
    head = """puppet p("body.png", pivot: (0, 0)) {
      joint red(130, 30, angle: -90deg) { joint a(130, 150); } joint green(60, 30) { joint b(60, 150); } }"""
    assert box_of(still(folder, head)[60:], BLUE) == (80, 0, 120, 130)


def test_a_joint_outside_the_drawing_binds_to_the_nearest_part(folder):
    picture = still(folder, ARM.replace("c(170, 50)", "c(260, 20)"), "set(b, angle: 90deg);")
    assert box_of(picture[80:], RED) == near((85, 0, 115, 60), 1)


def test_a_flat_joint_hides_what_lies_beyond(folder):
    assert box_of(still(folder, ARM, "set(b, scale: 0);"), RED)[2] < 110


@pytest.mark.parametrize(("outer", "joint"), [(20, 1), (1, 20)])
def test_a_drawing_stays_sharp(folder, outer, joint):
    head = f'puppet p("disc.svg", at: (100, 100), scale: {outer}) {{ joint a(5, 5, scale: {joint}); }}'
    row = still(folder, head)[100, :, 3]
    assert (row > 127).sum() == 160
    assert ((row > 8) & (row < 247)).sum() <= 2


def test_riders_are_drawn_over_it(folder):
    head = 'puppet p("bar.png", at: (100, 100)) { joint a(20, 50) { circle dot(4, fill: "blue"); } }'
    assert pixel(still(folder, head), 20, 50) == BLUE


def test_its_bounds_are_its_posed_figure_with_its_riders(folder):
    head = ARM.replace("c(170, 50);", "c(170, 50) { circle dot(20); }")
    made = film("nop(1s); set(b, angle: 90deg); nop(1s); set(p, scale: -2); nop(1s);", head, folder=folder)
    expected = [[10, 30, 180, 40], [10, 35, 110, 105], [-240, -280, 220, 210]]
    assert probe(made, "p.bounds", 0.5, 1.5, 2.5) == near(expected, 1.5)


def test_without_a_picture_its_pivot_is_the_origin():
    made = film("nop(1s);", "puppet p(at: (30, 40)) { joint a(5, 6) { joint b(15, 6); } }")
    assert probe(made, "b.world", 0) == near([45, 46])


def test_a_spawned_puppet_bends_by_its_own_joints(folder):
    actor = f"actor arm(bend) {{ {ARM} set(b, angle: bend); }}"
    assert (still(folder, actor, "spawn(arm(1));") == still(folder, ARM, "set(b, angle: 1);")).all()


spots = st.tuples(st.integers(-10, 90), st.integers(-10, 90))


@settings(max_examples=12)
@given(
    st.lists(st.tuples(spots, spots, st.integers(1, 20)), max_size=4),
    st.lists(st.tuples(spots, st.integers(0, 9), st.floats(-7, 7)), max_size=6),
)
def test_any_scribble_is_covered_and_bends(strokes, joints):
    image = Image.new("1", (80, 80))
    image.putpixel((40, 40), 1)
    for start, end, width in strokes:
        ImageDraw.Draw(image).line([start, end], 1, width)
    figure = np.array(image) > 0
    figure[0, 0] = False
    places = (0j, *(complex(*joint[0]) for joint in joints))
    bones = Bones(places, (0, *(joint[1] % (number + 1) for number, joint in enumerate(joints))))
    skin = rigging.make_rig(bitmap_of(figure), 80 + 80j, None, bones).skin
    assert skin.weights.min() >= 0
    assert skin.weights.sum(axis=1) == near(np.ones(len(skin.points)))
    sheet = Image.new("1", (800, 800))
    for corners in (10 * skin.points[skin.triangles]).reshape(-1, 6).tolist():
        ImageDraw.Draw(sheet).polygon(corners, 1)
    assert np.asarray(sheet)[5::10, 5::10][figure].all()
    bends = []
    for place, (_, _, angle) in zip(places[1:], joints, strict=True):
        cos, sin = math.cos(angle), math.sin(angle)
        bends.append(Bend(angle, Matrix(cos, -sin, place.real, sin, cos, place.imag)))
    assert np.isfinite(skin.bent(bends)).all()


def test_the_cache_goes_by_content_and_outlives_damage(own_cache, monkeypatch):
    made, make = [], rigging.make_rig
    monkeypatch.setattr(rigging, "make_rig", lambda *given: made.append(given) or make(*given))

    def weights(elbow=20, length=38):
        monkeypatch.setattr(rigging, "_recent", {})
        bar = np.zeros((10, 40), bool)
        bar[3:7, 2:length] = True
        bones = Bones((0j, 4 + 5j, elbow + 5j, 34 + 5j), (0, 0, 1, 2))
        return rigging.cached_rig(bitmap_of(bar), 40 + 10j, None, bones).skin.weights.tobytes()

    first = weights()
    assert (weights(), len(made)) == (first, 1)
    (file,) = (own_cache / "rigs").iterdir()
    whole = file.read_bytes()
    for damaged in (whole[:-40], whole[:500] + b"x" * 9 + whole[509:]):
        file.write_bytes(damaged)
        assert weights() == first
    assert first not in (weights(elbow=25), weights(length=36))
    assert len(made) == 5
