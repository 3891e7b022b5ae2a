"""Lines that a real voice speaks. `gaffe voices get en_US-john-medium` lets these run."""

import json
import os
import re
import subprocess
import sys
from difflib import SequenceMatcher
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import resample_poly
from sound.sound_kit import RATE, heard, track
from support import COMMAND, STOCK, errors, film, marked, near, probe, run, script

import gaffe
from gaffe._media.voices import models

NAME = "en_US-john-medium"
JOHN = f'voice john("{NAME}");'
MUSIC = Path(__file__).parents[2] / "examples/talk/sounds/stroll.opus"
pytestmark = pytest.mark.skipif(
    not find_spec("piper") or NAME not in models.installed(), reason=f"needs the `voice` extra, and {NAME}"
)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for path in (STOCK / "mouth.svg", MUSIC):
        Path(path.name).write_bytes(path.read_bytes())


def recognised(samples, words=None):
    """What pocketsphinx hears, as (word, start); then its phonemes, as (name, start, end)."""
    decoder = pytest.importorskip("pocketsphinx").Decoder(loglevel="FATAL")
    voice = resample_poly(samples[:, 0], 1, 3) * 20_000
    audio = (voice + np.random.default_rng(0).normal(0, 4, len(voice))).astype("<i2").tobytes()
    if words:
        decoder.set_align_text(words)
    for is_aligning in (False, True):
        if is_aligning:
            decoder.set_alignment()
        decoder.start_utt()
        decoder.process_raw(audio, full_utt=True)
        decoder.end_utt()
    found = decoder.get_alignment()
    # A frame of 25.6 ms begins every 10 ms, and stands for its middle 10 ms.
    words = [
        (re.sub(r"\(.*", "", each.name), each.start / 100 + 0.008)
        for each in found.words()
        if each.name[0].isalpha()
    ]
    return words, [(each.name, each.start / 100, (each.start + each.duration) / 100) for each in found.phones()]  # fmt: skip


def test_a_line_has_the_same_samples_whatever_came_before_and_in_another_process():
    Path("one.g").write_text(script('say(john, "Good morning.");', JOHN))
    subprocess.run([*COMMAND, "voices", "keep", "one.g"], check=True, capture_output=True)
    kept = heard(gaffe.load("one.g"))
    Path("voices").rename("elsewhere")
    film('say(john, "Hello.");', JOHN)
    assert (heard(gaffe.load("one.g")) == kept).all() and 0.5 < np.abs(kept).max() < 1


def test_the_lips_close_on_each_m_b_and_p():
    line = "please put my big map by the lamp"
    made = film(f'say(m, "{line}.");', JOHN + 'sprite m("mouth.svg", grid: (9, 1), voice: john);')
    closures = [(start, end) for name, start, end in recognised(heard(made), line)[1] if name in "MBP"]
    assert len(closures) == len(re.findall("[mbp]", line))
    frames = np.arange(len(made)) / 24
    closed = frames[np.array(probe(made, "m.cel", *frames.round(6))) == 0]
    # The picture leads the sound by up to a frame.
    assert [each for each in closures if not ((closed > each[0] - 1 / 24) & (closed < each[1])).any()] == []
    assert len(closed) < len(frames) / 2


def test_until_is_within_50_ms_of_where_a_recogniser_puts_each_word():
    words = ["in", "the", "house", "of", "a", "man", "there", "was", "nothing", "left"]
    waits = "".join(f'until("{word}"); set(t[{n}], x: time / 1s);' for n, word in enumerate(words))
    made = film(f'say(john, "{" ".join(words)}.") {{ {waits} }}', JOHN + "for i in 0..10 { group t(); }")
    found = [probe(made, f"t[{n}].x", made.duration) for n in range(len(words))]
    assert found == near([start for _, start in recognised(heard(made), " ".join(words))[0]], 0.05)


def test_a_recogniser_hears_a_scene_over_its_ducked_music():
    members = """play("stroll.opus", times: forever, duck: 0.1);
        say(john, "You are *late* again... 😀"); say(john, "I need $20, “my friend”.");"""
    said = [word for word, _ in recognised(heard(film(members, JOHN)))[0]]
    wanted = "you are late again i need twenty dollars my friend"
    # This small recogniser may mishear a word even in silence.
    assert SequenceMatcher(None, said, wanted.split()).ratio() > 0.8, said


def test_pitch_leaves_the_length_alone_and_speed_does_not():
    def spoken(options):
        made = film('say(v, "We were a long way away.");', f'voice v("{NAME}", {options});')
        frames = np.lib.stride_tricks.sliding_window_view(heard(made)[:, 0], 2048)[::1024]
        frames = frames[frames.std(axis=1) > 0.1]
        lags = np.fft.irfft(np.abs(np.fft.rfft(frames, 4096)) ** 2)[:, 160:800].argmax(axis=1) + 160
        return made.duration, np.median(RATE / lags)

    (length, hertz), high, fast = map(spoken, ("pitch: 0", "pitch: 7", "speed: 1.5"))
    assert high[0] == length and high[1] / hertz == near(2 ** (7 / 12), 0.08)
    assert length / fast[0] == near(1.5, 0.25)


