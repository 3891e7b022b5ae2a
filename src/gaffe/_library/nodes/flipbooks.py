"""Playing a sprite's cels, with their sounds."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from fractions import Fraction

from gaffe._base.diagnostics import Fault
from gaffe._library.audio.sounds import load_sound
from gaffe._library.nodes.sprites import SPRITE
from gaffe._library.values import eases
from gaffe._media.audio.sounds import Sound
from gaffe._media.image.cels import Cels, CelTiming
from gaffe._model import arg_types
from gaffe._model.announcements import Playing
from gaffe._model.timing import LASTING
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import CompileContext, Curve, Ease, Pose, RunningOperation


@dataclass(frozen=True)
class _Flip(Curve):
    shares: tuple[float, ...]  # of the whole, at which each cel comes up
    ease: Ease

    def at(self, progress: float, pose: Pose) -> float:
        return float(max(0, bisect_right(self.shares, self.ease(progress) + 1e-10) - 1))


def _prepare(context: CompileContext) -> tuple[CelTiming, tuple[Sound, ...]]:
    sprite = context["target"]
    if sprite.kind is not SPRITE:
        raise Fault(
            f"`{sprite}` is not a sprite, so it has no cels", "name a sprite", span=context.where("target")
        )
    cels: Cels = context.prepared(sprite)
    timing = cels.timing(context.fps, context["rate"])
    return timing, tuple(load_sound(context, path.name, path.parent) for _, path in timing.sounds)


def _start(op: RunningOperation) -> None:
    timing, sounds = op.step.prepared
    ease = op["ease"] or eases.linear
    shares = tuple(float(start / timing.length) for start in timing.starts)
    op.drive(op["target"], "cel", _Flip(shares, ease))
    for (start, _), sound in zip(timing.sounds, sounds, strict=True):
        op.announce(Playing(sound, delay=op.length * _first_reaching(ease, float(start / timing.length))))


def _first_reaching(ease: Ease, share: float) -> Fraction:
    """The progress at which an ease, which may turn back, first gets this far."""
    steps, finer = 64, 2**30
    step = next((step for step in range(1, steps) if ease(step / steps) >= share), steps)
    within = range((step - 1) * finer, step * finer + 1)
    found = bisect_left(within, share, key=lambda place: ease(place / (steps * finer)))
    return Fraction(within.start + found, steps * finer)


FLIPBOOK = Operation(
    name="flipbook",
    summary="Plays a sprite's cels once. It takes no ease from its compound.",
    example="flipbook(twinkle, rate: 4);",
    parameters=(
        Parameter("target", arg_types.NODE, constant=True, meaning="the sprite whose cels it plays"),
        Parameter(
            "rate",
            arg_types.RATE,
            None,
            "cels a second; by default a sequence's or an animation's own timing, or else 12",
            constant=True,
        ),
        *LASTING,
    ),
    prepare=_prepare,
    duration_rule=DurationRule.NATURAL,
    length=lambda prepared: prepared[0].length,
    start=_start,
)
BUILTINS = (FLIPBOOK,)
