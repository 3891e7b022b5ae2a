"""`cutout:`, `skeleton: auto`, `gaffe rig` and `gaffe new --from`."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from support import STOCK, errors, film, flat, marked, near, probe, run, save, script, warnings

import gaffe

# Where the cat's joints are drawn; a foot may lie anywhere in its boot. The cat is 665 high.
CAT = {
    "neck": (300, 320),
    "right_shoulder": (235, 375),
    "right_hand": (110, 400),
    "left_elbow": (425, 390),
    "left_hand": (490, 400),
    "right_hip": (265, 530),
    "right_foot": (255, 690),
    "left_knee": (340, 595),
    "left_foot": (345, 690),
}
CLOSE = 0.05 * 665


def child(arms=True, size=(400, 500)):
    """A figure in black and red whose box is (70, 58) to (330, 444)."""
    page = Image.new("RGB", (400, 500), "white")
    pen = ImageDraw.Draw(page)
    pen.ellipse((140, 58, 260, 180), "white", "black", 4)
    pen.rectangle((155, 180, 245, 320), "#d22", "black", 4)
    for x in (178, 222):
        pen.ellipse((x - 6, 99, x + 6, 111), "black")
    pen.arc((172, 115, 228, 155), 20, 160, "black", 4)
    for x, toe in ((175, 140), (225, 260)):
        pen.line([(x, 320), (x, 440), (toe, 440)], "black", 7)
    if arms:
        pen.line([(155, 200), (70, 170)], "black", 6)
        pen.line([(245, 195), (290, 215), (328, 250)], "black", 6)
    return page.resize(size, Image.Resampling.LANCZOS)


def cluttered():
    """The child at (200, 100) on ruled paper on a table, with writing, a sun and specks, in dim warm light."""
    page = Image.new("RGB", (800, 700), "white")
    page.paste(child(), (200, 100))
    rules = Image.new("RGB", page.size, "white")
    pen = ImageDraw.Draw(rules)
    for y in range(20, 700, 36):
        pen.line((0, y, 800, y), "#bcd0ee", 2)
    pen.text((70, 590), "MIA age 5", "#224", font_size=44)
    pen.ellipse((620, 70, 700, 150), "#fc2", "black", 3)
    for x, y in ((120, 300), (640, 480), (560, 200)):
        pen.ellipse((x, y, x + 4, y + 4), "#333")
    pen.polygon([(0, 0), (800, 0), (800, 25), (30, 40), (45, 700), (0, 700)], "#754")
    light = np.linspace(0.55, 0.8, 800)[:, None] * (1, 0.94, 0.85)
    return np.asarray(page) * (np.asarray(rules) / 255) * light


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("photos")
    for name in ("cat.jpg", "kid.svg"):
        shutil.copy(STOCK / name, made)
    child().save(made / "child.png")
    child(arms=False).save(made / "armless.png")
    child(size=(36, 45)).save(made / "tiny.png")
    save(made / "desk.png", cluttered())
    pair = Image.new("RGB", (800, 500), "white")
    pair.paste(child(size=(280, 350)), (0, 120))
    pair.paste(child(), (380, 0))
    pair.save(made / "pair.png")
    save(made / "blank.png", np.linspace(flat(300, 1, (150,) * 3)[0], flat(300, 1, (230,) * 3)[0], 400))
    grain = np.random.default_rng(0).normal(0, 22, (150, 6, 1)) + np.array([120, 80, 50])
    Image.fromarray(grain.clip(0, 255).astype(np.uint8)).resize((400, 300)).save(made / "table.png")
    sun = Image.new("RGB", (300, 300), "white")
    ImageDraw.Draw(sun).ellipse((90, 90, 210, 210), "#fc2", "black", 3)
    sun.save(made / "ball.png")
    return made


def rig(path):
    result = run("rig", path, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def alone(declaration, size, folder):
    return film("nop(1s);", f'background = "none"; {declaration}', size, folder).frame(1)


def test_the_cats_joints_are_where_they_are_drawn(folder):
    joints = rig(folder / "cat.jpg")["joints"]
    assert len(joints) == 16
    for name, place in CAT.items():
        assert joints[name] == near(place, CLOSE), name


def test_the_box_and_the_face(folder):
    found = rig(folder / "child.png")
    assert found["box"] == near((70, 58, 330, 444), 3)
    assert found["eyes"] == near([(178, 105), (222, 105)], 5)
    assert found["mouth"] == near((200, 150), 10)


def test_a_stick_figure_in_an_open_frame_whose_hair_hangs_like_arms(tmp_path):
    page = Image.new("RGB", (800, 900), "white")
    pen = ImageDraw.Draw(page)
    pen.line([(60, 860), (40, 30), (760, 50), (700, 860)], "black", 3)
    pen.ellipse((300, 200, 500, 400), "#fdb", "black", 5)
    pen.arc((360, 300, 440, 360), 20, 160, "black", 5)
    pen.line([(400, 400), (400, 600)], "black", 7)
    for side in (-1, 1):
        pen.circle((400 + side * 35, 280), 9, "black")
        pen.line([(400 + side * 95, 290), (400 + side * 200, 400)], "black", 5)
        pen.line([(400, 450), (400 + side * 100, 520)], "black", 7)
        pen.line([(400, 600), (400 + side * 60, 740)], "black", 7)
    page.save(tmp_path / "a.png")
    found = rig(tmp_path / "a.png")
    assert found["box"] == near((200, 200, 600, 740), 5)
    assert [found["joints"][f"{side}_hand"] for side in ("right", "left")] == near(
        [(300, 520), (500, 520)], 30
    )


def test_places_are_those_of_the_upright_picture(folder, tmp_path):
    exif = Image.Exif()
    exif[0x112] = 6
    Image.open(folder / "cat.jpg").resize((2400, 3200)).rotate(90, expand=True).save(
        tmp_path / "a.jpg", exif=exif
    )
    assert ImageOps.exif_transpose(Image.open(tmp_path / "a.jpg")).size == (2400, 3200)
    assert rig(tmp_path / "a.jpg")["joints"]["left_hand"] == near(np.multiply(CAT["left_hand"], 4), 4 * CLOSE)


def test_a_limb_that_is_not_drawn_is_left_out(folder):
    joints = rig(folder / "armless.png")["joints"]
    assert {name.partition("_")[2] for name in joints} == {"", "hip", "knee", "foot"}


def test_a_cut_out_sprite_is_as_large_as_its_figures_and_not_as_their_paper(folder):
    child().save(folder / "step1.png")
    child().transform((400, 500), Image.Transform.AFFINE, (1, 0, -30, 0, 1, 0), fillcolor="white").save(
        folder / "step2.png"
    )
    head = 'sprite one("desk.png", cutout: true); sprite two("step*.png", cutout: true);'
    one, two = probe(film("nop(1s);", head, folder=folder), "[one.box, two.box]", 0)
    assert (one, two) == (near([260, 386], 8), near([290, 386], 8))


@pytest.mark.parametrize(
    ("kind", "place"), [("sprite", "at: (400, 351)"), ("puppet", "pivot: (0, 0)")], ids=["sprite", "puppet"]
)
def test_cutout_keeps_only_the_figure_in_even_light(folder, kind, place):
    pixels = alone(f'{kind} p("desk.png", cutout: true, {place});', (800, 700), folder)
    rows, columns = np.nonzero(pixels[..., 3] > 60)
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == near((270, 158, 530, 544), 6)
    assert pixels[222, 400] == near((255, 255, 255, 255), 6)
    assert pixels[362, 400] == near((0xDD, 0x22, 0x22, 255), 20)
    assert pixels[440:520, 390:410, 3].max() == 0, "no ruled line joins the legs"


@pytest.mark.parametrize("shirt", ["white", "#2a6"])
@pytest.mark.parametrize("has_sleeves", [False, True])
def test_paper_that_a_hand_on_the_hip_shuts_in_is_clear(tmp_path, shirt, has_sleeves):
    page = child(arms=False)
    pen = ImageDraw.Draw(page)
    for side in (-1, 1):
        arm = [(200 + side * 40, 192), (200 + side * 115, 245), (200 + side * 42, 305)]
        pen.line(arm, "black", 26 if has_sleeves else 5, "curve")
        if has_sleeves:
            pen.line(arm, shirt, 18, "curve")
    pen.rectangle((155, 180, 245, 320), shirt, "black", 4)
    page.save(tmp_path / "a.png")
    alpha = alone('puppet p("a.png", cutout: true, pivot: (0, 0));', (400, 500), tmp_path)[..., 3]
    assert alpha[235:255, 125:145].max() == alpha[235:255, 255:275].max() == 0
    assert alpha[185:315, 160:240].min() == alpha[219, 278] == alpha[125, 200] == 255
    joints = rig(tmp_path / "a.png")["joints"]
    assert joints["left_elbow"] + joints["left_hand"] == near([315, 245, 242, 305], 25)


def test_a_neck_of_two_loose_strokes_is_filled(tmp_path):
    page = child()
    page.paste(page.crop((130, 50, 270, 180)), (130, 20))
    pen = ImageDraw.Draw(page)
    pen.rectangle((130, 152, 270, 179), "white")
    ImageDraw.floodfill(page, (200, 45), (250, 200, 150))
    for x in (184, 216):
        pen.line([(x, 146), (x, 176)], "black", 3)
    page.save(tmp_path / "a.png")
    assert alone('puppet p("a.png", cutout: true, pivot: (0, 0));', (400, 500), tmp_path)[164, 200, 3] == 255


@pytest.mark.parametrize("way", ["left", "right"])
def test_a_figure_in_profile_is_drawn_the_way_that_it_looks(tmp_path, way):
    page = child()
    pen = ImageDraw.Draw(page)
    pen.rectangle((120, 323, 221, 450), "white")
    pen.line([(175, 320), (175, 440), (207, 440)], "black", 7)
    pen.polygon([(250, 100), (305, 125), (250, 138)], "orange", "black", 4)
    pen.ellipse((140, 58, 260, 180), "white", "black", 4)
    pen.circle((228, 102), 6, "black")
    pen.arc((210, 125, 270, 155), 70, 160, "black", 4)
    (page if way == "right" else ImageOps.mirror(page)).save(tmp_path / "a.png")
    assert f"drawn: {way}" in run("rig", tmp_path / "a.png").stdout


def test_a_head_with_no_face_is_given_none(tmp_path):
    page = child()
    ImageDraw.Draw(page).ellipse((140, 58, 260, 180), "#124")
    page.save(tmp_path / "a.png")
    found = rig(tmp_path / "a.png")
    assert (found["eyes"], found["mouth"], len(found["joints"])) == (None, None, 16)


def test_the_default_cutout_drops_the_table_and_specks_but_keeps_what_is_drawn(folder):
    head = 'puppet p("desk.png", pivot: (0, 0)) { joint a(400, 400) { joint b(400, 220); } }'
    alpha = alone(head, (800, 700), folder)[..., 3]
    assert alpha[:55].max() == alpha[:, :55].max() == alpha[280:320, 100:140].max() == 0
    assert alpha[222, 400] == alpha[110, 660] == 255


def test_a_picture_with_its_own_alpha_is_rigged_as_it_is(folder):
    auto = alone('puppet p("kid.svg", skeleton: auto, pivot: (0, 0));', (120, 160), folder)
    plain = alone('sprite p("kid.svg", pivot: (0, 0));', (120, 160), folder)
    assert np.abs(auto[..., 3].astype(int) - plain[..., 3]).mean() < 1


def test_what_rig_prints_is_what_auto_declares(folder, monkeypatch):
    monkeypatch.chdir(folder)
    printed = run("rig", "cat.jpg").stdout
    assert run("fmt", "-", stdin=printed).stdout == printed
    pose = "set(cat, at: (150, 200), scale: 0.5); set(cat.left_shoulder, angle: -40deg); nop(1s);"
    auto = 'puppet cat("cat.jpg", skeleton: auto);'
    pinned, found = (film(pose, head, (300, 400), folder).frame(1) for head in (printed, auto))
    assert (pinned == found).all()


def test_a_declared_joint_takes_the_place_of_the_found_one(folder):
    head = """puppet p("cat.jpg", skeleton: auto, pivot: (0, 0)) {
      joint left_elbow(430, 380) { circle patch(5); }
      joint tail(220, 520);
    }"""
    made = film("rotate(left_elbow, 90deg, over: 1s); move(root, 10, 0, over: 1s);", head, folder=folder)
    x, y = rig(folder / "cat.jpg")["joints"]["left_hand"]
    assert probe(made, "p.left_hand.world", 0, 1) == near([(x, y), (430 - (y - 380), 380 + (x - 430))])
    assert probe(made, "p.left_elbow.patch.world", 2) == near((440, 380))


def test_the_found_face_blinks_and_a_declared_one_replaces_it(folder):
    def eye_ink(face):
        head = f'puppet p("child.png", skeleton: auto, pivot: (0, 0)) {{ {face} }}'
        frame = film("set(p.face, blink: 1); nop(1s);", head, (400, 500), folder).frame(1)
        return [(frame[97:103, x - 3 : x + 3, 0] < 100).sum() > 12 for x in (178, 222)]

    assert eye_ink("") == [False, False]
    assert eye_ink("face face(eyes: [(178, 105)]);") == [False, True]


def test_what_is_unsure_is_named_until_the_script_declares_it(folder):
    def said(body):
        made = film("nop(1s);", f'puppet p("armless.png", skeleton: auto) {{ {body} }}', folder=folder)
        return [(each.message, marked(each)) for each in warnings(made)]

    assert said("joint left_shoulder(240, 200);") == [
        ("gaffe is unsure of the right arm of the figure in `armless.png`", "auto")
    ]
    assert said("joint left_shoulder(240, 200); joint right_shoulder(160, 200);") == []


def test_a_declared_limb_that_was_not_found_hangs_from_the_trunk(folder):
    head = 'puppet p("armless.png", skeleton: auto, pivot: (0, 0)) { joint left_shoulder(240, 200); }'
    made = film("move(p.torso, 10, 0, over: 1s);", head, folder=folder)
    assert probe(made, "p.left_shoulder.world", 1) == near((250, 200))


def test_of_several_figures_the_largest_is_kept_with_a_warning(folder):
    made = film("nop(1s);", 'puppet p("pair.png", skeleton: auto, pivot: (0, 0));', folder=folder)
    assert warnings(made)[0].message == "`pair.png` holds 2 figures, and only the largest is kept"
    assert probe(made, "p.neck.world", 0) == near((580, 180), 15)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("blank.png", "there is no drawing in"),
        ("table.png", "there is no drawing in"),
        ("tiny.png", "too small to rig"),
        ("ball.png", "has nothing like a head, arms or legs"),
    ],
)
def test_a_picture_that_cannot_be_rigged(folder, tmp_path, name, message):
    (error,) = errors(script("nop(1s);", f'puppet p("{name}", skeleton: auto);'), folder)
    assert message in error.message and marked(error) == f'"{name}"' and "photograph" in error.hints[0]
    for words in (["rig"], ["new", tmp_path / "toon", "--from"]):
        result = run(*words, folder / name)
        assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr
    assert not (tmp_path / "toon").exists()


@pytest.mark.parametrize(
    ("arguments", "message", "place"),
    [
        ("skeleton: auto", "`auto` needs a picture to search", "auto"),
        ("cutout: true", "a cutout needs a picture to cut", "true"),
        ('"cat.jpg", mask: "cat.jpg", cutout: true', "a mask says what to cut out already", "true"),
    ],
)
def test_arguments_that_do_not_fit(folder, arguments, message, place):
    (error,) = errors(script("nop(1s);", f"puppet p({arguments});"), folder)
    assert (error.message, marked(error)) == (message, place)


def test_a_new_project_walks_the_figure_in(folder, tmp_path):
    assert run("new", tmp_path / "toon", "--from", folder / "cat.jpg").exit_code == 0
    assert (tmp_path / "toon" / "hero.jpg").read_bytes() == (folder / "cat.jpg").read_bytes()
    made = gaffe.load(tmp_path / "toon" / "toon.g")
    (start, _, width, _), (end, _, _, _) = probe(made, "hero.bounds", 0, (len(made) - 1) / made.fps)
    assert start + width < 0 and 200 < end < 480
    assert not warnings(made)
