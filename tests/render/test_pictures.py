from fractions import Fraction

import numpy as np
import pytest
from PIL import Image
from render.fake_reels import contents, counting, job_of, noise, plain, sliding, write
from support import film


def read(path):
    with Image.open(path) as image:
        return np.array(image)


def test_ppm_frames_keep_their_numbers_and_pixels(tmp_path):
    write(job_of(noise, 12, frames=range(9, 11)), tmp_path / "f%04d.ppm")
    assert contents(tmp_path) == {
        f"f{number:04}.ppm": b"P6\n64 48\n255\n" + noise(number - 1)[..., :3].tobytes() for number in (9, 10)
    }


def test_an_opaque_png_is_rgb(tmp_path):
    write(job_of(noise), tmp_path / "a.png")
    assert np.array_equal(read(tmp_path / "a.png"), noise(0)[..., :3])


@pytest.mark.parametrize(("alpha", "transparent"), [(40, False), (40, True), (255, True)])
def test_any_other_png_has_straight_alpha(tmp_path, alpha, transparent):
    write(job_of(lambda _: plain([alpha] * 4), transparent=transparent), tmp_path / "a.png")
    assert np.array_equal(read(tmp_path / "a.png"), plain((255, 255, 255, alpha)))


@pytest.mark.parametrize("name", ["a.ppm", "a.JPG"])
def test_formats_without_alpha_show_black_behind(tmp_path, name):
    write(job_of(lambda _: plain((100, 0, 0, 100))), tmp_path / name)
    assert np.allclose(read(tmp_path / name), (100, 0, 0), atol=2)


def test_jpeg_keeps_thin_coloured_lines(tmp_path):
    stripes = plain((255, 0, 0))
    stripes[:, ::2] = (0, 0, 255, 255)
    write(job_of(lambda _: stripes), tmp_path / "a.jpeg")
    assert np.allclose(read(tmp_path / "a.jpeg"), stripes[..., :3], atol=12)


def test_a_still_can_be_taken_between_frames(tmp_path):
    write(job_of(sliding, 9, frames=range(1, 2), start=Fraction(5, 48)), tmp_path / "a.png")
    assert np.array_equal(read(tmp_path / "a.png"), sliding(2.5)[..., :3])


def test_a_still_takes_one_frame(tmp_path):
    with pytest.raises(ValueError, match="holds one picture") as caught:
        film("nop(2f);").render(tmp_path / "a.png")
    assert "a%04d.png" in str(caught.value)


def test_extras_appear_with_the_frames(tmp_path):
    write(job_of(counting), tmp_path / "f%d.ppm", extras={tmp_path / "lists/a.lst": iter(["# Työ", "1\n"])})
    assert (tmp_path / "lists/a.lst").read_bytes() == "# Työ\n1\n".encode()
