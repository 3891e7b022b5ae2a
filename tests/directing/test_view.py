import av
import numpy as np
import pytest
from directing_kit import BODY, HEAD, LEGS, SHAPES, directed, touches_edge, where
from PIL import Image
from scipy import ndimage
from support import box_of, errors, film, marked, near, probe, run, script

import gaffe

SHOTS = ["wide", "full", "medium", "close"]
SUBJECTS = {"tall": "hide(wide);", "wide": "hide(tall);", "[tall, wide]": ""}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("subject", SUBJECTS)
def test_no_shot_cuts_a_head_or_puts_it_under_the_subtitles(figures, shape, subject):
    shots = "".join(f'view({subject}, "{shot}"); nop(1s);' for shot in SHOTS)
    made = directed(figures, SUBJECTS[subject] + shots, SHAPES[shape], "subtitles subs();")
    top_of_subtitles, areas = probe(made, "subs.bounds", 0)[1], []
    for second, shot in enumerate(SHOTS):
        picture = made.at(second)
        head = where(picture, HEAD)
        whole = head | where(picture, BODY) | where(picture, LEGS)
        must_show = whole if shot in ("wide", "full") else head
        assert not touches_edge(must_show), shot
        assert not must_show[int(top_of_subtitles) :].any(), shot
        assert where(picture, BODY).any(), shot
        areas.append(head.sum())
    assert 0 < areas[0] < areas[1] <= 1.15 * areas[2] and areas[2] <= areas[3]


def test_a_medium_shot_ends_near_the_waist_and_a_close_one_above_it(figures):
    made = directed(figures, 'hide(wide); view(tall, "medium"); nop(1s); view(tall, "close"); nop(1s);')
    medium, close = made.at(0), made.at(1)
    assert 0 < where(medium, LEGS).any(axis=1).sum() < 0.2 * 144
    assert not where(close, LEGS).any()
    assert where(close, HEAD).any(axis=1).sum() > 0.45 * 144


@pytest.mark.parametrize(("side", "sign"), [("right", -1), ("left", 1)])
def test_there_is_room_in_front_of_the_gaze(figures, side, sign):
    made = directed(figures, f'hide(wide); turn(tall, {side}, over: 0s); view(tall, "close"); nop(1s);')
    assert sign * (np.nonzero(where(made.at(0), HEAD))[1].mean() - 128) > 10


@pytest.mark.parametrize("own", ["", ", depth: 1.4", ", depth: 0.7", ", parallax: 0.5"])
@pytest.mark.parametrize("before", ["", "set(camera, angle: 90deg);"])
def test_a_thing_is_framed_alike_on_any_plane_and_under_a_rolled_camera(own, before):
    made = film(f"{before} view(box); nop(1s);", f'rect box(100, at: (700, -300), fill: "red"{own});')
    # The height between 10% and 93% of the frame limits it.
    assert box_of(made.at(0), (255, 0, 0, 255)) == near((17, 20, 183, 186), 1.5)


def test_a_move_starts_where_the_camera_is_and_ends_on_the_cut():
    cut, move = film("view(ball); nop(1s);"), film("view(ball, over: 1s); nop(1s);")
    camera = "[camera.x, camera.y, camera.zoom]"
    assert probe(move, camera, 0, 1) == near([[100, 100, 1], probe(cut, camera, 0)])
    assert cut.duration == 1


def test_follow_keeps_the_framing_until_the_next_view():
    moves = "move(ball, 500, 40, over: 1s); scale(ball, 2, over: 1s);"
    made = film(f"view(ball, follow: true); {moves} view(ball); move(ball, 5, 0, over: 1s);")
    first = made.at(0).astype(int)
    assert all(np.abs(made.at(time) - first).mean() < 0.5 for time in (0.5, 1.5, 2))
    assert probe(made, "camera.x", 2.9) == near(probe(made, "camera.x", 2))


@pytest.mark.parametrize(
    ("subject", "cause"),
    [
        ("mark", "`mark` has no size"),
        ("camera", "`camera` has no size"),
        ("[]", "list is empty"),
        ("hud", "does not move"),
    ],
)
def test_what_cannot_be_viewed_is_an_error(subject, cause):
    (error,) = errors(script(f"view({subject}); nop(1s);", "group mark(); circle hud(5, parallax: 0);"))
    assert cause in error.message and subject in marked(error)


def test_size_replaces_that_of_anime():
    made = gaffe.loads(script("nop(1s);"), size=(90, 160))
    assert made.size == (90, 160) and made.at(0).shape == (160, 90, 4)
    assert probe(made, "[frame.size, frame.center, camera.at]", 0) == near([[90, 160], [45, 80], [45, 80]])


def test_a_node_of_the_script_hides_frame():
    assert probe(film("nop(1s);", "rect frame((30, 20));"), "frame.size", 0) == near([30, 20])


