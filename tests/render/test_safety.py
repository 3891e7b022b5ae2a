"""Outputs appear whole or not at all, under exactly their names, and never over an input."""

import os
import resource
import signal
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from render.fake_reels import contents, counting, job_of, noise, write

from gaffe._base.diagnostics import Fault, ScriptError
from gaffe._render import frames

NAMES = ["a.mp4", "a.gif", "f%d.ppm", "a.webm", "a.webp", "a.mov", "a.apng", "f%d.png", "f%d.jpg"]


def fail_the_script():
    raise ScriptError([])


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("name", NAMES[:5])
@pytest.mark.parametrize(
    ("stop", "raised"), [(fail_the_script, ScriptError), (press_ctrl_c, KeyboardInterrupt)]
)
def test_a_render_that_stops_leaves_the_disk_as_it_was(tmp_path, name, stop, raised):
    write(job_of(counting, 3), tmp_path / name)
    before, threads = contents(tmp_path), set(threading.enumerate())
    job = job_of(lambda index: stop() if index == 40 else noise(index, (16, 16)), 100)
    for folder in (tmp_path, tmp_path / "new" / "deeper"):
        with pytest.raises(raised):
            write(job, folder / name, extras={folder / "a.lst": ["1"]})
    assert contents(tmp_path) == before
    assert set(threading.enumerate()) <= threads


def test_a_failure_in_the_extras_holds_the_frames_back(tmp_path):
    with pytest.raises(ScriptError):
        write(
            job_of(counting, 3), tmp_path / "f%d.ppm", extras={tmp_path / "a.lst": iter(fail_the_script, "")}
        )
    assert contents(tmp_path) == {}


def test_a_failure_on_a_drawing_thread_reaches_the_caller(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "draw", lambda display_list, under: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write(job_of(counting, 9), tmp_path / "a.mp4")
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("share", [0.1, 0.9999])
def test_a_full_disk_is_a_fault_and_keeps_the_earlier_output(tmp_path, capsys, name, share):
    job = job_of(lambda index: noise(index, (160, 120)), 12, crf=5)
    write(job, tmp_path / name)
    before = contents(tmp_path)
    with room_for(int(share * max(map(len, before.values())))), pytest.raises(Fault, match="file too large"):
        write(job, tmp_path / name)
    assert contents(tmp_path) == before
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.mov"])
def test_a_disk_that_fills_in_a_long_movie_gives_one_fault_and_no_noise(tmp_path, capfd, name):
    job = job_of(lambda index: noise(index, (160, 120)), 5000, crf=5, preset="ultrafast")
    with room_for(4096), pytest.raises(Fault, match="file too large"):
        write(job, tmp_path / name)
    assert len(job.reel.asked) < 500
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("ending", [".mp4", ".gif", ".png"])
@pytest.mark.parametrize("stem", ["Työpöytä 2/ä", "100% a:b", "pipe:1", "take%04d/%s", "-a", "caf\udce9"])
def test_a_name_is_taken_literally(tmp_path, monkeypatch, stem, ending):
    monkeypatch.chdir(tmp_path)
    write(job_of(counting), stem + ending)
    assert [name for name, data in contents(tmp_path).items() if data] == [stem + ending]


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(
    ("taken", "name"),
    [("a.gif", "a.gif"), ("a.gif", "nowhere/../a.gif"), ("f2.ppm", "f%d.ppm"), ("a.lst", "a.mp4")],
)
def test_an_input_is_never_overwritten(tmp_path, link, taken, name):
    drawing = tmp_path / "drawing"
    drawing.write_text("precious")
    link(tmp_path / taken, drawing)
    job = job_of(counting, 3)
    with pytest.raises(Fault, match="would overwrite"):
        write(job, tmp_path / name, inputs=[drawing], extras={tmp_path / "a.lst": []})
    assert job.reel.asked == []
    assert contents(tmp_path) == {"drawing": b"precious", taken: b"precious"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("f%d.png", "a folder has that name"),
        ("file/a.mp4", "not a directory"),
        ("x" * 300 + ".gif", "name too long"),
        ("new/" + "x" * 300 + ".mp4", "name too long"),
        ("new/" + "x" * 300 + "/a.mp4", "name too long"),
        ("pipe.mp4", "a device or pipe"),
        ("loop.mp4", "symbolic links"),
    ],
)
def test_what_stands_in_the_way_is_named(tmp_path, name, cause):
    (tmp_path / "f2.png").mkdir()
    (tmp_path / "file").touch()
    (tmp_path / "loop.mp4").symlink_to("loop.mp4")
    os.mkfifo(tmp_path / "pipe.mp4")
    before = contents(tmp_path)
    with pytest.raises(Fault, match=cause) as caught:
        write(job_of(counting, 3), tmp_path / name)
    assert caught.value.hints
    assert contents(tmp_path) == before


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_folder_without_rights_is_a_fault(tmp_path):
    (tmp_path / "locked").mkdir(0o555)
    with pytest.raises(Fault, match="permission denied"):
        write(job_of(counting), tmp_path / "locked/a.png")
