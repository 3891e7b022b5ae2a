import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image
from support import BLACK, BLUE, GREEN, RED, WHITE, box_of, flat, near, pixel, save

import gaffe
from gaffe._rig.regions.morph_mesh import morph_mesh
from gaffe._rig.regions.polygons import crossing_edges, doubled_area, triangulate

GREY, YELLOW, CYAN = (128, 128, 128, 255), (255, 255, 0, 255), (0, 255, 255, 255)


def frames(made):
    return [made.frame(number) for number in range(1, len(made) + 1)]


def test_an_unscaled_pan_copies_pixels_and_what_lies_outside_is_black(counted, tmp_path):
    noise = np.asarray(Image.open(tmp_path / "noise.ppm"))
    first, second = frames(
        counted("pipe(2) { pan(0, 0, 32, 32, 40, 10, 32, 32); }", scenery="noise.ppm", size=32)
    )
    assert (first[..., :3] == noise[5:37, 20:52]).all()
    assert (second[:, :24, :3] == noise[10:42, 40:]).all() and (second[:, 24:] == BLACK).all()


def test_a_pan_is_unrounded_and_scaled_to_the_frame(counted):
    assert pixel(counted("pipe(4) { pan(0, 0, 64, 64, 1, 0, 64, 64); }").frame(1), 9, 12) == near(
        (160, 96, 96, 255), 1
    )
    assert box_of(counted("pan(0, 0, 1, 1, 0, 0, 32, 64);").frame(1), BLUE, 70) == (40, 10, 60, 20)


def test_a_script_with_no_pan_says_why(counted):
    with pytest.raises(gaffe.ScriptError, match="only `pan` takes a picture"):
        counted("move(a, 1, 0);")


def test_background_covers_exactly_the_rest_shape_and_white_fills_nothing(counted):
    before, untouched, filled = frames(
        counted('PAN; paint(clear, "background"); PAN; move(a, 9, 9); paint(a, "background"); PAN;')
    )
    assert (untouched == before).all()
    assert (filled[10:20, 10:20] == GREEN).all() and (filled != before).any(axis=2).sum() == 100


def test_morph_takes_the_untouched_pixels_and_white_is_clear(counted):
    picture = counted('paint(a, "background"); move(a, 0, 30); paint(a, "morph"); PAN;').frame(1)
    assert box_of(picture, RED, 0) == (10, 40, 20, 50)
    assert pixel(picture, 15, 45) == GREY


def test_white_is_keyed_before_filtering_and_only_without_alpha(counted, tmp_path):
    cut_out = flat(8, 8, WHITE)
    cut_out[2:6, 2:6] = BLACK
    save(tmp_path / "keyed.png", cut_out[..., :3])
    save(tmp_path / "alpha.png", cut_out)
    assert counted('blit("keyed.png", 40.5, 40.3, 0, 0); PAN;').frame(1)[35:, 35:, :3].max() == 128
    assert box_of(counted('blit("alpha.png", 40, 40, 0, 0); PAN;').frame(1)[30:], WHITE) == (40, 10, 48, 18)


def test_points_are_shared(counted):
    picture = counted('stretch(a, 5, 0); paint(b, "background morph"); PAN;').frame(1)
    assert box_of(picture, BLUE) == (25, 10, 30, 20)


@pytest.mark.parametrize(
    "body", ["move(leg, 20, 0); rotate(leg, 90deg);", "rotate(leg, 90deg); move(leg, 20, 0);"]
)
def test_rotate_turns_all_but_the_first_and_last_about_where_the_first_is(counted, body):
    picture = counted(
        body + 'fade(leg, "yellow"); PAN;', "o,10,10\nk,30,10\nm,30,14\nz,6,10\nleg!00FF00=o,k,m,z"
    ).frame(1)
    assert box_of(picture, YELLOW, 0) == (26, 10, 30, 30)


def test_the_pose_applies_each_operation_once_in_the_order_of_first_running(counted):
    regions = "p,40,40\nq,50,40\nr,50,50\ns,40,50\na!00FF00=p,q,r,s"
    made = counted('repeat(8) { stretch(a, 20, 0); rotate(a, 180deg); fade(a, "yellow"); PAN; }', regions)
    assert box_of(made.frame(2), YELLOW, 70)[0] == 10


def test_an_operation_in_a_cycle_returns_to_rest_once_a_frame_has_shown_it(counted):
    made = counted(
        'loop(9) { move(a, 0, 20); paint(a, "background morph"); PAN; } PAN; paint(a, "morph"); PAN;'
    )
    assert [box_of(picture, RED)[1] for picture in frames(made)] == [20, 30, 20, 20, 10]


