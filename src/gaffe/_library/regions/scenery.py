"""The scenery with the marks of an easel on it, as items of a display list."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import BLACK, WHITE, Color, opaque
from gaffe._base.geometry import Matrix, Outline, Pair, as_points
from gaffe._base.regions import Region
from gaffe._display.items import Group, Item, Mesh
from gaffe._library.regions.edits import RegionMark, SceneryEdits
from gaffe._media.image.pictures import BitmapPicture, Picture
from gaffe._model.parts import ShapePart, is_vector, picture_part, viewport_of
from gaffe._rig.regions import polygons
from gaffe._rig.regions.morph_mesh import morph_mesh
from gaffe._score.protocols import Viewport

if TYPE_CHECKING:
    from gaffe._rig.inpainting.clean_plates import CleanPlates

_RESERVED_WHITE = (255, 255, 255)
_STITCH_PIXELS = 1.25
# An SVG is inpainted at this many pixels along its longer side, or up to twice as many.
_PLATE_SIDE = 1024
_QUAD = np.array([[0, 1, 2], [0, 2, 3]], np.int32)


@dataclass(frozen=True, eq=False)
class Scenery:
    picture: Picture
    regions: tuple[Region, ...] = ()

    @cached_property
    def cut_out(self) -> Picture:
        return without_white(self.picture)

    @cached_property
    def plates(self) -> CleanPlates:
        from gaffe._rig.inpainting.clean_plates import CleanPlates

        size = self.picture.size
        bitmap = self.picture.bitmap(_PLATE_SIDE / max(size.real, size.imag))
        return CleanPlates(bitmap, size, [region for region in self.regions if region.rgb is None])


def without_white(picture: Picture) -> Picture:
    """FFFFFF is clear in a picture that has no alpha channel."""
    return picture if picture.has_alpha else picture.without(_RESERVED_WHITE)


def scenery_items(
    scenery: Scenery | None, edits: SceneryEdits, viewport: Viewport, confined: bool = False
) -> list[Item]:
    """With `confined`, marks are cut off at the scenery's edge."""
    frame_from_world = viewport.frame_from_art
    marks = list(_paints(scenery, edits, viewport)) if scenery else []
    for blit in sorted(edits.blits.values(), key=lambda blit: blit.z_order):
        marks.append(_picture_item(blit.picture, Matrix.placing(blit.at), viewport))
    if scenery is None:
        return marks
    if confined and marks:
        edge = ShapePart(Outline.box(0j, scenery.picture.size), WHITE).item(frame_from_world)
        marks = [Group(tuple(marks), clip=(edge,))]
    return [*_ground(scenery, edits, viewport), *marks]


def _ground(scenery: Scenery, edits: SceneryEdits, viewport: Viewport) -> list[Item]:
    """The scenery, without the `auto` regions whose background is painted."""
    erased = frozenset(region for region, word in edits.marks if word == "background" and region.rgb is None)
    if not erased:
        return [_picture_item(scenery.picture, Matrix(), viewport)]

    def over_scenery(bitmap: Bitmap) -> Item:
        size = scenery.picture.size
        pixel = complex(size.real / bitmap.width, size.imag / bitmap.height)
        return _picture_item(BitmapPicture(bitmap), Matrix.placing(0j, pixel), viewport)

    if not is_vector(scenery.picture):
        return [over_scenery(scenery.plates.without(erased))]
    # Outside the holes a drawing stays sharp at any zoom.
    fineness = scenery.plates.without(erased).width / scenery.picture.size.real / viewport.scale
    patches, kept = map(over_scenery, scenery.plates.apart(erased, 2 + math.ceil(3 * fineness)))
    return [patches, Group((_picture_item(scenery.picture, Matrix(), viewport),), clip=(kept,))]


def _picture_item(picture: Picture, world_from_picture: Matrix, viewport: Viewport) -> Item:
    frame_from_picture = viewport.frame_from_art @ world_from_picture
    part = picture_part(picture, Matrix(), viewport_of(frame_from_picture, viewport.frame_size))
    return part.item(frame_from_picture)


