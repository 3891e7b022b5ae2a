"""Cuts a drawing's shapes along the edges of a mesh. Any function here may raise a PathOpsError."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pathops
from pathops import PathOp, PathVerb

from gaffe._base.color import Color, Paint
from gaffe._base.geometry import Indices, Matrix, Outline, Pair, Pairs
from gaffe._media.paths.curves import Contour, Cubic, Path, line, quadratic, transformed
from gaffe._media.paths.outlines import fill_outline
from gaffe._media.svg.geometry import stretch_of
from gaffe._media.svg.shapes import SvgGroup, SvgShape, SvgStroke, faded

# The drawing is flattened as if its longer side had so many pixels.
_SIDE = 1500
# Skia's strokes stray by a fixed distance, so they are made this many times larger still.
_STROKE_ZOOM = 8
_SMOOTHINGS = 3


class Coat(NamedTuple):
    """An area of one paint, in the picture's pixels. `placed` takes a gradient's own units there."""

    area: pathops.Path
    paint: Paint
    placed: Matrix

    @property
    def is_opaque(self) -> bool:
        colors = [self.paint] if isinstance(self.paint, Color) else [color for _, color in self.paint.stops]
        return all(color.alpha >= 1 for color in colors)


def coats_of(art: Sequence[SvgShape | SvgGroup], corner: Pair, size: Pair) -> list[Coat]:
    """From back to front, for the rectangle of a drawing that starts at `corner`."""
    page, scale = _area([Outline.box(0j, size).points @ np.array([1, 1j])]), _SIDE / max(size.real, size.imag)

    def within(coats: Iterable[Coat], area: pathops.Path) -> list[Coat]:
        return [coat._replace(area=_combined(coat.area, area, PathOp.INTERSECTION)) for coat in coats]

    def read(members: Sequence[SvgShape | SvgGroup]) -> Iterator[Coat]:
        for each in members:
            if isinstance(each, SvgShape):
                yield from _coats(each, Matrix.placing(-corner) @ each.matrix, scale)
                continue
            coats = list(read(each.art))
            if each.clip is not None:
                clip = pathops.Path()
                for coat in read(each.clip):
                    clip = _combined(clip, coat.area, PathOp.UNION)
                coats = within(coats, clip)
            if each.opacity < 1:
                coats = [coat._replace(paint=faded(coat.paint, each.opacity)) for coat in _uncovered(coats)]
            yield from coats

    return within(read(art), page)


def _coats(shape: SvgShape, matrix: Matrix, scale: float) -> Iterator[Coat]:
    def coat(path: Path, paint: Paint, even_odd: bool) -> Coat:
        outline = fill_outline(transformed(path, matrix), scale)
        area = _area(np.split(outline.points @ np.array([1, 1j]), outline.ends[:-1]))
        area.fillType = pathops.FillType.EVEN_ODD if even_odd else pathops.FillType.WINDING
        return Coat(area, paint, Matrix() if isinstance(paint, Color) else matrix)

    fill = shape.fill and coat(shape.path, shape.fill, shape.even_odd)
    zoom = _STROKE_ZOOM * scale * stretch_of(matrix)
    stroke = shape.pen and coat(_stroked(shape.path, shape.pen, zoom), shape.pen.paint, False)
    if fill and stroke and fill.is_opaque and stroke.is_opaque:
        # This looks the same, and has two edges to key where a stroke over a fill has three.
        yield stroke._replace(area=_combined(stroke.area, fill.area, PathOp.UNION))
        yield fill._replace(area=_combined(fill.area, stroke.area, PathOp.DIFFERENCE))
    else:
        yield from filter(None, (fill, stroke))


def _stroked(path: Path, pen: SvgStroke, zoom: float) -> Path:
    stroke = pathops.Path()
    for cubics, closed in transformed(path, Matrix.placing(0j, complex(zoom, zoom))).contours:
        stroke.moveTo(cubics[0][0].real, cubics[0][0].imag)
        for cubic in cubics:
            stroke.cubicTo(*(part for point in cubic[1:] for part in (point.real, point.imag)))
        if closed:
            stroke.close()
    cap, join = pathops.LineCap[f"{pen.cap.upper()}_CAP"], pathops.LineJoin[f"{pen.join.upper()}_JOIN"]
    dashes = [zoom * each for each in pen.dashes] or None
    stroke.stroke(zoom * pen.width, cap, join, pen.miter_limit, dashes, zoom * pen.dash_offset)
    stroke.convertConicsToQuads()
    contours = []
    for contour in stroke.contours:
        made: list[Cubic] = []
        at = 0j
        for verb, coordinates in contour:
            points = [complex(x, y) / zoom for x, y in coordinates]
            if verb in (PathVerb.LINE, PathVerb.QUAD):
                made.append(line(at, *points) if verb == PathVerb.LINE else quadratic(at, *points))
            elif verb == PathVerb.CUBIC:
                made.append((at, points[0], points[1], points[2]))
            at = points[-1] if points else at
        contours += [Contour(tuple(made), closed=True)] if made else []
    return Path(tuple(contours))


def _area(polygons: Iterable[Pairs]) -> pathops.Path:
    area = pathops.Path()
    for polygon in polygons:
        for index, point in enumerate(polygon.tolist()):
            (area.lineTo if index else area.moveTo)(point.real, point.imag)
        area.close()
    return area


def _combined(one: pathops.Path, other: pathops.Path, how: PathOp) -> pathops.Path:
    return pathops.op(one, other, how, keep_starting_points=False)


def _uncovered(coats: Sequence[Coat], zone: pathops.Path | None = None) -> list[Coat]:
    """Each without what opaque coats above it hide; with a `zone`, only there."""
    cover, found = pathops.Path(), []
    for coat in reversed(coats):
        found.append(coat._replace(area=_combined(coat.area, cover, PathOp.DIFFERENCE)))
        if coat.is_opaque:
            hiding = coat.area if zone is None else _combined(coat.area, zone, PathOp.INTERSECTION)
            cover = _combined(cover, hiding, PathOp.UNION)
    return found[::-1]


def straightened(points: Pairs, triangles: Indices, owners: Indices) -> Pairs:
    """The mesh's points, moved so that the cuts between owners are smooth. A zigzag needs more curves."""
    sides: dict[tuple[int, int], list[int]] = {}
    for (a, b, c), owner in zip(np.sort(triangles).tolist(), owners.tolist(), strict=True):
        for edge in ((a, b), (b, c), (a, c)):
            sides.setdefault(edge, []).append(owner)
    on_rim = {point for edge, own in sides.items() if len(own) == 1 for point in edge}
    along: dict[int, list[int]] = {}
    for (a, b), own in sides.items():
        if len(set(own)) == 2:
            along.setdefault(a, []).append(b)
            along.setdefault(b, []).append(a)
    rows = [(point, *ends) for point, ends in along.items() if len(ends) == 2 and point not in on_rim]
    free, before, after = np.array(rows, np.intp).reshape(-1, 3).T
    points = points.copy()
    for _ in range(_SMOOTHINGS):
        points[free] = (2 * points[free] + points[before] + points[after]) / 4
    return points


