"""Gives new particles their first state."""

from __future__ import annotations

import math

from gaffe._jit.kernels import Numbers, Table, kernel, routine
from gaffe._sim.kernels.arguments import Output, Pair, Pairs, Range


@kernel
def bear(
    born: Output,
    times: Numbers,
    places: Pairs,
    lots: Table,
    across: Pair,
    down: Pair,
    life: Range,
    speed: Range,
    direction: Range,
    spread: float,
    spin: Range,
    style: int,
) -> None:
    """Fills the last columns of `born`, whose rows are those of a swarm. Each has eight `lots`."""
    scale, first = math.sqrt(abs((across.conjugate() * down).imag)), born.shape[1] - len(times)
    for each in range(len(times)):
        time, place, column = times[each], places[each], first + each
        angle = _within(direction, lots[2, each]) + spread * (lots[3, each] - 0.5)
        velocity = _within(speed, lots[1, each]) * (across * math.cos(angle) + down * math.sin(angle))
        flight = place.real, place.imag, velocity.real, velocity.imag, time
        span = time, time + _within(life, lots[0, each])
        looks = _within(spin, lots[4, each]), float(style), scale
        for row, value in enumerate(flight + span + looks + (lots[5, each], lots[6, each], lots[7, each])):
            born[row, column] = value


@routine
def _within(limits: Range, lot: float) -> float:
    return limits[0] + (limits[1] - limits[0]) * lot
