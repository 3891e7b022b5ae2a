"""The examples do what their comments say, and the starter project moves."""

import math
import re
import runpy

import pytest
from example_kit import EXAMPLES
from support import near, probe, queue, warnings

import gaffe
from gaffe._cli import options
from gaffe._starter.project import start_project


def replayed(script):
    return gaffe.Film(options.compiled(str(script), (), None, str(script.with_suffix(".jsonl"))))


def assert_moves_without_warnings(script, folder):
    film = replayed(script) if script.with_suffix(".jsonl").exists() else gaffe.load(script)
    stills = set()
    for share in (0.13, 0.41, 0.77):
        film.render(folder / "still.ppm", at=round((film.duration or 4) * share, 2), scale=240 / film.size[0])
        stills.add((folder / "still.ppm").read_bytes())
    assert len(stills) == 3
    assert not warnings(film)


@pytest.mark.parametrize("name", ["fireworks", "flag"])
def test_a_film_answers_the_first_click_of_its_log(name):
    script = EXAMPLES / name / f"{name}.g"
    assert (replayed(script).at(1.5) != gaffe.load(script).at(1.5)).any()


def test_the_koi_wags_and_swims_at_100_px_a_second_turning_the_short_way():
    show = gaffe.load(EXAMPLES / "pond" / "pond.g", {"minnows": 0}).start()
    show.set("koi", at=(400, 250), angle=3)
    show.send("press", x=400, y=250)
    show.advance(1)
    assert show.get("[koi.x, koi.y, koi.angle / 1deg]") == near([400, 250, math.degrees(3)])
    wag = show.get("koi.wag")
    show.send("drag", x=0, y=-50)
    show.advance(1)
    assert show.get("[koi.x, koi.y, koi.angle / 1deg]") == near(
        [320, 190, 180 + math.degrees(math.atan(3 / 4))]
    )
    assert show.get("koi.wag") == near(-wag)


def test_the_hedgehog_of_the_log_scores_and_an_idle_one_loses():
    script = EXAMPLES / "catch" / "catch.g"
    assert probe(replayed(script), "score >= 4 and lives == 3", 7) is True
    assert probe(gaffe.load(script), "lives", 7) < 3


def test_the_hero_stops_when_the_key_is_let_go_and_always_lands():
    hero = replayed(EXAMPLES / "hero" / "hero.g")
    let_go, later, last = probe(hero, "[hero.x, hero.y, hero.scale.x, stars]", 2.7, 3.4, 6)
    assert let_go[0] > 600 and 0 <= later[0] - let_go[0] < 25
    assert last[1:3] == near([470, -1]) and last[3] >= 1


def test_the_embedding_program_drives_its_show(monkeypatch):
    pygame = pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN))
    monkeypatch.setattr(pygame.display, "flip", lambda: pygame.event.post(pygame.Event(pygame.QUIT)))
    show = runpy.run_path(str(EXAMPLES / "embed" / "embed.py"))["show"]
    assert (show.get("jumps"), show.get("fly.at")) == (1, [0, 0])


def test_starter_project(tmp_path):
    assert_moves_without_warnings(start_project(tmp_path / "first", None, print), tmp_path)


def test_hunter_is_counted_and_uses_the_whole_manual():
    text = (EXAMPLES / "hunter" / "hunter.g").read_text(encoding="utf-8")
    called = set(re.findall(r"(\w+)\(", re.sub("#.*", "", text)))
    compounds = {"pipe", "cycle", "repeat", "loop", "thread", "hold"}
    operations = {"pan", "blit", "move", "rotate", "stretch", "paint", "nop", "freeze", "fade"}
    assert called == {"hunter"} | compounds | operations
    # Only a counted script has a queue.
    assert queue(gaffe.load(EXAMPLES / "hunter" / "hunter.g"))
