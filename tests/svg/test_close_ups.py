"""Of a large SVG only what the camera sees is rasterised, and the picture is that of the whole."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import BLUE, RED, film, pixel

from gaffe._base.cel_cache import CELS
from gaffe._media.svg import picture
from gaffe._media.svg.drawing import Drawing

SIZE = 160, 90
DISCS = "".join(
    f'<circle cx="{x * 37 % 301}" cy="{x * 53 % 200}" r="{9 + x % 13}" fill="hsl({x * 40} 80% 50%)"/>'
    for x in range(150)
)


def write(body, width=301, height=200, folder=Path()):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{body}</svg>'
    (folder / "a.svg").write_text(svg)


@pytest.fixture(scope="module")
def discs(tmp_path_factory):
    write(DISCS, folder=(folder := tmp_path_factory.mktemp("discs")))
    return folder


@pytest.mark.parametrize(
    "node",
    [
        'sprite s("a.svg", scale: 4, at: (300, 100))',
        'sprite s("a.svg", scale: (-3.7, 4), angle: 33deg, at: (-90, 0))',
        'sprite s("a.svg", scale: 4, pivot: (0, 0), at: (70, 50), tile: both)',
        'sprite s("a.svg", scale: 4, pivot: (0, 0), at: (-3500, -300), tile: x)',
        'sprite s("a.svg", scale: 4, pivot: (0, 0), at: (-525, -525), blur: 9)',
        'group g(shadow: (150, 20)) { sprite s("a.svg", scale: 4, pivot: (0, 0), at: (-540, -300)); }',
        'puppet p("a.svg", scale: 4, pivot: (140, 70)) { joint a(60, 60) { joint b(200, 90, angle: 9deg); } }',
    ],
)
def test_a_window_looks_like_the_whole(discs, monkeypatch, node):
    def frame():
        head = f"cels.budget = 0; {node}" + ";" * node.endswith(")")
        return film("nop(1f);", head, SIZE, discs).frame(1).astype(int)

    tiled = frame()
    monkeypatch.setattr(picture, "_PLAIN_PIXELS", 1 << 24)
    whole = frame()
    assert whole.std(axis=(0, 1))[:3].min() > 5
    # A curve that is cut at a tile's edge is flattened a little differently.
    assert np.abs(tiled - whole).max() <= 64 and np.abs(tiled - whole).mean() < 0.2


@settings(max_examples=5)
@given(st.permutations(range(1, 7)), st.sampled_from([0, 1, 512]))
def test_seeking_equals_playing(discs, order, budget):
    def made(megabytes):
        head = f'cels.budget = {megabytes}; sprite s("a.svg", scale: 3, tile: x);'
        return film("thread(6f) { move(camera, 700, 30); to(camera, zoom: 3); }", head, SIZE, discs)

    played, sought = made(512), made(budget)
    frames = [played.frame(number) for number in range(1, 7)]
    assert all(np.array_equal(sought.frame(number), frames[number - 1]) for number in order)


def test_a_deep_zoom_is_sharp_and_rasterises_little(monkeypatch):
    write('<rect width="20" height="10" fill="red"/><circle cx="5" cy="5" r="5" fill="blue"/>', 20, 10)
    made = film("nop(1f);", 'sprite s("a.svg", scale: 16000, pivot: (8, 9), at: (80, 45));', SIZE)
    pixels, render = [], Drawing.render
    monkeypatch.setattr(
        Drawing, "render", lambda *given: pixels.append(given[3] * given[4]) or render(*given)
    )
    frame = made.frame(1)
    assert (pixel(frame, 0, 0), pixel(frame, 159, 89)) == (BLUE, RED)
    assert ((frame[45, :, 0] > 0) & (frame[45, :, 0] < 255)).sum() <= 4
    assert 0 < sum(pixels) <= 1024 * 1024 and CELS.held < 1e6


def test_a_squashed_picture_gets_a_coarser_window():
    write('<rect width="100" height="100" fill="red"/>', 100, 100)
    made = film("nop(1f);", 'sprite s("a.svg", scale: (4000, 0.5), at: (80, 45));', SIZE)
    assert pixel(made.frame(1), 80, 45) == RED


def test_a_blur_finds_the_picture_beyond_the_frame():
    write('<rect width="1920" height="1080" fill="navy"/>', 1920, 1080)
    head = 'sprite back("a.svg", at: (80, 45), blur: 8);'
    made = film("set(camera, zoom: 4); move(camera, 128, 0, over: 12f);", head, SIZE)
    assert all((made.frame(number) == (0, 0, 128, 255)).all() for number in range(1, 13))


def test_a_filter_finds_the_drawing_beyond_the_frame():
    blur = '<filter id="f"><feGaussianBlur stdDeviation="0.5"/></filter>'
    write(f'{blur}<rect width="20" height="10" fill="red" filter="url(#f)"/>', 20, 10)
    frame = film("nop(1f);", 'sprite s("a.svg", scale: 64, at: (80, 45));', SIZE).frame(1)
    assert np.abs(frame.astype(int) - RED).max() <= 1


def test_a_hit_on_a_vast_picture_needs_no_vast_bitmap():
    write('<rect width="100" height="1" fill="red"/>', 100, 1)
    head = 'sprite s("a.svg", scale: 9000); circle c(9, fill: "red"); on hit(s, c) { set(c, fill: "blue"); }'
    assert pixel(film("nop(3f);", head, SIZE).frame(3), 1, 1) == BLUE


@pytest.mark.parametrize("depth", [2, 3, 5])
@pytest.mark.parametrize("layer", ['clip-path="url(#c)"', 'opacity="0.9999"'])
def test_nested_layers_cover_every_tile(layer, depth):
    clip = '<clipPath id="c"><rect width="100" height="100"/></clipPath>'
    write(
        f'{clip}{f"<g {layer}>" * depth}<rect width="100" height="100" fill="red"/>{"</g>" * depth}', 100, 100
    )
    frame = film("nop(1f);", 'sprite s("a.svg", scale: 16, pivot: (90, 90), at: (80, 45));', SIZE).frame(1)
    assert np.abs(frame.astype(int) - RED).max() <= 2


def test_nested_layers_cover_the_last_cel_of_a_sheet():
    layers = '<g opacity="0.9999">' * 4
    write(f'{layers}<rect width="400" height="20" fill="red"/>{"</g>" * 4}', 400, 20)
    frame = film("nop(1f);", 'sprite s("a.svg", grid: (20, 1), cel: 19, pivot: (0, 0));', (20, 20)).frame(1)
    assert np.abs(frame.astype(int) - RED).max() <= 2
