"""`duck`, `across`, `from` and `to`."""

import numpy as np
import pytest
from sound.sound_kit import RATE, at, heard, noise, write
from support import errors, film, near, probe, script


@pytest.fixture(scope="module")
def folder(studio):
    write(studio / "hush.wav", np.zeros(RATE))
    return studio


DUCKED = 'play("level.wav", times: forever, duck: 0.2); nop(1s); say(v, "hush.wav"); nop(0.2s); say(v, "hush.wav"); nop(2s);'


def test_ducking_starts_before_a_line_and_holds_through_a_dialogue(folder):
    made = film(DUCKED, "voice v();", folder=folder)
    gain = heard(made)[:, 0] / 0.5
    times = [0.7, 0.875, 1, 2.1, 3.4, 3.825, 4.3]
    assert gain[[at(time) for time in times]] == near([1, 0.6, 0.2, 0.2, 0.2, 0.6, 1], 1e-4)
    assert np.abs(np.diff(gain[: at(5)])).max() < 2e-4
    for start, end in [(0.8, 0.9), (3.9, 4.1)]:
        assert (heard(made, start, end)[:, 0] / 0.5 == gain[at(start) : at(end)]).all()


def test_only_speech_ducks_and_only_what_asks_for_it(folder):
    members = 'play("level.wav", duck: 0); play("hush.wav"); nop(2s); play("level.wav"); say(v, "hush.wav");'
    assert heard(film(members, "voice v();", folder=folder))[[at(0.5), at(2.5)], 0] == near([0.5, 0.5])


def test_a_live_show_ducks_without_a_jump(folder):
    show = film(DUCKED, "voice v();", folder=folder).start()
    blocks = []
    for _ in range(4 * 30 + 15):
        show.advance(1 / 30)
        blocks.append(show.sound()[:, 0])
    gain = np.concatenate(blocks)[at(0.025) :] / 0.5
    assert gain[[at(0.9), at(1.3), at(3.4), at(4.3)]] == near([1, 0.2, 0.2, 1], 1e-4)
    assert np.abs(np.diff(gain)).max() < 2e-4


@pytest.mark.parametrize(("across", "later"), [("true", 0.25), ("false", 0)])
def test_across(folder, across, later):
    members = f'scene a() {{ sound s("level.wav", volume: 0.5); play(s, times: forever, across: {across}); nop(1s); }} scene b() {{ nop(1s); }}'  # fmt: skip
    assert heard(film(members, folder=folder))[[at(0.5), at(1.5)], 0] == near([0.25, later])


def test_from_and_to_repeat_a_stretch_and_fade_only_at_its_ends(folder):
    mix = heard(film('play("noise.wav", from: 0.25s, to: 0.5s, times: 3); nop(1s);', folder=folder))
    expected, edge = np.tile(noise(1)[at(0.25) : at(0.5)], (3, 1)), at(0.005)
    assert (mix[edge : at(0.75) - edge] == expected[edge:-edge]).all() and not mix[at(0.75) :].any()
    assert np.abs(mix[[0, at(0.75) - 1]]).max() < 0.01


def test_a_sound_has_a_length(folder):
    made = film("play(s, from: 0.5s, to: 9s); nop(s.length);", 'sound s("level.wav");', folder=folder)
    assert (made.duration, probe(made, "s.length", 0)) == (1, 1)
    assert heard(made)[[at(0.4), at(0.6)], 0] == near([0.5, 0])


@pytest.mark.parametrize(("options", "told"), [("from: 1s", "lasts only 1s"), ("from: 0.5s, to: 0.5s", "must come after"), ("duck: 2", "from 0 to 1")])  # fmt: skip
def test_wrong_options(folder, options, told):
    assert told in errors(script(f'play("level.wav", {options}); nop(1s);'), folder)[0].message
