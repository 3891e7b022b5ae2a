"""The set and the transition that a scene of a screenplay asks for."""

from __future__ import annotations

import re

from gaffe._starter.screenplays.fountain import ScreenplayScene

# The first set with a word of the heading is taken.
_WORDS = {
    "classroom": "classroom class schoolroom",
    "space": "space moon mars planet spaceship rocket crater asteroid",
    "beach": "beach seaside sea ocean shore coast island harbour harbor lake",
    "park": "park garden playground forest woods field meadow yard backyard farm",
    "street": "street road town city avenue square market sidewalk pavement alley shop shops stop station",
    "room": "room",
}
_TIMES = re.compile(r"\b(DAY|NIGHT|MIDNIGHT|MORNING|AFTERNOON|EVENING|DAWN|DUSK|LATER|CONTINUOUS|SAME)\b")
_TRANSITIONS = {"DISSOLVE": "dissolve(0.6s)", "WIPE": "wipe(0.6s)", "IRIS": "iris(0.6s)", "FADE": "dip(0.8s)"}


def names_of(scene: ScreenplayScene) -> list[str]:
    """What its place may be called: `HOUSE - HALL - DAY` is `HOUSE HALL`, `HALL` or `HOUSE`."""
    parts = [part.strip() for part in re.split(r" -+ ?|-+ |--|[\u2013\u2014,(]", scene.place) if part.strip()]
    parts = [part for number, part in enumerate(parts) if not (number and _TIMES.search(part))]
    return [" ".join(parts), *reversed(parts)]


def set_for(scene: ScreenplayScene) -> str:
    words = set(re.findall(r"\w+", scene.place.lower()))
    for name, known in _WORDS.items():
        is_possible = not scene.is_inside or name in ("classroom", "space", "room")
        if name in words or (is_possible and words & set(known.split())):
            return name
    if "school" in words:
        return "classroom" if scene.is_inside else "street"
    return "room" if scene.is_inside else "park"


def is_night(scene: ScreenplayScene, before: bool) -> bool:
    """`before` tells of the last scene, which one that is LATER or CONTINUOUS goes on from."""
    times = _TIMES.findall(scene.place)
    known = [each for each in times if each not in ("LATER", "CONTINUOUS", "SAME")]
    return known[-1].endswith("NIGHT") if known else before and bool(times)


def ending_for(words: str) -> str:
    """The transition to black at the very end."""
    return "cut" if "CUT" in words else "iris(1s, closing: true)" if "IRIS" in words else "dissolve(1s)"


def transition_for(words: str) -> str:
    """Empty for a cut."""
    return next((written for word, written in _TRANSITIONS.items() if word in words), "")
