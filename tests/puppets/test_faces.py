"""Faces, on a drawing whose features are at known places."""

from pathlib import Path

import numpy as np
import pytest
from support import WHITE, errors, film, marked, near, probe, script, warnings

SKIN, INK = (250, 200, 150), (20, 30, 120)
DOTS = '<circle cx="70" cy="70" r="8"/><circle cx="130" cy="70" r="8"/>'
RINGS = "".join(
    f'<circle cx="{x}" cy="70" r="20" fill="white" stroke="rgb{INK}" stroke-width="3"/>'
    f'<circle cx="{x}" cy="70" r="7"/>'
    for x in (70, 130)
)
SMILE = '<path d="M75 120Q100 135 125 120"/>'
PLACES = "eyes: [(70, 70), (130, 70)], mouth: (100, 125)"
JOINTS = """joint hip(100, 260) { joint chest(100, 215) {
  joint neck(100, 180); joint shoulder(120, 215) { joint hand(240, 215); } } }"""
LEFT_EYE, MOUTH = np.s_[45:95, 40:100], np.s_[98:160, 55:145]


@pytest.fixture
def draw(tmp_path):
    def made(
        more="",
        members="nop(1s);",
        eyes=DOTS,
        skin=f"rgb{SKIN}",
        places=PLACES,
        puppet="",
        blinks=False,
        mouth=SMILE,
    ):
        (tmp_path / "a.svg").write_text(
            f"""<svg xmlns="http://www.w3.org/2000/svg" width="260" height="280">
            <path d="M100 180V270M100 215H245" stroke="green" stroke-width="24"/>
            <circle cx="100" cy="95" r="85" fill="{skin}" stroke="rgb{INK}" stroke-width="4"/>
            <g fill="rgb{INK}">{eyes}</g>
            <g fill="none" stroke="rgb{INK}" stroke-width="4">{mouth}</g></svg>"""
        )
        face = "" if more is None else f"face face({places}, auto_blink: {str(blinks).lower()}{more});"
        head = f'import "gaffe:motions"; puppet al("a.svg", pivot: (0, 0){puppet}) {{ {JOINTS} {face} }}'
        return film(members, head, (260, 280), tmp_path)

    return made


def picture(made, number=1):
    return np.asarray(made.frame(number))[..., :3].astype(int)


def cells(pixels, color=INK, part=np.s_[:, :]):
    """The x and y of the pixels of a colour."""
    inside = np.zeros(pixels.shape[:2], bool)
    inside[part] = True
    rows, columns = np.nonzero(inside & (np.abs(pixels - color).max(axis=2) < 40))
    return columns + 0.5, rows + 0.5


def test_at_rest_the_picture_is_unchanged(draw):
    assert (picture(draw()) == picture(draw(None))).all()


@pytest.mark.parametrize("eyes", [DOTS, RINGS])
@pytest.mark.parametrize("skin", [f"rgb{SKIN}", "none"])
def test_lifted_marks_that_have_not_moved_are_as_drawn(draw, eyes, skin):
    lifted, drawn = (picture(draw(more, eyes=eyes, skin=skin)) for more in (", blink: 0.00001", None))
    assert np.abs(lifted - drawn).max() <= 12


@pytest.mark.parametrize(("skin", "behind"), [(f"rgb{SKIN}", SKIN), ("none", (255, 255, 255))])
def test_no_old_eye_shows_behind_a_shut_one(draw, skin, behind):
    shut = picture(draw(", blink: 1", eyes=RINGS, skin=skin))
    assert np.abs(shut[47:64, 47:93] - behind).max() <= 3
    x, y = cells(shut, part=LEFT_EYE)
    assert np.ptp(x) > 35
    assert np.ptp(y) < 14


def test_an_eye_that_is_a_dot_moves_whole(draw):
    x, y = cells(picture(draw(", gaze: (1, 0)")), part=LEFT_EYE)
    assert x.mean() > 74
    assert (y.mean(), len(x) / 200) == near((70, 1), 0.2)


def test_a_pupil_moves_in_an_eye_that_stays(draw):
    looking = picture(draw(", gaze: (-1, 0)", eyes=RINGS))
    x, _ = cells(looking, part=LEFT_EYE)
    assert (x.min(), x.max()) == near((49, 91), 1)
    assert looking[70, [58, 72]] == near([INK, (255, 255, 255)], 4)


def sag(pixels):
    x, y = cells(pixels, part=MOUTH)
    return y[np.abs(x - 100) < 4].mean() - y[np.abs(x - 100) > 0.85 * np.ptp(x) / 2].mean()


