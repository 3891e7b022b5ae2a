"""Moves a drawn eye, with its pupil and its brow."""

from __future__ import annotations

import cmath
from collections.abc import Iterator

import numpy as np

from gaffe._base.bitmap import Mask
from gaffe._base.geometry import Pair, Pairs
from gaffe._rig.faces.expression import Expression
from gaffe._rig.faces.grid import grown
from gaffe._rig.faces.marks import EyeMarks
from gaffe._rig.faces.pieces import Pen, Piece, covering, edges, ramp, room, stroke

_ACROSS = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 9))
_WAYS = (-1, 1, -1j, 1j)
# These are in units of the face.
_DOT_TRAVEL, _BROW_TRAVEL, _LEAST_HALF_LID = 0.12, 0.14, 0.17


class Eye:
    """`inward` is the sign of x towards the nose, or 0 for an only eye. `pen` draws its lid."""

    def __init__(self, marks: EyeMarks, places: Pairs, fixed: Mask, inward: int, pen: Pen) -> None:
        eye, pupil, brow = marks
        cells = places[eye.area]
        low, high = complex(cells.real.min(), cells.imag.min()), complex(cells.real.max(), cells.imag.max())
        self._middle, self._half = (low + high) / 2, (high - low) / 2 + 0.008 + 0.008j
        self._inward, self._pen = inward, pen
        self._eye = covering(eye, places, 6)
        self._pupil = pupil and covering(pupil, places, 2)
        self._brow = brow and covering(brow, places)
        self._lid_x = _ACROSS * max(self._half.real - pen.width / 2, self._half.real / 2)
        top, bottom = edges(eye.area, places, self._middle.real + self._lid_x)
        self._lid_y = np.minimum(top + pen.width / 2, (top + bottom) / 2) - self._middle.imag
        self._pupil_travel = [room(pupil.area, ~_inside(marks), way, 0.3) if pupil else 0 for way in _WAYS]
        # Where the pupil has little room, or there is none, the whole eye goes the rest of the way.
        self._travel = [
            max(0.0, room(eye.area, fixed, way, _DOT_TRAVEL) * 0.8 + 0.02 - 1.5 * own)
            for way, own in zip(_WAYS, self._pupil_travel, strict=True)
        ]
        self._headroom = room((brow or eye).area, fixed, -1j, 0.4)
        self.has_room_for_brow = bool(brow) or self._headroom > 0.07
        self._brow_gap = room(brow.area, eye.area, 1j, _BROW_TRAVEL) if brow else 0.0

    def posed(self, expression: Expression, adds_brow: bool) -> Iterator[Piece]:
        """With `adds_brow`, an eye that was drawn without a brow gets one for as long as it needs it."""
        blink, gaze, smile, brows = expression[:4]
        middle, half = self._middle + _toward(gaze, self._travel), self._half
        # Raised brows over a turned-down mouth are worry, which lifts their inner ends.
        worry = max(0.0, brows) * ramp(-smile, 0, 0.5)
        slant = self._inward * (max(0.0, -brows) - 0.9 * min(1, 1.6 * worry))
        size = 1 + 0.2 * max(0.0, brows) * (1 - ramp(-smile, 0, 0.5))
        height = (1 - blink) * (1 - 0.22 * max(0.0, -brows) - 0.1 * max(0.0, smile))
        half_lid = max(half.real, _LEAST_HALF_LID)
        width = 1 + (half_lid / half.real - 1) * blink**3
        # A shut eye sags, unless it is shut for joy.
        sag = 0.38 * half_lid * (1 - 2.3 * ramp(smile, 0.3, 0.6))
        turn = cmath.rect(size, 0.18 * slant * min(1.0, half.real / half.imag) ** 2)

        def shut(offsets: Pairs) -> Pairs:
            x = offsets.real * width
            line = 0.2 * half.imag + sag * (0.6 - (x / half_lid) ** 2)
            posed: Pairs = middle + turn * (x + 1j * (offsets.imag * height + line * blink))
            return posed

        if blink < 0.97:
            yield self._eye.at(shut(self._eye.drawn - self._middle))
            if self._pupil:
                yield self._pupil.at(
                    shut(self._pupil.drawn + _toward(gaze, self._pupil_travel) - self._middle)
                )
        if weight := ramp(blink, 0.1, 0.8):
            yield stroke(self._pen, shut(self._lid_x + 1j * self._lid_y), weight)
        if self._brow or adds_brow:
            yield from self._brows(brows, slant, size)

    def _brows(self, brows: float, slant: float, size: float) -> Iterator[Piece]:
        turn = cmath.rect(1, 0.4 * slant)
        if self._brow:
            middle = self._brow.drawn.mean()
            rise = brows * (min(self._headroom + 0.03, _BROW_TRAVEL) if brows > 0 else 0.6 * self._brow_gap)
            yield self._brow.at(middle - 1j * rise + (self._brow.drawn - middle) * turn)
        elif weight := ramp(abs(brows), 0.1, 0.4):
            half_length = min(0.3, max(0.18, 0.9 * self._half.real)) * (0.5 + 0.5 * weight)
            gap = min(0.13 + 0.07 * brows, 0.55 * self._headroom) + self._pen.width / 2
            arch = 0.4 * max(0.0, brows) * (1 - min(1.0, abs(slant))) + 0.05
            line = half_length * (_ACROSS + 1j * arch * (_ACROSS**2 - 0.4)) * turn
            above = self._middle - 1j * (self._half.imag * min(size, 1 + 0.2 * brows) + gap)
            yield stroke(self._pen, above + line, weight)


def _inside(marks: EyeMarks) -> Mask:
    """Where the pupil may go."""
    assert marks.pupil
    return ~grown(~marks.eye.area, 2) | marks.pupil.area


def _toward(gaze: Pair, travel: list[float]) -> Pair:
    left, right, up, down = travel
    x, y = gaze.real, gaze.imag
    return complex(x * (right if x > 0 else left), y * (down if y > 0 else up)) / max(1.0, abs(gaze))
