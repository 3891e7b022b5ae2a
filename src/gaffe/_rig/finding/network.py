"""Runs the network that says where a figure's joints and features are. `training/` defines and trains it.

Its first layers began as the MobileNetV4 of the timm project; `network.txt` has the credit.
"""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaffe._base.bitmap import Pixels
from gaffe._rig.finding.ink import Plane

WEIGHTS = Path(__file__).with_name("network.npz")
SIDE = 192
# What lies outside the cut-out is shown in this colour, so that a bare outline has an inside.
GROUND = (205, 215, 230)
_SIDED = ("shoulder", "elbow", "hand", "hip", "knee", "foot", "eye")
LANDMARKS = (
    "hip",
    "torso",
    "neck",
    "mouth",
    *(f"{side}_{part}" for side in ("right", "left") for part in _SIDED),
)
MIRRORED = [*range(4), *range(4 + len(_SIDED), len(LANDMARKS)), *range(4, 4 + len(_SIDED))]
# The colours of the photographs on which the first layers were trained.
MEAN, SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
HEADS = 4


class Maps(NamedTuple):
    """Chances, in cells of 4 × 4 pixels. `gaps` are paper that is shut in but no part of the figure.

    A landmark's map adds up to the chance that it is drawn at all. `facing` is left, front and right.
    """

    landmarks: Plane
    gaps: Plane
    facing: Plane


def maps_of(picture: Pixels) -> Maps:
    """`picture` is RGB, `SIDE` square."""
    fine = ((picture / 255 - MEAN) / SPREAD).astype(np.float32)
    for number, stride in enumerate((2, 2, 1, 2, 1)):
        fine = _relu(_layer(f"stem.{number}", fine, stride))
    middle = _stage("stages.0", fine)
    coarse = _layer("into_cells", _stage("stages.1", middle))
    cells = coarse.reshape(-1, coarse.shape[2]) + _weights()["places"]
    cells = _attention("attention.1", _attention("attention.0", cells))
    maps = _layer("maps", _up("ups.1", _up("ups.0", cells.reshape(coarse.shape), middle), fine))
    # Each cell answers for its four quarters.
    maps = (
        maps.reshape(len(maps), len(maps), -1, 2, 2)
        .transpose(2, 0, 3, 1, 4)
        .reshape(-1, SIDE // 4, SIDE // 4)
    )
    summary = _layer("summary", _normalized(cells).mean(axis=0))
    # A landmark is in one of the cells, or nowhere.
    chances = _softmax(np.column_stack([maps[:-1].reshape(len(LANDMARKS), -1), summary[:-3]]))
    return Maps(
        chances[:, :-1].reshape(maps[:-1].shape), (1 + np.tanh(maps[-1] / 2)) / 2, _softmax(summary[-3:])
    )


def _stage(name: str, maps: Plane) -> Plane:
    for number in range(6):
        given = maps
        for part in ("dw_start", "pw_exp", "dw_mid", "pw_proj"):
            if f"{name}.{number}.{part}.bias" in _weights():
                maps = _layer(f"{name}.{number}.{part}", maps, 2 if (number, part) == (0, "dw_mid") else 1)
                maps = _relu(maps) if part in ("pw_exp", "dw_mid") else maps
        maps = maps + given if number else maps
    return maps


def _attention(name: str, cells: Plane) -> Plane:
    asked = _layer(f"{name}.queries", _normalized(cells))
    query, key, value = asked.reshape(len(cells), 3, HEADS, -1).transpose(1, 2, 0, 3)
    heard = _softmax(query @ key.mT * key.shape[2] ** -0.5) @ value
    cells = cells + _layer(f"{name}.answers", np.hstack(list(heard)))
    return cells + _layer(f"{name}.narrow", _relu(_layer(f"{name}.widen", _normalized(cells))))


def _up(name: str, coarse: Plane, fine: Plane) -> Plane:
    maps = _relu(_layer(f"{name}.coarse", coarse).repeat(2, 0).repeat(2, 1) + _layer(f"{name}.fine", fine))
    return _relu(maps + _layer(f"{name}.second", _relu(_layer(f"{name}.first", maps))))


def _layer(name: str, maps: Plane, stride: int = 1) -> Plane:
    """A linear layer or a convolution, whose weights are outputs × rows × columns × inputs."""
    weight, bias = _weights()[f"{name}.weight"], _weights()[f"{name}.bias"]
    if weight.ndim == 4:
        size = weight.shape[1]
        padded = np.pad(maps, ((size // 2,) * 2, (size // 2,) * 2, (0, 0)))
        windows = sliding_window_view(padded, (size, size), (0, 1))[::stride, ::stride].transpose(
            0, 1, 3, 4, 2
        )
        if weight.shape[3] == 1:  # Each channel has a filter of its own.
            filtered: Plane = np.einsum("yxijc,ijc->yxc", windows, weight.T[0].swapaxes(0, 1).copy())
            return filtered + bias
        maps = windows.reshape(*windows.shape[:2], -1)
    mixed = maps.reshape(-1, maps.shape[-1]) @ weight.reshape(len(weight), -1).T
    return mixed.reshape(*maps.shape[:-1], -1) + bias


def _relu(maps: Plane) -> Plane:
    return np.maximum(maps, 0)


def _normalized(cells: Plane) -> Plane:
    even: Plane = (cells - cells.mean(axis=1, keepdims=True)) / np.sqrt(
        cells.var(axis=1, keepdims=True) + 1e-5
    )
    return even


def _softmax(logits: Plane) -> Plane:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    chances: Plane = odds / odds.sum(axis=-1, keepdims=True)
    return chances


@cache
def _weights() -> dict[str, Plane]:
    """They are stored as bytes, with a step for each output."""
    with np.load(WEIGHTS) as file:
        stored = dict(file)
    return {
        name: array * stored[name.replace(".weight", ".step")] if name.endswith(".weight") else array
        for name, array in stored.items()
    }
