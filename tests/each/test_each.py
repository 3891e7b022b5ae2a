from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from support import flat, run, save

from gaffe._base.files import Files
from gaffe._cli.main import cli

SCRIPT = """
param name = "nobody";
param box_width = 2;
param color = "red";
param picture = "dot.png";
rect box(size: (box_width, 4), pivot: (0, 0), fill: color);
sprite dot(picture, at: (18, 2));
anime(name, 20, 4) { let color = box.x; nop(2f); }  # a `let` may hide a param
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.g").write_text(SCRIPT)
    save("dot.png", flat(2, 2, (0, 0, 0)))


def each(table, *more, output="out/{name}.png", name="t.csv"):
    Path(name).write_text(table, encoding="utf-8")
    naming = ["--at", "0s", "-o", output] if output else []
    return run("a.g", "--each", name, *naming, *more)


def boxes():
    """The colour and width of the box in each picture."""
    rows = {path.stem: np.array(Image.open(path))[0] for path in Path("out").glob("*.png")}
    return {name: (tuple(row[0]), int((row == row[0]).all(axis=1).sum())) for name, row in rows.items()}


def test_each_row_sets_its_params_and_an_empty_cell_takes_the_default_or_set():
    result = each("NAME;Box Width;Color\nMira;5,0;blue\nOskar;;lime\n;7;\n", "--set", "box_width=3")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.split() == ["out/Mira.png", "out/Oskar.png", "out/nobody.png"]
    assert boxes() == {"Mira": ((0, 0, 255), 5), "Oskar": ((0, 255, 0), 3), "nobody": ((255, 0, 0), 7)}


def test_with_no_output_each_rows_prefix_names_its_film():
    assert each("name\nMira\nOskar\n", output=None).stdout.split() == ["Mira.mp4", "Oskar.mp4"]


@pytest.mark.parametrize(
    ("row", "place", "cause"),
    [
        ("b,wide,red,dot.png", "3:3", "`wide` is not a number"),
        ("b,2s,red,dot.png", "3:3", "`box_width` is a number"),
        ("b,2,rouge,dot.png", "3:5", "rouge"),
        ("b,2,red,gone.png", "3:9", "cannot find `gone.png`"),
        ("b,2,red,dot.png,more", "3:17", "under no heading"),
        (",2,red,dot.png", "3:1", "`id` is empty"),
        ("A,2,red,dot.png", "3:1", "also the output of row 2"),
    ],
)
def test_a_bad_row_is_placed_and_the_others_still_render(row, place, cause):
    result = each(f"id,box_width,color,picture\na,4,,\n{row}\nc,6,,\n", output="out/{id}.png")
    assert result.exit_code == 1
    assert result.stderr.startswith(f"t.csv:{place}: error: row 3: ")
    assert cause in result.stderr.splitlines()[0]
    assert boxes() == {"a": ((255, 0, 0), 4), "c": ((255, 0, 0), 6)}


@pytest.mark.parametrize(
    ("table", "output", "status", "cause"),
    [
        ("", "{name}.png", 1, "empty"),
        ("name\n", "{name}.png", 1, "no rows"),
        ("Mira,5\nOskar,6\n", "{name}.png", 1, "no heading"),
        ("name,Name\na,b\n", "{name}.png", 1, "two columns"),
        ("name\na\n", "{nmae}.png", 1, "did you mean `name`"),
        ("name\na\nb\n", "all.png", 2, "the same output"),
    ],
)
def test_a_fault_of_the_whole_table_stops_everything(table, output, status, cause):
    result = each(table, output=f"out/{output}")
    assert (result.exit_code, boxes()) == (status, {})
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("table", "doubt"),
    [
        ("name,colour\na,blue\n", "did you mean `color`"),
        ("name,color\na,blue\nSaved on Monday\n", "row 3: it fills 1 of the 2 columns"),
        ("name,box_width\na,5\nTotal,6\n", "row 3: this looks like a row of totals"),
    ],
)
def test_what_may_be_a_slip_gets_a_warning(table, doubt):
    result = each(table)
    assert result.exit_code == 0
    assert doubt in result.stderr


@pytest.mark.parametrize("width", ["2", "wide"])
def test_no_row_overwrites_what_a_later_one_reads(width):
    before = save("photo.png", flat(2, 2, (9, 9, 9))).read_bytes()
    result = each(f"name,picture,box_width\nphoto,,\nb,photo.png,{width}\n", output="{name}.png")
    assert "row 2: writing `photo.png` would overwrite" in result.stderr
    assert Path("photo.png").read_bytes() == before


def test_no_row_overwrites_the_table():
    assert "would overwrite" in each("name\nt\n", output="{name}.png", name="t.png").stderr
    assert Path("t.png").read_text() == "name\nt\n"


def test_a_picture_is_loaded_once(monkeypatch):
    save("other.png", flat(2, 2, (9, 9, 9)))
    read, real = [], Files.read_bytes
    monkeypatch.setattr(
        Files, "read_bytes", lambda files, path, *most: read.append(path.name) or real(files, path, *most)
    )
    CliRunner().invoke(cli, ["check", "a.g"])
    one_load = read.count("dot.png")
    read.clear()
    rows = "".join(f"n{index},{'other.png' * (index % 2)}\n" for index in range(20))
    assert each(f"name,picture\n{rows}").exit_code == 0
    assert read.count("dot.png") == read.count("other.png") == one_load > 0


def test_the_example_card_renders_for_each_guest():
    card = Path(__file__).parents[2] / "examples" / "card"
    call = [str(card / "card.g"), "--each", str(card / "guests.csv"), "--at", "end", "--scale", "0.2"]
    result = CliRunner().invoke(cli, [*call, "-o", "out/{name}.png"])
    assert (result.exit_code, result.stderr) == (0, "")
    assert len({path.read_bytes() for path in Path("out").iterdir()}) == 3
