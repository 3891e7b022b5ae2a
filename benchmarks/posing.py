"""What it costs to pose moving nodes beside drawing them, and how cost grows with nodes and length."""

from __future__ import annotations

import itertools
import tempfile
import time
import tracemalloc
from fractions import Fraction
from pathlib import Path

import gaffe
from benchmarks.scenes import SIZE, write_sprite
from benchmarks.timing import best_ms, report
from gaffe._display.reel import Lens
from gaffe._raster import draw

BOUND = """for i in 0..{count} {{
  sprite s("sprite.png", x: random(0, 1920) + 90 * sin(time / 1s + i), angle: time / 1s + i,
           y: random(0, 1080) + 90 * cos(time / 1s + i));
}}
anime("bound", 1920, 1080) {{ nop({seconds}s); }}"""
OPERATED = """for i in 0..{count} {{ sprite s("sprite.png", at: (random(0, 1920), random(0, 1080))); }}
anime("operated", 1920, 1080) {{
  for each in s {{
    loop(random(3s, 5s), times: forever, ease: in_out) {{ move(each, 90, 60); rotate(each, 2); }}
  }}
  nop({seconds}s);
}}"""


def _pose_and_draw(text: str, folder: Path) -> tuple[float, float]:
    reel, frames = gaffe.loads(text, folder)._production.reel, itertools.count()

    def pose_a_second() -> None:
        for _ in range(24):
            reel.display_list(Fraction(next(frames), 24), Lens(SIZE))

    display_list = reel.display_list(Fraction(0), Lens(SIZE))
    posing, drawing = best_ms(pose_a_second, lambda: draw(display_list))
    return posing / 24, drawing


def _whole_run(count: int, seconds: int, folder: Path) -> float:
    """Seconds to compile a film and pose all its frames."""
    started = time.process_time()
    reel = gaffe.loads(OPERATED.format(count=count, seconds=seconds), folder)._production.reel
    for frame in range(seconds * 24):
        reel.display_list(Fraction(frame, 24), Lens(SIZE))
    return time.process_time() - started


def _peak_kilobytes(seconds: int, folder: Path) -> float:
    tracemalloc.start()
    _whole_run(20, seconds, folder)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1000


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for side in (128, 64):
            write_sprite(folder, side)
            for how, text in (("bindings", BOUND), ("operations", OPERATED)):
                posing, drawing = _pose_and_draw(text.format(count=1000, seconds=600), folder)
                report(f"posing 1,000 sprites of {side} px, by {how}", posing, ("drawing them", drawing))
        base = _whole_run(200, 10, folder)
        print(f"  ten times the nodes: {_whole_run(2000, 10, folder) / base:.1f} times the time")
        print(f"  ten times the length: {_whole_run(200, 100, folder) / base:.1f} times the time")
        for seconds in (10, 100, 300):
            print(f"  peak memory for {seconds} s: {_peak_kilobytes(seconds, folder):.0f} kB")