def _paints(scenery: Scenery, edits: SceneryEdits, viewport: Viewport) -> Iterator[Item]:
    marks = list(edits.marks.values())
    yield from _backgrounds([mark.region for mark in marks if mark.word == "background"], viewport)
    morphed: set[frozenset[Pair]] = set()
    for mark in marks:
        if mark.word == "morph":
            yield from _morph(mark, scenery.cut_out, morphed, viewport)
        elif mark.word == "border":
            widths = [point.pen_width for point in mark.region.points]
            yield ShapePart(polygons.tapered_border(mark.shape, widths, viewport.scale), BLACK).item(
                viewport.frame_from_art
            )
        elif not isinstance(mark.word, str):
            yield _fade(mark, mark.word, scenery, viewport)


def _backgrounds(regions: list[Region], viewport: Viewport) -> Iterator[Item]:
    """Neighbours of one colour are filled as one, or the drawing would show through between them."""

    def batch(region: Region) -> tuple[tuple[int, int, int] | None, Region | None]:
        return region.rgb, region if polygons.crossing_edges(region.rest) else None

    for (rgb, crossed), alike in groupby(regions, batch):
        if rgb is not None and rgb != _RESERVED_WHITE:
            clockwise = [each.rest[:: 1 if polygons.doubled_area(each.rest) >= 0 else -1] for each in alike]
            outline = Outline.of(*(as_points(shape) for shape in clockwise), even_odd=crossed is not None)
            yield ShapePart(outline, opaque(*rgb)).item(viewport.frame_from_art)


def _morph(
    mark: RegionMark, picture: Picture, morphed: set[frozenset[Pair]], viewport: Viewport
) -> Iterator[Item]:
    """Where an edge meets the scenery it came from, or another morph, a stitch under it hides the join."""
    bitmap, rest = picture.bitmap(viewport.scale), mark.region.rest
    bitmap_from_world = Matrix.placing(
        0j, complex(bitmap.width / picture.size.real, bitmap.height / picture.size.imag)
    )
    half_width = _STITCH_PIXELS / math.sqrt(abs(viewport.frame_from_art.determinant))
    corners = dict(zip(rest, mark.shape, strict=True))
    for start, end in polygons.unfolded_edges(rest, mark.shape):
        edge = frozenset((corners[start], corners[end]))
        if abs(corners[start] - start) + abs(corners[end] - end) < 1e-6 or edge in morphed:
            source = bitmap_from_world.apply_all(polygons.strip_along(start, end, half_width))
            posed = polygons.strip_along(corners[start], corners[end], half_width)
            yield Mesh(bitmap, source, viewport.frame_from_art.apply_all(posed), _QUAD)
        morphed.add(edge)
    mesh = morph_mesh(rest)
    source, posed = mesh.points(as_points(rest)), mesh.points(as_points(mark.shape))
    yield Mesh(
        bitmap,
        bitmap_from_world.apply_all(source),
        viewport.frame_from_art.apply_all(posed),
        mesh.triangles,
    )


def _fade(mark: RegionMark, into: Color | Picture, scenery: Scenery, viewport: Viewport) -> Item:
    """A picture of the scenery's size lies over the scenery; any other is stretched over the region."""
    points = as_points(mark.shape)
    outline, tint = Outline.of(points, even_odd=True), WHITE.times(min(1.0, max(0.0, mark.opacity)))
    if isinstance(into, Color):
        return ShapePart(outline, into).item(viewport.frame_from_art, tint)
    corner, extent = points.min(axis=0), np.ptp(points, axis=0)
    stretched = Matrix.placing(
        complex(*corner), complex(extent[0] / into.size.real, extent[1] / into.size.imag)
    )
    picture = _picture_item(into, Matrix() if into.size == scenery.picture.size else stretched, viewport)
    return Group((picture,), clip=(ShapePart(outline, WHITE).item(viewport.frame_from_art),), tint=tint)
