"""Composes a shot: how large its subjects are in the frame, and where."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from gaffe._base.geometry import Pair
from gaffe._library.directing.subjects import Subject, box_around
from gaffe._model.placement import corners_of

# Shares of the frame: at each side, above the head, below the feet, and by which a gaze moves its owner back.
_MARGIN, _HEADROOM, _FOOTROOM, _LEAD = 0.06, 0.1, 0.07, 0.09
# Between a subject and the subtitles.
_GAP = 0.02
# The furthest that a shot is moved aside to lose a neighbour, unless it would cut its head.
_MOST_STEP = 0.25
# A head that a motion moves comes no nearer to the frame's top, and may always sink this far.
_LEAST_HEADROOM, _LEAST_DIP = 0.04, 0.12

# The left and the right side of something.
Sides = tuple[float, float]


class _Shot(NamedTuple):
    """`fill` is its size against the most that fits. The share `above` of any spare height is above it."""

    fill: float
    above: float


SHOTS = {
    "wide": _Shot(0.55, 0.88),
    "full": _Shot(1.0, 0.85),
    "medium": _Shot(0.94, 0.35),
    "close": _Shot(1.0, 0.35),
}


def compose(
    subjects: Sequence[Subject], shot: str, frame: Pair, free: tuple[float, float], roll: Pair
) -> tuple[Pair, float]:
    """The point of the subjects' plane for the frame's centre, and the frame pixels to one of its units.

    `free` are the heights in the frame between which there are no subtitles. `roll` is the camera's turn.
    """
    head_low, head_high = box_around(c / roll for each in subjects for c in corners_of(each.head))
    low, high = box_around(c / roll for each in subjects for c in corners_of(each.body))
    width, height = frame.real, frame.imag
    top = max(_HEADROOM * height, free[0] + _GAP * height)
    bottom = max(min((1 - _FOOTROOM) * height, free[1] - _GAP * height), top + 0.2 * height)
    size, to_chin = high - low, head_high.imag - low.imag
    rooms = (
        ((1 - 2 * _MARGIN) * width, size.real),
        ((1 - 4 * _MARGIN) * width, (head_high - head_low).real if size.imag > to_chin else 0),
        (bottom - top, to_chin),
        (height - top, size.imag),
    )
    scale = SHOTS[shot].fill * min(room / needed for room, needed in rooms if needed > 1e-9)

    spare = min(bottom - top - scale * to_chin, height - top - scale * size.imag)
    # Where even the feet fit, as those of a pair in an upright frame, they stand low, as in a full shot.
    feet = max((corner / roll).imag for each in subjects for corner in corners_of(each.whole))
    above = max(SHOTS[shot].above * spare, SHOTS["full"].above * (bottom - top - scale * (feet - low.imag)))
    y = low.imag + (height / 2 - top - min(above, spare)) / scale
    slack = ((1 - 2 * _MARGIN) * width - scale * size.real) / 2
    gaze = sum(each.gaze for each in subjects) / len(subjects)
    x = (low + high).real / 2 + gaze * min(_LEAD * width, slack) / scale
    return complex(x, y) * roll, scale


def tilt(rise: float, head: tuple[float, float], height: float, free: tuple[float, float]) -> float:
    """How far the frame rises with a head that a motion has lifted by `rise`, all in frame pixels.

    `head` is its top and bottom as it was composed. The frame hardly stirs for a bob, and takes over
    smoothly as the head runs out of room.
    """
    above, below = head[0] - free[0] - _LEAST_HEADROOM * height, free[1] - head[1]
    room = max(above, _GAP * height) if rise > 0 else max(below, _LEAST_DIP * height)
    return rise - room * math.tanh(rise / room)


def sidestep(own: Sides, heads: Sequence[Sides], others: Sequence[Sides], width: float) -> float:
    """How far the frame moves to the right, so that its edge cuts no neighbour, or at least no head of one.

    All are in pixels of a frame of this width. It is 0 if no step helps.
    """

    def cut(parts: Sequence[Sides], step: float) -> int:
        return sum(left < step + edge < right for left, right in parts for edge in (0, width))

    gap = _GAP * width
    steps = [step for left, right in (*others, *heads) for step in (right + gap, left - gap - width)]
    # A head that cannot be lost may be let in whole.
    steps += [step for left, right in heads for step in (left - gap, right + gap - width)]
    allowed = [step for step in steps if own[1] - (1 - _MARGIN) * width <= step <= own[0] - _MARGIN * width]
    return min(
        [0.0, *allowed],
        key=lambda step: (cut(heads, step), abs(step) > _MOST_STEP * width, cut(others, step), abs(step)),
    )
