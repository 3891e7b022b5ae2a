"""A large picture at rest is sampled once, and its frames keep their bytes."""

from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from raster.raster_kit import frame, noise, place, sprite

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._display.items import Blend, Group, Sprites
from gaffe._raster import resting, sprites


def scenery():
    """Detail, flat colour, translucent colour and clear ground."""
    pixels = noise(400, 400).pixels
    pixels[:100], pixels[100:200], pixels[200:300, :250] = (200, 9, 9, 255), (9, 60, 9, 99), 0
    return Bitmap(pixels)


@given(
    st.sampled_from(Blend),
    st.sampled_from([0, 90]) | st.floats(0, 360),
    st.sampled_from([1, 0.6, 1.3]),
    st.sampled_from([1, 0.5]),
    st.booleans(),
    st.sampled_from([0, 20]),
)
def test_a_frame_does_not_depend_on_those_before_it(blend, degrees, scale, opacity, tiled, sigma):
    still = place(60.3 + 50j, scale, degrees) @ place(-200 - 200j)
    ground, ball = scenery(), noise(9, 9)

    def drawn(step, ground):
        matrices = np.array([place(9 * step + 40j), still, place(9 * step + 60j)])
        batch = Sprites((ball, ground, ball), matrices, np.full((3, 4), float(opacity)), blend, tile_x=tiled)
        item = Group((batch,), sigma) if sigma else batch
        return frame(item, size=(121, 103), background=Color(0.2, 0.5, 0.3, 1))

    assert all((drawn(step, ground) == drawn(step, Bitmap(ground.pixels))).all() for step in range(5))


def test_it_is_sampled_only_for_its_first_frames():
    ground = scenery()
    with mock.patch.object(sprites.kernels, "draw", wraps=sprites.kernels.draw) as sampling:
        for _ in range(3):
            frame(sprite(ground))
        sampling.reset_mock()
        frame(sprite(ground))
        assert not sampling.called
        frame(sprite(ground, place(0.5)))
        assert sampling.called


def test_what_is_kept_is_bounded(monkeypatch):
    monkeypatch.setattr(resting, "_MOST_BYTES", 250)
    kept = resting.RestingPictures()
    for key in "aaabbbccc":
        kept.get(key, lambda: np.zeros(100, np.uint8))
    assert [kept.get(key, None) is not None for key in "cba"] == [True, True, False]
