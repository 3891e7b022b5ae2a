"""A real film, examples/short as first released, in whole processes beside x264 alone on its frames."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np

import gaffe
from benchmarks import x264
from benchmarks.processes import ROOT, Cost, run_gaffe, run_process
from benchmarks.timing import report
from gaffe._base.disk_cache import cache_folder

ROUNDS, RELEASE = 3, "8c7f2d2"
SIGN, EDITED_SIGN = "WE DID WARN YOU", "WE TOLD YOU SO"
RENDER = ["short.g", "-o", "short.mp4"]
# This renders, and writes down how much of the work more cores could not share. A thread that wakes from
# sleep blocks a second time only if another holds the GIL.
_WATCHED = """import atexit, resource, threading, time
from gaffe._cli.main import main
looks = []
def look():
    while True:
        before = resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw
        time.sleep(0.02)
        looks.append(resource.getrusage(resource.RUSAGE_THREAD).ru_nvcsw > before + 1)
def write():
    with open("serial.txt", "w") as file:
        print(time.thread_time() / time.process_time(), sum(looks) / len(looks), file=file)
threading.Thread(target=look, daemon=True).start()
atexit.register(write)
main()"""


def copy_short(folder: Path) -> Path:
    """Gives the script. It comes from git, so that figures stay comparable when the example changes."""
    packed = subprocess.check_output(
        ["git", "archive", "--format=zip", f"{RELEASE}:examples/short"], cwd=ROOT
    )
    ZipFile(BytesIO(packed)).extractall(folder)
    return folder / "short.g"


def _fresh(folder: Path) -> tuple[Path, Cost]:
    """A copy of the film, and a cache that has seen only the starter, with the cost of rendering that."""
    copy_short(folder)
    run_gaffe(["new", "first"], folder, cache := folder / "cache")
    shutil.rmtree(cache, ignore_errors=True)
    first = run_gaffe(["first/first.g", "-o", "first.mp4"], folder, cache)
    # The film needs more kernels than the starter, and this process has compiled them.
    shutil.copytree(cache_folder() / "kernels", cache / "kernels", dirs_exist_ok=True)
    return cache, first


def _round(folder: Path) -> list[Cost]:
    cache, first = _fresh(folder)
    whole, again = run_gaffe(RENDER, folder, cache), run_gaffe(RENDER, folder, cache)
    script = (folder / "short.g").read_text(encoding="utf-8")
    assert SIGN in script
    (folder / "short.g").write_text(script.replace(SIGN, EDITED_SIGN), encoding="utf-8")
    return [whole, again, run_gaffe(RENDER, folder, cache), first]


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        film = gaffe.load(copy_short(folder / "peer"))
        film.render(folder / "kernels.mp4", start=0, end=0.5)
        frames = x264.ready_frames(film)
        # They take turns, and the means count: a ratio of best times would hang on one lucky run.
        rounds = [
            [*_round(folder / str(number)), x264.encode(frames, film.size, film.fps, folder / "alone.mp4")]
            for number in range(ROUNDS)
        ]
        cache, _ = _fresh(folder / "watched")
        run_process([sys.executable, "-c", _WATCHED, *RENDER], folder / "watched", cache)
        main_thread, gil = map(float, (folder / "watched/serial.txt").read_text().split())

    *costs, alone = (Cost(*means) for means in np.mean(rounds, axis=0))
    report(f"x264 alone, in {alone.cpu:.1f} s of CPU", alone.clock, unit="s")
    tasks = (
        "a whole render",
        "again with no edit",
        f'after changing "{SIGN}"',
        "the starter, with an empty cache",
    )
    for index, (task, cost) in enumerate(zip(tasks, costs, strict=True)):
        each = " ".join(f"{one[index].clock / one[-1].clock:.2f}" for one in rounds)
        beside = f"× the encoder ({each}); {cost.clock:.1f} s, in {cost.cpu:.1f} s of CPU"
        report(task, cost.clock / alone.clock, unit=beside)
    report("peak memory", max(one[0].megabytes for one in rounds), unit="MB")
    report("cores busy", costs[0].cpu / costs[0].clock, unit=f"beside x264's {alone.cpu / alone.clock:.2f}")
    report("serial: CPU time on the main thread", 100 * main_thread, unit="%")
    report("serial: time in which the GIL is held", 100 * gil, unit="% of the clock")
