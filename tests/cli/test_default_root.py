"""The root of a run with no `--root`. Each test stands in `project/film`, and `private` lies beside `project`."""

import re
import shlex
from pathlib import Path

import pytest
from support import RED, box_of, flat, run, save

import gaffe

STILL = 'anime("a", 16, 16) {}'
WITH_PARAM = f'param art = "own.png"; sprite s(art, at: (8, 8)); {STILL}'
CLIP_ART = '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><image href="{}" width="16" height="16"/></svg>'


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    for name in ("private/scan.png", "private/other.png", "project/art/hero.png", "project/film/own.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        save(tmp_path / name, flat(16, 16, RED))
    monkeypatch.chdir(tmp_path / "project/film")


def check(name, *more):
    Path("a.g").write_text(f'sprite s("{name}"); {STILL}')
    return run("check", "a.g", *more)


def test_clip_art_cannot_put_a_private_file_into_the_film():
    Path("clip.svg").write_text(CLIP_ART.format("../../private/scan.png"))
    assert "`../../private/scan.png` leads outside the root" in check("clip.svg").stderr


def test_an_import_prints_no_line_of_a_private_file(tmp_path):
    (tmp_path / "private/key").write_text("hunter2 hunter2")
    result = run("check", "-", stdin=f'import "../../private/key"; {STILL}')
    assert "outside the root" in result.stderr and "hunter2" not in result.stderr


@pytest.mark.parametrize(
    ("name", "root"), [("../art/hero.png", ".."), ("../../private/s*.png", "../.."), ("link.png", "../..")]
)
def test_the_refusal_gives_the_narrowest_root_that_allows_it(name, root):
    Path("link.png").symlink_to("../../private/scan.png")
    words = shlex.split(re.search("`(--root .*)`", check(name).stderr)[1])
    assert words == ["--root", root]
    assert check(name, *words).exit_code == 0


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch])
def test_a_git_work_tree_is_the_root(make):
    make(Path("../.git"))
    assert check("../art/hero.png").exit_code == 0
    assert check("../../private/scan.png").exit_code == 1


@pytest.mark.parametrize("home", ["", "project"])
def test_neither_the_home_folder_nor_one_above_it_is_a_work_tree(home, tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / home))
    assert check("../art/hero.png").exit_code == 1


def test_an_outside_link_may_lead_in(tmp_path):
    (tmp_path / "alias").symlink_to("project")
    assert check(tmp_path / "alias/film/own.png").exit_code == 0


@pytest.mark.parametrize("name", ["../../private/scan.png", "../../private/SCAN.png", "../../private/s*.png"])
def test_what_the_caller_names_is_in_reach_but_not_its_neighbours(name):
    Path("a.g").write_text(WITH_PARAM)
    assert run("check", "a.g", "--set", f"art={name}").exit_code == 0
    assert box_of(gaffe.load("a.g", {"art": Path(name).absolute()}).at(0), RED) == (0, 0, 16, 16)
    Path("a.g").write_text(f'sprite t("../../private/other.png"); {WITH_PARAM}')
    assert run("check", "a.g", "--set", f"art={name}").stderr.count("error") == 1


def test_the_names_in_a_list_are_in_reach_but_not_a_named_folder():
    Path("a.g").write_text(f'param all = ["own.png"]; sprite s(all[0]); {STILL}')
    assert run("check", "a.g", "--set", 'all=["../art/hero.png"]').exit_code == 0
    gaffe.load("a.g", {"all": ["../art/hero.png"]})
    Path("a.g").write_text(f'param mark = ""; sprite s("../art/hero.png"); {STILL}')
    assert run("check", "a.g", "--set", "mark=..").exit_code == 1


def test_a_cell_reaches_its_tables_folder_and_no_other():
    Path("a.g").write_text(WITH_PARAM)
    Path("../art/t.csv").write_text(
        "name,art\nown,own.png\nhero,../art/hero.png\nscan,../../private/scan.png\n"
    )
    result = run("a.g", "--each", "../art/t.csv", "-o", "out/{name}.png")
    assert "row 4: `../../private/scan.png` leads outside the root" in result.stderr
    assert sorted(path.stem for path in Path("out").iterdir()) == ["hero", "own"]


def test_outputs_go_to_the_current_folder_wherever_the_script_lies(monkeypatch):
    Path("a.g").write_text(f"circle c(3); {STILL}")
    monkeypatch.chdir("../../private")
    assert run("../project/film/a.g", "--at", "0").stdout == "a.png\n"
