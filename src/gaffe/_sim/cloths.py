"""A cloth: a grid of springs in space, so that it can fold towards the viewer, along +z."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Floats, Indices, Pair, as_points
from gaffe._sim import webs
from gaffe._sim.webs import Weave, Web

_CELLS = 16
# Rows down, columns across and weight of the springs against stretching, shearing and creasing.
_SPRINGS = ((0, 1, 1.0), (1, 0, 1.0), (1, 1, 0.25), (1, -1, 0.25), (0, 2, 0.1), (2, 0, 0.1))
# It is seen from a little above, so that a wave shows in its outline.
_RISE = 0.3
_LIGHT = np.array([-0.62, -0.25, 0.74])
_DARKEST = 0.55
_SMOOTH_PARTS = 3
_SETTLING_STEPS = 300


class Cloth(NamedTuple):
    """`cut` is its width and height as shares of the web's size."""

    web: Web
    cut: Pair


class Drape(NamedTuple):
    """A cloth as it is seen. `shares` place its points in the picture, from 0 to 1; triangles go far to near.

    `shades` is an even grid over the picture, out to its edges, with 1 for full light.
    """

    points: Floats
    shares: Floats
    triangles: Indices
    shades: Floats


@lru_cache(maxsize=64)
def _shape(cut: Pair) -> tuple[int, int]:
    """Cells come in fours, so that three or five even pins meet points."""
    rows, columns = (4 * max(1, round(_CELLS / 4 * side)) + 1 for side in (cut.imag, cut.real))
    return rows, columns


def _shares(rows: int, columns: int) -> Floats:
    return np.indices((rows, columns))[::-1].reshape(2, -1).T / (columns - 1, rows - 1)


@lru_cache(maxsize=64)
def _weave(cut: Pair) -> Weave:
    rows, columns = _shape(cut)
    flat = _shares(rows, columns) @ (cut.real, 1j * cut.imag)
    springs = [
        (row * columns + column, (row + down) * columns + column + across, weight)
        for down, across, weight in _SPRINGS
        for row in range(rows - down)
        for column in range(max(0, -across), columns - max(0, across))
    ]
    starts, ends, weights = map(np.array, zip(*springs, strict=True))
    return webs.woven(starts, ends, np.abs(flat[ends] - flat[starts]), weights, slack=False, steps=5)


def laid(time: float, corner: Pair, across: Pair, down: Pair) -> Cloth:
    """Flat and unpinned, with these two sides from its top left corner."""
    size = max(abs(across), abs(down))
    cut = complex(abs(across), abs(down)) / size
    shares = _shares(*_shape(cut))
    flat = as_points(corner + shares @ (across, down)).T
    # A cloth that is quite flat would never buckle.
    ripple = 1e-3 * size * np.sin(shares @ (19 * cut.real, 3 * cut.imag))
    points = np.array([*flat, ripple])
    return Cloth(Web(time, size, points, np.zeros_like(points), np.empty(0, np.intp)), cut)


def pinned(cloth: Cloth, places: list[Pair]) -> Cloth:
    """Held by the point that is nearest to each place."""
    x, y, _ = cloth.web.points
    nearest = np.abs(np.array(places, complex)[:, None] - (x + 1j * y)).argmin(axis=1)
    return cloth._replace(web=cloth.web._replace(held=nearest))


def fitted(time: float, across: Pair, down: Pair, pins: list[Pair]) -> Cloth:
    """Laid so that the pins span it: a row of them holds its top, a column its left side, and else both."""
    sides = np.array([across, down])[:, None]
    shares = (np.array(pins) / sides).real
    least, spans = shares.min(axis=1, keepdims=True), np.ptp(shares, axis=1, keepdims=True)
    spanned = spans > spans.max() / 2
    corner = complex((least * sides).sum())
    holds = corner + (sides * (shares - least) * spanned / np.where(spanned, spans, 1)).sum(axis=0)
    return pinned(laid(time, corner, across, down), holds.tolist())


def settled(cloth: Cloth, pins: list[Pair], stiffness: float, gravity: Pair, wind: Pair) -> Cloth:
    """As if it had hung there for a while. With no pins, it is only now let go."""
    time = cloth.web.time
    for step in range(1, _SETTLING_STEPS * bool(pins)):
        calmed = cloth.web._replace(velocities=cloth.web.velocities * 0.985)
        cloth = stepped(Cloth(calmed, cloth.cut), time + step / 120, pins, stiffness, gravity, wind)
    return cloth._replace(web=cloth.web._replace(time=time))


def _holding(cloth: Cloth, pins: list[Pair]) -> Cloth:
    return cloth if len(pins) == len(cloth.web.held) else pinned(cloth, pins)


def _in_space(pins: list[Pair]) -> Floats:
    return np.array([(pin.real, pin.imag, 0.0) for pin in pins]).reshape(-1, 3).T


@lru_cache(maxsize=64)
def _slopes(count: int) -> Floats:
    return np.asarray(np.gradient(np.eye(count), axis=0))


def _normals(grid: Floats) -> Floats:
    (a, b, c), (d, e, f) = grid @ _slopes(grid.shape[2]).T, _slopes(grid.shape[1]) @ grid
    normals = np.array([b * f - c * e, c * d - a * f, a * e - b * d])
    return np.asarray(normals / np.sqrt((normals * normals).sum(axis=0) + 1e-60))


def stepped(
    cloth: Cloth, time: float, pins: list[Pair], stiffness: float, gravity: Pair, wind: Pair
) -> Cloth:
    from gaffe._sim.kernels.webs import blow_on_cloth

    seconds = time - cloth.web.time
    web, wind = webs.blown_on(_holding(cloth, pins).web, wind, seconds)
    pull, columns = np.empty(web.points.shape), _shape(cloth.cut)[1]
    blow_on_cloth(pull, web.points, web.velocities, columns, gravity, wind, web.blown, web.size, seconds)
    return Cloth(webs.stepped(web, _weave(cloth.cut), time, _in_space(pins), pull, stiffness), cloth.cut)


def draped(cloth: Cloth, time: float, pins: list[Pair]) -> Drape:
    rows, columns = _shape(cloth.cut)
    coarse = webs.coasted(_holding(cloth, pins).web, time, _in_space(pins)).reshape(3, rows, columns)
    down, across = webs.smoothing(rows, _SMOOTH_PARTS), webs.smoothing(columns, _SMOOTH_PARTS).T
    grid = down @ coarse @ across
    normals = down @ _normals(coarse) @ across
    # The side that faces the viewer is the one that is lit.
    light = np.tensordot(_LIGHT, normals, 1) * np.clip(4 * normals[2], -1, 1) / _LIGHT[2]
    shades = _DARKEST + (1 - _DARKEST) * np.sin(np.clip(light, 0, 1) ** 1.5 * np.pi / 2)
    x, y, z = grid.reshape(3, -1)
    shares, triangles = _tiling(*grid.shape[1:])
    order = np.argsort(z[triangles].sum(axis=1), kind="stable")
    return Drape(np.stack([x, y + _RISE * z], axis=1), shares, triangles[order], shades)


@lru_cache(maxsize=64)
def _tiling(rows: int, columns: int) -> tuple[Floats, Indices]:
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1]
    triangles = np.add.outer(corners, [0, 1, columns, 1, columns + 1, columns])
    return _shares(rows, columns), triangles.reshape(-1, 3).astype(np.int32)
