"""A sprite's cels: what each is called, where it lies and how long it shows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from gaffe._base.bitmap import Bitmap
from gaffe._base.geometry import Pair
from gaffe._base.times import When
from gaffe._media.image.bitmaps import inked_box
from gaffe._media.image.layer_names import draws_nothing
from gaffe._media.image.pictures import BitmapPicture, Picture

USUAL_RATE = Fraction(12)


class Cel(NamedTuple):
    """`name` is a file's stem, a part's name or a library's id."""

    picture: Picture
    name: str
    corner: Pair | None = None  # of a part: where its top left lies in its file
    pivot: Pair | None = None  # from its top left
    length: When | None = None  # of a frame of a sequence
    sound: Path | None = None
    blend: str = "normal"  # of a part: how it meets what lies under it, as `part_blend` names that


class CelTiming(NamedTuple):
    """In seconds from the start: when each cel comes up, when all is over, and when each sound starts."""

    starts: tuple[Fraction, ...]
    length: Fraction
    sounds: tuple[tuple[Fraction, Path], ...]


@dataclass(frozen=True, eq=False)
class Cels:
    """At least one. A sequence has one for each of its frames.

    If they are cut out of photos, `figure_box` is the corner and size of the box around their figures.
    """

    each: tuple[Cel, ...]
    figure_box: tuple[Pair, Pair] | None = None

    def __len__(self) -> int:
        return len(self.each)

    @property
    def pictures(self) -> tuple[Picture, ...]:
        return tuple(cel.picture for cel in self.each)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(cel.name for cel in self.each)

    @cached_property
    def drawn_box(self) -> tuple[Pair, Pair] | None:
        """The corner and size of the box around them in their file; None unless they are placed as parts."""
        if all(cel.corner is None for cel in self.each) or any(cel.pivot is not None for cel in self.each):
            return None
        return box_around((cel.corner or 0j, cel.picture.size) for cel in self.each)

    def timing(self, fps: Fraction, rate: Fraction | None = None) -> CelTiming:
        """With a `rate`, in cels a second, all show equally long, whatever their own lengths."""
        lengths = (
            cel.length.seconds(fps) if cel.length and not rate else 1 / (rate or USUAL_RATE)
            for cel in self.each
        )
        *starts, length = accumulate(lengths, initial=Fraction(0))
        sounds = tuple((start, cel.sound) for start, cel in zip(starts, self.each, strict=True) if cel.sound)
        return CelTiming(tuple(starts), length, sounds)


def cropped_cel(layer: Bitmap, corner: Pair, part: str, file: str) -> Cel:
    """A layer that lies at `corner`, cut down to its ink."""
    if (box := inked_box(layer)) is None:
        raise draws_nothing(part, file)
    left, top, right, bottom = box
    picture = BitmapPicture(Bitmap(layer.pixels[top:bottom, left:right].copy()))
    return Cel(picture, part.rpartition("/")[2], corner + complex(left, top))


def box_around(boxes: Iterable[tuple[Pair, Pair]]) -> tuple[Pair, Pair]:
    """Each box is a corner and a size."""
    corners = [point for corner, size in boxes for point in (corner, corner + size)]
    across, down = [point.real for point in corners], [point.imag for point in corners]
    low = complex(min(across), min(down))
    return low, complex(max(across), max(down)) - low
