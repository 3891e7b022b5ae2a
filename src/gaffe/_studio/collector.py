"""Keeps Python's garbage collector out of the way between a save and its picture.

A compile makes many objects that last, and scanning them takes half as long again as compiling does.
"""

from __future__ import annotations

import gc
from threading import Timer

# The longest pause, for when no picture follows, and the time that a picture takes to reach the page.
_LONGEST_SECONDS, _DELIVERY_SECONDS = 10.0, 0.1
_timers: list[Timer] = []


def pause() -> None:
    while _timers:
        _timers.pop().cancel()
    gc.disable()
    _resume_in(_LONGEST_SECONDS)


def resume_soon() -> None:
    if len(_timers) == 1:
        _resume_in(_DELIVERY_SECONDS)


def _resume_in(seconds: float) -> None:
    _timers.append(timer := Timer(seconds, gc.enable))
    timer.daemon = True
    timer.start()
