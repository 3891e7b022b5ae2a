"""Follows marks from frame to frame. Lottie's layers never change places, so neither do tracks."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gaffe._base.geometry import Pairs
from gaffe._lottie.marks import Bent, Filled, Mark, Sheet

# In frame pixels: how far off its course a particle may be found, beyond its speed, and one just born.
_OFF_COURSE, _FIRST_STEP = 3.0, 100.0
# So many points of an outline take as much memory as a mark.
_POINTS_OF_A_MARK = 16


@dataclass(eq=False)
class Track:
    """One thing through time. Of a sheet, what is on it is in `inside` and `matte`, and not in its marks."""

    frames: list[int] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    inside: Tracks | None = None
    matte: Tracks | None = None

    def add(self, frame: int, mark: Mark) -> int:
        """Gives what it counts for against the limit, which is about the memory that it takes."""
        cost, last = 1, self.marks[-1] if self.marks else None
        if isinstance(content := mark.content, Sheet):
            self.inside = self.inside or Tracks()
            cost += self.inside.add(frame, content.marks)
            if content.matte is not None:
                self.matte = self.matte or Tracks()
                cost += self.matte.add(frame, content.matte)
            mark = mark._replace(content=content._replace(marks=(), matte=content.matte and ()))
        elif isinstance(content, Bent):
            cost += len(content.points) // _POINTS_OF_A_MARK
        elif isinstance(content, Filled) and last and isinstance(last.content, Filled):
            if content.outline is not last.content.outline:
                cost += len(content.outline.points) // _POINTS_OF_A_MARK
            elif mark == last:
                mark = last
        self.frames.append(frame)
        self.marks.append(mark)
        return cost


class Tracks:
    """Those of one sheet. `order` runs from back to front. What changes places goes on in another track."""

    def __init__(self) -> None:
        self.order: list[Track] = []
        self._by_key: dict[Hashable, list[Track]] = {}
        self._last: tuple[list[Hashable], list[Track]] = [], []

    def add(self, frame: int, marks: Sequence[Mark]) -> int:
        """Gives what they count for against the limit."""
        seen: Counter[Hashable] = Counter()
        keys: list[Hashable] = []
        for mark in marks:
            kind: object = type(mark.content.paint if isinstance(mark.content, Filled) else mark.content)
            key = mark.key, kind, mark.blend, mark.is_flat
            seen[key] += 1
            keys.append((key, seen[key]))
        if keys != self._last[0]:
            self._last = keys, self._tracks_for(keys)
        return sum(track.add(frame, mark) for track, mark in zip(self._last[1], marks, strict=True))

    def _tracks_for(self, keys: list[Hashable]) -> list[Track]:
        """As many known tracks as are in the right order, and new ones between them."""
        place = {track: index for index, track in enumerate(self.order)}
        options = [sorted((place[each] for each in self._by_key.get(key, ())), reverse=True) for key in keys]
        kept, tracks = _longest_rising(options), []
        added: dict[int, list[Track]] = {}
        after = -1
        for index, key in enumerate(keys):
            if index in kept:
                tracks.append(self.order[after := kept[index]])
            else:
                tracks.append(track := Track())
                self._by_key.setdefault(key, []).append(track)
                added.setdefault(after, []).append(track)
        for after in sorted(added, reverse=True):
            self.order[after + 1 : after + 1] = added[after]
        return tracks


def _longest_rising(options: list[list[int]]) -> dict[int, int]:
    """By index, one of its falling options, for as many indices as can have rising choices."""
    ends: list[int] = []
    chains: list[tuple[int, int, Any]] = []
    for index, places in enumerate(options):
        for place in places:
            length = bisect_left(ends, place)
            ends[length : length + 1] = [place]
            chains[length : length + 1] = [(index, place, chains[length - 1] if length else None)]
    chosen, link = {}, chains[-1] if chains else None
    while link:
        chosen[link[0]] = link[1]
        link = link[2]
    return chosen


class Crowd:
    """Tells particles apart, which the display list does not. Survivors keep their order, and are first."""

    def __init__(self) -> None:
        self._places = self._speeds = np.zeros(0, complex)
        self._numbers, self._count, self._born = np.zeros(0, np.intp), 0, 0

    def numbers(self, places: Pairs) -> list[int]:
        """A number for each, which it keeps for as long as it lives."""
        olds = self._survivors(places)
        born = len(places) - len(olds)
        self._numbers = np.concatenate([self._numbers[olds], self._count + np.arange(born)])
        self._speeds = np.concatenate([places[: len(olds)] - self._places[olds], np.zeros(born)])
        self._places, self._count, self._born = places, self._count + born, born
        return list(self._numbers.tolist())

    def _survivors(self, places: Pairs) -> list[int]:
        """The earlier row of each, by the cheapest way to line the two frames up."""
        expected, reach = self._places + self._speeds, np.abs(self._speeds) + _OFF_COURSE
        reach[len(reach) - self._born :] = _FIRST_STEP
        # In row k and column n: the least cost of finding the first k among the first n earlier ones.
        costs = np.zeros((min(len(places), len(expected)) + 1, len(expected) + 1))
        for row, place in enumerate(places[: len(expected)], 1):
            found = costs[row - 1, :-1] + np.minimum(np.abs(expected - place), 1.5 * reach) - reach
            costs[row] = np.minimum.accumulate(np.concatenate([[np.inf], found]))
        olds, column = [], len(expected)
        for row in range(int(costs[:, -1].argmin()), 0, -1):
            column = int(costs[row, : column + 1].argmin()) - 1
            olds.append(column)
        return olds[::-1]
