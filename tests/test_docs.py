"""Every script in the docs runs, and the reference page is what the declarations say."""

import re
import runpy
from pathlib import Path

import pytest
from support import warnings

import gaffe

ROOT = Path(__file__).parents[1]
REFERENCE = runpy.run_path(str(ROOT / "docs/reference.py"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SCRIPTS = {
    f"{page.name}-{number}": text
    for page in PAGES
    for number, text in enumerate(
        re.findall(r"^```gaffe\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
    )
}


def run(text):
    film = gaffe.loads(text, ROOT / "docs/stock")
    pictures = [film.at(film.duration * share) for share in (0, 0.4, 1)]
    assert not warnings(film)
    assert any((picture != picture[0, 0]).any() for picture in pictures)


def test_the_reference_page_is_current():
    assert REFERENCE["PAGE"].read_text(encoding="utf-8") == REFERENCE["page"](), (
        "run `python docs/reference.py`"
    )


@pytest.mark.parametrize("builtin", REFERENCE["documented"](), ids=lambda builtin: builtin.name)
def test_reference_examples(builtin):
    assert builtin.name in builtin.example and builtin.summary
    run(REFERENCE["example_script"](builtin))


@pytest.mark.parametrize("name", SCRIPTS)
def test_scripts_in_the_pages(name):
    run(SCRIPTS[name])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
