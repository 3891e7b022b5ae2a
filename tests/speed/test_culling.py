from fractions import Fraction

import pytest
from support import RED, film, flat, save

from gaffe._display.digest import digest
from gaffe._display.reel import Lens
from gaffe._stage.compose import composer as painter


@pytest.mark.parametrize(
    ("cover", "hides"),
    [
        ('rect c(200, fill: "teal"', True),
        ('rect c(300, angle: 1, fill: linear(["red", "blue"])', True),
        ('sprite c("opaque.png", size: 200', True),
        ('rect c(199.5, fill: "teal"', False),
        ('rect c(200, angle: 0.1, fill: "teal"', False),
        ('rect c(200, corner: 9, fill: "teal"', False),
        ('rect c(200, fill: "teal", opacity: 0.99', False),
        ('rect c(200, fill: "teal", blend: multiply', False),
        ('sprite c("holed.png", size: 200', False),
    ],
)
def test_only_what_cannot_be_seen_is_left_out(tmp_path, monkeypatch, cover, hides):
    picture = flat(8, 8, RED)
    save(tmp_path / "opaque.png", picture)
    picture[3, 3, 3] = 254
    save(tmp_path / "holed.png", picture)
    made = film(
        "nop(1s);",
        f"circle under(150, at: (time / 1s * 50, 0)); {cover}, at: (100, 100)); circle above(9);",
        folder=tmp_path,
    )
    first, second = (
        digest(made._production.reel.display_list(Fraction(time), Lens((200, 200)))) for time in (0, 1)
    )
    assert (first == second) == hides
    culled = made.at(1)
    monkeypatch.setattr(painter, "without_hidden", lambda display_list: display_list)
    assert (made.at(1) == culled).all()