def test_a_drawn_smile_broadens_and_turns_to_a_frown(draw):
    frown, drawn, smile = (sag(picture(draw(f", smile: {each}"))) for each in (-1, 0, 1))
    assert frown < -4 < 4 < drawn < smile - 2


def test_an_open_mouth_has_an_inside_that_the_ink_outlines(draw):
    opened = picture(draw(", open: 1"))
    column = opened[98:165, 100]
    top, *_, bottom = np.flatnonzero(np.abs(column - SKIN).max(axis=1) > 60)
    assert bottom - top > 25
    assert column[[top + 2, bottom - 2]] == near([INK, INK], 10)
    assert np.abs(column[top + 8] - (74, 22, 32)).max() < 4


def test_a_scowl_lowers_the_inner_end_of_a_drawn_brow(draw):
    brows = '<path d="M55 46H85V50H55ZM115 46H145V50H115Z"/>'
    x, y = cells(picture(draw(", brows: -1", eyes=DOTS + brows)), part=np.s_[38:62, 50:95])
    assert np.polyfit(x, y, 1)[0] > 0.25


def test_a_lid_has_the_colour_of_the_ring_and_not_of_the_white(draw):
    shut = picture(draw(", blink: 1", eyes=RINGS.replace('r="7"', 'r="3"')))
    assert len(cells(shut, part=LEFT_EYE)[0]) > 50


def test_an_eye_that_is_joined_to_the_outline_is_cut_free(draw):
    made = draw(", blink: 1", eyes=DOTS + '<path d="M18 69H70V71H18Z"/>')
    assert picture(made)[[64, 95], [70, 15]] == near([SKIN, INK], 6)


def ovals(fill):
    return "".join(
        f'<ellipse cx="{x}" cy="70" rx="11" ry="15" fill="{fill}" stroke="rgb{INK}" stroke-width="2"/>'
        for x in (70, 130)
    )


BROWS = f'<path d="M20 22L92 66M180 22L108 66" stroke="rgb{INK}" stroke-width="7"/>'
HAIR = f'<path d="M62 14V58M78 12V58M122 12V58M138 14V58M16 72H59M184 72H141" stroke="rgb{INK}" stroke-width="2"/>'
TANGLES = {
    "brows": ovals("#8cf") + BROWS,
    "hair": ovals("white") + HAIR,
    "crayon": '<path d="M24 96L90 76" stroke="#f40" stroke-width="12"/>' + ovals("none") + HAIR,
}


@pytest.mark.parametrize("tangle", TANGLES)
@pytest.mark.parametrize("places", [PLACES, "eyes: [(73, 74), (127, 71)], mouth: (100, 125)"])
def test_eyes_that_are_tangled_with_other_lines_shut_whole(draw, tangle, places):
    made = draw(", blink: 1", eyes=TANGLES[tangle], places=places)
    shut = picture(made)
    for x in (70, 130):
        assert not len(cells(shut, part=np.s_[81:88, x - 9 : x + 9])[0])
        assert np.ptp(cells(shut, part=np.s_[66:80, x - 9 : x + 9])[0]) > 14
        assert not any(
            len(cells(shut, fill, np.s_[58:88, x - 9 : x + 9])[0]) for fill in [(136, 204, 255), WHITE[:3]]
        )
    assert np.abs(shut - picture(draw(None, eyes=TANGLES[tangle])))[:42].max() <= 32
    assert not warnings(made)


def test_white_eyes_on_dark_scribbles_shut(draw):
    scribbles = "".join(f'<path d="M{x} 30V150" stroke="#210" stroke-width="2"/>' for x in range(46, 160, 9))
    shut = picture(draw(", blink: 1", eyes=scribbles + ovals("white"), skin="#643"))
    assert shut[50:90, 50:150].max() < 200


def test_blots_that_run_together_are_parted(draw):
    blots = "".join(f'<circle cx="{x}" cy="{y}" r="34"/>' for x, y in ((70, 66), (130, 66), (100, 120)))
    made = draw(", blink: 1", eyes=blots, mouth="")
    assert picture(made)[[45, 45, 130], [70, 130, 100]] == near([SKIN, SKIN, INK], 6)
    assert not warnings(made)


CHEEKS = "".join(f'<circle cx="{x}" cy="112" r="11" fill="#e77"/>' for x in (64, 136))
DIMPLES = '<path d="M70 130L79 106M130 130L121 106"/>'
TONGUE = '<rect x="92" y="129" width="16" height="20" fill="#e22" stroke="none"/>'


