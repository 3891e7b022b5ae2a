"""Rounds a display list's numbers, so that a scene which has moved in time has the digests that it had.

Times are sampled as floats, whose last bits depend on how late in the film they lie. What is drawn is the
rounded display list itself, so equal digests still mean equal pixels.
"""

from __future__ import annotations

from dataclasses import is_dataclass
from typing import Any, get_args

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.color import Color
from gaffe._base.geometry import Outline
from gaffe._display.items import Blend, DisplayList, Item, changed

# Adding one of these and taking it away rounds to so many binary places, and makes -0 into 0.
_COARSE, _FINE = (1.5 * 2.0 ** (52 - places) for places in (14, 26))
# Frame pixels and colours are coarse. What may yet be multiplied is fine.
_MATRIX = np.array([_FINE, _FINE, _COARSE] * 2)
_EXACT, _ITEMS = frozenset((type(None), bool, int, Blend)), frozenset((DisplayList, *get_args(Item)))
_BY_FIELD = {
    "frame_from_bitmap": _MATRIX,
    "frame_from_outline": _MATRIX,
    "frame_points": _COARSE,
    "tints": _COARSE,
}


class Rounder:
    """Give it frames in turn: what one shares with the one before is rounded once, and stays shared."""

    def __init__(self) -> None:
        self._before: dict[int, tuple[object, Any]] = {}
        self._now: dict[int, tuple[object, Any]] = {}

    def rounded(self, display_list: DisplayList) -> DisplayList:
        self._before, self._now = self._now, {}
        rounded: DisplayList = self._rounded(display_list)
        return rounded

    def _rounded(self, value: Any, shift: Any = _FINE) -> Any:
        kind = type(value)
        if kind in _EXACT:
            return value
        if kind in _ITEMS:
            return self._item(value)
        if isinstance(value, float):
            return (float(value) + _FINE) - _FINE
        if isinstance(value, complex):
            return complex(self._rounded(value.real), self._rounded(value.imag))
        known = self._now.get(id(value)) or self._before.get(id(value))
        self._now[id(value)] = known = known or (value, self._rebuilt(value, shift))
        return known[1]

    def _item(self, item: Item | DisplayList) -> Any:
        """Its nodes are dropped, so that a frame that waits or is sent to a worker holds none."""
        copy = changed(item, nodes=())
        fields = vars(copy)
        for name, value in fields.items():
            if type(value) not in _EXACT and name != "nodes":
                fields[name] = self._rounded(value, _BY_FIELD.get(name, _FINE))
        return copy

    def _rebuilt(self, value: Any, shift: Any) -> Any:
        if isinstance(value, np.ndarray):
            return (value + shift) - shift if value.dtype == np.float64 else value
        if type(value) is tuple:
            if value and isinstance(value[0], Bitmap):
                return value
            # A crowd names a few outlines and paints thousands of times.
            distinct = dict(zip(map(id, value), value, strict=True))
            rounded = {key: self._rounded(each) for key, each in distinct.items()}
            return tuple(map(rounded.__getitem__, map(id, value)))
        if isinstance(value, Color):
            return Color(*((float(channel) + _COARSE) - _COARSE for channel in value))
        if isinstance(value, Outline):
            return Outline(self._rounded(value.points), value.ends, value.even_odd)
        if is_dataclass(value):
            kind: Any = type(value)
            return kind(*map(self._rounded, vars(value).values()))
        return value
