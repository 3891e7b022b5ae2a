"""Covers a figure with triangles.

Points are set in a ring around it, along the middle of its narrow gaps, and in a lattice, which is
finer round the joints where limbs start. The triangles that touch the figure are kept, so none of it is lost,
and are parted wherever their shared edge misses it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, sparse
from scipy.spatial import Delaunay, KDTree

from gaffe._base.bitmap import Pixels
from gaffe._base.geometry import Floats, Indices, as_points
from gaffe._rig.skinning.matte import FAINTEST

# Every figure is meshed at one size, in cells, so that the cost and the feel do not depend on its pixels.
_SIDE = 560
_MARGIN, _PADDING, _SPACING = 5, 24, 13
_CANDIDATES = 12
_RIM_SPACING = 3
# The circles round a hinge: the radius of each, and its number of points.
_ROSETTE = ((0, 1), (4, 6), (8.5, 11), (14, 15), (20.5, 18), (28, 20))
_MOST_HINGES = 16


class FigureMesh(NamedTuple):
    """A mesh in cells; a point of the picture is `corner` + cells × `cell`, in x and in y.

    `depth` is each cell's distance from the outline, and 0 outside.
    """

    points: Floats
    triangles: Indices
    depth: Floats
    corner: Floats
    cell: Floats


def mesh_figure(alpha: Pixels, hinges: Floats) -> FigureMesh:
    """A mesh that covers all of the figure, and is fine at the `hinges`, which are in pixels.

    `alpha` must have a pixel of at least FAINTEST.
    """
    solid, corner, cell = _in_cells(alpha >= FAINTEST)
    depth = ndimage.distance_transform_edt(solid)
    clearance, nearest = ndimage.distance_transform_edt(~solid, return_indices=True)
    points, lattice = _ring(clearance, nearest), _lattice(depth, clearance)
    for hinge in (hinges[:_MOST_HINGES] - corner) / cell - 0.5:
        points = np.concatenate([points, _rosette(hinge, clearance, points)])
        is_far = np.hypot(*(lattice - hinge).T) > _ROSETTE[-1][0] + _SPACING / 3
        lattice = lattice[is_far | (clearance[*lattice.T[::-1].astype(int)] > 0)]
    points = np.concatenate([points, lattice]) + 0.5
    whole = Delaunay(points)
    touches = _edges_touch(points, whole.simplices, clearance)
    kept = np.logical_or.reduce(touches, axis=1)
    kept[triangles_at(outline(depth), points, whole.simplices)] = True
    points, triangles = _split_at_gaps(whole, touches, kept)
    return FigureMesh(points, triangles, depth, corner, cell)


def outline(depth: Floats) -> Floats:
    """The centres of the figure's outermost cells."""
    return np.argwhere(depth == 1)[:, ::-1].astype(np.float64) + 0.5