def test_only_a_new_line_is_synthesised_and_an_editor_synthesises_none(own_cache, monkeypatch):
    from gaffe._lsp import check_worker
    from gaffe._media.voices import synthesis

    spoken, speak = [], synthesis.speak
    monkeypatch.setattr(synthesis, "speak", lambda *given: spoken.append(given[2]) or speak(*given))
    film('say(john, "One."); say(john, "Two."); say(john, "One.");', JOHN)
    film('say(john, "One."); say(john, "Three.");', JOHN)
    text = script('say(john, "Four, five.") { until("five"); until("six"); }', JOHN)
    request = {"path": str(Path("a.g").absolute()), "texts": {str(Path("a.g").absolute()): text}}
    found = check_worker._check(request, check_worker._Loaded(check_worker.Files()))["messages"]
    assert [each["text"].splitlines()[0] for each in found] == ["this line does not say `six`"]
    assert spoken == ["One.", "Two.", "Three."]


def test_a_kept_script_is_the_same_with_no_extra_and_no_model(monkeypatch):
    Path("a.g").write_text(script('say(m, "Café\n  time!");', JOHN + 'sprite m("mouth.svg", grid: (9, 1), at: (99, 99), voice: john);'))  # fmt: skip
    before = gaffe.load("a.g")
    names = run("voices", "keep", "a.g").stdout.split()
    assert [re.sub("[0-9a-f]{10}", "#", Path(name).name) for name in names] == [f"cafe-time-en-us-john-medium-#.{end}" for end in ("wav", "json")]  # fmt: skip
    monkeypatch.setitem(sys.modules, "piper", None)
    monkeypatch.setenv("GAFFE_VOICES", "none")
    after = gaffe.load("a.g")
    assert (heard(after) == heard(before)).all() and track(after).captions[2] == "Café time!"
    assert all((after.frame(n) == before.frame(n)).all() for n in range(1, len(after), 4))
    assert run("voices", "keep", "a.g").stdout == ""


def test_a_changed_line_changes_the_film_despite_the_cache(own_cache):
    def rendered(line):
        Path("a.g").write_text(script("say(john, line);", f'param line = "";{JOHN} subtitles s(size: 12);', (64, 32)))  # fmt: skip
        assert run("a.g", "-o", "a.mp4", "--set", f"line={line}").exit_code == 0
        return Path("a.mp4").read_bytes()

    assert rendered("Yes.") != rendered("No.")


def test_numbers_count_towards_the_limit_as_they_are_read_out():
    [error] = errors(script(f'say(john, "{"777,777,777 " * 80}");', JOHN))
    assert "2,000 phonemes" in error.message


def test_an_alphabet_that_the_voice_cannot_read():
    [error] = errors(script('say(john, "Say привет.");', JOHN))
    assert ("cannot read Cyrillic" in error.message, marked(error)) == (True, '"Say привет."')


@pytest.mark.parametrize(
    ("model", "config", "cause"),
    [
        (b"", None, "cut short"),
        (1_000_000, None, "cut short"),
        (b"<html>", None, "not a model"),
        (b"", "{", "not the JSON"),
        (b"", "[]", "not the JSON"),
        (b"", json.dumps({"phoneme_type": "pinyin"}), "reads by `pinyin`"),
    ],
)
def test_a_damaged_model_is_named(model, config, cause):
    real = models.downloaded(NAME)
    with real.path.open("rb") as file:
        Path("mine.onnx").write_bytes(file.read(model) if isinstance(model, int) else model)
    Path("mine.onnx.json").write_bytes(config.encode() if config else real.config.read_bytes())
    [error] = errors(script('say(v, "One."); say(v, "Two.");', 'voice v("mine.onnx");'))
    assert "`mine.onnx`" in error.message and cause in error.message and marked(error) == '"mine.onnx"'


def test_a_download_that_has_changed_is_not_used(monkeypatch):
    config, folder = models.downloaded(NAME).config, Path("here", NAME)
    folder.mkdir(parents=True)
    (folder / config.name).write_bytes(config.read_bytes())
    (folder / f"{NAME}.onnx").write_bytes(b"other")
    (folder / "MD5SUMS").write_text(f"{'0' * 32}  {NAME}.onnx\n")
    monkeypatch.setenv("GAFFE_VOICES", "here")
    [error] = errors(script('say(john, "One.");', JOHN))
    assert "has changed" in error.message and f"gaffe voices get {NAME}" in error.hints[0]
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_changed_line_leaves_the_scenes_before_it_in_the_cache(own_cache):
    def new_scenes(line):
        scenes = f'scene a() {{ say(m, "Yes."); }} scene b() {{ say(m, "{line}"); }}'
        head = JOHN + 'sprite m("mouth.svg", grid: (9, 1), at: (32, 16), voice: john);'
        Path("a.g").write_text(script(scenes, head, (64, 32)))
        before = set(own_cache.glob("scenes/*"))
        assert run("a.g", "-o", "a.mp4").exit_code == 0
        return len(set(own_cache.glob("scenes/*")) - before)

    assert new_scenes("No.") == 2 * new_scenes("Maybe.") > 0
