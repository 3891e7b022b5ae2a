import math
import random

import numpy as np
import pytest
from PIL import Image
from support import BLACK, BLUE, GREEN, RED, WHITE, box_of, film, flat, near, pixel, probe, save, warnings

SQUARE = 'rect a(20, at: (50, 50), fill: "red"{});'
DISC = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><circle cx="5" cy="5" r="5" fill="red"/></svg>'


def still(head, members="", folder=".", time=0):
    return film(members, head, (100, 100), folder).at(time)


def ink(picture):
    """The area that a red or black shape covers on white."""
    return (255 - picture[..., 1].astype(float)).sum() / 255


@pytest.mark.parametrize(
    ("node", "area"),
    [
        ("circle a(20, at: (50, 50))", math.pi * 400),
        ("ellipse a((60, 20), at: (50, 50))", math.pi * 300),
        ("rect a((40, 30), corner: 10, at: (50, 50))", 1200 - (4 - math.pi) * 100),
        ('circle a(20, at: (50, 50), stroke: "red", stroke_width: 4)', math.pi * (22**2 - 18**2)),
        ('path a("M 10 10 h 60 v 30 z", fill: "red")', 900),
        ('path a("M 10 50 h 80", stroke_width: 4, trim: 25%)', 80 + math.pi * 4),
        ("circle a(0.2, at: (50, 50), scale: 100)", math.pi * 400),
    ],
)
def test_shapes_cover_their_area(node, area):
    assert ink(still(node + ";")) == pytest.approx(area, rel=0.01)


def test_at_places_the_pivot():
    assert box_of(still(SQUARE.format("")), RED) == (40, 40, 60, 60)
    assert box_of(still(SQUARE.format(", pivot: (0, 20), scale: (-1, 2)")), RED) == (30, 10, 50, 50)


def test_gradients_are_measured_as_the_pivot_is():
    picture = still(
        'rect a(100, at: (50, 50), fill: linear(["black", ("white", 50%), "red"], (0, 0), (100, 0)));'
    )
    assert pixel(picture, 24, 50) == near((125, 125, 125, 255), 2)
    assert pixel(picture, 74, 9) == near((255, 130, 130, 255), 2)
    assert pixel(still('circle a(50, at: (50, 50), fill: radial(["black", "white"]));'), 74, 50)[0] == near(
        125, 2
    )


def test_order_is_depth_then_z_then_declaration():
    def top(first, second):
        return pixel(
            still(f'rect a(at: (50, 50), fill: "red"{first}); rect b(at: (50, 50), fill: "blue"{second});'),
            50,
            50,
        )

    assert [top("", ""), top(", z: 1", ""), top(", z: 1, depth: 2", ""), top("", ", depth: 2")] == [
        BLUE,
        RED,
        BLUE,
        RED,
    ]


def test_a_child_with_negative_z_is_behind_its_parent():
    picture = still('rect a(20, at: (50, 50), fill: "red") { rect b(40, fill: "blue", z: -1); }')
    assert [pixel(picture, 50, 50), pixel(picture, 35, 50)] == [RED, BLUE]


def test_opacity_is_of_a_group_as_a_whole():
    picture = still(
        'group g(opacity: 50%, at: (50, 50)) { rect a(20, fill: "red"); rect b(10, fill: "blue"); }'
    )
    assert pixel(picture, 50, 50) == near((127, 127, 255, 255), 1)


@pytest.mark.parametrize(
    ("more", "rgb"),
    [
        ("blend: add", (230, 255, 255)),
        ("blend: multiply", (50, 80, 120)),
        ("blend: screen", (180, 224, 235)),
        ('tint: "#ff8000"', (128, 51, 0)),
        ("brightness: 0.5", (64, 51, 76)),
        ("brightness: 2", (255, 204, 255)),
        ('blend: multiply, stroke: "red"', (50, 80, 120)),
    ],
)
def test_blends_and_tints(more, rgb):
    picture = still(f'background = "#66c8c8"; rect a(at: (50, 50), fill: "#806699", {more});')
    assert pixel(picture, 50, 50) == near((*rgb, 255), 2)


