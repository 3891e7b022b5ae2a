"""How much each joint moves each point of a mesh.

Discs are set along each bone, as wide as the figure is there. A point belongs to the disc whose edge it is
deepest in, measuring through the figure, so a belly is the spine's though an arm is nearer.
That ownership is then blurred along the mesh, further for a thicker limb.
"""

from __future__ import annotations

import cmath
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from gaffe._base.geometry import Floats, Indices, Pair, Pairs, as_points
from gaffe._rig.skinning.bones import Bones
from gaffe._rig.skinning.mesh import FigureMesh, outline, triangles_at

# In cells.
_DISC_SPACING, _THINNEST = 10, 6
_MOST_DISCS_ON_A_BONE = 40
# A way through the mesh's graph is up to this much longer than the straight one.
_DETOUR = 1.05
# A trunk is seldom round, so its flanks lie about this much further out than its nearest outline.
_FLANK = 1.17
# A head or a hand is this much wider than the neck or wrist before it.
_BULGE = 1.2
# Shares of a limb's half thickness.
_MITRE, _BLUR = 0.9, 0.25
_LEAST_WEIGHT = 0.02


class _Disc(NamedTuple):
    """A circle on the bone that ends at the joint `end`. `point` is the mesh's nearest to its centre."""

    place: Pair
    radius: float
    point: int
    owner: int
    end: int
    is_on_figure: bool


def skin_weights(mesh: FigureMesh, bones: Bones) -> tuple[Floats, Floats]:
    """Binds a mesh to bones. All lengths are in the mesh's cells.

    Gives the weights, points × joints with each row summing to 1, and each joint's half thickness.
    """
    points: Pairs = mesh.points[:, 0] + 1j * mesh.points[:, 1]
    if len(bones.places) == 1:
        return np.ones((len(points), 1)), np.ones(1)
    graph = _graph(points, mesh.triangles)
    parts = sparse.csgraph.connected_components(graph, directed=False)[1]
    discs = _discs(mesh, points, parts, bones)
    places, radii, anchors, owners, ends, _ = map(np.array, zip(*discs, strict=True))
    straight = np.abs(points - places[:, None])
    through = sparse.csgraph.dijkstra(graph, indices=anchors) - abs(points[anchors] - places)[:, None]
    won = _owning_discs(np.maximum(straight, through / _DETOUR), radii, owners, bones)
    owned = _mitred(points, owners[won], ends[won], radii[won], bones)
    for part in np.setdiff1d(parts, parts[anchors]):
        loose = parts == part
        owned[loose] = np.arange(len(bones.places)) == owners[straight[:, loose].min(axis=1).argmin()]
    mean_radii = (radii[won, None] * owned).sum(axis=0) / np.maximum(owned.sum(axis=0), 1)
    thickness = np.maximum(mean_radii, 2 * _THINNEST)
    beyond = _blurred(bones.subtree_sums(owned), points, mesh, _BLUR * thickness)
    return _from_subtree_sums(
        np.clip((beyond - _LEAST_WEIGHT) / (1 - 2 * _LEAST_WEIGHT), 0, 1), bones
    ), thickness


def _owning_discs(distances: Floats, radii: Floats, owners: Indices, bones: Bones) -> Indices:
    """Each point's disc. Against a limb, the trunk's discs count as larger."""
    powers = distances**2 - radii[:, None] ** 2
    is_trunk = np.array(bones.is_trunk)[owners]
    is_limb = ~is_trunk & np.array([bool(children) for children in bones.children])[owners]
    won, of_trunk = powers.argmin(axis=0), np.where(is_trunk[:, None], powers, np.inf)
    is_flank = (of_trunk - (_FLANK**2 - 1) * radii[:, None] ** 2).min(axis=0) < powers.min(axis=0)
    winners: Indices = np.where(is_limb[won] & is_flank, of_trunk.argmin(axis=0), won)
    return winners


def _from_subtree_sums(beyond: Floats, bones: Bones) -> Floats:
    """Undoes `Bones.subtree_sums`, in place. No joint passes on more than it has."""
    for joint, children in enumerate(bones.children):
        wanted = beyond[:, children].sum(axis=1)
        beyond[:, children] *= np.minimum(1, beyond[:, joint] / np.maximum(wanted, 1e-300))[:, None]
        beyond[:, joint] = np.maximum(beyond[:, joint] - wanted, 0)
    return beyond


def _graph(points: Pairs, triangles: Indices) -> sparse.csr_array:
    """Links points that are one or two edges apart, so that ways through it are nearly straight."""
    one, other = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    edges = sparse.csr_array((np.ones(len(one)), (one, other)), shape=(len(points),) * 2)
    one, other = ((edges + edges.T) @ (edges + edges.T)).nonzero()
    return sparse.csr_array((np.abs(points[one] - points[other]), (one, other)), shape=(len(points),) * 2)


