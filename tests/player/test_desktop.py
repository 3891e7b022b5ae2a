"""`gaffe play` as a process: with no display, and in a real window under Xvfb."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab
from support import COMMAND, RED, box_of, script

pytest.importorskip("pygame")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs X11")

GAME = script(
    "",
    """circle ball(10, at: (100, 100), fill: "red");
       on press { to(ball, at: pointer.at, over: 0.2s); } on key("space") { set(ball, radius: 20); }""",
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("SDL_AUDIODRIVER", "none")
    Path("a.g").write_text(GAME)


@pytest.fixture
def desktop(folder, monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()


def xdotool(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True, check=True, timeout=60).stdout


def screen_once_ball_is_at(box):
    for _ in range(1200):
        screen = np.array(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("RGBA"))
        if box_of(screen, RED, 128) == box:
            return screen
        time.sleep(0.05)
    pytest.fail(f"the ball is at {box_of(screen, RED, 128)}")


def test_with_no_display_it_says_so():
    result = subprocess.run([*COMMAND, "play", "a.g"], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (1, "")
    assert "there is no display" in result.stderr


def test_a_real_window_is_clicked_and_the_take_renders_the_same(desktop):
    command = [*COMMAND, "play", "a.g", "--record", "take.jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as player:
        try:
            while (line := player.stderr.readline()) and "Ctrl+Q" not in line:
                assert line.startswith("gaffe: note:")
            window = xdotool("search", "--sync", "--onlyvisible", "--class", ".").strip()
            xdotool("windowmove", window, "0", "0", "windowsize", window, "600", "400", "windowfocus", window)
            screen_once_ball_is_at((280, 180, 320, 220))
            xdotool("mousemove", "200", "300", "click", "1")
            screen_once_ball_is_at((180, 280, 220, 320))
            time.sleep(0.1)
            xdotool("key", "space")
            screen = screen_once_ball_is_at((160, 260, 240, 340))
            xdotool("key", "ctrl+q")
            printed, said = player.communicate(timeout=60)
        finally:
            player.kill()
    assert (player.returncode, printed) == (0, "")
    assert all(line.startswith(("gaffe: note:", "  hint:")) for line in said.splitlines())
    render = ["a.g", "--input", "take.jsonl", "--at", said.split()[-1], "--scale", "2", "-o", "end.png"]
    subprocess.run([*COMMAND, *render], check=True)
    assert (np.array(Image.open("end.png").convert("RGBA")) == screen[:400, 100:500]).all()