@pytest.mark.parametrize("joined", [CHEEKS, DIMPLES, TONGUE], ids=["cheeks", "dimples", "tongue"])
def test_a_frown_is_one_smooth_stroke_whatever_is_joined_to_the_smile(draw, joined):
    x, y = cells(picture(draw(", smile: -1", mouth=joined + SMILE)), part=np.s_[100:160, 80:120])
    curve = np.polyfit(x, y, 2)
    assert curve[0] > 0.005 and np.ptp(x) > 32
    # The stroke is 4 wide, and its ends slope.
    assert np.abs(y - np.polyval(curve, x)).max() < 4.5


@pytest.mark.parametrize("acting", ["smile: -1", "open: 1"])
def test_cheeks_that_the_mouth_is_joined_to_stay(draw, acting):
    moved, drawn = (picture(draw(more, mouth=CHEEKS + SMILE)) for more in (f", {acting}", None))
    assert np.abs(moved - drawn)[99:125, np.r_[50:68, 132:150]].max() <= 32


@pytest.mark.parametrize("acting", ["smile: -1", "open: 1"])
def test_a_tongue_goes_with_the_lip_in_one_piece(draw, acting):
    x, y = cells(picture(draw(f", {acting}", mouth=TONGUE + SMILE)), (238, 34, 34))
    assert np.ptp(y) < 21
    assert len(x) > max(200, 0.8 * (np.ptp(x) + 1) * (np.ptp(y) + 1))


@pytest.mark.parametrize("joined", [CHEEKS, DIMPLES, TONGUE], ids=["cheeks", "dimples", "tongue"])
def test_a_blink_leaves_a_mouth_of_several_parts_as_drawn(draw, joined):
    lifted, drawn = (picture(draw(more, mouth=joined + SMILE)) for more in (", blink: 1", None))
    assert np.abs(lifted - drawn)[98:].max() <= 32


def test_a_mouth_that_is_a_large_blot_frowns(draw):
    blot = f'<ellipse cx="100" cy="128" rx="45" ry="22" fill="rgb{INK}"/>'
    frowning = picture(draw(", smile: -1", mouth=blot))
    assert sag(frowning) < -5
    assert frowning[147, 100] == near(SKIN, 6)


def test_a_nose_that_the_mouth_hangs_from_keeps_its_shape(draw):
    nose = DOTS + '<ellipse cx="100" cy="100" rx="11" ry="8"/><path d="M98 100H102V127H98Z"/>'
    frowning, drawn = (picture(draw(more, eyes=nose)) for more in (", smile: -1", None))
    assert np.abs(frowning - drawn)[88:106, 85:115].max() <= 32


def test_yaw_slides_the_nose_with_the_eyes(draw):
    turned = picture(draw(", yaw: 1", eyes=DOTS + '<circle cx="100" cy="97" r="5"/>'))
    nose, eyes = (cells(turned, part=np.s_[rows, 40:165])[0].mean() for rows in (np.s_[88:106], np.s_[60:80]))
    assert nose > 110
    assert nose == near(eyes, 1)


def test_the_face_rides_on_the_head(draw):
    moved = picture(draw(", blink: 1", "move(al.hip, 30, 8, over: 0s); nop(1s);"))
    assert np.abs(moved[38:168, 60:200] - picture(draw(", blink: 1"))[30:160, 30:170]).max() <= 8


@pytest.mark.parametrize(("z", "color"), [(1, (0, 128, 0)), (-1, (74, 22, 32))])
def test_an_arm_passes_before_or_behind_the_face(draw, z, color):
    made = draw(", open: 1", f"set(al.shoulder, angle: -102deg, z: {z}); nop(1s);")
    assert picture(made)[125, 100] == near(color, 4)


def test_it_blinks_now_and_then(draw):
    made = draw(members="nop(3.4s);", blinks=True)
    shut = [number for number in range(1, len(made) + 1, 2) if picture(made, number)[64, 70, 0] > 200]
    assert 1 <= len(shut) <= 3
    assert shut[0] > 24


def test_a_mood_replaces_the_one_before_and_adds_to_the_script(draw):
    made = draw(", smile: 0.1", 'feel(al, "happy"); feel(al, "cross"); feel(al, "calm"); nop(1s);')
    happy, cross, calm = probe(made, "al.face.smile", 0.5, 1, 1.5)
    assert cross < 0 < 0.8 < happy
    assert calm == near(0.1)


@pytest.mark.parametrize(("puppet", "side"), [("", 1), (", scale: (-1, 1)", -1), (", drawn: left", 1)])
def test_the_eyes_follow_a_look_and_come_back(draw, puppet, side):
    made = draw(members="look(al, (9000, 180)); look(al); nop(1s);", puppet=puppet)
    assert probe(made, "al.face.gaze.x", 0.4, 1) == near([side, 0], 0.01)


