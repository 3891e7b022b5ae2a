"""Listens to a stage, and writes down what is heard as cues and captions."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from gaffe._base.source import Span
from gaffe._display.reel import Reel
from gaffe._display.sounds import NEVER, RATE, Caption, Levels, SoundCue, Transcript, in_samples
from gaffe._model.announcements import Playing, Saying, Screening, audible
from gaffe._score.declarations import TICK
from gaffe._stage.schedule.lengths import Length
from gaffe._stage.schedule.presence import Living
from gaffe._stage.schedule.runner import Phase, Run, Runner, duration
from gaffe._stage.schedule.scenes import RunScene
from gaffe._stage.stage import Stage, running

# Under `exposure`, an operation is run some frames after its time.
_LOOK_AHEAD = Fraction(1)


@dataclass(frozen=True)
class _Entry:
    """A cue as it would be if nothing cut it off. The end of any of its `ties` does.

    `foreseen` is when its scene will end, where that is known in advance. It never starts if the run
    that it `awaits` is stopped before.
    """

    cue: SoundCue
    ties: tuple[Run, ...]
    foreseen: int = NEVER
    awaits: Run | None = None
    played_by: Span | None = None

    @property
    def cut(self) -> int:
        if self.awaits and self.awaits.ended is not None and in_samples(self.awaits.ended) <= self.cue.start:
            return self.cue.start
        return min((in_samples(tie.ended) for tie in self.ties if tie.ended is not None), default=NEVER)


class SoundRecorder:
    """Attach it to a stage before that first advances. It changes nothing in the picture."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._entries: list[_Entry] = []
        self._captions: list[tuple[Caption, Run]] = []
        self._notices: set[str] = set()
        self._meter = _Meter(stage.film.task.span)
        stage.runner.on_announce = self._hear

    @property
    def longest_fade_out(self) -> int:
        return max((entry.cue.fade_out for entry in self._entries), default=0)

    def transcript(self, close: Fraction) -> Transcript:
        """All that was heard so far, of a film that ends at `close`."""
        last = in_samples(close)
        cues = [entry.cue.cut(min(entry.cut, last)) for entry in self._entries]
        heard = {
            entry.played_by for entry, cue in zip(self._entries, cues, strict=True) if cue.stop > cue.start
        }
        for span in {entry.played_by for entry in self._entries} - heard if self._stage.film.over else ():
            if span is not None:
                message = "this is never heard: its scene or the film ends as it starts"
                self._stage.state.report.warn(span, message, "give it time, with a `nop(1s);` after it")
        captions = [
            caption._replace(end=min(caption.end, close, close if run.ended is None else run.ended))
            for caption, run in self._captions
        ]
        return Transcript(
            [cue for cue in cues if cue.stop > cue.start + cue.skip],
            captions,
            frozenset(self._notices - {""}),
        )

    def forget(self, before: int) -> None:
        """For a show, which has no end. Its captions are in the picture."""
        self._captions.clear()
        self._entries = [entry for entry in self._entries if min(entry.cue.stop, entry.cut) > before]
        self._meter.forget(before)

    def live_cues(self) -> list[SoundCue]:
        """An end that nobody foresaw comes too late for a fade."""
        cues = [(entry.cue.cut(entry.foreseen), entry.cut) for entry in self._entries]
        return [cue if cut >= cue.stop else replace(cue.cut(cut), fade_out=0) for cue, cut in cues]

    def _hear(self, run: Run, thing: object) -> None:
        match thing:
            case Playing():
                self._play(run, thing)
            case Saying(caption, notice):
                self._notices.add(notice)
                if caption.text:
                    self._captions.append((caption.later(run.now), run))
            case Screening(reel):
                self._screen(run, reel)

    def _play(self, run: Run, playing: Playing) -> None:
        start = in_samples(run.now + playing.delay)
        part = playing.part and (in_samples(playing.part[0]), in_samples(playing.part[1]))
        one_pass = part[1] - part[0] if part else in_samples(playing.sound.duration)
        stop = NEVER if playing.times is None else min(NEVER, start + playing.times * one_pass)
        fades = in_samples(playing.fade_in), in_samples(playing.fade_out)
        levels = Levels() if playing.node else None
        ties = [run.scene] if run.scene and not playing.across else []
        if playing.is_speech:
            ties.append(run)
        if playing.times is None:  # so that it does not outlive an actor that is removed
            ties += [
                above for above in run.lineage() if isinstance(above.task, Living) and not playing.across
            ]
        cue = SoundCue(
            playing.sound,
            start,
            stop,
            playing.volume,
            levels,
            *fades,
            part=part,
            duck=playing.duck,
            is_speech=playing.is_speech,
        )
        foreseen = NEVER if playing.across else self._end_of_scene(run)
        entry = _Entry(cue, tuple(ties), foreseen, run if playing.delay else None, playing.statement)
        self._entries.append(entry)
        if playing.node and levels:
            self._meter.watch(playing, levels, entry, run, self._stage.runner)

    def _screen(self, run: Run, shot: Reel) -> None:
        inner = shot.transcript.shifted(run.now, run.now, run.now + shot.duration)
        self._entries += [_Entry(cue, (run,)) for cue in inner.cues]
        self._captions += [(caption, run) for caption in inner.captions]
        self._notices |= inner.notices

    def _end_of_scene(self, run: Run) -> int:
        """A scene that ends the film goes on as the film does."""
        film = self._stage.film.task.length
        for above in run.lineage():
            if isinstance(above.task, RunScene) and not above.task.length.open and not above.over:
                end = above.now + duration(above.task.length, above)
                return in_samples(end) if end < film.fixed else NEVER
        return NEVER


class _Meter:
    """A task that reads the volume of each sound node at every tick while it plays."""

    def __init__(self, span: Span) -> None:
        self.span, self.length = span, Length()
        self._watched: list[tuple[Playing, Levels, _Entry]] = []

    def watch(self, playing: Playing, levels: Levels, entry: _Entry, run: Run, runner: Runner) -> None:
        if not self._watched:
            tick = math.ceil(run.now / TICK) * TICK
            runner.sleep(Run(self, None, (math.inf,), tick, run.env, run.ease), tick, Phase.TICK)
        self._watched.append((playing, levels, entry))

    def forget(self, before: int) -> None:
        for _, levels, entry in self._watched:
            levels.forget(before - entry.cue.start)

    def wake(self, run: Run, runner: Runner) -> None:
        pose, now = runner.pose(run), in_samples(run.now)
        for playing, levels, entry in self._watched:
            volume = audible(pose.read(playing.node, "volume")) if playing.node else 1.0
            levels.add(now - entry.cue.start, volume * (playing.gate.at(1, pose) if playing.gate else 1))
        self._watched = [each for each in self._watched if now < min(each[2].cue.stop, each[2].cut)]
        if self._watched:
            runner.sleep(run, run.now + TICK, Phase.TICK)


def transcribe(stage: Stage, until: Fraction, close: Fraction) -> Transcript:
    """Runs a new stage for all that decides the sound up to `until`, in a film that ends at `close`."""
    recorder = SoundRecorder(stage)
    with running(stage.state.score):
        stage.pose_at(min(close, until + _LOOK_AHEAD))
        # A fade begins well before the end of its scene is reached.
        stage.pose_at(min(close, stage.time + Fraction(recorder.longest_fade_out, RATE)))
    return recorder.transcript(close)
