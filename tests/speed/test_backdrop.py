from fractions import Fraction

import numpy as np
import pytest
from render.fake_reels import noise
from support import film, save

from gaffe._display.reel import Lens
from gaffe._raster import draw
from gaffe._render.backdrop import split_backdrop

STILL = "for i in 0..5 {{ {} at: (9 * i, 20), angle: i, opacity: 0.7); }}"
KINDS = ['sprite {}("p.png",', 'rect {}(20, fill: "red",']


def display_lists_of(head):
    save("p.png", noise(1, (16, 16)))
    reel = film("nop(1s);", head, (48, 40))._production.reel
    return [reel.display_list(Fraction(step, 4), Lens((48, 40))) for step in range(4)]


@pytest.mark.parametrize("moving", KINDS)
@pytest.mark.parametrize("still", KINDS)
def test_the_still_things_are_split_off_and_the_pixels_stay(still, moving):
    mover, top = moving.format("m") + " at: (time / 1s * 30, 20));", still.format("t") + " at: (9, 9));"
    display_lists = display_lists_of(STILL.format(still.format("s")) + mover + top)
    backdrop, rests = split_backdrop(display_lists)
    assert [len(item.tints) for item in backdrop.items] == [5]
    for whole, rest in zip(display_lists, rests, strict=True):
        assert np.array_equal(draw(rest, draw(backdrop)), draw(whole))


def test_nothing_is_split_off_over_a_thing_that_moves():
    assert split_backdrop(display_lists_of("circle m(5, at: (time / 1s * 30, 20)); circle s(5);")) is None


def test_pictures_that_meet_are_not_parted():
    tiles = 'sprite a("p.png", at: (8.5, 9)); sprite m("p.png", at: (time / 1s * 30, 30)); sprite b("p.png", at: (24.5, 9));'
    display_lists = display_lists_of("circle ground(90);" + tiles)
    backdrop, rests = split_backdrop(display_lists)
    assert len(backdrop.items) == 1
    for whole, rest in zip(display_lists, rests, strict=True):
        assert np.array_equal(draw(rest, draw(backdrop)), draw(whole))
