"""`gaffe rig` on a photo of 12 megapixels, as a whole process: the first time, and again."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.processes import ROOT, run_gaffe
from benchmarks.timing import report


def run() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        photo = np.asarray(Image.open(ROOT / "docs" / "stock" / "cat.jpg").resize((3000, 4000)))
        grain = np.random.default_rng(0).integers(-5, 6, (4000, 3000, 1), np.int16)
        Image.fromarray((photo + grain).clip(0, 255).astype(np.uint8)).save(folder / "cat.jpg", quality=92)
        words: list[str | Path] = ["rig", "cat.jpg"]
        first = min(run_gaffe(words, folder, folder / f"cache{number}") for number in range(3))
        again = min(run_gaffe(words, folder, folder / "cache0") for _ in range(3))
        start = min(run_gaffe(["--version"], folder) for _ in range(3))
    report("rig 3000 × 4000, CPU time", first.cpu, unit="s")
    report("its memory", first.megabytes, unit="MB")
    report("the second time", again.cpu, unit="s")
    report("starting gaffe, which both include", start.cpu, unit="s")
