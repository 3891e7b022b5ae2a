import re
import wave
from pathlib import Path

import av
import numpy as np
import pytest
from sound.sound_kit import RATE, at, heard, tone, write
from support import errors, film, flat, marked, save, script, warnings

from gaffe._base import limits
from gaffe._media.audio import decoding as sound_decoding

FILES = Path(__file__).with_name("files")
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
    signal = 0.5 * np.sin(np.pi * time / 2) ** 2 * np.sin(2 * np.pi * (200 * time + 400 * time**2))
    return np.stack([signal, -signal / 2], axis=1)


def played(path, options="", seconds=3):
    return film(f'play("{path.name}", {options or "volume: 1"}); nop({seconds}s);', folder=path.parent)


def onsets(made):
    """The time at which each beep starts."""
    loud = np.flatnonzero(np.abs(heard(made)[:, 0]) > 0.1)
    return loud[np.diff(loud, prepend=-RATE) > at(0.05)] / RATE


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
    assert sound_decoding.measure(tmp_path / name) == (pytest.approx(2, abs=0.025 * (codec == "vorbis")), "")


@pytest.mark.parametrize(("name", "codec", "rate"), FORMS[:-1])
def test_a_file_that_is_cut_short_plays_with_a_warning(tmp_path, name, codec, rate):
    whole = write(tmp_path / name, chirp(rate), rate, codec).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) * 3 // 4])
    made = played(tmp_path / name)
    (found,) = warnings(made)
    assert re.search("states 2.*, but only 1.* decodes|breaks off after", found.message)
    assert marked(found) == f'"{name}"'
    assert np.std(heard(made)[: at(0.9)] - chirp(RATE)[: at(0.9)]) < 0.012


def test_damaged_packets_leave_the_rest_in_time(tmp_path):
    data = bytearray(write(tmp_path / "a.m4a", chirp(RATE), codec="aac").read_bytes())
    data[len(data) // 4 : len(data) // 2] = bytes(len(data) // 2 - len(data) // 4)
    (tmp_path / "a.m4a").write_bytes(data)
    made = played(tmp_path / "a.m4a")
    assert "states 2s, but only 1." in warnings(made)[0].message
    assert np.std((heard(made)[: at(2)] - chirp(RATE))[at(1.3) :]) < 0.012


def test_an_m4a_loops_without_its_padding():
    """It lasts 0.5 s, with a beep from 0.25 s."""
    assert onsets(played(FILES / "m4a-loop-gap.m4a", "times: 10", 6))[9] == pytest.approx(4.75, abs=0.003)


def test_mp3s_that_were_joined_play_on():
    made = played(FILES / "mp3-joined.mp3")
    assert len(onsets(made)) == 2 and 1 < len(np.trim_zeros(heard(made)[:, 0], "b")) / RATE < 1.15
    assert not warnings(made)


@pytest.mark.parametrize(
    "tail",
    [
        b"TAG" + bytes(125),
        bytes(50_000),
        b"\xff" * 3000,
        b"LYRICSBEGIN" + b"la " * 900 + b"LYRICS200",
        b"APETAGEX" + np.random.default_rng(1).bytes(200_000),
    ],
    ids=["id3v1", "zeros", "ones", "lyrics", "cover art"],
)
def test_what_follows_an_mp3_changes_nothing(tmp_path, tail):
    clean = write(tmp_path / "a.mp3", chirp(RATE), codec="libmp3lame")
    (tmp_path / "b.mp3").write_bytes(clean.read_bytes() + tail)
    made = played(tmp_path / "b.mp3")
    assert np.abs(heard(made) - heard(played(clean))).max() < 1e-3 and not warnings(made)
    assert sound_decoding.measure(tmp_path / "b.mp3").seconds == 2


def test_an_mp3_of_short_frames_keeps_its_exact_length(tmp_path):
    """Below 32 kHz, a frame holds half as many samples."""
    (tmp_path / "a.mp3").write_bytes((FILES / "16-khz.mp3").read_bytes() + bytes(5000))
    assert sound_decoding.measure(tmp_path / "a.mp3") == (2, "")


def test_a_gap_between_packets_is_silence(tmp_path):
    """The recorder wrote none from 0.3 to 0.9 s."""
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("aac", rate=RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(
            np.float32([*tone(0.1), *tone(0.3, level=0), *tone(0.1)])[None], "flt", "mono"
        )
        frame.sample_rate, frame.pts = RATE, 0
        for packet in stream.encode(frame) + stream.encode(None):
            packet.pts = packet.dts = packet.pts + at(0.6) * (packet.pts > at(0.3))
            container.mux(packet)
    for path in (FILES / "sound-gap.webm", tmp_path / "a.mp4"):
        made = played(path)
        assert onsets(made)[1] == pytest.approx(1, abs=0.003) and not warnings(made)


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp3", "libmp3lame", {"write_xing": "0"}),
        ("a.mp2", "mp2", {}),
        ("a.aac", "aac", {}),
        ("a.ac3", "ac3", {}),
        ("a.m4a", "aac", {"use_editlist": "0"}),
        ("a.mka", "aac", {}),
        ("a.mka", "libmp3lame", {}),
    ],
)
def test_an_encoders_delay_is_trimmed_whether_or_not_the_file_states_it(tmp_path, name, codec, options):
    made = played(write(tmp_path / name, chirp(RATE), codec=codec, options=options))
    assert np.std(heard(made)[: at(2)] - chirp(RATE)) < 0.012 and not warnings(made)


