"""Posing 50 puppets that are all in the middle of a cross-fade between two states."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import gaffe
from benchmarks.timing import best_ms, report
from gaffe._display.reel import Lens

STOCK = Path(__file__).parents[1] / "docs" / "stock"
SIZE, FRAMES = (1920, 1080), 60
# Each cross-fade ends as the next begins, so two states of every puppet run in every frame.
CROWD = """import "gaffe:motions";
for i in 0..50 {{
  puppet kid({picture} skeleton: "kid.yaml", at: (100 + mod(i, 10) * 60, 200 + floor(i / 10) * 200)) {{
    state first(mix: 1s) {{ {first} }}
    state second(mix: 1s) {{ {second} }}
  }}
}}
anime("crowd", 1920, 1080) {{
  for each in kid {{ pipe(times: forever) {{ go(each.second); nop(1s); go(each.first); nop(1s); }} }}
  nop(600s);
}}"""
LIMBS = [f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "elbow", "hip", "knee")]
STATES = {
    "a walk and a run": ("walk(kid, halt: false);", "run(kid, halt: false);"),
    "eight joints turned by the script": tuple(
        f"loop({seconds}s, ease: in_out) {{ {' '.join(f'rotate({joint}, {angle}deg);' for joint in LIMBS)} }}"
        for seconds, angle in ((1.2, 20), (0.8, -30))
    ),
}


def _posing(first: str, second: str, picture: str) -> Callable[[], None]:
    reel = gaffe.loads(CROWD.format(first=first, second=second, picture=picture), STOCK)._production.reel
    frames = itertools.count()

    def pose_a_second() -> None:
        for _ in range(FRAMES):
            reel.display_list(Fraction(next(frames), FRAMES), Lens(SIZE))

    pose_a_second()
    return pose_a_second


def run() -> None:
    for name, (first, second) in STATES.items():
        joints, skins = best_ms(_posing(first, second, ""), _posing(first, second, '"kid.svg",'), rounds=3)
        report(name, joints / FRAMES, ("a frame of 60 a second", 1000 / FRAMES))
        report("  and bending their pictures", skins / FRAMES)
