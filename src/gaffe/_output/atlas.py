"""Sprite sheets, with the "JSON hash" that Phaser and PixiJS load."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from hashlib import sha256
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault
from gaffe._output.patches import bounds
from gaffe._output.target import Atlas

LONGEST_SIDE = 8192
# Clear pixels between two pictures, so that a smoothed one does not pick up its neighbour.
_GAP = 2
_WIDTHS_TRIED = 24

_Size = tuple[int, int]


class Trimmed(NamedTuple):
    """What shows of a frame, and where in the frame. Equal pixels have equal keys."""

    pixels: Pixels
    left: int
    top: int
    key: bytes


def trim(frame: Pixels) -> Trimmed:
    """Any thread may call it."""
    rows, columns = bounds(frame[..., 3] > 0)
    pixels = frame[rows, columns].copy()
    return Trimmed(pixels, columns.start, rows.start, b"%d " % len(pixels) + sha256(pixels.data).digest())


def make_atlas(
    frames: Iterable[tuple[int, Trimmed]], size: _Size, fps: Fraction, target: Atlas
) -> tuple[Pixels, bytes]:
    """The sheet and its JSON, for numbered frames of `size`."""
    path, anchor = target.path, target.anchor
    # Engines keep the frames of all sheets in one table, so each name starts with the sheet's.
    animations = {
        name: [f"{path.stem}/{name}/{index + 1:04}" for index in range(len(own))]
        for name, own in target.markers
    }
    names = chain.from_iterable(animations.values())
    pictures: dict[bytes, Pixels] = {}
    named: dict[str, tuple[bytes, int, int]] = {}
    area = 0
    for number, (pixels, left, top, key) in frames:
        named[next(names, f"{path.stem}{number:04}")] = key, left, top
        if key not in pictures:
            pictures[key] = pixels
            area += pixels.shape[0] * pixels.shape[1]
            if area > LONGEST_SIDE**2:
                raise _too_large(target)
    sizes = {key: (pixels.shape[1], pixels.shape[0]) for key, pixels in pictures.items()}
    if not (layout := _arrange(sizes)):
        raise _too_large(target)
    (width, height), corners = layout
    sheet = np.zeros((height, width, 4), np.uint8)
    for key, (x, y) in corners.items():
        sheet[y : y + sizes[key][1], x : x + sizes[key][0]] = pictures.pop(key)
    entries = {
        name: {
            "frame": _box(corners[key], sizes[key]),
            "rotated": False,
            "trimmed": sizes[key] != size,
            "spriteSourceSize": _box((left, top), sizes[key]),
            "sourceSize": {"w": size[0], "h": size[1]},
        }
        | ({} if anchor is None else {"anchor": {"x": round(anchor.real, 6), "y": round(anchor.imag, 6)}})
        for name, (key, left, top) in named.items()
    }
    meta = {
        "app": "gaffe",
        "image": path.name,
        "format": "RGBA8888",
        "size": {"w": width, "h": height},
        "scale": "1",
        "frameRate": float(fps),
    }
    data: dict[str, Any] = {
        "frames": entries,
        "animations": animations or {path.stem: list(entries)},
        "meta": meta,
    }
    return sheet, json.dumps(data, indent=1).encode() + b"\n"


def _box(corner: _Size, size: _Size) -> dict[str, int]:
    return dict(zip("xywh", (*corner, *size), strict=True))


def _arrange(sizes: Mapping[bytes, _Size]) -> tuple[_Size, dict[bytes, _Size]] | None:
    """The sheet's size and each picture's corner: the best of several widths, by area and by longest side."""
    tallest_first = sorted(sizes.items(), key=lambda item: item[1][::-1], reverse=True)
    square = math.sqrt(sum((width + _GAP) * (height + _GAP) for width, height in sizes.values()))
    rooms = {min(int(room), LONGEST_SIDE) for room in square * np.linspace(0.7, 2, _WIDTHS_TRIED)}
    layouts = (_shelve(tallest_first, room) for room in sorted({*rooms, LONGEST_SIDE}))
    fitting = (layout for layout in layouts if max(layout[0]) <= LONGEST_SIDE)
    return min(fitting, key=lambda layout: math.prod(layout[0]) * max(layout[0]), default=None)


def _shelve(sizes: list[tuple[bytes, _Size]], room: int) -> tuple[_Size, dict[bytes, _Size]]:
    corners = {}
    x = y = right = bottom = 0
    for key, (width, height) in sizes:
        if x and x + width > room:
            x, y = 0, bottom + _GAP
        corners[key] = x, y
        right, bottom = max(right, x + width), max(bottom, y + height)
        x += width + _GAP
    return (right, bottom), corners


def _too_large(target: Atlas) -> Fault:
    cause = f"the frames do not fit on a sheet of {LONGEST_SIDE:,} × {LONGEST_SIDE:,} px, which is the limit"
    if target.markers:
        return Fault(cause, "make them smaller with `--scale`, or fewer with `--fps`; or shorten the states")
    return Fault(
        cause,
        "make them smaller with `--scale`, or fewer with `--fps` or `--to`",
        "with `--transparent`, the clear ground around a figure takes no room",
    )
