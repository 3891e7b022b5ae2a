"""What to render, and whom to tell. Nothing here loads a kernel or a codec."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, Protocol

from gaffe._base.diagnostics import Fault
from gaffe._display.reel import Lens, Passage, Reel
from gaffe._render.stopwatch import Stopwatch

if TYPE_CHECKING:
    from gaffe._base.disk_cache import DiskCache
    from gaffe._render.segments import Segment


class ClusterLost(Fault):
    """No more work can be done on the cluster, for this film or the next."""


class SegmentPool(Protocol):
    """Those who draw and encode the segments of an MP4: threads here, or a cluster's workers."""

    @property
    def width(self) -> int:
        """How many segments it works on at once."""

    def start(self, segment: Segment, store: DiskCache) -> Callable[[], bytes]:
        """Gives a function that waits for the encoded segment, which by then is in the store too."""


class Keys(NamedTuple):
    """`film` covers all that a film depends on, and `scenes` all that a Passage's own key leaves out.

    Neither covers the job's settings, or gaffe itself. `can_keep` says whether they may be stored by now.
    """

    film: str
    scenes: str
    can_keep: Callable[[], bool]


@dataclass(frozen=True)
class Job:
    """The `frames` of a reel, numbered from 1. Frame n shows the time `start` + (n - 1) / `fps`.

    `motion_blur` sub-frames, spread over the first half of each frame's time, are averaged.
    `jobs` threads draw, by default one for each usable core. `crf` and `preset` are x264's.
    `passages` gives the reel's scenes and shots up to a time. With `keys`, what is unchanged is not posed.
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
    cache: bool = True
    pool: SegmentPool | None = None
    passages: Callable[[Fraction], Iterable[Passage]] = lambda until: [Passage(Fraction(0), None)]
    keys: Callable[[], Keys] | None = None
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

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
