"""Decides which piece of one figure becomes which of another."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from gaffe._library.morphs.figures import MorphPiece, MorphWord

# Tokens that take each other's place turn into each other, unless one side has this many times the letters.
_MOST_UNEQUAL = 2


class Match(NamedTuple):
    """A piece with no partner fades.

    One that `overtakes` goes round others. That is by how many tokens it moves, so neighbours share it.
    """

    start: MorphPiece | None
    end: MorphPiece | None
    overtakes: int | None = None


def matches(first: Sequence[MorphWord], last: Sequence[MorphWord]) -> Iterator[Match]:
    """Equal tokens find each other: first those that keep their order, and then those that have moved."""
    first, last = _showing(first), _showing(last)
    ours, theirs = _keys(first, with_bases=True), _keys(last, with_bases=True)
    edits = SequenceMatcher(None, ours, theirs, autojunk=len(theirs) > 1000).get_opcodes()
    in_order = {i + n: j + n for edit, i, end, j, _ in edits if edit == "equal" for n in range(end - i)}
    partners = in_order | _moved(ours, theirs, in_order)
    partners |= _moved(_keys(first, with_bases=False), _keys(last, with_bases=False), partners)
    for i, j in partners.items():
        yield from _spread(first[i].pieces, last[j].pieces, None if i in in_order else j - i)
    taken = set(partners.values())
    for _, start, end, their_start, their_end in edits:
        going = [piece for i in range(start, end) if i not in partners for piece in first[i].pieces]
        coming = [piece for j in range(their_start, their_end) if j not in taken for piece in last[j].pieces]
        fewer, more = sorted((len(going), len(coming)))
        if partners and more > _MOST_UNEQUAL * fewer:
            yield from (*_spread(going, ()), *_spread((), coming))
        else:
            yield from _spread(going, coming)


def _showing(words: Sequence[MorphWord]) -> list[MorphWord]:
    """A colour or a space has no say in what moves. The marks of scripts stay, for `_keys`."""
    return [word for word in words if word.pieces or word.text in ("^", "_")]


def _keys(words: Sequence[MorphWord], with_bases: bool) -> list[object]:
    """With its base, an exponent or an index equals only that of the same term, and stays with it."""
    texts = [word.text for word in words]
    keys = [object() if text is None else text for text in texts]
    for number in range(2, len(texts)) if with_bases else ():
        if texts[number - 1] in ("^", "_"):
            keys[number - 1 : number + 1] = (
                f"{keys[number - 2]}{text}" for text in texts[number - 1 : number + 1]
            )
    return keys


def _moved(ours: Sequence[object], theirs: Sequence[object], in_order: dict[int, int]) -> dict[int, int]:
    """A bracket or a comma goes along with a word beside it, but does not fly off by itself."""
    free = set(range(len(theirs))) - set(in_order.values())
    places: defaultdict[object, deque[int]] = defaultdict(deque)
    for j in sorted(free):
        places[theirs[j]].append(j)
    moved: dict[int, int] = {}

    def fits(i: int, j: int) -> bool:
        return (
            0 <= i < len(ours) and i not in in_order and i not in moved and j in free and ours[i] == theirs[j]
        )

    for i, text in enumerate(ours):
        waiting = places[text]
        while waiting and waiting[0] not in free:
            waiting.popleft()
        if waiting and fits(i, waiting[0]) and str(text) not in "()[]{},.:;'\"^_&":
            j = waiting[0]
            for step, n in ((1, 0), (-1, -1)):
                while fits(i + n, j + n):
                    moved[i + n] = j + n
                    free.remove(j + n)
                    n += step
    return moved


def _spread(
    going: Sequence[MorphPiece], coming: Sequence[MorphPiece], overtakes: int | None = None
) -> Iterator[Match]:
    """In order. Those of the side that has fewer are used several times."""
    count = max(len(going), len(coming))
    for number in range(count):
        start, end = (
            side[(2 * number + 1) * len(side) // (2 * count)] if side else None for side in (going, coming)
        )
        yield Match(start, end, overtakes)
