import av
import numpy as np
import pytest
from sound.sound_kit import RATE, at, heard, tone, write
from support import errors, film, flat, marked, save, script

from gaffe._base import limits
from gaffe._media.audio import decoding as sound_decoding

FORMS = [
    ("a.wav", "pcm_u8", 8000),
    ("a.wav", "pcm_s16le", 22_050),
    ("a.wav", "pcm_s24le", 96_000),  # FFmpeg writes it as extensible
    ("a.wav", "pcm_f64le", 44_100),
    ("a.aiff", "pcm_s16be", 44_100),
    ("a.flac", "flac", 44_100),
    ("a.mp3", "libmp3lame", 44_100),
    ("a.ogg", "vorbis", 44_100),
    ("a.opus", "libopus", 48_000),
    ("a.m4a", "aac", 44_100),
]


def chirp(rate):
    """It is like no shifted copy of itself."""
    time = np.arange(2 * rate) / rate
    wave = 0.5 * np.sin(np.pi * time / 2) ** 2 * np.sin(2 * np.pi * (200 * time + 400 * time**2))
    return np.stack([wave, -wave / 2], axis=1)


def refusal(path):
    (found,) = errors(script(f'play("{path.name}"); nop(1f);'), path.parent)
    assert marked(found) == f'"{path.name}"' and found.hints
    return found.message


@pytest.mark.parametrize(("name", "codec", "rate"), FORMS)
def test_each_form_plays_in_time(tmp_path, name, codec, rate):
    write(tmp_path / name, chirp(rate), rate, codec)
    mix = heard(film(f'play("{name}"); nop(3s);', folder=tmp_path))[: at(2)]
    # One sample out of time would differ by twice this.
    assert np.std(mix - chirp(RATE)) < 0.012
    assert sound_decoding.measure(tmp_path / name) == pytest.approx(
        2, abs=0.025 * (codec in ("aac", "vorbis"))
    )


@pytest.mark.parametrize(("name", "codec", "rate"), FORMS)
def test_a_file_that_is_cut_short_is_refused(tmp_path, name, codec, rate):
    whole = write(tmp_path / name, chirp(rate), rate, codec).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 2 // 3])
    assert "cut short" in refusal(tmp_path / name)


def test_mono_keeps_its_level_and_surround_its_centre(tmp_path):
    write(tmp_path / "mono.wav", tone(1))
    write(tmp_path / "six.wav", np.outer(tone(1), [0, 0, 1, 0, 0, 0]), layout="5.1")
    mix = heard(film('play("mono.wav"); nop(1s); play("six.wav"); nop(1s);', folder=tmp_path))
    assert np.allclose(mix.T, np.concatenate([tone(1), tone(1) * 0.5**0.5]), atol=1e-6)


def test_a_wav_that_was_written_to_a_pipe_plays(tmp_path):
    whole = write(tmp_path / "a.wav", tone(1)).read_bytes()
    size = whole.index(b"data") + 4
    (tmp_path / "a.wav").write_bytes(whole[:size] + b"\xff" * 4 + whole[size + 4 :])
    assert sound_decoding.measure(tmp_path / "a.wav") == 1


def test_tags_need_not_be_utf_8(tmp_path):
    whole = write(tmp_path / "a.wav", tone(1)).read_bytes()
    (tmp_path / "a.wav").write_bytes(whole.replace(b"Lavf", "Café".encode("cp1252"), 1))
    assert sound_decoding.measure(tmp_path / "a.wav") == 1


def test_wild_samples_are_tamed(tmp_path):
    write(tmp_path / "a.wav", [0.1, np.nan, np.inf, -1e30] * 100)
    assert np.abs(heard(film('play("a.wav"); nop(1s);', folder=tmp_path))).max() <= 1


def test_what_is_not_sound_is_refused(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "words.mp3").write_text("not a sound\n" * 50)
    assert "has no audio" in refusal(save(tmp_path / "a.png", flat(4, 4, (0, 0, 0))))
    assert "not a sound file" in refusal(tmp_path / "empty.wav")
    assert "not a sound file" in refusal(tmp_path / "words.mp3")


def test_a_playlist_leads_nowhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "a.wav", tone(1))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile a.wav\n")
    assert "not a sound file" in refusal(tmp_path / "list.wav")


def test_too_long_a_sound_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILM_SECONDS", 2)
    write(tmp_path / "a.wav", tone(3))
    assert "longer than the limit" in refusal(tmp_path / "a.wav")


def test_a_length_is_remembered_by_content(tmp_path, own_cache, monkeypatch):
    def length():
        return len(heard(film('play("a.wav"); nop(3s);', folder=tmp_path))[:, 0].nonzero()[0])

    write(tmp_path / "a.wav", np.ones(100))
    assert length() == 100
    write(tmp_path / "a.wav", np.ones(200))
    assert length() == 200
    for kept in (own_cache / "sounds").iterdir():
        kept.write_bytes(kept.read_bytes()[:-1])
    assert length() == 200
    monkeypatch.delattr(av, "open")
    film('play("a.wav"); nop(3s);', folder=tmp_path)


def test_a_length_that_cannot_be_kept_leaves_no_draft(tmp_path, own_cache):
    write(tmp_path / "a.wav", np.ones(100))
    film('play("a.wav");', folder=tmp_path)
    (kept,) = (own_cache / "sounds").iterdir()
    kept.unlink()
    kept.mkdir()
    film('play("a.wav");', folder=tmp_path)
    assert list((own_cache / "sounds").iterdir()) == [kept]