def test_the_default_track_is_played(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as container:
        streams = [container.add_stream("pcm_f32le", rate=RATE, layout="mono") for _ in range(3)]
        streams[1].disposition = av.stream.Disposition.default
        for stream, level in zip(streams, (0.1, 0.2, 0.3), strict=True):
            frame = av.AudioFrame.from_ndarray(np.full((1, 4800), level, np.float32), "flt", "mono")
            frame.sample_rate, frame.pts = RATE, 0
            container.mux(stream.encode(frame) + stream.encode(None))
    assert heard(played(tmp_path / "a.mkv"))[100] == pytest.approx(0.2)


@pytest.mark.parametrize("layout", ["mono", "stereo", "2.1", "quad", "5.1", "7.1"])
def test_a_downmix_is_as_loud_as_its_source(tmp_path, layout):
    channels = av.AudioLayout(layout).nb_channels
    write(tmp_path / "a.wav", np.outer(tone(1), np.ones(channels)), layout=layout)
    assert np.allclose(heard(played(tmp_path / "a.wav"))[:RATE].T, tone(1), atol=1e-5)


def test_surround_keeps_its_centre(tmp_path):
    """Each side is front + (centre + rear) / √2, scaled so that those add up to 1."""
    write(tmp_path / "a.wav", np.outer(tone(1), [0, 0, 1, 0, 0, 0]), layout="5.1")
    assert np.allclose(heard(played(tmp_path / "a.wav"))[:RATE].T, tone(1) / (2 + 2**0.5), atol=1e-5)


@pytest.mark.parametrize("stand_in", [0, 2_000_000_000, 0x7FFF_FFFF, 0xFFFF_FFFF])
def test_a_wav_that_was_streamed_plays_whole(tmp_path, stand_in):
    whole = write(tmp_path / "a.wav", tone(1)).read_bytes()
    size = whole.index(b"data") + 4
    (tmp_path / "a.wav").write_bytes(whole[:size] + stand_in.to_bytes(4, "little") + whole[size + 4 :])
    assert sound_decoding.measure(tmp_path / "a.wav") == (1, "")


def test_tags_need_not_be_utf_8(tmp_path):
    whole = write(tmp_path / "a.wav", tone(1)).read_bytes()
    (tmp_path / "a.wav").write_bytes(whole.replace(b"Lavf", "Café".encode("cp1252"), 1))
    assert sound_decoding.measure(tmp_path / "a.wav") == (1, "")


def test_wild_samples_are_tamed(tmp_path):
    write(tmp_path / "a.wav", [0.1, np.nan, np.inf, -1e30] * 100)
    assert np.abs(heard(film('play("a.wav"); nop(1s);', folder=tmp_path))).max() <= 1


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.wav", b"", "is empty"),
        ("a.mp3", b"not a sound\n" * 50, "not a sound file"),
        ("a.mp3", b"<!DOCTYPE html><title>Sign in</title>", "a web page"),
        ("a.flac", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n", "Git LFS"),
        ("a.mid", b"MThd\0\0\0\6\0\0\0\1\0`", "MIDI"),
        ("a.m4a", (FILES / "m4a-loop-gap.m4a").read_bytes()[:2000], "lacks the index"),
        ("a.wav", b"RIFF\0\0\0\0WAVEfmt ", "header of `a.wav` is damaged"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_not_sound_is_refused_for_its_own_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    assert cause in refusal(tmp_path / name)


def test_a_file_with_no_track_to_play_is_refused(tmp_path):
    assert "has no audio" in refusal(save(tmp_path / "a.png", flat(4, 4, (0, 0, 0))))
    whole = write(tmp_path / "a.wav", tone(1), codec="pcm_s16le").read_bytes()
    (tmp_path / "a.wav").write_bytes(whole[:20] + b"\x34\x12" + whole[22:])
    assert "a codec that gaffe lacks" in refusal(tmp_path / "a.wav")


def test_channels_that_cannot_be_mixed_down_are_refused(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((9, 2, RATE, 0, "NONE", ""))
        sound.writeframes(bytes(1800))
    assert "has 9 channels" in refusal(tmp_path / "a.wav")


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
