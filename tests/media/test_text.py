from pathlib import Path

import numpy as np
import pytest
from fontTools.pens.boundsPen import BoundsPen
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._media.text.font_catalog import bundled_files
from gaffe._media.text.fonts import EM, default_font, find_font, font_for
from gaffe._media.text.layout import typeset
from gaffe._media.text.shaping import Paragraph
from gaffe._media.text.wrapping import LineWrapper

pytestmark = pytest.mark.filterwarnings("error")
UPRIGHT = next(path for path in bundled_files() if "Italic" not in path.name)


def block(content, size=100, width=None, height=None, align="left"):
    return typeset(content, default_font(), size, width, height, align)


def ink(outline):
    return np.concatenate([outline.points.min(axis=0), outline.points.max(axis=0)])


def find(name, folder=Path()):
    return find_font(name, folder, Files(), print)


def paragraph(text):
    shaped = Paragraph(text, default_font())
    if shaped.missing:
        pytest.skip(f"no installed font has {shaped.missing}")
    return shaped


def seen(text, start=0, end=None):
    return "".join(text[glyph.cluster] for glyph in paragraph(text).line(start, end or len(text)))


def wrapped(text, ems):
    return [text[start:end] for start, end in LineWrapper(paragraph(text)).lines(ems * EM)]


def test_measures_agree_with_fonttools():
    font = TTFont(UPRIGHT)
    glyphs, pen, top = font.getGlyphSet(), BoundsPen(None), font["hhea"].ascent
    glyphs["g"].draw(pen)
    left, low, right, high = pen.bounds
    text = block("g", size=font["head"].unitsPerEm)
    assert text.size == approx(complex(glyphs["g"].width, top - font["hhea"].descent), abs=0.5)
    assert ink(text.outline(1)) == approx([left, top - high, right, top - low], abs=0.5)


def test_kerning():
    assert block("AV").size.real < block("A").size.real + block("V").size.real - 1


def test_a_stroke_loses_no_ink():
    text = block("ygggy")
    assert ink(text.stroke(30, 1)) == approx(ink(text.outline(1)) + np.array([-15, -15, 15, 15]), abs=0.2)


def test_the_stroke_of_crossing_bars_has_no_inner_seams():
    assert len(block("+").stroke(1, 1).ends) == 2


def test_alignment_and_centring():
    own = block("Hi")
    for align, share in {"left": 0, "center": 0.5, "right": 1}.items():
        boxed = block("Hi", width=500, height=300, align=align)
        shift = [(500 - own.size.real) * share, (300 - own.size.imag) / 2]
        assert boxed.size == 500 + 300j
        assert ink(boxed.outline(1)) == approx(ink(own.outline(1)) + shift * 2)


def test_wrapping():
    assert wrapped("one two  well-known", 4) == ["one two", "well-", "known"]
    assert wrapped("a mmmmm", 2) == ["a", "mm", "mm", "m"]
    assert wrapped("a b\xa0c", 2) == ["a", "b\xa0c"]
    assert wrapped("ab c", 0) == ["a", "b", "c"]
    assert block("a\n\nb").size.imag == approx(3 * block("a").size.imag)
    assert block("a b", width=block("a b").size.real).size == block("a b").size


def test_chinese_wraps_but_not_before_a_full_stop():
    assert wrapped("一二三。四五", 3.1) == ["一二", "三。四", "五"]


@pytest.mark.parametrize(
    ("text", "ems", "lines"),
    [
        ("Ah bon ? Oui", 3.5, ["Ah", "bon ?", "Oui"]),
        ("either/or", 3.5, ["either/", "or"]),
        ("mmmm?", 4, ["mmm", "m?"]),
        ("一二三？四", 3.1, ["一二", "三？四"]),  # noqa: RUF001
        ("あいきゃく", 3.1, ["あい", "きゃく"]),
        ("나는 학교에 간다", 4.5, ["나는", "학교에", "간다"]),
        ("สวัสดีครับ", 3, ["สวัสดี", "ครับ"]),
    ],
)
def test_lines_break_as_unicode_says(text, ems, lines):
    assert wrapped(text, ems) == lines


