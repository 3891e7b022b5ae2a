"""Matrices as Lottie transforms: an anchor, and then a scale, a skew, a rotation and a position."""

from __future__ import annotations

import math

import numpy as np

from gaffe._base.geometry import Floats, Matrix, Pair, Pairs
from gaffe._lottie.keyframes import Json, Moments, animated, digits_for, fixed, number

# In frame pixels. A part of a transform that moves its layer by less than this is left still.
_STILL = 0.01


def columns(matrices: Floats) -> tuple[Pairs, Pairs, Pairs]:
    """The images of the two axes and of the origin, for rows of six numbers."""
    across, down, origin = (matrices[:, :3] + 1j * matrices[:, 3:]).T
    return across, down, origin


def stretches(matrices: Floats) -> Floats:
    """About the most that each enlarges."""
    across, down, _ = columns(matrices)
    return np.asarray(np.maximum(np.abs(across), np.abs(down)))


def mapped(matrices: Floats, points: Pairs) -> Pairs:
    """Each point by each matrix, as matrices × points."""
    across, down, origin = (each[:, None] for each in columns(matrices))
    return np.asarray(across * points.real + down * points.imag + origin)


def still(matrix: Matrix) -> Json:
    (angle,), (scale,), (skew,) = _taken_apart(*columns(np.array([matrix]))[:2])
    transform = {
        "a": fixed([0, 0]),
        "p": fixed([number(float(matrix.dx), 3), number(float(matrix.dy), 3)]),
        "s": fixed([number(float(f"{100 * side:.7g}"), 12) for side in (scale.real, scale.imag)]),
        "r": fixed(number(math.degrees(angle), 4)),
        "o": fixed(100),
    }
    degrees = number(math.degrees(skew), 4)
    return transform | ({"sk": fixed(degrees), "sa": fixed(0)} if degrees else {})


def moving(moments: Moments, matrices: Floats, corners: Pairs, slack: float) -> Json:
    """A transform that keeps all between the `corners` within `slack` frame pixels of its place."""
    across, down, _ = columns(matrices)
    angle, scale, skew = _taken_apart(across, down)
    digits = digits_for(slack / stretches(matrices).max())
    anchor = complex(np.round(_calmest(moments, matrices, corners), digits))
    place, away = mapped(matrices, np.array([anchor]))[:, 0], corners - anchor
    wide, tall = np.abs(away.real).max(), np.abs(away.imag).max()
    # Each part, and by how many frame pixels a unit of it moves the farthest corner.
    parts: dict[str, tuple[Floats | Pairs, float | Floats]] = {
        "x": (place.real, 1.0),
        "y": (place.imag, 1.0),
        "s": (100 * scale, np.hypot(wide, tall / np.cos(skew)) / 100),
        "r": (np.degrees(angle), np.radians(np.abs(mapped(matrices, corners) - place[:, None]).max(axis=1))),
        "sk": (np.degrees(skew), np.radians(np.abs(scale.imag) * tall / np.cos(skew) ** 2)),
    }
    moves = {name: np.max(np.abs(row - row[0]) * lever) > _STILL for name, (row, lever) in parts.items()}
    shares = math.hypot(moves["x"], moves["y"]) + sum(int(moves[name]) for name in ("s", "r", "sk"))
    keyed = {
        name: animated(moments, row, (slack / shares if moves[name] else 2 * _STILL) / (lever + 1e-9))
        for name, (row, lever) in parts.items()
    }
    x, y = keyed.pop("x"), keyed.pop("y")
    if keyed["sk"] == fixed(0):
        del keyed["sk"]
    else:
        keyed["sa"] = fixed(0)
    return {
        "a": fixed([number(anchor.real, digits), number(anchor.imag, digits)]),
        # Each axis has its own keys, so a throw is a straight run across and a parabola up and down.
        "p": {"s": True, "x": x, "y": y} if x["a"] or y["a"] else fixed([x["k"], y["k"]]),
        **keyed,
        "o": fixed(100),
    }


def _taken_apart(across: Pairs, down: Pairs) -> tuple[Floats, Pairs, Floats]:
    """The angle, scale and skew. What turns over goes through a scale of 0, and does not spin."""
    is_mirrored = (across.conj() * down).imag < 0
    flips = (is_mirrored[1:] != is_mirrored[:-1]) & ((across[1:] * across[:-1].conj()).real < 0)
    signs = np.cumprod(np.concatenate([[1], np.where(flips, -1, 1)]))
    angle = np.unwrap(np.angle(across * signs))
    upright = down * np.exp(-1j * angle)
    return angle, np.abs(across) * signs + 1j * upright.imag, np.arctan(-upright.real / upright.imag)


def _calmest(moments: Moments, matrices: Floats, corners: Pairs) -> Pair:
    """The point whose path is the smoothest, such as a wheel's hub. As the anchor, it needs few keys."""
    middle, reach = complex(corners.mean()), float(np.abs(corners - corners.mean()).max())
    is_smooth = ~(moments.holds[1:] | moments.holds[:-1])
    across, down, _ = columns(matrices)
    paths = np.stack([across, down, mapped(matrices, np.array([middle]))[:, 0]], axis=1)
    bends = np.diff(paths, 2, axis=0)[is_smooth]
    rows = np.concatenate([bends.real, bends.imag])
    if not len(rows) or np.abs(rows[:, :2]).max() * reach < 1e-6:
        return middle
    shift = complex(*np.linalg.lstsq(rows[:, :2], -rows[:, 2], rcond=1e-3)[0])
    return middle + shift if abs(shift) <= 2 * reach else middle
