"""The exposure sheet: scenes, shots, lines and states, and each operation in a row for what it works on."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np

from gaffe._base.diagnostics import ScriptError
from gaffe._base.regions import Region
from gaffe._base.source import Span
from gaffe._counted.reel import CountedReel
from gaffe._display.sounds import Caption
from gaffe._library.audio.speech import SAY
from gaffe._library.nodes.scenes import SCENE
from gaffe._media.audio.sounds import Sound
from gaffe._media.audio.words import word_spans
from gaffe._model.announcements import Playing, Saying
from gaffe._score.declarations import Role
from gaffe._score.expressions import Constant
from gaffe._score.score import Node, Step
from gaffe._stage.evaluate.layers import Calls
from gaffe._stage.listing import users_statement
from gaffe._stage.reel import TimedReel
from gaffe._stage.schedule.operations import ReplayLayer, RunStep
from gaffe._stage.schedule.runner import Run, Runner
from gaffe._stage.schedule.tasks import CallTask
from gaffe._stage.stage import Stage, running
from gaffe._studio.lookahead import strides
from gaffe._studio.places import Json, Places
from gaffe._studio.preview import Preview

_MOST_BARS = 3000
# The kinds of rows, from the top down.
_KINDS = ("scene", "shot", "line", "state", "action", "operation", "wait")
_PEAKS_A_SECOND, _MOST_PEAKS, _PEAK_RATE = 80, 2000, 8000


@dataclass
class _Bar:
    """`text` stands in for the statement's own. Only a line has a `speech`."""

    kind: str
    row: str
    span: Span
    start: Fraction
    planned_end: Fraction
    run: Run | None = None
    back: bool = False
    text: str = ""
    speech: tuple[Sound, Caption] | None = None

    @property
    def end(self) -> Fraction:
        """Sooner than planned, if it was stopped."""
        if self.run is None or self.run.ended is None:
            return self.planned_end
        return max(self.start, min(self.run.ended, self.planned_end))

    def described(self, until: Fraction, places: Places) -> Json:
        facts = {
            "kind": self.kind,
            "row": self.row,
            "text": self.text or " ".join(self.span.text[:120].split()),
            "start": float(self.start),
            "end": float(min(self.end, until)),
            "back": self.back,
            "place": places.of(self.span),
        }
        if self.speech:
            sound, caption = self.speech
            # Each word keeps the marks that follow it.
            edges = [0, *(start for start, _ in word_spans(caption.text)[1:]), len(caption.text)]
            written = (caption.text[start:end].strip() for start, end in pairwise(edges))
            words = list(zip(written, caption.word_starts, strict=False))
            facts |= {"length": float(sound.duration), "peaks": _peaks(sound), "words": words}
        return facts


