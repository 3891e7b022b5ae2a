"""A puppet for the tests of motions, and ways to watch it."""

from pathlib import Path

import numpy as np
from support import STOCK, film, probe

NAMES = ["hip", "torso", "neck"] + [
    f"{side}_{part}" for side in ("left", "right") for part in ("shoulder", "elbow", "hip", "knee", "foot")
]
PLACES = f"[{', '.join(f'kid.{name}.world' for name in NAMES)}]"
ANGLES = f"[{', '.join(f'kid.{name}.angle' for name in NAMES)}]"
FEET = "[kid.left_foot.world, kid.right_foot.world]"
# From its hip to its ankle.
LEG = abs(5 + 49j)


def acting(members, own="", around="", skeleton=STOCK / "kid.yaml", more=""):
    kid = f'puppet kid(skeleton: "{skeleton.name}"{own});'
    head = f'import "gaffe:motions"; group stage({around}) {{ {kid} {more} }}'
    return film(members, head, folder=Path(skeleton).parent)


def moments(made, count):
    return [round(float(made.duration) * n / count, 4) for n in range(count)]


def watch(made, expression, count=100):
    return np.array(probe(made, expression, *moments(made, count)))


def at_end(made, expression):
    return probe(made, expression, round(float(made.duration) - 0.001, 4))
