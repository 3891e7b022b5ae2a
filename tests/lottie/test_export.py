"""What a Lottie file holds, what the user is told, and what is refused."""

import json
import logging
import zipfile
from pathlib import Path

import numpy as np
import pytest
from lottie.lottie_kit import assert_like_gaffe, exported, layers, pictures, thorvg_frames, value_at
from PIL import Image
from support import BALL, STOCK, film, run, script

from gaffe._base import limits

CASES = Path(__file__).parents[1] / "svg/cases"
KID = """puppet kid("kid.svg", at: (100, 100), scale: 1.2) {
  joint hip(60, 94) { joint chest(60, 55) { joint head(60, 43, angle: time / 1s);
    joint shoulder(73, 55) { joint elbow(91, 69, angle: -time / 0.3s) { joint hand(105, 82); } } } }
  FACE
}"""


@pytest.fixture
def export(tmp_path, caplog):
    """Gives a film's JSON and its notices, once ThorVG has drawn some frames of it rightly."""

    def checked(made, *frames, **options):
        caplog.set_level(logging.INFO, "gaffe")
        data = exported(made, tmp_path / "film.json", **options)
        assert_like_gaffe(made, frames, thorvg_frames(tmp_path / "film.json", frames))
        return data, caplog.messages

    return checked


def paths_in(data):
    return json.dumps(data).count('"ty": "sh"')


def test_motion_is_a_few_keys_which_are_right_between_frames(export):
    data, notices = export(film("to(ball, x: 180, over: 4s, ease: in);"), 50.5)
    (ball,) = (layer for layer in data["layers"] if layer["nm"] == "ball")
    assert len(ball["ks"]["p"]["x"]["k"]) == 2 and notices == []


def test_geometry_is_stored_once_through_zooming_typing_and_changing_places(export):
    text = 'text t("Lottie files", at: (100, 100), size: 30, fill: "red");'
    still, _ = export(film("nop(1s);", text))
    typed, _ = export(
        film("set(t, reveal: 0); to(t, reveal: 1, over: 1s); to(t, scale: 3, over: 1s);", text), 12, 40
    )
    swapped, _ = export(
        film(
            "nop(2f); set(t, z: -1); nop(2f); set(t, z: 0); nop(2f);", BALL + BALL.replace("ball", "b") + text
        ),
        1,
        3,
        5,
    )
    assert paths_in(typed) == paths_in(still) == paths_in(swapped) - 2


def test_nodes_that_move_as_one_share_their_keys(export):
    dots = "group g(at: (100, 100)) { for i in 0..9 { circle dot(5, x: 10 * i, y: i * i); } }"
    data, _ = export(film("rotate(g, 200deg, over: 1s, ease: in_out);", dots), 11)
    assert [layer["ty"] for layer in data["layers"] if '"a": 1' in json.dumps(layer)] == [3]


def test_each_particle_is_one_layer_for_its_whole_life(export):
    spray = "emitter e(circle(7), at: (20, 100), rate: 8, life: 0.5s, speed: 240, spread: 40deg);"
    data, _ = export(film("nop(1.5s);", spray), 22)
    lives = [each["op"] - each["ip"] for each in data["layers"] if each["nm"] == "e" and each["op"] < 36]
    assert len(lives) >= 7 and min(lives) >= 11 and pictures(data) == []


def test_a_picture_is_stored_once_and_no_finer_than_it_shows(export, tmp_path):
    rows, columns = np.mgrid[:1600, :1600]
    Image.fromarray((127 + 100 * np.sin(rows / 300) * np.cos(columns / 200)).astype(np.uint8)).save(
        tmp_path / "big.png"
    )
    head = 'sprite a("big.png", size: 100, at: (50, 50)); sprite b("big.png", size: 90, at: (150, 150));'
    data, notices = export(film("move(a, 50, 0, over: 1s);", head, folder=tmp_path), 12)
    assert [200 <= each["w"] <= 800 for each in pictures(data)] == [True] and notices == []


