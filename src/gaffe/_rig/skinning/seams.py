"""Finds where a head, a limb or a foot is joined on: the shortest cut near its joint that frees it.

All that the cut frees goes with the joint, however far it sticks out, and nothing else does.
Lengths are in the mesh's cells.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from gaffe._base.geometry import Floats, Indices, Pairs
from gaffe._rig.skinning.bones import Bones
from gaffe._rig.skinning.discs import DISC_SPACING, Disc
from gaffe._rig.skinning.mesh import FigureMesh

Flags = NDArray[np.bool_]

# This share of a disc is surely its owner's, so no cut goes through it.
_CORE = 0.7
# A limb's joint may be set inside the body, so this share of its first bone is not surely the limb's.
_BURIED = 0.4
# A cut that is longer than this many of its part's widths is no seam: a leg is under a skirt, say.
_WIDEST = 1.8
# The width of a thin limb.
_THIN = 20
# A bend needs about one row of triangles.
_SHORTEST_BEND = 7
_LONGEST_GIVE = 32
# Each one costs time. Any further joints bend by their discs alone.
_MOST_SEAMS = 32
_UNCUTTABLE = 2**20


class Seam(NamedTuple):
    """The triangles that a joint carries. The picture bends between two distances past their edge.

    Before the edge, it bends only within `reach` of the joint.
    """

    joint: int
    carried: Flags
    bends_from: float
    bends_to: float
    reach: float = np.inf


def find_seams(
    mesh: FigureMesh, bones: Bones, discs: list[Disc], guess: Floats
) -> tuple[FigureMesh, list[Seam]]:
    """The seams, and the mesh parted wherever else a limb or a head just touches the rest.

    `guess` is points × joints: how much of each point a joint seems to carry.
    """
    edges, seams, guess = _Edges(mesh), list[Seam](), guess[mesh.triangles]
    cores = _Cores(edges.centres, discs)
    heads = [joint for joint in bones.heads if bones.parents[joint]]
    ends = [
        joint for joint, children in enumerate(bones.children) if not children and bones.direction_in(joint)
    ]
    for joint in sorted({*[*heads, *bones.limbs, *ends][:_MOST_SEAMS]}):
        inside, outside, width = cores.sides(bones, joint, guess[..., joint])
        for earlier in seams:
            outside |= earlier.carried != bones.carries[earlier.joint, joint]
        place = bones.places[joint]
        carried = edges.freed(inside & ~outside, outside, place, max(0.6 * width, DISC_SPACING))
        if not (cuts := edges.cuts(carried, place)):
            continue
        longest, nearest = _WIDEST * width + DISC_SPACING, cuts[0].away.min()
        # A second cut by the joint is part of the seam, as where an arm is drawn as two strokes.
        beside = 2 * cuts[0].away.max() + 2 * DISC_SPACING
        touches = [cut for cut in cuts if cut.away.min() > beside and cut.length < longest]
        length = sum(cut.length for cut in cuts) - sum(cut.length for cut in touches)
        if length > longest:
            continue
        loose = [cut.points for cut in touches]
        if joint in heads:
            # A thin neck gives way over a stretch that suits its head, or a shrug would crumple it.
            give = np.clip(0.35 * np.ptp(edges.centres[carried].imag), 2 * _SHORTEST_BEND, _LONGEST_GIVE)
            seam = Seam(joint, carried, -max(0.35 * length, 0.6 * nearest, give), 0)
        elif joint in ends:
            # With its joint well inside it, a foot slides against the shin, which then has to give.
            slide = min(max(nearest - _SHORTEST_BEND, 0), 0.3 * length)
            seam, loose = Seam(joint, carried, -0.15 * length - slide, 0.3 * length - slide + 1), []
        elif width < _THIN:
            # A thin limb bends wholly outside the body, and does not cling to it on leaving at a slant.
            seam = Seam(joint, carried, 0, max(0.6 * width, _SHORTEST_BEND))
            way = bones.direction_out(joint)
            ahead = mesh.points[cuts[0].points] @ (way.real, way.imag)
            is_ahead = ahead > ahead[cuts[0].away.argmin()] + _SHORTEST_BEND / 2
            loose.append(cuts[0].points[is_ahead & (cuts[0].away > nearest + _SHORTEST_BEND)])
        else:
            # A thick limb bends round its joint, though that be inside the body.
            buried = 0 if carried[np.abs(edges.centres - place).argmin()] else min(nearest, 0.4 * length)
            before, bend = buried + 0.2 * min(length, width), 0.7 * min(length, width)
            reach = 1.5 * math.hypot(buried, width / 2)
            seam = Seam(joint, carried, -before, max(bend - before, _SHORTEST_BEND), reach)
        seams.append(seam)
        if any(map(len, loose)):
            mesh = _parted(mesh, carried, np.concatenate(loose))
            edges = _Edges(mesh)
    return mesh, seams


class _Cores:
    """The triangles in the middle of each disc."""

    def __init__(self, centres: Pairs, discs: list[Disc]) -> None:
        self._centres = centres
        self._places, self._radii, _, self._under, self._owners, _, _ = map(
            np.array, zip(*discs, strict=True)
        )
        self._holds = np.array([np.abs(centres - disc.place) < _CORE * disc.radius for disc in discs])
        self._holds[np.arange(len(discs)), self._under] = True

    def sides(self, bones: Bones, joint: int, guess: Floats) -> tuple[Flags, Flags, float]:
        """The triangles that a joint surely carries, those that it surely does not, and its part's width.

        `guess` is how much it seems to carry of each triangle's corners.
        """
        place, children, is_own = (
            bones.places[joint],
            bones.children[joint],
            bones.carries[joint, self._owners],
        )
        away, discs_away = np.abs(self._centres - place), np.abs(self._places - place)
        radius, own = self._radii[discs_away.argmin()], self._radii[is_own]
        inside, width = guess.min(axis=1) > 0.99, 2 * own.max(initial=radius)
        outside = (guess.max(axis=1) < 0.01) & self._holds[~is_own].any(axis=0)
        outside &= away > (radius / 2 if children else radius + DISC_SPACING)
        if len(own) and (children or joint in bones.heads):
            inside &= self._holds[is_own].any(axis=0)
        else:
            inside |= (guess.mean(axis=1) > 0.5) & (away > radius + DISC_SPACING)
        if len(own) and joint in bones.limbs:
            width = 2 * np.median(own)
            inside &= away > _BURIED * abs(bones.places[children[0]] - place)
            inside[self._under[is_own & (self._radii < 0.6 * width) & (discs_away > width / 2 + 1)]] = True
        return inside, outside, width


class _Cut(NamedTuple):
    """One unbroken line of edges, with each of its points' distance from a joint."""

    points: Indices
    length: float
    away: Floats


