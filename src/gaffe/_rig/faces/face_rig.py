"""A drawn face, ready to act on a figure's mesh."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.geometry import Floats, Indices, Pair, Pairs, as_points
from gaffe._base.tiled_bitmap import small_enough
from gaffe._rig.faces.atlas import FaceAtlas
from gaffe._rig.faces.expression import Expression
from gaffe._rig.faces.eyes import Eye
from gaffe._rig.faces.grid import CELLS, FaceGrid
from gaffe._rig.faces.marks import find_marks
from gaffe._rig.faces.mouth import Mouth
from gaffe._rig.faces.pieces import Pen, Piece, covering, room
from gaffe._rig.skinning.mesh import triangles_at
from gaffe._rig.skinning.skin import Skin, Stack

# A face that has turned all the way slides this far, if it has the room, and is this much narrower.
_SLIDE, _NARROWING = 0.3, 0.14
# The face rides on a lattice of points that are this many cells apart, and are pinned to the mesh.
_PIN_SPACING = 12
_ATLASES_KEPT = 3
# The longest diagonal at which a vector picture is drawn to find its marks.
_MOST_EXAMINED = 3000


class _Posed(NamedTuple):
    """A face before its figure bends. Each point is the sum of four `pins`, by their `shares`."""

    bitmap_points: Floats
    pins: Indices
    shares: Floats
    triangles: Indices


class FaceRig:
    """`sharp` gives a picture of `size` at a scale. `missing` has the places where no feature is drawn."""

    def __init__(
        self,
        sharp: Callable[[float], Bitmap],
        size: Pair,
        skin: Skin,
        eyes: Sequence[Pair],
        mouth: Pair | None,
    ) -> None:
        grid = FaceGrid.around(eyes, mouth, np.ptp(skin.points, axis=0).max())
        bitmap = small_enough(sharp(min(CELLS / abs(grid.axis), _MOST_EXAMINED / abs(size))))
        self._size, self._skin, self._grid = size, skin, grid
        places, at = grid.places(), grid.from_picture(np.array([*eyes, mouth or 0j])).tolist()
        found = find_marks(grid.colors(bitmap, size), places, at[:-1], None if mouth is None else at[-1])
        asked = zip([*eyes, mouth], [*found.eyes, found.mouth], strict=True)
        self.missing = [place for place, mark in asked if place is not None and mark is None]
        seen = [(each, place) for each, place in zip(found.eyes, at, strict=False) if each]
        self._fixed, self._pupils = found.fixed, [each.pupil for each, _ in seen if each.pupil]
        main = [each.eye for each, _ in seen] + ([found.mouth.lips] if found.mouth else [])
        of_mouth = [found.mouth.lips, *found.mouth.riders] if found.mouth else []
        self._marks = main + [each.brow for each, _ in seen if each.brow] + found.others + of_mouth[1:]
        pen = float(np.clip(min((mark.pen for mark in main), default=0), 0.035, 0.11))
        self._pens = [Pen(each.eye, max(pen, min(each.eye.pen, 0.07))) for each, _ in seen]
        self._eyes = [
            Eye(each, places, found.fixed, -int(np.sign(round(place.real, 6))), lid)
            for (each, place), lid in zip(seen, self._pens, strict=True)
        ]
        beside = np.any([found.fixed, *(each.area for each in self._marks if each not in of_mouth)], axis=0)
        self._mouth = found.mouth and Mouth(found.mouth, places, beside, pen)
        self._pens += [self._mouth.pen] if self._mouth else []
        self._others = [covering(mark, places) for mark in found.others]
        self._atlases: dict[tuple[int, int], tuple[FaceAtlas, Floats]] = {}
        self._last: tuple[object, _Posed] | None = None
        self._last_order: tuple[Indices, int] | None = None
        if self._marks:
            self._measure_slides(places)
            self._pin(places)

    def _measure_slides(self, places: Pairs) -> None:
        """To each side. Narrowing draws the leading feature back, so the rest can slide further than it."""
        self._slides = [
            min(
                _SLIDE,
                *(
                    0.85 * room(mark.area, self._fixed, way, 0.4)
                    + _NARROWING * max(0.3, (way * places.real[mark.area]).max())
                    for mark in self._marks
                    if mark in self._marks[: len(self._pens)]
                ),
            )
            for way in (-1, 1)
        ]

    def _pin(self, places: Pairs) -> None:
        skin, lattice = self._skin, places[::_PIN_SPACING, ::_PIN_SPACING]
        self._first_pin, self._pin_counts = lattice[0, 0], lattice.shape
        drawn = np.concatenate([places[mark.area][::7] for mark in self._marks])
        owners = skin.weights[skin.triangles].sum(axis=1).argmax(axis=1)
        under = triangles_at(as_points(self._grid.to_picture(drawn)), skin.points, skin.triangles)
        self._head = np.unique(owners[under])
        # Only the head's triangles count, or a hand that is drawn beside it would take the face along.
        head = skin.triangles[np.isin(owners, self._head)]
        pins = self._grid.to_picture(lattice.ravel())
        self._pin_corners = head[triangles_at(as_points(pins), skin.points, head)]
        corners = skin.points[self._pin_corners] @ np.array([1, 1j]) - pins[:, None]
        areas = (np.roll(corners, 1, axis=1).conj() * np.roll(corners, 2, axis=1)).imag
        self._pin_shares = areas / areas.sum(axis=1, keepdims=True)

    def mesh(
        self, expression: Expression, whole: Bitmap, points: Floats, stack: Stack
    ) -> tuple[Bitmap, Floats, Floats, Stack] | None:
        """The figure with this expression: a bitmap, the points in it, the posed points, and the triangles.

        It is given the figure's bitmap, and its mesh as it is bent and sorted. None if the face has no ink.
        """
        if not self._marks:
            return None
        atlas, figure_points = self._atlas(small_enough(whole))
        if self._last is None or self._last[0] != (expression, atlas):
            self._last = (expression, atlas), self._posed(expression, atlas, figure_points)
        posed, bent = self._last[1], points[:, 0] + 1j * points[:, 1]
        pins = (bent[self._pin_corners] * self._pin_shares).sum(axis=1)
        face, split = (
            as_points((pins[posed.pins] * posed.shares).sum(axis=0)),
            self._after_head(stack.triangles),
        )
        triangles, heights = stack.triangles, stack.heights
        own = np.full(len(posed.triangles), stack.heights[split - 1])
        ordered = Stack(
            np.concatenate([triangles[:split], posed.triangles, triangles[split:]]),
            np.concatenate([heights[:split], own, heights[split:]]),
        )
        return atlas.bitmap, posed.bitmap_points, np.concatenate([points, face]), ordered

    def _atlas(self, whole: Bitmap) -> tuple[FaceAtlas, Floats]:
        """With the figure's points in it."""
        key, size, points = (whole.width, whole.height), self._size, self._skin.points
        if (kept := self._atlases.pop(key, None)) is None:
            lifted = self._pupils, self._marks, self._pens, self._fixed
            atlas = FaceAtlas(whole, size, points[:, 1].max(), self._grid, *lifted)
            kept = atlas, points * (whole.width / size.real, whole.height / size.imag)
        self._atlases = dict([*self._atlases.items(), (key, kept)][-_ATLASES_KEPT:])
        return kept

    def _after_head(self, triangles: Indices) -> int:
        """The face lies on the head, and under whatever is drawn after that."""
        if self._last_order is None or self._last_order[0] is not triangles:
            owners = self._skin.weights[triangles].sum(axis=1).argmax(axis=1)
            self._last_order = triangles, int(np.flatnonzero(np.isin(owners, self._head))[-1]) + 1
        return self._last_order[1]

    def _posed(self, expression: Expression, atlas: FaceAtlas, figure_points: Floats) -> _Posed:
        pieces: list[Piece] = [*self._others]
        pieces += self._mouth.posed(expression.smile, expression.lips) if self._mouth else ()
        adds_brows = all(eye.has_room_for_brow for eye in self._eyes)
        pieces += (piece for eye in self._eyes for piece in eye.posed(expression, adds_brows))
        sources, drawn, posed, triangles = zip(*pieces, strict=True)
        starts = np.cumsum([len(figure_points), *map(len, drawn[:-1])])
        corners = np.concatenate(triangles) + starts.repeat([len(each) for each in triangles])[:, None]
        places, yaw = np.concatenate(posed), expression.yaw
        places += yaw * self._slides[yaw > 0] - _NARROWING * abs(yaw) * places.real
        at, (rows, columns) = (places - self._first_pin) * (CELLS / _PIN_SPACING), self._pin_counts
        column, row = at.real.clip(0, columns - 2).astype(int), at.imag.clip(0, rows - 2).astype(int)
        x, y, first = at.real - column, at.imag - row, row * columns + column
        return _Posed(
            np.concatenate([figure_points, as_points(atlas.texels(sources, drawn))]),
            first + np.array([[0], [1], [columns], [columns + 1]]),
            np.array([(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y]),
            corners.astype(np.int32),
        )
