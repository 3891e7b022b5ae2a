import tracemalloc

import numpy as np
import pytest
from raster.raster_kit import (
    BLUE,
    HALF,
    RED,
    alpha,
    box,
    differ,
    frame,
    gaussian,
    noise,
    place,
    plain,
    sprite,
)

from gaffe._base.color import BLACK, WHITE, Color
from gaffe._display.items import Blend, DisplayList, Group, Halo, Inset, Mesh

FORMULAS = {
    Blend.NORMAL: lambda s, d: s + d * (1 - s[..., 3:]),
    Blend.ADD: lambda s, d: np.minimum(s + d, 1),
    Blend.MULTIPLY: lambda s, d: s * d + s * (1 - d[..., 3:]) + d * (1 - s[..., 3:]),
    Blend.SCREEN: lambda s, d: s + d - s * d,
}


@pytest.mark.parametrize("blend", Blend)
def test_blends(blend):
    under, over, color, size = noise(45, 40), noise(45, 40, seed=1), Color(0.2, 0.4, 0.6, 0.8), (45, 40)
    for item, source in (
        (sprite(over, blend=blend), over.pixels / 255),
        (Group((sprite(over),), blend=blend), over.pixels / 255),
        (box(0, 45 + 40j, color, blend=blend), np.array(color)),
    ):
        assert (
            differ(frame(sprite(under), item, size=size), FORMULAS[blend](source, under.pixels / 255) * 255)
            < 0.51
        )


def test_a_group_fades_as_one():
    found = frame(Group((box(0, 20 + 20j, RED), box(10, 20 + 20j, BLUE)), tint=HALF))
    assert found[5, [5, 15, 35]].tolist() == [[128, 0, 0, 128], [0, 0, 128, 128], [0] * 4]


def test_a_plain_group_cuts_nothing_off():
    corners = np.array([(3.5, 30.2), (17.7, 28.1), (9, 38.6)])
    for item in (
        sprite(noise(9, 9), place(20.4 + 3.3j, 1.5, 30)),
        sprite(noise(9, 9), place(3.5j), tile_x=True),
        box(30.5 + 20.5j, 30 + 7j),
        Mesh(noise(48, 40), corners, corners, np.array([(0, 1, 2)], np.int32)),
        Inset(DisplayList((5, 5), RED), -2, 7),
    ):
        assert differ(frame(Group((Group((item,)),))), frame(item)) <= 1


@pytest.mark.parametrize("sigma", [1.5, 4, 15.9, 16.1, 40])
def test_blur_is_gaussian_and_comes_in_from_outside(sigma):
    whole = np.zeros((300, 300))
    whole[100:140, 50:99] = whole[120:135, 130:145] = 255
    found = alpha(Group((box(-50, 49 + 40j), box(30 + 20j, 15 + 15j)), sigma=sigma))
    assert differ(found, gaussian(whole, sigma)[100:140, 100:148]) < 6


@pytest.mark.parametrize("sigma", [0.2, 0.5, 1, 1.41, 1.42, 3])
def test_blur_has_exactly_its_variance(sigma):
    edge = alpha(Group((box(24 - 99j, 200 + 200j),), sigma=sigma))[20]
    assert np.average((np.arange(1, 48) - 24) ** 2, weights=np.diff(edge)) == pytest.approx(
        sigma**2, rel=0.04, abs=0.01
    )


@pytest.mark.parametrize("sigma", [0, 2**0.5, 16, 32])
def test_blur_does_not_jump_as_it_grows(sigma):
    content = (box(5.3 + 5.6j, 21 + 60j),)
    assert differ(*(frame(Group(content, sigma=sigma + more)) for more in (0, 0.001))) <= 2


@pytest.mark.parametrize(("sigma", "offset"), [(3, 0j), (1e4, 0j), (1e9, 0j), (3, 1e9 + 1e9j)])
def test_endless_content_blurs_evenly_in_little_memory(sigma, offset):
    endless = (sprite(plain(4, 4, (100, 0, 0, 100)), tile_x=True, tile_y=True),)
    frame(Group(endless, 20))
    tracemalloc.start()
    found = frame(Group(endless, sigma, halos=(Halo(offset, sigma, None),)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert differ(found, np.array([1, 0, 0, 1]) * (100 + 100 * 155 / 255)) < 1
    assert peak < 4_000_000


def test_clip_comes_after_blur():
    content = (box(10 + 10j, 20 + 20j),)
    mask = np.zeros((40, 48))
    mask[:, :20] = 128 / 255
    expected = alpha(Group(content, sigma=3)) * mask
    assert differ(alpha(Group(content, sigma=3, clip=(box(0, 20 + 40j, HALF),))), expected) < 0.51
    assert not alpha(Group(content, clip=())).any()


def test_light_multiplies_colours_only():
    picture, lamp = noise(48, 40), noise(30, 40, seed=1)
    light = np.zeros((40, 48, 4))
    light[:, :30] = lamp.pixels / 128
    light[..., 3] = 1
    expected = np.minimum(picture.pixels * light, picture.pixels[..., 3:])
    assert differ(frame(Group((sprite(picture),), light=(sprite(lamp),))), expected) < 0.51


@pytest.mark.parametrize("distance", [60, 100_000])
@pytest.mark.parametrize("sigma", [2, 20])
def test_content_off_the_frame_casts_its_shadow_into_it(distance, sigma):
    whole = np.zeros((40, 48, 4))
    whole[10:30, 10:30] = (0, 0, 255, 255)
    found = frame(
        Group((box(10 - distance + 10j, 20 + 20j, RED),), halos=(Halo(complex(distance), sigma, BLUE),))
    )
    assert differ(found, gaussian(whole, sigma)) < 6


def test_a_halo_moves_by_parts_of_a_pixel_and_lies_under():
    found = frame(Group((box(0, 10 + 10j, RED),), halos=(Halo(5.25 + 0j, 0, BLACK),)))
    assert found[5, [7, 12, 15, 16]].tolist() == [[255, 0, 0, 255], [0, 0, 0, 255], [0, 0, 0, 64], [0] * 4]


def test_a_glow_has_its_own_colours_times_gain():
    orange, whole = Color(1, 0.4, 0, 1), np.zeros((40, 48))
    whole[10:30, 10:30] = 1
    found = frame(Group((box(10 - 90j, 20 + 20j, orange),), halos=(Halo(100j, 3, None, 2),)))
    assert differ(found, np.minimum(2 * gaussian(whole, 3), 1)[..., None] * orange * 255) < 8


def test_halos_follow_the_clip_and_take_the_tint():
    group = Group((box(0, 48 + 40j),), clip=(box(0, 10 + 10j),), halos=(Halo(20 + 0j, 0, RED),), tint=HALF)
    assert frame(group)[5, [5, 15, 25, 35]].tolist() == [[128] * 4, [0] * 4, [128, 0, 0, 128], [0] * 4]


def test_groups_nest_a_hundred_deep():
    item = box(0, 10 + 10j)
    for _ in range(100):
        item = Group((item,), halos=(Halo(0j, 0, BLACK),))
    assert alpha(item).sum() == 100 * 255


def test_an_inset_is_drawn_by_itself():
    inner = DisplayList((10, 10), BLUE, (box(5 - 9j, 99 + 99j, RED, blend=Blend.ADD),))
    expected = np.full((40, 48, 4), 255)
    expected[:7, 20:25], expected[:7, 25:30] = (0, 0, 255, 255), (255, 0, 255, 255)
    assert differ(frame(Inset(inner, 20, -3), background=WHITE), expected) == 0
