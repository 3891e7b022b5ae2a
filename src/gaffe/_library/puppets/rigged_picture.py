"""A puppet's picture: cut out and rigged when it is first drawn, so that checking a script stays quick."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import WHITE, Color
from gaffe._base.geometry import Floats, Matrix, Pair
from gaffe._base.tiled_bitmap import small_enough
from gaffe._display.items import Item, Mesh
from gaffe._media.image.pictures import Picture
from gaffe._model.parts import StackedPart
from gaffe._rig.skinning.bones import Bones
from gaffe._rig.skinning.matte import Matte, cut
from gaffe._rig.skinning.rig import Rig, cached_rig
from gaffe._rig.skinning.skin import Stack

if TYPE_CHECKING:
    from gaffe._rig.faces.face_rig import FaceRig

_LEAST_TRACED_SIDE = 512


def traced(picture: Picture) -> Bitmap:
    """The picture, sharp enough for finding its outline."""
    scale = _LEAST_TRACED_SIDE / max(picture.size.real, picture.size.imag)
    return picture.bitmap(2.0 ** math.ceil(math.log2(scale) - 1e-6))


@dataclass(frozen=True, eq=False)
class MeshPart(StackedPart):
    """A figure in a pose, as a part of a look."""

    bitmap: Bitmap
    bitmap_points: Floats
    art_points: Floats
    stack: Stack

    def between(self, low: float, high: float) -> MeshPart:
        kept = slice(*np.searchsorted(self.stack.heights, (low, high), side="right"))
        return replace(self, stack=Stack(self.stack.triangles[kept], self.stack.heights[kept]))

    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item:
        frame_points = frame_from_art.apply_all(self.art_points)
        return Mesh(self.bitmap, self.bitmap_points, frame_points, self.stack.triangles, tint)


@dataclass(frozen=True, eq=False)
class RiggedPicture:
    picture: Picture
    mask: Matte | None
    bones: Bones
    _cut: dict[tuple[int, int], Bitmap] = field(default_factory=dict)
    _faces: dict[object, FaceRig] = field(default_factory=dict)

    @cached_property
    def rig(self) -> Rig:
        return cached_rig(traced(self.picture), self.picture.size, self.mask, self.bones)

    def bitmap(self, scale: float) -> Bitmap:
        """The picture, cut out, and as sharp as it can be at this scale."""
        whole = self.picture.bitmap(scale)
        if self.rig.matte is None:
            return whole
        whole = small_enough(whole)
        if (size := (whole.width, whole.height)) not in self._cut:
            self._cut[size] = cut(whole, self.rig.matte)
        return self._cut[size]

    def face(self, eyes: tuple[Pair, ...], mouth: Pair | None) -> FaceRig:
        if (eyes, mouth) not in self._faces:
            from gaffe._rig.faces.face_rig import FaceRig

            self._faces[eyes, mouth] = FaceRig(self.bitmap, self.picture.size, self.rig.skin, eyes, mouth)
        return self._faces[eyes, mouth]

    def part(self, scale: float, points: Floats, stack: Stack) -> MeshPart:
        bitmap, size = self.bitmap(scale), self.picture.size
        pixels = bitmap.width / size.real, bitmap.height / size.imag
        return MeshPart(bitmap, self.rig.skin.points * pixels, points, stack)
