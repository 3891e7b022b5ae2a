import pytest
from support import BLUE, RED, box_of, errors, film, flat, marked, near, probe, save, script

FEET = "joint hip(30, 40) { joint left_foot(36, 68); joint right_foot(32, 68); }"


@pytest.fixture
def folder(tmp_path):
    """The figure is 20 × 40, off the middle of its sheet."""
    for name, ground in {"clear": (0, 0, 0, 0), "paper": (255, 255, 255, 255)}.items():
        sheet = flat(100, 90, ground)
        sheet[30:70, 20:40] = RED
        save(tmp_path / f"{name}.png", sheet)
    return tmp_path


@pytest.mark.parametrize("name", ["clear", "paper"])
@pytest.mark.parametrize(("more", "box"), [("", (80, 70, 120, 150)), (", scale: 0.5", (90, 110, 110, 150))])
def test_the_figure_is_that_high_and_stands_on_its_place(folder, name, more, box):
    made = film("nop(1s);", f'puppet p("{name}.png", height: 80, at: (100, 150){more});', folder=folder)
    assert box_of(made.frame(1), RED, within=127) == near(box, 1)


def test_the_pivot_is_between_the_feet_and_joints_keep_the_pictures_pixels(folder):
    head = f'puppet p("clear.png", height: 80, at: (100, 150)) {{ {FEET} }}'
    made = film("to(p, scale: 2, over: 1s);", head, folder=folder)
    assert probe(made, "p.pivot", 0) == near((34, 70))
    assert probe(made, "p.scale", 0, 1) == near([(1, 1), (2, 2)])
    assert probe(made, "left_foot.world", 0, 1) == near([(104, 146), (108, 142)])


def test_it_keeps_its_height_when_it_is_attached(folder):
    head = (
        'puppet p("clear.png", height: 80, at: (100, 150)); group g(scale: 3) { circle c(1, fill: "blue"); }'
    )
    made = film("attach(p, g); nop(1s);", head, folder=folder)
    assert box_of(made.frame(2), RED, within=127) == near((80, 70, 120, 150), 1)
    assert box_of(made.frame(2), BLUE)


def test_a_height_needs_a_picture():
    (error,) = errors(script("nop(1s);", "puppet p(height: 80);"))
    assert (error.message, marked(error)) == ("a height needs a picture to measure", "80")
