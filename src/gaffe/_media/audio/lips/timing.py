"""Turns a shape for every step into holds that an animator would draw."""

from __future__ import annotations

import re
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from gaffe._base.diagnostics import Fault
from gaffe._media.audio.mouth_cues import REST, MouthCues

STEPS_A_SECOND = 100
# The lips get there before the sound comes out.
_LEAD = 2
# Shorter holds flutter, or fall between two frames.
_SHORTEST = 6
_SHORTEST_REST = 14
_IN_BETWEEN = 4
# The shapes that viewers notice most come first. They take time from the others rather than vanish.
_NOTICEABLE = "AGF"
_IN_BETWEENS = {"AD": "C", "BD": "C", "GD": "C", "XD": "C", "FD": "E", "DF": "E", "CF": "E", "DX": "C"}


class Hold(NamedTuple):
    start: int
    end: int
    shape: str


def words_do_not_fit() -> Fault:
    return Fault("these words do not fit the sound", "give all that is said in it, and nothing else")


def cues(shapes: str, duration: Fraction) -> MouthCues:
    """As in Rhubarb, the first cue is at 0, and the last is a rest at the sound's end."""
    end = int(duration * STEPS_A_SECOND)
    holds = [hold for hold in animated(shapes) if hold.start < end]
    times = [*(hold.start for hold in holds), end]
    return MouthCues(
        tuple(step / STEPS_A_SECOND for step in times), "".join(hold.shape for hold in holds) + REST
    )


def animated(shapes: str) -> list[Hold]:
    """`shapes` has one letter for each step."""
    shapes = shapes[_LEAD:] + REST * _LEAD
    # The mouth does not come to rest for a stop or a breath.
    shapes = re.sub(f"([^X])X{{1,{_SHORTEST_REST}}}(?=[^X])", lambda gap: gap[1] * len(gap[0]), shapes)
    return _holds(_with_in_betweens(_without_flutter(_with_noticeable_shapes_held(shapes))))


def _holds(shapes: str) -> list[Hold]:
    return [Hold(*run.span(), run[1]) for run in re.finditer(r"(.)\1*", shapes)]


def _with_noticeable_shapes_held(shapes: str) -> str:
    steps, holds = list(shapes), _holds(shapes)
    for noticeable in reversed(_NOTICEABLE):
        for _, end, _ in (hold for hold in holds if hold.shape == noticeable):
            start = max(0, end - _SHORTEST)
            steps[start : start + _SHORTEST] = noticeable * len(steps[start : start + _SHORTEST])
    return "".join(steps)


def _without_flutter(shapes: str) -> str:
    """Short holds in a row become the one that fills most of them; a lone one joins the next."""
    kept, waiting = [], ""
    for start, end, shape in _holds(shapes):
        if shape == REST or end - start >= _SHORTEST:
            kept.append(shape * (len(waiting) + end - start))
            waiting = ""
        elif len(waiting := waiting + shapes[start:end]) >= _SHORTEST:
            kept.append(max(reversed(waiting), key=waiting.count) * len(waiting))
            waiting = ""
    return "".join(kept) + REST * len(waiting)


def _with_in_betweens(shapes: str) -> str:
    """The wider shape gives up the time, if it can spare it."""
    steps, holds = list(shapes), _holds(shapes)
    for before, after in pairwise(holds):
        if between := _IN_BETWEENS.get(before.shape + after.shape):
            giver = after if after.shape == "D" else before
            if steps[giver.start : giver.end].count(giver.shape) >= _SHORTEST + _IN_BETWEEN:
                start = after.start if giver is after else after.start - _IN_BETWEEN
                steps[start : start + _IN_BETWEEN] = between * _IN_BETWEEN
    return "".join(steps)
