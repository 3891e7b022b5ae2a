from base64 import b64encode

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._media.image.opening import load
from gaffe._media.image.pictures import BitmapPicture, cut_grid

RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]
PATTERN = (
    '<pattern id="p" width="{0}" height="{0}" patternUnits="userSpaceOnUse">'
    '<rect width="{0}" height="{0}" fill="red"/></pattern><rect width="20" height="10" fill="url(#p)"/>'
)


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def files():
    return Files()


@pytest.fixture
def svg(tmp_path, files, warnings):
    def read(body="", root='width="20" height="10"', before=""):
        path = tmp_path / "a.svg"
        path.write_text(f'{before}<svg xmlns="http://www.w3.org/2000/svg" {root}>{body}</svg>')
        return load(path, files, warnings.append)

    return read


def test_a_bitmap_is_known_by_content_and_keyed(tmp_path):
    Image.new("RGB", (3, 2), "blue").save(tmp_path / "a.svg", "PNG")
    picture = load(tmp_path / "a.svg", Files(), print).without((0, 0, 255))
    assert picture.size == 3 + 2j
    assert not picture.bitmap(8).pixels.any()


def test_a_sheet_is_cut_row_by_row():
    pixels = np.arange(4 * 6 * 4, dtype=np.uint8).reshape(4, 6, 4)
    sheet = BitmapPicture(Bitmap(pixels))
    cel = cut_grid(sheet, 3, 2)[4].bitmap(1).pixels
    assert np.array_equal(cel, pixels[2:, 2:4]) and cel.flags.c_contiguous
    for columns in (0, 4):
        with pytest.raises(Fault, match=f"{columns} × 2"):
            cut_grid(sheet, columns, 2)


@pytest.mark.parametrize(
    ("root", "size"),
    [
        ('width="25.4mm" height="72pt"', 96 + 96j),
        ('viewBox="5,5 40 30"', 40 + 30j),
        ('width="100%" height="100%" viewBox="0 0 40 30"', 40 + 30j),
        ('height="60" viewBox="0 0 40 30"', 80 + 60j),
        ("", 300 + 150j),
    ],
)
def test_natural_size(svg, root, size):
    assert svg(root=root).size == approx(size)


def test_a_fractional_size_is_covered_exactly(svg):
    picture = svg('<rect width="100%" height="100%" fill="red"/>', 'width="10mm" height="7mm"')
    assert (picture.bitmap(1).pixels == RED).all()


def test_classes_clips_gradients_and_root_styles(svg):
    pixels = (
        svg(
            "<style>.a { fill: url(#g) } svg { opacity: 0.5 }</style>"
            '<linearGradient id="g"><stop stop-color="red"/>'
            '<stop offset="1" stop-color="blue"/></linearGradient>'
            '<clipPath id="c"><rect width="20" height="5"/></clipPath>'
            '<rect class="a" width="20" height="10" clip-path="url(#c)"/>',
            before='<?xml version="1.0"?><!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">',
        )
        .bitmap(1)
        .pixels
    )
    share = (np.arange(20) + 0.5) / 20
    assert np.abs(pixels[2] - 127.5 * np.stack([1 - share, 0 * share, share, share**0], axis=1)).max() <= 2
    assert not pixels[5:].any()
    assert (svg(root='width="4" height="4" style="background: red"').bitmap(1).pixels == RED).all()


@pytest.mark.parametrize("family", ["", "sans-serif", "serif", "monospace", "No Such Font"])
def test_text_shows(svg, family):
    assert svg(f'<text y="9" font-size="10" font-family="{family}">Hi</text>').bitmap(4).pixels.max() == 255


def test_scales_round_up_to_a_step(svg):
    picture = svg()
    assert picture.bitmap(2.1) is picture.bitmap(3)
    assert [picture.bitmap(scale).width for scale in (0, 0.5, 1, 2.1)] == [2, 10, 20, 60]


def test_a_pattern_limits_the_zoom(svg):
    assert 256 <= svg(PATTERN.format(10)).bitmap(1e5).width / 20 <= 512


def test_cels_of_a_drawing_do_not_bleed(svg):
    sheet = svg('<rect width="10" height="10" fill="red"/><rect x="10" width="10" height="10" fill="blue"/>')
    left, right = cut_grid(sheet, 2, 1)
    assert (left.bitmap(0.25).pixels == RED).all() and (right.bitmap(0.25).pixels == BLUE).all()


def test_linked_and_embedded_pictures(svg, tmp_path, files):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "my dot.ppm")
    inner = b64encode(b'<svg viewBox="0 0 1 1"><rect width="1" height="1" fill="blue"/></svg>').decode()
    picture = svg(
        '<image xlink:href="my%20dot.ppm" width="10" height="10"/>'
        f'<image href="data:image/svg+xml;base64,{inner}" x="10" width="10" height="10"/>'
    )
    assert (tmp_path / "my dot.ppm").resolve() in files.inputs
    assert picture.bitmap(1).pixels[5, [5, 15]].tolist() == [RED, BLUE]


def test_a_drawing_that_links_to_itself_ends(svg, warnings):
    svg('<image href="a.svg" width="9" height="9"/>')
    assert len(warnings) == 1


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"body": "\n<g>"}, "line 2"),
        ({"body": "<text>&a;</text>", "before": '<!DOCTYPE svg [<!ENTITY a SYSTEM "b">]>'}, "entity `a`"),
        ({"body": "<g>" * 200 + "</g>" * 200}, "nested"),
        ({"body": '<image href="gone.png"/>'}, "cannot find `gone.png`, which"),
        ({"body": '<image href="data:image/png;base64,AAAA"/>'}, "not a bitmap"),
        ({"body": PATTERN.format(1e6)}, "pattern"),
        ({"root": 'width="0" height="5"'}, "size of 0 × 5"),
    ],
)
def test_refusals(svg, parts, cause, capfd):
    with pytest.raises(Fault, match=cause):
        svg(**parts)
    assert capfd.readouterr().err == ""
