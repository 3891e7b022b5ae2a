from fractions import Fraction
from itertools import count

import pytest
from support import BLUE, RED, box_of, flat, pixel, save, script, wait_until

from gaffe._display.reel import Lens
from gaffe._player.playback import Playback, PlayOptions
from gaffe._raster import draw

SLIDE = script("move(ball, 80, 0, over: 2s);")
CLICKS = script(
    "nop(1s);", 'circle ball(10, at: (100, 100), fill: "red"); on press { set(ball, at: pointer.at); }'
)
PATIENT = 1000


class Told(list):
    def show(self, diagnostics):
        self.extend(each.message for each in diagnostics)

    def say(self, severity, message, *hints):
        self.append(message)


@pytest.fixture
def told():
    return Told()


@pytest.fixture
def start(tmp_path, told):
    def start(text, clock=lambda: 0, **more):
        (tmp_path / "a.g").write_text(text)
        return Playback(PlayOptions(tmp_path / "a.g", **more), told, clock)

    return start


def picture(playback):
    return draw(playback.display_list(Lens(playback.production.score.size)))


def ball_x(playback):
    return box_of(picture(playback), RED, 128)[0] + 10


def notices_saving(playback, path, text=None):
    """Whether it has reloaded."""
    if text is not None:
        path.write_text(text)
    old, watcher = playback.production, playback._watcher
    wait_until(lambda: playback.reload_if_saved() or playback._watcher is not watcher)
    return playback.production is not old


def test_a_film_loops_and_keeps_time_across_the_seam(start):
    playback = start(SLIDE)
    playback.advance(Fraction(13, 2), PATIENT)
    assert (playback.take.time, ball_x(playback)) == (Fraction(1, 2), 120)


@pytest.mark.parametrize(("text", "record"), [(CLICKS, None), (script(""), None), (SLIDE, "take.jsonl")])
def test_handlers_recording_or_no_length_keep_it_from_looping(start, text, record):
    playback = start(text, record=record)
    playback.advance(Fraction(7), PATIENT)
    assert playback.take.time == 7


def test_a_counted_script_plays_its_shot_and_loops(start, tmp_path):
    save(tmp_path / "strip.png", [[RED] * 8 + [BLUE] * 8] * 4)
    playback = start(
        'scenery = "strip.png"; fps = 2; anime("a", 4, 4) { pipe(2) { pan(0, 0, 4, 4, 0, 0, 4, 4); pan(12, 0, 4, 4, 12, 0, 4, 4); } }'
    )
    seen = []
    for _ in range(4):
        seen.append(pixel(picture(playback), 2, 2))
        playback.step()
    assert seen == [RED, BLUE, RED, BLUE]


def test_a_show_slower_than_real_time_gives_way_and_owes_nothing(start):
    playback = start(CLICKS, clock=count().__next__)
    playback.advance(Fraction(100), patience=3)
    reached = playback.take.time
    playback.advance(Fraction(1, 60), patience=3)
    assert 0 < reached < 1 and playback.take.time == reached + Fraction(1, 60)


def test_a_step_pauses_on_the_next_frame(start):
    playback = start(SLIDE)
    playback.advance(Fraction(1, 10), PATIENT)
    playback.step()
    playback.advance(Fraction(1), PATIENT)
    assert playback.take.time == Fraction(3, 24)


def test_a_reload_keeps_the_time(start, tmp_path):
    playback = start(SLIDE)
    playback.advance(Fraction(1), PATIENT)
    assert not any(playback.reload_if_saved() for _ in range(3))
    assert notices_saving(playback, tmp_path / "a.g", SLIDE.replace("80", "-80"))
    assert ball_x(playback) == 60


@pytest.mark.parametrize(
    "broken", ["anime(", script("nop(0.5s); set(ball, x: 1 / (ball.y - 100)); nop(9s);")]
)
def test_a_failed_reload_leaves_the_last_good_show_playing(start, tmp_path, told, broken):
    playback = start(SLIDE)
    playback.advance(Fraction(1), PATIENT)
    assert not notices_saving(playback, tmp_path / "a.g", broken)
    playback.advance(Fraction(1, 2), PATIENT)
    assert ball_x(playback) == 160
    assert len(told) > 1 and [line for line in told if "not reloaded" in line] == told[-1:]


def test_pictures_are_watched_also_those_still_missing(start, tmp_path):
    save(tmp_path / "a.png", flat(9, 9, RED))
    playback = start(script("", 'sprite s("a.png");'))
    assert notices_saving(playback, save(tmp_path / "a.png", flat(9, 9, BLUE)))
    assert pixel(picture(playback), 1, 1) == BLUE
    assert not notices_saving(playback, tmp_path / "a.g", script("", 'sprite s("b.png");'))
    assert notices_saving(playback, save(tmp_path / "b.png", flat(9, 9, RED)))
    assert pixel(picture(playback), 1, 1) == RED


def test_a_fault_while_running_is_told_once_and_a_save_mends_it(start, tmp_path, told):
    playback = start(script("nop(1s); set(ball, x: 1 / (ball.y - 100)); nop(1s);"))
    for _ in range(3):
        playback.advance(Fraction(1), PATIENT)
        playback.send("press", x=1, y=1)
    assert playback.display_list(Lens((9, 9))) is None
    assert len(told) == 2 and "(at 1s)" in told[0]
    assert notices_saving(playback, tmp_path / "a.g", SLIDE)
    assert playback.is_running and ball_x(playback) == 140


def test_a_reload_keeps_the_whole_take_however_long_it_takes_and_a_restart_begins_anew(start, tmp_path):
    playback = start(CLICKS, clock=count().__next__, record=tmp_path / "take.jsonl")
    for x in (30, 60):
        playback.advance(Fraction(1), PATIENT)
        playback.send("press", x=x, y=30)
    recorded = playback.take.log
    assert notices_saving(playback, tmp_path / "a.g", CLICKS.replace("pointer.at", "pointer.at + (5, 0)"))
    assert (playback.take.time, playback.take.log, ball_x(playback)) == (2, recorded, 65)
    assert not notices_saving(playback, tmp_path / "a.g", 'anime("a", 9, 9) { nop(); }')
    assert playback.take.log == recorded
    playback.restart()
    assert (playback.take.time, playback.take.log, ball_x(playback)) == (0, [], 100)


def test_a_reload_that_runs_out_of_time_says_so_and_leaves_nothing_held(start, tmp_path, told):
    text = script(
        "", 'circle ball(10, at: (pressed("a") or pointer.down ? 50 : 100, 100), fill: "red"); on drag {}'
    )
    playback = start(text, clock=count().__next__)
    playback.send("key", key="a")
    playback.send("press", x=1, y=1)
    playback.advance(Fraction(5), PATIENT)
    assert ball_x(playback) == 50
    assert notices_saving(playback, tmp_path / "a.g", text + " ")
    assert playback.take.time < 5 and ball_x(playback) == 100
    assert any("took too long" in each for each in told)


def test_live_input_takes_over_when_a_replay_has_ended_and_the_take_holds_both(start, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"t": 1, "event": "press", "x": 50, "y": 50}')
    playback = start(CLICKS, replay=tmp_path / "in.jsonl", record=tmp_path / "out.jsonl")
    places = []
    for x in (20, 30):
        playback.send("press", x=x, y=50)
        places.append(ball_x(playback))
        playback.advance(Fraction(2), PATIENT)
    assert places == [100, 30]
    assert [(time, happening.place.real) for time, happening in playback.take.log] == [(1, 50), (2, 30)]
