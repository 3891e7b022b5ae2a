"""In-betweening, and the curves that several operations share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gaffe._base.color import Color, parse_color
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Floats
from gaffe._model import arg_types
from gaffe._model.gradients import Gradient
from gaffe._score.protocols import Curve, Ease, Pose
from gaffe._score.score import Node

Mix = Callable[[Any, Any, Any], Any]


def mix(start: Any, end: Any, motion: Any) -> Any:
    """Exactly `start` at 0 and `end` at 1. Two strings mix as colours."""
    if isinstance(start, Color) and isinstance(end, Color):
        return start.towards(end, motion)
    if isinstance(start, Gradient) or isinstance(end, Gradient):
        return _mix_gradients(start, end, motion)
    if isinstance(start, str) or isinstance(end, str):
        return _as_color(start).towards(_as_color(end), motion).css
    return end if motion == 1 else start + (end - start) * motion


def mix_above_zero(start: float, end: float, motion: float) -> float:
    """Where an ease goes past the lesser end, the value only approaches 0."""
    value: float = mix(start, end, motion)
    least = min(start, end)
    return value if value >= least else least**2 / (2 * least - value)


def mix_for(node: Node, name: str) -> Mix:
    parameter = node.property(name)
    return mix_above_zero if parameter and parameter.arg_type is arg_types.POSITIVE else mix


def _as_color(value: str | Color) -> Color:
    try:
        return parse_color(value) if isinstance(value, str) else value
    except Fault as fault:
        raise Fault(f"{fault.message}, so it has no in-betweens", "change text at once, with `set`") from None


def _mix_gradients(start: Gradient | Color, end: Gradient | Color, motion: float) -> Gradient | Color:
    def like(paint: Gradient | Color, other: Any) -> Gradient:
        if isinstance(paint, Gradient):
            return paint
        return Gradient(tuple((offset, paint) for offset, _ in other.stops), other.shape)

    first, last = like(start, end), like(end, start)
    if len(first.stops) != len(last.stops) or [part is None for part in first.shape] != [
        part is None for part in last.shape
    ]:
        raise Fault(
            "these two gradients cannot be blended", "give both the same kind, arguments and number of stops"
        )
    if motion in (0, 1):
        return end if motion else start
    stops = tuple(
        (mix(a, b, min(1.0, max(0.0, motion))), mix(from_color, to_color, motion))
        for (a, from_color), (b, to_color) in zip(first.stops, last.stops, strict=True)
    )
    shape = tuple(
        None if a is None else mix(a, b, motion) for a, b in zip(first.shape, last.shape, strict=True)
    )
    return Gradient(stops, shape)


@dataclass(frozen=True)
class Slide(Curve):
    """From `start` to `end`, for numbers and pairs."""

    start: Any
    end: Any
    ease: Ease

    def at(self, progress: float, pose: Pose) -> Any:
        return self.end if progress == 1 else self.start + (self.end - self.start) * self.ease(progress)


@dataclass(frozen=True)
class MixedSlide(Slide):
    """A Slide for anything that mixes."""

    mix: Mix

    def at(self, progress: float, pose: Pose) -> Any:
        return self.end if progress == 1 else self.mix(self.start, self.end, self.ease(progress))


@dataclass(frozen=True)
class Crossfade(Curve):
    """From a value to a curve that moves meanwhile. With no start, it is that curve at once."""

    start: Any
    end: Curve
    ease: Ease
    mix: Mix

    def at(self, progress: float, pose: Pose) -> Any:
        end = self.end.at(progress, pose)
        return end if progress == 1 or self.start is None else self.mix(self.start, end, self.ease(progress))


@dataclass(frozen=True)
class While(Curve):
    """One value for the length of the operation, and another at its end."""

    during: Any
    after: Any

    def at(self, progress: float, pose: Pose) -> Any:
        return self.during if progress < 1 else self.after


@dataclass(frozen=True, eq=False)
class Samples:
    """It is no Curve, so that checkpoints share it."""

    values: Floats
    cover: Floats | None = None


@dataclass(frozen=True, eq=False)
class MotionTrack(Curve):
    """A motion's offset and cover. It is over after the share `within` of its operation, and then holds."""

    samples: Samples
    within: float = 1.0

    def at(self, progress: float, pose: Pose) -> tuple[float, float]:
        values, cover = self.samples.values, self.samples.cover
        last = len(values) - 1
        place = progress / self.within * last if progress < self.within else last
        index = int(place) if place < last else last - 1
        share, before = place - index, values.item(index)
        covered = 0.0 if cover is None else cover.item(index) * (1 - share) + cover.item(index + 1) * share
        return before * (1 - share) + values.item(index + 1) * share, covered


def tween(start: Any, end: Any, ease: Ease, mixing: Mix) -> Slide:
    """A property that had no value, such as a text's width, takes its new one at once."""
    start = end if start is None else start
    is_plain = mixing is mix and isinstance(end, float | complex)
    return Slide(start, end, ease) if is_plain else MixedSlide(start, end, ease, mixing)
