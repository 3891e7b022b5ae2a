"""Pictures for the page: frames of the film, and the art that is being rigged."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction

from gaffe._base import limits
from gaffe._base.bitmap import Pixels
from gaffe._base.geometry import Matrix, Pair
from gaffe._base.times import frame_count
from gaffe._counted.reel import CountedReel
from gaffe._display.items import DisplayList
from gaffe._display.reel import Lens
from gaffe._driver.production import Production
from gaffe._library.regions.edits import SceneryEdits
from gaffe._media.image.pictures import Picture
from gaffe._model.camera import frame_from_plane
from gaffe._model.parts import is_vector, picture_part, viewport_of
from gaffe._raster import draw, unpremultiply
from gaffe._render.onion import clean_plate, overlay
from gaffe._score.protocols import Pose
from gaffe._studio.fields import Fields
from gaffe._studio.places import Json
from gaffe._studio.puppets import PuppetRig

# A film with no length of its own, such as a game, gets this much of a time line.
_OPEN_SECONDS = Fraction(10)
_GHOST_FRAMES = (-6, -3, 3, 6)
_TALLEST = 2160
_ART_SIDE = 1600
_BENT_SIDE = 1280
# Room for limbs that swing out of the picture, as a share of its longer side.
_BENT_MARGIN = 0.3


@dataclass(frozen=True)
class PictureAnswer:
    """Straight RGBA, what the page should know about it, and any sound that goes with it."""

    pixels: Pixels
    facts: Json = field(default_factory=dict)
    sound: bytes = b""


class Preview:
    """Draws the frames of one compile at the page's size. Frames are numbered from 1."""

    def __init__(self, production: Production) -> None:
        self.production, self.score, self.reel = production, production.score, production.reel
        self.duration = self.reel.duration or _OPEN_SECONDS
        self.frames = max(1, frame_count(self.duration, self.score.fps))

    def time(self, number: int) -> Fraction:
        return (number - 1) / self.score.fps

    def lens(self, height: int) -> Lens:
        own_width, own_height = self.score.size
        scale = min(height / own_height, limits.FRAME_SIDE / own_width)
        return Lens((max(1, round(own_width * scale)), max(1, round(own_height * scale))))

    def asked_number(self, fields: Fields, name: str = "frame") -> int:
        """The frame that a field names, or the last: the page may not know that the film is shorter now."""
        return min(fields.whole(name, 1), self.frames)

    def asked_frame(self, fields: Fields) -> tuple[int, Lens]:
        return self.asked_number(fields), self.lens(asked_height(fields))

    def frame(self, number: int, lens: Lens, onion: bool) -> PictureAnswer:
        ghosts = [near for step in _GHOST_FRAMES if onion and 1 <= (near := number + step) <= self.frames]
        drawn: dict[int, Pixels] = {}
        for each in sorted([number, *ghosts]):
            drawn[each] = draw(self.reel.display_list(self.time(each), lens))
            if each == number:
                facts = camera_facts(self.frame_from_world(number, lens))
        pixels = drawn[number]
        if ghosts:
            order = [*sorted(ghosts, key=lambda each: -abs(each - number)), number]
            pixels = overlay(clean_plate(list(drawn.values())), map(drawn.__getitem__, order), len(order))
        return PictureAnswer(unpremultiply(pixels), facts)

    def frame_from_world(self, number: int, lens: Lens) -> Matrix:
        """The camera's matrix. It leads into the script's own frame pixels, whatever the lens."""
        if isinstance(self.reel, CountedReel):
            return self.easel(number, lens).frame_from_world(self.score.size)
        with self.posed(number, lens) as pose:
            return frame_from_plane(pose)

    def easel(self, number: int, lens: Lens) -> SceneryEdits:
        """The state of a counted script at this frame."""
        assert isinstance(self.reel, CountedReel)
        self.reel.display_list(self.time(number), lens)
        return self.reel.edits

    @contextmanager
    def posed(self, number: int, lens: Lens) -> Iterator[Pose]:
        """The pose of a timed script at this frame. With the lens that drew it, nothing is run again."""
        assert not isinstance(self.reel, CountedReel)
        with self.reel.posed_at(self.time(number), lens) as (_, pose):
            yield pose


def asked_height(fields: Fields) -> int:
    return fields.whole("height", 1, _TALLEST)


def camera_facts(frame_from_world: Matrix) -> Json:
    return {"worldFromFrame": list(frame_from_world.inverse()) if frame_from_world.determinant else None}


def draw_art(picture: Picture) -> PictureAnswer:
    """Draws a picture alone. A small bitmap keeps its own pixels, so that a point can be put on one."""
    scale = _ART_SIDE / max(picture.size.real, picture.size.imag)
    size, placing = _framing(picture.size, scale if is_vector(picture) else min(1.0, scale), 0)
    item = picture_part(picture, Matrix(), viewport_of(placing, size)).item(placing)
    return _shown(DisplayList(size, items=(item,)), placing)


def draw_bent(rig: PuppetRig, angles: list[float]) -> PictureAnswer:
    low, high = rig.box
    side = max((high - low).real, (high - low).imag)
    size, placing = _framing(high - low, _BENT_SIDE / (side * (1 + 2 * _BENT_MARGIN)), side * _BENT_MARGIN)
    placing @= Matrix.placing(-low)
    return _shown(DisplayList(size, items=(rig.bent(angles, placing),)), placing)


def _framing(size: Pair, scale: float, margin: float) -> tuple[tuple[int, int], Matrix]:
    width, height = (max(1, round((side + 2 * margin) * scale)) for side in (size.real, size.imag))
    return (width, height), Matrix.placing(margin * scale * (1 + 1j), scale * (1 + 1j))


def _shown(display_list: DisplayList, frame_from_art: Matrix) -> PictureAnswer:
    scale, corner = frame_from_art.xx, frame_from_art.inverse().apply(0j)
    box = [corner.real, corner.imag, display_list.size[0] / scale, display_list.size[1] / scale]
    return PictureAnswer(unpremultiply(draw(display_list)), {"box": box})
