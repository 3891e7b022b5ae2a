"""The ways in which a layer meets those under it, by the formulas of CSS compositing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from gaffe._base.bitmap import Pixels

Layer = TypeVar("Layer")

NORMAL = "svg:src-over"
_SYNONYMS = dict.fromkeys(("", "src-over", "pass-through"), "normal")
_SYNONYMS |= dict.fromkeys(("plus", "plus-lighter", "linear-dodge"), "add")
_ROWS_AT_ONCE = 64
_LUMINOSITY = np.array([[0.3], [0.59], [0.11]], np.float32)


def _hard_light(under: Any, over: Any) -> Any:
    return np.where(over <= 0.5, 2 * under * over, 1 - 2 * (1 - under) * (1 - over))


def _soft_light(under: Any, over: Any) -> Any:
    lifted = np.where(under <= 0.25, ((16 * under - 12) * under + 4) * under, np.sqrt(under))
    return under + (2 * over - 1) * np.where(over <= 0.5, under * (1 - under), lifted - under)


def _as_light_as(color: Any, model: Any) -> Any:
    """What then lies outside 0 to 1 is drawn towards the grey of that luminosity."""
    grey = model @ _LUMINOSITY
    tint = color - color @ _LUMINOSITY
    below, above = -tint.min(axis=2, keepdims=True), tint.max(axis=2, keepdims=True)
    room = np.minimum(grey / np.maximum(below, 1e-6), (1 - grey) / np.maximum(above, 1e-6))
    return grey + tint * np.clip(room, 0, 1)


def _as_saturated_as(color: Any, model: Any) -> Any:
    spread = np.maximum(np.ptp(color, axis=2, keepdims=True), 1e-6)
    return (color - color.min(axis=2, keepdims=True)) * np.ptp(model, axis=2, keepdims=True) / spread


# On straight colours.
_BLENDS: dict[str, Callable[[Any, Any], Any]] = {
    "svg:multiply": np.multiply,
    "svg:screen": lambda under, over: under + over - under * over,
    "svg:overlay": lambda under, over: _hard_light(over, under),
    "svg:darken": np.minimum,
    "svg:lighten": np.maximum,
    "svg:color-dodge": lambda under, over: np.minimum(1, under / np.maximum(1 - over, 1e-6)),
    "svg:color-burn": lambda under, over: 1 - np.minimum(1, (1 - under) / np.maximum(over, 1e-6)),
    "svg:hard-light": _hard_light,
    "svg:soft-light": _soft_light,
    "svg:difference": lambda under, over: np.abs(under - over),
    "svg:hue": lambda under, over: _as_light_as(_as_saturated_as(over, under), under),
    "svg:saturation": lambda under, over: _as_light_as(_as_saturated_as(under, over), under),
    "svg:color": lambda under, over: _as_light_as(over, under),
    "svg:luminosity": _as_light_as,
    # Krita's commonest others, as it names them in OpenRaster.
    "krita:linear_dodge": lambda under, over: np.minimum(1, under + over),
    "krita:linear_burn": lambda under, over: np.maximum(0, under + over - 1),
    "krita:subtract": lambda under, over: np.maximum(0, under - over),
    "krita:divide": lambda under, over: np.minimum(1, under / np.maximum(over, 1e-6)),
    "krita:exclusion": lambda under, over: under + over - 2 * under * over,
    "krita:soft_light": lambda under, over: (
        under + (2 * over - 1) * np.where(over <= 0.5, under * (1 - under), np.sqrt(under) - under)
    ),
}
# On premultiplied colours.
_COMPOSITES: dict[str, Callable[[Any, Any], Any]] = {
    NORMAL: lambda under, over: over + under * (1 - over[..., 3:]),
    "svg:plus": np.add,
    "svg:dst-in": lambda under, over: under * over[..., 3:],
    "svg:dst-out": lambda under, over: under * (1 - over[..., 3:]),
    "svg:src-atop": lambda under, over: over * under[..., 3:] + under * (1 - over[..., 3:]),
    "svg:dst-atop": lambda under, over: under * over[..., 3:] + over * (1 - under[..., 3:]),
}
MODES = frozenset({*_BLENDS, *_COMPOSITES})


def part_blend(
    line: Sequence[Layer], mode_of: Callable[[Layer], str], passing: Callable[[Layer], Iterable[Layer]]
) -> str:
    """How a part meets what lies under it, by a name that is the same in every format, such as "multiply".

    `line` is the part and then the groups around it, and the first of them with a mode counts. `passing`
    gives the visible children of a group that lets them blend with what lies under it. A part whose
    children pass through has the mode that they all share.
    """

    def own(layer: Layer) -> str:
        name = mode_of(layer).rpartition(":")[2].lower().replace("_", "-")
        return _SYNONYMS.get(name, name)

    def whole(layer: Layer) -> str:
        inner = set(map(whole, passing(layer))) if own(layer) == "normal" else set()
        return inner.pop() if len(inner) == 1 else own(layer)

    return next((mode for mode in (whole(line[0]), *map(own, line[1:])) if mode != "normal"), "normal")


def lay_over(
    sheet: Pixels,
    layer: Pixels,
    left: int,
    top: int,
    opacity: float = 1,
    mode: str = NORMAL,
    keeps_alpha: bool = False,
) -> None:
    """Changes `sheet`. What lies outside it is left out; with `keeps_alpha`, also where it is clear."""
    rows, columns = (
        slice(min(whole, max(0, start)), min(whole, max(0, start + length)))
        for start, length, whole in zip((top, left), layer.shape, sheet.shape, strict=False)
    )
    if mode in ("svg:dst-in", "svg:dst-atop"):  # These also clear all that the layer does not reach.
        sheet[: rows.start] = sheet[rows.stop :] = sheet[:, : columns.start] = sheet[:, columns.stop :] = 0
    if columns.start == columns.stop:
        return
    for first in range(rows.start, rows.stop, _ROWS_AT_ONCE):
        last = min(rows.stop, first + _ROWS_AT_ONCE)
        over = layer[first - top : last - top, columns.start - left : columns.stop - left]
        under = sheet[first:last, columns] / np.float32(255)
        alpha = under[..., 3:] if keeps_alpha else 1
        mixed = (
            _mixed(under / np.maximum(alpha, np.float32(1e-6)), over * np.float32(opacity / 255), mode)
            * alpha
        )
        sheet[first:last, columns] = np.clip(mixed, 0, 1) * 255 + 0.5


def _mixed(under: Any, over: Any, mode: str) -> Any:
    if mode in _COMPOSITES:
        return _COMPOSITES[mode](under, over)
    below, above = under[..., 3:], over[..., 3:]
    blended = np.ones_like(under)
    blended[..., :3] = _BLENDS[mode](
        under[..., :3] / np.maximum(below, 1e-6), over[..., :3] / np.maximum(above, 1e-6)
    )
    return over * (1 - below) + under * (1 - above) + below * above * blended
