"""The studio at 720p in headless Chromium, by the clock: from a save to the new picture, and a scrub.

The targets are 300 ms and 100 ms. Saves are made with the playhead half way through the film, and each
changes the picture there. In a film that simulates, it changes what the simulation does.
"""

from __future__ import annotations

import random
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.timing import report

EXAMPLES = Path(__file__).parent.parent / "examples"
# Each save adds 1 to the number that follows this text, in the script or the import that has it.
EDITS = {
    "hello": "size: ",
    "hunter": 'blit("mound.svg", ',
    "ball": "circle rim(",
    "landscape": "circle sun(",
    "talk": "circle pupil(",
    "puppet": "walk(fox, ",
    "flag": "var breeze = ",
    "fireworks": "burst(heart, ",
    "pond": "0.2), count: minnows, speed: ",
    "short": 'mouse.svg", pivot: (',
}
SAVES, SCRUBS = 5, 20
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Leaves a promise of the moment at which the next picture is on the canvas.
AWAIT_PICTURE = """() => { window.shown = new Promise((resolve) =>
  new MutationObserver(() => resolve(Date.now()))
    .observe(document.getElementById("picture"), { attributeFilter: ["data-frame"] })); }"""
AWAIT_SHEET = """async () => {
  const build = (id) => document.getElementById(id).dataset.build;
  for (let wait = 0; build("sheet") !== build("picture"); wait++) {
    if (wait > 2400) throw new Error("the exposure sheet was not made");
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}"""
PIXELS = 'document.getElementById("picture").toDataURL()'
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
        for name in EDITS:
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
        page.wait_for_selector("#sheet[data-build]", timeout=120_000)
        page.evaluate(AWAIT_SHEET)
        time.sleep(0.3)

    page.wait_for_selector("#picture[data-frame]", timeout=120_000)
    page.select_option("#quality", "720")
    settle()
    frames = int(page.text_content("#time").split()[1])
    report(f"{script.stem}: first jump to the end", scrub(frames))
    # No frame is asked for twice, so none comes from the page's own cache.
    sample = random.Random(0).sample(range(3, frames, 2), SCRUBS)
    scrubs = [scrub(frame) for frame in sample]
    report(f"{script.stem}: scrub, median", median(scrubs))
    report(f"{script.stem}: scrub, slowest", max(scrubs))
    # By now the vector art has been rasterised at the sizes that these frames need.
    report(f"{script.stem}: scrub there again, median", median(scrub(frame - 1) for frame in sample))
    scrub(frames // 2)
    saves, lead = [], EDITS[script.stem]
    edited = next(path for path in script.parent.glob("*.g") if lead in path.read_text(encoding="utf-8"))
    for _ in range(SAVES):
        before, text = page.evaluate(PIXELS), _edited(edited.read_text(encoding="utf-8"), lead)
        settle()
        page.evaluate(AWAIT_PICTURE)
        start = time.time() * 1000
        edited.write_text(text, encoding="utf-8")
        saves.append(page.evaluate("shown") - start)
        if page.evaluate(PIXELS) == before:
            print(f"  {script.stem}: this save did not change the picture; choose another edit")
    report(f"{script.stem}: save to picture, median", median(saves))


def _edited(text: str, lead: str) -> str:
    return re.sub(rf"(?<={re.escape(lead)})\d+", lambda number: str(int(number[0]) + 1), text, count=1)