def test_blur_is_a_gaussian():
    row = still("rect a((100, 400), at: (0, 50), blur: 5);")[50, :, 0]
    assert row[40:60] == near(
        [255 * (1 + math.erf((x + 0.5 - 50) / 5 / math.sqrt(2))) / 2 for x in range(40, 60)], 4
    )


def test_a_shadow_falls_one_way_and_a_glow_all_round():
    shadowed, glowing = (still(SQUARE.format(effect)) for effect in (", shadow: (8, 0)", ", glow: 10"))
    assert pixel(shadowed, 50, 50) == pixel(glowing, 50, 50) == RED
    assert pixel(shadowed, 63, 50)[0] < 190 and pixel(shadowed, 36, 50) == WHITE
    assert pixel(glowing, 36, 50) == pixel(glowing, 63, 50) != WHITE and pixel(glowing, 63, 50)[0] == 255


@pytest.mark.parametrize("more", ["visible: false", 'fill: "none"'])
def test_clip_cuts_to_a_shape_that_need_not_show(more):
    head = f"rect hole((10, 30), at: (45, 50), {more});" + SQUARE.format(", clip: hole")
    assert box_of(still(head), RED) == (40, 40, 50, 60)


def test_lights_add_to_the_ambient_and_spare_subtitles():
    head = 'background = "#c8c8c8"; light l(30, at: (30.5, 30.5), intensity: 0.5); rect s(9, at: (90, 90), fill: "red", parallax: 0);'
    picture = still(head, 'set(camera, ambient: "#404040");')
    assert [pixel(picture, 30, 30)[0], pixel(picture, 80, 30)[0], pixel(picture, 90, 90)[0]] == near(
        [150, 50, 255], 2
    )


def test_the_camera_starts_where_the_scenery_fills_the_frame(tmp_path):
    save(tmp_path / "s.png", flat(400, 200, GREEN))
    made = film("nop(1s);", 'scenery = "s.png";', (100, 100), tmp_path)
    assert probe(made, "[camera.x, camera.y, camera.zoom]", 0) == [200, 100, 0.5]
    assert (made.frame(1) == GREEN).all()


@pytest.mark.parametrize(
    ("node", "camera", "box"),
    [
        ("", "x: 60, zoom: 2", (10, 30, 50, 70)),
        (", x: 70, y: 50", "angle: 90deg", (40, 20, 60, 40)),
        (", depth: 2", "x: 70", (35, 45, 45, 55)),
        (", depth: 1.5", "zoom: 2", (40, 40, 60, 60)),
        (", depth: 0.5", "zoom: 4", None),
        (", parallax: 0.25", "x: 90", (30, 40, 50, 60)),
        (", parallax: 0", "x: 90, zoom: 3, angle: 1", (40, 40, 60, 60)),
    ],
)
def test_multiplane(node, camera, box):
    head = SQUARE.format(node).replace("at: (50, 50), ", "") if "x:" in node[:4] else SQUARE.format(node)
    assert box_of(still(head, f"set(camera, {camera});"), RED) == box


@pytest.fixture
def art(tmp_path):
    sheet = np.concatenate([flat(10, 10, color) for color in (RED, GREEN, BLUE)], axis=1)
    save(tmp_path / "sheet.png", sheet)
    for number, color in ((1, RED), (2, GREEN), (10, BLUE)):
        save(tmp_path / f"walk{number}.png", flat(10, 10, color))
    (tmp_path / "disc.svg").write_text(DISC)
    return tmp_path


