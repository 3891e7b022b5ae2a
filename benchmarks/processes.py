"""What a whole process costs."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
# Linux counts a parent's memory as its child's, so a small process stands between.
_BETWEEN = """import os, sys, time
started = time.perf_counter()
_, status, used = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(bool(status))"""


class Cost(NamedTuple):
    clock: float
    cpu: float
    megabytes: float = 0.0


def run_gaffe(words: list[str | Path], folder: Path, cache: Path | None = None) -> Cost:
    return run_process([sys.executable, "-m", "gaffe", *words], folder, cache)


def run_process(words: list[str | Path], folder: Path, cache: Path | None = None) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment["PYTHONPATH"] = os.pathsep.join([str(ROOT), environment.get("PYTHONPATH", "")])
    environment |= {"GAFFE_CACHE": str(cache)} if cache else {}
    said = subprocess.check_output(
        [sys.executable, "-c", _BETWEEN, *words], cwd=folder, env=environment, text=True
    )
    return Cost(*map(float, said.split()[-3:]))
