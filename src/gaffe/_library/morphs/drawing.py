"""Plans a morph once, as arrays of points, and draws any of its in-betweens from that."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gaffe._base.color import BLACK, CLEAR, WHITE, Color, LinearGradient, Paint, RadialGradient
from gaffe._base.geometry import Matrix, Outline, Pair, Pairs, angle_of, as_points
from gaffe._library.lettering import inks
from gaffe._library.morphs.figures import MorphPiece, MorphWord, Paints
from gaffe._library.morphs.matching import Match, matches
from gaffe._media.paths import morphing
from gaffe._media.paths.curves import Path
from gaffe._media.paths.morphing import Blob, RingPair
from gaffe._media.paths.outlines import stroke_polylines
from gaffe._model.curves import mix
from gaffe._model.gradients import Gradient, paint_over
from gaffe._model.parts import MovedPart, Part, ShapePart
from gaffe._model.placement import corners_of
from gaffe._score.declarations import Box
from gaffe._score.protocols import Viewport

# Each with its map into the art, and whether it is filled.
_Paths = tuple[tuple[Path, Matrix, bool], ...]
_SAME = Matrix()
# The shares of a morph in which a hole with no partner closes, and in which a piece with none fades.
_CLOSING, _FADING = 0.55, 0.45
# How far a token that overtakes others bows out of their way at least, as a share of its way.
_BOW = 0.3
# A way that is less steep than this stays on its line.
_LEAST_SLOPE = 0.1


class _Rings:
    """The rings of all the pieces that have the same paints at both ends. A side with no paints has faded."""

    def __init__(
        self, start: Paints | None, end: Paints | None, rings: Sequence[tuple[RingPair, Pair]]
    ) -> None:
        self.start, self.end, self.closed = start, end, [ring.closed for ring, _ in rings]
        self._counts = counts = np.array([len(ring.start) for ring, _ in rings])
        self._from, self._to = (np.concatenate([ring[side] for ring, _ in rings]) for side in (0, 1))
        self._bows = np.repeat([bow for _, bow in rings], counts)
        self._grows = np.array([ring.grows for ring, _ in rings])

    def at(self, share: float) -> tuple[Pairs, Any, list[bool]]:
        """The points, how many each ring has, and whether it is closed."""
        points, counts = (
            self._from + (self._to - self._from) * share + self._bows * 4 * share * (1 - share),
            self._counts,
        )
        if not self._grows.any():
            return points, counts, self.closed
        sizes = np.select(
            [self._grows > 0, self._grows < 0], [1 - (1 - share) / _CLOSING, 1 - share / _CLOSING], 1.0
        )
        middles = (np.add.reduceat(points, counts.cumsum() - counts) / counts).repeat(counts)
        points = middles + (points - middles) * np.minimum(sizes, 1).repeat(counts)
        shows = sizes > 0
        return points[shows.repeat(counts)], counts[shows], np.array(self.closed)[shows].tolist()


class Plan(NamedTuple):
    """`pictured` are the matches of glyphs with colours of their own, which have no points to move."""

    rings: tuple[_Rings, ...]
    pictured: tuple[Match, ...]
    from_first: Matrix


@lru_cache(maxsize=32)
def planned(
    first: tuple[MorphWord, ...], last: tuple[MorphWord, ...], from_first: Matrix, scale: float
) -> Plan:
    """In the art of the last figure, to which `from_first` maps the first. It is smooth at `scale`."""
    groups: dict[tuple[Paints | None, Paints | None], list[tuple[RingPair, Pair]]] = {}
    pictured, paired = [], []
    for match in matches(first, last):
        start, end = (piece if piece and piece.paths else None for piece in match[:2])
        if (start, end) != match[:2]:
            pictured.append(match)
        if rings := _ring_pairs(start, end, from_first, scale):
            paired.append((Match(start, end, match.overtakes), rings))
    runs = _runs(paired)
    staying = runs.pop(None, None)
    bows = {overtakes: _bow(run, staying) for overtakes, run in runs.items()}
    # What fades drifts with the tokens that keep their order, or they would slide through it.
    drift = staying.end - staying.start if staying else 0j
    for match, rings in paired:
        if match.end is None:
            rings = [ring._replace(end=ring.end + drift) for ring in rings]
        elif match.start is None:
            rings = [ring._replace(start=ring.start - drift) for ring in rings]
        key = match.start and match.start.paints, match.end and match.end.paints
        groups.setdefault(key, []).extend((ring, bows.get(match.overtakes, 0j)) for ring in rings)
    return Plan(tuple(_Rings(*key, rings) for key, rings in groups.items()), tuple(pictured), from_first)


class _Run(NamedTuple):
    """Pieces that move together: their middle at each end, and their top and bottom when half way."""

    start: Pair
    end: Pair
    top: float
    bottom: float


def _runs(paired: Sequence[tuple[Match, list[RingPair]]]) -> dict[int | None, _Run]:
    """Of the pieces that have a partner, by how they overtake."""
    members: dict[int | None, list[RingPair]] = {}
    for match, rings in paired:
        if match.start and match.end:
            members.setdefault(match.overtakes, []).extend(rings)
    runs = {}
    for overtakes, rings in members.items():
        start, end = (np.concatenate([ring[side] for ring in rings]) for side in (0, 1))
        heights = (start + end).imag / 2
        runs[overtakes] = _Run(complex(start.mean()), complex(end.mean()), heights.min(), heights.max())
    return runs


def _bow(run: _Run, staying: _Run | None) -> Pair:
    """How far from its straight way a run that overtakes is, when half way.

    It keeps to its left, so that two which swap pass each other. But one that leaves or joins the line of
    the rest, as a denominator may, keeps to its side of that. It clears them, if that is no great detour.
    """
    way = run.end - run.start
    if staying is None or abs(way.imag) >= abs(way.real):
        return -1j * _BOW * way
    before, after = (run.start - staying.start).imag, (run.end - staying.end).imag
    goes_over = before + after < 0 if abs(after - before) > _LEAST_SLOPE * abs(way) else way.real > 0
    needed = (run.bottom - staying.top if goes_over else staying.bottom - run.top) / abs(way.real)
    share = needed if _BOW < needed <= 1 else _BOW
    return (-1j if goes_over == (way.real > 0) else 1j) * share * way


def _ring_pairs(
    start: MorphPiece | None, end: MorphPiece | None, from_first: Matrix, scale: float
) -> list[RingPair]:
    sides, places = [], []
    for piece, outer in (start, from_first), (end, _SAME):
        if piece:
            places.append(place := (outer @ piece.paths[0][1]).apply(0j))
            back, is_filled = Matrix.placing(-place), piece.paints.fill != CLEAR
            sides.append(tuple((path, back @ (outer @ matrix), is_filled) for path, matrix in piece.paths))
    return [
        ring._replace(start=ring.start + places[0], end=ring.end + places[-1])
        for ring in (_paired_at_origin(tuple(sides), scale) if sides else ())
    ]


@lru_cache(maxsize=4096)
def _paired_at_origin(sides: tuple[_Paths, ...], scale: float) -> list[RingPair]:
    """Pairing is slow, and in a long text the same two letters meet many times."""
    most = max(max(abs(complex(m.xx, m.yx)), abs(complex(m.xy, m.yy))) for side in sides for _, m, _ in side)
    fineness = math.ldexp(1, math.frexp(scale * most)[1])
    first, last = (_blobs(side, fineness) for side in (sides[0], sides[-1]))
    is_same_shape = len(sides[0]) == len(sides[-1]) and all(
        (ours[0], ours[2]) == (theirs[0], theirs[2]) and _lie_alike(ours[1], theirs[1])
        for ours, theirs in zip(sides[0], sides[-1], strict=True)
    )
    if is_same_shape or len(sides) == 1:
        return list(morphing.alike(first, last))
    return list(
        morphing.paired(first, last) if first and last else morphing.alike(first or last, first or last)
    )


def _blobs(paths: _Paths, scale: float) -> list[Blob]:
    return [
        blob
        for path, matrix, is_filled in paths
        for blob in morphing.placed(morphing.blobs_of(path, scale, is_filled), matrix)
    ]


def _lie_alike(first: Matrix, last: Matrix) -> bool:
    """Straight ways between two placings that are mirrored, or turned far, would flatten what they place."""
    turn = angle_of(complex(first.xx, first.yx) * complex(last.xx, -last.yx))
    return first.determinant * last.determinant > 0 and abs(turn) < 1


def drawn(plan: Plan, share: float, viewport: Viewport) -> tuple[Part, ...]:
    """`share` may overshoot, which moves the points on but leaves the paints alone."""
    under, fills, over = list[Part](), list[Part](), list[Part]()
    within = min(1.0, max(0.0, share))
    for rings in plan.rings:
        if (opacity := _opacity(rings.start is not None, rings.end is not None, within)) <= 0:
            continue
        start, end = rings.start or rings.end, rings.end or rings.start
        assert start and end
        from_start, from_end = (
            plan.from_first if rings.start else _SAME,
            _SAME if rings.end else plan.from_first,
        )
        boxes = np.array([_mapped(start.box, from_start), _mapped(end.box, from_end)])
        blend = _Blend((start.box, end.box), tuple(mix(boxes[0], boxes[1], within).tolist()), within)
        points, counts, closed = rings.at(share)
        filled = Outline(as_points(points), counts.cumsum().astype(np.int32))
        fills += blend.parts(filled, *((BLACK, BLACK) if viewport.solid else (start.fill, end.fill)), opacity)
        # A side with no stroke takes the width and the style of the other.
        pens = [
            (paints.stroke_width * math.sqrt(abs(matrix.determinant)), paints)
            for paints, matrix in ((start, from_start), (end, from_end))
            if paints.stroke != CLEAR
        ]
        if pens:
            width, (_, nearer) = mix(pens[0][0], pens[-1][0], within), pens[0 if within < 0.5 else -1]
            lines = [
                (np.append(line, line[0]) if is_closed else line, is_closed)
                for line, is_closed in zip(np.split(points, counts.cumsum()[:-1]), closed, strict=True)
            ]
            stroked = stroke_polylines(lines, width, viewport.scale, nearer.style, nearer.is_sharp)
            layer = under if start.is_letter or end.is_letter else over
            layer += blend.parts(stroked, start.stroke, end.stroke, opacity)
    return (*under, *fills, *over, *_pictures(plan, within, viewport.scale))


def _mapped(box: Box, matrix: Matrix) -> Box:
    corners = matrix.apply_all(as_points(corners_of(box)))
    return complex(*corners.min(axis=0)), complex(*corners.max(axis=0))


def _opacity(has_start: bool, has_end: bool, share: float) -> float:
    return 1.0 if has_start and has_end else 1 - (share if has_start else 1 - share) / _FADING


class _Blend(NamedTuple):
    """Mixes paints. A gradient is carried from the box of its own figure to the one in between."""

    boxes: tuple[Box, Box]
    box: Box
    share: float

    def parts(
        self, outline: Outline, start: Color | Gradient, end: Color | Gradient, opacity: float
    ) -> list[Part]:
        if isinstance(start, Color) and isinstance(end, Color):
            layers: list[tuple[Color | Gradient, float]] = [(start.towards(end, self.share), 1.0)]
        else:
            layers = [(start, 1 - self.share ** (1 if end == CLEAR else 4)), (end, self.share)]
        return [
            ShapePart(outline, self._carried(inks.faded(paint, opacity * weight), box))
            for (paint, weight), box in zip(layers, self.boxes, strict=False)
            if opacity * weight > 0 and paint != CLEAR
        ]

    def _carried(self, paint: Color | Gradient, box: Box) -> Paint:
        own, size, new = paint_over(paint, box), box[1] - box[0], self.box[1] - self.box[0]
        stretch = complex(new.real / (size.real or 1), new.imag / (size.imag or 1))
        to = (Matrix.placing(self.box[0], stretch) @ Matrix.placing(-box[0])).apply
        if isinstance(own, RadialGradient):
            return RadialGradient(
                own.stops, to(own.center), own.radius * abs(new) / (abs(size) or 1), to(own.focus)
            )
        return own if isinstance(own, Color) else LinearGradient(own.stops, to(own.start), to(own.end))


def _pictures(plan: Plan, share: float, scale: float) -> Iterator[Part]:
    """Each glides from the middle of one piece to that of the other, and they cross-fade."""
    for match in plan.pictured:
        sides = [
            (piece.cell, outer @ piece.cell.ink.moved) if piece and piece.cell else None
            for piece, outer in ((match.start, plan.from_first), (match.end, _SAME))
        ]
        boxes = [side and inks.glyphs_of(*side[0][:2]).ink_box() for side in sides]
        middles = [
            side[1].apply(sum(box) / 2) for side, box in zip(sides, boxes, strict=True) if side and box
        ]
        way = middles[-1] - middles[0] if middles else 0j
        for side, lead, opacity in zip(
            sides, (share, share - 1), (1 - share**2, 1 - (1 - share) ** 2), strict=True
        ):
            for part in inks.pictures(side[0], scale) if side else ():
                yield MovedPart(
                    part, Matrix.placing(way * lead) @ (side[1] if side else _SAME), WHITE.times(opacity)
                )
