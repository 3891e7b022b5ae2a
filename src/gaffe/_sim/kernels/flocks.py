"""Chooses the next arc of each member of a flock."""

from __future__ import annotations

import math

from gaffe._jit.kernels import IndexTable, Numbers, OutputTable, Pair, Pairs, Table, kernel, routine

# In body lengths: how far a member sees others, how near it lets them come, and where it takes fright.
_SIGHT, _ROOM, _FRIGHT = 6.0, 1.25, 4.0
# In seconds: how soon a member takes up a new rate of turn, and a new speed, and may reach a fence.
_TURN_LAG, _SPEED_LAG, _BRAKING = 0.12, 0.25, 0.12
_TINY = 1e-9


@kernel
def steer(
    arcs: OutputTable,
    places: Pairs,
    forwards: Pairs,
    cruises: Numbers,
    traits: Table,
    neighbours: IndexTable,
    prey: Pairs,
    threats: Pairs,
    center: Pair,
    half: Pair,
    turn: Pair,
    is_round: bool,
    body: float,
    wander: float,
    time: float,
    elapsed: float,
) -> None:
    """`arcs` is a row of speeds and one of rates of turn. `prey` and `threats` are empty, or one for each."""
    room, sociable = min(half.real, half.imag) + _TINY, 1 - wander**2
    for member in range(len(places)):
        place, forward, cruise = places[member], forwards[member], cruises[member]
        back = forward.conjugate()
        quickest_turn = _clip(max(min(cruise / (0.6 * body), 6.0), cruise / (0.3 * room)), 2.0, 12.0)
        radius = cruise / quickest_turn
        margin = min(1.5 * radius + body / 2, 0.7 * room)
        inward, least_gap, safe = 0j, math.inf, math.inf
        for fence in range(1 if is_round else 2):
            gap, normal = _fence((place - center) * turn.conjugate(), half, is_round, fence)
            gap, normal = gap - min(body / 2, room / 3), normal * turn
            inward += normal * _clip(1 - gap / margin, 0.0, 1.0) ** 1.5
            closing = max(-(normal * back).real, _TINY**2)
            least_gap, safe = (
                min(least_gap, gap),
                min(safe, max(gap + body / 4, _TINY) / (closing * _BRAKING)),
            )

        along, together, apart = _neighbour_pulls(member, places, forwards, neighbours, body)
        a, b, c, d = traits[1, member], traits[2, member], traits[3, member], traits[4, member]
        drift = _wave(time, a, b, 0.5) + _wave(time, c, d, 1.1) / 2
        desire = forward * (1 + 0.7j * wander * drift) + sociable * (1.2 * along + 0.55 * together)
        speed_factor = 1 + 0.1 * _wave(time, d, a, 1.5)
        speed_factor += 0.25 * _clip(((sociable * together + apart) * back).real, -1.0, 1.0)
        if len(prey):
            way = prey[member] - place
            desire += way * (2.5 / (abs(way) + body / 4))
            # A hunter slows rather than circle its prey, and follows it up to the fence.
            speed_factor *= _clip(abs(way) / (3 * radius * abs(_angle(way * back)) + _TINY), 0.3, 1.0)
            inward *= min(abs(way) / (4 * margin), 1.0) if least_gap > 0 else 1.0
        if len(threats):
            way = threats[member] - place
            fright = _clip(2 - 2 * abs(way) / (_FRIGHT * body + cruise / 2), 0.0, 1.0)
            desire -= 5 * fright * _unit(way)
            speed_factor += 0.6 * fright
        desire = desire * (1 / max(abs(desire) / 2.5, 1.0)) + 2.2 * apart
        # The fence takes away only the desire to cross it, so a cornered member escapes along it.
        crossing = min((desire * _unit(inward).conjugate()).real, 0.0) * min(2 * abs(inward), 1.0)
        desire += 2.5 * inward - crossing * _unit(inward)

        error, speed, turn_rate = _angle(desire * back), arcs[0, member], arcs[1, member]
        # With its goal behind it, a member keeps to the side that it has chosen.
        if abs(error) > 2.4 and error * turn_rate < 0:
            error = -error
        rate = quickest_turn * math.tanh(error * min(abs(desire), 1.0)) if cruise > 0 else 0.0
        arcs[0, member] = min(_eased(speed, cruise * speed_factor, elapsed / _SPEED_LAG), safe)
        arcs[1, member] = _eased(turn_rate, rate, elapsed / _TURN_LAG)


@routine
def _neighbour_pulls(
    member: int, places: Pairs, forwards: Pairs, neighbours: IndexTable, body: float
) -> tuple[complex, complex, complex]:
    """The pulls to swim with the neighbours, to join them, and to keep clear of them. The first is itself."""
    along = together = apart = 0j
    weights = 0.05
    for rank in range(1, neighbours.shape[1]):
        other = neighbours[member, rank]
        way = places[other] - places[member]
        distance, way = abs(way), _unit(way)
        # Far ones count a little, so that a stray finds its way back.
        weight = 1 / (1 + (distance / (_SIGHT * body)) ** 4)
        crowding = max(1 - distance / (_ROOM * body), 0.0)
        weights += weight
        along += weight * forwards[other]
        together += weight * min(distance / (2 * _ROOM * body), 1.5) * way
        apart -= crowding * (1 + crowding) * way
    return along * (1 / weights), together * (1 / weights), apart


@routine
def _fence(place: complex, half: complex, is_round: bool, number: int) -> tuple[float, complex]:
    """About how far inside a fence it is, and the unit way further in. A rectangle has two in reach."""
    x, y, width, height = place.real, place.imag, half.real + _TINY, half.imag + _TINY
    if not is_round:
        return (height - abs(y), complex(0, -_sign(y))) if number else (width - abs(x), complex(-_sign(x), 0))
    x = x if place else _TINY
    reach = math.hypot(x / width, y / height)
    slope = complex(x / width**2 / reach, y / height**2 / reach)
    return (1 - reach) / abs(slope), slope * (-1 / abs(slope))


@routine
def _sign(value: float) -> float:
    return math.copysign(1.0, value) if value else 0.0


@routine
def _clip(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


@routine
def _eased(old: float, new: float, lags: float) -> float:
    return new + (old - new) * math.exp(-lags)


@routine
def _wave(time: float, pace: float, phase: float, rate: float) -> float:
    return math.sin(time * rate * (1 + pace) + math.tau * phase)


@routine
def _angle(way: complex) -> float:
    return math.atan2(way.imag, way.real)


@routine
def _unit(way: complex) -> complex:
    return way * (1 / (abs(way) + _TINY))
