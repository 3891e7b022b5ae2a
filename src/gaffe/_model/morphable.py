"""The nodes that `morph` works on. The one that it ends with draws the in-betweens."""

from __future__ import annotations

from typing import Any, Protocol

from gaffe._model.parts import Part
from gaffe._model.placement import Placed
from gaffe._score.node_state import Internal, Prepared
from gaffe._score.protocols import Viewport


class InBetween(Protocol):
    def look(self, target: Morphable[Any], viewport: Viewport) -> tuple[Part, ...]: ...


class Morphable(Placed[Prepared]):
    morph = Internal[InBetween | None](None)

    def own_look(self, viewport: Viewport) -> tuple[Part, ...]:
        raise NotImplementedError

    def look(self, viewport: Viewport) -> tuple[Part, ...]:
        return self.own_look(viewport) if self.morph is None else self.morph.look(self, viewport)
