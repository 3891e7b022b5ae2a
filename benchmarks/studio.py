"""The studio at 720p in headless Chromium, by the clock: from a save to the new picture, and a scrub.

The targets are 300 ms and 100 ms. Saves are made with the playhead half way through the film.
"""

from __future__ import annotations

import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.timing import report

EXAMPLES = Path(__file__).parent.parent / "examples"
NAMES = ("hello", "hunter", "ball", "landscape", "puppet", "talk", "flag", "fireworks", "pond")
SAVES, SCRUBS = 5, 20
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Leaves a promise of the moment at which the next picture is on the canvas.
AWAIT_PICTURE = """() => { window.shown = new Promise((resolve) =>
  new MutationObserver(() => resolve(Date.now()))
    .observe(document.getElementById("picture"), { attributeFilter: ["data-frame"] })); }"""
SCRUB = """async (frame) => {
  const field = document.getElementById("frame"), start = Date.now();
  field.value = frame;
  field.dispatchEvent(new Event("change"));
  return (await shown) - start;
}"""


def run() -> None:
    if (chromium := shutil.which("chromium")) is None:
        print("  there is no `chromium` on PATH")
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        for name in NAMES:
            script = shutil.copytree(EXAMPLES / name, Path(folder, name)) / f"{name}.g"
            command = [sys.executable, "-m", "gaffe", "studio", str(script), "--no-open"]
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
            ) as server:
                try:
                    with browser.new_page() as page:
                        page.goto(server.stdout.readline().split()[-1])
                        _measure(page, script)
                finally:
                    server.terminate()


def _measure(page, script: Path) -> None:
    def scrub(frame: int) -> float:
        page.evaluate(AWAIT_PICTURE)
        return page.evaluate(SCRUB, frame)

    def settle() -> None:
        time.sleep(0.3)
        page.wait_for_selector("#sheet-note:not(:empty):not(:has-text('Timing'))", timeout=120_000)

    page.wait_for_selector("#picture[data-frame]", timeout=120_000)
    page.select_option("#quality", "720")
    settle()
    frames = int(page.text_content("#time").split()[1])
    report(f"{script.stem}: first jump to the end", scrub(frames))
    # No frame is asked for twice, so none comes from the page's own cache.
    scrubs = [scrub(frame) for frame in random.Random(0).sample(range(2, frames), SCRUBS)]
    report(f"{script.stem}: scrub, median", median(scrubs))
    report(f"{script.stem}: scrub, slowest", max(scrubs))
    scrub(frames // 2)
    saves = []
    for _ in range(SAVES):
        settle()
        page.evaluate(AWAIT_PICTURE)
        start = time.time() * 1000
        script.write_text(script.read_text(encoding="utf-8") + "\n", encoding="utf-8")
        saves.append(page.evaluate("shown") - start)
    report(f"{script.stem}: save to picture, median", median(saves))
