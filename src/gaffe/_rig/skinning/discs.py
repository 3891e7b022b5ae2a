"""Sets discs along a puppet's bones, each as wide as the figure is there. Lengths are in the mesh's cells."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from gaffe._base.geometry import Floats, Indices, Pair, Pairs, as_points
from gaffe._rig.skinning.bones import Bones
from gaffe._rig.skinning.mesh import FigureMesh, outline, triangles_at

DISC_SPACING, THINNEST = 10, 6
_MOST_DISCS_ON_A_BONE = 40
# A head or a hand is this much wider than the neck or wrist before it.
_BULGE = 1.2


class Disc(NamedTuple):
    """A circle on the bone that ends at the joint `end`. `point` is the mesh's nearest to its centre."""

    place: Pair
    radius: float
    point: int
    triangle: int
    owner: int
    end: int
    is_on_figure: bool


def discs_along(mesh: FigureMesh, points: Pairs, parts: Indices, bones: Bones) -> list[Disc]:
    """The discs along all bones, each with the joint that moves it."""
    rim = KDTree(outline(mesh.depth))

    def depth_at(spots: Floats) -> Floats:
        columns, rows = np.clip(spots, 0, np.array(mesh.depth.shape[::-1]) - 1).astype(int).T
        return mesh.depth[rows, columns]

    def discs_at(places: Pairs, owner: int, end: int) -> list[Disc]:
        spots = as_points(places)
        spots = np.where(depth_at(spots)[:, None] > 0, spots, rim.data[rim.query(spots)[1]])
        triangles = triangles_at(spots, mesh.points, mesh.triangles)
        corners = mesh.triangles[triangles]
        anchors = corners[np.arange(len(places)), np.abs(points[corners] - places[:, None]).argmin(axis=1)]
        on_figure = spots[:, 0] + 1j * spots[:, 1]
        return [
            Disc(place, radius, anchor, triangle, owner, end, miss < THINNEST)
            for place, radius, anchor, triangle, miss in zip(
                on_figure, depth_at(spots), anchors, triangles, abs(on_figure - places), strict=True
            )
        ]

    # Limbs that no skeleton joins hang from a body that stays with the puppet.
    has_still_body = len(bones.children[0]) > 1 and not any(bones.is_trunk[1:])
    discs: list[Disc] = []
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
        count = min(_MOST_DISCS_ON_A_BONE, 2 + int(abs(stop - start) / DISC_SPACING))
        first, *between, last = discs_at(np.linspace(start, stop, count, dtype=complex), parent, end)
        bone = [first, *(disc for disc in between if disc.is_on_figure), last]
        discs += bone if bones.children[end] else _with_bulge(bone)
    # An end joint at the neck takes the head beyond it, but a hand on the hip does not take the body.
    for end, place in enumerate(bones.places):
        if not bones.children[end] and (way := bones.direction_in(end)):
            onward = place + way * np.arange(0, max(mesh.depth.shape), DISC_SPACING)
            radii, others = depth_at(as_points(onward)), [disc for disc in discs if disc.end != end]
            bulge = [] if (swelling := _swelling(radii)) is None else discs_at(onward[swelling], end, end)
            if bulge and all(abs(disc.place - bulge[-1].place) > bulge[-1].radius for disc in others):
                discs += bulge
            elif end in bones.heads and (length := int(np.argmin(np.append(radii, 0) > 0))) > 1:
                # A head with no neck takes what lies clear of the other bones, or the arms would tear it.
                discs += [
                    disc
                    for disc in discs_at(onward[1:length], end, end)
                    if all(abs(disc.place - other.place) > disc.radius for other in others)
                ]
    return [disc for disc in discs if parts[disc.point] in jointed] or discs


def _swelling(radii: Floats) -> slice | None:
    """Along a line of discs, the stretch from a waist near the first to the widest place after it."""
    waist = int(radii[: 1 + int(radii[0] / DISC_SPACING)].argmin())
    widest = waist + int(np.argmax(np.append(np.diff(radii[waist:]) < 0, True)))
    swells = radii[waist] > 0 and radii[widest] > _BULGE * radii[0] + 1
    return slice(waist + 1, widest + 1) if swells else None


def _with_bulge(bone: list[Disc]) -> list[Disc]:
    """An end joint in the middle of a head or a hand takes all of it, back to the neck or wrist."""
    radii = np.array([disc.radius for disc in bone])
    is_near = np.array([abs(disc.place - bone[-1].place) for disc in bone]) < 2 * radii[-1] + DISC_SPACING
    waist = np.flatnonzero(is_near & (radii <= radii[is_near].min() + 1))[-1]
    if radii[waist:].max() < _BULGE * radii[waist] + 1:
        return bone
    return bone[: waist + 1] + [disc._replace(owner=disc.end) for disc in bone[waist + 1 :]]