def test_a_figure_drawn_from_the_front_turns_its_face(draw):
    made = draw(members="turn(al, toward: left); turn(al, toward: right); nop(1s);", puppet=", drawn: front")
    left, right = probe(made, "al.face.yaw", 0.4, 1)
    assert left == near(-right)
    assert right > 0.3


@pytest.mark.parametrize("places", ["eyes: [(70, 70)]", "eyes: [(136, 62), (62, 78)], mouth: (92, 134)"])
def test_one_eye_or_rough_places_will_do(draw, places):
    made = draw(", blink: 1", places=places)
    assert picture(made)[64, 70] == near(SKIN, 3)
    assert not warnings(made)


def test_a_place_with_no_ink_is_named_in_a_warning(draw):
    made = draw(", blink: 1", eyes='<circle cx="70" cy="70" r="8"/>')
    picture(made)
    assert [each.message for each in warnings(made)] == [
        "no eye is drawn near (130, 70), so nothing there moves"
    ]


@pytest.mark.parametrize(
    ("inside", "cause", "place"),
    [
        ("face f(eyes: [(1, 1), (5, 5), (9, 9)]);", "one eye or two, not 3", "[(1, 1), (5, 5), (9, 9)]"),
        ("face f(eyes: [(1, 1)], mouth: (300, 5));", "outside the picture, which is 260 × 280", "(300, 5)"),
        ("face f(eyes: [(1, 1), (1, 1)]);", "an eye at (1, 1) already", "[(1, 1), (1, 1)]"),
        ("face f(eyes: [(1, 1)], gaze: (0, 30));", "from -1 to 1", "(0, 30)"),
        ("face f(eyes: [(1, 1)], smile: 2);", "-1", "2"),
        ("face f(eyes: [(1, 1)]); face g(eyes: [(1, 1)]);", "has a face already", "g"),
        ("group g() { face f(eyes: [(1, 1)]); }", "stands in a puppet", "f"),
        ("puppet p() { face f(eyes: [(1, 1)]); }", "has no picture", "f"),
    ],
)
def test_bad_input(draw, tmp_path, inside, cause, place):
    draw()
    (error,) = errors(script("nop(1s);", f'puppet al("a.svg") {{ {inside} }}'), tmp_path)
    assert cause in error.message
    assert place in marked(error)


def test_an_open_cat_s_mouth_has_one_jaw_and_no_moustache(draw):
    cat = '<path d="M72 118Q86 140 100 120Q114 140 128 118"/>'
    x, y = cells(picture(draw(", open: 0.3", mouth=cat)), part=MOUTH)
    lowest = {place: y[np.abs(x - place) < 2].max() for place in (86, 100, 114)}
    assert lowest[100] >= max(lowest[86], lowest[114])


def test_surprise_rounds_an_open_mouth(draw):
    plain, gasp = (
        np.ptp(cells(picture(draw(f", open: 0.7, brows: {brows}")), part=MOUTH)[0]) for brows in (0, 1)
    )
    assert gasp < 0.8 * plain


@pytest.mark.parametrize(("motion", "smile"), [("laugh", 1), ("cheer", 1), ("startle", 0)])
def test_an_outburst_shows_in_the_face_and_leaves_the_mood(draw, motion, smile):
    made = draw(members=f'feel(al, "sad", over: 0s); {motion}(al, over: 1s); nop(1s);')
    before, during, after = probe(made, "[al.face.smile, al.face.open]", 0, 0.5, 1.5)
    assert during[0] == near(smile) and during[1] > 0.4 and after == near(before)


@pytest.mark.parametrize("miss", [(0, 0), (2, -3), (-4, 1), (3, 4), (-2, -6)])
def test_on_crayon_a_shut_eye_leaves_no_shred_and_the_nose_turns_with_the_face(miss):
    face = f"face face(eyes: [(449, 459), (615, 453) + {miss}], mouth: (539, 590));"
    head = f'puppet dot("dot.jpg", skeleton: auto, pivot: (300, 300)) {{ {face} }}'
    folder = Path(__file__).parents[2] / "examples/episode"
    made = film("set(dot.face, blink: 1, yaw: 1); nop(1s);", head, (480, 300), folder)
    is_dark = picture(made).max(axis=2) < 170
    assert not is_dark[195:225, 315:400].any(), "the foot of the right-hand eye was here"
    assert not is_dark[205:235, 210:232].any(), "the left end of the nose was here"
