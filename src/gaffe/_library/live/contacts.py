"""Which nodes touch. Boxes sift the pairs, and only those whose boxes meet are compared pixel by pixel."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from gaffe._base.color import WHITE
from gaffe._base.geometry import Matrix, Pair
from gaffe._library.nodes.scenes import GROUP
from gaffe._library.puppets.ground_shadow import ShadowPart
from gaffe._model.parts import LightPart, viewport_of
from gaffe._model.placement import Placed, world_from_art
from gaffe._model.silhouettes import Extent, Silhouette, overlap
from gaffe._score import types
from gaffe._score.declarations import EventKind, FirstArgument, Function, Parameter
from gaffe._score.protocols import Pose
from gaffe._score.score import Node
from gaffe._score.types import ArgType

# A frame of no size asks a picture for the whole of itself.
_ALL_OF_IT = (0, 0)
_NOWHERE = (np.inf, np.inf, -np.inf, -np.inf)


def is_collection(node: Node) -> bool:
    """A plain group or a flock stands for its children; an actor's instance is one thing."""
    return node.kind.members is not None or (node.kind is GROUP and not node.actor)


class _Body:
    """A node and its children, as far as they show."""

    def __init__(self, node: Node, pose: Pose) -> None:
        self._pose, opacity, above = pose, 1.0, pose.parent(node)
        while above is not None and above.kind.is_placed:
            opacity, above = opacity * self._opacity(above), pose.parent(above)
        self._leaves = list(self._showing(node, opacity)) if pose.is_present(node) else []
        boxes = [self._rough_extent(leaf) for leaf, _ in self._leaves]
        if None in boxes:
            self.extent = self.silhouette.extent
        else:
            left, top, right, bottom = zip(_NOWHERE, *filter(None, boxes), strict=True)
            self.extent = min(left), min(top), max(right), max(bottom)

    @cached_property
    def silhouette(self) -> Silhouette:
        items = []
        for node, opacity in self._leaves:
            placed = self._world_from_art(node)
            viewport = viewport_of(placed, _ALL_OF_IT)
            parts = self._pose.state(node).look(viewport)
            items += [
                part.item(placed, WHITE.times(opacity))
                for part in parts
                if not isinstance(part, LightPart | ShadowPart)
            ]
        return Silhouette(items)

    def _opacity(self, node: Node) -> float:
        own = node.kind.parameter["opacity"] is Placed.opacity.parameter
        return float(
            self._pose.read(node, "visible") and (min(1.0, self._pose.read(node, "opacity")) if own else 1)
        )

    def _showing(self, node: Node, opacity: float) -> Iterator[tuple[Node, float]]:
        if node.kind.is_placed and (opacity := opacity * self._opacity(node)) >= 0.5:
            if node.kind.has_look:
                yield node, opacity
            for child in self._pose.children(node):
                yield from self._showing(child, opacity)

    def _world_from_art(self, node: Node) -> Matrix:
        return Matrix() if node.kind.in_world else world_from_art(self._pose, node)

    def _rough_extent(self, node: Node) -> Extent | None:
        """From its box, with room for a stroke or a letter's overhang; None where the box is no guide."""
        read = self._pose.read
        if node.kind.restless or not node.kind.has_box or read(node, "tile") not in (None, "none"):
            return None
        (low, high), placed = self._pose.state(node).box(), self._world_from_art(node)
        half, middle = (high - low) / 2, placed.apply((low + high) / 2)
        half += (1 + 1j) * ((read(node, "stroke_width") or 0) + min(half.real, half.imag) / 4)
        across = abs(placed.xx) * half.real + abs(placed.xy) * half.imag
        down = abs(placed.yx) * half.real + abs(placed.yy) * half.imag
        return middle.real - across, middle.imag - down, middle.real + across, middle.imag + down


def _body(node: Node, pose: Pose) -> _Body:
    return pose.once(("body", node), lambda: _Body(node, pose))


def _parties(side: Node | str | tuple[Any, ...], pose: Pose) -> list[Node]:
    if isinstance(side, str):
        return pose.instances(side)
    if isinstance(side, tuple):
        return [
            node for item in side for node in (_parties(item, pose) if isinstance(item, tuple) else [item])
        ]
    return pose.children(side) if is_collection(side) else [side]


def touching_pairs(pose: Pose, a: Any, b: Any) -> Iterator[tuple[Node, Node]]:
    """Each pair once, also when both sides hold both nodes."""
    firsts, seconds = _parties(a, pose), _parties(b, pose)
    if not firsts or not seconds:
        return
    ours, theirs = (np.array([_body(node, pose).extent for node in side]) for side in (firsts, seconds))
    seen: set[tuple[Node, Node]] = set()
    for row, column in _meeting(ours, theirs):
        first, second = firsts[row], seconds[column]
        if first is not second and (second, first) not in seen:
            seen.add((first, second))
            if overlap(_body(first, pose).silhouette, _body(second, pose).silhouette):
                yield first, second


def _meeting(ours: Any, theirs: Any) -> Iterator[tuple[int, int]]:
    """The pairs of boxes that overlap, a block of rows at a time so that crowds need little memory."""
    for start in range(0, len(ours), 256):
        block = ours[start : start + 256, None]
        meet = ((block[..., :2] < theirs[:, 2:]) & (theirs[:, :2] < block[..., 2:])).all(axis=2)
        yield from ((start + row, column) for row, column in np.argwhere(meet).tolist())


def covers(pose: Pose, node: Node, point: Pair) -> bool:
    return _body(node, pose).silhouette.covers(point)


_SIDE = ArgType(
    "a node, a list of nodes or a kind of actor",
    (types.NODE, types.ACTOR, types.list_of(types.NODE), types.list_of(types.list_of(types.NODE))),
)
_SIDES = (
    Parameter("a", _SIDE, meaning="a plain group or a flock stands for its children"),
    Parameter("b", _SIDE),
)

BUILTINS = (
    EventKind(
        name="hit",
        summary="Opaque pixels of two nodes begin to touch. `hit.a` and `hit.b` are the two.",
        example="on hit(ball, twinkle) { hide(hit.b); }",
        parameters=_SIDES,
        pairs=lambda values, pose: list(touching_pairs(pose, values["a"], values["b"])),
    ),
    Function(
        name="touching",
        summary="Whether pixels of the two that are at least half opaque touch, in world units.",
        example="touching(ball, twinkle)",
        parameters=_SIDES,
        run=lambda pose, a, b: any(touching_pairs(pose, a, b)),
        result=types.TRUTH,
        first_argument=FirstArgument.POSE,
    ),
)
