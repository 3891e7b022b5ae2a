"""Keeps a script running through pauses, restarts, saves and faults. It knows no window."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from time import monotonic, time_ns
from typing import Any, Protocol

from gaffe._base.diagnostics import Diagnostic, Fault, ScriptError
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._base.samples import Samples, silence
from gaffe._base.times import seconds_text
from gaffe._base.watching import Watcher
from gaffe._display.items import DisplayList
from gaffe._display.reel import Lens
from gaffe._driver.input_logs import Log, load_log
from gaffe._driver.production import Production, produce, read_script
from gaffe._player.takes import STRIDE, Take, new_take

# The seconds that a reloaded script may spend on getting to where the old one was.
_RELOAD_PATIENCE = 2.0


class Terminal(Protocol):
    def show(self, diagnostics: Iterable[Diagnostic]) -> None: ...

    def say(self, severity: str, message: str, *hints: str) -> None: ...


@dataclass(frozen=True)
class PlayOptions:
    """What to play: the script, its params, the log to replay, where to record, and the folder to keep to."""

    script: Path
    params: Mapping[str, str] = field(default_factory=dict)
    replay: Path | None = None
    record: Path | None = None
    root: Root | None = None
    size: tuple[int, int] | None = None


class Playback:
    """A script as it plays. Only making one raises ScriptError.

    Later faults are shown, and stop it until a restart or a save.
    """

    def __init__(
        self, options: PlayOptions, terminal: Terminal, clock: Callable[[], float] = monotonic
    ) -> None:
        self._options, self._terminal, self._clock = options, terminal, clock
        started = time_ns()
        self.production, self._replayed = self._load(Files(options.root))
        self.take = self._new_take(self.production, self._replayed)
        self.is_paused = self.has_failed = False
        self._watcher = Watcher(self.inputs, started)
        self._refusal = ""
        self._shown: set[Diagnostic] = set()
        self._show_new(self.production.report.diagnostics)

    @property
    def is_running(self) -> bool:
        return not (self.is_paused or self.has_failed)

    def advance(self, seconds: Fraction, patience: float) -> None:
        """Moves time on, but for at most `patience` seconds of work, so a heavy show stays responsive."""
        with self._catching_faults():
            if self.is_running:
                self.take = self._advanced(self.take, seconds, patience, self._anew)

    def step(self) -> None:
        """Pauses, on the script's next frame."""
        self.is_paused, fps, time = True, self.production.score.fps, self.take.time
        with self._catching_faults():
            if not self.has_failed:
                seconds = (math.floor(time * fps) + 1) / fps - time
                self.take = self._advanced(self.take, seconds, math.inf, self._anew)

    def restart(self) -> None:
        self.take, self.has_failed = self._anew(), False

    def send(self, event: str, **details: Any) -> None:
        with self._catching_faults():
            if not self.has_failed:
                self.take.send(event, **details)

    def display_list(self, lens: Lens) -> DisplayList | None:
        """The picture at this time, or None once the show has failed."""
        with self._catching_faults():
            if not self.has_failed:
                display_list = self.take.display_list(lens)
                self._show_new(self.production.report.diagnostics)
                return display_list
        return None

    def sound(self) -> Samples:
        """The samples for the time that has passed since the last call."""
        with self._catching_faults():
            if not self.has_failed:
                return self.take.sound()
        return silence()

    def reload_if_saved(self) -> bool:
        """Whether the show is now that of a new compile."""
        if not self._watcher.changes():
            return False
        started, files = time_ns(), Files(self._options.root)
        try:
            self._reload(files)
        except ScriptError as error:
            if str(error) != self._refusal:
                self._terminal.show(error.diagnostics)
                self._terminal.say("note", "not reloaded; the window keeps the last good show")
            self._refusal = str(error)
        else:
            self._refusal = ""
            self._terminal.say("note", f"reloaded, at {seconds_text(round(self.take.time, 2))}")
        nearby = self._options.script.parent if self._refusal else None
        self._watcher = Watcher(self.inputs | files.inputs, started, nearby)
        return not self._refusal

    @property
    def inputs(self) -> set[Path]:
        return self.production.files.inputs

    def _reload(self, files: Files) -> None:
        production, replayed = self._load(files)
        is_recording, old = self._options.record is not None, self.take
        if is_recording and not production.score.timed:
            fault = Fault("a counted script takes no input to record", "quit, and leave `--record` out")
            raise fault.as_error(production.score.span)

        def anew() -> Take:
            return self._new_take(production, replayed)

        if old.sent or is_recording:
            # A recording is caught up with however long that takes, so that none of it is lost.
            take, deadline = anew(), self._clock() + (math.inf if is_recording else _RELOAD_PATIENCE)
            take.catch_up(old.sent, old.time, lambda: self._clock() <= deadline)
            if take.time < old.time and production.score.timed:
                self._terminal.say("note", "replaying your input took too long, so the show is further back")
        else:
            take = self._advanced(anew(), old.time, _RELOAD_PATIENCE, anew)
        take.display_list(Lens(production.score.size))
        take.sound()  # What was skipped is not heard.
        self.production, self._replayed, self.take = production, replayed, take
        self.has_failed, self._shown = False, set()

    def _load(self, files: Files) -> tuple[Production, Log]:
        options = self._options
        source = read_script(options.script, files)
        replayed = [] if options.replay is None else load_log(options.replay, files)
        return produce(source, files, options.params, log=replayed, size=options.size), replayed

    def _anew(self) -> Take:
        return self._new_take(self.production, self._replayed)

    def _new_take(self, production: Production, replayed: Log) -> Take:
        return new_take(production, replayed, is_recording=self._options.record is not None)

    def _advanced(self, take: Take, seconds: Fraction, patience: float, anew: Callable[[], Take]) -> Take:
        """Advances a take. Gives the same one, or a new one if the film has looped."""
        deadline = self._clock() + patience
        while seconds > 0:
            take.advance(stride := min(seconds, STRIDE))
            seconds -= stride
            if take.loop and take.time >= take.loop:
                seconds, take = (seconds + take.time) % take.loop, anew()
            elif self._clock() > deadline:
                break
        return take

    @contextmanager
    def _catching_faults(self) -> Iterator[None]:
        try:
            yield
        except ScriptError as error:
            self.has_failed = True
            self._terminal.show(each for each in error.diagnostics if each not in self._shown)
            self._terminal.say("note", "the show has stopped", "save the script to reload it")

    def _show_new(self, warnings: list[Diagnostic]) -> None:
        self._terminal.show([each for each in warnings if each not in self._shown])
        self._shown.update(warnings)
