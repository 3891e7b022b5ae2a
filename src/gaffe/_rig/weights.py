"""How much each joint moves each point of a mesh.

Bones are strung with beads as wide as the figure is there. A point belongs to the bead whose edge it is
deepest in, measuring through the figure, so a belly is the spine's though an arm is nearer.
That ownership is then blurred along the mesh, further where the figure is thicker.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from gaffe._base.geometry import Floats, Indices, Pair, as_points
from gaffe._rig.bones import Bones
from gaffe._rig.meshing import Net

Pairs = NDArray[np.complex128]

# In cells.
_BEAD_SPACING, _THINNEST = 10, 6
_MOST_BEADS_ON_A_BONE = 40
# A way along the edges of a mesh is up to this much longer than the straight one.
_DETOUR = 1.2
# A head or a hand is this much wider than the neck or wrist before it.
_BULGE = 1.2
_BLUR = 0.3
_LEAST_WEIGHT = 0.02


class _Bead(NamedTuple):
    """It lies on the bone that ends at the joint `end`; `point` is the mesh's nearest."""

    place: Pair
    radius: float
    point: int
    owner: int
    end: int
    is_on_figure: bool


def weigh(net: Net, bones: Bones) -> Floats:
    """Points × joints, each row summing to 1. The bones are in the net's cells."""
    points: Pairs = net.points[:, 0] + 1j * net.points[:, 1]
    if len(bones.places) == 1:
        return np.ones((len(points), 1))
    graph = _graph(points, net.triangles)
    parts = sparse.csgraph.connected_components(graph, directed=False)[1]
    beads = _beads(net, points, parts, bones)
    places, radii, anchors, owners, ends, _ = map(np.array, zip(*beads, strict=True))
    straight = np.abs(points - places[:, None])
    through = sparse.csgraph.dijkstra(graph, indices=anchors)
    won = (np.maximum(straight, through / _DETOUR) ** 2 - radii[:, None] ** 2).argmin(axis=0)
    owner = _mitred(points, owners[won], ends[won], radii[won], bones)
    for part in np.setdiff1d(parts, parts[anchors]):
        loose = parts == part
        owner[loose] = owners[straight[:, loose].min(axis=1).argmin()]
    reach = _BLUR * np.maximum(radii[won], 2 * _THINNEST)
    weights = np.maximum(_blurred(np.eye(len(bones.places))[owner], points, net, reach) - _LEAST_WEIGHT, 0)
    weights[np.arange(len(points)), owner] += 1e-9
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def _graph(points: Pairs, triangles: Indices) -> sparse.csr_array:
    one, other = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    one, other = np.unique([np.concatenate([one, other]), np.concatenate([other, one])], axis=1)
    return sparse.csr_array((np.abs(points[one] - points[other]), (one, other)), shape=(len(points),) * 2)


def _beads(net: Net, points: Pairs, parts: Indices, bones: Bones) -> list[_Bead]:
    cells = np.argwhere(net.triangle_at >= 0)
    figure = KDTree(cells[:, ::-1] + 0.5, balanced_tree=False, compact_nodes=False)

    def string(places: Pairs, owner: int, end: int) -> list[_Bead]:
        misses, nearest = figure.query(as_points(places))
        rows, columns = cells[nearest].T
        corners = net.triangles[net.triangle_at[rows, columns]]
        anchors = corners[np.arange(len(places)), np.abs(points[corners] - places[:, None]).argmin(axis=1)]
        on_figure = np.where(misses < 1, places, columns + 0.5 + 1j * (rows + 0.5))
        return [
            _Bead(place, radius, anchor, owner, end, miss < _THINNEST)
            for place, radius, anchor, miss in zip(
                on_figure, net.depth[rows, columns], anchors, misses, strict=True
            )
        ]

    roots = bones.children[0]
    # Limbs that no skeleton joins hang from a body that stays with the puppet.
    has_still_body = len(roots) > 1 and not any(bones.is_trunk[1:])
    beads: list[_Bead] = []
    jointed = set()
    for end, parent in enumerate(bones.parents[1:], 1):
        stop = bones.places[end]
        (joint,) = string(np.array([stop]), end, end)
        jointed.add(parts[joint.point])
        if not parent and not has_still_body:
            beads += [joint] * (not bones.children[end])
            continue
        start = bones.places[parent] if parent else sum(bones.places[root] for root in roots) / len(roots)
        if start == stop and (bones.children[end] or len(bones.children[parent]) > 1) and beads:
            continue
        count = min(_MOST_BEADS_ON_A_BONE, 2 + int(abs(stop - start) / _BEAD_SPACING))
        first, *between, last = string(np.linspace(start, stop, count), parent, end)
        bone = [first, *(bead for bead in between if bead.is_on_figure), last]
        beads += bone if bones.children[end] else _with_bulge(bone)
    return [bead for bead in beads if parts[bead.point] in jointed] or beads


def _with_bulge(bone: list[_Bead]) -> list[_Bead]:
    """An end joint in the middle of a head or a hand takes all of it, back to the neck or wrist."""
    radii = np.array([bead.radius for bead in bone])
    waist = len(bone) - 1 - int(radii[::-1].argmin())
    if radii[waist:].max() < _BULGE * radii[waist] + 1:
        return bone
    return bone[: waist + 1] + [bead._replace(owner=bead.end) for bead in bone[waist + 1 :]]


def _mitred(points: Pairs, owner: Indices, end: Indices, radius: Floats, bones: Bones) -> Indices:
    """Two bones meet on the line that halves their angle, and what lies past an end joint is that joint's."""
    mitred = owner.copy()
    for joint, place in enumerate(bones.places):
        way_in, children = bones.way_in(joint), bones.children[joint]
        if len(children) > 1 or not way_in:
            continue
        is_past = ((points - place) * (way_in + bones.way_out(joint)).conjugate()).real > 0
        is_near = np.abs(points - place) < 1.5 * radius + _BEAD_SPACING
        mitred[(end == joint) & is_past & (is_near | (not children))] = joint
        if children:
            mitred[(owner == joint) & ~is_past & is_near] = bones.parents[joint]
    return mitred


def _blurred(values: Floats, points: Pairs, net: Net, reach: Floats) -> Floats:
    """One implicit step of diffusion, with the cotangent Laplacian. A step fades over about `reach`."""
    corner, one, other = (np.roll(net.triangles, shift, axis=1).ravel() for shift in range(3))
    product = (points[one] - points[corner]).conjugate() * (points[other] - points[corner])
    doubled_area = np.maximum(np.abs(product.imag), 1e-6)
    pull = sparse.csr_array((product.real / doubled_area / 2, (one, other)), shape=(len(points),) * 2)
    pull = (pull + pull.T).maximum(0)
    inertia = np.bincount(corner, doubled_area / 6) / reach**2
    system = sparse.diags_array(inertia + pull.sum(axis=1)) - pull
    blurred: Floats = splu(system.tocsc()).solve(values * inertia[:, None])
    return blurred
