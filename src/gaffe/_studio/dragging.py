"""A drag in the film, which rewrites a node's place if the node then follows the pointer."""

from __future__ import annotations

import math
from fractions import Fraction

from gaffe._base.diagnostics import Fault, ScriptError
from gaffe._base.geometry import Matrix, Pair
from gaffe._base.source import Span
from gaffe._display.reel import Lens
from gaffe._library.puppets.joints import JOINT
from gaffe._model.camera import frame_from_plane, plane_of
from gaffe._model.placement import world_from_parent
from gaffe._score.score import Node, Score
from gaffe._stage.evaluate.layers import Driver
from gaffe._stage.listing import users_statement
from gaffe._stage.reel import TimedReel
from gaffe._stage.schedule.operations import RunStep
from gaffe._stage.schedule.runner import Run
from gaffe._stage.stage import Stage, running
from gaffe._studio.declarations import literal_place, moved, value_of
from gaffe._studio.edits import changes_of
from gaffe._studio.places import quoted
from gaffe._studio.preview import Preview
from gaffe._studio.project import WouldBreak

# The share of a drag by which the node may miss the pointer, as it does early in a `to`.
_SLACK = 0.2


def can_be_dragged(node: Node, score: Score) -> bool:
    # A shot's nodes belong to another script.
    is_declared = node.template is None and score.nodes[node.row : node.row + 1] == (node,)
    return is_declared and node.kind.is_placed and node.kind is not JOINT and literal_place(node) is not None


class Drag:
    """`changes` shift the node's written place by what looks like `by` frame pixels in this frame."""

    def __init__(self, preview: Preview, number: int, lens: Lens, node: Node, by: Pair) -> None:
        if not can_be_dragged(node, preview.score) or (place := literal_place(node)) is None:
            raise Fault(f"the `at` of `{node}` is not two plain numbers", "change it in your editor")
        self._preview, self._number, self._lens, self._node = preview, number, lens, node
        with preview.posed(number, lens) as pose:
            outer, self._start = world_from_parent(pose, node), pose.read(node, "world")
            frame_from_parent = frame_from_plane(pose, *plane_of(pose, node)) @ outer
        if not frame_from_parent.determinant:
            raise Fault(f"`{node}` has no size in this frame", "drag it in another")
        shift = _turning(frame_from_parent).inverse().apply(by)
        # No more digits than a frame pixel is worth.
        digits = min(3, max(0, round(math.log10(abs(frame_from_parent.determinant)) / 2)))
        shift = complex(round(shift.real, digits), round(shift.imag, digits))
        self._way = _turning(outer).apply(shift)
        self.changes = changes_of(moved(place, value_of(place) + shift))

    def check(self, after: Preview) -> None:
        """Raises a Fault, at the operation to blame, if the node would not follow in the changed film."""
        node, nodes = self._node, after.score.nodes
        try:
            with after.posed(self._number, self._lens) as pose:
                way = pose.read(nodes[node.row], "world") - self._start
        except ScriptError as error:
            raise WouldBreak(error.diagnostics) from None
        if abs(way - self._way) <= _SLACK * abs(self._way):
            return
        reel = self._preview.reel
        assert isinstance(reel, TimedReel)
        if (span := _last_placing(reel, node, self._preview.time(self._number))) is None:
            raise Fault(f"nothing was saved, since `{node}` would not follow the pointer", span=node.span)
        cause = f"nothing was saved, since {quoted(span)} puts `{node}` here"
        raise Fault(cause, "change that line, or drag it in an earlier frame", span=span)


def _turning(matrix: Matrix) -> Matrix:
    return matrix._replace(dx=0.0, dy=0.0)


def _last_placing(reel: TimedReel, node: Node, time: Fraction) -> Span | None:
    """The last operation that has sent the node to a place, or else the last that has moved it at all."""
    stage = Stage(reel, None, defers=True)
    changed = stage.state.channels.changed
    latest: dict[bool, Span] = {}
    woken = stage.film

    def note(following: Run) -> None:
        nonlocal woken
        run, woken = woken, following
        own = [channel for channel in changed if channel.node is node and channel.name in ("x", "y")]
        changed.clear()
        if own and isinstance(run.task, RunStep):
            layers = [layer for layer in run.layers if layer.channel in own]
            takes_over = not layers or any(isinstance(layer, Driver) for layer in layers)
            # A gait adds its travel, but works that out from where it has to end.
            latest[takes_over or "to" in run.task.step.arguments] = users_statement(run)

    with running(reel.score):
        stage.runner.advance(time, on_wake=note)
    note(stage.film)
    return latest.get(True) or latest.get(False)
