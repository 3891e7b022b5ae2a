"""`say`, `until` and their errors, on a kept line and on recordings, so that no voice is needed."""

import json
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from sound.sound_kit import RATE, heard, tone, track, write
from support import STOCK, errors, film, marked, near, probe, script

HEAD = """voice john("en_US-john-medium"); voice plain(); var t = -1s; circle ball(5);
sprite m("mouth.svg", grid: (9, 1), voice: john); sprite mute("mouth.svg", grid: (9, 1));"""
LATE = 'say(john, "You are late again.")'
# From the kept line's files.
YOU, ARE, WORD, AGAIN, END = 0.17, 0.379, 0.614, 0.982, 42_967 / 22_050
needs_lips = pytest.mark.skipif(not find_spec("pocketsphinx"), reason="needs the `lips` extra")


@pytest.fixture(autouse=True)
def stock(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STOCK, tmp_path / "stock"))
    monkeypatch.setenv("GAFFE_VOICES", str(tmp_path / "no voices"))


def kept(suffix):
    return next(Path("voices").glob(f"you-are-late-again*{suffix}"))


@pytest.mark.parametrize(
    ("waits", "time"),
    [
        ('until("late");', WORD),
        ('until("  LATE, again! ");', WORD),
        ('until("you");', YOU),
        ('nop(0.2s); until("are");', ARE),
        ('nop(0.7s); until("late");', 0.7),
        ('until("again"); until("you");', AGAIN),
        ('thread() { until("are"); pipe() { nop(0.1s); until("again"); } }', AGAIN),
    ],
)
def test_until(waits, time):
    made = film(f"nop(1s); {LATE} {{ {waits} set(t, time); }}", HEAD)
    assert (probe(made, "t", 2.5), made.duration) == near((1 + time, 1 + END), 1e-4)


def test_until_takes_each_time_that_a_word_is_said():
    timing = json.loads(kept(".json").read_text())
    timing["words"][3]["text"] = "are"
    kept(".json").write_text(json.dumps(timing))
    assert probe(film(LATE + '{ until("are"); until("are"); set(t, time); }', HEAD), "t", 1.5) == near(AGAIN)


def test_the_whole_lasts_as_long_as_the_longer_and_stops_what_runs_forever():
    made = film(LATE + '{ pipe(1s, times: forever) { move(ball, 10, 0); } until("again"); nop(2s); } nop(1s);', HEAD)  # fmt: skip
    assert (made.duration, probe(made, "ball.x", 3.9)) == near((AGAIN + 3, 10 * (AGAIN + 2)))


def test_each_pass_and_each_speaker_has_its_own_times():
    head = HEAD + 'sprite n("mouth.svg", grid: (9, 1), voice: john); var who = 0;'
    members = 'pipe(times: 2) { say([m, n][who], "You are late again.") { set(who, 1); until("late"); set(t, time); } }'
    made = film(members, head)
    assert probe(made, "t", 1, END + 1) == near([WORD, END + WORD], 1e-4)
    assert probe(made, "[m.cel, n.cel]", 0.5, END + 0.5) == [[3, 8], [8, 3]]


def test_a_spawned_actor_speaks():
    head = HEAD + 'actor a() { sprite lips("mouth.svg", grid: (9, 1), voice: john); say(lips, "You are late again.") { until("late"); set(t, time); } }'  # fmt: skip
    assert probe(film("nop(1s); spawn(a()); nop(2s);", head), "t", 2) == near(
        WORD
    )  # an actor counts its own time


@pytest.mark.parametrize(("more", "caption"), [("", ["You are late again."]), (', caption: "Tard."', ["Tard."]), (', caption: ""', [])])  # fmt: skip
def test_the_words_are_the_caption(more, caption):
    heard_in = track(film(f'say(john, "You are\n   late again."{more});', HEAD))
    assert (heard_in.captions[2:3], heard_in.notices) == (caption, [])


def test_a_voice_with_no_model_narrates_a_recording():
    made = film('say(plain, "hello.opus", caption: "Hi");', HEAD)
    assert (heard(made) == heard(film('say(m, "hello.opus");', HEAD))).all()
    assert (probe(made, "captions.current", 0.1), track(made).notices) == ("Hi", [])


@pytest.mark.parametrize(
    ("members", "place", "told"),
    [
        (LATE + '{ until("lat"); }', 'until("lat")', "did you mean `late`"),
        (LATE + '{ until("are again"); }', 'until("are again")', "does not say"),
        (LATE + '{ until("?!"); }', 'until("?!")', "its words are: You are late again"),
        ('until("late");', 'until("late")', "only in the body of a `say`"),
        ('say(m, "hello.opus") { until("hello"); }', 'until("hello")', "words:"),
        ('say(m, "gone.wav") { until("hello"); }', '"gone.wav"', "cannot find"),
        ('say(mute, "Hello there.");', '"Hello there."', "give `mute` a `voice:`"),
        ('say(plain, "Hello there.");', '"Hello there."', "name a model"),
        (f'say(john, "{"9" * 101}");', f'"{"9" * 101}"', "limit of 100"),
        ('say(john, "");', '""', "no words"),
        ('say(john, " ... ?! 👍🏽❤️");', '" ... ?! 👍🏽❤️"', "no words"),
        ('say(john, "Hi.", words: "Hi.");', '"Hi."', "for a recording"),
        ('say(m, "hello.opus", words: "…");', '"…"', "no words"),
        ('say(ball, "Hi.");', "ball", "cannot speak"),
    ],
)
def test_errors(members, place, told):
    [error] = errors(script(members, HEAD))
    assert marked(error) == place and told in str(error)