class _Edges:
    """The edges that two triangles share, with how much of each one's length is on the figure."""

    def __init__(self, mesh: FigureMesh) -> None:
        self._points: Pairs = mesh.points[:, 0] + 1j * mesh.points[:, 1]
        self.centres: Pairs = self._points[mesh.triangles].mean(axis=1)
        ends = np.sort([mesh.triangles.ravel(), np.roll(mesh.triangles, 1, axis=1).ravel()], axis=0)
        order = np.lexsort(ends)
        twins = np.flatnonzero((np.diff(ends[:, order]) == 0).all(axis=0))
        self._ends, self._sides = ends[:, order[twins]], order[[twins, twins + 1]] // 3
        start, end = mesh.points[self._ends]
        cells = np.linspace(start, end, 12).astype(np.int32)
        self._lengths = np.hypot(*(end - start).T) * (mesh.depth[cells[..., 1], cells[..., 0]] > 0).mean(
            axis=0
        )

    def freed(self, inside: Flags, outside: Flags, place: complex, reach: float) -> Flags:
        """The triangles on the inner side of the cheapest cut. Beyond `reach` of the place, it costs more."""
        count, away = len(inside), np.abs(self._points[self._ends].mean(axis=0) - place)
        costs = 1 + 10 * self._lengths * (1 + np.minimum(away / reach, 3) ** 2)
        (one, other), source, sink = self._sides, count, count + 1
        fed, drained = np.flatnonzero(inside), np.flatnonzero(outside)
        starts = np.concatenate([one, other, np.full_like(fed, source), drained])
        stops = np.concatenate([other, one, fed, np.full_like(drained, sink)])
        limits = np.concatenate([costs, costs, np.full(len(fed) + len(drained), _UNCUTTABLE)])
        network = sparse.csr_array(
            (limits.astype(np.int32), (starts.astype(np.int32), stops.astype(np.int32))),
            shape=(count + 2,) * 2,
        )
        spare = network - sparse.csgraph.maximum_flow(network, source, sink).flow
        reached = sparse.csgraph.breadth_first_order(spare > 0, source, return_predecessors=False)
        return np.isin(np.arange(count), reached)

    def cuts(self, carried: Flags, place: complex) -> list[_Cut]:
        """The lines between the carried triangles and the others, nearest to the place first."""
        is_cut = carried[self._sides[0]] != carried[self._sides[1]]
        ends, lengths = self._ends[:, is_cut], self._lengths[is_cut]
        links = sparse.coo_array((np.ones(len(lengths)), tuple(ends)), shape=(len(self._points),) * 2)
        lines = sparse.csgraph.connected_components(links, directed=False)[1][ends[0]]
        cuts = []
        for line in np.unique(lines):
            points = np.unique(ends[:, lines == line])
            away = np.abs(self._points[points] - place)
            cuts.append(_Cut(points, lengths[lines == line].sum(), away))
        return sorted(cuts, key=lambda cut: cut.away.min())


def _parted(mesh: FigureMesh, carried: Flags, shared: Indices) -> FigureMesh:
    """Gives the carried triangles their own copies of some points."""
    numbers = np.arange(len(mesh.points), dtype=np.int32)
    numbers[shared] = len(numbers) + np.arange(len(shared))
    triangles = np.where(carried[:, None], numbers[mesh.triangles], mesh.triangles)
    return mesh._replace(points=np.concatenate([mesh.points, mesh.points[shared]]), triangles=triangles)
