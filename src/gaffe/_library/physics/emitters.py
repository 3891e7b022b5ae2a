"""Emitters and bursts."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from gaffe._base.color import WHITE
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Pair, as_points
from gaffe._layup.items import Blend
from gaffe._library.loading import open_picture
from gaffe._library.physics.common import TICK_SECONDS, gravity, random_generator
from gaffe._library.physics.crowds import Model, node_model, picture_model
from gaffe._library.physics.varying import TINTS, check_limits, curve_in, range_in, style_of, varied
from gaffe._model import arg_types
from gaffe._model.parts import Part
from gaffe._model.placement import box_around, placed_kind
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import CompileContext, RunningOperation, View, Viewport
from gaffe._score.score import Node
from gaffe._score.types import ArgType
from gaffe._sim import particles
from gaffe._sim.particles import Nozzle, Swarm

MOST_PARTICLES = 200_000
# The latest bursts, among them all that no tick has taken in yet.
_BURSTS = "_bursts"
# An emitter that outruns its last tick by so many pixels has jumped, and leaves no trail on the way.
_JUMP = 60
_ROUNDING = 1e-6
# The dead are neither seen nor counted, so they need not be cleared away at each tick.
_TICKS_TO_A_SWEEP = 12


class _Burst(NamedTuple):
    number: int
    time: float
    many: int
    nozzle: Nozzle


class _Emitting(NamedTuple):
    """`rate` and `nozzle` hold until the next tick. `owed` is the share of a particle that is still due.

    To find an emitter's `place` may take a whole rig, so that and the nozzle are read only around a birth.
    """

    swarm: Swarm = Swarm()
    bursts_taken: int = 0
    ticks: int = 0
    rate: float = 0.0
    nozzle: Nozzle | None = None
    place: Pair | None = None
    owed: float = 0.0
    stride: float = 0.0


def _model(view: View) -> Model:
    picture = view["picture"]
    return (
        node_model(View(picture, view.pose))
        if isinstance(picture, Node)
        else picture_model(view.node.prepared)
    )


def _nozzle(view: View) -> Nozzle:
    xx, xy, x, yx, yy, y = view.pose.world_from_node(view.node)
    return Nozzle(
        complex(x, y),
        complex(xx, yx),
        complex(xy, yy),
        range_in(view["life"]),
        range_in(view["speed"]),
        range_in(view["direction"]),
        view["spread"],
        range_in(view["spin"]),
        style_of(view["size"], view["tint"]),
    )


def _make_room(view: View, swarm: Swarm, more: float, mend: str) -> None:
    room = MOST_PARTICLES - more
    if swarm.table.shape[1] > room and particles.count(swarm, view.pose.time) > room:
        raise Fault(f"`{view.node}` would pass the limit of {MOST_PARTICLES:,} living particles", mend)


def _waiting(view: View, state: _Emitting) -> tuple[_Burst, ...]:
    bursts = view[_BURSTS]
    if not bursts or bursts[-1].number <= state.bursts_taken:
        return ()
    return tuple(burst for burst in bursts if burst.number > state.bursts_taken)


def _with_bursts(view: View, state: _Emitting) -> _Emitting:
    for number, time, many, nozzle in _waiting(view, state):
        times, places = np.full(many, time), np.full(many, nozzle.place)
        swarm = particles.with_births(state.swarm, nozzle, times, places, random_generator(view, 1, number))
        state = state._replace(swarm=swarm, bursts_taken=number)
    return state


def _births(owed: float, due: float) -> int:
    return max(0, math.ceil(owed + due - _ROUNDING)) if due else 0


def _simulate(view: View, state: _Emitting | None) -> _Emitting:
    node, read = view.node, view.pose.read
    state, time, rate = _with_bursts(view, state or _Emitting()), view.pose.time, max(read(node, "rate"), 0)
    swarm = state.swarm if state.ticks % _TICKS_TO_A_SWEEP else particles.survivors(state.swarm, time)
    least, most = range_in(read(node, "drag"))
    forces = read(node, "gravity"), (max(least, 0), max(most, 0))
    if not (rate or state.rate):
        return _Emitting(particles.under_forces(swarm, time, *forces), state.bursts_taken, state.ticks + 1)
    due = state.rate * TICK_SECONDS
    many = _births(state.owed, due)
    owed = state.owed + due - many if due else 0.0
    place = view["world"] if many or _births(owed, 2 * rate * TICK_SECONDS) else None
    way = 0j if place is None or state.place is None else place - state.place
    if state.nozzle is not None:
        with placed_at(view.node.given["rate"].span if "rate" in view.node.given else view.node.span):
            _make_room(view, swarm, many, "lower its `rate`, or shorten its `life`")
        shares = ((np.arange(many) - state.owed) / due).clip(0.0, 1.0)
        places = state.nozzle.place + shares * (0j if abs(way) > 2 * state.stride + _JUMP else way)
        times = time - (1 - shares) * TICK_SECONDS
        swarm = particles.with_births(
            swarm, state.nozzle, times, places, random_generator(view, 0, state.ticks)
        )
    nozzle = _nozzle(view) if _births(owed, rate * TICK_SECONDS) else None
    swarm = particles.under_forces(swarm, time, *forces)
    return _Emitting(swarm, state.bursts_taken, state.ticks + 1, rate, nozzle, place, owed, abs(way))


def _state(view: View) -> _Emitting:
    state: _Emitting = view.pose.simulation(view.node) or _Emitting()
    return state


def _count(view: View) -> float:
    state = _state(view)
    return float(
        particles.count(state.swarm, view.pose.time) + sum(each.many for each in _waiting(view, state))
    )


def _seen(view: View) -> particles.Sighting:
    return particles.sighted(
        _with_bursts(view, _state(view)).swarm, view.pose.time, curve_in(view["opacity"])
    )


def _look(view: View, viewport: Viewport) -> tuple[Part, ...]:
    if not _count(view):
        return ()
    return _model(view).copies(_seen(view), viewport, Blend[view["blend"].upper()])


def _bounds(view: View) -> tuple[float, ...]:
    seen = _seen(view)
    reach = seen.sizes * (0.5 + 0.5j)
    corners = np.concatenate([seen.places - reach, seen.places + reach])
    return box_around(as_points(corners if len(corners) else [view["world"]]))


def _prepare(context: CompileContext) -> Any:
    for name in ("life", "drag", "size", "opacity"):
        check_limits(context, EMITTER.parameter[name])
    picture = context["picture"]
    if not isinstance(picture, Node):
        return open_picture(context, "picture")
    if not picture.kind.is_placed or any(
        each.kind.in_world or each.kind.members for each in picture.family()
    ):
        hint = "give a picture's file name, or a shape such as `circle(3)`"
        raise Fault(f"`{picture}` cannot be a particle", hint, span=context.where("picture"))
    return None


def _option(name: str, arg_type: ArgType, default: Any, meaning: str) -> Parameter:
    return Parameter(name, arg_type, default, meaning, named=True)


_FROM_ZERO = (0, math.inf)
EMITTER = placed_kind(
    Parameter(
        "picture",
        ArgType("a file name or a node", (types.STRING, types.NODE)),
        meaning="what a particle looks like: a file, a node, or one written in place",
        constant=True,
        declares=True,
    ),
    _option("rate", arg_types.SIZE, 0.0, "births a second"),
    _option("life", varied("a time", types.TIME, _FROM_ZERO), 1.0, "how long a particle lives"),
    _option("speed", varied("a number", types.NUMBER), 100.0, "at birth, in pixels a second"),
    _option(
        "direction", varied("an angle", types.ANGLE), -math.pi / 2, "up by default; it turns with the emitter"
    ),
    _option(
        "spread", arg_types.ANGLE, None, "the whole width of the fan: 0 with a `direction`, else all round"
    ),
    gravity(0j),
    _option(
        "drag", varied("a number", types.NUMBER, _FROM_ZERO), 0.0, "a particle coasts `speed / drag` pixels"
    ),
    _option("spin", varied("an angle", types.ANGLE), 0.0, "its turn in a second"),
    _option(
        "size",
        varied("a number", types.NUMBER, _FROM_ZERO, True),
        None,
        "a particle's longer side, in pixels",
    ),
    _option("opacity", varied("a number", types.NUMBER, (0, 1), True), 1.0, "of each particle"),
    _option("tint", TINTS, WHITE, "multiplies a particle's colours"),
    Parameter("count", arg_types.NUMBER, None, "how many particles live", named=True, read_only=True),
    name="emitter",
    summary="Throws particles. `a..b` is a random range, and a list is a curve over their age.",
    example='emitter spray(circle(3, fill: "teal"), at: (160, 170), rate: 90, life: 1.5s, speed: 180..240, '
    "spread: 30deg, gravity: 300, opacity: [1, 1, 0]);",
    prepare=_prepare,
    look=_look,
    derived={
        "spread": lambda view: 0.0 if "direction" in view.node.given else math.tau,
        "size": lambda view: _model(view).size,
        "count": _count,
        "bounds": _bounds,
    },
    simulate=_simulate,
    restless=True,
    in_world=True,
)


def _check_emitter(node: Node | None) -> None:
    if node is not None and node.kind is not EMITTER:
        raise Fault(f"`{node}` is not an emitter", "declare one: `emitter sparks(circle(3));`")


def _prepare_burst(context: CompileContext) -> None:
    with placed_at(context.where("target")):
        _check_emitter(context["target"])


def _burst(op: RunningOperation) -> None:
    _check_emitter(op["target"])
    view, many = View(op["target"], op.pose), max(0, round(op["count"]))
    time, earlier = view.pose.time, view[_BURSTS] or ()
    if not view.pose.is_deferred(view.node):
        state = _state(view)
        more = many + sum(each.many for each in _waiting(view, state))
        _make_room(view, state.swarm, more, "burst fewer, or shorten its `life`")
    burst = _Burst(earlier[-1].number + 1 if earlier else 1, time, many, _nozzle(view))
    op.set(view.node, _BURSTS, (*(each for each in earlier if each.time > time - 2 * TICK_SECONDS), burst))


BURST = Operation(
    name="burst",
    summary="Makes an emitter throw so many particles at once.",
    example="scene party() { emitter pop(rect(6), at: (160, 90), speed: 20..90); burst(pop, 80); nop(1s); }",
    parameters=(
        Parameter("target", arg_types.NODE),
        Parameter("count", arg_types.SIZE, meaning="it is rounded"),
    ),
    prepare=_prepare_burst,
    duration_rule=DurationRule.INSTANT,
    start=_burst,
)

BUILTINS = (EMITTER, BURST)