def test_a_soft_hyphen_shows_only_where_the_line_breaks():
    def same(one, other):
        return one.outline(1).points == approx(other.outline(1).points)

    assert same(block("Auf\xadlage"), block("Auflage"))
    assert same(block("Auf\xadlage", width=250), block("Auf-\nlage", width=250))
    too_tight = block("a non-").size.real - 5
    assert same(block("a non\xadet", width=too_tight), block("a\nnonet", width=too_tight))


def test_a_trailing_space_has_width():
    space = TTFont(UPRIGHT)["hmtx"]["space"][0] / 10
    assert block("a  ").size.real == approx(block("a").size.real + 2 * space, abs=0.05)
    assert wrapped("a" + " " * 50, 1) == ["a "]


def test_punctuation_takes_the_font_of_its_letters():
    assert len({glyph.font for glyph in paragraph("「一二。」").line(0, 5)}) == 1


def test_text_shrinks_to_fit():
    text = block("The quick brown fox jumps over the lazy dog. " * 3, width=400, height=200)
    left, top, right, bottom = ink(text.outline(1))
    assert min(left, top) >= 0 and 350 < right <= 400 and 160 < bottom <= 200


def test_reveal_keeps_the_layout():
    text = block("abcd", align="center")
    assert text.only([(0, text.revealed(0.5))]).outline(1).points == approx(block("ab").outline(1).points)
    assert not len(text.only([(0, text.revealed(0))]).outline(1).points)


def test_right_to_left_order():
    assert seen("ab אבג 12 דה cd") == "ab הד 12 גבא cd"
    assert seen("אב cd (ef)") == "cd (ef) בא"
    assert seen("אב cd ef גד", 0, 5) == "cd בא"
    hebrew = block("אבגד")
    assert ink(hebrew.only([(0, hebrew.revealed(0.5))]).outline(1))[0] > 0.4 * hebrew.size.real


def test_arabic_is_joined():
    glyphs = paragraph("ببب").line(0, 3)
    alone = glyphs[0].font.shaper.get_nominal_glyph(ord("ب"))
    assert len({glyph.id for glyph in glyphs} - {alone}) >= 3


def test_the_hindi_short_i_stands_before_its_consonant():
    glyphs = paragraph("कि").line(0, 2)
    assert glyphs[1].id == glyphs[1].font.shaper.get_nominal_glyph(ord("क"))


def test_coverage():
    assert all(font_for(char, default_font()) is default_font() for char in "őßΩЖ€")
    assert block("a\U0010fffd\u200d\ufe0f\u202f\U0010fffd").missing == "\U0010fffd"


def test_fonts_by_family_and_file():
    assert find("noto sans") is default_font()
    assert find("Noto Sans Bold Italic").style == (700, 100, True)
    assert find(UPRIGHT.name, UPRIGHT.parent).style == (400, 100, False)
    bold = typeset("l", find("Noto Sans Bold"), 100, None, None, "left")
    assert np.ptp(bold.outline(1).points[:, 0]) > 1.5 * np.ptp(block("l").outline(1).points[:, 0])
    with pytest.raises(Fault, match="no font called") as caught:
        find("Noto Snas")
    assert caught.value.hints[0] == "did you mean `Noto Sans`?"


@pytest.mark.parametrize(("length", "cause"), [(0, "not a font"), (3, "not a font"), (900_000, "cut short")])
def test_broken_font_files(tmp_path, length, cause):
    (tmp_path / "a.ttf").write_bytes(UPRIGHT.read_bytes()[:length])
    with pytest.raises(Fault, match=cause):
        find("a.ttf", tmp_path)


MEASURES = st.sampled_from([-1, 0, 1e-300, 30, 1e300])
AWKWARD = st.sampled_from("a אب1(\n\t\0\u0301\u200d\u2067\u202e\ud800कि")


@given(st.lists(AWKWARD | st.characters(), max_size=12), MEASURES, st.none() | MEASURES, st.none() | MEASURES)
def test_any_text_in_any_box(characters, size, width, height):
    text = block("".join(characters), size, width, height)
    assert np.isfinite(text.size)
    assert np.isfinite(text.outline(1).points).all() and np.isfinite(text.stroke(2, 1, 0.7).points).all()
