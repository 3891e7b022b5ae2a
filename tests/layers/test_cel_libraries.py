from fractions import Fraction
from pathlib import Path
from shutil import copy

import pytest
from support import BLUE, RED, box_of, errors, film, flat, marked, probe, save, script

LIBRARY = """<cels xmlns="urn:gaffe:cels:1">
  <sequence id="blink">
    <frame cel="open" for="2s"/>
    <frame cel="shut" for="3f" sound="click.wav"/>
    <frame cel="open" for="200ms"/>
  </sequence>
  <cel id="open" pivot="40 60"><svg xmlns="http://www.w3.org/2000/svg" width="80" height="80"><rect width="80" height="80" fill="#f00"/></svg></cel>
  <!-- één --><cel id="shut" src="shut.png"/>
</cels>"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "art").mkdir()
    save(tmp_path / "art/shut.png", flat(20, 10, BLUE))
    copy(Path(__file__).parents[2] / "docs/stock/chime.wav", tmp_path / "art/click.wav")
    (tmp_path / "art/cast.xml").write_text(LIBRARY, encoding="utf-8")
    return tmp_path


def eye(folder, name="#blink", members="flipbook(eye);"):
    return film(members, f'fps = 10; sprite eye("art/cast.xml{name}", at: (100, 100));', folder=folder)


def cels_of(made):
    return made._production.score.nodes[-1].prepared


def test_a_sequence_plays_with_its_own_timing_and_pivots(folder):
    made = eye(folder)
    assert made.duration == Fraction(5, 2)
    assert probe(made, "eye.cel", 0, 1.9, 2, 2.2, 2.3) == [0, 0, 1, 1, 2]
    assert box_of(made.at(0), RED) == (60, 40, 140, 120)
    assert box_of(made.at(2), BLUE) == (90, 95, 110, 105)


def test_a_length_scales_the_timing_and_a_rate_replaces_it(folder):
    assert probe(eye(folder, members="flipbook(eye, over: 5s);"), "eye.cel", 3.9, 4, 4.6) == [0, 1, 2]
    assert eye(folder, members="flipbook(eye, rate: 2);").duration == Fraction(3, 2)


def test_names_and_sounds_are_kept(folder):
    cels = cels_of(eye(folder))
    assert cels.names == ("open", "shut", "open")
    assert cels.timing(Fraction(10)).sounds == ((2, folder / "art/click.wav"),)
    assert cels_of(eye(folder, "")).names == ("open", "shut")


@pytest.mark.parametrize(
    "data",
    [
        f"<book><cels/><page>{LIBRARY}</page></book>".encode(),
        f'<svg xmlns="http://www.w3.org/2000/svg"><metadata>{LIBRARY}</metadata></svg>'.encode(),
        f'<?xml version="1.0" encoding="UTF-16"?>\n{LIBRARY}'.replace("\n", "\r\n").encode("utf-16"),
        f'\n<?xml version="1.0"?>{LIBRARY}'.encode("utf-8-sig"),
        LIBRARY.encode("cp1252"),
        LIBRARY.replace(' xmlns="http://www.w3.org/2000/svg"', "").encode(),
        b"""<a xmlns:g="urn:gaffe:cels:1" xmlns:s="http://www.w3.org/2000/svg"><g:cels><g:cel id="open" pivot="40,60">
        <s:svg viewBox="0 0 80 80"><s:rect width="80" height="80" fill="red"/></s:svg></g:cel></g:cels></a>""",
    ],
    ids=range(7),
)
def test_a_library_reads_the_same_however_it_is_saved(folder, data):
    (folder / "art/cast.xml").write_bytes(data)
    assert box_of(eye(folder, "#open").frame(1), RED) == (60, 40, 140, 120)


@pytest.mark.parametrize(
    ("old", "new", "line", "mark", "message"),
    [
        ("cels:1", "cels:2", 1, 'xmlns="urn:gaffe:cels:2"', "version `2`"),
        (' xmlns="urn:gaffe:cels:1"', "", 1, "<cels", "nor a cel library"),
        ("</sequence>", "</sequel>", 6, "s", "mismatched tag"),
        ('"2s"', '"2"', 3, 'for="2"', "not a time"),
        ('"2s"', '"0s"', 3, 'for="0s"', "not a time"),
        (' for="2s"', "", 3, "<frame", "has no `for`"),
        ('cel="shut"', 'cel="shot"', 4, 'cel="shot"', "no cel `shot`"),
        ("click.wav", "clack.wav", 4, 'sound="clack.wav"', "cannot find"),
        ('"40 60"', '"40 nan"', 7, 'pivot="40 nan"', "two numbers"),
        ("pivot=", "pivto=", 7, 'pivto="40 60"', "no attribute"),
        ('width="80"', 'width="0"', 7, "<svg", "has a size of"),
        ('id="shut"', 'id="open"', 8, 'id="open"', "used twice"),
        (' src="shut.png"', "", 8, "<cel", "one picture"),
        ("shut.png", "file:shut.png", 8, 'src="file:shut.png"', "follows none"),
        ("shut.png", "cast.xml#shut", 8, 'src="cast.xml#shut"', "not an SVG"),
        ("<cels ", '<!DOCTYPE cels [<!ENTITY a SYSTEM "shut.png">]><cels ', 1, ">", "entity `a`"),
    ],
)
def test_a_broken_library_is_an_error_at_its_place(folder, old, new, line, mark, message):
    (folder / "art/cast.xml").write_text(LIBRARY.replace(old, new, 1), encoding="utf-8")
    (error,) = errors(script("nop(1s);", 'sprite eye("art/cast.xml#blink");'), folder)
    assert error.file.endswith("cast.xml") and message in error.message
    assert (error.line, marked(error)) == (line, mark)


def test_an_unknown_id_is_an_error_in_the_script(folder):
    (error,) = errors(script("nop(1s);", 'sprite eye("art/cast.xml#blnk");'), folder)
    assert (marked(error), error.hints) == ('"art/cast.xml#blnk"', ("did you mean `blink`?",))
