"""What has been done to the scenery: the pose of its regions, and the marks upon it."""

from __future__ import annotations

import cmath
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gaffe._base.color import Color
from gaffe._base.geometry import Matrix, Pair
from gaffe._base.regions import Point, Region

if TYPE_CHECKING:
    from gaffe._media.image.pictures import Picture

Places = dict[Point, Pair]
# Where an amount takes some of a region's points.
Gesture = Callable[[Region, Any, Places], Places]
WORDS = ("background", "morph", "border")


def shift(region: Region, by: Pair, places: Places) -> Places:
    return {point: places.get(point, point.at) + by for point in region.points}


def pull(region: Region, by: Pair, places: Places) -> Places:
    return {point: places.get(point, point.at) + by for point in _free_points(region)}


def turn(region: Region, angle: float, places: Places) -> Places:
    hinge, rotor = places.get(region.points[0], region.points[0].at), cmath.rect(1, angle)
    return {point: hinge + (places.get(point, point.at) - hinge) * rotor for point in _free_points(region)}


def _free_points(region: Region) -> list[Point]:
    return [point for point in region.points if point not in (region.points[0], region.points[-1])]


@dataclass(frozen=True)
class RegionMark:
    """A paint on a region, in the shape that it had then. A fade's `word` is its colour or picture."""

    region: Region
    word: str | Color | Picture
    shape: tuple[Pair, ...]
    opacity: float = 1.0


@dataclass(frozen=True)
class Blit:
    picture: Picture
    origin: Pair
    at: Pair
    z_order: float
    returns: bool

    def gives_way_to(self, picture: Picture, origin: Pair) -> bool:
        places = (self.at, self.origin) if self.returns else (self.at,)
        return picture is self.picture and any(abs(place - origin) < 1e-6 for place in places)


class SceneryEdits:
    """A `key` tells one operation from another: running it again replaces what it did before."""

    def __init__(self) -> None:
        self.marks: dict[tuple[Region, object], RegionMark] = {}
        self.blits: dict[Hashable, Blit] = {}
        self.camera: tuple[Pair, Pair] = (0j, 1 + 1j)
        self._turn_of: dict[Hashable, int] = {}
        self._gestures: list[tuple[Gesture, Region, Any]] = []
        self._returning: set[int] = set()
        # The places after each gesture so far, so that a change redoes only the gestures from there on.
        self._after: list[Places] = [{}]

    def pose(
        self, key: Hashable, gesture: Gesture, region: Region, amount: Any, returns: bool = False
    ) -> None:
        """With `returns`, it goes back to rest once a frame has shown it."""
        index = self._turn_of.setdefault(key, len(self._gestures))
        self._gestures[index : index + 1] = [(gesture, region, amount)]
        del self._after[index + 1 :]
        (self._returning.add if returns else self._returning.discard)(index)

    def frame_from_world(self, frame_size: tuple[int, int]) -> Matrix:
        """Stretches the camera's rectangle over a frame."""
        (corner, size), (width, height) = self.camera, frame_size
        return Matrix.placing(0j, complex(width / size.real, height / size.imag)) @ Matrix.placing(-corner)

    def frame_shown(self) -> None:
        for index in self._returning:
            self._gestures[index] = (*self._gestures[index][:2], 0)
            del self._after[index + 1 :]
        self._returning.clear()

    def shape(self, region: Region) -> tuple[Pair, ...]:
        for gesture, moved, amount in self._gestures[len(self._after) - 1 :]:
            places = self._after[-1]
            self._after.append(places | gesture(moved, amount, places) if amount else places)
        return tuple(self._after[-1].get(point, point.at) for point in region.points)

    def paint(self, region: Region, words: Iterable[str | Color | Picture], opacity: float = 1.0) -> None:
        for word in words:
            self.marks.pop((region, word), None)
            self.marks[region, word] = RegionMark(region, word, self.shape(region), opacity)

    def blit(self, key: Hashable, blit: Blit) -> None:
        self.blits = {
            other: mark
            for other, mark in self.blits.items()
            if other != key and not mark.gives_way_to(blit.picture, blit.origin)
        } | {key: blit}
