"""The cel cache's hit rate and gain, and what it costs where it cannot help."""

from __future__ import annotations

import tempfile
import time
from fractions import Fraction
from pathlib import Path

import gaffe
from benchmarks.scenes import write_sprite
from gaffe._base.cel_cache import CELS, DEFAULT_MEGABYTES
from gaffe._display.reel import Lens
from gaffe._raster import draw, load_all_kernels

SIZE = 800, 500
FRAMES = 3600
# Its angle never quite recurs.
SPINNING = 'sprite cel("sprite.png", at: (400, 250), angle: time / 1s * 4, shadow: (8, 8));'
CASES = (
    ("spinning, with a shadow", SPINNING, 0),
    ("spinning, with a shadow", SPINNING, 1),
    ("spinning, with a shadow", SPINNING, 5),
    ("spinning, plain", SPINNING.replace(", shadow: (8, 8)", ""), 5),
    ("still, with a shadow", SPINNING.replace("time / 1s * 4", "1"), 0),
)


def _play(nodes: str, degrees: float, megabytes: float, folder: Path) -> tuple[float, float]:
    """CPU milliseconds to draw a frame, and the hit rate, over a minute at 60 frames a second."""
    settings = f"cels.budget = {megabytes}; cels.tolerance = {degrees}deg;"
    reel = gaffe.loads(
        f'{settings} {nodes} anime("cel", {SIZE[0]}, {SIZE[1]}) {{ nop(60s); }}', folder
    )._production.reel
    display_lists = [reel.display_list(Fraction(frame, 60), Lens(SIZE)) for frame in range(FRAMES)]
    hits, started = CELS.hits, time.thread_time()
    for display_list in display_lists:
        draw(display_list)
    return (time.thread_time() - started) * 1000 / FRAMES, (CELS.hits - hits) / FRAMES


def run() -> None:
    load_all_kernels()
    # Once glibc has freed a large block it stops handing pages back, which would slow only the first cases.
    bytearray(30_000_000)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_sprite(folder, 256)
        for task, nodes, degrees in CASES:
            without, _ = _play(nodes, degrees, 0, folder)
            kept, rate = _play(nodes, degrees, DEFAULT_MEGABYTES, folder)
            print(
                f"  {f'{task}, tolerance {degrees}°':<44}{kept:8.2f} ms   budget 0 {without:.2f} ms: "
                f"{without / kept:.1f} times as fast, {rate:.0%} hits, {CELS.held / 1e6:.0f} MB"
            )
