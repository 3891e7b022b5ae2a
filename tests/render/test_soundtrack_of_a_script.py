"""From a script's `play` and `say` to the files."""

import logging
import wave

import av
import numpy as np
import pytest
from render.decoding import onset, samples_of
from support import film, flat, save

RATE = 48_000


@pytest.fixture
def made(tmp_path):
    """A click at 2 s, said with a caption that lasts half a second, in a film of 3 s."""
    with wave.open(str(tmp_path / "click.wav"), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        sound.writeframes(np.where(np.arange(RATE // 2) < 40, 20_000, 0).astype("<i2").tobytes())
    for shape in "ABCDEF":
        save(tmp_path / f"mouth_{shape}.png", flat(2, 2, (ord(shape), 0, 0)))
    (tmp_path / "click.tsv").write_text("0.00\tB\n0.50\tA\n")
    members = 'nop(2s); say(mouth, "click.wav", cues: "click.tsv", caption: "Tick"); nop(0.5s);'
    return film(members, 'sprite mouth("mouth_*.png");', (16, 16), tmp_path)


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mov"])
def test_a_cut_takes_sound_captions_and_picture_alike(made, tmp_path, name):
    made.render(tmp_path / name, start=1.49, end=2.75)
    assert onset(samples_of(tmp_path / name)[:, 0]) == RATE // 2  # the first frame shows 1.5 s
    with av.open(tmp_path / name) as movie:
        assert (movie.duration, len(list(movie.decode(video=0)))) == (1_250_000, 30)
    assert (tmp_path / "a.srt").read_text().split("\n")[:3] == ["1", "00:00:00,500 --> 00:00:01,000", "Tick"]


def test_a_stretch_without_sound_has_no_track_and_no_captions(made, tmp_path):
    made.render(tmp_path / "a.mp4", end=1)
    with av.open(tmp_path / "a.mp4") as movie:
        assert not movie.streams.audio
    assert not list(tmp_path.glob("*.srt"))


@pytest.mark.parametrize(
    ("name", "captions"), [("a.gif", "a.srt"), ("take-%04d.ppm", "take.srt"), ("%d.ppm", "captions.srt")]
)
def test_a_silent_format_gets_the_captions_and_a_notice(made, tmp_path, caplog, name, captions):
    with caplog.at_level(logging.INFO, "gaffe"):
        made.render(tmp_path / name, start=2, end=2.25)
    assert "has no sound" in caplog.text
    assert [path.name for path in tmp_path.glob("*.srt")] == [captions]


def test_a_still_has_no_captions(made, tmp_path):
    made.render(tmp_path / "a.png", at=2.1)
    assert not list(tmp_path.glob("*.srt"))


def test_an_unchanged_film_is_not_run_again_for_its_captions(made, tmp_path, own_cache, monkeypatch):
    made.render(tmp_path / "a.mp4")
    captions = (tmp_path / "a.srt").read_text()
    with monkeypatch.context() as patch:
        patch.setattr("gaffe._driver.soundtrack.soundtrack", lambda *_: pytest.fail("the film was run"))
        made.render(tmp_path / "b.mp4")
    made.render(tmp_path / "c.webm")
    assert onset(samples_of(tmp_path / "c.webm")[:, 0]) == 2 * RATE
    assert (tmp_path / "b.srt").read_text() == (tmp_path / "c.srt").read_text() == captions
    made.render(tmp_path / "d.mp4", start=1)
    assert "00:00:01,000 --> 00:00:01,500" in (tmp_path / "d.srt").read_text()
