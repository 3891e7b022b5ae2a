"""A show does its slow work when it starts."""

from fractions import Fraction

import numpy as np
import pytest
from support import film, save

from gaffe._base.cel_cache import CELS
from gaffe._media.svg.drawing import Drawing
from gaffe._raster import mipmaps


@pytest.fixture
def folder(tmp_path):
    for index in range(6):
        (tmp_path / f"cel{index}.svg").write_text(
            '<svg xmlns="http://www.w3.org/2000/svg" width="100" height="100">'
            f'<circle cx="50" cy="50" r="{index + 9}"/></svg>'
        )
    save(tmp_path / "big.png", np.random.default_rng(1).integers(0, 256, (256, 256, 4)))
    return tmp_path


@pytest.fixture
def work(monkeypatch):
    """The rasters and mip-maps that are made."""
    done, render, shrink = [], Drawing.render, mipmaps.shrink
    monkeypatch.setattr(Drawing, "render", lambda *given: done.append("raster") or render(*given))
    monkeypatch.setattr(mipmaps, "shrink", lambda *given: done.append("mip-map") or shrink(*given))
    return done


@pytest.mark.parametrize(
    ("head", "members"),
    [
        ('sprite s("cel*.svg", scale: 1.1);', "flipbook(s);"),
        ('sprite s("cel*.svg", size: (30, 60), fit: "cover");', "flipbook(s);"),
        ('sprite s("cel*.svg", tile: "x");', "flipbook(s);"),
        ('group g(scale: 3) { sprite s("cel1.svg", visible: false); }', "nop(2f); set(s, visible: true);"),
        ('sprite s("big.png", scale: 0.1, opacity: 0);', "nop(2f); set(s, opacity: 1);"),
        ('sprite s("cel1.svg", scale: 0);', "to(s, scale: 1.2, over: 9f, ease: in_out);"),
        ("", 'scene a() { nop(2f); } scene b(scenery: "cel0.svg") { sprite s("cel1.svg"); nop(2f); }'),
        ('actor a() { sprite s("cel*.svg", scale: 4); flipbook(s); }', "nop(2f); spawn(a());"),
        ('actor a(k) { sprite s("cel1.svg", scale: k); }', "nop(2f); spawn(a(2 + 0 * time / 1s));"),
    ],
)
def test_nothing_is_left_to_do_while_it_plays(folder, work, head, members):
    made = film(f"{members} nop(1s);", head, folder=folder)
    work.clear()
    show = made.start()
    assert work
    work.clear()
    pictures = set()
    for _ in range(14):
        pictures.add(show.picture().tobytes())
        show.advance(Fraction(1, 24))
    assert len(pictures) > 1 and not work


@pytest.mark.parametrize(("megabytes", "rasters"), [(0, 0), (0.2, 2), (9, 6)])
def test_it_fills_about_half_the_budget_and_begins_with_the_cel_that_shows(folder, work, megabytes, rasters):
    made = film("nop(1s);", f'cels.budget = {megabytes}; sprite s("cel*.svg", cel: 4);', folder=folder)
    work.clear()
    show = made.start()
    assert work.count("raster") == rasters and CELS.held <= megabytes * 1e6
    show.picture()
    assert work.count("raster") == max(rasters, 1)


def test_a_fault_waits_for_its_time(folder):
    scenes = 'scene a() { nop(1s); } scene b() { sprite s("cel1.svg", scale: 1 / (time / 1s)); nop(1s); }'
    assert film(scenes, "", folder=folder).start().picture().shape == (200, 200, 4)
