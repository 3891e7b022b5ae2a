"""One frame: from its time to its pixels."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from gaffe._base.bitmap import Pixels
from gaffe._layup.digest import digest
from gaffe._layup.items import Layup
from gaffe._raster import compile_if_first_run, draw, unpremultiply
from gaffe._render.job import Job


class Exposure(NamedTuple):
    """The Layups that are averaged into one frame."""

    layups: list[Layup]
    digest: bytes

    @staticmethod
    def of(layups: list[Layup]) -> Exposure:
        """Where nothing moves, one stands for all."""
        digests = [digest(layup) for layup in layups]
        if len(set(digests)) == 1:
            return Exposure(layups[:1], digests[0])
        return Exposure(layups, sha256(b"".join(digests)).digest())


def picture(job: Job, number: int) -> Pixels:
    """Frame `number` as straight RGBA."""
    return unpremultiply(expose(sub_frames(job, job.time(number))))


def sub_frames(job: Job, time: Fraction) -> list[Layup]:
    """What the camera sees while its shutter is open, which is for half a frame from `time`."""
    step = 1 / (2 * job.fps * job.motion_blur)
    times = [min(time + k * step, job.reel.duration) for k in range(job.motion_blur)]
    return [job.reel.layup(each, job.lens, times[0] if len(times) > 1 else None) for each in times]


def expose(layups: list[Layup], under: Pixels | None = None) -> Pixels:
    """Their average, premultiplied, each drawn on `under` if it is given. Any thread may call it."""
    if len(layups) == 1:
        return draw(layups[0], under)
    width, height = layups[0].size
    total = np.full((height, width, 4), len(layups) // 2, np.min_scalar_type(256 * len(layups)))
    for layup in layups:
        total += draw(layup, under)
    total //= len(layups)
    return total.astype(np.uint8)


def load_kernels(notice: Callable[[str], None]) -> None:
    """On the first run, gives notice and compiles them. Otherwise each is loaded when it is first called."""
    compile_if_first_run(notice)
