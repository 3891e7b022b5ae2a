from fractions import Fraction
from itertools import groupby

import av
import numpy as np
import pytest
from render.decoding import onset, samples_of
from render.fake_reels import contents, counting, job_of, plain, write

from gaffe._base.diagnostics import ScriptError

RATE = 48_000
movies = pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mov"])


def clicks(seconds, left, right):
    """Silence, in blocks of an awkward length, with a click on each side."""
    total = round(seconds * RATE)
    for start in range(0, total, 30_011):
        block = np.zeros((min(30_011, total - start), 2), np.float32)
        for side, time in enumerate((left, right)):
            block[max(0, time * RATE - start) : max(0, time * RATE + 40 - start), side] = 0.8
        yield block


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.webm", "opus"), ("a.mov", "pcm_s24le")])
@pytest.mark.parametrize(("count", "fps"), [(72, "24"), (100, "43"), (70, "30000/1001")])
def test_a_click_starts_on_its_sample_and_the_file_lasts_as_its_frames(tmp_path, name, codec, count, fps):
    seconds = count / Fraction(fps)
    write(job_of(counting, count, fps), tmp_path / name, sound=clicks(seconds, 2, 1))
    samples = samples_of(tmp_path / name)
    assert (onset(samples[:, 0]), onset(samples[:, 1])) == (2 * RATE, RATE)
    # AAC decodes in blocks of 1024; the container tells players where to stop.
    assert 0 <= len(samples) - round(seconds * RATE) < (1024 if codec == "aac" else 1)
    with av.open(tmp_path / name) as movie:
        assert (movie.streams.audio[0].codec.canonical_name, movie.streams.audio[0].rate) == (codec, RATE)
        assert movie.duration / 1e6 == pytest.approx(float(seconds), abs=1 / RATE)
        assert next(movie.decode(video=0)).time == 0


def test_a_click_is_still_on_its_sample_after_ten_minutes(tmp_path):
    job = job_of(lambda _: plain((0, 0, 0)), 61, Fraction(1, 10))
    write(job, tmp_path / "a.mp4", sound=clicks(610, 602, 602))
    with av.open(tmp_path / "a.mp4") as movie:
        stream = movie.streams.audio[0]
        movie.seek(601 * RATE, stream=stream)
        frames = list(movie.decode(stream))
    assert frames[0].pts + onset(np.concatenate([frame.to_ndarray()[0] for frame in frames])) == 602 * RATE


@movies
def test_sound_is_asked_for_as_the_picture_goes_and_lies_beside_it(tmp_path, monkeypatch, name):
    monkeypatch.setattr("gaffe._output.audio._PIECES_AHEAD", 4)
    job, leads = job_of(counting, 480, jobs=1), []

    def sound():
        for index, block in enumerate(clicks(20, 1, 1)):
            leads.append(index * 30_011 / RATE - max(job.reel.asked, default=0))
            yield block

    write(job, tmp_path / name, sound=sound())
    # An MP4 is laid up a few segments ahead.
    assert max(leads) < 2.5 and -min(leads) < (5 if name == "a.mp4" else 0.5)
    with av.open(tmp_path / name) as movie:
        places = sorted((packet.pos, packet.stream.type) for packet in movie.demux() if packet.size)
    assert len(list(groupby(kind for _, kind in places))) > 20


@movies
def test_a_failure_in_the_sound_leaves_nothing(tmp_path, name):
    def sound():
        yield from clicks(1, 0, 0)
        raise ScriptError([])

    with pytest.raises(ScriptError):
        write(job_of(counting, 48), tmp_path / name, sound=sound())
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "f%d.png"])
def test_a_format_without_sound_says_which_have_it(tmp_path, name):
    heard = write(job_of(counting, 2), tmp_path / name, sound=clicks(Fraction(1, 12), 0, 0))
    assert "no sound; `.mp4`, `.webm` or `.mov`" in heard.notices[0]