@pytest.mark.parametrize(
    "words", ["border morph background", "Morph,BORDER+background", " background|morph | border"]
)
def test_the_words_of_paint_act_in_one_order(counted, words):
    picture = counted(f'move(a, 0.5, 5.5); paint(a, "{words}"); PAN;').frame(1)
    assert [pixel(picture, 13, y) for y in (12, 15, 18)] == [GREEN, BLACK, RED]


def test_a_border_tapers_from_pen_width_to_pen_width(counted):
    picture = counted(
        'paint(r, "border"); PAN;', "a!8,4,40\nb!0,60,40\nc!0,60,62\nd!0,4,62\nr!FFFFFF=a,b,c,d"
    ).frame(1)
    widths = (128 - picture[30:50, :, 0].astype(float)).sum(axis=0) / 128
    assert widths[[18, 32, 46]] == near([8 * (60 - x - 0.5) / 56 for x in (18, 32, 46)], 0.1)


def test_concave_regions_morph_and_crossed_ones_fill_even_odd(counted):
    notched = "a,10,10\nb,30,10\nc,30,20\nd,20,12\ne,10,20\nr!00FF00=a,b,c,d,e"
    picture = counted('move(r, 0, 30); paint(r, "morph"); PAN;', notched).frame(1)
    assert [pixel(picture, x, 46) for x in (11, 20, 28)] == [RED, GREY, BLUE]
    tips = [
        (32 + 30 * math.sin(n * 4 * math.pi / 5), 32 - 30 * math.cos(n * 4 * math.pi / 5)) for n in range(5)
    ]
    star = "".join(f"p{n},{x},{y}\n" for n, (x, y) in enumerate(tips)) + "r!00FF00=p0,p1,p2,p3,p4"
    picture = counted('paint(r, "background"); PAN;', star).frame(1)
    assert [pixel(picture, 32, 32), pixel(picture, 32, 15)] == [GREY, GREEN]


def test_morphing_a_crossed_region_names_the_two_edges_but_a_pose_may_fold(counted):
    with pytest.raises(gaffe.ScriptError, match="`p`-`r` crosses its edge `q`-`s`"):
        counted('paint(bow, "morph"); PAN;')
    assert box_of(counted('stretch(a, -20, 0); paint(a, "background morph"); PAN;').frame(1), RED) == (
        0,
        10,
        10,
        20,
    )


def test_joins_show_no_seam_at_any_zoom(counted):
    regions = "p,11.3,11.2\nq,14.4,11.5\nr,13.6,14.1\ns,11.5,14.3\nt,18.2,11.1\nu,18.7,14.4\na!00FF00=p,q,r,s\nb!00FF00=q,t,u,r"
    paint = 'paint(a, "background morph"); paint(b, "background morph");'
    assert (
        counted(paint + "pan(10.7, 10.6, 3.7, 3.7, 10.7, 10.6, 3.7, 3.7);", regions).frame(1) == RED
    ).all()
    holes = counted(
        'paint(a, "background"); paint(b, "background"); pan(12, 12, 5, 1.5, 12, 12, 5, 1.5);', regions
    )
    assert (holes.frame(1) == GREEN).all()


def test_fade_has_the_opacity_of_its_motion(counted):
    made = counted('repeat(8) { fade(b, "#ff0000"); PAN; }')
    assert [pixel(picture, 25, 15) for picture in frames(made)] == near(
        [(255 * k / 4, 0, 255 - 255 * k / 4, 255) for k in (1, 2, 3, 4)], 1
    )


def test_fade_lays_a_picture_over_the_scenery_or_stretches_it_over_the_region(counted, tmp_path):
    picture = counted('fade(a, "noise.ppm"); fade(b, "dot.ppm"); PAN;').frame(1)
    assert (picture[10:20, 10:20, :3] == np.asarray(Image.open(tmp_path / "noise.ppm"))[10:20, 10:20]).all()
    assert box_of(picture, YELLOW, 0) == (20, 10, 30, 20)


def test_a_blit_slides_leaves_no_trail_and_stays(counted):
    made = counted('repeat(4) { blit("dot.ppm", 30, 40, 20, 10); PAN; } freeze();')
    assert [box_of(picture, YELLOW, 0) for picture in frames(made)] == [
        (40, 45, 44, 49),
        (50, 50, 54, 54),
        (50, 50, 54, 54),
    ]


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ('blit("dot.ppm", 12, 12, 0, 0); paint(a, "background morph");', YELLOW),
        ('blit("dot.ppm", 12, 12, 0, 0); blit("other.ppm", 12, 12, 0, 0);', CYAN),
        ('blit("dot.ppm", 12, 12, 0, 0, 0.5); blit("other.ppm", 12, 12, 0, 0);', YELLOW),
        (
            'thread() { pipe(2) { blit("other.ppm", 12, 12, 0, 0); } { blit("dot.ppm", 11, 11, 0, 0); } }',
            CYAN,
        ),
        ('paint(a, "morph"); paint(a, "background");', RED),
        ('fade(a, "yellow"); paint(a, "morph");', RED),
        ('paint(a, "morph"); fade(a, "yellow");', YELLOW),
        ('paint(a, "morph"); fade(a, "yellow"); paint(a, "morph");', RED),
    ],
)
def test_the_order_of_marks(counted, body, top):
    assert pixel(counted(body + "PAN;").frame(1), 13, 13) == top


