from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from raster.raster_kit import differ, frame, place, sprite

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._base.geometry import Matrix
from gaffe._layup.items import Blend
from gaffe._raster import mipmaps
from gaffe._raster.hulls import hull_of

SIDES, SHARES = st.integers(1, 300), st.floats(0, 1, exclude_max=True)
SCALES = st.sampled_from([1, 1, -1, 0.66, 0.6, 0.3, 0.13, 0.03, 2.5, 11])


def test_the_hull_of_one_texel_is_its_square():
    picture = np.zeros((9, 9), np.uint32)
    picture[5, 2] = 1
    x, y = np.array([2, 3, 2, 3]), np.array([5, 5, 6, 6])
    reaches = [x, y, x + y, x - y, 2 * x + y, x + 2 * y, 2 * x - y, x - 2 * y]
    assert hull_of(picture).tolist() == [end(each) for each in reaches for end in (min, max)]


@settings(max_examples=200)
@given(
    size=st.tuples(SIDES, SIDES),
    spots=st.lists(st.tuples(SHARES, SHARES), max_size=3),
    scale=st.tuples(SCALES, SCALES),
    degrees=st.sampled_from([0, 45, 90]) | st.floats(0, 360),
    options=st.fixed_dictionaries(
        {"blend": st.sampled_from(Blend)},
        optional=dict.fromkeys(["tile_x", "tile_y", "pixelated"], st.just(True)),
    ),
)
def test_nothing_that_shows_is_left_out(size, spots, scale, degrees, options):
    pixels = np.zeros((*size[::-1], 4), np.uint8)
    first = 0j
    for x, y in (np.reshape(spots, (-1, 2)) * size).astype(int):
        pixels[y : y + 9, x : x + 9], first = 255, complex(x, y)
    matrix = place(100.3 + 99.6j, 1, degrees) @ Matrix.placing(0j, complex(*scale)) @ place(-first)

    def drawn():
        batch = sprite(Bitmap(pixels), matrix, **options)
        return frame(batch, size=(200, 200), background=Color(0.1, 0.3, 0.2, 1))

    with mock.patch.object(mipmaps, "hull_of", lambda _: None):
        whole = drawn()
    # Rows start elsewhere, so a weight may round the other way.
    assert differ(drawn(), whole) <= 1
