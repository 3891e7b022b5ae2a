"""A film from a screenplay, a minute at 720p with its lines cached, beside x264 alone on the same frames.

It needs the `voice` extra, and the voices en_US-john-medium and en_US-ljspeech-medium.
"""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

import numpy as np

import gaffe
from benchmarks import x264
from benchmarks.processes import ROOT, Cost, run_gaffe
from benchmarks.timing import report
from gaffe._base.disk_cache import cache_folder

ROUNDS = 3


def make_project(folder: Path) -> Path:
    shutil.copy(ROOT / "tests/directing/plays/quarrel.fountain", folder)
    shutil.copy(ROOT / "docs/stock/cat.jpg", folder / "al.jpg")
    shutil.copy(ROOT / "docs/stock/kid.svg", folder / "bo.svg")
    run_gaffe(["new", "quarrel", "--from", "quarrel.fountain"], folder, cache_folder())
    return folder / "quarrel/quarrel.g"


def _render(script: Path, cache: Path) -> Cost:
    """The cache has the kernels, the lines and the rigs, but no frames and none of the sets' pixels."""
    shutil.copytree(cache_folder() / "kernels", cache / "kernels")
    shutil.copytree(cache_folder() / "lines", cache / "lines")
    run_gaffe(["check", script.name], script.parent, cache)
    return run_gaffe([script.name, "-o", "film.mp4"], script.parent, cache)


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        film = gaffe.load(script := make_project(folder))
        film.render(folder / "kernels.mp4", start=2, end=4)
        frames = x264.ready_frames(film)
        rounds = [
            [
                _render(script, folder / str(number)),
                x264.encode(frames, film.size, film.fps, folder / "alone.mp4"),
            ]
            for number in range(ROUNDS)
        ]
    ours, alone = (Cost(*means) for means in np.mean(rounds, axis=0))
    report(f"x264 alone on {film.duration:.0f} s, in {alone.cpu:.1f} s of CPU", alone.clock, unit="s")
    report("a whole render, by the clock", ours.clock / alone.clock, unit="× the encoder")
    report("a whole render, by CPU time", ours.cpu / alone.cpu, unit="× the encoder")
    report("peak memory", ours.megabytes, unit="MB")
