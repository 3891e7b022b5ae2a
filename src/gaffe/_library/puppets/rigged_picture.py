"""A puppet's picture: cut out and rigged when it is first drawn, so that checking a script stays quick."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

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
    # Its bands share this, so that the points are placed in the frame once for all of them.
    _placed: dict[Matrix, Floats] = field(default_factory=dict)

    def between(self, low: float, high: float) -> MeshPart:
        return MeshPart(
            self.bitmap, self.bitmap_points, self.art_points, self.stack.between(low, high), self._placed
        )

    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item:
        if frame_from_art not in self._placed:
            self._placed[frame_from_art] = frame_from_art.apply_all(self.art_points)
        return Mesh(self.bitmap, self.bitmap_points, self._placed[frame_from_art], self.stack.triangles, tint)


@dataclass(frozen=True, eq=False)
class RiggedPicture:
    picture: Picture
    mask: Matte | None
    bones: Bones
    _cut: dict[tuple[int, int], Bitmap] = field(default_factory=dict)
    _texels: dict[tuple[int, int], Floats] = field(default_factory=dict)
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
        if (key := (bitmap.width, bitmap.height)) not in self._texels:
            self._texels[key] = self.rig.skin.points * (bitmap.width / size.real, bitmap.height / size.imag)
        return MeshPart(bitmap, self._texels[key], points, stack)
