"""Values that the specifications give, and a warning for what is not drawn. These need no browser."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from support import BLACK, BLUE, GREEN, RED, box_of, errors, film, pixel, script
from svg.svg_kit import drawn, said, shown, svg

FILTER = '<filter id="f" filterUnits="userSpaceOnUse" x="0" y="0" width="64" height="32" color-interpolation-filters="sRGB">{}</filter>'
DISPLACE = '<feFlood flood-color="rgb(255,128,0)"/><feDisplacementMap in="SourceGraphic" scale="{}" xChannelSelector="R" yChannelSelector="G"/>'
BOX = '<rect x="20" y="10" width="20" height="10" fill="red" {}/>'
FILTERED = BOX.format('filter="url(#f)"')
ENGLISH = 'systemLanguage="fr, en-GB"'


@pytest.mark.parametrize(
    ("body", "root", "box"),
    [
        ('<rect width="8" height="16" fill="red"/>', 'transform="matrix(-1, 0, 0, 1, 0, 0)"', (56, 0, 64, 16)),
        (BOX.format('style="transform: rotate(90deg); transform-origin: 30px 15px"'), "", (25, 5, 35, 25)),
        (BOX.format('transform="rotate(90)" style="transform-box: fill-box; transform-origin: center"'), "", (25, 5, 35, 25)),
        ('<path d="M0 2H8" stroke="red" stroke-width="2" vector-effect="non-scaling-stroke"/>', 'viewBox="0 0 8 4"', (0, 15, 64, 17)),
        ('<path d="M0 9H60" stroke="red" stroke-width="2" pathLength="4" stroke-dasharray="1 9"/>', "", (0, 8, 15, 10)),
        (BOX.format('style="clip-path: inset(2px 25%)"'), "", (25, 12, 35, 18)),
        (FILTER.format(DISPLACE.format(8)) + FILTERED, "", (16, 10, 36, 20)),
        (FILTER.format(DISPLACE.format(-8)) + FILTERED, "", (24, 10, 44, 20)),
        (FILTER.format('<feMorphology operator="dilate" radius="3 1"/>') + FILTERED, "", (17, 9, 43, 21)),
        (FILTER.format('<feMorphology radius="2"/>') + FILTERED, "", (22, 12, 38, 18)),
        (FILTER.format('<feMorphology radius="0"/>') + FILTERED, "", (20, 10, 40, 20)),
        (f'<switch>{BOX.format(ENGLISH)}<rect width="9" height="9" fill="red"/></switch>', "", (20, 10, 40, 20)),
        (f'<odd:g>{BOX.format("")}</odd:g><rect width="9" height="9" fill="red"/>', "", (0, 0, 9, 9)),
    ],
)  # fmt: skip
def test_where_it_lies(body, root, box):
    assert box_of(drawn(svg(body, root=root)), RED) == box


@pytest.mark.parametrize(
    "color",
    ["light-dark(#f00, #020)", "color(display-p3 1 0 0)", "oklch(63% 0.26 29)", "rgb(255 0 0 / 100%)", "#f00 icc-color(x, 1)"],
)  # fmt: skip
def test_any_notation_for_red(color):
    assert box_of(drawn(svg(BOX.format(f'style="fill:#00f;fill:{color}"'))), RED) == (20, 10, 40, 20)


def test_a_filter_with_endless_octaves_is_one_with_nine():
    noise = FILTER.format('<feTurbulence baseFrequency=".1" numOctaves="%d"/>') + FILTERED
    assert np.array_equal(drawn(svg(noise % 100_000_000)), drawn(svg(noise % 9)))


def test_each_pattern_is_measured_by_itself():
    pattern = '<pattern id="{0}" patternUnits="userSpaceOnUse" width="{1}" height="{1}" patternTransform="scale({2})"><rect width="{3}" height="{1}" fill="{0}"/></pattern><rect y="{4}" width="64" height="16" fill="url(#{0})"/>'
    picture = drawn(svg(pattern.format("red", 800, 0.01, 400, 0) + pattern.format("blue", 0.5, 16, 0.25, 16)))
    assert [pixel(picture, x, y)[3] for x in (1, 5, 9) for y in (8, 24)] == [255, 255, 0, 0, 255, 255]
    assert (pixel(picture, 1, 8), pixel(picture, 1, 24)) == (RED, BLUE)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ('<meshgradient id="m"/><rect width="9" height="9" style="fill:url(#m)"/>', "mesh gradient"),
        ('<hatch id="m"/><rect width="9" height="9" stroke="url(#m)"/>', "hatch"),
        ("<flowRoot><flowPara>Hi</flowPara></flowRoot>", "flowed text"),
        ('<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">Hi</p></foreignObject>', "<foreignObject>"),
        ("<switch><foreignObject/></switch>", "<foreignObject>"),
        ("<switch><foreignObject><p>A long label</p></foreignObject><text>A lo...</text></switch>", "whole text"),
        ('<rect><animate attributeName="x"/></rect>', "`<animate>`"),
        ("<style>rect { animation: spin 1s }</style><rect/>", "`animation`"),
        ('<text style="text-shadow: 1px 1px red">a</text>', "`text-shadow`"),
        ('<text direction="rtl">a</text>', "`direction: rtl`"),
        ("<style>g { rect { fill: red } }</style>", "nested CSS"),
        ("<style>g:odd { fill: red }</style>", "`g:odd`"),
        ("<style>@media (hover: hover) { g { fill: red } }</style>", "`@media (hover:hover)`"),
        ('<rect style="width: calc(50% - 2px)"/>', "`calc(50% - 2px)`"),
        ('<rect fill="color-mix(in oklab, red, blue)"/>', "`color-mix()`"),
        ('<rect style="clip-path: shape(from 0 0)"/>', "shape(from"),
        ('<rect style="mix-blend-mode: plus-lighter"/>', "plus-lighter"),
        ('<text style="transform-box: fill-box; rotate: 9deg">a</text>', "box of a text"),
    ],
)  # fmt: skip
def test_what_is_not_drawn_is_named(body, words):
    assert words in said(shown(svg(body)))


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.encode("utf-16"),
        lambda text: b"\xef\xbb\xbf\r\n" + text.replace("><", ">\r\n<").encode(),
        lambda text: text.replace("<svg xmlns", "<s:svg xmlns:s").replace("<r", "<s:r").replace("</", "</s:"),
        lambda text: text.replace("http:", "https:"),
        lambda text: text.replace(' xmlns="http://www.w3.org/2000/svg"', ""),
        lambda text: '<!DOCTYPE svg [<!ENTITY e "ed"><!ENTITY r "r&e;">]>' + text.replace("red", "&r;"),
    ],
)
def test_however_it_is_saved(pack):
    assert box_of(drawn(pack(svg(BOX.format(""))), name="a.svgz"), RED) == (20, 10, 40, 20)


def test_a_packed_file_has_parts_and_may_be_cut_short():
    data = gzip.compress(svg(BOX.format('id="box"') + '<rect width="9" height="9"/>').encode())
    assert box_of(drawn(data, name="a.svgz"), BLACK) == (0, 0, 9, 9)
    part = film("nop(1f);", 'sprite s("a.svgz#box");', (64, 32)).frame(1)
    assert (box_of(part, RED), box_of(part, BLACK)) == ((20, 10, 40, 20), None)
    Path("a.svgz").write_bytes(data[:-20])
    assert "cut short" in errors(script("nop(1f);", 'sprite s("a.svgz");'))[0].message


def test_a_vast_number_is_refused():
    Path("a.svg").write_text(svg(f"<style>g {{ x: {'9' * 5000} }}</style>"))
    assert "thousands of digits" in errors(script("nop(1f);", 'sprite s("a.svg");'))[0].message


def test_a_part_keeps_the_styles_that_its_place_gave_it():
    sheet = "<style>g { --skin: lime } g > :nth-child(2) { fill: var(--skin); clip-path: inset(0 50% 0 0) }</style>"
    shown(
        svg(f'{sheet}<g><rect/><use id="it" href="#r"/></g><defs><rect id="r" width="20" height="9"/></defs>')
    )
    assert box_of(film("nop(1f);", 'sprite s("a.svg#it");', (64, 32)).frame(1), GREEN) == (0, 0, 10, 9)


def test_a_small_part_may_have_a_filter_as_large_as_the_page():
    light = '<feDiffuseLighting><fePointLight x="58" y="26" z="3"/></feDiffuseLighting><feComposite in2="SourceGraphic" operator="arithmetic" k1="1"/>'
    whole = drawn(
        svg(
            FILTER.format(light)
            + '<rect id="it" x="56" y="24" width="5" height="5" fill="red" filter="url(#f)"/>'
        )
    )
    part = film("nop(1f);", 'background = "none"; sprite s("a.svg#it");', (64, 32)).frame(1)
    assert whole[26, 58, 0] > 240 and np.abs(part.astype(int) - whole).max() <= 2