@pytest.mark.parametrize(
    "cels", ['"walk*.png"', '["walk1.png", "walk2.png", "walk10.png"]', '"sheet.png", grid: (3, 1)']
)
def test_flipbook_plays_cels_in_order(art, cels):
    made = film("flipbook(s, rate: 12);", f"sprite s({cels}, at: (50, 50), scale: 3.3);", (100, 100), art)
    assert [pixel(made.frame(number), 35, 50) for number in range(1, len(made) + 1)] == [RED] * 2 + [
        GREEN
    ] * 2 + [BLUE] * 2


@pytest.mark.parametrize(
    ("fit", "green"),
    [("stretch", (40, 20, 60, 80)), ("contain", (40, 40, 60, 60)), ("cover", (20, 20, 80, 80))],
)
def test_fit(art, fit, green):
    picture = still(
        f'sprite s("sheet.png", size: 60, fit: {fit}, pixelated: true, at: (50, 50));', folder=art
    )
    assert box_of(picture, GREEN) == green
    assert pixel(picture, 15, 50) == WHITE


def test_clear_keys_a_colour(art):
    assert pixel(still('sprite s("sheet.png", clear: "lime", at: (50, 50));', folder=art), 50, 50) == WHITE


def test_a_tiled_sprite_has_no_end(art):
    picture = still('sprite s("sheet.png", tile: x, at: (15, 50));', "set(camera, x: 50 + 30 * 1000);", art)
    assert [pixel(picture, x, 50) for x in (5, 15, 25, 35, 95)] == [RED, GREEN, BLUE, RED, RED]
    assert pixel(picture, 5, 40) == WHITE


@pytest.mark.parametrize("zoom", [8, 3000])
def test_an_svg_is_sharp_at_any_zoom(art, zoom):
    row = still('sprite s("disc.svg", at: (45, 50));', f"set(camera, zoom: {zoom});", art)[50, :, 1]
    assert row[48] < 8 and row[52] > 247


def test_a_slowly_growing_still_does_not_tremble(art):
    made = film(
        "scale(s, 1.02, over: 1s);", 'sprite s("walk1.png", at: (50, 50), scale: 6);', (100, 100), art
    )
    assert [ink(made.frame(number + 1)) for number in range(24)] == near(
        [(60 + 1.2 * n / 24) ** 2 for n in range(24)], 1.5
    )


def test_a_white_ring_stays_white_on_a_clear_ground(tmp_path):
    film("", 'circle r(30, at: (50, 50), stroke: "white", stroke_width: 7);').render(
        tmp_path / "r.png", transparent=True
    )
    ring = np.asarray(Image.open(tmp_path / "r.png"))
    assert (
        (ring[ring[..., 3] > 0][:, :3] == 255).all()
        and len(np.unique(ring[..., 3])) > 10
        and ring[0, 0, 3] == 0
    )


def test_text_wraps_shrinks_and_reveals():
    words = '"the quick brown fox jumps", at: (50, 50), size: 30'
    left, top, right, bottom = box_of(still(f"text t({words}, width: 80, height: 40);"), BLACK, 128)
    assert left >= 10 and right <= 90 and top >= 30 and bottom <= 70 and bottom - top > 20
    whole, half = (
        ink(still(f'text t("llllllll", at: (50, 50), size: 30, reveal: {share});')) for share in (1, 0.5)
    )
    assert half == pytest.approx(whole / 2, rel=0.03)


def test_a_glyph_that_no_font_has_is_a_warning():
    assert "U+10FFF0" in warnings(film("nop(1s);", 'text t("a\U0010fff0");'))[0].message


def test_motion_blur_smears_over_half_a_frame(tmp_path):
    made = film("move(a, 960, 0, over: 1s);", 'rect a(20, at: (30, 50), fill: "red");', (100, 100))
    made.render(tmp_path / "b.png", at=0, motion_blur=4)
    row = np.asarray(Image.open(tmp_path / "b.png"))[50, :, 1]
    assert row[[17, 22, 27, 37, 52, 57]] == near([255, 191, 128, 0, 191, 255], 1)


