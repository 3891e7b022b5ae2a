"""Spoken lines, with lip sync and captions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from gaffe._base.diagnostics import placed_at
from gaffe._library.audio.mouths import cels_of_shapes
from gaffe._library.audio.sounds import load_sound
from gaffe._library.nodes.scenes import Film
from gaffe._media.audio import mouth_cues
from gaffe._media.audio.lips import finding
from gaffe._media.audio.mouth_cues import REST, MouthCues
from gaffe._media.audio.sounds import Sound
from gaffe._model import arg_types
from gaffe._model.announcements import Playing, Saying
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.node_state import Internal, NodeState, Property
from gaffe._score.protocols import CompileContext, Curve, Pose, RunningOperation
from gaffe._score.score import Node

# On any node that speaks: what it is saying.
_CAPTION = "internal caption"


@dataclass(frozen=True, eq=False)
class Speech:
    """A sound with its cues. Those that no file gives are found when they are first needed."""

    sound: Sound
    written: MouthCues | None

    @cached_property
    def cues(self) -> MouthCues:
        return self.written or finding.cues_of(self.sound)


@dataclass(frozen=True)
class _Line:
    speech: Speech
    cels: Mapping[str, float]


@dataclass(frozen=True)
class _Talking(Curve):
    """After `ends` it rests, also on a cycle's way back, where no sound is repeated."""

    line: _Line
    ends: float

    def at(self, progress: float, pose: Pose) -> float:
        speech = self.line.speech
        if progress == 1 or pose.time >= self.ends:
            return self.line.cels[REST]
        return self.line.cels[speech.cues.at(progress * speech.sound.duration)]


@dataclass(frozen=True)
class _Until(Curve):
    text: str
    ends: float

    def at(self, progress: float, pose: Pose) -> str:
        return self.text if progress < 1 and pose.time < self.ends else ""


def _prepare(context: CompileContext) -> _Line:
    cels = cels_of_shapes(context)
    context.assume("cel", cels[REST], context["mouth"])
    sound = context.open("sound", partial(load_sound, context))
    if context["cues"] is not None:
        return _Line(Speech(sound, context.open("cues", partial(_read_cues, context, sound))), cels)
    with placed_at(context.where("sound")):
        finding.check_length(sound)
    return _Line(context.once(("speech", sound), lambda: Speech(sound, None)), cels)


def _read_cues(context: CompileContext, sound: Sound, name: str, folder: Path) -> MouthCues:
    path = context.files.find(name, folder, context.warn)
    source = context.once(("text", path.resolve()), lambda: context.files.read_source(path))
    cues = context.once(("mouth cues", source), lambda: mouth_cues.parse(source))
    return cues.fitted(sound.duration, context.fps, context.warn)


def _say(op: RunningOperation) -> None:
    line: _Line = op.step.prepared
    mouth, ends = op["mouth"], op.pose.time + float(op.length) - 1e-9
    op.drive(mouth, "cel", _Talking(line, ends), ends_even_if_stopped=True)
    caption = "\n".join(map(str.strip, op["caption"].strip().splitlines()))
    if caption:
        captions = op.pose.ready_made(CAPTIONS.name)
        others = [each for each in Captions(captions, op.pose).speakers() if each is not mouth]
        op.set(captions, Captions.mouths, (*others, mouth))
        op.drive(mouth, _CAPTION, _Until(caption, ends), ends_even_if_stopped=True)
    op.announce(Playing(line.speech.sound, is_held=True))
    op.announce(Saying(caption, line.speech.sound.duration, line.speech.written is None))


class Captions(NodeState[None]):
    current = Property[str](arg_types.STRING, None, "a line for each speaker, or empty", read_only=True)
    # The mouths that may be saying something.
    mouths = Internal[tuple[Node, ...]](())

    def speakers(self) -> list[Node]:
        return [mouth for mouth in self.mouths if self.pose.read(mouth, _CAPTION)]

    def derive_current(self) -> str:
        pose = self.pose
        lines = [
            Film(pose.scene, pose).shot_caption(),
            *(pose.read(each, _CAPTION) for each in self.speakers()),
        ]
        return "\n".join(filter(None, lines))


CAPTIONS = Captions.declare(
    name="captions",
    summary="Ready-made. It holds the `caption` of what is being said.",
    example="text subtitle(captions.current, at: (160, 160), parallax: 0);",
    ready_made=True,
)
SAY = Operation(
    name="say",
    summary="Moves a mouth to a sound, for as long as that plays.",
    example='sprite mouth("mouth.svg", grid: (9, 1), at: (160, 90), scale: 2);\n'
    'anime("hello", 320, 180) { say(mouth, "hello.opus", caption: "Hello there!"); }',
    parameters=(
        Parameter(
            "mouth", arg_types.NODE, meaning="a sprite with cels A to F, then any of G, H, X", constant=True
        ),
        Parameter("sound", arg_types.FILE, constant=True),
        Parameter(
            "cues", arg_types.FILE, None, "a file of Rhubarb's; else found from the sound", constant=True
        ),
        Parameter("caption", arg_types.TEXT, "", "for the `.srt`, and for `captions.current`", named=True),
    ),
    prepare=_prepare,
    duration_rule=DurationRule.FIXED,
    length=lambda line: line.speech.sound.duration,
    start=_say,
)
BUILTINS = (SAY, CAPTIONS)
