"""An SVG puppet as paths that bend.

Its shapes are cut into one limb for each joint, along the mesh's own edges, so that limbs pass in front of
each other as the triangles do. A limb moves as a layer, and only what bends on top of that needs keys.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

import numpy as np
import pathops
from scipy import ndimage

from gaffe._base.bitmap import Mask
from gaffe._base.color import Color, Paint
from gaffe._base.geometry import Floats, Indices, Matrix, Pairs, as_points
from gaffe._display.items import DisplayList, Mesh
from gaffe._library.puppets.puppet import PuppetParts
from gaffe._library.puppets.rigged_picture import RiggedPicture
from gaffe._lottie import curves, paints
from gaffe._lottie.cutting import Coat, coats_of, cut_out, straightened
from gaffe._lottie.keyframes import Json
from gaffe._lottie.marks import Bent, Image, Mark, Sheet, tint_of
from gaffe._lottie.notes import Notes
from gaffe._lottie.outlines import densified
from gaffe._lottie.paints import Tints
from gaffe._lottie.pictures import PictureAssets
from gaffe._lottie.transforms import still
from gaffe._media.svg.geometry import stretch_of
from gaffe._media.svg.picture import SvgPicture
from gaffe._media.svg.shapes import shapes_of
from gaffe._output.patches import bounds
from gaffe._raster import draw
from gaffe._rig.skinning.skin import Skin

# In frame pixels: how far curves may stray from the bent outline, and keyframes from the curves.
_CURVE_SLACK, _KEY_SLACK = 0.2, 0.2
# As shares of the figure's longer side: how far a limb overlaps the next, and the step between samples.
_BLEED, _STEP = 1 / 300, 1 / 200
# Out of 255. A face that differs from the drawing by less than this is left to the drawing.
_FAINTEST_CHANGE = 6
# With more fills and strokes than this, pictures are smaller than keyed paths.
_MOST_COATS = 1000
_BENDS_NO_PICTURES = "Lottie cannot bend a picture"


class _Piece(NamedTuple):
    """What a limb has of one coat. Each point of its polygons is a mix of three points of the mesh."""

    paint: Paint
    placed: Matrix
    polygons: list[tuple[Indices, Floats]]


class LimbArt:
    """The art on the triangles that one joint mostly carries. `used` are the mesh's points that it needs."""

    def __init__(self, skin: Skin, joint: int, is_own: Mask, cuts: Pairs, coats: Sequence[Coat]) -> None:
        rest, side = skin.points @ np.array([1, 1j]), float(np.ptp(skin.points, axis=0).max())
        a, b, c = rest[skin.triangles.T]
        is_clockwise = ((b - a).conj() * (c - a)).imag > 0
        triangles = np.where(is_clockwise[:, None], skin.triangles, skin.triangles[:, ::-1])
        own, others = triangles[is_own], triangles[~is_own]
        near = np.concatenate([own, others[np.isin(others, own).any(axis=1)]])
        self.used, renumbered = np.unique(near, return_inverse=True)
        near = renumbered.reshape(-1, 3).astype(np.int32)
        self._pieces = [
            _Piece(
                coat.paint,
                coat.placed,
                [
                    _pinned(densified(each, _STEP * side), rest[self.used], near, len(own))
                    for each in polygons
                ],
            )
            for coat, polygons in cut_out(coats, cuts, own, others, _BLEED * side)
        ]
        # The points that follow the joint the most closely say where the limb as a whole is.
        points = np.unique(own)
        weights = skin.weights[points, joint]
        self._core = points[weights >= min(0.999, np.sort(weights)[-12:][0])]
        if np.linalg.matrix_rank(skin.points[self._core] - skin.points[self._core[0]], side / 100) < 2:
            self._core = points
        self._solver = np.linalg.pinv(np.column_stack([skin.points[self._core], np.ones(len(self._core))]))

    def matrix(self, points: Floats) -> Matrix:
        """From the picture to the frame, for the posed points of the whole mesh."""
        return Matrix(*(self._solver @ points[self._core]).T.ravel().tolist())

    def shapes(self, points: Pairs, scales: Floats, tints: Tints) -> list[Json]:
        """For its `used` points in its own coordinates, at each moment."""
        groups = []
        for paint, placed, polygons in self._pieces:
            if isinstance(paint, Color):
                # Small whole numbers are the shortest to write.
                first = points[0, polygons[0][0]]
                unit = float(f"{_KEY_SLACK / 1.51 / scales.max():.3g}") * (1 + 1j)
                placed = Matrix.placing(complex(first.mean().round()), unit)
            back, slacks = placed.inverse(), 1 / (scales * stretch_of(placed))
            own = back.apply_all(as_points(points.ravel())).view(complex).reshape(points.shape)
            items = []
            for corners, shares in polygons:
                fitted = curves.fitted((own[:, corners] * shares).sum(axis=2), _CURVE_SLACK * slacks)
                items.append(curves.path(tints.moments, fitted, _KEY_SLACK * slacks))
            items.append(paints.fill([paint], tints, _KEY_SLACK * float(slacks.min()), even_odd=False))
            groups.append({"ty": "gr", "it": [*items, {"ty": "tr", **still(placed)}]})
        return groups[::-1]