def _discs(mesh: FigureMesh, points: Pairs, parts: Indices, bones: Bones) -> list[_Disc]:
    """The discs along all bones, each with the joint that moves it."""
    rim = KDTree(outline(mesh.depth))

    def depth_at(spots: Floats) -> Floats:
        columns, rows = np.clip(spots, 0, np.array(mesh.depth.shape[::-1]) - 1).astype(int).T
        return mesh.depth[rows, columns]

    def discs_at(places: Pairs, owner: int, end: int) -> list[_Disc]:
        spots = as_points(places)
        spots = np.where(depth_at(spots)[:, None] > 0, spots, rim.data[rim.query(spots)[1]])
        corners = mesh.triangles[triangles_at(spots, mesh.points, mesh.triangles)]
        anchors = corners[np.arange(len(places)), np.abs(points[corners] - places[:, None]).argmin(axis=1)]
        on_figure = spots[:, 0] + 1j * spots[:, 1]
        return [
            _Disc(place, radius, anchor, owner, end, miss < _THINNEST)
            for place, radius, anchor, miss in zip(
                on_figure, depth_at(spots), anchors, abs(on_figure - places), strict=True
            )
        ]

    # Limbs that no skeleton joins hang from a body that stays with the puppet.
    has_still_body = len(bones.children[0]) > 1 and not any(bones.is_trunk[1:])
    discs: list[_Disc] = []
    jointed = set()
    for end, parent in enumerate(bones.parents[1:], 1):
        stop = bones.places[end]
        (joint,) = discs_at(np.array([stop]), end, end)
        jointed.add(parts[joint.point])
        if not parent and not has_still_body:
            discs += [joint] * (not bones.children[end])
            continue
        start = bones.places[parent] if parent else complex(points.mean())
        if start == stop and (bones.children[end] or len(bones.children[parent]) > 1) and discs:
            continue
        count = min(_MOST_DISCS_ON_A_BONE, 2 + int(abs(stop - start) / _DISC_SPACING))
        first, *between, last = discs_at(np.linspace(start, stop, count, dtype=complex), parent, end)
        bone = [first, *(disc for disc in between if disc.is_on_figure), last]
        discs += bone if bones.children[end] else _with_bulge(bone)
    # An end joint at the neck takes the head beyond it, but a hand on the hip does not take the body.
    for end, place in enumerate(bones.places):
        if not bones.children[end] and (way := bones.direction_in(end)):
            onward = place + way * np.arange(0, max(mesh.depth.shape), _DISC_SPACING)
            if (swelling := _swelling(depth_at(as_points(onward)))) is not None:
                bulge = discs_at(onward[swelling], end, end)
                others = (disc for disc in discs if disc.end != end)
                if all(abs(disc.place - bulge[-1].place) > bulge[-1].radius for disc in others):
                    discs += bulge
    return [disc for disc in discs if parts[disc.point] in jointed] or discs


def _swelling(radii: Floats) -> slice | None:
    """Along a line of discs, the stretch from a waist near the first to the widest place after it."""
    waist = int(radii[: 1 + int(radii[0] / _DISC_SPACING)].argmin())
    widest = waist + int(np.argmax(np.append(np.diff(radii[waist:]) < 0, True)))
    swells = radii[waist] > 0 and radii[widest] > _BULGE * radii[0] + 1
    return slice(waist + 1, widest + 1) if swells else None


def _with_bulge(bone: list[_Disc]) -> list[_Disc]:
    """An end joint in the middle of a head or a hand takes all of it, back to the neck or wrist."""
    radii = np.array([disc.radius for disc in bone])
    is_near = np.array([abs(disc.place - bone[-1].place) for disc in bone]) < 2 * radii[-1] + _DISC_SPACING
    waist = np.flatnonzero(is_near & (radii <= radii[is_near].min() + 1))[-1]
    if radii[waist:].max() < _BULGE * radii[waist] + 1:
        return bone
    return bone[: waist + 1] + [disc._replace(owner=disc.end) for disc in bone[waist + 1 :]]


def _mitred(points: Pairs, owner: Indices, end: Indices, radius: Floats, bones: Bones) -> Floats:
    """Points × joints. Two bones meet, softly, on the line that halves their angle.

    What lies past an end joint is that joint's.
    """
    owned = np.eye(len(bones.places))[owner]
    for joint, (place, parent) in enumerate(zip(bones.places, bones.parents, strict=True)):
        direction_in, children = bones.direction_in(joint), bones.children[joint]
        if len(children) > 1 or not direction_in:
            continue
        along = (
            (points - place) * cmath.rect(1, -cmath.phase(direction_in + bones.direction_out(joint)))
        ).real
        past = np.clip(0.5 + along / np.maximum(_MITRE * radius, 2 * _DISC_SPACING), 0, 1)
        is_near = np.abs(points - place) < 1.5 * radius + _DISC_SPACING
        onward = owned[:, parent] * past * ((end == joint) & (is_near | (not children)))
        back = owned[:, joint] * (1 - past) * ((owner == joint) & is_near & bool(children))
        owned[:, joint] += onward - back
        owned[:, parent] -= onward - back
    return owned


def _blurred(values: Floats, points: Pairs, mesh: FigureMesh, reach: Floats) -> Floats:
    """One implicit step of diffusion, by cotangent weights. Each column fades over about its `reach`."""
    corner, one, other = (np.roll(mesh.triangles, shift, axis=1).ravel() for shift in range(3))
    product = (points[one] - points[corner]).conjugate() * (points[other] - points[corner])
    doubled_area = np.maximum(np.abs(product.imag), 1e-6)
    pull = sparse.csr_array((product.real / doubled_area / 2, (one, other)), shape=(len(points),) * 2)
    pull = (pull + pull.T).maximum(0)
    area, laplacian = np.bincount(corner, doubled_area / 6), sparse.diags_array(pull.sum(axis=1)) - pull
    # Columns of nearly one reach share a factorisation.
    steps, blurred = np.rint(4 * np.log2(reach)), np.empty_like(values)
    for step in np.unique(steps):
        inertia = area / 2 ** (step / 2)
        system = splu((sparse.diags_array(inertia) + laplacian).tocsc())
        blurred[:, steps == step] = system.solve(values[:, steps == step] * inertia[:, None])
    return blurred
