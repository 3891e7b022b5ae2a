"""Arms and legs, with hands and feet, and what a hand may hold."""

from random import choice, gauss, randint, uniform
from typing import NamedTuple

import numpy as np
from shapes import (
    UP,
    arc,
    blob,
    chance,
    jitter,
    oval,
    path,
    pick,
    resampled,
    rounded,
    star,
    stretched,
    tube,
    turn,
    unit,
)


class Limb(NamedTuple):
    """`outline` is None for a limb that is one stroke. `side` is -1 on the picture's left."""

    spine: np.ndarray
    outline: np.ndarray | None
    tip_width: float
    side: int

    @property
    def way(self):
        return unit(self.spine[-1] - self.spine[-3])


def widths_of(width):
    """How wide a limb is along its length."""
    profile = choice(
        [(1, 1), (1, 1), (1.2, 0.7), (0.7, 1.3), (0.6, 1.2, 1.2, 0.5), (1.4, 0.9, 0.15), (1.8, 1, 0.1)]
    )
    return width * np.array(profile)


def limb(root, way, bend, length, widths, side, round_tip):
    """`bend` is in degrees at the middle, and `widths` is None for a stroke."""
    if chance(0.06):  # A stroke may start short of the body, or well within it.
        root += way * uniform(-0.1, 0.05)
    middle = root + way * length * uniform(0.44, 0.56)
    spine = path(root, middle, middle + way * turn(bend) * length / 2)
    spine = resampled(rounded(spine if chance(0.6) else resampled(spine, 7), closed=False), 11)
    if widths is None:
        return Limb(spine, None, 0, side)
    widths = widths * uniform(0.85, 1.15)
    outline = tube(spine, widths)
    if round_tip:
        cap = spine[-1] + arc(70, -70, 5) * unit(spine[-1] - spine[-2]) * widths[-1] / 2
        outline = np.concatenate([outline[:11], cap, outline[11:]])
    return Limb(spine, outline, widths[-1], side)


def draw_limb(sketch, part, fill, weight, sleeve):
    """`sleeve` is the share of its length that is clothed, and in what."""
    if part.outline is None:
        sketch.line(part.spine, fill, weight)
    else:
        sketch.shape(part.outline, fill, closed=False)
        if chance(0.06):
            for left, right in zip(part.outline[1:10:2], part.outline[-2:-11:-2], strict=True):
                sketch.line(path(left, right))
    if sleeve:
        share, cloth, width = sleeve
        sketch.shape(tube(part.spine[: round(11 * share)], [width, width * 1.1]), cloth)


def any_hand():
    return pick(
        none=7, ball=3, rays=4, sun=2.5, petals=2.5, mitten=1.5, glove=3, cross=1, scribble=0.8, lump=1.2
    )


def hand(sketch, arm, kind, size, fill):
    """Returns the place of the hand's joint."""
    wrist, way = arm.spine[-1], arm.way * turn(gauss(0, 12))
    size = max(size, arm.tip_width * 0.55) * uniform(0.85, 1.15)
    palm = wrist + way * size * 0.7
    count, fan = choice([3, 3, 4, 5, 5, 6]), uniform(35, 100)
    if kind == "none":
        return arm.spine[-2] * 0.7 + wrist * 0.3
    if kind in ("rays", "cross"):
        for finger in arc(-fan, fan, count) if kind == "rays" else arc(0, 300, choice([4, 6, 7])):
            sketch.line(
                wrist + path(0, finger * way * size * uniform(1, 1.7)), None if arm.tip_width else fill
            )
        return wrist
    if kind == "scribble":
        sketch.line(rounded(palm + path(*(jitter(size * 0.7) for _ in range(14))), closed=False), fill)
    elif kind == "lump":
        sketch.shape(
            palm + blob(choice(["cloud", "spiky", "lumpy", "box", "heart"])) * way * size * 1.2, fill
        )
    elif kind == "petals":
        for finger in arc(-fan, fan, count):
            sketch.shape(wrist + oval(1, 0.9, uniform(0.18, 0.32)) * finger * way * size * 1.1, fill)
    elif kind == "glove":
        radii = np.resize([uniform(0.5, 0.9), 1.6, 1.6], 3 * count + 1)
        fingers = np.concatenate([[-0.7 - 0.5j], arc(-fan - 15, fan + 15, len(radii)) * radii, [-0.7 + 0.5j]])
        sketch.shape(palm + rounded(fingers, choice([0, 1]), False) * way * size * 0.85, fill, closed=False)
    else:
        if kind == "mitten":
            sketch.shape(palm + oval(0.9, 0.6, 0.3) * way * turn(-70 * arm.side) * size, fill)
        for finger in arc(-fan - 30, fan + 30, count + 1) if kind == "sun" else ():
            sketch.line(palm + path(0.8, uniform(1.4, 2.2)) * finger * way * size)
        sketch.shape(oval(palm, size * uniform(0.8, 1.1), size * 0.85, way), fill)
    return wrist + way * size * 0.45


