"""Gives new particles their first state."""

from __future__ import annotations

import math

from gaffe._jit.kernels import Numbers, OutputTable, Pair, Pairs, Range, Table, kernel, routine


@kernel
def start_particles(
    particles: OutputTable,
    times: Numbers,
    places: Pairs,
    randoms: Table,
    across: Pair,
    down: Pair,
    life: Range,
    speed: Range,
    direction: Range,
    spread: float,
    spin: Range,
    style: int,
) -> None:
    """Fills the last columns of `particles`, whose rows are those of a swarm. Each has eight `randoms`."""
    scale, first = math.sqrt(abs((across.conjugate() * down).imag)), particles.shape[1] - len(times)
    for each in range(len(times)):
        time, place, column = times[each], places[each], first + each
        angle = _within(direction, randoms[2, each]) + spread * (randoms[3, each] - 0.5)
        velocity = _within(speed, randoms[1, each]) * (across * math.cos(angle) + down * math.sin(angle))
        flight = place.real, place.imag, velocity.real, velocity.imag, time
        span = time, time + _within(life, randoms[0, each])
        looks = _within(spin, randoms[4, each]), float(style), scale
        for row, value in enumerate(
            flight + span + looks + (randoms[5, each], randoms[6, each], randoms[7, each])
        ):
            particles[row, column] = value


@routine
def _within(limits: Range, random: float) -> float:
    return limits[0] + (limits[1] - limits[0]) * random
