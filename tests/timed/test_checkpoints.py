from fractions import Fraction
from pathlib import Path

import pytest

import gaffe
from gaffe._base.files import Files
from gaffe._display.digest import digest
from gaffe._display.reel import Lens
from gaffe._driver.input_logs import load_log
from gaffe._driver.production import produce, read_script
from gaffe._stage.checkpoints import Checkpoints
from gaffe._stage.schedule.ticks import Ticking
from gaffe._stage.stage import Stage, posed

EXAMPLES = Path(__file__).parents[2] / "examples"
LENS = Lens((160, 100))


@pytest.mark.parametrize("name", ["pond", "catch", "fireworks", "flag", "puppet"])
def test_seeking_from_checkpoints_equals_playing(name):
    script, log = EXAMPLES / name / f"{name}.g", EXAMPLES / name / f"{name}.jsonl"
    reel = produce(
        read_script(script, Files()), Files(), {}, log=load_log(log, Files()) if log.exists() else ()
    ).reel
    times, stage, played = [Fraction(n, 7) for n in (9, 16, 23, 30)], Stage(reel, LENS), {}
    for time in times:
        with posed(stage, time) as pose:
            played[time] = digest(stage.display_list(pose))
    assert [digest(reel.display_list(times[n], LENS)) for n in (3, 0, 2, 1, 3)] == [
        played[times[n]] for n in (3, 0, 2, 1, 3)
    ]


def test_going_back_simulates_only_from_the_checkpoint_before(monkeypatch):
    film = gaffe.loads('rope r(from: (10, 10), length: 50); anime("a", 64, 64) { nop(4s); }')
    film.at(4)
    ticks, wake = [], Ticking.wake
    monkeypatch.setattr(
        Ticking, "wake", lambda self, run, runner: ticks.append(run.now) or wake(self, run, runner)
    )
    film.at(3.25)
    assert len(ticks) == 150  # from 2s, where the leap to 4s left one
    film.at(3.125)
    assert len(ticks) == 150 + 15


def test_checkpoints_thin_out_as_the_film_goes_on():
    checkpoints, time = Checkpoints(), 0
    while (time := (time // checkpoints.spacing + 1) * checkpoints.spacing) <= 3600:
        checkpoints.keep(time, [float(time)])
    assert 60 <= len(checkpoints.kept) <= 120
    assert checkpoints.kept[checkpoints.latest(1000)].unpack() == [992]
