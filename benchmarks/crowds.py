"""Particles, flocks, rope and cloth as they play: ticks, display list and pixels, all on one thread."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import count
from pathlib import Path

import gaffe
from benchmarks.timing import best_ms, report
from gaffe._display.items import DisplayList
from gaffe._display.reel import Lens
from gaffe._raster import draw

_FLAG = Path(__file__).parent.parent / "examples" / "flag"
_FISH = 'actor fish(length) { ellipse body((length, length / 3), fill: "gold"); }'
_SPRAY = "at: (960, 540), rate: 5000, life: 2s, speed: 40..260, gravity: 20, opacity: [1, 0.3]"


def run() -> None:
    for task, particle in {
        "discs of 6 px": 'circle(3, fill: "teal")',
        "sparks of 4 to 16 px, added": 'circle(8, fill: radial(["gold", "none"])), size: [16, 4], blend: add',
        "turning pictures of 16 px": '"flag.svg", size: 16, spin: -3..3',
    }.items():
        _report(f"10,000 {task}", f"emitter spray({particle}, {_SPRAY});", (1920, 1080), 30)
    pond = """
        flock fry(fish(16), count: 36, flee: pike);
        flock carp(fish(30), count: 12, wander: 0.8);
        flock pike(fish(60), count: 2, chase: fry);"""
    _report("50 fish in three flocks", _FISH + pond, (800, 500), 60)
    for members in (200, 600, 2000):
        _report(
            f"a flock of {members:,}", f"{_FISH} flock fry(fish(12), count: {members});", (1920, 1080), 60
        )
    _report("a rope", "rope line(from: (100, 100), length: 300, wind: 300);", (800, 500), 60)
    _report("a flag", 'cloth flag("flag.svg", pins: [(50, 50), (50, 280)], wind: 400);', (800, 500), 60)


def _report(task: str, nodes: str, size: tuple[int, int], fps: int) -> None:
    """Times runs of six frames, so that each holds its share of the flocks' steering."""
    play = _player(nodes, size, fps)
    display_list = play()
    staging, drawing = best_ms(lambda: [play() for _ in range(6)], lambda: draw(display_list), rounds=8)
    report(f"{task}: stage", staging / 6)
    report(f"{task}: pixels", drawing)


def _player(nodes: str, size: tuple[int, int], fps: int) -> Callable[[], DisplayList]:
    film = gaffe.loads(f'{nodes} anime("crowd", {size[0]}, {size[1]}) {{ nop(60s); }}', _FLAG)
    reel, lens, frames = film._production.reel, Lens(size), count(2 * fps)
    return lambda: reel.display_list(Fraction(next(frames), fps), lens)
