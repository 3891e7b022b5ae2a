"""Playing another script as a shot."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from gaffe._base.times import exact, frame_count
from gaffe._display.reel import Reel
from gaffe._library.nodes.scenes import FilmNode
from gaffe._model import arg_types
from gaffe._model.announcements import Screening
from gaffe._model.curves import While
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import CompileContext, Curve, Pose, RunningOperation


@dataclass(frozen=True)
class _ShotTime(Curve):
    """At its end it holds the last frame."""

    reel: Reel

    def at(self, progress: float, pose: Pose) -> tuple[Reel, Fraction]:
        reel = self.reel
        return reel, _last_frame(reel) if progress == 1 else exact(progress * float(reel.duration))


def _last_frame(reel: Reel) -> Fraction:
    return max(0, frame_count(reel.duration, reel.fps) - 1) / reel.fps


def _open(context: CompileContext) -> Reel:
    reel: Reel = context.open(
        "script", lambda name, folder: context.open_shot(context.files.find(name, folder, context.warn))
    )
    return reel


def _start(op: RunningOperation) -> None:
    op.drive(op.pose.scene, FilmNode.shot, _ShotTime(op.step.prepared))
    op.drive(op.pose.scene, FilmNode.is_shot_playing, While(True, False), ends_even_if_stopped=True)
    op.announce(Screening(op.step.prepared))


SHOT = Operation(
    name="shot",
    summary="Plays another script in place of the scenery. It stays until the next shot or scene.",
    example='shot("other.g");',
    parameters=(Parameter("script", arg_types.FILE, constant=True, meaning="the script to play"),),
    prepare=_open,
    duration_rule=DurationRule.FIXED,
    length=lambda reel: reel.duration,
    start=_start,
    cuts=True,
)
BUILTINS = (SHOT,)
