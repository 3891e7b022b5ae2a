"""The film at one time. Values are worked out when they are asked for, so bindings need no sorting."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar

from gaffe._base.diagnostics import Fault, chain_of_calls
from gaffe._base.geometry import Matrix
from gaffe._base.source import Span
from gaffe._model.bundles import move_to_call
from gaffe._model.placement import ORIGIN, SQUASH, parent_from_node
from gaffe._score.expressions import Circle, Constant
from gaffe._score.node_state import NodeState
from gaffe._score.score import Node
from gaffe._stage.evaluate.layers import Calls, Channel
from gaffe._stage.evaluate.motion_layers import offset_of
from gaffe._stage.evaluate.overlays import mixed
from gaffe._stage.evaluate.state import FilmState
from gaffe._stage.evaluate.weights import Weight

T = TypeVar("T")
_SAME = Matrix()
_PLACING = frozenset({"x", "y", "angle", "scale", SQUASH, ORIGIN})


def traced(fault: Fault, calls: Calls) -> Fault:
    """Adds the chain of calls, unless a place nearer to the cause has."""
    if not fault.is_traced:
        outer = move_to_call(fault, calls)
        fault.hints, fault.is_traced = fault.hints + chain_of_calls(outer), True
    return fault


class FilmPose:
    """Reading it changes nothing in the film. It is good until the state next changes."""

    # For motion blur, how long the frame's shutter has been open.
    shutter: Fraction | None = None

    def __init__(self, state: FilmState, time: float) -> None:
        self._state, self.time = state, time
        self._channels: Mapping[Node, dict[str, Channel]] = state.channels.by_node
        # What has been worked out: the values of drivers, constraints and mixes, and whatever `once` made.
        self._driven: dict[Channel, Any] = {}
        self._constrained: dict[Channel, Any] = {}
        self._mixed: dict[Channel, Any] = {}
        self._offsets: dict[Channel, float] = {}
        self._made: dict[object, Any] = {}
        self._placed: dict[Node, Matrix] = {}
        self._weights: dict[Weight, float] = {}
        # What is being worked out, outermost first. The flag is true for a constraint.
        self._waiting: dict[tuple[Channel, bool], None] = {}
        self.root, self.camera, self.frame_size = state.score.root, state.score.camera, state.score.size

    @property
    def seed(self) -> int:
        seed: int = self._state.score.settings["seed"].value
        return seed

    @property
    def scene(self) -> Node:
        return self._state.scene

    @property
    def location(self) -> Node:
        return self._state.scene if self._state.scene.prepared else self.root

    def state(self, node: Node) -> NodeState[Any]:
        return node.kind.state(node, self)

    def ready_made(self, name: str) -> Node:
        return self._state.score.ready_made[name]

    def is_present(self, node: Node) -> bool:
        return node in self._state.present

    def touched(self, node: Node) -> Collection[str]:
        return self._channels.get(node, ())

    def instances(self, actor: str) -> list[Node]:
        return list(self._state.instances.get(actor, ()))

    def age(self, node: Node) -> float:
        if node is self.root:
            return self.time
        entered = self._state.entered.get(node)
        return 0.0 if entered is None else self.time - entered.numerator / entered.denominator

    def read(self, node: Node, name: str) -> Any:
        """This is the hottest code of a simulation, so the usual cases take no further call."""
        if (own := self._channels.get(node)) and (channel := own.get(name)):
            return self.value(channel) if channel.still is None else channel.still
        if (given := node.given.get(name)) is None:
            if name in (defaults := node.kind.plain_defaults):
                return defaults[name]
            if name not in node.kind.constraints:
                return self._default(node, name)
        elif type(given) is Constant and name not in node.kind.constraints:
            return given.value
        return self.value(self._state.channels.of(node, name))

    def channel(self, node: Node, name: str) -> Channel:
        return self._state.channels.of(node, name)

    def value(self, channel: Channel) -> Any:
        """With all its layers."""
        if not channel.is_constrained:
            if not (channel.motions or channel.overlays or channel.relatives):
                return self.absolute(channel)
            if (value := self._mixed.get(channel)) is None:
                value = self._mixed[channel] = self.without_constraint(channel)
            return value
        if channel not in self._constrained:
            self._constrained[channel] = self._once(
                (channel, True), channel.node.span, (), _constrained, channel
            )
        return self._constrained[channel]

    def without_constraint(self, channel: Channel) -> Any:
        value = self.base(channel) if channel.overlays else self.absolute(channel)
        for layer in channel.relatives:
            value = channel.combine(value, layer.value(self))
        if channel.motions and (offset := self._offset(channel)):
            return channel.combine(value, offset + 1 + 1j) if channel.multiplies else value + offset
        return value

    def _offset(self, channel: Channel) -> Any:
        offset = self._offsets.get(channel)
        return offset_of(channel.motions, self) if offset is None else offset

    def weight(self, weight: Weight) -> float:
        if (share := self._weights.get(weight)) is None:
            share = self._weights[weight] = weight.at(self.time)
        return share

    def whole_weight(self, weight: Weight) -> float:
        """With the weights of the overlays around it."""
        return self.weight(weight) * (1.0 if weight.outer is None else self.whole_weight(weight.outer))

    def resting(self, node: Node, name: str) -> Any:
        if (channel := self._channels.get(node, {}).get(name)) is None:
            return self.unconstrained(node, name) if name in node.kind.constraints else self.read(node, name)
        if channel.still is not None:
            return channel.still
        value = self.base(channel)
        for layer in channel.relatives:
            value = channel.combine(value, layer.value(self))
        return value

    def result(self, node: Node, name: str, result: str) -> float:
        channel = self._channels.get(node, {}).get(name)
        return channel.results.get(result, 0.0) if channel else 0.0

    def base(self, channel: Channel) -> Any:
        """Without the relative layers that still run."""
        value = self.absolute(channel)
        return mixed(value, channel.overlays, self) if channel.overlays else value

    def base_of_driver(self, channel: Channel) -> Any:
        """Where an absolute operation starts from: beneath the overlays that will stay on top of it."""
        return mixed(self.absolute(channel), [each for each in channel.overlays if each.gives_way], self)

    def absolute(self, channel: Channel) -> Any:
        """The lowest layer, with the relative layers that have ended."""
        if (driver := channel.driver) is None:
            value = channel.constant
        elif (value := self._driven.get(channel)) is None:
            value = self._once((channel, False), driver.span, driver.calls, type(driver).value, driver)
            self._driven[channel] = value
        if value is None:
            value = self._default(channel.node, channel.name)
        return value if channel.settled is None else channel.combine(value, channel.settled)

    def unconstrained(self, node: Node, name: str) -> Any:
        return self.without_constraint(self._state.channels.of(node, name))

    def remember(self, channel: Channel, value: Any) -> None:
        """Takes the value of a channel's driver from a caller that has already worked it out."""
        self._driven[channel] = value

    def remember_motions(
        self, offsets: Iterable[tuple[Channel, float]], values: Iterable[tuple[Channel, float]]
    ) -> None:
        """Likewise takes what the motions of some channels add up to, and the whole values of others."""
        self._offsets.update(offsets)
        self._mixed.update(values)

    def with_channels(self, channels: Sequence[Channel]) -> FilmPose:
        """The same moment, with these channels of one node in place of its own."""
        node, pose = channels[0].node, FilmPose(self._state, self.time)
        own = {**self._channels.get(node, {}), **{channel.name: channel for channel in channels}}
        pose._channels, pose._waiting = ChainMap({node: own}, self._state.channels.by_node), self._waiting
        return pose

    def simulation(self, node: Node) -> Any:
        state = self._state
        if node in state.deferred and state.catch_up and state.deferred[node] < state.ticks:
            state.catch_up()
        return state.simulations.get(node)

    def is_deferred(self, node: Node) -> bool:
        return node in self._state.deferred

    def once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._made:
            self._made[key] = make()
        made: T = self._made[key]
        return made

    def _once(
        self,
        key: tuple[Channel, bool],
        span: Span,
        calls: Calls,
        work: Callable[[Any, FilmPose], Any],
        of: Any,
    ) -> Any:
        """Works a value out, and notices when that needs the value itself."""
        if key in self._waiting:
            raise self._circle(key, span)
        self._waiting[key] = None
        try:
            return work(of, self)
        except Fault as fault:
            raise traced(fault.place(span), calls) from None
        except RecursionError:
            hint = "bind each to an earlier node"
            raise Circle("this chain of bindings is too long", hint, span=span) from None
        finally:
            del self._waiting[key]

    def _default(self, node: Node, name: str) -> Any:
        parameter = node.kind.parameter.get(name)
        if parameter is None:
            return node.kind.internals.get(name)
        if parameter.default is not None:
            return parameter.default
        derive = node.kind.derived.get(name)
        return derive and derive(self.state(node))

    def _circle(self, key: tuple[Channel, bool], span: Span) -> Circle:
        waiting = list(self._waiting)
        properties = dict.fromkeys((each.node, each.name) for each, _ in waiting[waiting.index(key) :])
        links = [f"`{node}.{name.split('#')[0].split()[-1]}`".replace("`.", "`") for node, name in properties]
        circle = " → ".join([*links[:12], *["..."] * (len(links) > 12), links[0]])
        hint = "give one of them a value that does not depend on the others"
        return Circle(f"these are bound in a circle: {circle}", hint, span=span)

    def parent(self, node: Node) -> Node | None:
        return self._state.parents.get(node, node.parent)

    def children(self, node: Node) -> list[Node]:
        """Those that are present, unless the node itself is not."""
        near = dict.fromkeys([*node.children, *self._state.parents])
        present = self._state.present
        return [
            child
            for child in near
            if self.parent(child) is node and (child in present or node not in present)
        ]

    def world_from_node(self, node: Node) -> Matrix:
        if (placed := self._placed.get(node)) is None:
            own = self.parent_from_node(node) if node.kind.is_placed else None
            outer = self.world_from_inside(self.parent(node))
            placed = self._placed[node] = outer if own is None else own if outer is _SAME else outer @ own
        return placed

    def parent_from_node(self, node: Node) -> Matrix:
        """A spring asks this of a whole chain of joints at every tick, so what cannot move is kept."""
        stills = self._state.channels.still_placements
        if (matrix := stills.get(node)) is not None:
            return matrix
        matrix = parent_from_node(self, node)
        if node not in stills and node in self._state.present:
            own = self._channels.get(node, {})
            stills[node] = None if any(own[name].is_moving for name in own.keys() & _PLACING) else matrix
        return matrix

    def world_from_inside(self, node: Node | None) -> Matrix:
        if node is None:
            return _SAME
        placed = self.world_from_node(node)
        pivot = node.kind.shifts_children and self.read(node, "pivot")
        return placed @ Matrix.placing(-pivot) if pivot else placed

    def warn(self, node: Node, fault: Fault) -> None:
        self._state.report.add(fault.diagnostic(node.span, "warning"))


def _constrained(channel: Channel, pose: FilmPose) -> Any:
    return channel.node.kind.constraints[channel.name](
        pose.state(channel.node), pose.without_constraint(channel)
    )


class BlurredPose(FilmPose):
    """A moment after a frame's shutter has opened. Cels and the like keep the values that they had then."""

    def __init__(
        self, state: FilmState, time: float, shutter: Fraction, held: Mapping[tuple[Node, str], Any]
    ):
        super().__init__(state, time)
        self.shutter, self._held = shutter, held

    def read(self, node: Node, name: str) -> Any:
        held = self._held.get((node, name))
        return super().read(node, name) if held is None else held

    def value(self, channel: Channel) -> Any:
        held = self._held.get((channel.node, channel.name))
        return super().value(channel) if held is None else held


def stepped_values(state: FilmState, pose: FilmPose) -> dict[tuple[Node, str], Any]:
    """What a BlurredPose holds."""
    return {(node, name): pose.read(node, name) for node in state.present for name in node.kind.stepped}
