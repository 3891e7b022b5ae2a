"""What to render, and whom to tell. Nothing here loads a kernel or a codec."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from gaffe._layup.reel import Lens, Reel


@dataclass(frozen=True)
class Job:
    """The `frames` of a reel, numbered from 1. Frame n shows the time `start` + (n - 1) / `fps`.

    `motion_blur` sub-frames, spread over the first half of each frame's time, are averaged.
    `jobs` threads draw, by default one for each usable core. `crf` and `preset` are x264's.
    """

    reel: Reel
    lens: Lens
    fps: Fraction
    frames: range
    start: Fraction = Fraction(0)
    motion_blur: int = 1
    jobs: int | None = None
    crf: int = 20
    preset: str = "veryfast"

    def time(self, number: int) -> Fraction:
        return self.start + (number - 1) / self.fps


class Listener:
    """Hears how a render goes, always on the thread that asked for it. This one says nothing."""

    def notice(self, text: str) -> None:
        """Something that the user may like to know."""

    def warning(self, text: str) -> None:
        """Something that the user may want to mend."""

    def progress(self, done: int, total: int) -> None:
        """`done` rises from 0 to `total`, not always by one."""
