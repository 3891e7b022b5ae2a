"""In the studio, from a save to the picture on examples/short, beside a still of that frame by the command.

The playhead is half way through, and the save changes the mouse, who is in most scenes. The whole way
is timed by the clock in headless Chromium. Its parts are CPU times in this process.
"""

from __future__ import annotations

import gc
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.processes import run_gaffe
from benchmarks.short import copy_short
from benchmarks.studio import AWAIT_PICTURE, AWAIT_SHEET, EDITS, QUIET, SAVES, SCRUB
from benchmarks.timing import report
from gaffe._studio.fields import Fields
from gaffe._studio.session import Session

FRAME = 706
TYPING_SECONDS = 2
PARTS = ("compiling", "running to the playhead", "drawing")


def run() -> None:
    with TemporaryDirectory() as folder:
        script = copy_short(Path(folder, "short"))
        for part, times in zip(PARTS, zip(*_parts(script), strict=True), strict=True):
            report(part, median(times))
        words = [script.name, "--at", f"{FRAME - 1}f", "--no-cache", "-o", "still.png"]
        still = "a still by the command", 1000 * run_gaffe(words, script.parent).clock
        if chromium := shutil.which("chromium"):
            report("save to picture, median", median(_in_browser(script, chromium)), still)
        else:
            print("  there is no `chromium` on PATH")


def _save(script: Path) -> None:
    """Moves the mouse's pivot by one more pixel."""
    path, lead = script.with_name("mouse.g"), EDITS["short"]
    path.write_text(path.read_text(encoding="utf-8").replace(lead, f"{lead}1 + ", 1), encoding="utf-8")


def _in_browser(script: Path, chromium: str) -> list[float]:
    from playwright.sync_api import sync_playwright

    command, times = [sys.executable, "-m", "gaffe", "studio", str(script), "--no-open"], []
    with (
        sync_playwright() as playwright,
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            page = playwright.chromium.launch(executable_path=chromium, args=QUIET).new_page()
            page.goto(server.stdout.readline().split()[-1])
            page.wait_for_selector("#picture[data-frame]", timeout=120_000)
            page.evaluate(AWAIT_PICTURE)
            page.evaluate(SCRUB, FRAME)
            for _ in range(SAVES):
                page.evaluate(AWAIT_SHEET)
                time.sleep(TYPING_SECONDS)
                page.evaluate(AWAIT_PICTURE)
                start = 1000 * time.time()
                _save(script)
                times.append(page.evaluate("shown") - start)
        finally:
            server.terminate()
    return times


def _parts(script: Path) -> list[list[float]]:
    session, frame = Session(script), Fields({"frame": FRAME, "height": 720})
    session.open()
    session.answers["frame"](frame)

    def reload() -> None:
        while session.reload_if_saved() is None:
            pass

    def timed(work) -> float:
        start = time.process_time()
        work()
        return 1000 * (time.process_time() - start)

    rounds = []
    for _ in range(SAVES):
        time.sleep(TYPING_SECONDS)
        gc.collect()
        _save(script)
        rounds.append(
            [timed(reload), timed(session.run_to_playhead), timed(lambda: session.answers["frame"](frame))]
        )
    return rounds
