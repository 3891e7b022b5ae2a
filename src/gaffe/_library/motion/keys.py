"""Key poses, joined by eases or by a spline."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from gaffe._base.color import Color, is_color
from gaffe._base.diagnostics import Fault
from gaffe._base.times import seconds_text
from gaffe._library.motion.absolute import TARGET, VALUE
from gaffe._library.values import eases
from gaffe._model import arg_types
from gaffe._model.curves import Mix, mix_for
from gaffe._model.timing import EASE, LASTING
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import CompileContext, Curve, Ease, Pose, RunningOperation


@dataclass(frozen=True)
class _Keys(Curve):
    """One property's keys. `eases[i]` leads into key i. With `slopes`, the way between two is a cubic."""

    times: tuple[float, ...]
    values: tuple[Any, ...]
    eases: tuple[Ease, ...]
    slopes: tuple[tuple[float, ...], ...] | None
    mix: Mix

    def at(self, progress: float, pose: Pose) -> Any:
        after = bisect_right(self.times, progress + 1e-12)
        if after == len(self.times):
            return self.values[-1]
        span = self.times[after] - self.times[after - 1]
        s = self.eases[after](max(0.0, progress - self.times[after - 1]) / span)
        start, end = self.values[after - 1 : after + 1]
        if s == 0 or start == end:
            return start
        if self.slopes is None:
            return self.mix(start, end, s)
        ends = zip(_numbers(start), _numbers(end), *self.slopes[after - 1 : after + 1], strict=True)
        parts = [
            a + (b - a) * s * s * (3 - 2 * s) + span * s * (1 - s) * (out * (1 - s) - into * s)
            for a, b, out, into in ends
        ]
        return type(end)(*parts)


def _numbers(value: float | complex | Color) -> tuple[float, ...]:
    return (
        (value.real, value.imag)
        if isinstance(value, complex)
        else value
        if isinstance(value, Color)
        else (value,)
    )


def _slopes(times: list[float], values: list[float]) -> list[float]:
    """Flat at the ends and wherever the value turns, and never so steep as to overshoot a key."""
    spans = [later - earlier for earlier, later in pairwise(times)]
    rises = [(later - earlier) / span for (earlier, later), span in zip(pairwise(values), spans, strict=True)]
    inner = [
        3 * (before + after) / ((2 * after + before) / first + (after + 2 * before) / second)
        if first * second > 0
        else 0.0
        for (before, after), (first, second) in zip(pairwise(spans), pairwise(rises), strict=True)
    ]
    return [0.0, *inner, 0.0][: len(times)]


def _hold(progress: float) -> float:
    return 0.0


def _curve(op: RunningOperation, name: str, entries: Sequence[RunningOperation]) -> _Keys:
    node, total = op["target"], op.step.prepared or 1
    usual = eases.linear if op["spline"] else op.ease
    keys = [
        (float(key["time"] / total), key.properties[name], key["ease"] or usual)
        for key in entries
        if name in key.properties
    ]
    if keys[0][0] > 0:
        start = op.base(node, name)
        keys.insert(0, (0.0, keys[0][1] if start is None else start, usual))
    times, values, ways = zip(*keys, strict=True)
    if not node.property(name).arg_type.inbetweens or (
        isinstance(values[0], str) and not all(map(is_color, values))
    ):
        return _Keys(times, values, (_hold,) * len(keys), None, mix_for(node, name))
    slopes = None
    if op["spline"] and all(isinstance(value, float | complex | Color) for value in values):
        columns = zip(*map(_numbers, values), strict=True)
        slopes = tuple(zip(*(_slopes(list(times), list(column)) for column in columns), strict=True))
    return _Keys(times, values, ways, slopes, mix_for(node, name))


def _start(op: RunningOperation) -> None:
    entries = op.entries
    for name in dict.fromkeys(name for key in entries for name in key.properties):
        op.drive(op["target"], name, _curve(op, name, entries))


def _last_time(context: CompileContext) -> Fraction:
    if context.properties or not context.entries:
        raise Fault(
            "`keys` takes its poses in a block", "write `keys(ball) { at(0s, x: 0); at(1s, x: 90); }`"
        )
    latest: dict[str, Fraction] = {}
    for key in context.entries:
        for name in key.properties:
            if name in latest and key["time"] <= latest[name]:
                hint = f"list a property's keys in order; the one before is at {seconds_text(latest[name])}"
                raise Fault(f"this key for `{name}` is not later than the one before", hint, span=key.span)
            latest[name] = key["time"]
    return max(Fraction(key["time"]) for key in context.entries)


KEYS = Operation(
    name="keys",
    summary="Key poses: `at(time, properties, ease:)` in a block. Each property uses the keys that name it.",
    example="keys(ball, spline: true) { at(0.4s, at: (160, 30)); at(1s, at: (260, 140), scale: 2); }",
    parameters=(
        TARGET,
        Parameter(
            "spline", arg_types.TRUTH, False, "smooth, from rest to rest, and never past a key where it turns"
        ),
        *LASTING,
    ),
    sets_properties=True,
    entry=Operation(
        name="at",
        summary="",
        parameters=(Parameter("time", arg_types.LENGTH, constant=True), VALUE, EASE),
        sets_properties=True,
        duration_rule=DurationRule.INSTANT,
    ),
    prepare=_last_time,
    duration_rule=DurationRule.NATURAL,
    length=lambda length: length,
    start=_start,
)
BUILTINS = (KEYS,)
