"""What a face is doing, as numbers."""

from __future__ import annotations

from random import Random
from typing import NamedTuple

from gaffe._base.geometry import Pair

# A face blinks once in each period, at a chance time after the first part of it.
_BLINK_PERIOD, _BLINK_PAUSE = 3.4, 1.1
_CLOSING, _SHUT, _OPENING = 0.06, 0.085, 0.11


class Lips(NamedTuple):
    """A shape of speech. All run from 0 to 1, except that `wide` is -1 for a pucker. All 0 is as drawn."""

    open: float = 0.0
    wide: float = 0.0
    press: float = 0.0
    teeth: float = 0.0
    tongue: float = 0.0

    def toward(self, other: Lips, share: float) -> Lips:
        return Lips(*(ours + (theirs - ours) * share for ours, theirs in zip(self, other, strict=True)))


# By Rhubarb's letters.
LIPS = {
    "A": Lips(wide=-0.15, press=1),
    "B": Lips(0.3, 0.6, teeth=1),
    "C": Lips(0.55, 0.3, teeth=0.3),
    "D": Lips(0.95, 0.1, teeth=0.2),
    "E": Lips(0.65, -0.6),
    "F": Lips(0.4, -1),
    "G": Lips(0.2, -0.1, press=0.6, teeth=1),
    "H": Lips(0.65, 0, teeth=0.22, tongue=1),
    "X": Lips(),
}


class Expression(NamedTuple):
    """As the properties of a `face`, each within its range. The default is as drawn."""

    blink: float = 0.0
    gaze: Pair = 0j
    smile: float = 0.0
    brows: float = 0.0
    yaw: float = 0.0
    lips: Lips = Lips()


def chance_blink(time: float, who: str) -> float:
    """How far the eyes are shut by blinking now and then. Each `who` has times of its own."""
    period, within = divmod(time, _BLINK_PERIOD)
    length = _CLOSING + _SHUT + _OPENING
    since = within - Random(f"{who} {period}").uniform(_BLINK_PAUSE, _BLINK_PERIOD - length)
    return max(0.0, min(since / _CLOSING, 1.0, (length - since) / _OPENING))
