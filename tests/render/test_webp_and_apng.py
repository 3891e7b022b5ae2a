import tracemalloc
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from render.decoding import loop_frames
from render.fake_reels import counting, job_of, noise, plain, ring, sliding, write

from gaffe._base.diagnostics import Fault

both = pytest.mark.parametrize("name", ["a.webp", "a.apng"])


@both
@pytest.mark.parametrize(("fps", "shown"), [(24, 24), (60, 60), (120, 90)])
def test_a_second_lasts_a_second(tmp_path, name, fps, shown):
    write(job_of(counting, fps, fps), tmp_path / name)
    frames, delays = loop_frames(tmp_path / name)
    assert (len(frames), round(sum(delays), 6)) == (shown, 1000)
    assert min(delays) > 10


@both
def test_equal_frames_are_merged_and_a_long_hold_is_split(tmp_path, name):
    write(job_of(lambda index: sliding(index // 5), 12, 10), tmp_path / name)
    assert loop_frames(tmp_path / name)[1] == [500, 500, 200]
    write(job_of(lambda _: sliding(0), 2, Fraction(1, 70)), tmp_path / name)
    assert sum(loop_frames(tmp_path / name)[1]) == 140_000


@both
def test_every_pixel_is_kept_and_no_earlier_frame_shows_through(tmp_path, name):
    size = (49, 47)
    dotted = ring(2, size=size)
    dotted[3, 5] = dotted[45, 48] = (255, 0, 0, 255)
    film = [ring(0, size=size), ring(2, size=size), dotted, noise(1, size), plain((0, 0, 0, 0), size), dotted]
    write(job_of(lambda index: film[int(index)], len(film), transparent=True), tmp_path / name)
    decodings = [loop_frames(tmp_path / name)[0]]
    if name == "a.apng":
        with av.open(tmp_path / name) as apng:
            decodings.append([frame.to_ndarray(format="rgba") for frame in apng.decode(video=0)])
    for frames in map(np.array, decodings):
        assert np.array_equal(frames[..., 3], np.array(film)[..., 3])
        assert np.array_equal(np.rint(frames[..., :3] * (frames[..., 3:] / 255)), np.array(film)[..., :3])


@both
def test_only_what_changes_is_stored(tmp_path, name):
    def dot_over_noise(index):
        pixels = noise(0, (128, 128))
        pixels[int(index), int(index)] = 255
        return pixels

    write(job_of(dot_over_noise, 20), tmp_path / name)
    assert (tmp_path / name).stat().st_size < 1.1 * 128 * 128 * 4


@both
def test_one_frame_is_a_picture(tmp_path, name):
    write(job_of(sliding), tmp_path / name)
    with Image.open(tmp_path / name) as picture:
        assert np.array_equal(picture.convert("RGBA"), sliding(0))


@both
def test_memory_does_not_grow_with_the_film(tmp_path, name):
    def peak(count):
        tracemalloc.start()
        write(job_of(lambda index: noise(index, (96, 96)), count, jobs=1), tmp_path / name)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak(1)
    assert peak(100) - peak(20) < 20 * 96 * 96 * 4


def test_a_webp_that_is_too_wide_is_refused_before_any_drawing(tmp_path):
    job = job_of(lambda _: plain((0, 0, 0), (16384, 1)))
    with pytest.raises(Fault, match="16,383"):
        write(job, tmp_path / "a.webp")
    assert job.reel.asked == []
