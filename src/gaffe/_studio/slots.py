"""The slots of a counted script. Those that lead up to a frame share its time evenly."""

from __future__ import annotations

import math

import numpy as np

from gaffe._counted.listings import describe_slot
from gaffe._counted.reel import CountedReel
from gaffe._studio.exposure import subject_of
from gaffe._studio.places import Json, Places

_MOST_LISTED = 40


def most_in_a_frame(reel: CountedReel) -> int:
    return int(np.diff(reel.frame_slots, prepend=-1).max())


def of_frame(reel: CountedReel, number: int, places: Places) -> list[Json]:
    """Describes the last slots that lead from the frame before up to this one."""
    first, end = _bounds(reel)[number - 1 : number + 1].tolist()
    return [_described(reel, index, places) for index in range(max(first, end - _MOST_LISTED), end)]


def cells(reel: CountedReel, start: float, end: float, most: int, places: Places) -> list[Json] | None:
    """The slots between two times, which are in frames from 0. None if there are more than `most`."""
    bounds = _bounds(reel)
    frames = np.arange(len(bounds))
    first, last = np.interp([start, end], frames, bounds).tolist()
    if last - first > most:
        return None
    edges = range(math.floor(first), math.ceil(last) + 1)
    times = np.interp(edges, bounds, frames).tolist()
    return [
        _described(reel, index, places) | {"start": start, "end": end}
        for index, start, end in zip(edges, times, times[1:], strict=False)
    ]


def _bounds(reel: CountedReel) -> np.ndarray:
    """The first slot of each frame, and the end of the last."""
    return np.concatenate([[0], reel.frame_slots + 1])


def _described(reel: CountedReel, index: int, places: Places) -> Json:
    slot = reel.queue.slots[index]
    (name, motion), use = describe_slot(reel.queue, slot), reel.queue.uses[slot["use"]]
    row = (use.step and subject_of(use.step)) or name
    return {
        "number": index + 1,
        "name": name,
        "motion": str(motion),
        "row": row,
        "place": places.of(use.span),
    }
