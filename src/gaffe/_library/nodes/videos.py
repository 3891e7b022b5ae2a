"""The video node, and what `play` does to one."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._base.times import exact, seconds_text
from gaffe._media.audio.sounds import Sound
from gaffe._model import arg_types
from gaffe._model.announcements import VOLUME
from gaffe._model.parts import FIT, BitmapPart, Part, cropped, fitted
from gaffe._model.placement import Placed, box_of
from gaffe._score import types
from gaffe._score.declarations import Box
from gaffe._score.node_state import Internal, Property
from gaffe._score.protocols import CompileContext, Curve, Pose, RunningOperation, Viewport
from gaffe._score.score import Node
from gaffe._score.types import ArgType

if TYPE_CHECKING:
    from gaffe._media.video.video import Video

_POSITION = ArgType("a time", (types.TIME,), arg_types.as_number, inbetweens=True)


class Footage(NamedTuple):
    """A video from `start` on, with the sound of that stretch if it has any."""

    video: Video
    start: Fraction
    duration: Fraction
    sound: Sound | None


class VideoState(Placed[Footage]):
    file = Property[str](
        arg_types.FILE, meaning="MP4, MOV, WebM, or any other that FFmpeg reads", constant=True
    )
    start = Property[Fraction](
        arg_types.LENGTH,
        Fraction(0),
        "leaves out so much of its start",
        name="from",
        named=True,
        constant=True,
    )
    size = Property[Pair](arg_types.EXTENT, None, "its box; by default, the picture's", named=True)
    fit = Property[str](FIT, "stretch", "how the picture fills its box", named=True)
    position = Property[float](
        _POSITION, 0.0, "the time in it that shows, from 0s to its `length`", named=True, is_stepped=True
    )
    volume = Property[float](VOLUME, 1.0, "multiplies its sound; 0 is silent", named=True)
    length = Property[Fraction](
        arg_types.LENGTH, None, "of its file, less `from`", named=True, read_only=True
    )
    # How often it has been played. Only the sound of the latest is heard.
    plays = Internal(0)

    @classmethod
    def prepare(cls, context: CompileContext) -> Footage:
        from gaffe._media.video.video import Video

        def load(name: str, folder: Path) -> Video:
            path = context.files.find(name, folder, context.warn)
            return context.once(("video", path.resolve()), lambda: Video(path, context.files, context.warn))

        video, start = context.open("file", load), context["from"]
        if start >= video.length:
            message = (
                f"`from` is {seconds_text(start)}, but `{video.name}` lasts only {seconds_text(video.length)}"
            )
            raise Fault(message, "`from` is a time within the video", span=context.where("from"))
        # A film has a sound track only if a sound is among what it has loaded.
        sound = context.once(("sound of a video", video, start), lambda: video.sound(start))
        return Footage(video, start, video.length - start, sound)

    def derive_size(self) -> Pair:
        return self.prepared.video.size

    def derive_length(self) -> Fraction:
        return self.prepared.duration

    def box(self) -> Box:
        return box_of(self.size)

    def look(self, viewport: Viewport) -> tuple[Part, ...]:
        (video, start, _, _), size = self.prepared, self.box()[1]
        if not (fitting := fitted(video.size, size, self.fit)).determinant:
            return ()
        scale = viewport.scale * max(fitting.xx, fitting.yy)
        frame, upright = video.frame_at(float(start) + max(0.0, self.position), scale)
        return (cropped(BitmapPart(frame, fitting @ upright, is_vector=True), fitting, size),)


@dataclass(frozen=True)
class _Running(Curve):
    """The position of a video that runs from `start` to `end` since the film's time `began`."""

    began: float
    start: float
    end: float
    times: int | None

    def at(self, progress: float, pose: Pose) -> float:
        passes, within = divmod(max(0.0, pose.time - self.began) + 1e-9, self.end - self.start)
        return self.end if self.times is not None and passes >= self.times else self.start + within - 1e-9


@dataclass(frozen=True)
class _InStep(Curve):
    """1 while a video runs as one `play` set it going, and 0 once it is taken over or removed."""

    node: Node
    running: _Running
    number: int
    outlasts_node: bool

    def at(self, progress: float, pose: Pose) -> float:
        video = VideoState(self.node, pose)
        is_there = self.outlasts_node or pose.is_present(self.node)
        return float(is_there and video.plays == self.number and video.position == self.running.at(1, pose))


def resuming_at(op: RunningOperation, node: Node) -> Fraction:
    """Where it stands, or its start if it has run to the end."""
    position = exact(max(0.0, op.base(node, VideoState.position)))
    return position if position < (op["to"] or node.prepared.duration) - 1e-3 else Fraction(0)


def set_going(
    op: RunningOperation, node: Node, part: tuple[Fraction, Fraction] | None, times: int | None
) -> Curve:
    """Gives the share of its sound that is heard at any time."""
    start, end = part or (0, node.prepared.duration)
    running, number = (
        _Running(op.pose.time, float(start), float(end), times),
        op.base(node, VideoState.plays) + 1,
    )
    op.set(node, VideoState.plays, number)
    op.drive(node, VideoState.position, running, then=running)
    return _InStep(node, running, number, op["across"])


VIDEO = VideoState.declare(
    name="video",
    summary="A video file. It shows the frame at its `position`, and `play` runs it with its sound.",
    example='video clip("clip.mp4", at: (160, 90), position: time);',
)
BUILTINS = (VIDEO,)
