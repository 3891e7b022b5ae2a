"""Flocking. Between two steerings each member swims an arc, so its place is known at any time."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats, Pair, Pairs

# Heeding a fixed number keeps the cost linear however dense the crowd is.
_NEIGHBOURS = 7
# Up to so many pairs, measuring them all is quicker than building a tree.
_FEW_PAIRS = 2000


class Enclosure(NamedTuple):
    """A rectangle, or the ellipse in it. `half` is half its size, before it is turned by the unit `turn`."""

    center: Pair
    half: Pair
    turn: Pair = 1 + 0j
    is_round: bool = False


class Urges(NamedTuple):
    """`prey` and `threats` are places; each member heeds the nearest of each."""

    speed: tuple[float, float]
    wander: float
    prey: Pairs
    threats: Pairs
    pen: Enclosure


class School(NamedTuple):
    """The members at `time`. Headings are never wrapped. `traits` are five rows of lots from 0 to 1."""

    time: float
    places: Pairs
    headings: Floats
    speeds: Floats
    turn_rates: Floats
    traits: Floats
    body: float


def released(
    time: float,
    count: int,
    body: float,
    speed: tuple[float, float],
    pen: Enclosure,
    random: np.random.Generator,
) -> School:
    """Members spread evenly through the middle of a pen, headed roughly one way."""
    order = random.permutation(count)
    spiral = np.sqrt((order + 0.5) / max(count, 1)) * np.exp(
        1j * (2.39996 * order + math.tau * random.random())
    )
    places = pen.center + 0.75 * pen.turn * (spiral.real * pen.half.real + 1j * spiral.imag * pen.half.imag)
    headings = random.uniform(-math.pi, math.pi) + random.normal(0, 0.6, count)
    traits = random.random((5, count))
    return School(time, places, headings, _cruise(speed, traits), np.zeros(count), traits, body)


def swum(school: School, time: float) -> School:
    elapsed = time - school.time
    turns = school.turn_rates * elapsed
    places = school.places + school.speeds * elapsed * np.exp(1j * (school.headings + turns / 2))
    return School(time, places, school.headings + turns, *school[3:])


def steered(school: School, time: float, urges: Urges) -> School:
    """Swims on to `time`, and there chooses each member's next arc."""
    from gaffe._sim.kernels.flocks import steer

    elapsed, school = time - school.time, swum(school, time)
    places, arcs = school.places, np.array([school.speeds, school.turn_rates])
    members = places, np.exp(1j * school.headings), _cruise(urges.speed, school.traits), school.traits
    neighbours = _nearest(places, places, min(len(places), _NEIGHBOURS + 1))
    prey, threats = _nearest_of(places, urges.prey), _nearest_of(places, urges.threats)
    steer(arcs, *members, neighbours, prey, threats, *urges.pen, school.body, urges.wander, time, elapsed)
    return school._replace(speeds=arcs[0], turn_rates=arcs[1])


def _cruise(speed: tuple[float, float], traits: Floats) -> Floats:
    speeds: Floats = np.maximum(speed[0] + (speed[1] - speed[0]) * traits[0], 0)
    return speeds


def _nearest(places: Pairs, others: Pairs, count: int) -> NDArray[np.intp]:
    """For each place, the indices of so many others, nearest first."""
    if len(others) == 1 or len(places) * len(others) <= _FEW_PAIRS:
        return np.abs(places[:, None] - others).argsort(kind="stable")[:, :count].copy()
    from scipy.spatial import cKDTree

    tree = cKDTree(others.view(np.float64).reshape(-1, 2))
    return np.asarray(tree.query(places.view(np.float64).reshape(-1, 2), count)[1]).reshape(-1, count)


def _nearest_of(places: Pairs, others: Pairs) -> Pairs:
    """One for each place, unless there are none."""
    return others[_nearest(places, others, 1)[:, 0]] if len(others) else others
