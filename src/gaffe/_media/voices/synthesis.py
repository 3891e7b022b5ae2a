"""Speaks a line with Piper. Importing this needs the `voice` extra."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from functools import lru_cache
from threading import Lock
from typing import Any

import av
import numpy as np

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.files import unreadable
from gaffe._base.samples import Samples
from gaffe._media.audio.words import SpeechTiming, word_spans
from gaffe._media.voices import models, reading
from gaffe._media.voices.alignment import Phoneme, timing_of
from gaffe._media.voices.models import VoiceModel

# ONNX Runtime reports to its makers unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import onnxruntime
from piper import PiperConfig, PiperVoice, SynthesisConfig
from piper.patch_voice_with_alignment import add_alignment_output

# Silences, in seconds at normal speed. They let lines follow each other as in a conversation.
_BEFORE = 0.1
_BETWEEN_SENTENCES = 0.25
_AFTER = 0.2
# In phonemes. The model needs memory for each pair of them, and garbles a sentence that is far longer.
_LONGEST_BREATH = 300
_PEAK = 0.8
# A prime, so that no two rows of a tensor get the same noise.
_NOISE_COUNT = 262_139
# Piper's other ways to find phonemes need further libraries, and one downloads a model.
_PHONEME_TYPES = ("espeak", "text")
_one_speaker = Lock()


def speak(
    model: VoiceModel, stamp: object, text: str, speed: float, pitch: float
) -> tuple[Samples, int, SpeechTiming]:
    """Mono samples, their rate and their timing. `stamp` must change when the model's files do."""
    with _one_speaker:
        config = _config(model)
        language, rate = config.espeak_voice, config.sample_rate
        if config.phoneme_type == "espeak":
            reading.check_script(text, language, model.name)
        piper = _load(model, stamp)
        try:
            voice, phonemes = _spoken(piper, _sentences(piper, reading.readable(text, language)), speed)
            alone = [_phonemes(piper, reading.readable(word, language)) for word in _words_with_signs(text)]
        except (Fault, MemoryError):
            raise
        except Exception as error:  # ONNX Runtime's errors have no common class
            raise model.damaged(f"it fails to speak ({_first_line(error)})") from None
    if not any(phoneme.symbol.isalpha() for phoneme in phonemes):
        raise Fault(f"`{model.name}` finds nothing to say in this line", "write it in plain words")
    if not np.isfinite(voice).all() or not voice.any():
        raise model.damaged("it makes no sound")
    timing = timing_of(text, phonemes, alone, voice, rate)
    voice = _pitched(voice, rate, pitch) if pitch else voice
    return voice * np.float32(_PEAK / np.abs(voice).max()), rate, timing


def _config(model: VoiceModel) -> Any:
    try:
        stated = json.loads(model.config.read_bytes())
        if (kind := stated.get("phoneme_type", "espeak")) not in _PHONEME_TYPES:
            message = f"`{model.name}` reads by `{kind}`, and gaffe has only eSpeak to read with"
            raise Fault(message, "choose another voice, or record the line", span=model.place)
        config = PiperConfig.from_dict(stated)
        if isinstance(config.espeak_voice, str) and config.sample_rate in range(4000, 192_001):
            return config
    except OSError as error:
        raise unreadable(model.config, error) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise model.damaged(f"`{model.config.name}` is not the JSON that Piper wrote")


@lru_cache(4)
def _load(model: VoiceModel, stamp: object) -> Any:
    try:
        data = model.path.read_bytes()
    except OSError as error:
        raise unreadable(model.path, error) from None
    stated = models.stated_checksums(model.path.parent).get(model.path.name)
    if stated and stated != hashlib.md5(data, usedforsecurity=False).hexdigest():
        raise model.damaged(f"`{model.path.name}` has changed since it was downloaded")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # Optimising takes a second, and saves a tenth of one for each line.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_cpu_mem_arena = False
    onnxruntime.disable_telemetry_events()
    try:
        network = onnx.load_model_from_string(data)
        if len(network.graph.output) == 1:
            add_alignment_output(network)
        _fix_noise(network.graph)
        session = onnxruntime.InferenceSession(network.SerializeToString(), options, ["CPUExecutionProvider"])
    except Exception:  # Neither library's errors have a common class.
        raise model.damaged(f"`{model.path.name}` is cut short, or is not a model of Piper's") from None
    return PiperVoice(session, _config(model))


