"""The mouse and the keys: chords with Ctrl are the player's, and all else is the script's."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import pygame

from gaffe._player.playback import Playback
from gaffe._player.window import Window

HELP = "Ctrl+P pauses, Ctrl+N steps to the next frame, Ctrl+R restarts, and Ctrl+Q quits"
_CHORD = pygame.KMOD_CTRL | pygame.KMOD_GUI
_REPEAT_DELAY_MS, _REPEAT_INTERVAL_MS = 400, 50


class Controls:
    def __init__(self, playback: Playback, window: Window) -> None:
        self._playback, self._window = playback, window
        self._held: set[int] = set()
        self._chorded: set[int] = set()
        self.wants_to_quit = False
        pygame.key.set_repeat(_REPEAT_DELAY_MS, _REPEAT_INTERVAL_MS)
        # Otherwise a held letter opens a menu of accents on some systems.
        pygame.key.stop_text_input()

    def handle(self, events: Sequence[pygame.Event]) -> None:
        for event, following in pairwise([*events, pygame.Event(pygame.NOEVENT)]):
            match event.type:
                case pygame.QUIT:
                    self.wants_to_quit = True
                case pygame.WINDOWEXPOSED | pygame.WINDOWSIZECHANGED:
                    self._window.refresh()
                # A mouse may report a thousand moves a second; the last of a run says it all.
                case pygame.MOUSEMOTION if following.type != pygame.MOUSEMOTION:
                    self._point("drag" if event.buttons[0] else "move", event.pos)
                case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                    self._point("press", event.pos)
                case pygame.MOUSEBUTTONUP if event.button == pygame.BUTTON_LEFT:
                    self._point("release", event.pos)
                case pygame.KEYDOWN:
                    self._key_down(event.key, bool(event.mod & _CHORD))
                case pygame.KEYUP:
                    self._key_up(event.key)

    def _point(self, event: str, pixel: tuple[int, int]) -> None:
        self._playback.send(event, **self._window.in_frame(pixel))

    def _key_down(self, key: int, is_chord: bool) -> None:
        """Of the keys that are held down, only the one that steps repeats."""
        if key in self._held:
            return
        if is_chord and key in (pygame.K_p, pygame.K_n, pygame.K_r, pygame.K_q):
            if key == pygame.K_n or key not in self._chorded:
                self._command(key)
            self._chorded.add(key)
        elif key not in self._chorded and (name := _name(key)):
            self._held.add(key)
            self._playback.send("key", key=name)

    def _key_up(self, key: int) -> None:
        self._chorded.discard(key)
        if key in self._held:
            self._held.remove(key)
            self._playback.send("key_up", key=_name(key))

    def _command(self, key: int) -> None:
        match key:
            case pygame.K_p:
                self._playback.is_paused = not self._playback.is_paused
            case pygame.K_n:
                self._playback.step()
            case pygame.K_r:
                self._playback.restart()
            case pygame.K_q:
                self.wants_to_quit = True


def _name(key: int) -> str:
    """SDL's name for a key. pygame's older names leave out letters beyond ASCII."""
    return str(pygame.key.name(key, use_compat=False)).strip()
