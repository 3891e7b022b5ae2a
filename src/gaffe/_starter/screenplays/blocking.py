"""Where the figures of a scene stand, so that none is in another's way."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise, permutations

from gaffe._starter.screenplays.beats import Beat, LineBeat

# Between two figures that stand side by side.
_GAP = 100
# With more who stay than this, there are too many orders to try.
_MOST_REORDERED = 4
_MARKS = {1: ["center"], 2: ["left", "right"]}


@dataclass(frozen=True)
class Blocking:
    """`row` is the cast from the left. `spots` are from the set's centre, and `late` have yet to enter."""

    row: list[str]
    spots: dict[str, int]
    late: set[str]

    def side(self, who: str) -> str:
        """The one by which it comes and goes."""
        return "left" if self.spots[who] <= 0 else "right"

    def mark(self, who: str) -> str:
        """Its place, as the script writes it."""
        if marks := _MARKS.get(len(self.row)):
            return f"place.{marks[self.row.index(who)]}.world"
        return "place.center.world" + f" + ({self.spots[who]}, 0)" * bool(self.spots[who])


def block(beats: list[Beat], widths: Mapping[str, float]) -> Blocking:
    """`widths` has all who can be seen. Those who come or go stand outermost, so that they cross nobody."""
    seen: dict[str, None] = {}
    moves: dict[str, list[tuple[int, str, str]]] = {}
    for number, beat in enumerate(beats):
        if isinstance(beat, LineBeat):
            seen |= dict.fromkeys(line.who for line in (beat, *beat.chorus) if line.is_seen)
        for act in beat if isinstance(beat, list) else ():
            seen |= dict.fromkeys([act.who] * (act.what != "pause"))
            if act.what in ("enter", "exit"):
                moves.setdefault(act.who, []).append((number, act.what, act.detail))

    def absence(who: str) -> int:
        return sum(at + 1 if what == "enter" else len(beats) - at for at, what, _ in moves.get(who, ()))

    left: list[str] = []
    right: list[str] = []
    cast = sorted((who for who in seen if who in widths), key=absence)
    for who in cast:
        asked = next((side for _, _, side in moves.get(who, ()) if side), "")
        (left if asked == "left" or (not asked and len(left) <= len(right)) else right).append(who)
    row = _near_partners([*reversed(left), *right], set(moves), beats)
    edge, spots = -(sum(widths[who] + _GAP for who in row) - _GAP) / 2, {}
    for who in row:
        spots[who] = round((edge + widths[who] / 2) / 10) * 10
        edge += widths[who] + _GAP
    return Blocking(row, spots, {who for who in cast if who in moves and moves[who][0][1] == "enter"})


def _near_partners(row: list[str], movers: set[str], beats: list[Beat]) -> list[str]:
    """Orders those who stay so that few lines are said past another figure, which no shot of two can show."""
    stayers, seen = [who for who in row if who not in movers], set(row)
    if len(row) < 3 or len(stayers) > _MOST_REORDERED:
        return row
    talks = Counter(pairwise(beat.who for beat in beats if isinstance(beat, LineBeat) and beat.who in seen))

    def arranged(order: tuple[str, ...]) -> list[str]:
        waiting = iter(order)
        return [who if who in movers else next(waiting) for who in row]

    def said_past(order: list[str]) -> int:
        places = {who: number for number, who in enumerate(order)}
        return sum(count for (one, other), count in talks.items() if abs(places[one] - places[other]) > 1)

    return min(map(arranged, permutations(stayers)), key=said_past)
