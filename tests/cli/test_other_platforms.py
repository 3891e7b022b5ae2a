"""Windows and macOS, each by imitating the one thing in which it differs."""

import errno
import os
import pickle
import platform
import sys
import tomllib
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace
from unittest.mock import Mock

import click
import pytest
from packaging.requirements import Requirement
from support import RED, flat, run, save

from gaffe._base import extras, shell
from gaffe._base.disk_cache import fingerprint
from gaffe._cli import main
from gaffe._render import edition

FILM = 'param word = ""; sprite s("red.png"); anime("a", 8, 8) { nop(1f); }'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    Path("a.g").write_text(FILM)
    save("red.png", flat(2, 2, RED))


def test_a_network_drive_that_gives_every_file_the_inode_0(monkeypatch):
    real = Path.stat

    def stat(path, **keywords):
        status = real(path, **keywords)
        return SimpleNamespace(**{name: getattr(status, name) for name in dir(status)} | {"st_ino": 0})

    monkeypatch.setattr(Path, "stat", stat)
    assert [run("a.g", "--at", "0").exit_code for _ in range(2)] == [0, 0]
    assert "would overwrite" in run("a.g", "--at", "0", "-o", "red.png").stderr


@pytest.mark.parametrize("is_explicit", [False, True])
def test_a_mapped_drive_has_another_real_path_but_is_no_link(tmp_path, monkeypatch, is_explicit):
    drive, readlink = tmp_path / "Z:", Path.readlink
    drive.symlink_to("project")

    def as_on_windows(path):
        if path == drive:
            raise OSError(errno.EINVAL, "The file or directory is not a reparse point")
        return readlink(path)

    monkeypatch.setattr(Path, "readlink", as_on_windows)
    root = ["--root", drive] * is_explicit
    assert run(drive / "a.g", *root, "--at", "0", "-o", drive / "out/a.png").exit_code == 0
    Path("a.g").write_text(FILM.replace("red.png", "../red.png"))
    assert "outside the root" in run("check", drive / "a.g", *root).stderr


def test_a_printed_command_is_quoted_for_windows(monkeypatch):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="win32"))
    assert run("new", "my film").stderr.endswith('gaffe "my film/my film.g"\n')
    # The rules of CommandLineToArgvW: backslashes are doubled only before a quote.
    assert shell.quoted(r"C:\art\a.g", "C:\\my art\\", 'say "hi"') == r'C:\art\a.g "C:\my art\\" "say ""hi"""'


def test_nothing_in_a_params_value_is_expanded_on_windows(monkeypatch, capsys):
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    for name in ("signal", "gc", "atexit"):
        monkeypatch.setattr(main, name, Mock())
    monkeypatch.setenv("PRICE", "expanded")
    monkeypatch.setattr(sys, "argv", ["gaffe", "probe", "a.g", "word", "--at", "0", "--set", "word=$PRICE"])
    with pytest.raises(SystemExit):
        main.main()
    assert capsys.readouterr().out == '{"word": "$PRICE"}\n'


def test_a_worker_on_another_platform_has_the_same_version(monkeypatch):
    client = pytest.importorskip("gaffe._cluster.client")
    here = client.versions()
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    monkeypatch.setattr(client, "source_version", edition.source_version.__wrapped__)
    monkeypatch.setattr(edition, "edition", edition.edition.__wrapped__)
    assert client.versions.__wrapped__() == here
    Path("unix.py").write_bytes(b"a\nb\n")
    Path("windows.py").write_bytes(b"a\r\nb\r\n")
    assert fingerprint([Path("unix.py")]) == fingerprint([Path("windows.py")])
    assert b"PosixPath" not in pickle.dumps(Path("a.g"))


def test_a_worker_renders_a_row_from_windows():
    from gaffe._base.source import Source
    from gaffe._cluster.films import _FilmTask
    from gaffe._driver.rendering import Options
    from gaffe._output.target import Still

    folder = Path(PureWindowsPath(r"C:\toons").as_posix())
    text = f'sprite t("C:\\toons\\red.png"); {FILM}'
    task = _FilmTask(
        Source("a.g", text, folder), {}, [], Options(), Still(Path("a.png")), (folder / "red.png",), False, []
    )
    (picture,) = task.render(Path("red.png").read_bytes()).outputs
    assert picture.startswith(b"\x89PNG")


def test_on_python_3_14_only_pocketsphinx_is_left_out(monkeypatch):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    wanted = [Requirement(line) for lines in project["optional-dependencies"].values() for line in lines]
    for version, left_out in (("3.13", []), ("3.14", ["pocketsphinx"])):
        markers = {"python_version": version}
        assert [each.name for each in wanted if each.marker and not each.marker.evaluate(markers)] == left_out
    monkeypatch.setattr(extras, "sys", SimpleNamespace(version_info=(3, 14, 0)))
    assert "Python 3.13 or earlier" in extras.how_to_install("lips")
