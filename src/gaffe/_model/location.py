"""What the stage asks of the film's own node and of each scene."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, cast

from gaffe._base.color import Color
from gaffe._display.items import DisplayList, Item
from gaffe._display.reel import Lens
from gaffe._model.gradients import Gradient
from gaffe._score.node_state import NodeState, Prepared, Property
from gaffe._score.protocols import Ease, Pose
from gaffe._score.score import Node

if TYPE_CHECKING:
    from gaffe._media.image.pictures import Picture


@dataclass(frozen=True)
class Transition:
    """How a scene comes in. `mix` takes the arguments of `items`, and then the `options`."""

    length: Fraction
    mix: Callable[..., tuple[Item, ...]]
    options: tuple[Any, ...] = ()
    ease: Ease | None = None

    def items(self, old: DisplayList, new: DisplayList, progress: float, zoom: float) -> tuple[Item, ...]:
        """`zoom` is the pictures' pixels to one of the script's. An ease cannot take it past its ends."""
        eased = min(1.0, max(0.0, self.ease(progress))) if self.ease else progress
        return self.mix(old, new, eased, zoom, *self.options)


@dataclass(frozen=True)
class Opening:
    """What a scene does to the film's own nodes as it enters, in this order.

    `parents` gives nodes new ones. `resets` puts nodes back as declared, but for the properties listed.
    """

    parents: Mapping[Node, Node] = field(default_factory=dict)
    resets: Mapping[Node, Collection[str]] = field(default_factory=dict)
    values: Mapping[tuple[Node, str], Any] = field(default_factory=dict)


class Location(NodeState[Prepared]):
    """It has prepared nothing unless it has a scenery of its own."""

    background: Property[Color | Gradient]

    def picture(self) -> Picture | None:
        """Its scenery."""
        raise NotImplementedError

    def backdrop(self, lens: Lens) -> list[Item]:
        """What lies behind all nodes while this is the scene that shows."""
        raise NotImplementedError

    def transition(self) -> Transition | None:
        """None for a cut."""
        return None

    def opening(self) -> Opening:
        raise NotImplementedError


def location_of(node: Node, pose: Pose) -> Location[Any]:
    return cast("Location[Any]", node.kind.state(node, pose))
