"""The voice node, and the lines that it speaks."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._media.voices import models
from gaffe._media.voices.lines import LineSource, Voice, VoiceLine
from gaffe._model import arg_types
from gaffe._score.expressions import Constant
from gaffe._score.node_state import NodeState, Property
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node

_SPEED = replace(arg_types.NUMBER, within=(0.5, 2))
_SEMITONES = replace(arg_types.NUMBER, within=(-12, 12))


class VoiceNode(NodeState[Voice]):
    model = Property[str | None](
        arg_types.STRING,
        None,
        "a Piper voice's name, or its `.onnx` file; with none, it only plays recordings",
        constant=True,
    )
    speed = Property[float](_SPEED, 1.0, "from 0.5 to 2", named=True, constant=True)
    pitch = Property[float](
        _SEMITONES, 0.0, "in semitones, from -12 to 12; the length stays", named=True, constant=True
    )

    @classmethod
    def prepare(cls, context: CompileContext) -> Voice:
        def voice(model: str, folder: Path) -> Voice:
            if not models.is_file_name(model):
                models.check_name(model)
            made = Voice(model, context["speed"], context["pitch"], folder, context.where("model"))
            context.once(LineSource, LineSource).voices.add(made)
            return made

        if context["model"] is not None:
            return context.open("model", voice)
        for name in ("speed", "pitch"):
            if name in context.arguments:
                message = f"`{name}` changes only written lines, and this voice has no model for those"
                raise Fault(message, 'name one: `voice a("en_US-john-medium")`', span=context.where(name))
        return Voice("", 1.0, 0.0, context.span.source.folder, context.span)


VOICE = VoiceNode.declare(
    name="voice",
    summary="Speaks the lines that are written in `say`: as a narrator, or for a puppet or a mouth.",
    example='voice john("en_US-john-medium");\n'
    'sprite mouth("mouth.svg", grid: (9, 1), at: (160, 90), voice: john);\n'
    'anime("late", 320, 180) { say(mouth, "You are late again."); }',
)


def voice_of(speaker: Node, context: CompileContext) -> Voice | None:
    """None if it has no voice with a model."""
    if speaker.kind is not VOICE:
        given = speaker.given.get("voice")
        if not isinstance(given, Constant):
            return None
        speaker = given.value
        if speaker.kind is not VOICE:
            hint = 'declare one, as in `voice john("en_US-john-medium");`, and give its name'
            raise Fault(f"`{speaker}` is not a voice", hint, span=given.span)
    voice: Voice = context.prepared(speaker)
    return voice if voice.model else None


def spoken_line(voice: Voice, text: str, context: CompileContext) -> VoiceLine:
    source, folder = context.once(LineSource, LineSource), context.node.span.source.folder
    with placed_at(context.where("sound")):
        line = context.once(
            ("line", voice, text, folder),
            lambda: source.line(voice, text, folder, context.files, context.warn),
        )
    # The film's key, and whether it has sound at all, are found from the sounds that were loaded.
    context.once(("sound", line.sound.digest), lambda: line.sound)
    return line


BUILTINS = (VOICE,)
