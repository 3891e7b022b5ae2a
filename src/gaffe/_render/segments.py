"""Cuts a film into the stretches that are encoded, kept and sent to workers one by one.

The cuts depend on the film alone: each scene starts a segment, and goes on in segments of two seconds.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from hashlib import sha256
from itertools import chain

from gaffe._base.bitmap import Bitmap
from gaffe._display.digest import Digester
from gaffe._display.items import Group, Item, Mesh, Shapes, Sprites
from gaffe._display.reel import Passage
from gaffe._display.rounding import Rounder
from gaffe._output.encodings import Encoding
from gaffe._render.edition import edition
from gaffe._render.frames import Exposure, sub_frames
from gaffe._render.job import Job

_SECONDS, _FEWEST_FRAMES, _MOST_FRAMES = 2, 24, 120
# A scene with fewer frames than this shares a segment with the next.
_FLASH = 6
# A segment waits in memory as display lists, so one that brings more than this is ended early.
_MOST_BYTES = 192 << 20


@dataclass(frozen=True)
class Segment:
    exposures: list[Exposure]
    size: tuple[int, int]
    fps: Fraction
    encoding: Encoding

    @property
    def key(self) -> str:
        """Equal keys mean equal bytes."""
        settings = repr((edition(), self.size, self.fps, self.encoding)).encode()
        return sha256(b"".join([settings, *(each.digest for each in self.exposures)])).hexdigest()


def usual_length(fps: Fraction) -> int:
    return min(max(round(_SECONDS * fps), _FEWEST_FRAMES), _MOST_FRAMES)


def scenes(job: Job) -> Iterator[tuple[range, str | None]]:
    """The frames of each scene or shot, with its key if it has one. A flash is taken with the next."""
    first, latest = job.frames.start, Passage(Fraction(0), None)
    key: str | None = ""

    def with_latest(key: str | None) -> str | None:
        return None if key is None or latest.key is None else key + latest.key

    for passage in job.passages(job.time(job.frames.stop)):
        cut = math.ceil((passage.start - job.start) * job.fps) + 1
        if cut >= job.frames.stop:
            break
        if cut - first >= _FLASH:
            yield range(first, cut), with_latest(key)
            first, key = cut, ""
        elif cut > first:
            key = with_latest(key)
        latest = passage
    yield range(first, job.frames.stop), with_latest(key)


def stretches(job: Job, frames: range) -> Iterator[list[Exposure]]:
    """Of one scene. The last may be a quarter longer than usual, so as not to leave a stub."""
    length, rounder, digester = usual_length(job.fps), Rounder(), Digester()
    waiting: list[Exposure] = []
    load = _Load()
    for number in frames:
        with job.stopwatch.phase("posing"):
            display_lists = sub_frames(job, job.time(number))
        with job.stopwatch.phase("hashing"):
            exposure = Exposure.of(list(map(rounder.rounded, display_lists)), digester)
        # Two keyframes in a row would need numbers that tell them apart.
        if load.bytes > _MOST_BYTES and len(waiting) > 1:
            yield waiting
            waiting, load = [], _Load()
        elif len(waiting) == length + length // 4:
            yield waiting[:length]
            waiting, load = waiting[length:], _Load()
        if waiting and waiting[-1].digest == exposure.digest:
            exposure = waiting[-1]
        else:
            load.add(exposure)
        waiting.append(exposure)
    yield waiting


class _Load:
    """The bytes of the arrays and pictures that frames hold, beyond those of the first."""

    def __init__(self) -> None:
        self.bytes = 0
        self._seen: set[bytes] = set()
        self._is_first = True

    def add(self, exposure: Exposure) -> None:
        pictures: set[Bitmap] = set()
        size = sum(_array_bytes(each.items, pictures) for each in exposure.display_lists)
        new = {each.digest: each.byte_count for each in pictures if each.digest not in self._seen}
        self._seen.update(new)
        self.bytes += 0 if self._is_first else size + sum(new.values())
        self._is_first = False


def _array_bytes(items: Iterable[Item], pictures: set[Bitmap]) -> int:
    """It also adds the items' pictures to the set."""
    size = 0
    for item in items:
        if isinstance(item, Shapes):
            size += item.frame_from_outline.nbytes + item.tints.nbytes
        elif isinstance(item, Sprites):
            size += item.frame_from_bitmap.nbytes + item.tints.nbytes
            pictures.update(item.bitmaps)
        elif isinstance(item, Mesh):
            size += item.bitmap_points.nbytes + item.frame_points.nbytes + item.triangles.nbytes
            pictures.add(item.bitmap)
        elif isinstance(item, Group):
            size += _array_bytes(chain(item.items, item.clip or (), item.light or ()), pictures)
        else:
            size += _array_bytes(item.display_list.items, pictures)
    return size
