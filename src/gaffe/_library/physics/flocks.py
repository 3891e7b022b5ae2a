"""Flocks. They are simulated in the flock's own coordinates, so moving one carries its members along."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Pairs
from gaffe._library.nodes.scenes import home
from gaffe._library.physics.common import TICK_SECONDS, extent, random_generator, safe_inverse, visible_family
from gaffe._library.physics.varying import check_limits, range_in, varied
from gaffe._model import arg_types
from gaffe._model.placement import placed_kind
from gaffe._score import types
from gaffe._score.declarations import Parameter
from gaffe._score.protocols import CompileContext, Pose, View
from gaffe._score.score import NO_ROW, Node
from gaffe._score.types import ArgType
from gaffe._sim import flocks
from gaffe._sim.flocks import Pen, School, Urges

MOST_MEMBERS = 20_000
_STEERING_SECONDS = 4 * TICK_SECONDS - 1e-9
# So many members are measured to find the length of a body, which is this if they have none.
_MEASURED, _USUAL_BODY = 8, 20.0


def _prepare(context: CompileContext) -> dict[Node, int]:
    """The number of each member as declared."""
    check_limits(context, FLOCK.parameter["speed"])
    for name in ("chase", "flee", "bounds"):
        other = context[name]
        if other is context.node or (other is not None and not _fits(other, name)):
            hint = "name another node: a sprite, a shape, a group or a flock"
            raise Fault(f"`{name}` cannot be `{other}`", hint, span=context.where(name))
    return {member: number for number, member in enumerate(_members(context.node))}


def _members(flock: Node) -> list[Node]:
    return [child for child in flock.children if child.kind is _MEMBER]


def _fits(other: Node, name: str) -> bool:
    return other.kind.is_placed and other.kind is not FLOCK if name == "bounds" else bool(other.property("x"))


def _flock_from_world(view: View) -> Matrix:
    return safe_inverse(view.pose.world_from_inside(view.node))


def _pen(view: View) -> Pen:
    """Its `bounds`, or else the scenery or the frame."""
    pose, fence, placed = view.pose, view["bounds"], _flock_from_world(view)
    if fence is None or not _fits(fence, "bounds"):
        low, high = 0j, 2 * home(pose)[0]
    elif fence.kind.box:
        low, high = fence.kind.box(View(fence, pose))
        placed = placed @ pose.world_from_node(fence) @ Matrix.placing(-pose.read(fence, "pivot"))
    else:
        x, y, width, height = pose.read(fence, "bounds")
        low, high = complex(x, y), complex(x + width, y + height)
    across, down, half = complex(placed.xx, placed.yx), complex(placed.xy, placed.yy), (high - low) / 2
    return Pen(
        placed.apply(low + half),
        complex(half.real * abs(across), half.imag * abs(down)),
        across / abs(across) if across else 1,
        is_round=fence is not None and fence.kind.name in ("circle", "ellipse"),
    )


def _places(view: View, other: Node | None) -> Pairs:
    """Of a node, or of a flock's visible members."""
    pose = view.pose
    if other is None or not other.property("x") or (other.kind.is_placed and not pose.is_present(other)):
        return np.empty(0, complex)
    placed = _flock_from_world(view)
    if other.kind is not FLOCK:
        return np.array([placed.apply(pose.read(other, "world" if other.kind.is_placed else "at"))])
    places = _school(other, pose).places[
        [pose.is_present(each) and pose.read(each, "visible") for each in _members(other)]
    ]
    xx, xy, dx, yx, yy, dy = placed @ pose.world_from_inside(other)
    return complex(xx, yx) * places.real + complex(xy, yy) * places.imag + complex(dx, dy)


def _released(view: View) -> School:
    """They start around the flock's `at` if it has one, and else all over its pen."""
    count, pen = len(view.node.prepared), _pen(view)
    if "x" in view.node.given or "y" in view.node.given:
        pen = Pen(
            0j, min(_USUAL_BODY * math.sqrt(count), pen.half.real, pen.half.imag) * (1 + 1j) * (count > 1)
        )
    return flocks.released(
        view.pose.time, count, _USUAL_BODY, range_in(view["speed"]), pen, random_generator(view)
    )


def _body(view: View) -> float:
    members = [View(member, view.pose) for member in _members(view.node)[:_MEASURED]]
    sizes = [extent(list(visible_family(member, Matrix.placing(0j, member["scale"])))) for member in members]
    return float(np.mean(sizes or 0)) or _USUAL_BODY


def _simulate(view: View, school: School | None) -> School:
    if school is None:
        return _released(view)._replace(body=_body(view))
    if view.pose.time - school.time < _STEERING_SECONDS or not view.node.prepared:
        return school
    prey, threats = _places(view, view["chase"]), _places(view, view["flee"])
    urges = Urges(range_in(view["speed"]), min(max(view["wander"], 0), 1), prey, threats, _pen(view))
    return flocks.steered(school, view.pose.time, urges)


def _school(flock: Node, pose: Pose) -> School:
    return pose.once(
        (School, flock),
        lambda: flocks.swum(pose.simulation(flock) or _released(View(flock, pose)), pose.time),
    )


def _columns(flock: Node, pose: Pose) -> list[list[float]]:
    school = _school(flock, pose)
    return [column.tolist() for column in (school.places.real, school.places.imag, school.headings)]


def _steered(column: int, view: View, value: float) -> float:
    """What operations do to a member lies on top of where its flock takes it."""
    pose, flock = view.pose, view.node.parent
    if flock is None or flock.row == NO_ROW or pose.parent(view.node) is not flock:
        return value
    return float(
        value
        + pose.once(flock, lambda: _columns(flock, pose))[column][
            flock.prepared[view.node.template or view.node]
        ]
    )


_MEMBER = placed_kind(
    name="group",
    summary="",
    shifts_children=True,
    adjusts={name: partial(_steered, column) for column, name in enumerate(("x", "y", "angle"))},
)
FLOCK = placed_kind(
    Parameter(
        "member",
        ArgType("an actor or a node"),
        meaning="written in place, facing +x: `fish(20)`",
        constant=True,
    ),
    Parameter("count", arg_types.whole(0, MOST_MEMBERS), 10, "they are `school[0]` and so on", constant=True),
    Parameter(
        "speed",
        varied("a number", types.NUMBER, (0, math.inf)),
        80.0,
        "pixels a second, when cruising",
        named=True,
    ),
    Parameter(
        "wander", arg_types.SHARE, 0.3, "at 0 they keep together, and at 1 each goes its own way", named=True
    ),
    Parameter("chase", arg_types.NODE, None, "a node, or a flock's nearest member", named=True),
    Parameter("flee", arg_types.NODE, None, "the same; they dart away when it comes near", named=True),
    Parameter(
        "bounds",
        arg_types.NODE,
        None,
        "a node to stay inside; by default the scenery or the frame",
        named=True,
    ),
    name="flock",
    summary="Many of one actor, which swim together, keep apart and face their way.",
    example='flock school(ellipse((16, 6), fill: "teal"), count: 20, speed: 60, flee: ball);',
    prepare=_prepare,
    derived={"bounds": lambda view: None},
    simulate=_simulate,
    members=_MEMBER,
    shifts_children=True,
)

BUILTINS = (FLOCK,)
