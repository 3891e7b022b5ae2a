"""Python arguments of the wrong type name themselves."""

from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from support import BALL, film, probe, script

import gaffe

MOVING = "move(ball, 50, 0, over: 2s);"


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda made: made.at("1s"), "`seconds` is a number of seconds, such as 1.5, not '1s'"),
        (lambda made: made.at(None), "`seconds`"),
        (lambda made: made.at(True), "`seconds`"),
        (lambda made: made.frame("1"), "`number`"),
        (lambda made: made.render(3), "`path`"),
        (lambda made: made.render(b"a.mp4"), "`path`"),
        *(
            (lambda made, name=name: made.render("a.mp4", **{name: "1"}), f"`{name}`")
            for name in ["at", "start", "end", "length", "scale", "fps", "transparent", "motion_blur", "jobs", "crf", "atlas", "cache"]
        ),
        (lambda made: made.render("a.mp4", preset=1), "`preset`"),
        (lambda made: gaffe.load(None), "`path`"),
        (lambda made: gaffe.load("a.g", root=True), "`root`"),
        (lambda made: gaffe.load("a.g", ["name=Ada"]), "`params`"),
        (lambda made: gaffe.loads(Path("a.g")), "`load` takes a path"),
        (lambda made: gaffe.loads(script(MOVING), {"name": "Ada"}), "`folder`"),
        (lambda made: gaffe.loads(script(MOVING), params={1: 2}), "`params`"),
        (lambda made: gaffe.loads(script(MOVING), params={"name": None}), r"`params\['name'\]`"),
        (lambda made: made.start().advance("1s"), "`seconds`"),
        (lambda made: made.start().get(1), "`expression`"),
        (lambda made: made.start().set(None, x=1), "`target`"),
    ],
)  # fmt: skip
def test_a_wrong_type_is_named_before_anything_is_written(call, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TypeError, match=said):
        call(film(MOVING))
    assert not list(tmp_path.iterdir())


def test_any_kind_of_number_will_do():
    made = film(MOVING)
    for second in (1, Fraction(1), Decimal(1), np.int64(1), np.float32(1)):
        assert (made.at(second) == made.frame(np.int64(25))).all()


def test_a_param_may_be_a_path_or_an_array():
    made = film(
        MOVING, f'{BALL} param art = "a"; param spot = (0, 0);', art=Path("b.png"), spot=np.array([1, 2])
    )
    assert (probe(made, "art", 0), probe(made, "spot", 0)) == ("b.png", [1, 2])


@pytest.mark.parametrize("change", [{"fill": (255, 0, 0)}, {"x": float("nan")}, {"x": object()}])
def test_a_value_that_no_script_could_hold_is_a_wrong_argument(change):
    show = gaffe.loads('circle ball(3); anime("a", 8, 8) { nop(1s); }').start()
    with pytest.raises(ValueError, match=r"`ball\.\w+` takes "):
        show.set("ball", **change)