def rim(mesh: FigureMesh) -> tuple[Indices, Floats]:
    """Places along the outline, each as the corners of its triangle and its shares of them."""
    places = outline(mesh.depth)
    spaced = np.unique(places // _RIM_SPACING @ (1, 1j), return_index=True)[1]
    places = places[np.concatenate([spaced, places.argmin(axis=0), places.argmax(axis=0)])]
    corners = mesh.triangles[triangles_at(places, mesh.points, mesh.triangles)]
    x, y = np.moveaxis(mesh.points[corners] - places[:, None], 2, 0)
    areas = np.abs(np.roll(x * np.roll(y, -1, axis=1) - y * np.roll(x, -1, axis=1), -1, axis=1)) + 1e-9
    return corners, areas / areas.sum(axis=1, keepdims=True)


def triangles_at(places: Floats, points: Floats, triangles: Indices) -> Indices:
    """The triangle over each place. Scipy's own search wakes BLAS's threads, and crawls on a busy machine."""
    corners = points[triangles]
    count = min(_CANDIDATES, len(triangles))
    near = KDTree(corners.mean(axis=1)).query(places, range(1, count + 1))[1]
    x, y = np.moveaxis(corners[near] - places[:, None, None], 3, 0)
    sides = x * np.roll(y, -1, axis=2) - y * np.roll(x, -1, axis=2)
    found: Indices = near[np.arange(len(places)), sides.min(axis=2).argmax(axis=1)]
    return found


def _in_cells(figure: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], Floats, Floats]:
    """The figure at the standard size, with the place of its corner and a cell's size, in pixels."""
    rows, columns = np.flatnonzero(figure.any(axis=1)), np.flatnonzero(figure.any(axis=0))
    cropped = figure[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    size = np.array(cropped.shape[::-1])
    width, height = (math.ceil(side * _SIDE / size.max()) for side in size)
    shrunk = Image.fromarray(cropped).convert("F").resize((width, height), Image.Resampling.BOX)
    cell = size / (width, height)
    solid = np.pad(np.asarray(shrunk) > 0, _PADDING)
    # Cells that meet at a corner are joined, so that no edge slips through a hairline.
    upper, lower = solid[:-1], solid[1:]
    upper |= lower & (np.roll(upper & ~lower, 1, axis=1) | np.roll(upper & ~lower, -1, axis=1))
    return solid, (columns[0], rows[0]) - _PADDING * cell, cell


def _ring(clearance: Floats, nearest: Indices) -> Floats:
    """Points at the margin, or midway where there is less room; the nearer the figure, the closer set."""
    rows, columns = np.nonzero((clearance > 0) & (clearance < _MARGIN + 1))
    room = clearance[rows, columns]
    here = np.stack([rows, columns])
    ahead = ndimage.map_coordinates(
        clearance, here + 1.5 * (here - nearest[:, rows, columns]) / room, order=1
    )
    chosen = np.flatnonzero((room >= _MARGIN) | (ahead <= room))
    chosen = chosen[np.argsort(-np.minimum(room[chosen], _MARGIN), kind="stable")]
    taken, points = np.zeros(clearance.shape, bool), []
    for y, x, free in zip(*(each[chosen].tolist() for each in (rows, columns, room)), strict=True):
        if not taken[y, x]:
            reach = max(2, int(1.4 * free))
            taken[y - reach : y + reach + 1, x - reach : x + reach + 1] = True
            points.append((x, y))
    return np.array(points, float)


def _lattice(depth: Floats, clearance: Floats) -> Floats:
    """Inside the figure, and outside the ring to keep the triangles there short."""
    height, width = depth.shape
    rows, columns = np.mgrid[0 : height : _SPACING - 2, 0 : width - _SPACING // 2 : _SPACING]
    columns[1::2] += _SPACING // 2
    free = (depth[rows, columns] >= 3) | (clearance[rows, columns] > 2 * _MARGIN)
    return np.stack([columns[free], rows[free]], axis=1).astype(float)


def _rosette(hinge: Floats, clearance: Floats, taken: Floats) -> Floats:
    """Circles of points on the figure or just beside it, clear of those that are set already."""
    around = [
        radius * np.exp(1j * math.tau * (np.arange(count) + radius) / count) for radius, count in _ROSETTE
    ]
    points = hinge + as_points(np.concatenate(around))
    room = ndimage.map_coordinates(clearance, points.T[::-1], order=0, cval=_MARGIN)
    return np.asarray(points[(room < _MARGIN / 2) & (KDTree(taken).query(points)[0] > _MARGIN / 2)])


def _edges_touch(points: Floats, triangles: Indices, clearance: Floats) -> NDArray[np.bool_]:
    """For each corner, whether the edge across from it meets the figure, or grazes it between roomy ends."""
    one, other = np.roll(triangles, 1, axis=1), np.roll(triangles, 2, axis=1)
    start, end = points[np.minimum(one, other)], points[np.maximum(one, other)]
    cells = np.linspace(start, end, 3 * _SPACING).astype(np.int32)
    room = clearance[cells[..., 1], cells[..., 0]]
    touches: NDArray[np.bool_] = room.min(axis=0) <= 0.3 * np.minimum(room[0], room[-1]).clip(0, _MARGIN)
    return touches


def _split_at_gaps(
    whole: Delaunay, touches: NDArray[np.bool_], kept: NDArray[np.bool_]
) -> tuple[Floats, Indices]:
    """Corners are one point only where edges that touch the figure join their triangles."""
    corners = whole.simplices
    triangle, across = np.nonzero(touches & (whole.neighbors >= 0))
    neighbour = whole.neighbors[triangle, across]
    ours, theirs = [], []
    for side in ((across + 1) % 3, (across + 2) % 3):
        ours.append(3 * triangle + side)
        theirs.append(3 * neighbour + (corners[neighbour] == corners[triangle, side][:, None]).argmax(axis=1))
    pairs = np.concatenate(ours), np.concatenate(theirs)
    links = sparse.coo_array((np.ones(len(pairs[0])), pairs), shape=(corners.size, corners.size))
    labels = sparse.csgraph.connected_components(links, directed=False)[1].reshape(-1, 3)[kept]
    _, first, triangles = np.unique(labels, return_index=True, return_inverse=True)
    return whole.points[corners[kept].ravel()[first]], triangles.reshape(-1, 3).astype(np.int32)
