import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gaffe._base.diagnostics import Fault
from gaffe._output.staging import Staging


def stage(folder, names, meanwhile=lambda: None):
    with Staging() as staging:
        for name in names:
            with staging.create(folder / name) as file:
                file.write(b"new")
        meanwhile()


def texts(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_files_get_the_rights_of_the_umask(tmp_path):
    before = os.umask(0o027)
    try:
        stage(tmp_path, ["made/a"])
    finally:
        os.umask(before)
    assert (tmp_path / "made/a").stat().st_mode & 0o777 == 0o640
    assert (tmp_path / "made").stat().st_mode & 0o777 == 0o750


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("real")
    stage(tmp_path, ["link"])
    assert (tmp_path / "link").is_symlink()
    assert texts(tmp_path) == {"link": "new", "real": "new"}


def test_any_thread_can_stage(tmp_path):
    with ThreadPoolExecutor() as pool:
        pool.submit(stage, tmp_path, "a").result()
    assert texts(tmp_path) == {"a": "new"}


@pytest.mark.parametrize("kind", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_waits_until_every_file_is_in_place(tmp_path, monkeypatch, request, kind):
    before = signal.signal(kind, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(kind, before))
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (replace(*paths), signal.raise_signal(kind)))
    (tmp_path / "b").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        stage(tmp_path, "abc")
    assert texts(tmp_path) == dict.fromkeys("abc", "new")


@pytest.mark.parametrize("failing", range(4))
def test_a_move_that_fails_takes_the_others_back(tmp_path, monkeypatch, failing):
    replace, turns = Path.replace, iter(range(100))

    def unreliable(source, target):
        if next(turns) == failing:
            raise OSError(errno.EPERM, "Operation not permitted")
        replace(source, target)

    for name in "ac":
        (tmp_path / name).write_text("old")
    monkeypatch.setattr(Path, "replace", unreliable)
    with pytest.raises(Fault, match="operation not permitted"):
        stage(tmp_path, "abcd")
    assert texts(tmp_path) == {"a": "old", "c": "old"}


def test_a_folder_that_takes_a_name_meanwhile_is_kept(tmp_path):
    with pytest.raises(Fault, match="a folder has that name"):
        stage(tmp_path, "abc", lambda: (tmp_path / "b/precious").mkdir(parents=True))
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "b", tmp_path / "b/precious"]


def test_a_replaced_file_keeps_its_mode_and_is_private_meanwhile(tmp_path):
    (tmp_path / "a").touch(0o640)
    (tmp_path / "a").chmod(0o604)
    modes = []
    stage(
        tmp_path, "a", lambda: modes.extend(path.stat().st_mode & 0o777 for path in tmp_path.glob(".gaffe-*"))
    )
    assert (modes, (tmp_path / "a").stat().st_mode & 0o777) == ([0o700], 0o604)


@pytest.mark.parametrize("can_rename", [True, False])
def test_a_rollback_that_fails_too_keeps_the_earlier_file_and_says_where(tmp_path, monkeypatch, can_rename):
    replace, turns = Path.replace, iter(range(100))

    def failing(source, target):
        raise OSError(errno.EIO, "Input/output error")

    for name in "ab":
        (tmp_path / name).write_text(f"old {name}")
    monkeypatch.setattr(Path, "replace", lambda *paths: (replace if next(turns) < 2 else failing)(*paths))
    if not can_rename:
        monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(Fault) as caught:
        stage(tmp_path, "ab")
    (kept,) = Path(caught.value.hints[-1].split("`")[1]).iterdir()
    assert kept.read_text() == f"old {kept.name}"
    monkeypatch.undo()
    stage(tmp_path, "c")
    assert {"old a", "old b"} <= {path.read_text() for path in tmp_path.rglob("*") if path.is_file()}


def test_only_the_folders_of_dead_owners_are_swept(tmp_path):
    code = "import sys, pathlib, gaffe._output.staging as s\nwith s.Staging() as t, t.create(pathlib.Path('a')): print(flush=True); input()"
    (tmp_path / ".gaffe-notes").mkdir()
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, stdin=-1, stdout=-1) as owner:
        owner.stdout.readline()
        stage(tmp_path, "b")
        assert len(list(tmp_path.glob(".gaffe-*"))) == 2
        owner.kill()
    stage(tmp_path, "b", lambda: stage(tmp_path, "c"))
    assert sorted(path.name for path in tmp_path.iterdir()) == [".gaffe-notes", "b", "c"]


def test_a_planted_folder_cannot_make_the_sweep_move_other_files(tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/key").touch()
    (planted := tmp_path / "out/.gaffe-0123456789ab").mkdir(parents=True)
    (planted / "owner").write_text("locked")
    (planted / "earlier").symlink_to(tmp_path / "private")
    stage(tmp_path / "out", "a")
    assert (tmp_path / "private/key").exists() and texts(tmp_path / "out") == {"a": "new"}
