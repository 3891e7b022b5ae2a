"""Arguments from Python, which unlike those of a command may be of any type."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from os import PathLike
from pathlib import Path
from reprlib import repr as shortened
from typing import Any

from gaffe._base.times import exact


def expect(name: str, value: object, kind: Any, wanted: str) -> None:
    """Raises TypeError unless it is of that kind. A truth does not pass for a number."""
    if not isinstance(value, kind) or isinstance(value, bool):
        raise TypeError(f"`{name}` is {wanted}, not {shortened(value)}")


def number(name: str, value: Any, wanted: str) -> Fraction | float:
    expect(name, value, Real | Decimal, wanted)
    return (
        Fraction(int(value.numerator), int(value.denominator))
        if isinstance(value, Rational)
        else float(value)
    )


def whole(name: str, value: Any) -> int:
    expect(name, value, Integral, "a whole number")
    return int(value)


def seconds(name: str, value: Any) -> Fraction:
    if not 0 <= (time := number(name, value, "a number of seconds, such as 1.5")) < math.inf:
        raise ValueError(f"`{name}` is a number of seconds from 0, not {value}")
    return exact(time)


def truth(name: str, value: Any) -> bool:
    """The string "false" would otherwise count as true."""
    if value not in (True, False):
        raise TypeError(f"`{name}` is True or False, not {shortened(value)}")
    return bool(value)


def path(name: str, value: Any) -> Path:
    expect(name, value, str | PathLike, "a string or a Path")
    if "\0" in str(named := Path(value)):
        raise ValueError(f"`{name}` is not a file name: it holds a null character")
    return named
