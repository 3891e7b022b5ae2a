"""Emitters and bursts."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from gaffe._base.color import WHITE, Color
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Pair, as_points
from gaffe._display.items import Blend
from gaffe._library.loading import open_picture
from gaffe._library.physics.common import TICK_SECONDS, gravity, random_generator
from gaffe._library.physics.crowds import CrowdModel, node_model, picture_model
from gaffe._library.physics.varying import TINTS, check_limits, curve_in, range_in, style_of, varied
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient
from gaffe._model.parts import Part
from gaffe._model.placement import Placed, box_around, placed
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.node_state import Internal, Property
from gaffe._score.protocols import CompileContext, RunningOperation, Viewport
from gaffe._score.score import Node
from gaffe._score.types import ArgType
from gaffe._sim import particles
from gaffe._sim.particles import Nozzle, Swarm

MOST_PARTICLES = 200_000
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


def _births(owed: float, due: float) -> int:
    return max(0, math.ceil(owed + due - _ROUNDING)) if due else 0


_FROM_ZERO = (0, math.inf)


class Emitter(Placed[Any]):
    picture = Property[str | Node](
        ArgType("a file name or a node", (types.STRING, types.NODE)),
        meaning="what a particle looks like: a file, a node, or one written in place",
        constant=True,
        declares=True,
    )
    rate = Property[float](arg_types.SIZE, 0.0, "births a second", named=True)
    life = Property[float](
        varied("a time", types.TIME, _FROM_ZERO), 1.0, "how long a particle lives", named=True
    )
    speed = Property[float](
        varied("a number", types.NUMBER), 100.0, "at birth, in pixels a second", named=True
    )
    direction = Property[float](
        varied("an angle", types.ANGLE), -math.pi / 2, "up by default; it turns with the emitter", named=True
    )
    spread = Property[float](
        arg_types.ANGLE, None, "the whole width of the fan: 0 with a `direction`, else all round", named=True
    )
    gravity = gravity(0j)
    drag = Property[float](
        varied("a number", types.NUMBER, _FROM_ZERO),
        0.0,
        "a particle coasts `speed / drag` pixels",
        named=True,
    )
    spin = Property[float](varied("an angle", types.ANGLE), 0.0, "its turn in a second", named=True)
    size = Property[float](
        varied("a number", types.NUMBER, _FROM_ZERO, True),
        None,
        "a particle's longer side, in pixels",
        named=True,
    )
    opacity = Property[float](
        varied("a number", types.NUMBER, (0, 1), True), 1.0, "of each particle", named=True
    )
    tints = Property[Color | Gradient](
        TINTS, WHITE, "multiplies a particle's colours", named=True, name="tint"
    )
    count = Property[float](arg_types.NUMBER, None, "how many particles live", named=True, read_only=True)
    # The latest bursts, among them all that no tick has taken in yet.
    bursts = Internal[tuple[_Burst, ...]](())

    def derive_spread(self) -> float:
        return 0.0 if "direction" in self.node.given else math.tau

    def derive_size(self) -> float:
        return self._model().size

    @classmethod
    def prepare(cls, context: CompileContext) -> Any:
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

    def _model(self) -> CrowdModel:
        picture = self.picture
        return (
            node_model(placed(picture, self.pose))
            if isinstance(picture, Node)
            else picture_model(self.prepared)
        )

    def nozzle(self) -> Nozzle:
        xx, xy, x, yx, yy, y = self.pose.world_from_node(self.node)
        return Nozzle(
            complex(x, y),
            complex(xx, yx),
            complex(xy, yy),
            range_in(self.life),
            range_in(self.speed),
            range_in(self.direction),
            self.spread,
            range_in(self.spin),
            style_of(self.size, self.tints),
        )

    def make_room(self, swarm: Swarm, more: float, mend: str) -> None:
        room = MOST_PARTICLES - more
        if swarm.table.shape[1] > room and particles.count(swarm, self.pose.time) > room:
            raise Fault(f"`{self.node}` would pass the limit of {MOST_PARTICLES:,} living particles", mend)

    def waiting(self, state: _Emitting) -> tuple[_Burst, ...]:
        bursts = self.bursts
        if not bursts or bursts[-1].number <= state.bursts_taken:
            return ()
        return tuple(burst for burst in bursts if burst.number > state.bursts_taken)

    def _with_bursts(self, state: _Emitting) -> _Emitting:
        for number, time, many, nozzle in self.waiting(state):
            times, places = np.full(many, time), np.full(many, nozzle.place)
            swarm = particles.with_births(
                state.swarm, nozzle, times, places, random_generator(self, 1, number)
            )
            state = state._replace(swarm=swarm, bursts_taken=number)
        return state

    def simulate(self, state: _Emitting | None) -> _Emitting:
        node, read = self.node, self.pose.read
        state, time, rate = (
            self._with_bursts(state or _Emitting()),
            self.pose.time,
            max(read(node, "rate"), 0),
        )
        swarm = state.swarm if state.ticks % _TICKS_TO_A_SWEEP else particles.survivors(state.swarm, time)
        least, most = range_in(read(node, "drag"))
        forces = read(node, "gravity"), (max(least, 0), max(most, 0))
        if not (rate or state.rate):
            return _Emitting(
                particles.under_forces(swarm, time, *forces), state.bursts_taken, state.ticks + 1
            )
        due = state.rate * TICK_SECONDS
        many = _births(state.owed, due)
        owed = state.owed + due - many if due else 0.0
        place = self.world if many or _births(owed, 2 * rate * TICK_SECONDS) else None
        way = 0j if place is None or state.place is None else place - state.place
        if state.nozzle is not None:
            with placed_at(self.node.given["rate"].span if "rate" in self.node.given else self.node.span):
                self.make_room(swarm, many, "lower its `rate`, or shorten its `life`")
            shares = ((np.arange(many) - state.owed) / due).clip(0.0, 1.0)
            places = state.nozzle.place + shares * (0j if abs(way) > 2 * state.stride + _JUMP else way)
            times = time - (1 - shares) * TICK_SECONDS
            swarm = particles.with_births(
                swarm, state.nozzle, times, places, random_generator(self, 0, state.ticks)
            )
        nozzle = self.nozzle() if _births(owed, rate * TICK_SECONDS) else None
        swarm = particles.under_forces(swarm, time, *forces)
        return _Emitting(swarm, state.bursts_taken, state.ticks + 1, rate, nozzle, place, owed, abs(way))

    def emitting(self) -> _Emitting:
        state: _Emitting = self.pose.simulation(self.node) or _Emitting()
        return state

    def derive_count(self) -> float:
        state = self.emitting()
        return float(
            particles.count(state.swarm, self.pose.time) + sum(each.many for each in self.waiting(state))
        )

    def _seen(self) -> particles.Sighting:
        return particles.sighted(
            self._with_bursts(self.emitting()).swarm, self.pose.time, curve_in(self.opacity)
        )

    def look(self, viewport: Viewport) -> tuple[Part, ...]:
        if not self.derive_count():
            return ()
        return self._model().copies(self._seen(), viewport, Blend[self.blend.upper()])

    def derive_bounds(self) -> tuple[float, ...]:
        seen = self._seen()
        reach = seen.sizes * (0.5 + 0.5j)
        corners = np.concatenate([seen.places - reach, seen.places + reach])
        return box_around(as_points(corners if len(corners) else [self.world]))


EMITTER = Emitter.declare(
    name="emitter",
    summary="Throws particles. `a..b` is a random range, and a list is a curve over their age.",
    example='emitter spray(circle(3, fill: "teal"), at: (160, 170), rate: 90, life: 1.5s, speed: 180..240, '
    "spread: 30deg, gravity: 300, opacity: [1, 1, 0]);",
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
    emitter, many = Emitter(op["target"], op.pose), max(0, round(op["count"]))
    time, earlier = emitter.pose.time, emitter.bursts
    if not emitter.pose.is_deferred(emitter.node):
        state = emitter.emitting()
        more = many + sum(each.many for each in emitter.waiting(state))
        emitter.make_room(state.swarm, more, "burst fewer, or shorten its `life`")
    burst = _Burst(earlier[-1].number + 1 if earlier else 1, time, many, emitter.nozzle())
    op.set(
        emitter.node,
        Emitter.bursts,
        (*(each for each in earlier if each.time > time - 2 * TICK_SECONDS), burst),
    )


BURST = Operation(
    name="burst",
    summary="Makes an emitter throw so many particles at once.",
    example="scene party() { emitter pop(rect(6), at: (160, 90), speed: 20..90); burst(pop, 80); nop(1s); }",
    parameters=(
        Parameter("target", arg_types.NODE, meaning="the emitter"),
        Parameter("count", arg_types.SIZE, meaning="it is rounded"),
    ),
    prepare=_prepare_burst,
    duration_rule=DurationRule.INSTANT,
    start=_burst,
)

BUILTINS = (EMITTER, BURST)
