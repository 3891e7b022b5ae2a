"""Regions of colour `auto`. The truth is the ground that the limb was drawn on."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from support import BLUE, RED, box_of, errors, film, flat, pixel, save, script

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.regions import Point, Region
from gaffe._rig.inpainting.clean_plates import CleanPlates
from gaffe._rig.regions.polygons import coverage

SIZE = 200, 160
Y, X = np.mgrid[:160, :200]
POINTS = "a,80,20\nb,76.5,80\nc,70,140\nd,104,140\ne,110.5,80\nf,112,20\n"
LEG = POINTS + "leg!Auto=a,b,c,d,e,f"
HALVES = POINTS + "thigh!auto=a,b,e,f\nshin!AUTO=b,c,d,e"
THIGH, SHIN = [(80, 20), (76.5, 80), (110.5, 80), (112, 20)], [(76.5, 80), (70, 140), (104, 140), (110.5, 80)]


def mix(first, second, share):
    share = np.clip(share, 0, 1)[..., None]
    return np.array(first) * (1 - share) + np.array(second) * share


SKY = mix((70, 130, 220), (230, 220, 200), (Y + X / 2) / 260)
GROUNDS = {
    "gradient": SKY,
    "horizon": mix(SKY, (60, 140, 60), Y - 99),
    "slope": mix(SKY, (60, 140, 60), Y - 70 - 0.31 * X),
    "band": mix(SKY, (200, 30, 30), 8 - abs(Y - 60)),
    "stripes": mix((220, 60, 60), (250, 240, 220), np.sin((X + 2 * Y) / 9) * 4 + 0.5),
    "fence": mix((120, 80, 40), (200, 220, 250), X // 8 % 2),
    "checks": mix((90, 90, 140), (230, 220, 180), (X // 10 + Y // 10) % 2),
}


def draw(folder, ground, regions, outline=0):
    figure = Image.new("RGBA", (800, 640))
    pen = ImageDraw.Draw(figure)
    for corners, color in ((THIGH, RED), (SHIN, BLUE)):
        corners = [(4 * x, 4 * y) for x, y in corners]
        pen.polygon(corners, color)
        if outline:
            pen.line(corners + corners[:2], "black", 8 * outline, "curve")
    picture = Image.fromarray(ground.astype(np.uint8)).convert("RGBA")
    picture.alpha_composite(figure.reduce(4))
    picture.save(folder / "s.png")
    (folder / "s.lm").write_text(regions)
    return np.asarray(picture)


def shot(folder, members, scenery="s.png", size=SIZE):
    made = film(members, f'scenery = "{scenery}"; scenery.regions = "s.lm";', size, folder)
    return made.frame(len(made))


@pytest.mark.parametrize("outline", [0, 3])
@pytest.mark.parametrize("name", GROUNDS)
def test_the_ground_carries_on_across_the_hole(tmp_path, name, outline):
    draw(tmp_path, GROUNDS[name], LEG, outline)
    misses = np.abs(shot(tmp_path, 'paint(leg, "background"); nop(1f);')[..., :3] - GROUNDS[name]).max(axis=2)
    assert misses[15:145, 65:117].mean() < 4
    assert misses.max() < (4 if name == "gradient" else 80)


def test_counted_and_timed_scripts_fill_alike(tmp_path):
    before = draw(tmp_path, SKY, LEG)
    counted = shot(
        tmp_path, 'move(leg, 60, 0); paint(leg, "background morph"); pan(0,0,200,160,0,0,200,160);'
    )
    assert np.array_equal(counted, shot(tmp_path, "move(leg, 60, 0, over: 1f); nop(1f);"))
    assert box_of(counted, BLUE)[0] == box_of(before, BLUE)[0] + 60
    assert np.array_equal(counted[:, :64], before[:, :64])


def test_a_neighbour_neither_leaks_nor_is_erased(tmp_path):
    before = draw(tmp_path, SKY, HALVES)
    picture = shot(tmp_path, 'paint(shin, "background"); nop(1f);')
    assert np.array_equal(picture[:80], before[:80])
    assert np.abs(picture[82:, :, :3] - SKY[82:]).max() < 4


def test_neighbours_leave_no_seam_under_a_zoom(tmp_path):
    draw(tmp_path, flat(*SIZE, (9, 200, 90)), HALVES, outline=2)
    members = 'paint(shin, "background"); paint(thigh, "background"); pan(50.3,50,90,70,50.3,50,90,70);'
    assert (shot(tmp_path, members) == (9, 200, 90, 255)).all()


def test_the_body_that_a_limb_joins_is_kept_and_does_not_run(tmp_path):
    ground = mix(SKY, (250, 140, 0), (Y < 20) & (abs(X - 96) < 40))
    draw(tmp_path, ground, LEG)
    assert (
        np.abs(shot(tmp_path, 'paint(leg, "background"); nop(1f);')[..., :3] - ground)[
            np.r_[:19, 24:160]
        ].max()
        < 12
    )


def test_a_region_inside_another_is_filled_from_that_one(tmp_path):
    draw(tmp_path, SKY, LEG + "\np,90,40\nq,100,40\nr,95,60\nspot!auto=p,q,r")
    assert pixel(shot(tmp_path, 'paint(spot, "background"); nop(1f);'), 95, 45) == RED


def test_grain_carries_on(tmp_path):
    draw(tmp_path, 180 + np.random.default_rng(1).normal(0, 5, (160, 200, 1)).repeat(3, 2), LEG)
    assert 4 < shot(tmp_path, 'paint(leg, "background"); nop(1f);')[30:130, 82:102, 0].std() < 6.5


@pytest.mark.parametrize("ground", ["#00f", "none"])
def test_a_drawing_is_filled_and_stays_sharp(tmp_path, ground):
    (tmp_path / "s.lm").write_text(LEG)
    (tmp_path / "s.svg").write_text(
        f'<svg width="200" height="160"><rect width="200" height="160" fill="{ground}"/><rect width="10" height="10"/>'
        '<path d="M80 20 76.5 80 70 140H104L110.5 80 112 20Z" fill="red" stroke="red"/></svg>'
    )
    picture = shot(tmp_path, 'paint(leg, "background"); nop(1f);', "s.svg")
    assert np.ptp(picture[12:].reshape(-1, 4), axis=0).max() <= 1
    close = shot(tmp_path, 'paint(leg, "background"); pan(8,8,5,4,8,8,5,4);', "s.svg")
    assert box_of(close, (0, 0, 0, 255)) == (0, 0, 80, 80)


def test_a_region_over_the_whole_scenery_is_refused(tmp_path):
    save(tmp_path / "s.png", flat(20, 20, RED))
    (tmp_path / "s.lm").write_text("a,-1,-1\nb,99,-1\nc,-1,99\nall!auto=a,b,c")
    text = script('paint(all, "background"); nop(1f);', 'scenery = "s.png"; scenery.regions = "s.lm";')
    (error,) = errors(text, tmp_path)
    assert "no scenery around it" in error.message and error.line == 4


CORNERS = st.lists(st.builds(complex, st.floats(-20, 60), st.floats(-20, 60)), min_size=3, max_size=6)


@given(st.lists(CORNERS, min_size=1, max_size=3), st.sampled_from([(1, 1), (40, 1), (2, 40), (40, 30)]))
def test_any_regions_on_a_plain_ground_leave_it_plain(shapes, size):
    regions = [Region("r", None, tuple(Point("p", at, 1, None) for at in shape), None) for shape in shapes]
    ground = flat(*size, (40, 80, 120, 200))
    try:
        plate = CleanPlates(Bitmap(ground), complex(*size), regions).without(frozenset(regions[:2]))
    except Fault as fault:
        assert "no scenery around it" in fault.message
    else:
        assert np.array_equal(plate.pixels, ground)


def test_coverage_adds_up_to_the_area():
    assert coverage(np.array([1.5 + 1j, 9.25 + 1j, 4 + 9j]), 10, 10).sum() == pytest.approx(7.75 * 8 / 2)
