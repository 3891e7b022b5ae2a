"""SVG is rasterised, and a look made anew, only where a frame needs it."""

from pathlib import Path

import pytest
from speed.speed_kit import render

import gaffe
from gaffe._library.nodes import sprites
from gaffe._media.svg.drawing import Drawing

SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"><rect x="{}" width="20" height="40" fill="{}"/></svg>'


@pytest.fixture
def rasters(monkeypatch):
    """The widths at which art is drawn, leaving out the one pixel that checks a file."""
    widths, real = [], Drawing.render

    def noting(self, corner, size, width, height):
        widths.extend([width] * (width > 1))
        return real(self, corner, size, width, height)

    monkeypatch.setattr(Drawing, "render", noting)
    Path("a.svg").write_text(SQUARE.format(0, "red"))
    return widths


def sliding(options=""):
    return f'sprite s("a.svg", at: (-60, 24){options}); anime("a", 64, 48) {{ move(s, 120, 0, over: 1s); }}'


def test_art_outside_the_frame_waits_until_it_shows(rasters):
    film = gaffe.loads(sliding())
    film.at(0.1)
    assert rasters == []
    assert film.at(0.75)[24, 20].tolist() == [255, 0, 0, 255]
    assert rasters == [40]


def test_cached_frames_rasterise_nothing(rasters):
    first, _ = render(sliding())
    rasters.clear()
    assert render(sliding()) == (first, 24)
    assert rasters == []


@pytest.mark.parametrize(
    ("art", "options"), [((0, "blue"), ""), ((20, "red"), ""), ((0, "red"), ', clear: "red"')]
)
def test_other_art_is_not_taken_from_the_cache(rasters, art, options):
    first, _ = render(sliding())
    Path("a.svg").write_text(SQUARE.format(*art))
    second, reused = render(sliding(options))
    assert reused == 0
    assert first != second == render(sliding(options), cache=False)[0]


def test_a_bound_cel_is_looked_up_only_when_it_changes(rasters, monkeypatch):
    stamps, real = [], sprites.picture_part
    monkeypatch.setattr(sprites, "picture_part", lambda *given: stamps.append(given) or real(*given))
    film = gaffe.loads(
        'sprite s("a.svg", grid: (2, 1), at: (32, 24), cel: floor(time / 0.49s)); anime("a", 64, 48) { nop(2s); }'
    )
    is_red = [film.frame(number)[24, 32].tolist() == [255, 0, 0, 255] for number in range(1, 49)]
    assert is_red == ([True] * 12 + [False] * 12) * 2
    assert len(stamps) <= 5
