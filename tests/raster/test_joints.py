"""Pictures that meet edge to edge leave no seam."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from raster.raster_kit import BLUE, differ, frame, noise, place, plain, sprite
from support import film, save

from gaffe._display.items import Blend, Group

RED, GREEN = (255, 0, 0, 255), (0, 255, 0, 255)


def test_the_pixel_that_two_share_is_half_of_each():
    pixels = frame(
        sprite(plain(10, 40, RED), place(0.5)), sprite(plain(10, 40, GREEN), place(10.5)), background=BLUE
    )
    assert differ(pixels[:, 10], (127.5, 127.5, 0, 255)) <= 1
    assert differ(pixels[:, 20], (0, 127.5, 127.5, 255)) <= 1


@given(
    st.complex_numbers(max_magnitude=3),
    st.floats(0.6, 2),
    st.sampled_from([0, 90]) | st.floats(0, 360),
    st.sampled_from([1.0, 0.5]),
    st.sampled_from([Blend.NORMAL, Blend.MULTIPLY]),
    st.permutations(list(product(range(3), repeat=2))),
)
def test_tiles_in_any_order_equal_the_one_picture_that_they_make(
    offset, scale, degrees, opacity, blend, order
):
    matrix = place(24 + 20j + offset, scale, degrees) @ place(-12 - 12j)
    options, under = {"tint": (opacity,) * 4, "blend": blend}, sprite(noise(48, 40, opaque=True))
    tiles = [sprite(plain(8, 8, RED), matrix @ place(8 * complex(*at)), **options) for at in order]
    whole = frame(under, sprite(plain(24, 24, RED), matrix, **options))
    # Where a turned outline crosses a joint, each tile's coverage is only an estimate.
    assert differ(frame(under, *tiles), whole) <= (3 if degrees % 90 == 0 else 5)


def test_what_is_drawn_between_two_neighbours_keeps_its_place():
    left, right = (sprite(plain(20, 40, RED), place(x)) for x in (0.5, 20.5))
    on_left, under_right = (sprite(plain(4, 4, GREEN), place(at)) for at in (5 + 5j, 30 + 5j))
    pixels = frame(left, on_left, right, background=BLUE)
    assert differ(pixels[:, 20], RED) <= 1 and differ(pixels[6, 6], GREEN) == 0
    assert differ(frame(left, under_right, right)[6, 31], RED) == 0


def test_a_second_layer_of_tiles_covers_the_first():
    layers = [sprite(plain(4, 40, color), place(0.5 + 4 * n)) for color in (RED, GREEN) for n in range(11)]
    assert differ(frame(*layers)[:, 1:44], GREEN) <= 1


@pytest.mark.parametrize("sigma", [0, 1])
def test_tiled_strips_meet(sigma):
    strips = tuple(sprite(plain(7, 30, RED), place(y * 1j), tile_x=True) for y in (-9.5, 20.5))
    assert differ(frame(Group(strips, sigma), background=BLUE), RED) <= 1


def test_a_real_gap_stays():
    pixels = frame(*(sprite(plain(10, 40, RED), place(x)) for x in (0, 10.5)), background=BLUE)
    assert differ(pixels[:, 10], (127.5, 0, 127.5, 255)) <= 1


@pytest.mark.parametrize("name", ["a.png", "a.svg"])
def test_in_a_script_under_a_moving_camera(tmp_path, name):
    save(tmp_path / "a.png", np.full((300, 150, 4), RED))
    (tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="150" height="300"><rect width="150" height="300" fill="red"/></svg>'
    )
    head = f'background = "blue"; sprite a("{name}", at: (25.5, 100)); sprite b("{name}", at: (175.5, 100));'
    made = film("to(camera, zoom: 7, x: 97, over: 1s);", head, folder=tmp_path)
    assert all(differ(made.frame(number), RED) <= 1 for number in range(1, 24, 2))
