"""Written lines as sound: kept beside the script, or else cached, or else synthesised."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gaffe._base import extras
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.disk_cache import DiskCache, fingerprint
from gaffe._base.files import Files, Warn, unreadable
from gaffe._base.source import Source, Span
from gaffe._media.audio import sounds, timing_files
from gaffe._media.audio.mouth_cues import REST, MouthCues
from gaffe._media.audio.sounds import MemorySound, Sound
from gaffe._media.audio.words import SpeechTiming, Word, word_spans
from gaffe._media.voices import models, reading
from gaffe._media.voices.models import VoiceModel

KEPT_FOLDER = "voices"
_LETTERS_A_SECOND = 15
_GUESSED_SILENCE = 0.3


@dataclass(frozen=True)
class Voice:
    """`model` is a name, or a file in `folder`; `place` is where that is written. `pitch` is in semitones."""

    model: str
    speed: float
    pitch: float
    folder: Path = field(compare=False)
    place: Span = field(compare=False)


class NewLine(NamedTuple):
    """A line that is not kept yet: the path of its two files without their suffix, and their contents."""

    place: Path
    wav: bytes
    json: str


class VoiceLine(NamedTuple):
    sound: Sound
    timing: SpeechTiming
    new: NewLine | None = None


@dataclass
class LineSource:
    """Gives the lines of one script and its shots. A caller may put one among what the compiler has loaded.

    With `guesses`, it loads no model, and makes up the timing of a line that is neither kept nor cached.
    `given` are lines from another machine. The compiler adds each voice that is declared to `voices`.
    """

    guesses: bool = False
    given: Sequence[NewLine] = ()
    voices: set[Voice] = field(default_factory=set)

    def line(self, voice: Voice, text: str, folder: Path, files: Files, warn: Warn) -> VoiceLine:
        """`folder` is that of the script."""
        reading.check_line(text)
        text = " ".join(unicodedata.normalize("NFC", text).split())
        name = kept_name(voice, text)
        if kept := _kept(f"{KEPT_FOLDER}/{name}", folder, files, warn):
            return kept
        new = next((each for each in self.given if each.place.name == name), None)
        new = new or self._cached_or_spoken(voice, text, folder / KEPT_FOLDER / name, files, warn)
        if new is None:
            return _guessed(name, text, voice.speed)
        return VoiceLine(
            MemorySound.of(f"{name}.wav", new.wav), timing_files.parse(Source(name, new.json)), new
        )

    def _cached_or_spoken(
        self, voice: Voice, text: str, place: Path, files: Files, warn: Warn
    ) -> NewLine | None:
        with placed_at(voice.place):
            model = replace(_model(voice, files, warn), place=voice.place)
            stamp = _stamp(model)
        store, key = DiskCache("lines"), ascii((_code_version(), stamp, place.name, text))
        if data := store.get(key):
            timing, _, wav = data.partition(b"\0")
            return NewLine(place, wav, timing.decode())
        if self.guesses:
            return None
        from gaffe._media.voices.synthesis import speak

        samples, rate, timed = speak(model, stamp, text, voice.speed, voice.pitch)
        facts = {"text": text, "voice": model.name, "speed": voice.speed, "pitch": voice.pitch}
        new = NewLine(place, sounds.as_wav(samples, rate), timing_files.as_json(timed, facts))
        store.put(key, new.json.encode() + b"\0" + new.wav)
        return new


def kept_name(voice: Voice, text: str) -> str:
    """Part of the stored format, so it must never change. It is plain ASCII, to suit every disk."""
    model = re.sub(r"(?is).*[/\\]|\.onnx$", "", unicodedata.normalize("NFC", voice.model))
    identity = "\n".join([model, f"{voice.speed:.3f}", f"{voice.pitch + 0.0:.3f}", text])
    digest = hashlib.sha256(identity.encode(errors="surrogatepass")).hexdigest()
    return "-".join(filter(None, [_slug(text, 40), _slug(model, 30), digest[:10]]))


def _slug(text: str, length: int) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain.replace("'", "")))[:length].rstrip("-")


def _kept(name: str, folder: Path, files: Files, warn: Warn) -> VoiceLine | None:
    names = [f"{name}.wav", f"{name}.json"]
    missing = [each for each in names if not os.path.lexists(folder / each)]
    if len(missing) == len(names):
        return None
    if missing:
        hint = "put it back; or delete the line's other file, and run `gaffe voices keep` again"
        raise Fault(f"this line was kept, but `{missing[0]}` is gone", hint)
    wav, timing = (files.find(each, folder, warn) for each in names)
    sound = sounds.load(wav, files)
    sound.check_whole(warn)
    return VoiceLine(sound, timing_files.parse(files.read_source(timing)))


def _model(voice: Voice, files: Files, warn: Warn) -> VoiceModel:
    if not extras.is_installed("voice"):
        fault = extras.missing("voice", "speaking a written line")
        if not models.is_file_name(voice.model) and voice.model not in models.installed():
            fault.hints += (f"then run: {models.get_command(voice.model)}",)
        raise fault
    if not models.is_file_name(voice.model):
        return models.downloaded(voice.model)
    path = files.find(voice.model, voice.folder, warn)
    model = VoiceModel(path.name, path.absolute())
    for each in (path, files.find(model.config.name, path.parent, warn)):
        files.read_bytes(each, 1)  # only to pass the door
    return model


def _stamp(model: VoiceModel) -> tuple[object, ...]:
    """It changes with the model's files, which are too large to hash for each `check`."""
    try:
        states = [path.stat() for path in (model.path, model.config)]
    except OSError as error:
        raise unreadable(model.path, error) from None
    return (str(model.path), *((each.st_size, each.st_mtime_ns) for each in states))


@cache
def _code_version() -> str:
    from importlib.metadata import version

    here = Path(__file__).parent
    code = [*here.glob("*.py"), *here.with_name("audio").rglob("*.py")]
    return fingerprint(code, *map(version, ("piper-tts", "onnxruntime", "av")))


def _guessed(name: str, text: str, speed: float) -> VoiceLine:
    def time(place: int) -> float:
        return round((_GUESSED_SILENCE / 2 + place / _LETTERS_A_SECOND) / speed, 3)

    words = tuple(Word(text[start:end], time(start), time(end)) for start, end in word_spans(text))
    duration = Fraction(time(len(text)) + _GUESSED_SILENCE / 2).limit_denominator(1000)
    return VoiceLine(Sound(Path(name), name, duration), SpeechTiming(MouthCues((0.0,), REST), words))
