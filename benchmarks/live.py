"""The pond with 50 fish at 800 × 500, played as `gaffe play` plays it. A frame has 16.7 ms at 60 a second."""

from __future__ import annotations

import os
from fractions import Fraction
from pathlib import Path
from time import monotonic, thread_time

from benchmarks.timing import report
from gaffe._cli import terminal
from gaffe._display.reel import Lens
from gaffe._player.playback import Playback, PlayOptions
from gaffe._raster import draw

POND = Path(__file__).parent.parent / "examples" / "pond" / "pond.g"
# Six of the fish are not minnows.
PROGRAMME = PlayOptions(POND, {"minnows": "44"}, POND.with_suffix(".jsonl"))
SECONDS = 10


def run() -> None:
    _costs()
    _in_a_window()


def _costs() -> None:
    take, lens = Playback(PROGRAMME, terminal).take, Lens((800, 500))
    take.advance(Fraction(1, 10))
    draw(take.display_list(lens))
    spent = {"advance": 0.0, "pose": 0.0, "draw": 0.0}
    for _ in range(60 * SECONDS):
        start = thread_time()
        take.advance(Fraction(1, 60))
        advanced = thread_time()
        display_list = take.display_list(lens)
        posed = thread_time()
        draw(display_list)
        spent["advance"] += advanced - start
        spent["pose"] += posed - advanced
        spent["draw"] += thread_time() - posed
    for task, seconds in spent.items():
        report(f"CPU time a frame: {task}", seconds * 1000 / (60 * SECONDS))


def _in_a_window() -> None:
    """The player's own loop, which stops at 60. Set SDL_VIDEODRIVER to use a real screen."""
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    import pygame

    from gaffe._player.player import Player
    from gaffe._player.window import Window

    shown: list[float] = []

    class Counting(Window):
        def present(self, pixels) -> None:
            super().present(pixels)
            shown.append(monotonic())
            if shown[-1] > shown[0] + SECONDS:
                pygame.event.post(pygame.Event(pygame.QUIT))

    playback = Playback(PROGRAMME, terminal)
    Player(playback, Counting((800, 500)), POND.name).run()
    pygame.quit()
    report("frames a second in the player", (len(shown) - 1) / (shown[-1] - shown[0]), unit="fps")
    report("show time for each second", float(playback.take.time) / (shown[-1] - shown[0]), unit="s")
