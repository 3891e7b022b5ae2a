"""The fonts of a machine, simulated with small ones that are built here."""

import io
import sys

import pytest
from fontTools.colorLib.builder import buildCOLR, buildCPAL
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import newTable
from fontTools.ttLib.tables.S_V_G_ import SVGDocument
from fontTools.ttLib.tables.sbixGlyph import Glyph as SbixGlyph
from fontTools.ttLib.tables.sbixStrike import Strike
from PIL import Image
from support import BLACK, BLUE, GREEN, RED, box_of, film, warnings

from gaffe._media.text import font_catalog, fonts, layout
from gaffe._media.text.shaping import Paragraph

CAKE, HEART = "\U0001f382", "\u2764"


def square(left, bottom, right, top):
    pen = TTGlyphPen(None)
    pen.moveTo((left, bottom))
    for corner in ((left, top), (right, top), (right, bottom)):
        pen.lineTo(corner)
    pen.closePath()
    return pen.glyph()


def build(path, family, characters, colors=None):
    """Each character fills the em, which stands on the baseline. In colour it is red above and blue below."""
    builder = FontBuilder(1000)
    whole = TTGlyphPen(None).glyph() if colors in ("layers", "paint", "svg") else square(0, 0, 1000, 1000)
    glyphs = {".notdef": square(0, 0, 9, 9), "sign": whole}
    glyphs |= {"upper": square(0, 500, 1000, 1000), "lower": square(0, 0, 1000, 500)}
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap(dict.fromkeys(map(ord, characters), "sign"))
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupPost()
    font = builder.font
    if colors in ("layers", "paint"):
        layers = [("upper", 0), ("lower", 0xFFFF)]
        paints = [(10, (2, index, 1.0), name) for name, index in (("upper", 0), ("lower", 1))]
        font["COLR"] = buildCOLR({"sign": layers if colors == "layers" else (1, paints)})
        font["CPAL"] = buildCPAL([[(1, 0, 0, 1), (0, 0, 1, 1)]])
    elif colors == "png":
        picture, png = Image.new("RGB", (40, 40), "blue"), io.BytesIO()
        picture.paste("red", (0, 0, 40, 20))
        picture.save(png, "png")
        font["sbix"], strike = newTable("sbix"), Strike(ppem=40)
        strike.glyphs["sign"] = SbixGlyph(glyphName="sign", graphicType="png ", imageData=png.getvalue())
        font["sbix"].strikes[40] = strike
    elif colors == "svg":
        font["SVG "] = newTable("SVG ")
        font["SVG "].docList = [SVGDocument('<svg><rect id="glyph1" width="9" height="9"/></svg>', 1, 1)]
    path.parent.mkdir(parents=True, exist_ok=True)
    builder.save(path)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The folder of a Mac's user, which holds all the fonts that are installed."""

    def forget():
        for cached in (font_catalog.installed, fonts._fallback_fonts, fonts.font_for, layout._paragraph):
            cached.cache_clear()

    with monkeypatch.context() as mac:
        mac.setattr(sys, "platform", "darwin")
        mac.setenv("HOME", str(tmp_path))
        folders = [folder for folder in font_catalog._font_folders() if folder.is_relative_to(tmp_path)]
    monkeypatch.setattr(font_catalog, "_font_folders", lambda: folders)
    forget()
    yield tmp_path / "Library" / "Fonts"
    forget()


def families(text):
    glyphs = Paragraph(text, fonts.default_font()).line(0, len(text))
    return [glyph.font.name.removesuffix(" Regular") for glyph in glyphs if glyph.advance]


def test_the_last_resort_is_never_a_fallback(home):
    build(home / "LastResort.otf", ".LastResort", [*map(chr, range(0x600, 0xF00)), "한"])
    build(home / "Boxes.ttf", "Boxes", ["ب", "한", "\U00050000"])
    build(home / "Hidden.ttf", ".SF Arabic", "ب")
    build(home / "GeezaPro.ttf", "Geeza Pro", "ب")
    build(home / "Thonburi.ttf", "Thonburi", "ก")
    assert families("بก") == ["Thonburi", "Geeza Pro"]
    assert Paragraph("한", fonts.default_font()).missing == "한"


