"""How much each joint moves each point of a mesh.

Discs are set along each bone, as wide as the figure is there. A point belongs to the disc whose edge it is
deepest in, measuring through the figure, so a belly is the spine's though an arm is nearer.
That ownership is then blurred along the mesh, further for a thicker limb. Where a head, a limb or a foot
is joined on by a seam, the seam decides instead.
"""

from __future__ import annotations

import cmath
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from gaffe._base.geometry import Floats, Indices, Pairs, angle_of
from gaffe._rig.skinning.bones import Bones
from gaffe._rig.skinning.discs import DISC_SPACING, THINNEST, discs_along
from gaffe._rig.skinning.mesh import FigureMesh
from gaffe._rig.skinning.seams import Seam, find_seams

# A way through the mesh's graph is up to this much longer than the straight one.
_DETOUR = 1.05
_ACROSS_A_SEAM = 1e4
# A trunk is seldom round, so its flanks lie about this much further out than its nearest outline.
_FLANK = 1.17
# Shares of a limb's half thickness.
_MITRE, _BLUR = 0.9, 0.25
_LEAST_WEIGHT = 0.02


def bind(mesh: FigureMesh, bones: Bones) -> tuple[FigureMesh, Floats, Floats]:
    """Binds a mesh to bones. All lengths are in the mesh's cells.

    Gives the mesh, parted where a limb only touches another part; the weights, points × joints with each
    row summing to 1; and each joint's half thickness.
    """
    if len(bones.places) == 1:
        return mesh, np.ones((len(mesh.points), 1)), np.ones(1)
    binding = _Binding(mesh, bones)
    parted, seams = find_seams(mesh, bones, binding.discs, bones.subtree_sums(binding.owned()[0]))
    if parted is not mesh:
        binding = _Binding(parted, bones)
    return parted, *binding.weights(seams)


class _Binding:
    """A mesh, with the distances from the discs to its points."""

    def __init__(self, mesh: FigureMesh, bones: Bones) -> None:
        self._mesh, self._bones = mesh, bones
        points = self._points = mesh.points[:, 0] + 1j * mesh.points[:, 1]
        self._graph = _graph(points, mesh.triangles)
        parts = sparse.csgraph.connected_components(self._graph, directed=False)[1]
        self.discs = discs_along(mesh, points, parts, bones)
        places, self._radii, anchors, _, self._owners, self._ends, _ = map(
            np.array, zip(*self.discs, strict=True)
        )
        self._straight = np.abs(points - places[:, None])
        starts, start_of = np.unique(anchors, return_inverse=True)
        through = sparse.csgraph.dijkstra(self._graph, indices=starts)[start_of]
        through -= abs(points[anchors] - places)[:, None]
        self._distances = np.maximum(self._straight, through / _DETOUR)
        self._loose_parts = [parts == part for part in np.setdiff1d(parts, parts[anchors])]

    def owned(self, sides: Sequence[tuple[int, Floats]] = ()) -> tuple[Floats, Floats]:
        """Points × joints, and each joint's half thickness.

        No disc reaches across a seam; `sides` has each one's joint, and how far past it each point is.
        """
        bones, owners, distances = self._bones, self._owners, self._distances.copy()
        for joint, past in sides:
            is_beyond = bones.carries[joint, owners]
            if is_beyond.any():
                distances[np.ix_(is_beyond, past < 0)] += _ACROSS_A_SEAM
                distances[np.ix_(~is_beyond, past > 0)] += _ACROSS_A_SEAM
        won = _owning_discs(distances, self._radii, owners, bones)
        radii = self._radii[won]
        owned = _mitred(self._points, owners[won], self._ends[won], radii, bones)
        for loose in self._loose_parts:
            owned[loose] = (
                np.arange(len(bones.places)) == owners[self._straight[:, loose].min(axis=1).argmin()]
            )
        mean_radii = (radii[:, None] * owned).sum(axis=0) / np.maximum(owned.sum(axis=0), 1)
        return owned, np.maximum(mean_radii, 2 * THINNEST)

    def weights(self, seams: Sequence[Seam]) -> tuple[Floats, Floats]:
        bones, sides = self._bones, [(seam.joint, self._past(seam)) for seam in seams]
        owned, thickness = self.owned(sides)
        beyond = _blurred(bones.subtree_sums(owned), self._points, self._mesh, _BLUR * thickness)
        beyond = np.clip((beyond - _LEAST_WEIGHT) / (1 - 2 * _LEAST_WEIGHT), 0, 1)
        # Heads go first, since they bend what is before their seams, and must leave the arms out of that.
        for seam, (joint, past) in sorted(zip(seams, sides, strict=True), key=lambda each: each[0].bends_to):
            joined = ~np.isnan(past)
            nearness = np.clip(
                3 * (1 - np.abs(self._points[joined] - bones.places[joint]) / seam.reach), 0, 1
            )
            start = seam.bends_from * nearness
            share = np.clip((past[joined] - start) / (seam.bends_to - start), 0, 1)[:, None]
            share = share * share * (3 - 2 * share)
            others = np.where(bones.carries[joint], beyond[joined], beyond[joined] * (1 - share))
            beyond[joined] = others + share * bones.carries[:, joint]
            beyond[joined, joint] = share[:, 0]
        return _from_subtree_sums(beyond, bones), thickness

    def _past(self, seam: Seam) -> Floats:
        """How far each point is past a seam, through the figure. It is NaN in a part that is not joined."""
        inside, outside = (self._mesh.triangles[side].ravel() for side in (seam.carried, ~seam.carried))
        away: Floats = sparse.csgraph.dijkstra(
            self._graph, indices=np.intersect1d(inside, outside), min_only=True
        )
        away[np.isinf(away)] = np.nan
        away[np.unique(outside)] *= -1
        return away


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


def _mitred(points: Pairs, owner: Indices, end: Indices, radius: Floats, bones: Bones) -> Floats:
    """Points × joints. Two bones meet, softly, on the line that halves their angle.

    What lies past an end joint is that joint's.
    """
    owned = np.eye(len(bones.places))[owner]
    for joint, (place, parent) in enumerate(zip(bones.places, bones.parents, strict=True)):
        direction_in, children = bones.direction_in(joint), bones.children[joint]
        if len(children) > 1 or not direction_in:
            continue
        along = ((points - place) * cmath.rect(1, -angle_of(direction_in + bones.direction_out(joint)))).real
        past = np.clip(0.5 + along / np.maximum(_MITRE * radius, 2 * DISC_SPACING), 0, 1)
        is_near = np.abs(points - place) < 1.5 * radius + DISC_SPACING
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