BUSY = """
for i in 0..6 { circle dot(9, at: (random(0, 100), 50), z: sin(time / 1s * 5 + i), fill: "teal", stroke: "gold"); }
text label(str(floor(time / 1s * 4)), at: (50, 20), size: 20, shadow: 2);
sprite s("disc.svg", at: (20, 80), scale: 1 + time / 1s * 3);
"""
BUSY_FILM = """
cycle(0.3s, times: forever, exposure: 2) { move(dot[0], random(-20, 20), 9); }
scene a() { rect r(20, at: (70, 70)); attach(dot[1], r); thread(0.5s) { rotate(r, 2); to(dot[2], opacity: 0); } detach(dot[1]); }
scene b(background: "pink", enter: dissolve(0.3s)) { to(camera, zoom: 2, over: 0.5s); hide(s); nop(3f); }
"""


def test_a_frame_is_the_same_in_any_order_of_asking_and_with_any_jobs(art):
    made = film(BUSY_FILM, BUSY, (100, 100), art)
    numbers = list(range(1, len(made) + 1))
    frames = {number: made.frame(number) for number in numbers}
    random.Random(1).shuffle(numbers)
    assert all((made.frame(number) == frames[number]).all() for number in numbers)
    for jobs in (1, 3):
        made.render(art / f"{jobs}/%d.png", jobs=jobs)
        assert all(
            (np.asarray(Image.open(art / f"{jobs}/{n}.png").convert("RGBA")) == frames[n]).all()
            for n in numbers
        )


def test_bindings_that_share_a_formula_are_drawn_where_they_are_and_can_be_taken_over():
    head = 'for i in 0..4 { rect r(4, at: (10 + i * 20, 20 + time / 1s * i * 10), scale: 1 + time / 1s, fill: "red"); }'
    made = film(
        "nop(1s); set(r[1], y: 90); move(r[2], 0, 10, over: 1s); remove(r[0]); nop(1s);", head, (100, 100)
    )
    assert [box_of(made.at(1)[:, 20 * i : 20 * i + 20], RED)[1] for i in range(4)] == [16, 86, 36, 46]
    assert [box_of(made.at(2)[:, 20 * i : 20 * i + 20], RED) for i in range(4)] == [
        None,
        *((4, y, 16, y + 12) for y in (84, 64, 74)),
    ]


def test_a_closing_iris_keeps_the_old_scene_in_a_shrinking_circle():
    members = """
        scene a(background: "red") { nop(1s); }
        scene b(background: "blue", enter: iris(1s, (60, 80), closing: true)) { nop(2s); }"""
    made = film(members, "", (120, 160))
    # The corners are 100 pixels from the centre.
    assert box_of(made.at(1.75), RED) == near([35, 55, 85, 105], 1)
    assert pixel(made.at(1.75), 5, 5) == pixel(made.at(2), 60, 80) == BLUE


def test_text_warns_that_a_backslash_n_breaks_no_line():
    (warning,) = warnings(film("nop(1s);", r'text t("one\ntwo");'))
    assert "end the line inside the quotes" in warning.hints[0]
    assert not warnings(film("nop(1s);", 'text t("one\ntwo");'))


@pytest.mark.parametrize(("z", "seen"), [(0, BLUE), (-1, RED)])
def test_a_rider_with_a_z_below_0_is_behind_the_puppets_picture(tmp_path, z, seen):
    save(tmp_path / "body.png", flat(40, 40, RED))
    head = f"""puppet p("body.png", at: (100, 100)) {{
        joint hip(20, 30) {{ joint neck(20, 10) {{ rect cape((80, 10), fill: "blue", z: {z}); }} }} }}"""
    picture = film("nop(1s);", head, folder=tmp_path).frame(1)
    assert [pixel(picture, 100, 90), pixel(picture, 65, 90)] == [seen, BLUE]
