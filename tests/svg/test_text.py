import os
from base64 import b64encode
from io import BytesIO

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from support import BLACK, RED, box_of, film, warnings
from svg.svg_kit import drawn, said, shown, svg

from gaffe._media.text import font_catalog, fonts

TEXT = '<text x="2" y="24" font-size="20" {}>{}</text>'


def font(family, characters, height, flavor=None, weight=400):
    """Each character is a block half an em wide and `height` thousandths of an em tall."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, height), (500, height), (500, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "block"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "block"))
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "block": pen.glyph()})
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "block"], (500, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2(usWeightClass=weight)
    builder.setupPost()
    builder.font.flavor = flavor
    builder.save(stream := BytesIO())
    return stream.getvalue()


def face(data, more=""):
    return f"<style>@font-face {{ font-family: 'My Own'; src: url(data:font/any;base64,{b64encode(data).decode()}); {more} }}</style>"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes these the only fonts of the machine."""

    def forget():
        for cached in (*vars(font_catalog).values(), *vars(fonts).values()):
            getattr(cached, "cache_clear", lambda: None)()

    def install(*files):
        for data in files:
            (tmp_path / f"{os.urandom(4).hex()}.ttf").write_bytes(data)
        monkeypatch.setattr(font_catalog, "_font_folders", lambda: [tmp_path])
        forget()

    yield install
    forget()


@pytest.mark.parametrize("flavor", [None, "woff", "woff2"])
def test_an_embedded_font(flavor):
    picture = drawn(svg(face(font("Other", "ab", 600, flavor)) + TEXT.format('font-family="my own"', "ab")))
    assert box_of(picture, BLACK) == (2, 12, 22, 24)


def test_embedded_fonts_share_out_characters_and_weights():
    faces = (
        face(font("A", "a", 200))
        + face(font("A", "b", 400))
        + face(font("A", "ab", 900), "font-weight: bold")
    )
    picture = drawn(
        svg(faces + TEXT.format('font-family="My Own"', 'ab<tspan font-weight="bolder">a</tspan>'))
    )
    assert (picture[:, [7, 17, 27], 3] == 255).sum(axis=0).tolist() == [4, 8, 18]


@pytest.mark.parametrize("data", [b"", b"no font", b"wOF2" + bytes(99), font("A", "a", 200, "woff")[:200]])
def test_a_damaged_font_is_named(data):
    made = shown(svg(face(data) + TEXT.format('font-family="My Own"', "a")))
    assert "`My Own`" in said(made) and "damaged" in said(made) and made.frame(1).any()


def test_a_missing_character_changes_the_font_of_no_other(install):
    install(font(".LastResort", "Hש", 900), font("Heavy", "Hש", 300, weight=700))
    alone, mixed = (shown(svg(TEXT.format("", text))).frame(1) for text in ("H", "H ש"))
    assert np.array_equal(alone[:, :18], mixed[:, :18])
    assert (mixed[:, 27, 3] == 255).sum() == 6


def test_the_last_resort_is_no_font(install):
    install(font(".LastResort", "ש", 900))
    assert "U+05E9" in said(shown(svg(TEXT.format("", "ש"))))


def test_a_missing_font_is_named_and_the_default_stands_in():
    made = shown(svg(TEXT.format('font-family="Nonesuch"', "E"), root='xmlns:serif="http://www.serif.com/"'))
    assert "`Nonesuch`" in said(made)
    assert np.array_equal(made.frame(1), drawn(svg(TEXT.format('font-family="Nonesuch, sans-serif"', "E"))))


def test_a_font_is_found_by_its_postscript_name():
    bold = drawn(svg(TEXT.format('font-weight="bold"', "E")))
    assert np.array_equal(bold, drawn(svg(TEXT.format('font-family="NotoSans-Bold"', "E"))))
    assert bold.sum() > 1.3 * drawn(svg(TEXT.format("", "E"))).sum()


def test_text_shows_in_a_picture_and_through_a_use():
    plain = drawn(svg(TEXT.format('font-weight="bold"', "HI")), name="inner.svg")
    inside = drawn(svg('<image width="64" height="32" href="inner.svg"/>'))
    used = drawn(svg(f'<defs>{TEXT.format("id=%s", "hi")}</defs><use href="#t" style="font-weight: 700; text-transform: uppercase"/>' % '"t"'))  # fmt: skip
    assert plain.any() and np.array_equal(plain, inside) and np.array_equal(plain, used)


@pytest.mark.parametrize("text", ["ok สวัสดี x", "ok हिन्दी क्षत्रिय", "a مَرْحَبًا 12 שָׁלוֹם (x)", "q\u0323\u0307 fi", "👩\u200d💻 ❤️ 🇯🇵 x"])  # fmt: skip
def test_marks_and_joined_letters_lie_as_in_a_text_node(text):
    size = 400, 80
    own = film(
        "nop(1f);", f'background = "none"; text t("{text}", size: 32, align: left, at: (9, 40));', size
    )
    if "no font has" in said(own):
        pytest.skip("no installed font has these characters")
    ours = shown(svg(f'<text x="9" y="50" font-size="32"><tspan>{text}</tspan></text>', *size), size).frame(1)
    # Ink in each column, blurred across a few, does not depend on the baseline.
    a, b = (np.convolve(each[..., 3].sum(axis=0) / 255, np.ones(5) / 5) for each in (own.frame(1), ours))
    assert np.abs(a - b).sum() < 0.1 * a.sum()


def test_a_ligature_of_one_font_swallows_no_letter_of_another():
    text = TEXT.format("", 'fi<tspan font-family="My Own" fill="red">ffif</tspan>')
    left, _, right, _ = box_of(drawn(svg(face(font("A", "fi", 600)) + text)), RED, within=128)
    assert right - left == 40


@pytest.mark.parametrize(
    ("family", "text", "named"),
    [
        ("sans-serif", "aש", ["Hebrew"]),
        ("monospace", "a", []),
        ("Hebrew", "aש", []),
        ("Menlo, monospace", "a", []),
        ("serif", "a", []),
    ],
)
def test_an_installed_font_that_the_file_does_not_name_is_a_warning(install, family, text, named):
    install(font("Hebrew", "ש", 600), font("Menlo", "a", 600))
    made = shown(svg(TEXT.format(f'font-family="{family}"', text)))
    assert [each.message.split("`")[3] for each in warnings(made)] == named
