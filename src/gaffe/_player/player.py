"""The loop: a timer moves the show on, and the window gets as many pictures as there is time for."""

from __future__ import annotations

from fractions import Fraction
from time import monotonic, sleep

import pygame

from gaffe._base.diagnostics import WrongCall, printable
from gaffe._output.interrupts import uninterrupted
from gaffe._player import controls, recording
from gaffe._player.controls import Controls
from gaffe._player.projector import Programme, Projector, Terminal
from gaffe._player.speaker import Speaker
from gaffe._player.window import Window
from gaffe._raster import draw
from gaffe._render.frames import load_kernels

_FRAME_SECONDS = 1 / 60
_WATCH_SECONDS = 0.15
# Moving the show on may take as long as the rest of a frame did, within these seconds.
_LEAST_PATIENCE, _MOST_PATIENCE = 0.1, 0.5


def play(programme: Programme, terminal: Terminal) -> bool:
    """Until the window is closed. False if the show had stopped on a fault. Raises ScriptError and Fault."""
    projector = Projector(programme, terminal)
    if programme.record is not None:
        if not projector.production.score.timed:
            raise WrongCall("a counted script takes no input to record", "leave `--record` out")
        recording.check_writable(programme.record, projector.inputs)
    try:
        window = Window(projector.production.score.size)
        load_kernels(lambda text: terminal.say("note", text))
        player = Player(projector, window, programme.script.name)
        try:
            terminal.say("note", controls.HELP)
            player.run()
        finally:
            if programme.record is not None:
                with uninterrupted():
                    recording.write_take(projector.take, programme.record, projector.inputs)
                command = recording.render_command(programme, projector.take)
                terminal.say("note", f"the take is in `{programme.record}`", f"render it with: {command}")
    finally:
        pygame.quit()
    return not projector.has_failed


class Player:
    def __init__(self, projector: Projector, window: Window, name: str) -> None:
        self._projector, self._window, self._name = projector, window, printable(name)
        self._controls, self._speaker = Controls(projector, window), Speaker()
        self._moved = self._rested = self._watched = monotonic()

    def run(self) -> None:
        projector = self._projector
        # The first picture takes longest, and no time passes until it is up.
        self._draw()
        due = self._moved = self._rested = monotonic()
        while not self._controls.wants_to_quit:
            is_stale = self._reload() or projector.is_running
            self._keep_time()
            self._controls.handle(events := pygame.event.get())
            self._speaker.play(projector.sound())
            if is_stale or events:
                self._draw()
            self._window.entitle(self._title())
            due = max(due + _FRAME_SECONDS, now := monotonic())
            sleep(due - now)

    def _keep_time(self) -> None:
        now = monotonic()
        patience = min(max(now - self._rested, _LEAST_PATIENCE), _MOST_PATIENCE)
        self._projector.advance(Fraction(round((now - self._moved) * 10**6), 10**6), patience)
        self._moved, self._rested = now, monotonic()

    def _reload(self) -> bool:
        if monotonic() < self._watched + _WATCH_SECONDS:
            return False
        self._watched = monotonic()
        if is_new := self._projector.reload_if_saved():
            self._window.frame_size = self._projector.production.score.size
            self._moved = self._rested = monotonic()
        return is_new

    def _draw(self) -> None:
        if (layup := self._projector.layup(self._window.lens)) is not None:
            self._window.present(draw(layup))

    def _title(self) -> str:
        projector = self._projector
        if projector.is_running:
            return f"{self._name} - gaffe"
        state = "stopped" if projector.has_failed else "paused"
        return f"{self._name}, {state} at {float(projector.take.time):.2f}s - gaffe"
