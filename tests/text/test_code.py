"""Coloured code, through scripts."""

import pytest
from pygments import token
from pygments.styles import get_style_by_name
from support import errors, film, marked, probe, script

SOURCE = 'def f(x):\n\t"""Doubles\n\tits é."""\n\n\treturn x * 2  # twice\n'


def listing(arguments, folder="."):
    return film("nop(1s);", f"code c({arguments}, at: (200, 100));", (400, 200), folder)


def color(theme, kind):
    return "#" + (get_style_by_name(theme).style_for_token(kind)["color"] or "000000").lower()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "f.py").write_text(SOURCE, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize("theme", ["xcode", "monokai"])
def test_tokens_have_the_colours_of_the_theme(theme, folder):
    made = listing(f'file: "f.py", theme: "{theme}"', folder)
    fills = [probe(made, f'c.part("{word}").fill', 0) for word in ("return", "2", "twice")]
    assert fills == [
        color(theme, kind) for kind in (token.Keyword, token.Number.Integer, token.Comment.Single)
    ]
    assert probe(made, "c.fill", 0) == color(theme, token.Text)


def test_an_excerpt_has_both_ends_and_knows_what_came_before(folder):
    made = listing('file: "f.py", excerpt: 3..5', folder)
    assert probe(made, "c.content", 0) == 'its é."""\n\nreturn x * 2  # twice'
    assert probe(made, "c.words[0].fill", 0) == color("xcode", token.String.Doc)
    assert probe(made, "len(c.lines)", 0) == 3


def test_a_string_may_be_indented_with_its_script():
    made = listing('"\n    if a:\n      b\n  ", language: "Python"')
    assert probe(made, "c.content", 0) == "if a:\n  b"
    assert probe(made, "c.box.x", 0) == pytest.approx(5 * 0.6 * 24, abs=0.1)


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_file_as_editors_save_it(encoding, end, folder):
    (folder / "G.PY").write_bytes(SOURCE.replace("\t", "    ").replace("\n", "  " + end).encode(encoding))
    assert (listing('file: "G.PY"', folder).at(0) == listing('file: "f.py"', folder).at(0)).all()


def test_gaffe_is_a_language():
    made = listing('"let a = 2s; # b", language: "gaffe"')
    assert probe(made, 'c.part("2s").fill', 0) == color("xcode", token.Number)


@pytest.mark.parametrize(
    ("arguments", "place", "cause"),
    [
        ('"a", language: "pyhton"', '"pyhton"', "did you mean `python`?"),
        ('"a", theme: "monokay"', '"monokay"', "did you mean `monokai`?"),
        ('file: "f.py", excerpt: 2..6', "2..6", "`f.py` ends at line 5"),
        ('file: "f.py", excerpt: 0..2', "0..2", "1 or more"),
        ('file: "f.py", excerpt: 3..2', "3..2", "3 or more"),
        ('file: "g.py"', '"g.py"', "g.py"),
        ("", "code c()", "either its source or a `file:`"),
    ],
)
def test_bad_input(arguments, place, cause, folder):
    (error,) = errors(script("nop(1s);", f"code c({arguments});"), folder)
    assert marked(error).rstrip(";") == place and cause in str(error)
