"""The display list: the stack of cels under the camera. It is in frame pixels, with no names, units or time.

Coordinates name pixel corners, so the centre of the first pixel is (0.5, 0.5). Items are drawn first to last.
A tint multiplies the four premultiplied channels. Its colours may exceed its alpha, which brightens;
the result is then cut off at the pixel's own alpha.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeVar

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import CLEAR, WHITE, Color, Paint
from gaffe._base.geometry import Floats, Indices, Outline, Pair

T = TypeVar("T")


class Blend(IntEnum):
    """How a source meets what lies under it. MULTIPLY and SCREEN are those of CSS; ADD saturates."""

    NORMAL = 0
    ADD = 1
    MULTIPLY = 2
    SCREEN = 3


@dataclass(frozen=True, eq=False)
class _FromNodes:
    """`nodes` says where it comes from, for picking: one for each picture or shape, one for all, or none.

    They change no pixel, so digests leave them out. Those of a display list are its scene.
    """

    nodes: tuple[object, ...] = field(default=(), kw_only=True)


def _some(nodes: tuple[object, ...], rows: slice) -> tuple[object, ...]:
    return nodes[rows] if len(nodes) > 1 else nodes


def changed(item: T, **fields: object) -> T:
    """As `dataclasses.replace`, which takes five times as long."""
    copy = object.__new__(type(item))
    vars(copy).update(vars(item), **fields)
    return copy


@dataclass(frozen=True, eq=False)
class Sprites(_FromNodes):
    """A batch of n pictures. Each covers exactly its rectangle, with an outline one frame pixel soft.

    `frame_from_bitmap` is n × 6 (see Matrix) and `tints` n × 4. A tiled axis repeats without end or seam.
    """

    bitmaps: tuple[Bitmap, ...]
    frame_from_bitmap: Floats
    tints: Floats
    blend: Blend = Blend.NORMAL
    pixelated: bool = False
    tile_x: bool = False
    tile_y: bool = False

    def only(self, rows: slice) -> Sprites:
        matrices, tints = self.frame_from_bitmap[rows], self.tints[rows]
        return changed(
            self,
            bitmaps=self.bitmaps[rows],
            frame_from_bitmap=matrices,
            tints=tints,
            nodes=_some(self.nodes, rows),
        )


@dataclass(frozen=True, eq=False)
class Mesh(_FromNodes):
    """Textured triangles (m × 3 indices into both n × 2 point arrays), drawn in order, in either winding.

    An edge that two triangles share, by index, is seamless; any other edge is anti-aliased.
    """

    bitmap: Bitmap
    bitmap_points: Floats
    frame_points: Floats
    triangles: Indices
    tint: Color = WHITE


@dataclass(frozen=True, eq=False)
class Shapes(_FromNodes):
    """A batch of n filled outlines. A gradient is in its outline's coordinates. Arrays are as in Sprites."""

    outlines: tuple[Outline, ...]
    paints: tuple[Paint, ...]
    frame_from_outline: Floats
    tints: Floats
    blend: Blend = Blend.NORMAL

    def only(self, rows: slice) -> Shapes:
        matrices, tints = self.frame_from_outline[rows], self.tints[rows]
        return Shapes(
            self.outlines[rows], self.paints[rows], matrices, tints, self.blend, nodes=_some(self.nodes, rows)
        )


@dataclass(frozen=True)
class Halo:
    """A blurred copy drawn under a group: a shadow or a glow.

    It is the group's alpha in `color`, or its own colours without one, times `gain` after the blur.
    """

    offset: Pair
    sigma: float
    color: Color | None
    gain: float = 1.0


@dataclass(frozen=True, eq=False)
class Group(_FromNodes):
    """Items drawn together on a clear sheet, which then takes these steps in order.

    It is blurred (a Gaussian of `sigma`), cut to the alpha of `clip`, lit, given its halos, tinted, blended.
    With `inverts_clip`, it is cut to what that alpha leaves.
    `light` is drawn on black and multiplies the colours, 128 standing for 1; alpha stays as it is.
    The cel cache may keep a group that is blurred, has halos, or says that it `is_costly`.
    """

    items: tuple[Item, ...]
    sigma: float = 0.0
    clip: tuple[Item, ...] | None = None
    light: tuple[Item, ...] | None = None
    halos: tuple[Halo, ...] = ()
    tint: Color = WHITE
    blend: Blend = Blend.NORMAL
    is_costly: bool = False
    inverts_clip: bool = False


@dataclass(frozen=True, eq=False)
class Inset(_FromNodes):
    """Another display list, drawn by itself and laid over this one with its top left at whole pixels."""

    display_list: DisplayList
    left: int = 0
    top: int = 0


Item = Sprites | Mesh | Shapes | Group | Inset


@dataclass(frozen=True, eq=False)
class DisplayList(_FromNodes):
    size: tuple[int, int]
    background: Color = CLEAR
    items: tuple[Item, ...] = ()
