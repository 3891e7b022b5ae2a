"""The channels of all nodes, and which of them have to be evaluated again."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction
from typing import Any

from gaffe._base.geometry import Matrix
from gaffe._score.expressions import Constant
from gaffe._score.protocols import Copied
from gaffe._score.score import NO_ROW, Node
from gaffe._stage.evaluate.layers import Binding, Channel, LiveExpression


def _is_constrained(node: Node, name: str) -> bool:
    """As it was declared. Most joints have no spring and no limits, and nothing reaches with them."""
    inputs = node.kind.constraint_inputs
    return name in node.kind.constraints and (
        not inputs or any(each in node.given or each in node.animated for each in inputs)
    )


class Channels(Copied):
    """Only a property that is bound, or that an operation has touched, has a channel.

    Those in `changed` have gained or lost a layer or a value since its one reader last cleared it.
    """

    def __init__(self) -> None:
        self.by_node: dict[Node, dict[str, Channel]] = {}
        self.changed: dict[Channel, None] = {}
        # The matrices of nodes that are at rest in their parents, as far as they have been asked for.
        # One that was found to move has None.
        self.still_placements: dict[Node, Matrix | None] = {}

    def of(self, node: Node, name: str) -> Channel:
        """Made if need be. A node with no row has gone, and what is done to it is not kept."""
        own = {} if node.row == NO_ROW else self.by_node.setdefault(node, {})
        if (channel := own.get(name)) is None:
            parameter, given = node.property(name), node.given.get(name)
            multiplies = bool(parameter and parameter.multiplies)
            channel = own[name] = Channel(node, name, multiplies, _is_constrained(node, name))
            if given is None or isinstance(given, Constant):
                default = parameter.default if parameter else node.kind.internals.get(name)
                channel.constant = default if given is None else given.value
                channel.still = None if channel.is_constrained else channel.constant
            else:
                channel.driver = Binding(LiveExpression(given, node.env), given.span, tuple(node.calls()))
        return channel

    def is_current(self, channel: Channel) -> bool:
        """An operation may outlive its channel, as when a new scene resets the camera."""
        return channel.node in self.by_node and self.by_node[channel.node].get(channel.name) is channel

    def reset(self, node: Node, keeping: Collection[str] = ()) -> None:
        """Puts a node in its declared state, with its bindings at work."""
        kept = [channel for name, channel in self.by_node.get(node, {}).items() if name in keeping]
        self.forget(node)
        for channel in kept:
            self.by_node.setdefault(node, {})[channel.name] = channel
            self.note_change(channel)
        bound = [name for name, given in node.given.items() if not isinstance(given, Constant)]
        for name in (*bound, *node.kind.constraints):
            self.note_change(self.of(node, name))

    def forget(self, node: Node) -> None:
        self.still_placements.pop(node, None)
        for channel in self.by_node.pop(node, {}).values():
            self.changed.pop(channel, None)

    def set(self, node: Node, name: str, value: Any, time: Fraction) -> None:
        self.set_channel(self.of(node, name), value, time)

    def set_channel(self, channel: Channel, value: Any, time: Fraction) -> None:
        channel.take_over(None, time)
        channel.constant, channel.settled = value, None
        self.note_change(channel)

    def _constrain(self, node: Node) -> None:
        for name in node.kind.constraints:
            if not (channel := self.of(node, name)).is_constrained:
                channel.is_constrained = True
                self.note_change(channel)

    def note_change(self, channel: Channel) -> None:
        """To be called after any change to a channel or to one of its layers."""
        while channel.outer_channel is not None:
            channel = channel.outer_channel
        if channel.name in channel.node.kind.constraint_inputs:
            self._constrain(channel.node)
        is_known = not channel.is_moving and channel.constant is not None
        channel.still = channel.combine(channel.constant, channel.settled) if is_known else None
        self.still_placements.pop(channel.node, None)
        if channel.node.row != NO_ROW:
            self.changed[channel] = None
