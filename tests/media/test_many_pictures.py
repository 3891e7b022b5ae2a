"""Pictures that are decoded when a frame shows them."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image
from support import film, pixel

from gaffe._base import reloaded_bitmap
from gaffe._media.image import stills

SIZE = (64, 48)


@pytest.fixture
def no_room(monkeypatch):
    monkeypatch.setattr(stills, "_MOST_KEPT_BYTES", 0)


def photo(path, size=(2401, 1801), blue=0, **options):
    """Red rises to the right, and green downwards."""
    ramp = Image.linear_gradient("L")
    small = Image.merge("RGB", [ramp.rotate(90), ramp, Image.new("L", ramp.size, blue)])
    small.resize(size, Image.Resampling.NEAREST).save(path, **options)


def test_a_slideshow_holds_only_the_photos_near_its_frame(tmp_path, no_room):
    for number in range(12):
        photo(tmp_path / f"p{number}.jpg", blue=20 * number)
    tracemalloc.start()
    made = film(
        "flipbook(s, rate: 6);", 'cels.budget = 100; sprite s("p*.jpg", at: (32, 24));', SIZE, tmp_path
    )
    blues = [pixel(made.frame(number + 1), 32, 24)[2] for number in range(len(made))][::4]
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert blues == pytest.approx(range(0, 240, 20), abs=3)
    assert held < 6 * 4 * 2401 * 1801


@pytest.mark.parametrize("name", ["a.jpg", "a.bmp"])
@pytest.mark.parametrize("scale", [0.5, 0.2, 0.021])
def test_a_photo_that_is_drawn_small_looks_as_if_it_were_decoded_whole(tmp_path, monkeypatch, name, scale):
    exif = Image.Exif()
    exif[0x0112] = 6
    photo(tmp_path / name, exif=exif)
    head = f'sprite s("{name}", at: (32, 24), scale: {scale}, angle: 10deg);'
    reduced = film("nop(1s);", head, SIZE, tmp_path).frame(1)
    for module in (stills, reloaded_bitmap):
        monkeypatch.setattr(module, "LARGE_PIXELS", 10**9)
    assert np.abs(film("nop(1s);", head, SIZE, tmp_path).frame(1).astype(int) - reduced).mean() < 1


@pytest.mark.parametrize(
    "options", ['tile: "both"', 'clear: "black"', "pixelated: true", "grid: (2, 2)", "blur: 3"]
)
def test_a_picture_that_is_read_again_has_the_same_pixels(tmp_path, monkeypatch, options):
    photo(tmp_path / "a.png", (300, 300))
    head = f'sprite s("a.png", at: (9, 9), pivot: (0, 0), scale: 0.3, {options});'
    kept = film("nop(1s);", head, SIZE, tmp_path).frame(1)
    monkeypatch.setattr(stills, "_MOST_KEPT_BYTES", 0)
    assert np.array_equal(film("nop(1s);", head, SIZE, tmp_path).frame(1), kept)


def test_a_file_that_changes_before_it_is_read_again_is_an_error(tmp_path, no_room):
    photo(tmp_path / "a.png", (300, 300), blue=1)
    made = film("nop(1s);", 'sprite s("a.png");', SIZE, tmp_path)
    photo(tmp_path / "a.png", (300, 300), blue=2)
    with pytest.raises(OSError, match="has changed"):
        made.frame(1)
