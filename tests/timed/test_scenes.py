import pytest
from support import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    WHITE,
    box_of,
    errors,
    film,
    flat,
    near,
    pixel,
    probe,
    save,
    script,
)


def two_scenes(enter):
    members = f'scene a(background: "red") {{ nop(1s); }} scene b(background: "blue", enter: {enter}) {{ nop(2s); }}'
    return film(members, "", (100, 100))


@pytest.mark.parametrize(
    ("enter", "time", "left", "middle"),
    [
        ("cut", 1, BLUE, BLUE),
        ("dissolve(1s)", 1, RED, RED),
        ("dissolve(1s)", 1.2, (204, 0, 51, 255), (204, 0, 51, 255)),
        ("wipe(1s)", 1.25, BLUE, RED),
        ("wipe(1s, 180deg)", 1.75, RED, BLUE),
        ("iris(1s)", 1.25, RED, BLUE),
        ("dip(1s)", 1.5, BLACK, BLACK),
        ('dip(1s, "white")', 1.9, (51, 51, 255, 255), (51, 51, 255, 255)),
    ],
)
def test_transitions(enter, time, left, middle):
    made = two_scenes(enter)
    assert made.duration == 3
    assert [pixel(made.at(time), 5, 50), pixel(made.at(time), 50, 50)] == near([left, middle], 1)
    assert (made.at(2) == BLUE).all()


def test_a_scene_has_its_own_nodes_camera_and_time_and_the_films_nodes_keep_their_state():
    members = """
        scene a() { rect r(10, at: (20, 20), fill: "blue"); thread(1s) { move(kid, 30, 0); to(camera, x: 0); } }
        scene b() { rect r(10, at: (time / 1s * 10, 80), fill: "lime"); nop(2s); }"""
    made = film(members, 'rect kid(10, at: (20, 50), fill: "red");', (100, 100))
    picture = made.at(2)
    assert [box_of(picture, color) for color in (RED, GREEN, BLUE)] == [
        (45, 45, 55, 55),
        (5, 75, 15, 85),
        None,
    ]
    assert probe(made, "[a.r.x, b.r.x, camera.x]", 2) == [20, 10, 50]


def test_the_scene_before_holds_its_last_pose():
    members = """
        scene a() { rect r(10, at: (time / 1s * 80, 50), fill: "red"); nop(1s); }
        scene b(enter: wipe(1s)) { nop(1s); }"""
    assert box_of(film(members, "", (100, 100)).at(1.5), RED) == (75, 45, 85, 55)


def test_a_scene_that_plays_again_starts_anew():
    made = film("pipe(times: 2) { scene a() { circle c(); move(c, 10, 0, over: 1s); } }", "")
    assert probe(made, "a.c.x", 0.5, 1.5) == [5, 5]


def test_forever_ends_with_its_scene():
    made = film("scene a() { pipe(1s, times: forever) { move(ball, 10, 0); } nop(1.5s); } nop(2s);")
    assert probe(made, "ball.x", 3) == 115


@pytest.fixture
def stage(tmp_path):
    scenery = flat(100, 100, WHITE[:3])
    scenery[10:20, 10:20] = RED[:3]
    save(tmp_path / "s.ppm", scenery)
    save(tmp_path / "b.ppm", flat(4, 4, BLUE[:3]))
    (tmp_path / "r.lm").write_text("p,10,10\nq,20,10\nr,20,20\ns,10,20\na!00FF00=p,q,r,s\n")
    return lambda members: film(members, 'scenery = "s.ppm"; scenery.regions = "r.lm";', (100, 100), tmp_path)


def test_a_region_that_moves_is_painted_and_its_passes_add_up(stage):
    made = stage("pipe(1s, times: 2) { move(a, 20, 0); }")
    assert box_of(made.at(0), GREEN) is None
    assert [box_of(made.at(1.5), color) for color in (RED, GREEN)] == [(40, 10, 50, 20), (10, 10, 20, 20)]


def test_paint_says_otherwise(stage):
    picture = stage('paint(a, "morph"); move(a, 20, 0, over: 1s);').at(1)
    assert [box_of(picture, color) for color in (RED, GREEN)] == [(10, 10, 40, 20), None]


def test_fade_blit_and_pan_work_in_seconds(stage):
    made = stage("""
        thread(1s) { fade(a, "blue"); blit("b.ppm", 30, 30, 20, 0); }
        blit("b.ppm", 50, 30, 0, 20, over: 1s);
        pan(0, 0, 100, 100, 50, 50, 50, 50, over: 1s);""")
    assert pixel(made.at(0.2), 15, 15) == near((204, 0, 51, 255), 1)
    assert box_of(made.at(1.5)[25:], BLUE) == (50, 15, 54, 19)
    assert probe(made, "[camera.x, camera.zoom]", 2.5, 3) == near([[62.5, 100 / 75], [75, 2]])


def test_a_shot_plays_a_counted_or_timed_script_at_its_own_pace(stage, tmp_path):
    (tmp_path / "old.g").write_text(
        'fps = 2; shot.from = 2; scenery = "s.ppm"; anime("old", 50, 50) { pipe(4) { pan(-20, 0, 50, 50, 20, 0, 50, 50); } }'
    )
    (tmp_path / "new.g").write_text('background = "blue"; anime("new", 40, 20) { nop(1s); }')
    made = stage('pipe(2s) { shot("old.g"); } shot("new.g");')
    assert made.duration == 3
    assert box_of(made.at(0.4), RED, 100) == (20, 20, 40, 40)
    assert box_of(made.at(0.5), RED, 100) == (0, 20, 20, 40)
    assert box_of(made.at(2.5), BLUE) == (0, 25, 100, 75)


def test_a_node_of_the_film_that_a_scene_holds_stays_when_the_scene_goes():
    members = "scene a() { group hand(x: 7); attach(ball, hand); move(hand, 20, 0, over: 1s); } scene b() { nop(1s); }"
    assert box_of(film(members).at(1.5), RED, 128) == (110, 90, 130, 110)


ROADS = "for i in 0..2 { scene road() { circle ada(5, x: 10 + i); nop(1s); } }"


def test_the_scenes_of_a_loop_make_a_list():
    nested = "for j in 0..2 { for i in 0..3 { pipe() { scene lane() { circle bo(5, x: 10 * j + i); nop(1s); } } } }"
    made = film(f"{ROADS} {nested} set(ball, x: road[1].ada.x, y: lane[1][2].bo.x); nop(1s);")
    assert probe(made, "ball.at", 8.5) == [11, 12]


@pytest.mark.parametrize(
    ("members", "hint"),
    [
        (f"{ROADS} hide(ada);", "`road[0].ada`"),
        (f"{ROADS} hide(road.ada);", "`road[0].ada`"),
        (f"{ROADS} {ROADS} hide(road[0].ada);", "a name of its own"),
        ("scene() { circle ada(); nop(1s); } hide(ada);", "the scene at 3:1: name that"),
        ("hide(road.ada); scene road() { circle ada(); nop(1s); }", "only below its start"),
    ],
)
def test_the_way_to_a_node_of_a_scene_is_spelled_out(members, hint):
    [fault] = errors(script(members))
    assert hint in fault.hints[0]
