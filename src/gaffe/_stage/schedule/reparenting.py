"""Gives a node another parent without a jump. Whatever is moving it finishes the path that it had."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import cast

import numpy as np

from gaffe._base.geometry import Floats, Matrix
from gaffe._base.source import Span
from gaffe._model.camera import frame_from_plane, plane_of
from gaffe._model.placement import ORIGIN, SQUASH, UNIT, decompose, inverse_of, world_from_parent
from gaffe._score.protocols import Curve, Pose
from gaffe._score.score import Node
from gaffe._stage.evaluate.layers import Binding, Channel, Driver, Layer
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.state import FilmState

_ROUNDING = 1e-9


def reparent(state: FilmState, node: Node, parent: Node, time: Fraction, span: Span) -> None:
    pose, channels = FilmPose(state, float(time)), state.channels
    new_from_world = _parent_from_world(pose, node, parent)
    placed, new_from_old = (
        new_from_world @ old for old in (pose.world_from_node(node), world_from_parent(pose, node))
    )
    scale, angle = pose.read(node, "scale"), pose.read(node, "angle")
    axes = np.array(new_from_old).reshape(2, 3)[:, :2]
    _carry_over(state, node, {"x": placed.dx, "y": placed.dy}, axes, time, span)
    channels.set(node, ORIGIN, 0j, time)
    state.parents[node] = parent
    state.changed_rows.add(node.row)
    if abs(placed.determinant) <= 1e-18:
        return
    # These come after the place, since they may be bound to it, as a rolling wheel's angle is.
    new_angle, new_scale, squash = decompose(placed, scale)
    new_angle = angle + math.remainder(new_angle - angle, math.tau)
    sense = np.array([[math.copysign(1, new_from_old.determinant)]])
    _carry_over(state, node, {"angle": new_angle}, sense, time, span)
    pose = FilmPose(state, float(time))
    scale = pose.read(node, "scale") * pose.read(node, UNIT)
    factor = complex(new_scale.real / (scale.real or 1), new_scale.imag / (scale.imag or 1))
    if abs(factor - (1 + 1j)) > _ROUNDING:
        _shift(state, channels.of(node, "scale"), factor)
    if abs(more := squash - pose.read(node, SQUASH)) > _ROUNDING:
        _shift(state, channels.of(node, SQUASH), more)


def _parent_from_world(pose: FilmPose, node: Node, parent: Node) -> Matrix:
    """From the world as the node's present plane has it, so that it keeps its place in the frame."""
    matrix = inverse_of(pose.world_from_inside(parent))
    if (old := plane_of(pose, node)) != (new := plane_of(pose, node, parent)):
        return matrix @ inverse_of(frame_from_plane(pose, *new)) @ frame_from_plane(pose, *old)
    return matrix


def _shift(state: FilmState, channel: Channel, offset: float | complex) -> None:
    channel.settle(offset)
    state.channels.note_change(channel)


@dataclass(frozen=True, eq=False)
class _CarriedOver(Curve):
    """A weighted sum of channels that run on in the coordinates of an earlier parent."""

    sources: tuple[Channel, ...]
    factors: tuple[float, ...]
    offset: float

    def at(self, progress: float, pose: Pose) -> float:
        values = _values(self.sources, cast(FilmPose, pose))
        return self.offset + sum(factor * value for factor, value in zip(self.factors, values, strict=True))


def _values(sources: tuple[Channel, ...], pose: FilmPose) -> list[float]:
    """A binding among them that reads another of them finds it in the old coordinates too."""
    return pose.once(sources, lambda: list(map(pose.with_channels(sources).without_constraint, sources)))


def _carry_over(
    state: FilmState, node: Node, wanted: dict[str, float], axes: Floats, time: Fraction, span: Span
) -> None:
    """Gives properties the values that are wanted. `axes` maps their further changes to the new parent."""
    pose, channels = FilmPose(state, float(time)), [state.channels.of(node, name) for name in wanted]
    gaps = [wanted[each.name] - pose.without_constraint(each) for each in channels]
    is_shift = np.allclose(axes, np.eye(len(axes)), 0, _ROUNDING)
    # One property cannot be bound to itself, so only a pair needs its old coordinates after a mere shift.
    if is_shift and (len(channels) == 1 or not any(map(_is_driven, channels))):
        for channel, gap in zip(channels, gaps, strict=True):
            if abs(gap) > _ROUNDING:
                _shift(state, channel, gap)
        return
    if not any(_is_driven(each) or each.relatives for each in channels):
        for name, value in wanted.items():
            state.channels.set(node, name, value, time)
        return
    targets = [
        pose.base(each) + gap if is_shift else wanted[each.name]
        for each, gap in zip(channels, gaps, strict=True)
    ]
    sources, axes = _sources(channels, axes, takes_relatives=not is_shift)
    offsets = targets - axes @ _values(sources, FilmPose(state, float(time)))
    for channel, factors, offset in zip(channels, axes.tolist(), offsets.tolist(), strict=True):
        channel.driver = Binding(_CarriedOver(sources, tuple(factors), offset), span, ())
        channel.settled, channel.overlays = None, []
        state.channels.note_change(channel)


def _carried(channel: Channel) -> _CarriedOver | None:
    curve = channel.driver and channel.driver.curve
    return curve if isinstance(curve, _CarriedOver) else None


def _is_driven(channel: Channel) -> bool:
    if curve := _carried(channel):
        return bool(channel.overlays) or any(_is_driven(each) or each.relatives for each in curve.sources)
    return bool(channel.driver or channel.overlays)


def _sources(
    channels: list[Channel], axes: Floats, takes_relatives: bool
) -> tuple[tuple[Channel, ...], Floats]:
    """Moves the layers of channels to copies that belong to no node, and gives those with their map."""
    earlier = [each for each in map(_carried, channels) if each]
    has_more = any(each.overlays or (each.relatives and takes_relatives) for each in channels)
    # A node that changes hands again and again must not build up a chain.
    if len(earlier) == len(channels) and not has_more and len({each.sources for each in earlier}) == 1:
        return earlier[0].sources, axes @ [each.factors for each in earlier]
    copies = tuple(
        replace(each, relatives=[], motions=[], is_constrained=False, still=None) for each in channels
    )
    for channel, copy in zip(channels, copies, strict=True):
        if takes_relatives:
            channel.relatives, copy.relatives = [], channel.relatives
        layers: list[Layer] = [*copy.overlays, *copy.relatives]
        for layer in [*layers, copy.driver] if isinstance(copy.driver, Driver) else layers:
            layer.channel = copy
    return copies, axes
