import subprocess
import sys
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sound.sound_kit import RATE, at, heard, noise, tone, track, write
from support import errors, film, flat, marked, save, script

from gaffe._driver import soundtrack

MUSIC = 'sound music("level.wav");'
BUSY = """
  scene a() {
    play(music, times: forever, fade_in: 0.1s, fade_out: 1.5s);
    pipe(times: 3) { play("loud.wav"); nop(0.37s); }
    to(music, volume: 0.1, over: 0.5s, ease: in_out);
    pipe(exposure: 3) { nop(1f); play("noise.wav", volume: 2); nop(1s); }
  }
  scene b() { play("noise.wav", times: 2); set(music, volume: 1); play(music); nop(2.5s); }
"""


def gain(made, *stretch, **more):
    return heard(made, *stretch, **more)[:, 0] / 0.5


def test_a_sound_starts_on_its_sample_and_is_untouched(studio):
    mix = heard(film('nop(2s); play("noise.wav"); nop(1.5s);', folder=studio))
    assert mix.dtype == np.float32 and mix.shape == (at(3.5), 2)
    assert np.array_equal(mix[at(2) : at(3)], noise(1))
    assert not mix[: at(2)].any() and not mix[at(3) :].any()


def test_it_is_as_exact_after_an_hour(studio):
    made = film('pipe(times: 7) { nop(3600s / 7); } play("noise.wav"); nop(2s);', folder=studio)
    assert np.array_equal(heard(made, 3599.5, 3601.5)[at(0.5) : at(1.5)], noise(1))


def test_tracks_add(studio):
    made = film('for i in 0..100 { play("noise.wav", volume: 0.02); } nop(1s);', folder=studio)
    assert np.allclose(heard(made), 2 * noise(1), atol=1e-5)


