import subprocess
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from render.fake_reels import counting, job_of, noise, plain, write

from gaffe._base.diagnostics import Fault


def planes_of(path):
    with av.open(path) as movie:
        return [frame.to_ndarray() for frame in movie.decode(video=0)]


def bt709(red, green, blue):
    luma = (0.2126 * red + 0.7152 * green + 0.0722 * blue) / 255
    return 16 + 219 * luma, 128 + 224 * (blue / 255 - luma) / 1.8556, 128 + 224 * (red / 255 - luma) / 1.5748


@pytest.mark.parametrize(
    ("count", "fps"), [(100, "43"), (7, "12.5"), (31, "30000/1001"), (1, "24"), (2, "1/3")]
)
def test_rate_and_length_are_exact(tmp_path, count, fps):
    fps = Fraction(fps)
    write(job_of(counting, count, fps), tmp_path / "a.mp4")
    with av.open(tmp_path / "a.mp4") as movie:
        (stream,) = movie.streams
        assert (stream.codec_context.name, stream.average_rate) == ("h264", fps)
        assert stream.duration * stream.time_base == count / fps
        assert movie.duration == round(1_000_000 * count / fps)
        frames = list(movie.decode(stream))
    assert [frame.pts * frame.time_base for frame in frames] == [index / fps for index in range(count)]
    greys = [frame.to_ndarray()[0, 0] for frame in frames]
    assert np.allclose(greys, 16 + 219 * 2 * np.arange(count) / 255, atol=3)


def test_a_rate_with_many_decimals_is_kept_closely(tmp_path):
    write(job_of(counting, 3, "23.976023976024"), tmp_path / "a.mp4")
    with av.open(tmp_path / "a.mp4") as movie:
        assert movie.streams[0].average_rate == Fraction(24000, 1001)


@pytest.mark.parametrize(
    "color", [(255, 255, 255), (250, 249, 247), (255, 0, 0), (0, 100, 0, 128), (0, 0, 0, 0)]
)
def test_colours_are_bt709_in_limited_range_over_black(tmp_path, color):
    write(job_of(lambda _: plain(color)), tmp_path / "a.mp4")
    (planes,) = planes_of(tmp_path / "a.mp4")
    assert np.allclose([planes[0, 0], planes[16, 0], planes[20, 0]], bt709(*color[:3]), atol=1.5)


def test_it_is_tagged_and_has_its_index_in_front(tmp_path):
    write(job_of(noise, 5), tmp_path / "a.mp4")
    with av.open(tmp_path / "a.mp4") as movie:
        codec = movie.streams[0].codec_context
        assert codec.pix_fmt == "yuv420p"
        assert (codec.color_range, codec.colorspace, codec.color_primaries, codec.color_trc) == (1, 1, 1, 1)
    data = (tmp_path / "a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")
    assert len(planes_of(tmp_path / "a.mp4")) == 5


@pytest.mark.parametrize(("size", "even"), [((853, 480), (854, 480)), ((1, 1), (2, 2))])
def test_odd_sides_are_made_even_by_repeating_the_edge(tmp_path, size, even):
    heard = write(job_of(lambda _: plain((255, 255, 255), size)), tmp_path / "a.mp4")
    (planes,) = planes_of(tmp_path / "a.mp4")
    assert planes.shape == (even[1] * 3 // 2, even[0])
    assert planes[: even[1]].min() >= 234
    assert "{} × {}".format(*even) in heard.notices[-1]


def test_quality_and_preset_reach_x264(tmp_path):
    write(job_of(noise, 2, crf=31, preset="ultrafast"), tmp_path / "a.mp4")
    settings = (tmp_path / "a.mp4").read_bytes()
    assert b"crf=31.0" in settings
    assert b"cabac=0" in settings


def test_a_size_that_x264_refuses_is_a_fault_before_any_drawing(tmp_path):
    job = job_of(lambda _: plain((0, 0, 0), (16386, 2)))
    with pytest.raises(Fault, match="16386 × 2"):
        write(job, tmp_path / "a.mp4")
    assert job.reel.asked == []
    assert list(tmp_path.iterdir()) == []


def test_prores_is_encoded_with_the_quantiser_2(tmp_path):
    write(job_of(lambda index: noise(index, (128, 64))), tmp_path / "a.mov")
    with av.open(tmp_path / "a.mov") as movie:
        data = bytes(next(movie.demux(video=0)))
    # After the frame's header come the picture's, two bytes for each slice, and the first slice.
    picture = 8 + int.from_bytes(data[8:10])
    first_slice = picture + data[picture] // 8 + 2 * int.from_bytes(data[picture + 5 : picture + 7])
    assert data[first_slice + 1] == 2


_FORK_AFTER_A_RENDER = """import gc, os, signal, sys, gaffe
gc.disable()
film = gaffe.loads('circle c(9); anime("a", 64, 48) { move(c, 30, 30, over: 9f); }')
film.render(sys.argv[1])
if not os.fork():
    signal.alarm(60)
    gc.collect()
    film.render(sys.argv[1])
    os._exit(0)
sys.exit(os.wait()[1] != 0)"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.parametrize("name", ["a.mp4", "a.webm"])
def test_a_child_that_is_forked_after_a_render_can_render(tmp_path, name):
    subprocess.run([sys.executable, "-c", _FORK_AFTER_A_RENDER, tmp_path / name], check=True)
