"""Fits cubic Bézier curves to a polygon, which may move, and writes them as Lottie paths."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from gaffe._base.geometry import Floats, Pairs
from gaffe._lottie.keyframes import Json, Moments, animated, longest_pieces, number

# In radians. A polygon that stands for a curve never turns by more than 30° at a point.
_CORNER = 0.6
# The curves' ends are chosen by so many of the frames, which differ the most.
_GUIDES = 12
_ROUNDS = 4
# A sample may lie so many slacks along the curve from where it is looked for.
_SLIDE = 6


def turns(polygons: Pairs) -> Floats:
    """By how much a closed polygon turns at each point, in radians from 0. The last axis runs along it."""
    sides = np.roll(polygons, -1, axis=-1) - polygons
    return np.abs(np.angle(sides * np.roll(sides, 1, axis=-1).conj()))


def corners(polygon: Pairs) -> list[int]:
    """The places of its sharp points, between its start and its end, which are both listed."""
    return [0, *(np.flatnonzero(turns(polygon)[1:] > _CORNER) + 1).tolist(), len(polygon)]


def fitted(polygons: Pairs, slacks: Floats) -> Pairs:
    """Curves for a closed polygon that has the same points in each frame: frames × curves × 3.

    Each curve is its start and its two handles. In each frame they stray by about its slack at most.
    """
    guides = _most_different(polygons, slacks)
    shown, slack = polygons[guides], slacks[guides, None]
    turn, lengths = turns(shown), np.abs(np.roll(shown, -1, axis=1) - shown)
    # A side too long to be a step of a curve is a straight line.
    is_line_end = turn * np.maximum(lengths, np.roll(lengths, 1, axis=1)) > 16 * slack
    breaks = np.flatnonzero(((turn > _CORNER) | is_line_end)[:, 1:].all(axis=0)) + 1
    ring = np.concatenate([polygons, polygons[:, :1]], axis=1)
    shown = _with_middles(ring[guides])

    def fit(first: int, last: int) -> Floats | None:
        return _handles(shown[:, 2 * first : 2 * last + 1], slack)

    curves = [
        np.column_stack([ring[:, first], _with_middles(ring[:, first : last + 1]) @ weights.T])
        for start, end in pairwise([0, *breaks.tolist(), polygons.shape[1]])
        for first, last, weights in longest_pieces(start, end, fit)
    ]
    return np.stack(curves, axis=1)


def _most_different(polygons: Pairs, slacks: Floats) -> list[int]:
    few = polygons[:, :: 1 + polygons.shape[1] // 32]
    chosen, away = [int(slacks.argmin())], np.full(len(few), np.inf)
    while len(chosen) < _GUIDES:
        away = np.minimum(away, np.abs(few - few[chosen[-1]]).max(axis=1) / slacks)
        if away.max() < 0.2:
            break
        chosen.append(int(away.argmax()))
    return chosen


def _with_middles(points: Pairs) -> Pairs:
    both = points.repeat(2, axis=1)[:, :-1]
    both[:, 1::2] = (points[:, :-1] + points[:, 1:]) / 2
    return both


def _handles(points: Pairs, slack: Floats) -> Floats | None:
    """The two handles of one curve through the points, as weights of those points; None if none will do.

    All frames share the weights, so the handles move as smoothly as the points.
    """
    count, chord, moved = points.shape[1], points[:, -1:] - points[:, :1], points - points[:, :1]
    weights = np.zeros((2, count))
    along = np.clip((moved * chord.conj()).real / (np.abs(chord) ** 2 + 1e-30), 0, 1)
    if count == 3 or (np.abs(moved - along * chord) <= slack / 2).all():
        weights[0, 0] = weights[1, -1] = 1
        return weights
    t = np.concatenate([[0], np.abs(np.diff(points)).sum(axis=0).cumsum()])
    t /= t[-1]
    for _ in range(_ROUNDS):
        s = 1 - t
        basis = np.array([3 * s * s * t, 3 * s * t * t])
        weights = np.linalg.solve(basis @ basis.T + 1e-12 * np.eye(2), basis)
        first, last = weights @ s**3, weights @ t**3
        weights[:, 0] -= first
        weights[:, -1] -= last
        handles = moved @ weights.T
        out, into = handles[:, :1], handles[:, 1:]
        error = handles @ basis + chord * t**3 - moved
        way = 3 * (s * s * out + 2 * s * t * (into - out) + t * t * (chord - into))
        speed = np.abs(way) + 1e-30
        off = error * way.conj() / speed
        if (worst := (np.abs(off.imag) / slack).max()) <= 1 and (np.abs(error) <= _SLIDE * slack).all():
            # A handle longer than the way itself would loop between two samples.
            length = np.abs(np.diff(points)).sum(axis=1, keepdims=True)
            return weights if (np.maximum(abs(out), abs(into - chord)) <= length + slack).all() else None
        if worst > 30:
            break
        t = np.maximum.accumulate(np.clip(t - (off.real * speed).sum(axis=0) / (speed**2).sum(axis=0), 0, 1))
    return None


def bezier(curves: Pairs, digits: int, closed: bool = True) -> Json:
    """Curves as `fitted` gives them for one frame. Of an open path's last, only the start counts."""
    starts, outs, intos = curves.reshape(-1, 3).round(digits).T

    def pairs(points: Pairs) -> list[list[float]]:
        return [[number(each.real, digits), number(each.imag, digits)] for each in points.tolist()]

    return {
        "c": closed,
        "v": pairs(starts),
        "i": pairs(np.roll(intos, 1) - starts),
        "o": pairs(outs - starts),
    }


def path(moments: Moments, curves: Pairs, slacks: Floats) -> Json:
    """The closed path of curves that `fitted` gave, with keyframes if they move by more than the slack."""
    return {"ty": "sh", "ks": animated(moments, curves, slacks, bezier)}