def test_tiles_leave_no_seam(tmp_path):
    (tmp_path / "tile.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="37" height="23"><rect width="37" height="23"/></svg>'
    )
    Image.new("RGB", (37, 23)).save(tmp_path / "tile.png")
    for name in ("tile.svg", "tile.png"):
        made = film(
            "move(t, 501, 77, over: 3f);",
            f'sprite t("{name}", tile: both, scale: 1.3);',
            folder=tmp_path,
        )
        exported(made, tmp_path / "film.json")
        assert np.max(thorvg_frames(tmp_path / "film.json", [0, 2])) < 8, name


@pytest.mark.parametrize(
    "name",
    [
        "clip-shapes",
        "colors",
        "fixed-strokes",
        "illustrator",
        "path-length",
        "root-transform",
        "symbols",
        "transforms",
    ],
)
def test_svg_art_stays_vectors(export, name):
    data, notices = export(
        film("nop(1f);", f'sprite s("{name}.svg", pivot: (0, 0), scale: 4);', (384, 256), CASES), 0
    )
    assert pictures(data) == [] and notices == []


def test_svg_gradients_keep_their_shape(export, tmp_path):
    (tmp_path / "art.svg").write_text(
        """<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200">
        <linearGradient id="a" x2="1" y2="1"><stop stop-color="red"/><stop offset="1" stop-color="blue" stop-opacity="0"/></linearGradient>
        <radialGradient id="b" href="#a" fx="0.3" gradientTransform="skewX(10)"/>
        <rect width="200" height="60" fill="url(#a)"/><rect y="70" width="200" height="60" fill="url(#b)" stroke="black"/>
        <g opacity="0.5"><circle cx="90" cy="165" r="25"/><path d="M20 165h160" stroke="url(#gone) lime" stroke-width="20"/></g></svg>"""
    )
    data, _ = export(film("nop(1f);", 'sprite s("art.svg", pivot: (0, 0));', folder=tmp_path), 0)
    assert pictures(data) == []


def test_what_lottie_cannot_say_is_pictures_for_that_node_alone(export):
    data, notices = export(
        film("move(s, 9, 0, over: 4f);", BALL + 'sprite s("turbulence.svg", at: (60, 40));', folder=CASES), 2
    )
    assert len(pictures(data)) == 1 and {each["nm"]: each["ty"] for each in data["layers"]}["ball"] == 4
    assert (
        len(notices) == 1
        and notices[0].startswith("`s` is stored as pixels")
        and "has a filter" in notices[0]
    )


@pytest.mark.parametrize("name", ["illustrator", "symbols"])
def test_a_puppets_gradients_clips_and_faint_groups_bend_as_paths(export, name):
    joints = "joint a(20, 32) { joint b(48, 32, angle: time / 1s) { joint c(90, 32); } }"
    made = film(
        "nop(6f);", f'puppet p("{name}.svg", at: (200, 150), scale: 3) {{ {joints} }}', (400, 300), CASES
    )
    data, notices = export(made, 5)
    assert pictures(data) == [] and notices == []


def test_a_video_is_named_and_its_shadow_is_one_picture(export):
    data, notices = export(film("play(v); nop(v.length);", 'video v("clip.mp4", shadow: 4);', folder=STOCK))
    assert len(pictures(data)) == 24 + 1 and notices[0].startswith("`v` is stored as pixels")


def test_an_acting_face_is_a_patch_on_a_puppet_of_paths(export):
    face = "face face(eyes: [(53.5, 27), (66.5, 27)], mouth: (60, 36), open: 1, blink: 1);"
    data, notices = export(film("nop(6f);", KID.replace("FACE", face), folder=STOCK), 5)
    assert [max(each["w"], each["h"]) < 80 for each in pictures(data)] == [True]
    assert paths_in(data) > 10 and notices[0].startswith("the face of `kid` is stored as pixels")


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        (
            'puppet p("star.png", at: (100, 100)) { joint a(16, 16) { joint b(16, 4, angle: time / 1s); } }',
            "cannot bend",
        ),
        ("emitter p(circle(1), at: (100, 100), rate: 30000, speed: 300..900);", "more than 400 copies"),
    ],
    ids=["bitmap puppet", "crowd"],
)
def test_what_is_drawn_for_each_frame_is_named(export, head, cause):
    data, notices = export(film("nop(3f);", head, folder=STOCK), 2)
    assert (
        pictures(data)
        and len(notices) == 1
        and notices[0].startswith("`p` is stored as pixels")
        and cause in notices[0]
    )