def test_fonts_in_linked_folders_are_found(home, tmp_path):
    build(tmp_path / "elsewhere" / "a.ttf", "Far", "ก")
    home.mkdir(parents=True)
    (home / "linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "circle").symlink_to(home)
    assert [entry.family for entry in font_catalog.installed()] == ["Far"]


def test_emoji_take_a_colour_font_and_plain_signs_do_not(home):
    build(home / "a.ttf", "Plain Sans", CAKE + HEART)
    build(home / "b.ttf", "Emoji", f"{CAKE}{HEART}1\u20e3", "png")
    assert families(f"1{CAKE}{HEART}{HEART}\ufe0f{CAKE}\ufe0e") == ["Noto Sans", *["Emoji", "Plain Sans"] * 2]
    assert families("1\ufe0f\u20e3")[0] == "Emoji"


@pytest.mark.parametrize(("colors", "lower"), [("layers", GREEN), ("paint", BLUE), ("png", BLUE)])
def test_a_glyph_is_drawn_in_its_own_colours(tmp_path, colors, lower):
    """A layer without a colour takes the fill."""
    build(tmp_path / "a.ttf", "Emoji", CAKE, colors)
    head = f'text t("{CAKE * 3}", font: "a.ttf", size: 40, at: (100, 100), fill: "lime", reveal: 0.7);'
    picture = film("nop(1f);", head, folder=tmp_path).frame(1)
    assert box_of(picture, RED, 100) == (40, 80, 120, 100)
    assert box_of(picture, lower, 100) == (40, 100, 120, 120)
    assert box_of(picture, BLACK) is None


def test_a_glyph_that_is_only_svg_counts_as_missing(home, tmp_path):
    build(tmp_path / "a.ttf", "Emoji", CAKE, "svg")
    made = film("nop(1f);", f'text t("{CAKE}", font: "a.ttf");', folder=tmp_path)
    made.frame(1)
    assert "no font has" in warnings(made)[0].message


@pytest.mark.parametrize(
    ("options", "left"),
    [("align: left", 100), ("align: center", 80), ("align: right", 60), ("align: left, width: 100", 50)],
)
def test_a_single_line_is_aligned_against_its_place(tmp_path, options, left):
    build(tmp_path / "a.ttf", "Blocks", "a")
    head = f'text t("aa", font: "a.ttf", size: 20, at: (100, 100), {options});'
    assert box_of(film("nop(1f);", head, folder=tmp_path).frame(1), BLACK) == (left, 90, left + 40, 110)


def test_an_installed_font_that_stands_in_is_named_before_a_frame_is_drawn(home):
    build(home / "a.ttf", "Thonburi", "ก")
    made = film("nop(1f);", 'text t("a ก");')
    (warning,) = warnings(made)
    made.frame(1)
    assert "installed font `Thonburi`" in warning.message and warnings(made) == [warning]


def test_a_stand_in_for_text_that_changes_is_named_once(home):
    build(home / "a.ttf", "Thonburi", "กข")
    made = film('nop(1f); set(t, content: "ก"); nop(1f); set(t, content: "ข"); nop(1f);', 'text t("a");')
    for number in (1, 2, 3):
        made.frame(number)
    (warning,) = warnings(made)
    assert "installed font `Thonburi`" in warning.message


@pytest.mark.parametrize("font", ["Library/Fonts/a.ttf", "Thonburi"])
def test_a_font_that_is_named_and_the_default_are_no_stand_ins(home, tmp_path, font):
    build(home / "a.ttf", "Thonburi", "ก")
    made = film("nop(1f);", f'text t("a ก", font: "{font}");', folder=tmp_path)
    made.frame(1)
    assert warnings(made) == []