@pytest.mark.parametrize(
    ("head", "told"),
    [
        ('voice v("john");', "did you mean `en_US-john-medium`"),
        ('voice v("../../x");', "not the name of a voice"),
        ('voice v("en_US-john-medium", speed: 0.1);', "from 0.5 to 2"),
        ('voice v("en_US-john-medium", pitch: -13);', "from -12 to 12"),
        ("voice v(pitch: 2);", "no model"),
        ('circle c(1); sprite v("mouth.svg", grid: (9, 1), voice: c);', "`c` is not a voice"),
    ],
)
def test_wrong_voices(head, told):
    [error] = errors(script('say(v, "Hi.");', head))
    assert told in str(error)


@pytest.mark.parametrize("has_extra", [False, True])
def test_what_is_missing_is_told_once_with_its_command(has_extra, monkeypatch):
    if has_extra and not find_spec("piper"):
        pytest.skip("needs the `voice` extra")
    if not has_extra:
        monkeypatch.setitem(sys.modules, "piper", None)
    [error] = errors(script('say(john, "One."); say(m, "Two.");', HEAD))
    assert marked(error) == '"en_US-john-medium"' and error.hints[-1].endswith("run: gaffe voices get en_US-john-medium")  # fmt: skip
    assert ('pip install ".[voice]"' in error.hints[0]) != has_extra


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda: kept(".wav").unlink(), ".wav` is gone"),
        (lambda: kept(".wav").write_bytes(b""), "is empty"),
        (lambda: kept(".json").write_text("{"), "not JSON"),
        (lambda: kept(".json").write_text("[]"), "no list `words`"),
        (lambda: kept(".json").write_text(kept(".json").read_text().replace("0.614", '"0.614"')), "item 2 of `words`"),
        (lambda: kept(".json").write_text(kept(".json").read_text().replace("0.614", "0.014")), "back in time"),
    ],
)  # fmt: skip
def test_a_damaged_kept_line(spoil, told):
    spoil()
    assert told in errors(script(LATE + ";", HEAD))[0].message


def starts(file, text, words):
    waits = "".join(f'until("{word}"); set(g[{n}], x: time / 1s);' for n, word in enumerate(words))
    made = film(f'say(plain, "{file}", words: "{text}") {{ {waits} }}', HEAD + "for i in 0..9 { group g(); }")
    return [probe(made, f"g[{n}].x", made.duration) for n in range(len(words))], track(made)


@needs_lips
@pytest.mark.parametrize("text", ["Go forward ten meters.", "Gö forwurd 10 meeturz"])
def test_the_words_of_a_recording_start_where_a_recogniser_puts_them(shared_data, text):
    from pocketsphinx import Decoder

    path, decoder = shutil.copy(shared_data / "speech/goforward.wav", "."), Decoder(loglevel="FATAL")
    decoder.start_utt()
    decoder.process_raw(Path(path).read_bytes()[44:], full_utt=True)
    decoder.end_utt()
    expected = [each.start_frame / 100 for each in decoder.seg() if each.word[0].isalpha()]
    assert starts("goforward.wav", text, text.split())[0] == near(expected, 0.1)


def test_without_the_extra_words_are_fitted_by_pauses(monkeypatch):
    monkeypatch.setitem(sys.modules, "pocketsphinx", None)
    hush = np.zeros(RATE // 2)
    write("bursts.wav", np.concatenate([hush, tone(0.4), hush, tone(1.2), hush, tone(0.4), hush]))
    found, sound = starts("bursts.wav", "Well, here comes trouble. Run!", ["well", "here", "run"])
    assert found == near([0.5, 1.4, 3.1], 0.04)
    assert (
        "word times from pauses" in sound.notices[0] and sound.captions[2] == "Well, here comes trouble. Run!"
    )


def test_a_delay_holds_back_the_line_and_its_members():
    made = film('say(m, "You are late again.", delay: 1s) { until("late"); set(t, time); }', HEAD)
    assert (probe(made, "t", 2), made.duration, probe(made, "m.cel", 1.5)) == near((1 + WORD, 1 + END, 3))


def test_a_line_that_loses_a_race_stops_with_its_members():
    made = film("race() { nop(0.5s); " + LATE + '{ until("late"); set(t, time); } } nop(1s);', HEAD)
    assert (probe(made, "[t]", 1), probe(made, "captions.current", 1)) == ([-1], "")
    assert not heard(made)[RATE // 2 :].any()


def test_an_overlay_leaves_the_mouth_on_whole_cels():
    made = film('pipe(mix: 1s) { say(m, "You are late again."); } nop(1s);', HEAD)
    assert probe(made, "m.cel", 0.3, 0.5, 2.2) == [5, 3, 8]
