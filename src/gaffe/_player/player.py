"""The loop: a timer moves the show on, and the window gets as many pictures as there is time for."""

from __future__ import annotations

from fractions import Fraction
from time import monotonic, sleep

import pygame

from gaffe._base.diagnostics import WrongCall, printable
from gaffe._output.interrupts import uninterrupted
from gaffe._player import controls, recording
from gaffe._player.controls import Controls
from gaffe._player.playback import Playback, PlayOptions, Terminal
from gaffe._player.speaker import Speaker
from gaffe._player.window import Window
from gaffe._raster import draw
from gaffe._render.frames import load_kernels

_FRAME_SECONDS = 1 / 60
_WATCH_SECONDS = 0.05
# Moving the show on may take as long as the rest of a frame did, within these seconds.
_LEAST_PATIENCE, _MOST_PATIENCE = 0.1, 0.5


def play(options: PlayOptions, terminal: Terminal) -> bool:
    """Plays until the window is closed, and gives False if the show had stopped on a fault by then.

    Raises ScriptError or Fault if it cannot start.
    """
    playback = Playback(options, terminal)
    if options.record is not None:
        if not playback.production.score.timed:
            raise WrongCall("a counted script takes no input to record", "leave `--record` out")
        recording.check_writable(options.record, playback.inputs)
    try:
        window = Window(playback.production.score.size)
        load_kernels(lambda text: terminal.say("note", text))
        player = Player(playback, window, options.script.name)
        try:
            terminal.say("note", controls.HELP)
            player.run()
        finally:
            if options.record is not None:
                with uninterrupted():
                    recording.write_take(playback.take, options.record, playback.inputs)
                command = recording.render_command(options, playback.take)
                terminal.say("note", f"the take is in `{options.record}`", f"render it with: {command}")
    finally:
        pygame.quit()
    return not playback.has_failed


class Player:
    def __init__(self, playback: Playback, window: Window, name: str) -> None:
        self._playback, self._window, self._name = playback, window, printable(name)
        self._controls, self._speaker = Controls(playback, window), Speaker()
        self._moved = self._rested = self._watched = monotonic()

    def run(self) -> None:
        playback = self._playback
        # The first picture takes longest, and no time passes until it is up.
        self._draw()
        due = self._moved = self._rested = monotonic()
        while not self._controls.wants_to_quit:
            is_stale = self._reload() or playback.is_running
            self._keep_time()
            self._controls.handle(events := pygame.event.get())
            self._speaker.play(playback.sound())
            if is_stale or events:
                self._draw()
            self._window.set_title(self._title())
            due = max(due + _FRAME_SECONDS, now := monotonic())
            sleep(due - now)

    def _keep_time(self) -> None:
        now = monotonic()
        patience = min(max(now - self._rested, _LEAST_PATIENCE), _MOST_PATIENCE)
        self._playback.advance(Fraction(round((now - self._moved) * 10**6), 10**6), patience)
        self._moved, self._rested = now, monotonic()

    def _reload(self) -> bool:
        if monotonic() < self._watched + _WATCH_SECONDS:
            return False
        self._watched = monotonic()
        if is_new := self._playback.reload_if_saved():
            self._window.frame_size = self._playback.production.score.size
            self._moved = self._rested = monotonic()
        return is_new

    def _draw(self) -> None:
        if (display_list := self._playback.display_list(self._window.lens)) is not None:
            self._window.present(draw(display_list))

    def _title(self) -> str:
        playback = self._playback
        if playback.is_running:
            return f"{self._name} - gaffe"
        state = "stopped" if playback.has_failed else "paused"
        return f"{self._name}, {state} at {float(playback.take.time):.2f}s - gaffe"
