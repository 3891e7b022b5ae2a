"""Colours and gradients as Lottie's fills and strokes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gaffe._base.color import Color, LinearGradient, Paint, RadialGradient, Stops
from gaffe._base.geometry import Floats, angle_of
from gaffe._lottie.keyframes import Json, Moments, animated

# One step of 255.
COLOR_SLACK = 0.004
# gaffe blends premultiplied colours and Lottie straight ones. With so many steps the two agree.
_STEPS = 5
_FARTHEST_FOCUS = 99


class Tints(NamedTuple):
    """At each moment, three factors for the colour and then the opacity. If `is_flat`, all paint is white."""

    moments: Moments
    values: Floats
    is_flat: bool = False

    def applied(self, colors: Floats) -> Floats:
        """To straight colours, moments × n × 3."""
        own = np.ones_like(colors) if self.is_flat else colors
        # lottie-web rounds a colour down to its step of 255, so each lies a little above its own.
        return np.asarray(np.clip((255 * own * self.values[:, None, :3]).round() + 0.25, 0, 255) / 255)

    def opacity(self, alpha: float | Floats = 1.0) -> Json:
        return animated(self.moments, 100 * np.clip(self.values[:, 3] * alpha, 0, 1), 100 * COLOR_SLACK)


def fill(paints: Sequence[Paint], tints: Tints, slack: float, even_odd: bool) -> Json:
    """`paints` are of one kind: one for each moment, or one for all. `slack` is in their own units."""
    return {"ty": "fl" if isinstance(paints[0], Color) else "gf", "r": 1 + even_odd} | style(
        paints, tints, slack
    )


def style(paints: Sequence[Paint], tints: Tints, slack: float) -> Json:
    """What a fill and a stroke have in common."""
    moments, count = tints.moments, len(tints.values)
    if isinstance(paints[0], Color):
        colors = np.array(paints, float)
        straight = colors[:, None, :3] / np.maximum(colors[:, None, 3:], 1e-9)
        # Some players need the fourth number, and none reads it.
        padded = np.column_stack([tints.applied(straight)[:, 0], np.ones(count)])
        return {"c": animated(moments, padded, COLOR_SLACK), "o": tints.opacity(colors[:, 3])}
    gradients = [each for each in paints if not isinstance(each, Color)]
    ramps = {stops: _straight(stops) for stops in {each.stops for each in gradients}}
    most = max(map(len, ramps.values()))
    table = np.array([(ramp := ramps[each.stops]) + ramp[-1:] * (most - len(ramp)) for each in gradients])
    table = np.broadcast_to(np.clip(table, 0, 1), (count, most, 5))
    rows = np.concatenate([table[..., :1], tints.applied(table[..., 1:4])], axis=2).reshape(count, -1)
    if table[..., 4].min() < 1:
        rows = np.column_stack([rows, table[..., ::4].reshape(count, -1)])
    start, end, focus = np.broadcast_to([_geometry(each) for each in gradients], (count, 3)).T
    written = {
        "t": 1 + isinstance(paints[0], RadialGradient),
        "g": {"p": most, "k": animated(moments, rows, COLOR_SLACK / 2)},
        "s": animated(moments, start, slack),
        "e": animated(moments, end, slack),
        "o": tints.opacity(),
    }
    if isinstance(paints[0], RadialGradient):
        written["h"] = animated(moments, focus.real, 0.1)
        written["a"] = animated(moments, np.unwrap(focus.imag, period=360), 0.1)
    return written


def _geometry(gradient: LinearGradient | RadialGradient) -> tuple[complex, complex, complex]:
    """Its start and end, and its focus as a percentage of the radius with an angle in degrees."""
    if isinstance(gradient, LinearGradient):
        return gradient.start, gradient.end, 0j
    radius, away = max(gradient.radius, 1e-6), gradient.focus - gradient.center
    focus = complex(min(_FARTHEST_FOCUS, 100 * abs(away) / radius), math.degrees(angle_of(away)))
    return gradient.center, gradient.center + radius, focus


def _straight(stops: Stops) -> list[tuple[float, ...]]:
    """Rows of an offset, a straight colour and an alpha. A clear stop takes its neighbour's colour."""
    rows: list[tuple[float, ...]] = []
    for (start, one), (end, other) in pairwise(stops * 2 if len(stops) == 1 else stops):
        is_curved = 0 < one.alpha != other.alpha > 0
        for share in np.linspace(0, 1, _STEPS if is_curved else 2).tolist():
            mixed = one.towards(other, share)
            shown = mixed if mixed.alpha else one.towards(other, 0.5)
            row = (
                start + (end - start) * share,
                *(part / (shown.alpha or 1) for part in shown[:3]),
                mixed.alpha,
            )
            if len(rows) < 2 or not np.allclose(row, rows[-1]):
                rows.append(row)
    return rows
