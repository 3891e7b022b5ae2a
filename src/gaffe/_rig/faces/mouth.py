"""Bends a drawn mouth about the line between its lips, and opens it along that line."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Floats, Pair, Pairs
from gaffe._rig.faces.expression import Lips
from gaffe._rig.faces.grid import CELLS, scaled
from gaffe._rig.faces.ink import FaceMark
from gaffe._rig.faces.pieces import (
    FRINGE,
    Paint,
    Pen,
    Piece,
    between,
    covering,
    directions,
    edges,
    flat,
    ramp,
    room,
    stroke,
)
from gaffe._rig.faces.strokes import MouthMarks

# The points of a lip, from corner to corner. They are closer at the corners, where an open mouth is round.
_ACROSS = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 15))
_NUMBERS = np.arange(len(_ACROSS))
_BULGE = np.maximum(1 - _ACROSS**2, 0)


class _Lip(NamedTuple):
    """Each point of `piece` hangs at its `offset` from the line between the lips, at the point `along` it."""

    piece: Piece
    along: Floats
    offsets: Pairs
    # How far each turns with the line. A tick or a tooth that stands off it does not.
    turning: Floats | float = 0.0


class _Rider(NamedTuple):
    """Something joined to a stroke, at the place `root`, which is at the point `along` the line."""

    piece: Piece
    along: float
    root: Pair
    # How far its far end lies below the root.
    hang: float
    # How far its near end lies from the line.
    gap: float
    is_solid: bool

    @staticmethod
    def of(mark: FaceMark, places: Pairs, line: Pairs) -> _Rider:
        cells, (along, points) = places[mark.area], _finer(line)
        away = np.abs(cells[:, None] - points).min(axis=0)
        at = int(np.median(np.flatnonzero(away < away.min() + 1.5 / CELLS)))
        hang = max(cells.imag.min() - points[at].imag, cells.imag.max() - points[at].imag, key=abs)
        return _Rider(
            covering(mark, places),
            along[at],
            points[at],
            hang,
            away.min(),
            mark.ink.sum() > 0.85 * len(cells),
        )


class Mouth:
    """One that is drawn as a stroke is both lips. One that is drawn open, or with lips, is cut in two."""

    def __init__(self, marks: MouthMarks, places: Pairs, fixed: Mask, pen: float) -> None:
        mark, cells = marks.lips, places[marks.lips.area]
        self._is_stroke = marks.line is not None
        self.pen = Pen(mark, min(mark.pen, 0.16 if self._is_stroke else pen))
        if marks.line is not None:
            line = _even(marks.line, _ACROSS)
            self._upper = self._lower = _along_stroke(mark, places, line)
            self._depth = 0.0
            self._is_plain = np.abs(cells[:, None] - _finer(line)[1]).min(axis=1).max() < mark.pen + 0.03
        else:
            xs = cells.real.min() + np.ptp(cells.real) * (_ACROSS + 1) / 2
            top, bottom = edges(mark.area, places, xs)
            line = xs + 1j * np.polyval(np.polyfit(_ACROSS, (top + bottom) / 2, 2), _ACROSS)
            self._upper, self._lower = (_half(mark, line, y) for y in (cells.imag.min(), cells.imag.max()))
            self._depth, self._is_plain = float((bottom - top).max()), True
        # A blot can only frown by growing thinner.
        self._thinning = 0.6 if mark.ink.sum() > 0.85 * len(cells) else 0.15
        self._ways = directions(line)
        self._riders = [_Rider.of(each, places, line) for each in marks.riders]
        self._middle, self._half = (line[0] + line[-1]) / 2, (line[-1] - line[0]) / 2
        # From here on the corners are at -1 and 1.
        self._line = (line - self._middle) / self._half
        self._sag = float(self._line.imag @ _BULGE / (_BULGE @ _BULGE))
        self._below, self._above = (room(mark.area, fixed, way, 0.6) for way in (1j, -1j))
        self._beside = min(room(mark.area, fixed, way, 0.2) for way in (1, -1))

    def posed(self, smile: float, lips: Lips) -> Iterator[Piece]:
        size, pucker = abs(self._half), max(0.0, -lips.wide)
        parted = ramp(lips.open, 0, 0.3)
        line, sag = self._bent(smile, lips)
        # A mouth that is drawn open gives up its own depth as it opens or shuts.
        thin = 1 - max(0.75 * parted, 0.85 * lips.press, self._thinning * -smile)
        clear = (self._below + self._above) * 0.8 + max(0.0, self._sag) * size + self._depth
        widest = max(min(0.3 + 0.55 * size, 0.7, clear), 0.32, 1.15 * self._depth)
        gap = (lips.open * widest + parted * self.pen.width * 0.8) / size
        # The jaw drops as far as the chin allows, and the upper lip does the rest.
        lowest = self._sag + (0.8 * self._below + self._depth / 2) / size
        drop = min(
            gap * (0.75 - 0.35 * ramp(sag, 0, 0.6) - 0.5 * ramp(-sag, 0, 0.3)), lowest - line.imag.max()
        )
        highest = min(0.0, self._sag) - (0.7 * self._above + self._depth / 2) / size
        drop = max(drop, -0.2 * gap, min(gap, highest + gap - line.imag[len(line) // 2]))
        bulge = 1j * _BULGE ** (0.7 - 0.2 * pucker)
        if gap:
            # Corners rise with an upper lip that has to, or the mouth would seem to frown.
            lift = max(0.0, 0.6 * gap - drop - max(0.0, sag)) * (1 - ramp(-smile, 0, 0.4))
            line, drop = line - 1j * lift, drop + lift
        # The jaw is one curve. If it kept the dent of a cat's mouth, the two lips would make a moustache.
        jaw = line + parted * (_jaw(line) - line)
        upper, lower = (
            self._middle + self._half * each for each in (line + bulge * (drop - gap), jaw + bulge * drop)
        )
        # A lifted stroke has crumbs of skin along it, so it lies under the throat and is gone over in pen.
        is_gone_over = gap and self._is_stroke and self._is_plain
        if is_gone_over:
            yield self._laid(self._upper, upper)
        if gap:
            yield from _inside(upper, lower, lips, self.pen.width / abs(gap * size))
        if not self._is_stroke:
            yield from (self._laid(self._upper, upper, thin), self._laid(self._lower, lower, thin))
            if weight := max(parted, lips.press):
                yield from (stroke(self.pen, each, weight) for each in (upper, lower))
            return
        yield from (self._ridden(rider, upper, lower, smile, lips) for rider in self._riders)
        if gap:
            yield stroke(self.pen, lower, parted)
        yield stroke(self.pen, upper, parted) if is_gone_over else self._laid(self._upper, upper)

    def _bent(self, smile: float, lips: Lips) -> tuple[Pairs, float]:
        """The line between the lips, and how far its middle hangs below its corners."""
        size, drawn, pucker = abs(self._half), self._sag, max(0.0, -lips.wide)
        fullest = (
            max(drawn + 0.34 / (1 + max(0.0, drawn)) ** 1.5, 0.5) if smile > 0 else min(drawn - 0.15, -0.42)
        )
        # However broad the drawn smile is, it is gone by -0.5, so that a sad face never smiles.
        if smile < 0 < drawn:
            sag = float(np.interp(-smile, (0, 0.4, 1), (drawn, 0, fullest)))
        else:
            sag = drawn + (fullest - drawn) * abs(smile)
        relaxed = max(0.9 * pucker, 0.35 * lips.press, 0.5 * lips.open * (1 - max(0.0, smile)))
        sag *= 1 - relaxed
        kept = (1 - ramp(-smile, 0, 0.5) * 0.85) * (1 - max(relaxed, 0.6 * lips.open))
        stretch = min(0.25 * max(0.0, smile) + 0.12 * max(0.0, lips.wide), 0.04 + self._beside / size)
        width = 1 + stretch - 0.12 * max(0.0, -smile) - 0.12 * lips.open
        width += (min(0.6, 0.19 / size) - width) * pucker
        x = self._line.real * kept + _ACROSS * (1 - kept)
        y = self._line.imag * kept + (sag * width**pucker - drawn * kept) * _BULGE
        return x * width + 1j * (y + (0.55 if sag < drawn else 0.75) * (drawn - sag * width**pucker)), sag

    def _ridden(self, rider: _Rider, upper: Pairs, lower: Pairs, smile: float, lips: Lips) -> Piece:
        """It keeps its shape, however the stroke bends."""
        offsets, is_tongue = rider.piece.drawn - rider.root, rider.hang > 0 and rider.is_solid
        root = complex(np.interp(rider.along, _NUMBERS, lower if is_tongue else upper))
        if abs(np.interp(rider.along, _NUMBERS, _ACROSS)) > 0.85:
            # A dimple belongs to the smile that it was drawn with, so it goes as the smile does.
            return rider.piece.at(
                root + offsets * (1 - ramp(max(-smile, -lips.wide, 0.6 * lips.open), 0, 0.5))
            )
        # An open mouth's lower lip may be thinner than the stroke that the tongue was drawn below.
        root -= 1j * is_tongue * rider.gap * ramp(lips.open, 0, 0.3) * (not self._is_plain)
        width = min(1.0, 0.4 + 0.3 * abs(upper[-1] - upper[0]) / abs(self._half))
        # What stands on the lip, as the line from a nose does, keeps its top where it was.
        height = max(0.0, 1 + (rider.root - root).imag / rider.hang) if rider.hang < 0 else width
        return rider.piece.at(root + scaled(offsets, complex(width, height)))

    def _laid(self, lip: _Lip, line: Pairs, thin: float = 1.0) -> Piece:
        if self._is_stroke:
            turns = np.interp(lip.along, _NUMBERS, directions(line) / self._ways)
            offsets = lip.offsets * (1 + (turns - 1) * lip.turning)
        else:
            offsets = lip.offsets.real + 1j * thin * lip.offsets.imag
        return lip.piece.at(np.interp(lip.along, _NUMBERS, line) + offsets)


def _inside(upper: Pairs, lower: Pairs, lips: Lips, pen: float) -> Iterator[Piece]:
    """`pen` is the width of the outline, as a share of the gap."""
    down = lower - upper
    yield flat(Paint.THROAT, upper, lower)
    if tongue := 0.36 * ramp(lips.open, 0.1, 0.5) + 0.4 * lips.tongue:
        hump = np.sqrt(np.maximum(1 - (_ACROSS / 0.8) ** 2, 0))
        yield flat(Paint.TONGUE, lower - down * hump * tongue, lower)
    if lips.teeth:
        yield flat(
            Paint.TEETH, upper, upper + down * min(1.0, lips.teeth + pen / 2 * ramp(lips.teeth, 0, 0.2))
        )


def _jaw(line: Pairs) -> Pairs:
    """The line as it is, unless it has a dent between two lower stretches: then one bowl beneath them."""
    ys = line.imag
    dent = (np.minimum(np.maximum.accumulate(ys), np.maximum.accumulate(ys[::-1])[::-1]) - ys).max()
    corners = np.interp(_ACROSS, (-1, 1), ys[[0, -1]])
    depth = (ys - corners).max()
    bowl = corners + (depth + 0.6 * dent) * _BULGE**0.6
    jaw: Pairs = line + 1j * (bowl - ys) * ramp(min(dent, depth), 0.02, 0.08)
    return jaw


def _even(line: Pairs, along: Floats) -> Pairs:
    """Points of a line, from -1 at its start to 1 at its end by length."""
    run = np.concatenate([[0], np.abs(np.diff(line)).cumsum()])
    even: Pairs = np.interp(run[-1] * (along + 1) / 2, run, line)
    return even


def _finer(line: Pairs) -> tuple[Floats, Pairs]:
    along = np.linspace(0, _NUMBERS[-1], 120)
    return along, np.interp(along, _NUMBERS, line)


def _along_stroke(mark: FaceMark, places: Pairs, line: Pairs) -> _Lip:
    cells, (along, points) = places[mark.area], _finer(line)
    rows = int(np.clip(12 * (np.ptp(cells.imag) + 0.15) / (np.ptp(cells.real) + 0.15), 2, 14))
    piece = covering(mark, places, 14, rows)
    away = np.abs(piece.drawn[:, None] - points)
    # A point that is as near to two stretches of the line follows both, so that nothing tears.
    pulls = (away + 0.02) ** -6
    own = pulls @ along / pulls.sum(axis=1)
    turning = (2 - away.min(axis=1) / (mark.pen + 0.08)).clip(0, 1)
    return _Lip(piece, own, piece.drawn - np.interp(own, _NUMBERS, line), turning)


def _half(mark: FaceMark, line: Pairs, y: float) -> _Lip:
    """All that lies between the line and the height `y`."""
    margin, along = (FRINGE + 1) / CELLS, np.array([0, *_NUMBERS, _NUMBERS[-1]])
    inner = np.array([line[0] - margin, *line, line[-1] + margin])
    drawn = np.array([inner, inner.real + 1j * (y + np.copysign(margin, y - line.imag.mean()))])
    return _Lip(between(mark, drawn, drawn), np.tile(along, 2), (drawn - line[along]).ravel())
