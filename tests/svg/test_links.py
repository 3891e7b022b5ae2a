"""All that an SVG links to is read through the script's files, so the root holds for it."""

from pathlib import Path

import pytest
from support import RED, box_of, flat, save
from svg.svg_kit import said, svg

import gaffe
from gaffe._base.files import Files
from gaffe._media.image.opening import load
from gaffe._media.text.font_catalog import bundled_files

SQUARE = '<rect width="16" height="16" {}/>'
PICTURE = '<image href="@" width="16" height="16"/>'
# For each kind of link: the file, and markup that is red only if the file is read.
LINKS = {
    "picture": ("red.png", svg(PICTURE)),
    "filter's picture": ("red.png", svg('<filter id="f"><feImage href="@"/></filter>' + SQUARE.format('filter="url(#f)"'))),
    "use": ("red.svg", svg('<use href="@#box"/>')),
    "paint": ("red.svg", svg(SQUARE.format("style=\"fill: url('@#paint')\""))),
    "import": ("red.css", svg('<style>@import "@";</style>' + SQUARE.format(""))),
    "style sheet": ("red.css", svg(SQUARE.format(""), before='<?xml-stylesheet href="@"?>')),
    "font": ("font.ttf", svg('<style>@font-face { font-family: F; src: url("@") }</style><text y="30" font-family="F" font-size="40" fill="red">l</text>')),
}  # fmt: skip
STILL = 'sprite s("a.svg", pivot: (0, 0)); anime("a", 64, 32) {}'


@pytest.fixture
def art(tmp_path):
    (art := tmp_path / "my art").mkdir()
    (tmp_path / "film").mkdir()
    save(art / "red.png", flat(2, 2, RED))
    paint = '<linearGradient id="paint"><stop stop-color="red"/></linearGradient>'
    (art / "red.svg").write_text(svg(paint + SQUARE.format('id="box" fill="red"')))
    (art / "red.css").write_text("rect { fill: red }", encoding="utf-8-sig")
    (art / "font.ttf").write_bytes(bundled_files()[0].read_bytes())
    return art


def write(kind, art, form):
    name, markup = LINKS[kind]
    address = (art / name).as_uri() if form == "file:" else f"../my%20art/{name}"
    Path("film/a.svg").write_text(markup.replace('"@', f'"{address}').replace("'@", f"'{address}"))
    return art / name


@pytest.mark.parametrize("form", ["relative", "file:"])
@pytest.mark.parametrize("kind", LINKS)
def test_a_link_is_followed_and_counts_as_an_input(art, kind, form):
    linked = write(kind, art, form)
    made = gaffe.loads(STILL, "film", root=".")
    assert box_of(made.at(0), RED) and not said(made)
    load(Path("film/a.svg"), files := Files(), print)
    assert linked.resolve() in files.inputs


@pytest.mark.parametrize("form", ["relative", "file:"])
@pytest.mark.parametrize("kind", LINKS)
def test_the_default_root_holds(art, kind, form):
    write(kind, art, form)
    if "picture" in kind and form == "relative":
        with pytest.raises(gaffe.ScriptError, match="outside the root"):
            gaffe.loads(STILL, "film")
    else:
        made = gaffe.loads(STILL, "film")
        assert "outside the root" in said(made) and (kind == "font" or not box_of(made.at(0), RED))


@pytest.mark.parametrize(
    "address",
    ["https://host.invalid/a.png", "//host.invalid/a.png", "file://host.invalid/a.png", "file:////host.invalid/a.png", "%5C%5Chost.invalid/a.png"],
)  # fmt: skip
def test_no_other_machine_is_asked(address, monkeypatch):
    Path("a.svg").write_text(svg(PICTURE.replace("@", address)))
    monkeypatch.setattr(Files, "find", None)
    found = []
    load(Path("a.svg"), Files(), found.append)
    assert ["left out" in fault.message for fault in found] == [True]


@pytest.mark.parametrize("body", [PICTURE.replace("@", "#red.png"), LINKS["filter's picture"][1].replace("@", "#red.png")])  # fmt: skip
def test_resvg_takes_no_id_for_a_file(body):
    save("#red.png", flat(2, 2, RED))
    Path("a.svg").write_text(svg(body))
    assert not box_of(gaffe.loads(STILL).at(0), RED)


def test_files_that_link_to_each_other_end():
    Path("a.svg").write_text(svg('<g id="a"><use href="b.svg#b"/></g><style>@import "a.css";</style>'))
    Path("b.svg").write_text(svg(f'<g id="b"><use href="a.svg#a"/>{SQUARE.format("fill=%s")}</g>' % '"red"'))
    Path("a.css").write_text('@import "a.css";')
    assert box_of(gaffe.loads(STILL).at(0), RED) == (0, 0, 16, 16)


@pytest.mark.parametrize("address", ["file:///C:/Art/my%20hat.png", "file://localhost/C:/Art/my%20hat.png", "C:/Art/my hat.png"])  # fmt: skip
def test_a_link_as_windows_writes_it(address, art, monkeypatch):
    Path("a.svg").write_text(svg(PICTURE.replace("@", address)))
    monkeypatch.setattr(Files, "find", lambda _, name, *rest: {"C:/Art/my hat.png": art / "red.png"}[name])
    assert load(Path("a.svg"), Files(), pytest.fail).bitmap(1).pixels[8, 8].tolist() == list(RED)