@pytest.mark.parametrize("samples", [7, RATE // 3, 3 * RATE])
def test_repeats_leave_no_gap(tmp_path, samples):
    one = noise(3)[:samples]
    write(tmp_path / "a.wav", one)
    mix = heard(film('play("a.wav", times: 3); nop(10s);', folder=tmp_path))
    assert np.array_equal(mix[: 3 * samples], np.tile(one, (3, 1))) and not mix[3 * samples :].any()


def test_fades_are_straight_and_span_the_repeats(studio):
    made = film('play("level.wav", times: 2, fade_in: 0.5s, fade_out: 1.25s); nop(3s);', folder=studio)
    assert np.allclose(
        gain(made), np.interp(np.arange(at(3)) / RATE, [0, 0.5, 0.75, 2], [0, 1, 1, 0]), atol=1e-6
    )


def test_ducking_is_smooth(studio):
    members = "play(music, volume: 0.5, times: 3); nop(1s); to(music, volume: 0.2, over: 0.5s); nop(1.5s);"
    wanted = 0.5 * np.interp(np.arange(at(3)) / RATE, [1, 1.5], [1, 0.2])
    assert np.allclose(gain(film(members, MUSIC, folder=studio)), wanted, atol=1e-6)


def test_a_volume_that_is_set_does_not_click(studio):
    levels = gain(film("play(music); nop(0.5s); set(music, volume: 0); nop(1s);", MUSIC, folder=studio))
    assert levels[at(0.49)] == 1 and not levels[at(0.5) :].any()
    assert np.abs(np.diff(levels)).max() < 0.003


def test_a_volume_may_be_bound_and_never_goes_below_silence(studio):
    made = film("play(music); nop(1s);", 'sound music("level.wav", volume: 1 - time / 0.5s);', folder=studio)
    assert np.allclose(gain(made), np.maximum(0, 1 - np.arange(RATE) / at(0.5)), atol=1e-6)


def test_a_sound_ends_with_its_scene_without_a_click(studio):
    levels = gain(film('scene a() { play("level.wav"); nop(0.5s); } scene b() { nop(1s); }', folder=studio))
    assert levels[at(0.49)] == 1 and not levels[at(0.5) :].any()
    assert np.abs(np.diff(levels)).max() < 0.005


def test_a_sound_from_outside_runs_through_the_scenes_and_fades_with_the_film(studio):
    members = 'play("level.wav", times: forever, fade_out: 1s); scene a() { nop(1s); } scene b() { nop(2s); }'
    made = film(members, folder=studio)
    assert np.allclose(gain(made), np.interp(np.arange(at(3)), [at(2), at(3)], [1, 0]), atol=1e-6)
    assert gain(made, 0, 4.5, length=Fraction(5))[at(4.25)] == pytest.approx(0.75)


def test_a_loop_ends_with_its_actor_and_a_last_word_does_not(studio):
    head = 'actor fly() { play("level.wav", times: forever); on signal("swat") { play("level.wav", volume: 0.5); remove(self); } }'
    levels = gain(film('spawn(fly()); nop(1.5s); send("swat"); nop(2s);', head, folder=studio))
    assert [levels[at(time)] for time in (1.2, 2, 3)] == [1, 0.5, 0]


def test_the_way_back_is_silent(studio):
    levels = gain(
        film('cycle() { pipe() { play("level.wav"); move(ball, 9, 0, over: 2s); } }', folder=studio)
    )
    assert levels[:RATE].all() and not levels[RATE:].any()


def test_a_loud_mix_is_turned_down_and_not_distorted(studio):
    members = (
        'play("level.wav", volume: 0.2, times: 3); nop(1s); for i in 0..4 { play("loud.wav"); } nop(2s);'
    )
    mix = heard(film(members, folder=studio))[:, 0]
    assert np.abs(mix).max() <= 1
    assert np.allclose(mix[at(1.1) : at(1.9)], (0.1 + 4 * tone(0.8, 100, 0.9)) * 0.9 / 3.7, atol=1e-4)
    assert np.all(mix[: at(0.99)] == mix[0]) and np.all(mix[at(2.2) :] == mix[0])


@pytest.fixture(scope="module")
def busy(studio):
    made = film(BUSY, MUSIC, folder=studio)
    return made, heard(made)


@settings(max_examples=25)
@given(st.integers(0, at(4)), st.integers(1, RATE))
def test_a_stretch_equals_that_stretch_of_the_whole(busy, first, count):
    made, whole = busy
    part = heard(made, Fraction(first, RATE), Fraction(first + count, RATE))
    assert np.array_equal(part, whole[first : first + count]) and np.abs(part).max() <= 1


def test_a_show_sounds_as_the_render_does(studio):
    made = film(BUSY.replace("exposure: 3", ""), MUSIC, folder=studio)
    show, pieces = made.start(), []
    for step in np.random.default_rng(0).uniform(0, 0.04, 220):
        show.advance(step)
        pieces.append(show.sound())
    live = np.concatenate(pieces)
    assert len(live) == at(show.time)
    assert np.array_equal(live[soundtrack.LIVE_DELAY :], heard(made)[: len(live) - soundtrack.LIVE_DELAY])


def test_a_show_answers_input_and_keeps_only_a_short_backlog(studio):
    made = film("nop(1s);", 'on key("a") { play("noise.wav"); }', folder=studio)
    show = made.start()
    show.advance(30)
    show.send("key", key="a")
    show.advance(2)
    live = show.sound()
    assert len(live) == at(10) and not len(show.sound())
    assert np.array_equal(live[at(8) + soundtrack.LIVE_DELAY :][:RATE], noise(1))


def test_a_shot_brings_its_sound(studio, tmp_path):
    (tmp_path / "noise.wav").write_bytes((studio / "noise.wav").read_bytes())
    inner = script('nop(0.5s); play("noise.wav", times: forever); nop(1.5s);')
    (tmp_path / "whole.g").write_text(inner)
    (tmp_path / "part.g").write_text(f"shot.from = 25; shot.to = 36;\n{inner}")
    mix = heard(film('nop(1s); shot("whole.g"); nop(1s); shot("part.g"); nop(1s);', folder=tmp_path))
    assert np.array_equal(mix[at(1.5) : at(2.5)], noise(1))
    assert np.array_equal(mix[at(4.01) : at(4.49)], noise(1)[at(0.51) : at(0.99)])
    assert not mix[: at(1.5)].any() and not mix[at(3) : at(4) + 1].any() and not mix[at(4.5) :].any()


@pytest.mark.parametrize(
    ("members", "starts"),
    [
        ("pipe(times: 2) { flipbook(eye); }", [0.25, 1.25]),
        ("flipbook(eye, over: 2s);", [0.5]),
        ("flipbook(eye, ease: out);", [np.arcsin(0.25) * 2 / np.pi]),
        ("thread(1.2s) { pipe(times: forever) { flipbook(eye); } } nop(1s);", [0.25]),
    ],
)
def test_the_sound_of_a_sequence_starts_with_its_frame(tmp_path, members, starts):
    write(tmp_path / "click.wav", [1])
    save(tmp_path / "a.png", flat(2, 2, (0, 0, 0)))
    (tmp_path / "cast.xml").write_text(
        '<cels xmlns="urn:gaffe:cels:1"><cel id="a" src="a.png"/><sequence id="blink">'
        '<frame cel="a" for="0.25s"/><frame cel="a" for="0.75s" sound="click.wav"/></sequence></cels>'
    )
    mix = heard(film(members, 'sprite eye("cast.xml#blink");', folder=tmp_path))
    assert mix[:, 0].nonzero()[0].tolist() == [at(start) for start in starts]


def test_memory_does_not_grow_with_the_film(tmp_path):
    write(tmp_path / "long.wav", tone(60, rate=8000), 8000, "pcm_s16le")
    samples = track(film('play("long.wav", times: forever); nop(100s);', folder=tmp_path)).samples
    tracemalloc.start()
    count = sum(map(len, samples))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == at(100) and peak < 8_000_000


def test_silence_has_no_samples(studio, monkeypatch):
    assert track(film("nop(1s);", MUSIC, folder=studio)).samples is None
    monkeypatch.delattr("gaffe._stage.reel.TimedReel.transcribe")
    assert track(film("nop(1s);")) == soundtrack.Soundtrack()


def test_a_script_without_sound_never_loads_av():
    code = "import sys, gaffe, gaffe._api.show; gaffe.loads('anime(\"a\", 8, 8) { nop(1s); }'); sys.exit('av' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("members", "message", "place"),
    [
        ("play(ball);", "`ball` is not a sound", "ball"),
        ('play("nois.wav");', "cannot find", '"nois.wav"'),
        (
            'play(time > 1s ? "noise.wav" : "loud.wav");',
            "must be known before",
            'time > 1s ? "noise.wav" : "loud.wav"',
        ),
        ('play("noise.wav", volume: -1);', "", "-1"),
        ('play("noise.wav", times: 1.5);', "whole number", "1.5"),
    ],
)
def test_faults(studio, members, message, place):
    (found,) = errors(script(members + " nop(1f);"), studio)
    assert message in found.message and marked(found) == place
