"""`say`, which speaks a written line or plays a recorded one, and `until`, which waits for a word of it."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path

from gaffe._base.diagnostics import Fault, placed_at, suggest
from gaffe._display.sounds import Caption
from gaffe._library.acting import speaking
from gaffe._library.acting.attitudes import MOOD
from gaffe._library.acting.figure import skeleton_of
from gaffe._library.audio.captions import show_caption
from gaffe._library.audio.mouths import MouthTarget, mouth_of
from gaffe._library.audio.sounds import load_sound
from gaffe._library.audio.voices import VOICE, spoken_line, voice_of
from gaffe._library.nodes.sprites import SPRITE
from gaffe._media.audio import mouth_cues, words
from gaffe._media.audio.lips import finding
from gaffe._media.audio.mouth_cues import MouthCues
from gaffe._media.audio.sounds import Sound, is_sound_name
from gaffe._media.audio.words import SpeechTiming
from gaffe._model import arg_types
from gaffe._model.announcements import Playing, Saying
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, Parameter, WaitRule
from gaffe._score.protocols import CompileContext, Curve, Pose, RunningOperation
from gaffe._score.score import Step
from gaffe._score.types import ArgType


@dataclass(frozen=True, eq=False)
class Speech:
    """A sound with its timing. What is not `known` is found in the sound when it is first needed.

    `text` is what is said, if the script tells. `written` are the cues of a file.
    """

    sound: Sound
    text: str = ""
    known: SpeechTiming | None = None
    written: MouthCues | None = None

    @cached_property
    def timing(self) -> SpeechTiming:
        return self.known or finding.timing_of(self.sound)

    @property
    def cues(self) -> MouthCues:
        return self.written or self.timing.cues


@dataclass(frozen=True)
class _Line:
    """`notice` tells the user how the timing was found."""

    speech: Speech
    mouth: MouthTarget | None
    is_figure: bool
    notice: str


@dataclass(frozen=True)
class _Talking(Curve):
    """After `ends` it rests, also on a cycle's way back, where no sound is repeated."""

    speech: Speech
    mouth: MouthTarget
    ends: float

    def at(self, progress: float, pose: Pose) -> object:
        if progress == 1 or pose.time >= self.ends:
            return self.mouth.at_rest
        return self.mouth.at(self.speech.cues, progress * float(self.speech.sound.duration))


def _prepare(context: CompileContext) -> _Line:
    speaker, line = context["mouth"], context["sound"]
    body = speaking.body_of(speaker) if speaker.kind is not SPRITE else None
    mouth = None if speaker.kind is VOICE else mouth_of(speaker, body, context)
    if "feel" in context.arguments:
        with placed_at(context.where("feel")):
            skeleton_of(speaker)
    voice = voice_of(body or speaker, context)
    if voice and not is_sound_name(line):
        if context["words"] is not None:
            hint = "take it out; `caption:` gives other words to show"
            raise Fault(
                "`words` is for a recording, and this line is written", hint, span=context.where("words")
            )
        sound, timing, _ = spoken_line(voice, line, context)
        return _Line(Speech(sound, line, timing, _written_cues(context, sound)), mouth, bool(body), "")
    speech = _recorded(context)
    finds_shapes = mouth is not None and speech.written is None
    if finds_shapes or body:
        with placed_at(context.where("sound")):
            finding.check_length(speech.sound)
    has_words = speech.known is not None
    return _Line(speech, mouth, bool(body), finding.notice(has_words) if finds_shapes or has_words else "")


def _recorded(context: CompileContext) -> Speech:
    try:
        sound = context.open("sound", partial(load_sound, context))
    except Fault as fault:
        if not is_sound_name(context["sound"]):
            speaker = context["mouth"]
            mend = (
                "name a model in it" if speaker.kind is VOICE else f"give `{speaker}` a `voice:` with a model"
            )
            fault.hints = (
                f"to have these words spoken, {mend}; docs/guides/voices.md shows how",
                *fault.hints,
            )
        raise
    written = _written_cues(context, sound)
    if (text := context["words"]) is not None:
        with placed_at(context.where("words")):
            timing = context.once(("timing", sound, text), lambda: finding.timing_of(sound, text))
        return Speech(sound, text, timing, written)
    if written is not None:
        return Speech(sound, written=written)
    return context.once(("speech", sound), lambda: Speech(sound))


