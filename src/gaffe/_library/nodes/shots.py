"""Playing another script as a shot."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from gaffe._base.times import exact, frame_count
from gaffe._layup.items import Inset
from gaffe._layup.reel import Lens, Reel
from gaffe._model import arg_types
from gaffe._model.curves import While
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import CompileContext, Curve, Pose, RunningOperation

# On the scene that shows: the reel of its shot, and the time in it.
SHOWING, _PLAYING = "_shot", "_shot_playing"


@dataclass(frozen=True)
class Screening(Curve):
    """The curve of a shot. It is also announced, for the shot's sound."""

    reel: Reel

    def at(self, progress: float, pose: Pose) -> tuple[Reel, Fraction]:
        reel = self.reel
        return reel, _last_frame(reel) if progress == 1 else exact(progress * float(reel.duration))


def _last_frame(reel: Reel) -> Fraction:
    return max(0, frame_count(reel.duration, reel.fps) - 1) / reel.fps


def shot_caption(pose: Pose) -> str:
    """What is being said in the shot that is playing, a line for each speaker."""
    if (showing := pose.read(pose.scene, SHOWING)) is None or not pose.read(pose.scene, _PLAYING):
        return ""
    reel, time = showing
    return "\n".join(text for start, end, text in reel.transcript.captions if start <= time < end)


def shot_item(pose: Pose, lens: Lens) -> Inset | None:
    """The shot that is showing, as large as fits the frame."""
    if (showing := pose.read(pose.scene, SHOWING)) is None:
        return None
    reel, time = showing
    zoom = min(lens.size[0] / reel.size[0], lens.size[1] / reel.size[1])
    width, height = (max(1, round(side * zoom)) for side in reel.size)
    is_playing = time < _last_frame(reel)
    opened = max(Fraction(0), time - pose.shutter) if pose.shutter is not None and is_playing else None
    layup = reel.layup(time, Lens((width, height), lens.transparent), opened)
    return Inset(layup, (lens.size[0] - width) // 2, (lens.size[1] - height) // 2)


def _open(context: CompileContext) -> Reel:
    reel: Reel = context.open(
        "script", lambda name, folder: context.open_shot(context.files.find(name, folder, context.warn))
    )
    return reel


def _start(op: RunningOperation) -> None:
    screening = Screening(op.step.prepared)
    op.drive(op.pose.scene, SHOWING, screening)
    op.drive(op.pose.scene, _PLAYING, While(True, False), ends_even_if_stopped=True)
    op.announce(screening)


SHOT = Operation(
    name="shot",
    summary="Plays another script in place of the scenery. It stays until the next shot or scene.",
    example='shot("other.g");',
    parameters=(Parameter("script", arg_types.FILE, constant=True),),
    prepare=_open,
    duration_rule=DurationRule.FIXED,
    length=lambda reel: reel.duration,
    start=_start,
    cuts=True,
)
BUILTINS = (SHOT,)
