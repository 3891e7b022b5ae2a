"""Paths to the polygons that fill or stroke them."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Outline, Pair, Pairs, as_points
from gaffe._media.paths.curves import FARTHEST, Contour, Path

# In frame pixels: how far a polygon may stray from its curve.
_TOLERANCE = 0.04
_MOST_STEPS = 256


# As in SVG, a mitre that would be more than four times as long as the stroke is wide is cut off.
_SHARPEST_MITRE = 2 * math.acos(1 / 4)


class StrokeStyle(NamedTuple):
    """As in SVG. `dash` is the length of a dash and of the gap after it. With no gap, the line is whole.

    With no `join`, corners are round, unless the path is sharp.
    """

    cap: str = "round"
    join: str | None = None
    dash: Pair = 0j
    dash_offset: float = 0.0


_PLAIN = StrokeStyle()


def fill_outline(path: Path, scale: float) -> Outline:
    """The inside of a path, smooth at `scale` frame pixels per unit. Open contours are closed by a line."""
    return _outline([_flattened(contour, scale) for contour in path.contours])


def stroke_outline(path: Path, width: float, scale: float, style: StrokeStyle = _PLAIN) -> Outline:
    """What a pen of this width covers along a path, smooth at `scale` frame pixels per unit."""
    return stroke_polylines(polylines(path, scale), width, scale, style, path.sharp)


def polylines(path: Path, scale: float) -> list[tuple[Pairs, bool]]:
    """Points along each contour, with both of its ends, and whether it is closed."""
    return [(_flattened(contour, scale), contour.closed) for contour in path.contours]


def stroke_polylines(
    lines: list[tuple[Pairs, bool]], width: float, scale: float, style: StrokeStyle, is_sharp: bool
) -> Outline:
    """As `stroke_outline`, for what `polylines` gives."""
    if not width > 0:
        return Outline.of()
    radius = min(width, FARTHEST) / 2
    step_rad = math.sqrt(8 * _TOLERANCE / max(radius * scale, _TOLERANCE))
    step_rad = min(max(step_rad, math.pi / _MOST_STEPS), math.pi / 6)
    lines = [(_without_repeats(points), closed) for points, closed in lines]
    # Dashes that are finer than a pixel run together, as they do while a dash grows from 0.
    if style.dash.imag > 0 and (style.dash.real + style.dash.imag) * scale >= 1:
        lines = [dash for points, closed in lines for dash in _dashes(points, closed, style)]
    mitres_to = _SHARPEST_MITRE if style.join == "miter" else 2 if is_sharp and not style.join else step_rad
    pen, sides = _Pen(radius, step_rad, mitres_to, style), []
    for points, closed in lines:
        if len(points) == 1:
            sides += _dot(points, pen)
        elif closed and len(points) > 3:
            sides += _left_side(points[:-1], pen), _left_side(points[:0:-1], pen)
        else:  # There and back: the two turns are the caps.
            sides.append(_left_side(np.concatenate((points, points[-2:0:-1])), pen, is_open=True))
    return _outline(sides)


class _Pen(NamedTuple):
    """A round corner is made in steps of `step_rad`. One that turns by at most `mitres_to` is mitred."""

    radius: float
    step_rad: float
    mitres_to: float
    style: StrokeStyle


def _dot(point: Pairs, pen: _Pen) -> list[Pairs]:
    if pen.style.cap == "round":
        turns = np.linspace(0, math.tau, math.ceil(math.tau / pen.step_rad), endpoint=False)
        return [point + pen.radius * np.exp(1j * turns)]
    return [point + pen.radius * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])] * (pen.style.cap == "square")


def _dashes(points: Pairs, closed: bool, style: StrokeStyle) -> list[tuple[Pairs, bool]]:
    """The stretches of a line that are drawn. A dash that runs over the start of a closed one stays whole."""
    along = np.concatenate(([0.0], np.abs(np.diff(points)).cumsum()))
    length, period = float(along[-1]), style.dash.real + style.dash.imag
    if length / period > limits.DASHES:
        raise Fault(f"this line has more than the limit of {limits.DASHES:,} dashes", "make `dash` longer")
    # A dash of no length is a dot, whose cap needs a direction.
    dash = max(style.dash.real, 1e-6 * period)
    starts = np.arange(-(style.dash_offset % period), length, period).tolist()
    spans = [(max(start, 0.0), min(start + dash, length)) for start in starts if start + dash > 0]
    if spans == [(0, length)]:
        return [(points, closed)]
    pieces = []
    for start, end in spans:
        first, last = np.interp((start, end), along, points)
        between = points[along.searchsorted(start, "right") : along.searchsorted(end)]
        pieces.append(np.concatenate(([first], between, [last])))
    if closed and spans and spans[0][0] == 0 and spans[-1][1] == length:
        pieces[0] = np.concatenate((pieces.pop(), pieces[0]))
    return [(_without_repeats(each), False) for each in pieces]


def _outline(polygons: list[Pairs]) -> Outline:
    return Outline.of(*map(as_points, polygons))


def _flattened(contour: Contour, scale: float) -> Pairs:
    """Points along a contour, with both of its ends."""
    controls = np.array(contour.cubics, dtype=np.complex128)
    pieces = [controls[0, :1]]
    for row, (a, b, c, d) in zip(controls, contour.cubics, strict=True):
        # Wang's bound on the number of even steps that keep within the tolerance.
        bend = max(abs(a - 2 * b + c), abs(b - 2 * c + d))
        steps = min(_MOST_STEPS, math.sqrt(0.75 * bend * scale / _TOLERANCE))
        pieces.append(_weights(math.ceil(steps)).dot(row) if steps > 1 else row[3:])
    return np.concatenate(pieces)


@cache
def _weights(steps: int) -> Pairs:
    t = np.arange(1, steps + 1) / steps
    s = 1 - t
    return np.stack([s**3, 3 * s * s * t, 3 * s * t * t, t**3], axis=1).astype(np.complex128)


def _without_repeats(points: Pairs) -> Pairs:
    """Drops points so near the last that the way between them is only rounding."""
    apart = np.abs(points[1:] - points[:-1]) > 1e-12 * (1 + np.abs(points[1:]))
    return points if apart.all() else np.concatenate((points[:1], points[1:][apart]))


def _left_side(loop: Pairs, pen: _Pen, is_open: bool = False) -> Pairs:
    """The edge of a stroke on the left of a closed polygon. If that `is_open`, it turns back halfway.

    The inside of a corner too tight to mitre goes by way of the corner itself. So the edge bounds a sum of
    pieces that all wind one way, and the nonzero rule leaves no hole however wide the stroke is.
    """
    radius, step_rad, mitres_to, style = pen
    ring = np.concatenate((loop[-1:], loop, loop[:1]))
    sides = ring[1:] - ring[:-1]
    lengths = np.abs(sides)
    headings = np.arctan2(sides.imag, sides.real)
    # A full about-turn must count as outside, or it would get no cap.
    turns = (headings[1:] - headings[:-1] + (math.pi - 1e-9)) % math.tau - (math.pi - 1e-9)
    inside = turns < 0
    room = np.minimum(lengths[1:], lengths[:-1]) / 2
    mitred = np.where(inside, radius * np.tan(-turns / 2) <= room, turns <= mitres_to)
    reach = radius / np.cos(turns * mitred / 2)
    normals = headings[:-1] - math.pi / 2
    if mitred.all():
        return np.asarray(loop + reach * np.exp(1j * (normals + turns / 2)))
    fans = np.full(len(loop), 2.0) if style.join in ("miter", "bevel") else np.ceil(turns / step_rad) + 1
    caps = [0, len(loop) // 2] if is_open else []
    fans[caps] = np.ceil(turns[caps] / step_rad) + 1 if style.cap == "round" else 2
    counts = np.where(mitred, 1, np.where(inside, 3, fans)).astype(np.intp)
    corner = np.repeat(np.arange(len(loop)), counts)
    place = np.arange(len(corner)) - (counts.cumsum() - counts)[corner]
    share = np.where(mitred[corner], 0.5, place / np.maximum(counts - 1, 1)[corner])
    reach = np.where(inside[corner] & (place == 1), 0, reach[corner])
    if style.cap == "square":
        is_cap = np.isin(corner, caps)
        share[is_cap], reach[is_cap] = 0.25 + share[is_cap] / 2, radius * math.sqrt(2)
    return np.asarray(loop[corner] + reach * np.exp(1j * (normals[corner] + turns[corner] * share)))