def _written_cues(context: CompileContext, sound: Sound) -> MouthCues | None:
    def read(name: str, folder: Path) -> MouthCues:
        path = context.files.find(name, folder, context.warn)
        source = context.once(("text", path.resolve()), lambda: context.files.read_source(path))
        cues = context.once(("mouth cues", source), lambda: mouth_cues.parse(source))
        return cues.fitted(sound.duration, partial(finding.voice_end, sound), context.fps, context.warn)

    return None if context["cues"] is None else context.open("cues", read)


def _say(op: RunningOperation) -> None:
    line: _Line = op.step.prepared
    speaker, speech = op["mouth"], line.speech
    if (mouth := line.mouth) is not None:
        curve = _Talking(speech, mouth, op.pose.time + float(op.length) - 1e-9)
        op.drive(speaker.env.resolve(mouth.node), mouth.moves, curve, ends_even_if_stopped=True)
    if op["feel"] is not None:
        speaking.take_mood(op, speaker, op["feel"])
    if line.is_figure and op["gestures"]:
        speaking.act_line(op, speaker, speech.timing.stresses, speech.sound.digest)
    caption = _caption(speech, op["caption"])
    if caption.text:
        show_caption(op, speaker, caption)
    op.announce(Playing(speech.sound, is_speech=True))
    op.announce(Saying(caption, line.notice))


def _caption(speech: Speech, given: str | None) -> Caption:
    """A written line that runs over several rows of the script is still one paragraph."""
    text = " ".join(speech.text.split()) if given is None else given.strip()
    text = "\n".join(map(str.strip, text.splitlines()))
    said = speech.known.words if speech.known else ()
    starts = words.spread(words.split_words(text), said, float(speech.sound.duration))
    return Caption(Fraction(0), speech.sound.duration, text, starts)


SAY = Operation(
    name="say",
    summary="Speaks a line and moves a mouth to it. Members in its block run in turn, from the line's start.",
    example='sprite mouth("mouth.svg", grid: (9, 1), at: (160, 90), scale: 2);\n'
    'anime("hello", 320, 180) { say(mouth, "hello.opus", caption: "Hello there!"); }',
    parameters=(
        Parameter(
            "mouth",
            arg_types.NODE,
            meaning="who speaks: a puppet; a sprite with mouth cels; or a voice, which narrates",
            constant=True,
        ),
        Parameter(
            "sound",
            ArgType("a file name or words", (types.STRING,)),
            meaning="a recording, or words for the speaker's voice",
            constant=True,
        ),
        Parameter(
            "cues", arg_types.FILE, None, "a file of Rhubarb's; else found from the sound", constant=True
        ),
        Parameter("caption", arg_types.TEXT, None, "for subtitles; by default, the words", named=True),
        Parameter("words", arg_types.STRING, None, "what is said in a recording", named=True, constant=True),
        Parameter("feel", MOOD, None, "a puppet takes on this mood as it begins", named=True),
        Parameter(
            "gestures",
            arg_types.TRUTH,
            True,
            "a puppet beats on its stresses, and the others listen",
            named=True,
        ),
    ),
    prepare=_prepare,
    duration_rule=DurationRule.FIXED,
    length=lambda line: line.speech.sound.duration,
    start=_say,
    takes_members=True,
)


def _starts_of_phrase(until: Step, say: Step) -> tuple[float, ...]:
    phrase, speech = until["word"], say.prepared.speech
    if speech.known is None:
        hint = 'give them to `say`, as in `words: "You are late."`'
        raise Fault("the words of this recording are not known", hint, span=until.span)
    if words.folded(phrase) and (starts := words.starts_of(phrase, speech.known.words)):
        return tuple(starts)
    said = [word.text for word in speech.known.words]
    hints = suggest(phrase, said) or [f"its words are: {' '.join(said)[:200]}"]
    raise Fault(f"this line does not say `{phrase[:80]}`", *hints, span=until.span)


UNTIL = Operation(
    name="until",
    summary="In the block of a `say`, waits until a word or phrase next begins; if that is past, not at all.",
    example='voice john("en_US-john-medium");\ncircle ball(10, at: (160, 90));\nanime("late", 320, 180) {\n'
    '  say(john, "You are late again.") { until("late"); set(ball, fill: "red"); }\n}',
    parameters=(
        Parameter("word", arg_types.TEXT, meaning="letter case and punctuation do not matter", constant=True),
    ),
    waits_in=WaitRule(SAY.name, _starts_of_phrase),
)
BUILTINS = (SAY, UNTIL)
