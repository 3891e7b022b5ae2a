"""Fits few keyframes to a value that is known at every frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.geometry import Floats

Json = dict[str, Any]
Rows = NDArray[np.intp]

_LINEAR = {"o": {"x": 0, "y": 0}, "i": {"x": 1, "y": 1}}
# A step this many times as long as both its neighbours is a jump, which a player must not glide through.
_JUMP = 5
_MOST_DIGITS = 7


class Moments(NamedTuple):
    """Rising frame numbers. `holds` says of each step between two that nothing may move during it."""

    frames: Rows
    holds: NDArray[np.bool_]

    @staticmethod
    def of(frames: Sequence[int], cuts: Collection[int]) -> Moments:
        numbers = np.array(frames, np.intp)
        return Moments(numbers, (np.diff(numbers) > 1) | np.isin(numbers[1:], list(cuts)))

    def only(self, rows: Rows) -> Moments:
        return Moments(self.frames[rows], self.holds[rows[:-1]] | (np.diff(rows) > 1))


def number(value: float, digits: int) -> float:
    """As short as JSON can write it."""
    rounded = round(float(value), digits)
    return int(rounded) if rounded.is_integer() else rounded


def digits_for(slack: float) -> int:
    """Rounding to so many decimal places costs at most a third of the slack."""
    return min(max(0, math.ceil(-math.log10(max(slack, 1e-30) / 1.5))), _MOST_DIGITS)


def fixed(value: object) -> Json:
    return {"a": 0, "k": value}


def _numbers(row: NDArray[Any], digits: int) -> list[float]:
    return [number(each, digits) for each in np.ascontiguousarray(row).view(np.float64).tolist()]


def animated(
    moments: Moments,
    values: NDArray[Any],
    slack: float | Floats,
    encode: Callable[[NDArray[Any], int], Any] = _numbers,
) -> Json:
    """A property that is within `slack` of `values` at each frame.

    A value is a number, a pair or a row of either. `encode` writes a row, to so many decimal places.
    """
    is_number = values.ndim == 1 and values.dtype == np.float64
    rows, slacks = values.reshape(len(values), -1), np.broadcast_to(slack, len(values))
    digits = digits_for(float(slacks.min()))
    rounded = rows.round(digits)
    if (np.abs(rows - (steady := rounded[slacks.argmin()])).max(axis=1) <= slacks).all():
        return fixed(encode(steady, digits)[0] if is_number else encode(steady, digits))
    keys = list(_keys(moments, rows, rounded, slacks))
    written = [{"t": int(moments.frames[row]), "s": encode(rounded[row], digits), **way} for row, way in keys]
    if isinstance(written[0]["s"], dict):
        written = [key | {"s": [key["s"]]} for key in written]
    # Players expect a last key, even where it says nothing new.
    return {"a": 1, "k": written if len(written) > 1 else [*written, written[0] | {"t": written[0]["t"] + 1}]}


def _keys(
    moments: Moments, rows: NDArray[Any], rounded: NDArray[Any], slacks: Floats
) -> Iterator[tuple[int, Json]]:
    """The row of each key, and how it goes on to the next."""
    steps = np.abs(np.diff(rows, axis=0)).max(axis=1)
    beside = np.pad(np.where(moments.holds, 0, steps), 1)
    jumps = (steps > 2 * slacks[1:]) & (steps > _JUMP * np.maximum(beside[:-2], beside[2:]))
    held = None
    for start, stop in pairwise([0, *(np.flatnonzero(moments.holds | jumps) + 1).tolist(), len(rows)]):

        def ease(first: int, last: int) -> Json | None:
            inner = slice(first + 1, last)
            return _ease(rows[inner] - rounded[first], rounded[last] - rounded[first], slacks[inner])

        for first, last, way in (*longest_pieces(start, stop - 1, ease), (stop - 1, stop - 1, _LINEAR)):
            is_still = bool((rounded[first] == rounded[last]).all())
            if not (is_still and held is not None and (rounded[first] == rounded[held]).all()):
                yield first, {"h": 1} if is_still else way
            held = first if is_still else None


def longest_pieces(start: int, end: int, fit: Callable[[int, int], Any]) -> Iterator[tuple[int, int, Any]]:
    """Covers a range with pieces, each about the longest that `fit` accepts. It must accept a single step."""
    length = end - start
    while start < end:
        good, found, bad = start, None, end + 1
        trial = min(start + length, end)
        while bad - good > 1 + (good - start) // 8:
            if (fitted := fit(start, trial)) is not None:
                good, found = trial, fitted
            else:
                bad = trial
            trial = min(2 * good - start, end) if bad > end else (good + bad) // 2
        yield start, good, found
        start, length = good, max(2, good - start)


def _ease(moved: NDArray[Any], chord: NDArray[Any], slacks: Floats) -> Json | None:
    """The handles with which the way along `chord` passes the rows in between, if any do.

    With handles at a third and two thirds of the time, the progress is a cubic in time, fitted directly.
    """
    if not len(moved):
        return _LINEAR

    def fits(progress: Floats) -> bool:
        return bool((np.abs(moved - progress[:, None] * chord).max(axis=1) <= slacks).all())

    times = np.arange(1, len(moved) + 1) / (len(moved) + 1)
    if fits(times):
        return _LINEAR
    if not (squared := np.vdot(chord, chord).real):
        return None
    early, late = 3 * times * (1 - times) ** 2, 3 * times**2 * (1 - times)
    lead = (moved @ chord.conj()).real / squared - times
    # The small addition keeps a single row in between from leaving the handles open.
    own, shared, first, second = early @ early + 1e-9, early @ late, early @ lead, late @ lead
    digits = max(2, digits_for(float(slacks.min() / np.abs(chord).max()) / 3))
    out = number(float(1 / 3 + (own * first - shared * second) / (own**2 - shared**2)), digits)
    into = number(float(2 / 3 + (own * second - shared * first) / (own**2 - shared**2)), digits)
    if max(abs(out - 0.5), abs(into - 0.5)) > 2 or not fits(early * out + late * into + times**3):
        return None
    return {"o": {"x": round(1 / 3, digits), "y": out}, "i": {"x": round(2 / 3, digits), "y": into}}
