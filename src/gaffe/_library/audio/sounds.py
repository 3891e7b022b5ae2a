"""Sounds, and playing them."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path

from gaffe._base.diagnostics import Fault
from gaffe._base.times import seconds_text
from gaffe._display.sounds import in_samples
from gaffe._library.nodes.videos import VIDEO, Footage, resuming_at, set_going
from gaffe._media.audio import sounds
from gaffe._media.audio.sounds import Sound
from gaffe._model import arg_types
from gaffe._model.announcements import VOLUME, Playing, audible
from gaffe._model.timing import FOREVER, PIPE
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.node_state import NodeState, Property
from gaffe._score.protocols import CompileContext, RunningOperation
from gaffe._score.score import Node
from gaffe._score.types import ArgType


def load_sound(context: CompileContext, name: str, folder: Path) -> Sound:
    path = context.files.find(name, folder, context.warn)
    sound = context.once(("sound", path.resolve()), lambda: sounds.load(path, context.files))
    sound.check_whole(context.warn)
    return sound


class SoundNode(NodeState[Sound]):
    file = Property[str](arg_types.FILE, meaning="WAV, FLAC, MP3, Ogg, M4A, or a video", constant=True)
    volume = Property[float](VOLUME, 1.0, "multiplies its samples; 0 is silent")
    length = Property[Fraction](arg_types.LENGTH, None, "of its file", read_only=True)

    def derive_length(self) -> Fraction:
        return self.prepared.duration

    @classmethod
    def prepare(cls, context: CompileContext) -> Sound:
        return context.open("file", partial(load_sound, context))


SOUND = SoundNode.declare(
    name="sound",
    summary="A sound whose `volume` can be animated. It is silent until `play` starts it.",
    example='sound tune("chime.wav", volume: 0.5);',
)


def _check_node(node: Node) -> None:
    if node.kind not in (SOUND, VIDEO):
        raise Fault(f"`{node}` is not a sound", 'name a `sound` or `video` node, or a file: `play("a.wav")`')


def _prepare(context: CompileContext) -> Sound | None:
    played = context["sound"]
    if isinstance(played, str):
        sound = context.open("sound", partial(load_sound, context))
        _part(sound, context["from"], context["to"])
        return sound
    if played is not None:
        context.open("sound", lambda node, folder: _check_node(node))
        if played.prepared is not None:
            _part(played.prepared, context["from"], context["to"])
    elif context.arguments["sound"].type != types.NODE:
        raise Fault(
            "a file's name must be known before the film runs",
            "declare a `sound` node for each file, and choose among those",
            span=context.where("sound"),
        )
    return None


def _part(
    sound: Sound | Footage, start: Fraction | None, end: Fraction | None
) -> tuple[Fraction, Fraction] | None:
    """None for all of it. An end beyond the sound's is the sound's."""
    if not start and end is None:
        return None
    start, end = Fraction(start or 0), sound.duration if end is None else min(sound.duration, Fraction(end))
    if in_samples(start) < in_samples(end):
        return start, end
    if end == sound.duration:
        name = sound.video.name if isinstance(sound, Footage) else sound.path.name
        message = f"`from` is {seconds_text(start)}, but `{name}` lasts only {seconds_text(end)}"
        raise Fault(message, "`from` and `to` are times within the sound; `delay:` starts it later")
    raise Fault("`to` must come after `from`", "both are times within the sound")


def _play(op: RunningOperation) -> None:
    node = None if op.step.prepared else op["sound"]
    if node is not None:
        _check_node(node)
    sound = node.prepared if node else op.step.prepared
    times = None if op["times"] == FOREVER else op["times"]
    fades = Fraction(op["fade_in"]), Fraction(op["fade_out"])
    start, across, gate = op["from"], op["across"], None
    if node and node.kind is VIDEO:
        part = _part(sound, start if "from" in op.step.arguments else resuming_at(op, node), op["to"])
        gate, sound = set_going(op, node, part, times), sound.sound
        # The film's own video stays in the picture after a cut.
        across = across or not any(each.kind.is_scene for each in node.lineage())
    else:
        part = _part(sound, start, op["to"])
    if sound is None:
        return
    op.announce(
        Playing(
            sound,
            node,
            audible(op["volume"]),
            *fades,
            times,
            part=part,
            duck=min(1.0, max(0.0, op["duck"])),
            across=across,
            gate=gate,
            statement=op.step.span,
        )
    )


PLAY = Operation(
    name="play",
    summary="Starts a sound or a video, and takes no time. It ends at the latest with its scene or film.",
    example='play("chime.wav", times: forever, fade_out: 0.5s); nop(1s);',
    parameters=(
        Parameter(
            "sound",
            ArgType("a sound or video node, or a file name", (types.NODE, types.STRING)),
            meaning="what to play",
        ),
        Parameter("volume", VOLUME, 1.0, "multiplies the node's own", named=True),
        Parameter("fade_in", arg_types.LENGTH, Fraction(0), "from silence, at its start", named=True),
        Parameter(
            "fade_out", arg_types.LENGTH, Fraction(0), "to silence, at its end or its scene's", named=True
        ),
        replace(PIPE.parameter["times"], default=1, meaning="passes in succession, or `forever`"),
        Parameter("from", arg_types.LENGTH, Fraction(0), "where in the sound each pass starts", named=True),
        Parameter("to", arg_types.LENGTH, None, "where in the sound each pass ends", named=True),
        Parameter("duck", arg_types.SHARE, 1.0, "the share of its volume while a line is said", named=True),
        Parameter("across", arg_types.TRUTH, False, "it runs on past the end of its scene", named=True),
    ),
    prepare=_prepare,
    duration_rule=DurationRule.INSTANT,
    start=_play,
)
BUILTINS = (SOUND, PLAY)