@pytest.mark.parametrize("size", [(0, 10), (10,), (10**6, 10), "90x160", (1.5, 2)])
def test_a_wrong_size_is_refused(size):
    with pytest.raises((ValueError, TypeError), match=r"size|frame"):
        gaffe.loads(script("nop(1s);"), size=size)


def test_the_cache_tells_sizes_apart(tmp_path):
    (tmp_path / "a.g").write_text(script("nop(2f);", 'circle ball(9, at: frame.center, fill: "red");'))
    # Both films are 64 pixels square, but the ball is twice as large in one.
    areas = []
    for size, scale in (("64x64", 1), ("32x32", 2)):
        assert (
            run(tmp_path / "a.g", "--size", size, "--scale", scale, "-o", tmp_path / "a.mp4").exit_code == 0
        )
        with av.open(tmp_path / "a.mp4") as movie:
            areas.append(where(next(movie.decode(video=0)).to_ndarray(format="rgb24"), HEAD).sum())
    assert areas[1] / areas[0] == pytest.approx(4, rel=0.2)


def test_size_reaches_each_row_and_a_bad_one_writes_nothing(tmp_path):
    (tmp_path / "a.g").write_text(script("nop(1f);", 'param name = "a";'))
    (tmp_path / "rows.csv").write_text("name\nb\n")
    words = tmp_path / "a.g", "--each", tmp_path / "rows.csv", "--at", "0", "-o", tmp_path / "{name}.png"
    for size in ("30", "0x5", "99999x5"):
        assert run(*words, "--size", size).exit_code == 2
    assert not (tmp_path / "b.png").exists()
    run(*words, "--size", "30x50")
    assert Image.open(tmp_path / "b.png").size == (30, 50)


@pytest.mark.parametrize("shot", ["full", "close"])
def test_follow_keeps_the_head_in_the_frame_through_a_jump(figures, shot):
    made = directed(
        figures, f'hide(wide); view(tall, "{shot}", follow: true); jump(tall, 100, 300); nop(1s);'
    )
    for time in (0.25, 0.42, 0.5, 0.65, 0.85, 1):
        head = where(made.at(time), HEAD)
        assert head.any() and not touches_edge(head), time
    assert probe(made, "camera.y", 1.5) == near(probe(made, "camera.y", 0), 0.01)


def test_follow_does_not_bob_with_a_walk(figures):
    made = directed(figures, 'view(tall, "medium", follow: true); walk(tall, 400, over: 2s);')
    head, camera = np.ptp(
        probe(made, "[tall.neck.world.y, camera.y]", *np.linspace(0, 2, 21).round(1)), axis=0
    )
    assert camera < 0.25 * head


@pytest.mark.parametrize("side", [-1, 1])
def test_a_medium_shot_steps_aside_to_lose_part_of_a_neighbour(figures, side):
    shot = 'view(tall, "medium"); nop(1s);'
    alone = directed(figures, f"hide(wide); {shot}")
    middle, zoom = probe(alone, "[camera.x, camera.zoom]", 0)
    # The wide one's hand reaches 15 units into the shot that the tall one would get alone.
    half = probe(alone, "wide.bounds", 0)[2] / 2
    place = middle + side * (128 / zoom + half - 15)
    beside = directed(figures, f"set(wide, x: {place}); {shot}").at(0)
    assert not where(beside, BODY)[:, [0, -1]].any()
    assert where(beside, HEAD).sum() == pytest.approx(where(alone.at(0), HEAD).sum(), rel=0.03)


def test_a_close_shot_holds_a_face_that_the_neck_does_not_carry(tmp_path):
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="300"><path d="M100 0L190 290H10Z" fill="blue"/>'
        '<g fill="red"><circle cx="85" cy="130" r="6"/><circle cx="115" cy="130" r="6"/>'
        '<rect x="80" y="200" width="40" height="8"/></g></svg>'
    )
    head = """puppet p("a.svg") { joint hip(100, 280) { joint chest(100, 100) { joint neck(100, 40); } }
      face face(eyes: [(85, 130), (115, 130)], mouth: (100, 204)); }"""
    face = where(film('view(p, "close"); nop(1s);', head, folder=tmp_path).at(0), HEAD)
    assert ndimage.label(face)[1] == 3 and not touches_edge(face)


@pytest.mark.parametrize("gap", range(100, 220, 20))
def test_a_near_shot_has_all_of_a_neighbour_s_head_or_none(figures, gap):
    more = f'puppet al("tall.svg", skeleton: "tall.yaml", height: 340, at: ({430 + gap}, 550));'
    made = directed(figures, 'hide(wide); view(tall, "medium"); nop(1s);', more=more)
    assert not touches_edge(where(made.at(0), HEAD))
