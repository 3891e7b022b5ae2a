"""Small sprites take a path of their own through the compositor."""

import numpy as np
import pytest
from raster.raster_kit import noise, place

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._base.geometry import Matrix
from gaffe._layup.items import Blend, Layup, Sprites
from gaffe._raster import draw
from gaffe._raster.dabs import MOST_SIDE


@pytest.mark.parametrize("blend", list(Blend))
@pytest.mark.parametrize("scale", [1.7, 1, 0.57, 0.55 + 0.3j, 0.28])
def test_a_small_sprite_equals_the_middle_of_a_large_one(blend, scale):
    small = noise(32, 32).pixels
    small[:8] = small[-8:] = small[:, :8] = small[:, -8:] = 0
    matrix, pad = place(22.3 + 3.6j, scale, 25), 8 * MOST_SIDE

    def drawn(pixels, matrix):
        sprites = Sprites((Bitmap(pixels),), np.array([matrix]), np.array([[0.9, 0.4, 0.6, 0.7]]), blend)
        return draw(Layup((45, 40), Color(0.2, 0.5, 0.7, 1), (sprites,))).astype(int)

    large = np.pad(small, ((pad, pad), (pad, pad), (0, 0)))
    expected = drawn(large, matrix @ Matrix.placing(-pad * (1 + 1j)))
    assert np.ptp(expected[..., :3], axis=(0, 1)).any()
    assert np.abs(drawn(small, matrix) - expected).max() <= 2
