"""Lights."""

from __future__ import annotations

from gaffe._base.color import WHITE, Color, RadialGradient
from gaffe._base.geometry import Outline
from gaffe._model import arg_types
from gaffe._model.parts import FULL_LIGHT, LightPart
from gaffe._model.placement import Placed
from gaffe._score.node_state import Property
from gaffe._score.protocols import Viewport


class Light(Placed[None]):
    radius = Property[float](arg_types.SIZE, 200.0, "where it has faded to nothing")
    color = Property[Color](arg_types.COLOR, WHITE, meaning="what it adds at its centre")
    intensity = Property[float](arg_types.SIZE, 1.0, "at its centre; 1 is as bright as drawn")

    def look(self, viewport: Viewport) -> tuple[LightPart, ...]:
        radius, color = self.radius, self.color
        if radius <= 0:
            return ()
        stops = []
        for offset in (step / 16 for step in range(17)):
            strength = max(0.0, self.intensity) * (1 - offset**2) ** 2 * FULL_LIGHT
            red, green, blue = (min(1.0, part * strength) for part in color[:3])
            stops.append((offset, Color(red, green, blue, 1.0)))
        return (
            LightPart(
                Outline.box(-radius * (1 + 1j), radius * (2 + 2j)),
                RadialGradient(tuple(stops), 0j, radius, 0j),
            ),
        )


LIGHT = Light.declare(
    name="light",
    summary="Adds to `camera.ambient` around it. All light together makes a colour at most twice as bright.",
    example='light lamp(radius: 120, color: "gold", at: (160, 90));',
)
BUILTINS = (LIGHT,)
