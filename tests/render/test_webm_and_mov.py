from fractions import Fraction

import av
import numpy as np
import pytest
from render.decoding import movie_frames
from render.fake_reels import counting, job_of, plain, ring, write

pytestmark = pytest.mark.parametrize("name", ["a.webm", "a.mov"])


@pytest.mark.parametrize(("count", "fps"), [(100, "43"), (7, "12.5"), (31, "30000/1001"), (1, "24")])
def test_every_frame_comes_at_its_time(tmp_path, name, count, fps):
    fps = Fraction(fps)
    write(job_of(lambda index: counting(index // 2 * 2), count, fps), tmp_path / name)
    with av.open(tmp_path / name) as movie:
        (stream,) = movie.streams
        assert movie.duration == pytest.approx(1_000_000 * count / fps, abs=1)
        times = [frame.time for frame in movie.decode(stream)]
    assert times == pytest.approx([float(index / fps) for index in range(count)], abs=0.00051)
    greys = [frame[8, 8, 1] for frame in movie_frames(tmp_path / name)]
    assert np.allclose(greys, np.arange(count) // 2 * 4, atol=3)


@pytest.mark.parametrize("color", [(255, 255, 255), (250, 249, 247), (255, 0, 0), (20, 160, 90)])
def test_colours_and_odd_sizes_survive_and_are_tagged(tmp_path, name, color):
    write(job_of(lambda _: plain(color, (33, 17))), tmp_path / name)
    (frame,) = movie_frames(tmp_path / name)
    assert frame.shape == (17, 33, 4)
    assert np.allclose(frame, (*color, 255), atol=2)
    with av.open(tmp_path / name) as movie:
        codec = movie.streams[0].codec_context
        assert (codec.name, codec.profile) in [("vp9", "Profile 0"), ("prores", "4444")]
        assert (codec.color_range, codec.colorspace, codec.color_primaries, codec.color_trc) == (1, 1, 1, 1)


@pytest.mark.parametrize("color", [(255, 255, 255), (255, 0, 0)])
def test_at_a_soft_edge_only_alpha_falls(tmp_path, name, color):
    write(job_of(lambda index: ring(index, color, (49, 47)), 4, transparent=True), tmp_path / name)
    frames = np.array(movie_frames(tmp_path / name), int)
    alpha = np.array([ring(index, color, (49, 47))[..., 3] for index in range(4)])
    assert np.abs(frames[..., 3] - alpha).mean() < 2
    assert np.allclose(frames[alpha > 0][:, :3], color, atol=3)


def test_the_same_film_gives_the_same_bytes(tmp_path, name):
    for folder in ("first", "second"):
        write(job_of(ring, 3, transparent=True), tmp_path / folder / name)
    assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()
