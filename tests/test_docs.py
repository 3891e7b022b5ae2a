"""The docs are true: their blocks run, their links lead somewhere, and the reference is current.

docs/internals/contributing.md says what each label of a fence asks for.
"""

import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from support import script, warnings

import gaffe
from gaffe._cli.main import cli

ROOT = Path(__file__).parents[1]
STOCK = ROOT / "docs/stock"
REFERENCE = runpy.run_path(str(ROOT / "docs/reference.py"))
BLOCKS = runpy.run_path(str(ROOT / "docs/blocks.py"))
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

FAULTY = "slip.g"  # the tutorial's example of an error
_SPEAKING = script('say(mouth, "hello.opus", cues: "FILE");', 'sprite mouth("mouth.svg", grid: (9, 1));')
# For each sort of sample file, a script that reads it.
READERS = {
    ".lm": script("rotate(leg, 1, over: 1s);", 'scenery = "park.svg"; scenery.regions = "FILE";'),
    ".xml": script("flipbook(star);", 'sprite star("FILE#twinkle", at: (100, 100));'),
    ".yaml": script("rotate(kid.torso, 1, over: 1s);", 'puppet kid("kid.svg", skeleton: "FILE");'),
    ".tsv": _SPEAKING,
    ".json": _SPEAKING,
}


def play(text, folder=STOCK):
    film = gaffe.loads(text, folder)
    pictures = [film.at(film.duration * share) for share in (0, 0.4, 1)]
    assert not warnings(film)
    assert any((picture != picture[0, 0]).any() for picture in pictures)


def commands_in(text):
    """The words of each line, up to a redirection."""
    return [shlex.split(re.split(" [<>|] ", line)[0], comments=True) for line in text.splitlines()]


def check_options(words):
    if words[:1] == ["gaffe"] and words[1] not in ("--version", "--help"):
        name, *rest = words[1:] if words[1] in cli.commands else ["render", *words[1:]]
        command = cli.commands[name]
        command.make_parser(click.Context(command)).parse_args(rest)


def has_lines(path, text):
    lines = (line.strip() for line in path.read_text(encoding="utf-8").splitlines())
    return all(line.strip() in lines for line in text.splitlines())


class Reader:
    """Does what a page says, block by block, in the current folder."""

    def __init__(self):
        self.printed = ""

    def follow(self, block):
        block.save(Path())
        match block.language, block.verb:
            case _, "from":
                assert has_lines(block.page.parent / block.file, block.text)
            case "json", "in":
                assert json.loads(block.text) == json.loads(Path(block.file).read_bytes())
            case _, "in":
                assert has_lines(Path(block.file), block.text)
            case "text", "printed":
                assert block.text == self.printed
            case "sh", "run":
                self.printed = "".join(self.command(*words) for words in commands_in(block.text))
            case "sh", "":
                for words in commands_in(block.text):
                    check_options(words)
            case "python", "":
                exec(block.text, {"gaffe": gaffe})
            case "gaffe", "as" if block.file == FAULTY:
                pass
            case "gaffe", "" | "as" | "ends":
                play(Path(block.file).read_text(encoding="utf-8") if block.file else block.text, Path())
            case "json", "as" if block.file.endswith(".jsonl"):
                self.command("gaffe", "queue", "other.g", "--input", block.file)
            case _, "as":
                play(READERS[Path(block.file).suffix].replace("FILE", block.file), Path())
            case language, verb:
                assert language and not verb, "give this fence a language, and only a label that is listed"

    def command(self, program, *words):
        if program == "cd":
            os.chdir(*words)
            # The kept lines stand in for the voice that a reader has downloaded.
            shutil.copytree(STOCK / "voices", "voices", dirs_exist_ok=True)
        elif program == "cp":
            for name in words[:-1]:
                shutil.copy(name, words[-1])
        else:
            assert program == "gaffe"
            # A draft of the tutorial's film shows as well that the command works.
            draft = ["--scale", "0.1", "--fps", "2"] * ("toon.g" in words)
            result = CliRunner().invoke(cli, [*words, *draft], catch_exceptions=False)
            assert result.exit_code == (FAULTY in words) and "warning" not in result.output, result.output
            return result.output
        return ""


def prose_of(page):
    return BLOCKS["FENCED"].sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    found = re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', prose_of(page))
    return [
        ((page.parent / name).resolve() if name else page, anchor)
        for name, _, anchor in (link.partition("#") for link in found)
    ]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.stem not in ("builtins", "contributing")],
    ids=lambda page: page.name,
)
def test_a_reader_can_follow_the_page(page, tmp_path, monkeypatch):
    folder = shutil.copytree(STOCK, tmp_path / "clone")
    for name in ("docs", "examples"):
        (folder / name).symlink_to(ROOT / name)
    monkeypatch.chdir(folder)
    reader = Reader()
    for block in BLOCKS["blocks_of"](page):
        try:
            reader.follow(block)
        except Exception as error:
            error.add_note(f"in the block at {block}")
            raise


def test_an_operation_can_be_added_as_the_page_says(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src")
    (tmp_path / "tests").mkdir()
    shutil.copy(ROOT / "tests/support.py", tmp_path / "tests")
    for block in BLOCKS["blocks_of"](ROOT / "docs/internals/contributing.md"):
        assert block.language
        block.save(tmp_path)
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "src"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()


def test_the_reference_page_is_current():
    assert REFERENCE["PAGE"].read_text(encoding="utf-8") == REFERENCE["page"](), (
        "run `python docs/reference.py`"
    )


def test_the_reference_has_no_empty_meaning():
    assert re.findall(r"^.*\|  \|$", REFERENCE["page"](), re.MULTILINE) == []


def test_the_timelines_are_current():
    for path, markup in runpy.run_path(str(ROOT / "docs/timelines.py"))["timelines"]().items():
        assert path.read_text(encoding="utf-8") == markup, "run `python docs/timelines.py`"


def test_the_index_lists_every_page():
    assert set(PAGES[1:]) - {path for path, _ in links_of(ROOT / "docs/README.md")} == {
        ROOT / "docs/README.md"
    }


@pytest.mark.parametrize("builtin", REFERENCE["documented"](), ids=lambda builtin: builtin.name)
def test_reference_examples(builtin):
    assert builtin.name in builtin.example and builtin.summary
    play(REFERENCE["example_script"](builtin))


@each_page
def test_links_lead_somewhere(page):
    assert [
        (path, anchor)
        for path, anchor in links_of(page)
        if not path.exists() or (anchor and anchor not in anchors_of(path))
    ] == []


def test_every_picture_is_shown():
    assert set(ROOT.glob("docs/pictures/*")) <= {path for page in PAGES for path, _ in links_of(page)}


def test_the_gallery_has_a_command_for_every_example():
    commands = re.findall(r"<br>`(.*)`", (ROOT / "docs/gallery.md").read_text(encoding="utf-8"))
    named = set()
    for words in commands_in("\n".join(commands)):
        check_options(words)
        named |= {ROOT / word for word in words if word.startswith("examples/")}
    assert all(path.is_file() for path in named)
    assert {path.parent for path in named} == {path.parent for path in ROOT.glob("examples/*/*.g")}
