"""Timing and reporting for all benchmarks."""

from __future__ import annotations

import os
import platform
import re
import time
from collections.abc import Callable
from pathlib import Path


def best_ms(*jobs: Callable[[], object], rounds: int = 15) -> list[float]:
    """Each job's least CPU time on this thread. Jobs take turns, so that other load slows all alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for index, job in enumerate(jobs):
            start = time.thread_time()
            job()
            best[index] = min(best[index], (time.thread_time() - start) * 1000)
    return best


def report(task: str, ours: float, peer: tuple[str, float] | None = None, unit: str = "ms") -> None:
    """Prints one row, with the peer's name and time if there is one."""
    beside = f"   {peer[0]} {peer[1]:.2f} {unit}: {peer[1] / ours:.1f} times as fast" if peer else ""
    print(f"  {task:<44}{ours:8.2f} {unit}{beside}")


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = model[1] if model else platform.processor() or platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"
