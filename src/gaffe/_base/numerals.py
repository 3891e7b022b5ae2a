"""Numbers as people write them."""

from __future__ import annotations

from fractions import Fraction


def decimal_text(value: Fraction | float, places: int) -> str:
    """Rounded to at most so many places, which is 1 or more, with no zeros at its end and no sign on 0."""
    return f"{float(value):z.{places}f}".rstrip("0").rstrip(".")