def test_scenes_are_markers_within_the_stretch(export):
    made = film("nop(1s); scene one() { nop(1s); } scene() { nop(0.5s); } scene last() { nop(1s); }")
    data, _ = export(made, start=1.5, end=3, fps=10)
    assert [tuple(each.values()) for each in data["markers"]] == [
        ("one", 0, 5),
        ("scene 1", 5, 5),
        ("last", 10, 5),
    ]


def test_nothing_glides_into_the_next_scene(export):
    data, _ = export(
        film("scene a() { move(ball, 24, 0, over: 1s); } scene b() { move(ball, 24, 0, over: 1s); }")
    )
    first = min((each for each in layers(data) if each["nm"] == "ball"), key=lambda each: each["ip"])
    assert value_at(first["ks"]["p"]["x"], 23.9) == pytest.approx(123, abs=0.1)


def test_a_transparent_film_has_no_background_and_scale_sets_the_size(export):
    data, _ = export(film("nop(1f);"), transparent=True, scale=2)
    assert ([each["nm"] for each in data["layers"]], data["w"]) == (["ball"], 400)


def test_dotlottie_holds_the_same_animation_with_its_pictures_as_files(export, tmp_path):
    made = film("move(s, 50, 0, over: 1s);", 'sprite s("star.png", at: (50, 50));', folder=STOCK)
    plain, _ = export(made)
    made.render(tmp_path / "a.lottie")
    made.render(tmp_path / "b.LOTTIE")
    assert (tmp_path / "a.lottie").read_bytes() == (tmp_path / "b.LOTTIE").read_bytes()
    with zipfile.ZipFile(tmp_path / "a.lottie") as archive:
        manifest = json.loads(archive.read("manifest.json"))
        data = json.loads(archive.read(f"a/{manifest['animations'][0]['id']}.json"))
        (picture,) = pictures(data)
        assert Image.open(archive.open(f"i/{picture['p']}")).size == (picture["w"], picture["h"])
    assert manifest["version"] == "2" and data["layers"] == plain["layers"]


@pytest.mark.parametrize(
    "head",
    [
        "circle c(1000000000, at: (100, 1000000100), scale: 1 + time / 1s);",
        'rect r((0, 50), scale: (time / 1s, 0), shadow: 3); text t("", glow: 4); group g(blur: 2) { }',
        'rect r(50, scale: 0.000001 + time / 1s, fill: radial(["red", "blue"], radius: 0), blur: 1000000);',
        'path p("M 0 0 L 0 0 M 5 5 h 90", fill: "red", scale: 1 + 100000000000 * time / 1s);',
    ],
)
def test_degenerate_shapes_give_a_valid_file(export, head):
    assert export(film("nop(4f);", head))[0]["op"] == 4


def test_the_command_tells_of_sound_keeps_names_as_text_and_spares_the_users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("chime.wav").write_bytes((STOCK / "chime.wav").read_bytes())
    name = "<b>é'&{x}"
    Path("a.g").write_text(script('play("chime.wav"); nop(2f);').replace("test", name), encoding="utf-8")
    result = run("a.g", "-o", "out/a.json")
    assert result.exit_code == 0 and "a `.json` file has no sound" in result.stderr
    assert json.loads(Path("out/a.json").read_bytes())["nm"] == name
    Path("log.json").write_text("")
    assert "which this film is made from" in run("a.g", "--input", "log.json", "-o", "log.json").stderr
    assert "no motion blur" in run("a.g", "--motion-blur", "4", "-o", "b.json").stderr
    assert "limit of 20,000" in run("a.g", "--length", "1000s", "-o", "b.json").stderr
    assert Path("log.json").read_text() == "" and not Path("b.json").exists()


@pytest.mark.parametrize(("limit", "words"), [("LOTTIE_SHAPES", "20 shapes"), ("LOTTIE_PICTURE_BYTES", "MB")])
def test_past_a_limit_the_earlier_file_stays(tmp_path, monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 20)
    (path := tmp_path / "film.lottie").write_text("earlier")
    with pytest.raises(OSError, match=f"pass the limit of .*{words}.*`--fps`"):
        film("nop(1s);", 'sprite s("star.png");', folder=STOCK).render(path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
