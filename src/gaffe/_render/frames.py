"""One frame: from its time to its pixels."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from hashlib import sha256
from typing import NamedTuple

import numpy as np

from gaffe._base.bitmap import Pixels
from gaffe._display.digest import Digester
from gaffe._display.items import DisplayList
from gaffe._raster import compile_if_first_run, draw, unpremultiply
from gaffe._render.job import Job


class Exposure(NamedTuple):
    """The display lists that are averaged into one frame."""

    display_lists: list[DisplayList]
    digest: bytes

    @staticmethod
    def of(display_lists: list[DisplayList], digester: Digester) -> Exposure:
        """Where nothing moves, one stands for all."""
        digests = [digester.digest(display_list) for display_list in display_lists]
        if len(set(digests)) == 1:
            return Exposure(display_lists[:1], digests[0])
        return Exposure(display_lists, sha256(b"".join(digests)).digest())


def picture(job: Job, number: int) -> Pixels:
    """Frame `number` as straight RGBA."""
    return unpremultiply(expose(sub_frames(job, job.time(number))))


def sub_frames(job: Job, time: Fraction) -> list[DisplayList]:
    """What the camera sees while its shutter is open, which is for half a frame from `time`."""
    step = 1 / (2 * job.fps * job.motion_blur)
    times = [min(time + k * step, job.reel.duration) for k in range(job.motion_blur)]
    return [job.reel.display_list(each, job.lens, times[0] if len(times) > 1 else None) for each in times]


def expose(display_lists: list[DisplayList], under: Pixels | None = None) -> Pixels:
    """Their average, premultiplied, each drawn on `under` if it is given. Any thread may call it."""
    if len(display_lists) == 1:
        return draw(display_lists[0], under)
    width, height = display_lists[0].size
    total = np.full((height, width, 4), len(display_lists) // 2, np.min_scalar_type(256 * len(display_lists)))
    for display_list in display_lists:
        total += draw(display_list, under)
    total //= len(display_lists)
    return total.astype(np.uint8)


def load_kernels(notice: Callable[[str], None]) -> None:
    """On the first run, gives notice and compiles them. Otherwise each is loaded when it is first called."""
    compile_if_first_run(notice)
