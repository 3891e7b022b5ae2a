"""Exact times and frame rates."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.numerals import decimal_text

_BROADCAST_RATES = [Fraction(whole * 1000, 1001) for whole in (24, 30, 48, 60, 120)]


class When(NamedTuple):
    """A time as an option gives it, before the script's rate and length are known."""

    amount: Fraction
    unit: Literal["s", "f", "end"] = "s"

    def seconds(self, script_fps: Fraction) -> Fraction:
        return self.amount / script_fps if self.unit == "f" else self.amount


@lru_cache(maxsize=256, typed=True)
def exact(value: Fraction | float) -> Fraction:
    """A float becomes the simple fraction that it stands for: 0.1 is 1/10."""
    return Fraction(value).limit_denominator(1_000_000) if isinstance(value, float) else Fraction(value)


def frame_rate(value: Fraction | float) -> Fraction:
    """29.97, 23.976 and 59.94 mean the broadcast rates, such as 30000/1001."""
    if not 1 / limits.FPS <= value <= limits.FPS:
        raise Fault(f"a frame rate lies above 0 and at most at {limits.FPS}", "films run at 24, 25 or 30")
    near = [rate for rate in _BROADCAST_RATES if abs(float(rate) - float(value)) < 0.005]
    return near[0] if near else exact(value).limit_denominator(1001)


def frame_count(duration: Fraction, fps: Fraction) -> int:
    """Rounded half up. A film that lasts at all has a frame."""
    return max(math.floor(duration * fps + Fraction(1, 2)), int(duration > 0))


def seconds_text(time: Fraction | float) -> str:
    return decimal_text(time, 4) + "s"
