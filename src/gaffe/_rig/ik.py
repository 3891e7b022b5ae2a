"""Inverse kinematics in the plane, with no memory: the same pose and target give the same answer.

A chain starts at the origin. It is first bent until its tip is as far away as the target, then aimed.
`bends[0]` is the direction of the first bone, and each later one is a bone's turn from the one before.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from itertools import accumulate

from gaffe._base.geometry import Pair, angle_of

Limits = tuple[float, float]
FREE: Limits = (-math.inf, math.inf)

# As a share of a chain's length: a target nearer than this to its root has no direction.
_ON_THE_ROOT = 1e-7
_CURL_STEP_RAD, _MOST_CURL_STEPS = 0.1, 3000
_HALVINGS = 36
_SWEEP_RAD = 0.5


def within(angle: float, limits: Limits) -> float:
    return min(max(angle, limits[0]), limits[1])


def nearest_turn(angle: float, near: float) -> float:
    """The same direction, within half a turn of `near`."""
    return near + math.remainder(angle - near, math.tau)


def tip_of(lengths: Sequence[float], bends: Sequence[float]) -> Pair:
    return sum(map(cmath.rect, lengths, accumulate(bends)), 0j)


def side_of(bends: Sequence[float], limits: Sequence[Limits]) -> int:
    """The way a chain is bent: 1 clockwise, -1 the other way, 0 both.

    Limits that leave far more room on one side decide, since a limb is seldom drawn quite straight.
    """
    clockwise = sum(within(high, (0, math.pi)) for _, high in limits[1:])
    counter = sum(within(-low, (0, math.pi)) for low, _ in limits[1:])
    if max(clockwise, counter) > 2 * min(clockwise, counter):
        return 1 if clockwise > counter else -1
    sides = {1 if bend > 0 else -1 for bend in bends[1:] if abs(bend) > 1e-6}
    return sum(sides) if sides else 1


def solve(
    lengths: Sequence[float], bends: Sequence[float], limits: Sequence[Limits], target: Pair, side: int
) -> list[float]:
    """The bends that bring the tip to the target, or as near as they can. Lengths are above 0.

    They stay within `limits`, and on `side` (see `side_of`) where those allow. A target out of reach gives
    a straight chain, and one on the root a folded chain whose first bone keeps its direction.
    """
    sides = [side] * len(bends)
    if not side and limits[0] != FREE:
        # A limit may leave the outer bones to reach by themselves, and then none must snap through straight.
        sides = [1 if bend > 0 else -1 for bend in bends]
    ranges = [limits[0], *map(_range, sides[1:], limits[1:])]
    return _solve(lengths, list(map(within, bends, ranges)), ranges, target)


def _range(side: int, limits: Limits) -> Limits:
    low, high = sorted((0.0, side * math.pi)) if side else (-math.tau, math.tau)
    return within(low, limits), within(high, limits)


def _solve(lengths: Sequence[float], bends: list[float], ranges: list[Limits], target: Pair) -> list[float]:
    bends = _spanning(lengths, bends, ranges, abs(target))
    tip, aim = tip_of(lengths, bends), bends[0]
    if min(abs(target), abs(tip)) > _ON_THE_ROOT * sum(lengths):
        aim += angle_of(target / tip)
    if ranges[0] != FREE:
        aim = nearest_turn(aim, sum(ranges[0]) / 2)
    first = _limited(aim, ranges[0])
    if first == aim or len(lengths) == 1:
        return [first, *bends[1:]]
    # The first bone is at a limit, so the others do what they can from its end.
    return [first, *_solve(lengths[1:], bends[1:], ranges[1:], target * cmath.rect(1, -first) - lengths[0])]


def _limited(aim: float, limits: Limits) -> float:
    """Straight behind, both limits are equally near; so around there it sweeps from one to the other."""
    held = within(aim, limits)
    if held == aim:
        return aim
    middle = sum(limits) / 2
    sweep = min(_SWEEP_RAD, math.pi - abs(held - middle))
    return middle + (held - middle) * min(1.0, (math.pi - abs(aim - middle)) / sweep)


def _spanning(lengths: Sequence[float], bends: list[float], ranges: list[Limits], span: float) -> list[float]:
    """Bends all but the first, so that the tip lies `span` from the root."""
    if len(lengths) == 1:
        return bends
    if len(lengths) == 2:
        upper, lower = lengths
        # The law of cosines.
        bend = math.acos(within((span * span - upper**2 - lower**2) / (2 * upper * lower), (-1, 1)))
        return [bends[0], within(math.copysign(bend, _leaning(bends[1], ranges[1])), ranges[1])]
    if span < abs(tip_of(lengths, bends)):
        return _curled(lengths, bends, ranges, span)
    straight = [bends[0], *(within(0.0, each) for each in ranges[1:])]
    return straight if span >= abs(tip_of(lengths, straight)) else _between(lengths, bends, straight, span)


def _leaning(bend: float, limits: Limits) -> float:
    """A number whose sign is the way in which a joint bends further."""
    return bend or sum(limits) or 1.0


def _curled(lengths: Sequence[float], bends: list[float], ranges: list[Limits], span: float) -> list[float]:
    """Shortens the chain by the least bending at each step.

    The steps do not depend on `span`, which only says where to stop, so the answer moves smoothly with it.
    """
    # A straight chain has no steepest way down until it is nudged.
    nudged = (
        within(bend + math.copysign(1e-7, _leaning(bend, each)), each)
        for bend, each in zip(bends[1:], ranges[1:], strict=True)
    )
    bends, step = [bends[0], *nudged], _CURL_STEP_RAD
    for _ in range(_MOST_CURL_STEPS):
        now, slopes = abs(tip_of(lengths, bends)), _slopes(lengths, bends, ranges)
        # Outer joints give a little more, or an even S would fold flat and stick there.
        slopes = [slope * (1 + 0.3 * number / len(slopes)) for number, slope in enumerate(slopes)]
        steepness = math.hypot(*slopes)
        if not steepness or step < 1e-6 or now < _ON_THE_ROOT * sum(lengths):
            break
        # No step goes more than half way to the root, so that none passes it.
        rate = min(step, now / steepness / 2) / steepness
        moved = [within(b - rate * slope, each) for b, slope, each in zip(bends, slopes, ranges, strict=True)]
        then = abs(tip_of(lengths, moved))
        if then <= span:
            return _between(lengths, moved, bends, span)
        bends, step = (moved, min(step * 1.2, _CURL_STEP_RAD)) if then < now else (bends, step / 2)
    return bends


def _slopes(lengths: Sequence[float], bends: list[float], ranges: list[Limits]) -> list[float]:
    """How fast the span grows with each bend; 0 where a limit bars the way down."""
    places = list(accumulate(map(cmath.rect, lengths, accumulate(bends))))
    outwards, slopes = cmath.rect(1, angle_of(places[-1])), [0.0]
    for place, bend, (low, high) in zip(places[:-1], bends[1:], ranges[1:], strict=True):
        slope = (place / outwards).imag
        slopes.append(0.0 if bend == (low if slope > 0 else high) else slope)
    return slopes


def _between(lengths: Sequence[float], short: list[float], long: list[float], span: float) -> list[float]:
    """The in-between of two poses that has the span."""
    for _ in range(_HALVINGS):
        middle = [(a + b) / 2 for a, b in zip(short, long, strict=True)]
        short, long = (middle, long) if abs(tip_of(lengths, middle)) < span else (short, middle)
    return short
