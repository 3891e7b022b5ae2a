"""Every example, and the starter project, compiles without warnings and moves."""

import re
from pathlib import Path

import pytest
from support import queue, warnings

import gaffe
from gaffe._api.starter import start_project

EXAMPLES = Path(__file__).parent.parent / "examples"
FILMS = [
    path
    for path in sorted(EXAMPLES.rglob("*.g"))
    if re.search(r"^\s*anime\b", path.read_text(encoding="utf-8"), re.MULTILINE)
    # A show that is played from an input log has no length of its own.
    and not path.with_suffix(".jsonl").exists()
]


def assert_moves_without_warnings(script, folder):
    film = gaffe.load(script)
    stills = set()
    for share in (0.13, 0.41, 0.77):
        film.render(folder / "still.ppm", at=round(film.duration * share, 2), scale=240 / film.size[0])
        stills.add((folder / "still.ppm").read_bytes())
    assert len(stills) == 3
    assert not warnings(film)


@pytest.mark.parametrize("script", FILMS, ids=lambda path: path.relative_to(EXAMPLES).as_posix())
def test_example(script, tmp_path):
    assert_moves_without_warnings(script, tmp_path)


def test_starter_project(tmp_path):
    assert_moves_without_warnings(start_project(tmp_path / "first"), tmp_path)


def test_hunter_is_counted_and_uses_the_whole_manual():
    text = (EXAMPLES / "hunter" / "hunter.g").read_text(encoding="utf-8")
    called = set(re.findall(r"(\w+)\(", re.sub("#.*", "", text)))
    compounds = {"pipe", "cycle", "repeat", "loop", "thread", "hold"}
    operations = {"pan", "blit", "move", "rotate", "stretch", "paint", "nop", "freeze", "fade"}
    assert called == {"hunter"} | compounds | operations
    # Only a counted script has a queue.
    assert queue(gaffe.load(EXAMPLES / "hunter" / "hunter.g"))
