import av
import numpy as np
import pytest
from raster.raster_kit import differ, noise, plain

from gaffe._raster import to_yuv420, unpremultiply


@pytest.mark.parametrize("opaque", [False, True])
def test_unpremultiply(opaque):
    pixels = noise(67, 50, opaque).pixels
    pixels.flags.writeable = False
    expected = pixels * 255.0 / np.maximum(pixels[..., 3:], 1)
    expected[..., 3] = pixels[..., 3]
    assert differ(unpremultiply(pixels), expected) <= 0.5
    assert differ(unpremultiply(pixels[::2, 3:]), expected[::2, 3:]) <= 0.5


@pytest.mark.parametrize(("width", "height"), [(1, 1), (32, 4), (31, 6), (53, 7)])
def test_yuv_is_bt709_in_limited_range(width, height):
    pixels = noise(width, height).pixels
    red, green, blue, _ = (
        np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge").transpose(2, 0, 1) / 255
    )
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    rows, columns = luma.shape
    chroma = np.array([(blue - luma) / 1.8556, (red - luma) / 1.5748])
    chroma = chroma.reshape(2, rows // 2, 2, columns // 2, 2).mean(axis=(2, 4))
    expected = np.concatenate([16 + 219 * luma.ravel(), 128 + 224 * chroma.ravel()])
    assert differ(to_yuv420(pixels), expected.reshape(rows * 3 // 2, columns)) < 0.52


def test_pyav_finds_the_planes():
    frame = av.VideoFrame.from_ndarray(to_yuv420(plain(18, 6, (255, 0, 0, 255)).pixels), "yuv420p")
    for plane, level in zip(frame.planes, (63, 102, 240), strict=True):
        rows = np.frombuffer(plane, np.uint8).reshape(plane.height, -1)
        assert (rows[:, : plane.width] == level).all()
