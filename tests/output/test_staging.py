import errno
import os
import signal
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


def test_ctrl_c_waits_until_every_file_is_in_place(tmp_path, monkeypatch):
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (replace(*paths), signal.raise_signal(signal.SIGINT)))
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