def _fix_noise(graph: Any) -> None:
    """Makes the model read its random numbers from a table, so that a line is the same whatever came before.

    A seed would only hold for the first line of each session, and a session takes a second to start.
    """
    table = np.random.RandomState(0).standard_normal(_NOISE_COUNT).astype(np.float32)
    constants = {"table": table, "count": np.int64(_NOISE_COUNT), "zero": np.int64(0), "one": np.int64(1)}
    graph.initializer.extend(
        onnx.numpy_helper.from_array(np.asarray(x), f"noise/{n}") for n, x in constants.items()
    )
    for place in reversed([n for n, node in enumerate(graph.node) if node.op_type == "RandomNormalLike"]):
        node = graph.node.pop(place)
        like, out = node.input[0], node.output[0]
        steps = [
            ("Size", [like], f"{out}/size"),
            ("Range", ["noise/zero", f"{out}/size", "noise/one"], f"{out}/range"),
            ("Mod", [f"{out}/range", "noise/count"], f"{out}/places"),
            ("Gather", ["noise/table", f"{out}/places"], f"{out}/flat"),
            ("Shape", [like], f"{out}/shape"),
            ("Reshape", [f"{out}/flat", f"{out}/shape"], out),
        ]
        for operator, inputs, output in reversed(steps):
            graph.node.insert(place, onnx.helper.make_node(operator, inputs, [output]))


def _sentences(piper: Any, text: str) -> Iterator[list[str]]:
    """The phonemes of each. One that is too long for a breath is parted at a pause, or else a space."""
    sentences = [
        [each for each in whole if each in piper.config.phoneme_id_map] for whole in piper.phonemize(text)
    ]
    if sum(map(len, sentences)) > limits.LINE_PHONEMES:
        message = f"read out, this line has more than the limit of {limits.LINE_PHONEMES:,} phonemes"
        raise Fault(message, "cut it into several lines, each with its own `say`")
    for symbols in sentences:
        while len(symbols) > _LONGEST_BREATH:
            places = range(_LONGEST_BREATH // 4, _LONGEST_BREATH)
            end = max(places, key=lambda at: (symbols[at] in ",;:", symbols[at] == " ", at)) + 1
            yield symbols[:end]
            del symbols[:end]
        yield symbols


def _spoken(piper: Any, sentences: Iterator[list[str]], speed: float) -> tuple[Samples, list[Phoneme]]:
    config = piper.config
    settings = SynthesisConfig(length_scale=config.length_scale / speed)
    pieces: list[Samples] = []
    phonemes: list[Phoneme] = []
    for symbols in sentences:
        if not any(map(str.isalpha, symbols)):
            continue
        audio, lengths = piper.phoneme_ids_to_audio(piper.phonemes_to_ids(symbols), settings, True)
        pieces.append(_silence((_BETWEEN_SENTENCES if pieces else _BEFORE) / speed, config.sample_rate))
        # The model's input is a start sign and then the phonemes, with a gap after each. It is in the gap
        # that the next one is first heard.
        ends = (sum(map(len, pieces)) + np.cumsum(lengths)) / config.sample_rate
        counts = [len(config.phoneme_id_map[symbol]) + 1 for symbol in ("^", *symbols)]
        edges = ends[np.cumsum(counts) - 2].tolist()
        phonemes += map(Phoneme, symbols, edges, edges[1:])
        pieces.append(audio)
    return np.concatenate([*pieces, _silence(_AFTER / speed, config.sample_rate)]), phonemes


def _silence(seconds: float, rate: int) -> Samples:
    return np.zeros(round(seconds * rate), np.float32)


def _phonemes(piper: Any, text: str) -> list[str]:
    return [symbol for sentence in piper.phonemize(text) for symbol in sentence]


def _words_with_signs(text: str) -> Iterator[str]:
    """A sign before a number changes how that is read."""
    for start, end in word_spans(text):
        yield text[start - (start > 0 and text[start - 1] in "$£€#") : end]


def _pitched(voice: Samples, rate: int, semitones: float) -> Samples:
    """Played faster or slower, as on a tape, and stretched back to its length."""
    faster = round(rate * 2 ** (semitones / 12))
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(format="flt", sample_rate=faster, layout="mono"),
        graph.add("aresample", str(rate)),
        graph.add("atempo", str(rate / faster)),
        graph.add("aformat", "flt"),
        graph.add("abuffersink"),
    ).configure()
    frame = av.AudioFrame.from_ndarray(np.pad(voice, (0, rate // 2))[None], "flt", "mono")
    frame.sample_rate = faster
    graph.push(frame)
    graph.push(None)
    blocks = []
    try:
        while isinstance(block := graph.pull(), av.AudioFrame):
            blocks.append(block.to_ndarray()[0])
    except EOFError:
        pass
    return np.concatenate(blocks, dtype=np.float32)[: len(voice)]


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]