def any_foot():
    return pick(none=5, oval=6, line=3, boot=4, ball=2, toes=2, paw=1.5, block=1.2)


def foot(sketch, leg, kind, size, fill, toward):
    """`toward` is -1 if its toes point left. Returns the place of the foot's joint."""
    ankle = leg.spine[-1]
    half = leg.tip_width / 2
    size = max(size, half * 1.1) * uniform(0.85, 1.15)
    tilt = turn(toward * gauss(5, 14))

    def laid(points):
        return ankle + stretched(points, toward, 1) * tilt

    if kind == "none":
        return leg.spine[-2] * 0.6 + ankle * 0.4
    if kind == "line":
        sketch.line(laid(path(-half, half + size * 1.5)), None if half else fill, uniform(1, 1.6))
        return ankle
    if kind == "toes":
        for toe in arc(-55, 55, randint(2, 4)) * leg.way * turn(-toward * 20):
            if half:
                sketch.shape(ankle + oval(0.7, 0.8, 0.2) * toe * size, fill)
            else:
                sketch.line(ankle + path(0, toe * size * 1.2), fill)
        return ankle
    high = size * uniform(0.35, 0.75)
    if kind == "boot":
        back = max(half, size * 0.3)
        boot = path(
            -back - 0.4j * high, back - 0.4j * high, back + 0.4j * high, back + size * 1.3 + 0.6j * high
        )
        boot = np.append(boot, [back + size * 1.4 + 1.7j * high, -back + 1.7j * high])
        sketch.shape(laid(rounded(boot, choice([0, 1, 2]))), fill)
    elif kind == "block":
        sketch.shape(laid(stretched(blob("box"), size, high) + size * 0.45 + 0.9j * high), fill)
    elif kind == "ball":
        sketch.shape(laid(oval(size * uniform(0, 0.4) + 0.55j * size, size * 0.7)), fill)
    else:
        middle = size * uniform(0.1, 0.8) + 0.7j * high
        sketch.shape(laid(oval(middle, size * 1.15, high)), fill)
        for toe in arc(-20, 80, 3) if kind == "paw" else ():
            place = middle + stretched(toe, size * 1.15, high)
            sketch.shape(laid(oval(place, size * 0.28, size * 0.16, toe)), fill)
    return ankle + 0.25j * high


def held(sketch, at, side, size):
    """A sword, wand, balloon, flower or bag in a hand."""
    kind = pick(sword=3, wand=2, balloon=1.5, bag=1.5, thing=2)
    way = UP * turn(side * uniform(-5, 100 if kind == "sword" else 45))
    fill = sketch.fill()
    if kind == "sword":
        sketch.shape(at + path(-0.15 - 0.05j, 0.8 - 0.06j, 1, 0.8 + 0.06j, -0.15 + 0.05j) * way * size, fill)
        sketch.line(at + path(0.15 - 0.16j, 0.15 + 0.16j) * way * size, weight=1.5)
    elif kind in ("wand", "balloon"):
        sketch.line(at + path(-0.1, 1) * way * size)
        top = choice([star(5, 0.45), blob("cloud")]) * 0.18 if kind == "wand" else oval(0, 0.24, 0.3)
        sketch.shape(at + way * size + top * size, fill)
    else:
        middle = at + size * (0.33j if kind == "bag" else way * 0.22)
        sketch.line(path(middle - size * 0.12, at, middle + size * 0.12))
        sketch.shape(middle + blob(choice(["box", "round", "lumpy", "wedge"])) * size * 0.2, fill)