def cut_out(
    coats: Sequence[Coat], points: Pairs, own: Indices, others: Indices, bleed: float
) -> Iterator[tuple[Coat, list[Pairs]]]:
    """The polygons of each coat that lie on the `own` triangles. All triangles run clockwise.

    Two soft edges that met would leave a seam. So opaque paint runs on by `bleed` where the triangles join
    the `others`. Only the topmost does, or what is hidden would show along the cut.
    """
    exact, wider, widest = (_area(_rims(points, own, others, reach)) for reach in (0, bleed, 2 * bleed))
    left, top, right, bottom = widest.bounds

    def is_near(box: tuple[float, ...]) -> bool:
        return bool(box[0] < right and box[2] > left and box[1] < bottom and box[3] > top)

    near = [coat for coat in coats if len(coat.area) and is_near(coat.area.bounds)]
    trimmed = _uncovered(near, _combined(widest, exact, PathOp.DIFFERENCE))
    for coat, shown in zip(trimmed, _uncovered(near), strict=True):
        piece = _combined(coat.area, wider if coat.is_opaque else exact, PathOp.INTERSECTION)
        is_seen = _combined(shown.area, exact, PathOp.INTERSECTION).area > (speck := bleed**2 / 20)
        if is_seen and (kept := [each.points for each in piece.contours if each.area > speck]):
            yield coat, [np.array(each) @ np.array([1, 1j]) for each in kept]


def _rims(points: Pairs, own: Indices, others: Indices, reach: float) -> Iterator[Pairs]:
    """The outlines of the `own` triangles, moved out by `reach` where they join the `others`."""

    def edges(triangles: Indices) -> Counter[tuple[int, int]]:
        return Counter(edge for a, b, c in triangles.tolist() for edge in ((a, b), (b, c), (c, a)))

    outer = edges(others)
    following: dict[int, list[int]] = {}
    for start, end in (edges(own) - edges(own[:, ::-1])).elements():
        following.setdefault(start, []).append(end)
    for first, ends in following.items():
        while ends:
            ring = [first]
            while (step := following[ring[-1]].pop()) != first:
                ring.append(step)
            sides = np.roll(points[ring], -1) - points[ring]
            is_joined = [(end, start) in outer for start, end in zip(ring, [*ring[1:], first], strict=True)]
            normals = -1j * np.sign(sides) * is_joined
            before = np.roll(normals, 1)
            yield points[ring] + reach * (normals + before) / np.maximum(
                1 + (normals * before.conj()).real, 0.5
            )