@pytest.mark.parametrize(
    ("first", "second", "dots"),
    [
        ('blit("dot.ppm", 0, 30, 20, 0);', 'blit("./dot.ppm", 20, 30, 0, 20);', 1),
        ('blit("dot.ppm", 0, 30, 20, 0);', 'blit("dot.ppm", 0, 30, 0, 20);', 2),
        ('cycle(3) { blit("dot.ppm", 0, 30, 20, 0); }', 'blit("dot.ppm", 0, 30, 0, 20);', 1),
        ('blit("dot.ppm", 0, 30, 20, 0);', 'blit("other.ppm", 20, 30, 0, 20);', 1),
    ],
)
def test_a_blit_replaces_the_one_that_it_carries_on(counted, first, second, dots):
    picture = counted(f"{first} PAN; {second} PAN;").frame(2)
    assert (picture == YELLOW).all(axis=2).sum() == 16 * dots


def test_marks_end_at_the_scenerys_edge(counted):
    assert box_of(
        counted('blit("dot.ppm", 62, 0, 0, 0); pan(32, 0, 64, 64, 32, 0, 64, 64);').frame(1), YELLOW
    ) == (30, 0, 32, 4)


def test_a_mark_keeps_the_shape_that_it_was_painted_in(counted):
    made = counted(
        'move(a, 0, 20); paint(a, "background morph"); move(a, 0, 20); PAN; paint(a, "morph"); PAN;'
    )
    assert [box_of(picture, RED) for picture in frames(made)] == [(10, 30, 20, 40), (10, 50, 20, 60)]


def test_frames_are_the_same_in_any_order(counted):
    made = counted(
        'loop(28) { rotate(a, 1); paint(a, "background morph border"); blit("dot.ppm", 0, 0, 33, 7); PAN; }'
    )
    forward = frames(made)
    assert all((made.frame(number) == forward[number - 1]).all() for number in (7, 2, 2, 5, 1))


def test_a_real_drawing_swings_its_leg_and_leaves_the_rest_alone(shared_data, tmp_path):
    (tmp_path / "leg.lm").write_text(
        "hip,292,425\nk,320,520\nheel,385,595\ntoe,500,590\nshin,455,430\nflank,385,365\nleg!FEFEFE=hip,k,heel,toe,shin,flank"
    )
    (tmp_path / "texture.png").write_bytes((shared_data / "drawings/char1/texture.png").read_bytes())
    head = 'scenery = "texture.png"; scenery.regions = "leg.lm";'
    pan = "pan(0, 0, 508, 602, 0, 0, 508, 602);"
    rest, swung = frames(
        gaffe.loads(
            head
            + f'anime("a", 508, 602) {{ {pan} rotate(leg, -0.3); paint(leg, "background morph"); {pan} }}',
            tmp_path,
        )
    )
    assert (rest[:280] == swung[:280]).all() and (rest[:, :285] == swung[:, :285]).all()
    turned = (411 - 292 + (530 - 425) * 1j) * np.exp(-0.3j) + 292 + 425j
    assert swung[round(turned.imag), round(turned.real)] == near(rest[530, 411], 25)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=3, max_size=8))
def test_a_morphs_mesh_covers_its_region_and_moves_rigidly_with_it(places):
    polygon = tuple(complex(10 * x + 0.3, 7 * y) for x, y in places)
    assume(crossing_edges(polygon) is None)
    mesh, corners = morph_mesh(polygon), np.array([(each.real, each.imag) for each in polygon])
    points, triangles = mesh.points(corners) @ (1, 1j), mesh.triangles
    coarse = sum(abs(doubled_area([polygon[n] for n in each])) for each in triangulate(polygon))
    assert sum(abs(doubled_area(points[each].tolist())) for each in triangles) == pytest.approx(
        coarse, abs=1e-3
    )
    assert mesh.points(corners @ [[0, 1], [-1, 0]] + (5, 0)) @ (1, 1j) == pytest.approx(points * 1j + 5)


def test_a_region_of_many_points_takes_memory_in_proportion():
    polygon = (100 * np.exp(2j * np.pi * np.arange(5000) / 5000)).tolist()
    tracemalloc.start()
    morph_mesh(tuple(polygon))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 5000**2 / 2  # Half of one table of all points against all.
    assert crossing_edges(tuple(polygon)) is None
    polygon[100] = -2 * polygon[100]
    assert crossing_edges(tuple(polygon)) in [(99, edge) for edge in range(2590, 2610)]
