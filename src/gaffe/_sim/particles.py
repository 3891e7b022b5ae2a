"""Particles. Their flight has a closed form, so only births, deaths and changes of force cost anything."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats, Pair, Pairs

# The least and the greatest of a random range.
Range = tuple[float, float]

# Curves are sampled at these shares of a life, which meet every key of up to seven.
AGES = np.linspace(0, 1, 61)
_ROUNDING = 1e-9
# A particle was at X, Y with that velocity at the time SINCE. A LOT picks its place within a range.
_X, _Y, _VX, _VY, _SINCE, _BORN, _DIES, _SPIN, _STYLE, _SCALE, _SIZE_LOT, _OPACITY_LOT, _DRAG_LOT = range(13)


class Nozzle(NamedTuple):
    """What a particle is born with. `across` and `down` are the emitter's axes in the world.

    `style` has a row for each of AGES: the least and the greatest size, then a premultiplied tint.
    """

    place: Pair
    across: Pair
    down: Pair
    life: Range
    speed: Range
    direction: Range
    spread: float
    spin: Range
    style: Floats


class Swarm(NamedTuple):
    """A column for each particle, oldest first. Particles born alike share one of the `styles`."""

    table: Floats = np.empty((_DRAG_LOT + 1, 0))
    styles: tuple[Floats, ...] = ()
    gravity: Pair = 0j
    drag: Range = (0.0, 0.0)


class Sighting(NamedTuple):
    places: Pairs
    angles: Floats
    sizes: Floats
    tints: Floats


def _within(limits: Range | Floats, lots: Floats) -> Floats:
    drawn: Floats = limits[0] + (limits[1] - limits[0]) * lots
    return drawn


def _is_alive(table: Floats, time: float) -> NDArray[np.bool_]:
    alive: NDArray[np.bool_] = table[_DIES] > time + _ROUNDING
    return alive


def count(swarm: Swarm, time: float) -> int:
    return int(np.count_nonzero(_is_alive(swarm.table, time)))


def survivors(swarm: Swarm, time: float) -> Swarm:
    alive = _is_alive(swarm.table, time)
    if alive.all():
        return swarm
    table = swarm.table.compress(alive, axis=1)
    unused = int(table[_STYLE, 0]) if table.size else len(swarm.styles)
    table[_STYLE] -= unused
    return swarm._replace(table=table, styles=swarm.styles[unused:])


def with_births(
    swarm: Swarm, nozzle: Nozzle, times: Floats, places: Pairs, random: np.random.Generator
) -> Swarm:
    """Adds a particle for each of the times and places."""
    from gaffe._sim.kernels.particles import start_particles

    last = swarm.styles[-1] if swarm.styles else None
    is_new = last is None or not (last is nozzle.style or np.array_equal(last, nozzle.style))
    styles = swarm.styles + (nozzle.style,) * is_new
    table = np.concatenate([swarm.table, np.empty((len(swarm.table), len(times)))], axis=1)
    start_particles(table, times, places, random.random((8, len(times))), *nozzle[1:-1], len(styles) - 1)
    return Swarm(table, styles, swarm.gravity, swarm.drag)


def _flown(swarm: Swarm, time: float) -> tuple[Pairs, Pairs]:
    """Places and velocities, where acceleration = gravity - drag × velocity."""
    table = swarm.table
    flight = time - table[_SINCE]
    slowing = np.maximum(_within(swarm.drag, table[_DRAG_LOT]) * flight, 1e-100)
    coasted = -np.expm1(-slowing) / slowing
    fallen = np.where(slowing < 1e-5, 0.5, (1 - coasted) / slowing)
    velocities = table[_VX] + 1j * table[_VY]
    places = (
        table[_X] + 1j * table[_Y] + velocities * (coasted * flight) + swarm.gravity * (fallen * flight**2)
    )
    return places, velocities * (1 - coasted * slowing) + swarm.gravity * (coasted * flight)


def under_forces(swarm: Swarm, time: float, gravity: Pair, drag: Range) -> Swarm:
    """From `time` on, all fly under this gravity and drag."""
    if (gravity, drag) == (swarm.gravity, swarm.drag):
        return swarm
    places, velocities = _flown(swarm, time)
    table = swarm.table.copy()
    table[:_SINCE], table[_SINCE] = (places.real, places.imag, velocities.real, velocities.imag), time
    return Swarm(table, swarm.styles, gravity, drag)


def sighted(swarm: Swarm, time: float, opacity: tuple[Floats, Floats]) -> Sighting:
    """Those that live at a time. `opacity` is the least and the greatest at each of AGES."""
    swarm = survivors(swarm, time)
    table = swarm.table
    ages = np.maximum(time - table[_BORN], 0)
    along = np.minimum(ages / (table[_DIES] - table[_BORN]), 1 - _ROUNDING) * (len(AGES) - 1)
    before = along.astype(np.intp)
    styles = np.array(swarm.styles).reshape(-1, len(AGES), 6)
    opacities = np.broadcast_to(np.transpose(opacity), (*styles.shape[:2], 2))
    curves = np.concatenate([styles, opacities], axis=2).reshape(-1, 8)
    rows = table[_STYLE].astype(np.intp) * len(AGES) + before
    now = np.diff(curves, axis=0).take(rows, axis=0)
    now *= (along - before)[:, None]
    now += curves.take(rows, axis=0)
    sizes = np.maximum(_within(now.T[:2], table[_SIZE_LOT]), 0) * table[_SCALE]
    tints = now[:, 2:6] * np.clip(_within(now.T[6:], table[_OPACITY_LOT]), 0, 1)[:, None]
    return Sighting(_flown(swarm, time)[0], table[_SPIN] * ages, sizes, tints)