def _pinned(polygon: Pairs, points: Pairs, triangles: Indices, own: int) -> tuple[Indices, Floats]:
    """For each point, its triangle's corners and their shares. The first `own` triangles are preferred."""
    corners = points[triangles] - polygon[:, None, None]
    areas = (np.roll(corners, 1, axis=2).conj() * np.roll(corners, 2, axis=2)).imag
    shares = areas / (areas.sum(axis=2, keepdims=True) + 1e-30)
    depths = shares.min(axis=2)
    depths[:, :own] += 0.01
    best = depths.argmax(axis=1)
    return triangles[best], shares[np.arange(len(polygon)), best]


class Puppets:
    def __init__(self, pictures: PictureAssets, notes: Notes) -> None:
        self._pictures, self._notes = pictures, notes
        self._limbs: dict[RiggedPicture, dict[int, LimbArt] | str] = {}
        self._faces: dict[tuple[RiggedPicture, bytes], Image | None] = {}

    def marks(self, mesh: Mesh, size: tuple[int, int]) -> tuple[Mark, ...] | str:
        """The limbs from back to front, or else why the mesh has to be drawn."""
        node = mesh.nodes[0] if mesh.nodes else None
        parts = getattr(node, "prepared", None)
        if not isinstance(parts, PuppetParts) or (figure := parts.figure) is None:
            return _BENDS_NO_PICTURES
        if figure not in self._limbs:
            self._limbs[figure] = _limbs(figure)
        if isinstance(limbs := self._limbs[figure], str):
            return limbs
        if not np.abs(mesh.frame_points).max() < 1e9:
            return ()
        tint, name = tint_of(*mesh.tint), str(node)
        found = tuple(
            self._posed(mesh, figure, limbs, Mark(node, name, Sheet((), size), tint=(*tint[:3], 1.0)))
        )
        return (
            found if tint[3] >= 1 else (Mark(node, name, Sheet(found, size), tint=(1.0, 1.0, 1.0, tint[3])),)
        )

    def _posed(
        self, mesh: Mesh, figure: RiggedPicture, limbs: dict[int, LimbArt], blank: Mark
    ) -> Iterator[Mark]:
        skin = figure.rig.skin
        # An acting face adds points of its own, whose triangles follow the head's.
        is_face = mesh.triangles[:, 0] >= len(skin.points)
        owners = np.full(len(is_face), -1)
        owners[~is_face] = _owners(skin, mesh.triangles[~is_face])
        matrix = None
        for joint in owners[np.sort(np.unique(owners, return_index=True)[1])].tolist():
            if joint >= 0:
                limb = limbs[joint]
                matrix = own if abs((own := limb.matrix(mesh.frame_points)).determinant) > 1e-12 else None
                if matrix:
                    points = matrix.inverse().apply_all(mesh.frame_points[limb.used]) @ np.array([1, 1j])
                    yield blank._replace(key=(blank.key, joint), content=Bent(limb, points), matrix=matrix)
            elif matrix and (face := self._face(mesh, figure, is_face, matrix)):
                self._notes.stored_as_pictures(f"the face of `{blank.name}`", "an acting face is repainted")
                yield blank._replace(content=face, matrix=matrix)

    def _face(self, mesh: Mesh, figure: RiggedPicture, is_face: Mask, head: Matrix) -> Image | None:
        """Where the acting face differs from the drawn one, as a patch for the head at rest."""
        skin = figure.rig.skin
        count, texels = len(skin.points), np.ptp(mesh.bitmap_points[: len(skin.points)], axis=0)
        scale = texels / np.ptp(skin.points, axis=0)
        face = (head.inverse().apply_all(mesh.frame_points[count:]) * scale * 8).round() / 8 + 0.0
        key = figure, sha256(face.tobytes() + mesh.bitmap_points[count:].tobytes()).digest()
        if key not in self._faces:
            reach = np.ptp(face, axis=0).max() / 2
            low, high = np.floor(face.min(axis=0) - reach), np.ceil(face.max(axis=0) + reach)
            size, points = (
                (high - low).astype(int).tolist(),
                np.concatenate([skin.points * scale, face]) - low,
            )
            plain = figure.bitmap(0.99 * float(scale.min()))
            pixel = plain.width / figure.picture.size.real, plain.height / figure.picture.size.imag
            triangles = np.concatenate([skin.triangles, mesh.triangles[is_face]])
            before, after = (
                draw(DisplayList((size[0], size[1]), items=(each,)))
                for each in (
                    Mesh(plain, skin.points * pixel, points[:count], skin.triangles),
                    Mesh(mesh.bitmap, mesh.bitmap_points, points, triangles),
                )
            )
            changed = np.abs(after.astype(int) - before).max(axis=2) > _FAINTEST_CHANGE
            self._faces[key] = None
            if changed.any():
                rows, columns = bounds(patch := ndimage.binary_dilation(changed, iterations=3))
                picture = self._pictures.of_pixels((after * patch[..., None])[rows, columns], False)
                corner = np.add(low, (columns.start, rows.start)) / scale
                extent = (picture.width, picture.height) / scale
                self._faces[key] = Image(picture, complex(*corner), complex(*extent))
        return self._faces[key]


def _owners(skin: Skin, triangles: Indices) -> Indices:
    return np.asarray(skin.weights[triangles].sum(axis=1).argmax(axis=1))


def _limbs(figure: RiggedPicture) -> dict[int, LimbArt] | str:
    """By joint, or else why there can be none."""
    picture, (matte, skin) = figure.picture, figure.rig
    if not isinstance(picture, SvgPicture):
        return _BENDS_NO_PICTURES
    if matte is not None:
        return "Lottie cannot bend a drawing that is cut out by a mask, or from its paper"
    if isinstance(art := shapes_of(picture), str):
        return f"`{picture.drawing.name}` has {art}"
    owners = _owners(skin, skin.triangles)
    cuts = straightened(skin.points @ np.array([1, 1j]), skin.triangles, owners)
    with suppress(pathops.PathOpsError):
        if len(coats := coats_of(art, picture.corner, picture.size)) <= _MOST_COATS:
            return {
                joint: LimbArt(skin, joint, owners == joint, cuts, coats)
                for joint in np.unique(owners).tolist()
            }
    return f"the shapes of `{picture.drawing.name}` are too many, or too intricate, to cut into limbs"
