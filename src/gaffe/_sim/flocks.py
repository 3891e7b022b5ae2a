"""Flocking. Between two steerings each member swims an arc, so its place is known at any time."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats, Pair
from gaffe._sim.particles import Pairs

# Heeding a fixed number keeps the cost linear however dense the crowd is.
_NEIGHBOURS = 7
# In body lengths: how far a member sees its fellows, how near it lets them come, and where it takes fright.
_SIGHT, _ROOM, _FRIGHT = 6.0, 1.25, 4.0
# In seconds: how soon a member takes up a new rate of turn, and a new speed, and may reach a fence.
_TURN_LAG, _SPEED_LAG, _BRAKING = 0.12, 0.25, 0.12
_TINY = 1e-9


class Pen(NamedTuple):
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
    pen: Pen


@dataclass(frozen=True)
class School:
    """The members at `time`. Headings are never wrapped. `traits` are five rows of lots from 0 to 1."""

    time: float
    places: Pairs
    headings: Floats
    speeds: Floats
    turn_rates: Floats
    traits: Floats
    body: float


def released(
    time: float, count: int, body: float, speed: tuple[float, float], pen: Pen, random: np.random.Generator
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
    return replace(school, time=time, places=places, headings=school.headings + turns)


def steered(school: School, time: float, urges: Urges) -> School:
    """Swims on to `time`, and there chooses each member's next arc."""
    elapsed, school = time - school.time, swum(school, time)
    places, body, traits, forward = school.places, school.body, school.traits, np.exp(1j * school.headings)
    cruise, room = _cruise(urges.speed, traits), min(urges.pen.half.real, urges.pen.half.imag) + _TINY
    quickest_turn = np.clip(np.maximum(np.minimum(cruise / (0.6 * body), 6), cruise / (0.3 * room)), 2, 12)
    radius = cruise / quickest_turn
    margin = np.minimum(1.5 * radius + body / 2, 0.7 * room)
    gaps, normals = _fences(places, urges.pen)
    gaps -= min(body / 2, room / 3)
    inward = (normals * np.clip(1 - gaps / margin, 0, 1) ** 1.5).sum(axis=0)

    along, together, apart = _fellows(places, forward, body)
    sociable = 1 - urges.wander**2
    whim = _wave(time, traits[1], traits[2], 0.5) + _wave(time, traits[3], traits[4], 1.1) / 2
    wish = forward * (1 + 0.7j * urges.wander * whim) + sociable * (1.2 * along + 0.55 * together)
    haste = 1 + 0.1 * _wave(time, traits[4], traits[1], 1.5)
    haste += 0.25 * np.clip(((sociable * together + apart) / forward).real, -1, 1)
    if len(urges.prey):
        way = _to_nearest(places, urges.prey)
        wish += 2.5 * way / (np.abs(way) + body / 4)
        # A hunter slows rather than circle its prey, and follows it up to the fence.
        haste *= np.clip(np.abs(way) / (3 * radius * np.abs(np.angle(way / forward)) + _TINY), 0.3, 1)
        inward *= np.where(gaps.min(axis=0) > 0, np.minimum(np.abs(way) / (4 * margin), 1), 1)
    if len(urges.threats):
        way = _to_nearest(places, urges.threats)
        fright = np.clip(2 - 2 * np.abs(way) / (_FRIGHT * body + cruise / 2), 0, 1)
        wish -= 5 * fright * _unit(way)
        haste += 0.6 * fright
    wish = wish / np.maximum(np.abs(wish) / 2.5, 1) + 2.2 * apart
    # The fence takes away only the wish to cross it, so a cornered member escapes along it.
    crossing = np.minimum((wish * _unit(inward).conj()).real, 0) * np.minimum(2 * np.abs(inward), 1)
    wish += 2.5 * inward - crossing * _unit(inward)

    error = np.angle(wish / forward)
    # With its goal behind it, a member keeps to the side that it has chosen.
    error = np.where((np.abs(error) > 2.4) & (error * school.turn_rates < 0), -error, error)
    rates = quickest_turn * np.tanh(error * np.minimum(np.abs(wish), 1)) * (cruise > 0)
    speeds = cruise * haste + (school.speeds - cruise * haste) * math.exp(-elapsed / _SPEED_LAG)
    closing = np.maximum(-(normals / forward).real, _TINY**2)
    safe = (np.maximum(gaps + body / 4, _TINY) / (closing * _BRAKING)).min(axis=0)
    return replace(
        school,
        turn_rates=rates + (school.turn_rates - rates) * math.exp(-elapsed / _TURN_LAG),
        speeds=np.minimum(speeds, safe),
    )


def _cruise(speed: tuple[float, float], traits: Floats) -> Floats:
    speeds: Floats = np.maximum(speed[0] + (speed[1] - speed[0]) * traits[0], 0)
    return speeds


def _wave(time: float, pace: Floats, phase: Floats, rate: float) -> Floats:
    return np.sin(time * rate * (1 + pace) + math.tau * phase)


def _unit(ways: Pairs) -> Pairs:
    return ways / (np.abs(ways) + _TINY)


def _nearest(places: Pairs, others: Pairs, count: int) -> tuple[Floats, NDArray[np.intp]]:
    """For each place, the distances and indices of so many others, nearest first."""
    from scipy.spatial import cKDTree

    tree = cKDTree(others.view(np.float64).reshape(-1, 2))
    distances, indices = tree.query(places.view(np.float64).reshape(-1, 2), count)
    return distances.reshape(-1, count), indices.reshape(-1, count)


def _to_nearest(places: Pairs, others: Pairs) -> Pairs:
    return others[_nearest(places, others, 1)[1][:, 0] if len(others) > 1 else [0]] - places


def _fellows(places: Pairs, forward: Pairs, body: float) -> tuple[Pairs, Pairs, Pairs]:
    """The pulls to swim with the neighbours, to join them, and to keep clear of them."""
    distances, indices = _nearest(places, places, min(len(places), _NEIGHBOURS + 1))
    distances, indices = distances[:, 1:], indices[:, 1:]
    ways = _unit(places[indices] - places[:, None])
    # Far ones count a little, so that a stray finds its way back.
    weights = 1 / (1 + (distances / (_SIGHT * body)) ** 4)
    weights /= weights.sum(axis=1, keepdims=True) + 0.05
    crowding = np.maximum(1 - distances / (_ROOM * body), 0)
    longing = np.minimum(distances / (2 * _ROOM * body), 1.5)
    return (
        (weights * forward[indices]).sum(axis=1),
        (weights * longing * ways).sum(axis=1),
        -(crowding * (1 + crowding) * ways).sum(axis=1),
    )


def _fences(places: Pairs, pen: Pen) -> tuple[Floats, Pairs]:
    """For each fence in reach a row: about how far inside it the places are, and the unit way further in."""
    own, width, height = (places - pen.center) / pen.turn, pen.half.real + _TINY, pen.half.imag + _TINY
    if not pen.is_round:
        gaps = np.array([width - np.abs(own.real), height - np.abs(own.imag)])
        return gaps, -pen.turn * np.array([np.sign(own.real), 1j * np.sign(own.imag)])
    own = np.where(own == 0, _TINY, own)
    reach = np.hypot(own.real / width, own.imag / height)
    slope = (own.real / width**2 + 1j * own.imag / height**2) / reach
    return ((1 - reach) / np.abs(slope))[None], (-pen.turn * slope / np.abs(slope))[None]