@lru_cache(1024)
def _peaks(sound: Sound) -> list[int]:
    """Its waveform, in even steps, from 0 to 100 for its loudest."""
    levels = np.concatenate(
        [[0], *(np.abs(block).max(axis=1) for block in sound.blocks(_PEAK_RATE))], dtype="f4"
    )
    steps = min(_MOST_PEAKS, len(levels), 1 + int(sound.duration * _PEAKS_A_SECOND))
    peaks = np.maximum.reduceat(levels, np.arange(steps) * len(levels) // steps)
    return [round(each) for each in (100 * peaks / (peaks.max() or 1)).tolist()]


class ExposureSheet:
    """A timed script has to be run for it, so it is made a little at a time."""

    def __init__(self, preview: Preview) -> None:
        self._duration, self._reel = preview.duration, preview.reel
        self._bars: list[_Bar] = []
        self._latest: dict[tuple[str, Span, bool], _Bar] = {}
        self._rows: dict[tuple[Span, Calls], str] = {}
        self._stage: Stage | None = None
        self._seen: set[Run] = set()
        self._current: dict[object, _Bar] = {}
        self._sound: Sound | None = None
        self._time = Fraction(0)
        if isinstance(self._reel, TimedReel):
            self._stage = Stage(self._reel, None, defers=True)
            self._stage.runner.on_operation, self._stage.runner.on_announce = self._note, self._hear
        else:
            self._lay_out(self._reel)

    def described(self, places: Places) -> Json:
        """Until it is whole, only the share that is done."""
        if self._stage is not None:
            self._work(self._stage)
        if self._stage is not None:
            return {"done": float(self._time / self._duration)}
        # A shot or a state that another has followed at once never shows.
        bars = [
            bar for bar in self._bars[:_MOST_BARS] if bar.kind not in ("shot", "state") or bar.end > bar.start
        ]
        bars.sort(key=lambda bar: _KINDS.index(bar.kind))
        return {
            "bars": [bar.described(self._duration, places) for bar in bars],
            "isCut": len(self._bars) > _MOST_BARS,
        }

    def _work(self, stage: Stage) -> None:
        try:
            with running(stage.runner.state.score):
                for time in strides(self._time, self._duration):
                    stage.runner.advance(time)
                    self._time = time
                    self._note_scene_and_states(stage.runner)
        except ScriptError:  # The frame at that time tells of it.
            self._stage = None
        if self._time == self._duration or len(self._bars) > _MOST_BARS:
            self._stage = None

    def _note_scene_and_states(self, runner: Runner) -> None:
        if (scene := runner.playing) is not None and scene not in self._seen:
            self._seen.add(scene)
            name = runner.state.scene.name
            self._bars.append(
                _Bar("scene", "scenes", scene.task.span, scene.began, self._duration, scene, text=name)
            )
        for owner, states in runner.state_sets.items():
            if states.playing and (run := states.playing[1]) not in self._seen:
                self._seen.add(run)
                node, row = states.active, f"{_row_of(owner)} state".strip()
                bar = _Bar("state", row, node.span, run.began, self._duration, states.life, text=node.name)
                self._follow_on(owner, bar)

    def _follow_on(self, track: object, bar: _Bar) -> None:
        """Adds a bar that lasts until the next of its track."""
        if (last := self._current.get(track)) is not None:
            last.planned_end = min(last.planned_end, bar.start)
        self._current[track] = bar
        self._bars.append(bar)

    def _hear(self, run: Run, thing: object) -> None:
        """A line announces its sound, and then its words."""
        if isinstance(thing, Playing):
            self._sound = thing.sound
        elif isinstance(thing, Saying) and self._sound and isinstance(run.task, RunStep):
            row, end = f"{subject_of(run.task.step)} says".strip(), run.now + self._sound.duration
            speech, text = (self._sound, thing.caption), " ".join(thing.caption.text.split())
            self._bars.append(_Bar("line", row, run.task.span, run.now, end, run, text=text, speech=speech))

    def _note(self, run: Run, end: Fraction, back: bool) -> None:
        """What a bundled motion does is one bar, at the user's call of it."""
        span, calls = run.task.span, run.task.layer.calls if isinstance(run.task, ReplayLayer) else run.calls
        own = users_statement(run)
        if (call := _outermost_call(run)) is not None and call.task.span != own:
            self._add(
                _Bar("action", "actions", call.task.span, call.began, self._duration, call), joins=False
            )
        if isinstance(run.task, RunStep):
            step = run.task.step
            if self._note_shot(run, step, end) or step.operation is SAY:
                return
            self._rows[span, calls] = subject_of(step) or (step.operation.name if own == span else "")
        if (row := self._rows.get((span, calls))) and (run.now < self._duration or end == run.now):
            kind = "wait" if row == "nop" else "operation"
            self._add(_Bar(kind, row, own, run.now, end, run, back and own == span), joins=own != span)

    def _note_shot(self, run: Run, step: Step, end: Fraction) -> bool:
        """A `view`, a `shot` or a jump of the camera begins a shot. Tells whether it needs no other bar."""
        name = step.operation.name
        is_jump = name == "set" and subject_of(step) == "camera"
        if not (is_jump or name in ("view", "shot")):
            return False
        text, subjects = "", step["subject"] if name == "view" else None
        if subjects and step["shot"]:
            text = f"{step['shot']}: {', '.join(each.name for each in subjects)}"
        # An action that is there to cut says more than the `set` in it.
        span = run.calls[0][1] if is_jump and run.calls else users_statement(run)
        until = end if name == "shot" else self._duration
        self._follow_on("shots", _Bar("shot", "shots", span, run.now, until, run.scene, text=text))
        return name == "shot" or (name == "view" and end == run.now)

    def _add(self, bar: _Bar, joins: bool) -> None:
        """Bars of one statement that overlap become one; with `joins`, so do those that touch."""
        key = bar.row, bar.span, bar.back
        last = self._latest.get(key)
        if last and (bar.start < last.end or bar.start == last.start or (joins and bar.start == last.end)):
            if bar.end > last.end:
                last.planned_end, last.run = bar.planned_end, bar.run
        else:
            self._latest[key] = bar
            self._bars.append(bar)

    def _lay_out(self, reel: CountedReel) -> None:
        """A bar runs from the frame that shows an operation's first slot to the one that shows its last."""
        used = reel.queue.slots["use"]
        uses, firsts = np.unique(used, return_index=True)
        lasts = len(used) - 1 - np.unique(used[::-1], return_index=True)[1]
        starts, ends = np.searchsorted(reel.frame_slots, [firsts, lasts]).tolist()
        for index in np.argsort(firsts).tolist():
            use = reel.queue.uses[uses[index]]
            if len(self._bars) > _MOST_BARS:
                break
            if use.step is not None and use.role is not Role.IDLE:
                row = subject_of(use.step) or use.step.operation.name
                bar = _Bar("operation", row, use.span, starts[index] / reel.fps, (ends[index] + 1) / reel.fps)
                self._add(bar, joins=True)


def _outermost_call(run: Run) -> Run | None:
    """Of those on the film's main line."""
    if any(each.background for each in run.lineage()):
        return None
    calls = [each for each in run.lineage() if isinstance(each.task, CallTask)]
    return calls[-1] if calls else None


def subject_of(step: Step) -> str:
    """The outermost node that it works on, or its region; "" if it has neither."""
    for given in step.arguments.values():
        if isinstance(given, Constant) and isinstance(given.value, Region):
            return given.value.name
        if isinstance(given, Constant) and isinstance(given.value, Node):
            return _row_of(given.value)
    return ""


def _row_of(node: Node) -> str:
    names = [each.name for each in node.lineage() if each.name and each.kind is not SCENE]
    return names[-1].partition("[")[0] if names else ""
