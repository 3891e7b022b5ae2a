"""The film at one time. Values are worked out when they are asked for, so bindings need no sorting."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from gaffe._base.diagnostics import Fault, chain_of_calls
from gaffe._base.geometry import Matrix
from gaffe._base.source import Span
from gaffe._library.bundles import move_to_call
from gaffe._model.placement import PARENT, parent_from_node
from gaffe._score.expressions import Constant
from gaffe._score.protocols import View
from gaffe._score.score import Node
from gaffe._stage.evaluate.channels import Calls, Channel
from gaffe._stage.evaluate.state import State
from gaffe._stage.skipping import SKIPPED, Missed

T = TypeVar("T")
# A channel's driver, or, in a tuple, its adjustment.
_Wanted = Channel | tuple[Channel]
_SAME = Matrix()


class Circle(Fault):
    """Bindings that wait for each other, or in too long a chain."""


def traced(fault: Fault, calls: Calls) -> Fault:
    """Adds the chain of calls, unless a place nearer to the cause has."""
    if not fault.is_traced:
        outer = move_to_call(fault, calls)
        fault.hints, fault.is_traced = fault.hints + chain_of_calls(outer), True
    return fault


class Pose:
    """Reading it changes nothing in the film. It is good until the state next changes."""

    def __init__(self, state: State, time: float) -> None:
        self._state, self.time = state, time
        self._channels = state.channels.by_node
        self._known: dict[object, Any] = {}
        self._waiting: dict[_Wanted, None] = {}
        self._placed: dict[Node, Matrix] = {}
        self.root, self.camera, self.frame_size = state.score.root, state.score.camera, state.score.size

    @property
    def seed(self) -> int:
        seed: int = self._state.score.settings["seed"].value
        return seed

    @property
    def location(self) -> Node:
        return self._state.scene if self._state.scene.prepared else self.root

    def ready_made(self, name: str) -> Node:
        return self._state.score.ready_made[name]

    def is_present(self, node: Node) -> bool:
        return node in self._state.present

    def instances(self, actor: str) -> list[Node]:
        return list(self._state.instances.get(actor, ()))

    def age(self, node: Node) -> float:
        return self.time if node is self.root else self.time - float(self._state.entered.get(node, self.time))

    def read(self, node: Node, name: str) -> Any:
        """This is the hottest code of a simulation, so the usual cases take no further call."""
        if (own := self._channels.get(node)) and (channel := own.get(name)):
            return self.value(channel)
        if (given := node.given.get(name)) is None:
            if name in (defaults := node.kind.plain_defaults):
                return defaults[name]
            if name not in node.kind.adjusts:
                derive = node.kind.derived.get(name)
                return derive(View(node, self)) if derive and name in node.kind.parameter else None
        elif type(given) is Constant and name not in node.kind.adjusts:
            return given.value
        return self.value(self._state.channels.of(node, name))

    def value(self, channel: Channel) -> Any:
        if channel.name not in channel.node.kind.adjusts:
            return self._made(channel)
        return self._guarded((channel,), channel.node.span, (), self._adjusted, channel)

    def _adjusted(self, channel: Channel) -> Any:
        return channel.node.kind.adjusts[channel.name](View(channel.node, self), self._made(channel))

    def unadjusted(self, node: Node, name: str) -> Any:
        return self._made(self._state.channels.of(node, name))

    def simulation(self, node: Node) -> Any:
        if (state := self._state.simulations.get(node)) is SKIPPED:
            raise Missed
        return state

    def is_skipped(self, node: Node) -> bool:
        return self._state.simulations.get(node) is SKIPPED

    def once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = make()
        known: T = self._known[key]
        return known

    def _made(self, channel: Channel) -> Any:
        value = self.base(channel)
        for layer in channel.layers:
            value = channel.combine(value, layer.curve.at(layer.progress(self.time), self))
        return value

    def base(self, channel: Channel) -> Any:
        if (track := channel.driver) is None:
            value = channel.base
        elif (value := self._known.get(channel)) is None:
            progress = track.progress(self.time) if track.rate else 0.0
            value = self._guarded(channel, track.span, track.calls, track.curve.at, progress, self)
        if value is None:
            value = self._default(channel.node, channel.name)
        return value if channel.settled is None else channel.combine(value, channel.settled)

    def _guarded(
        self, key: _Wanted, span: Span, calls: Calls, work: Callable[..., Any], *arguments: Any
    ) -> Any:
        """Works a value out once, and notices when that needs the value itself."""
        if key in self._known:
            return self._known[key]
        if key in self._waiting:
            raise self._circle(key, span)
        self._waiting[key] = None
        try:
            value = self._known[key] = work(*arguments)
        except Fault as fault:
            raise traced(fault.place(span), calls) from None
        except RecursionError:
            raise Circle(
                "this chain of bindings is too long", "bind each to an earlier node", span=span
            ) from None
        finally:
            del self._waiting[key]
        return value

    def _default(self, node: Node, name: str) -> Any:
        parameter = node.kind.parameter.get(name)
        if parameter is None or parameter.default is not None:
            return parameter and parameter.default
        derive = node.kind.derived.get(name)
        return derive and derive(View(node, self))

    def _circle(self, key: _Wanted, span: Span) -> Circle:
        waiting = list(self._waiting)
        channels = dict.fromkeys(
            each[0] if isinstance(each, tuple) else each for each in waiting[waiting.index(key) :]
        )
        links = [f"`{each.node}.{each.name.split('#')[0]}`".replace("`.", "`") for each in channels]
        circle = " → ".join([*links[:12], *["..."] * (len(links) > 12), links[0]])
        hint = "give one of them a value that does not depend on the others"
        return Circle(f"these are bound in a circle: {circle}", hint, span=span)

    def parent(self, node: Node) -> Node | None:
        is_attached = node in self._state.channels.attached
        parent: Node | None = (is_attached and self._channels[node][PARENT].base) or node.parent
        return parent

    def children(self, node: Node) -> list[Node]:
        """Those that are present, unless the node itself is not."""
        near = dict.fromkeys([*node.children, *self._state.channels.attached])
        present = self._state.present
        return [
            child
            for child in near
            if self.parent(child) is node and (child in present or node not in present)
        ]

    def world_from_node(self, node: Node) -> Matrix:
        if (placed := self._placed.get(node)) is None:
            own = parent_from_node(View(node, self)) if node.kind.is_placed else None
            outer = self.world_from_inside(self.parent(node))
            placed = self._placed[node] = outer if own is None else own if outer is _SAME else outer @ own
        return placed

    def world_from_inside(self, node: Node | None) -> Matrix:
        if node is None:
            return _SAME
        placed = self.world_from_node(node)
        pivot = node.kind.shifts_children and self.read(node, "pivot")
        return placed @ Matrix.placing(-pivot) if pivot else placed

    def warn(self, node: Node, fault: Fault) -> None:
        self._state.report.add(fault.diagnostic(node.span, "warning"))
