"""Regions of the scenery (the manual's ledematen), as a region file gives them."""

from __future__ import annotations

from dataclasses import dataclass

from gaffe._base.geometry import Pair
from gaffe._base.source import Span


@dataclass(frozen=True, eq=False)
class Point:
    name: str
    at: Pair
    pen_width: float
    span: Span


@dataclass(frozen=True, eq=False)
class Region:
    name: str
    rgb: tuple[int, int, int] | None  # None is `auto`: it is filled from its surroundings
    points: tuple[Point, ...]
    span: Span

    @property
    def rest(self) -> tuple[Pair, ...]:
        return tuple(point.at for point in self.points)
