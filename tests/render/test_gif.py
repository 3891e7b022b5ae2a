from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from render.decoding import loop_frames
from render.fake_reels import counting, job_of, plain, sliding, write


def over_gradient(index):
    y, x = np.mgrid[:96, :128]
    pixels = np.stack([2 * x, 40 + 2 * y, 255 - x - y, np.full_like(x, 255)], axis=-1)
    pixels[60:80, :20], pixels[60:80, 20:40] = (255, 255, 255, 255), (250, 249, 247, 255)
    pixels[10:22, int(12 * index) :][:, :12] = (201, 33, 77, 255)
    return pixels


@pytest.mark.parametrize(("fps", "shown"), [(24, 24), (30, 30), (50, 50), (60, 50), (120, 50)])
def test_a_second_lasts_a_second(tmp_path, fps, shown):
    write(job_of(counting, fps, fps), tmp_path / "a.gif")
    frames, delays = loop_frames(tmp_path / "a.gif")
    assert (len(frames), sum(delays)) == (shown, 1000)
    assert np.allclose(np.cumsum(delays), 1000 * np.arange(1, shown + 1) / shown, atol=5)


def test_flat_colours_are_exact_and_only_changes_are_stored(tmp_path):
    write(job_of(sliding, 4), tmp_path / "a.gif")
    assert np.array_equal(loop_frames(tmp_path / "a.gif")[0], [sliding(index) for index in range(4)])
    with Image.open(tmp_path / "a.gif") as gif:
        gif.seek(2)
        assert gif.dispose_extent == (8, 4, 24, 12)


def test_equal_frames_are_merged(tmp_path):
    write(job_of(lambda index: sliding(index // 5), 12, 10), tmp_path / "a.gif")
    assert loop_frames(tmp_path / "a.gif")[1] == [500, 500, 200]


def test_a_hold_too_long_for_one_delay_is_split(tmp_path):
    write(job_of(lambda _: sliding(0), 2, Fraction(1, 700)), tmp_path / "a.gif")
    assert sum(loop_frames(tmp_path / "a.gif")[1]) == 1_400_000


def test_no_earlier_frame_shows_through_a_clear_ground(tmp_path):
    clear = (0, 0, 0, 0)
    squares = [sliding(index, clear) for index in range(3)]
    both = np.maximum(squares[0], squares[2])
    film = [*squares, both, squares[0], plain((0, 0, 255), (64, 16)), plain(clear, (64, 16)), both]
    write(job_of(lambda index: film[int(index)], len(film), transparent=True), tmp_path / "a.gif")
    with av.open(tmp_path / "a.gif") as gif:
        by_ffmpeg = [frame.to_ndarray(format="rgba") for frame in gif.decode(video=0)]
    for frames in (loop_frames(tmp_path / "a.gif")[0], by_ffmpeg):
        assert np.array_equal([frame * (frame[..., 3:] // 255) for frame in frames], film)


def test_a_film_with_nothing_in_it_is_clear(tmp_path):
    write(job_of(lambda _: plain((0, 0, 0, 0), (1, 1)), 3, transparent=True), tmp_path / "a.gif")
    assert loop_frames(tmp_path / "a.gif")[0][0][0, 0, 3] == 0


def test_a_gradient_is_smooth_and_still_beside_exact_flat_colours(tmp_path):
    write(job_of(over_gradient, 6), tmp_path / "a.gif")
    frames, _ = loop_frames(tmp_path / "a.gif")
    for index, frame in enumerate(frames):
        wanted = over_gradient(index)
        assert np.array_equal(frame[22:], frames[0][22:])
        assert np.array_equal(frame[60:80, :40], wanted[60:80, :40])
        assert (frame[10:22, 12 * index : 12 * index + 12] == (201, 33, 77, 255)).all()
        block_errors = (frame - wanted).reshape(12, 8, 16, 8, 4).mean(axis=(1, 3))
        assert np.abs(block_errors).max() < 4


def test_a_figure_of_many_colours_leaves_the_sky_fine_steps(tmp_path):
    sky = np.linspace((106, 180, 238, 255), (253, 243, 217, 255), 240).round()[:, None].repeat(320, axis=1)
    sky[100:160, 200:260, :3] = np.random.default_rng(0).integers(0, 256, (60, 60, 3))
    write(job_of(lambda _: sky, 1), tmp_path / "a.gif")
    (frame,), _ = loop_frames(tmp_path / "a.gif")
    # A fifth of the palette would make steps of 3 in red, which spans 147.
    assert np.abs(frame - sky)[:, :200, 0].mean() < 3 / 2


@pytest.mark.parametrize("area", [np.s_[30:54, 50:74], np.s_[40:42, 10:90]], ids=["patch", "line"])
def test_a_brief_colour_is_exact_and_leaves_the_rest_still(tmp_path, area):
    def flashing(index):
        pixels = over_gradient(0)
        if index in (1, 2):
            pixels[area] = (20, 238, 60 * int(index), 255)
        return pixels

    write(job_of(flashing, 200), tmp_path / "a.gif")
    before, *flashes, after = loop_frames(tmp_path / "a.gif")[0]
    assert len(flashes) == 2 and np.array_equal(before, after)
    for index, frame in enumerate(flashes, 1):
        assert np.array_equal(frame[area], flashing(index)[area])
        assert (frame != before).any(axis=2).sum() == pytest.approx(frame[area].size / 4, abs=10)


def test_a_brief_shot_has_its_own_colours(tmp_path):
    shot = over_gradient(0)
    write(job_of(lambda index: shot if index == 1 else plain((9, 9, 9), (128, 96)), 200), tmp_path / "a.gif")
    frames, _ = loop_frames(tmp_path / "a.gif")
    write(job_of(lambda _: shot, 1), tmp_path / "alone.gif")
    assert np.array_equal(frames[1], loop_frames(tmp_path / "alone.gif")[0][0])
    assert (frames[2] == (9, 9, 9, 255)).all()
