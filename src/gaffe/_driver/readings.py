"""What a film can tell without drawing: its queue, and the values of expressions."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from gaffe._base.color import Color
from gaffe._base.regions import Region
from gaffe._base.source import Source
from gaffe._base.times import When
from gaffe._driver.production import Production
from gaffe._driver.rendering import Options, duration_of, time_of
from gaffe._model.gradients import Gradient
from gaffe._score.score import Node


def queue(production: Production, options: Options) -> Iterator[str]:
    return production.reel.queue_lines(duration_of(production, options))


def probe(
    production: Production, sources: list[Source], times: list[When], options: Options
) -> Iterator[list[Any]]:
    """For each time, the values as JSON would hold them."""
    expressions, reel = [production.compiled.expression(source) for source in sources], production.reel
    for when in times:
        yield [plain(value) for value in reel.values(time_of(when, production, options), expressions)]


def plain(value: Any) -> Any:
    match value:
        case None | bool() | str():
            return value
        case int() | float() | Fraction():
            rounded = round(float(value), 9)
            return None if not math.isfinite(rounded) else int(rounded) if rounded.is_integer() else rounded
        case complex():
            return [plain(value.real), plain(value.imag)]
        case Color():
            return value.css
        case Gradient():
            return [[color.css, plain(offset)] for offset, color in value.stops]
        case tuple():
            return [plain(item) for item in value]
    return repr(value) if isinstance(value, Node) else value.name if isinstance(value, Region) else None
