"""Sprites: pictures, lists of cels and sheets; and playing their cels."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Outline, Pair
from gaffe._library import eases, sorts
from gaffe._library.parts import Cropped, Part, Stamp, is_vector, level_of, stamp
from gaffe._library.placement import box_of, placed_kind
from gaffe._library.scenery import load_picture
from gaffe._library.timing import LASTING
from gaffe._media import pictures
from gaffe._media.pictures import Picture
from gaffe._score import types
from gaffe._score.declarations import Operation, Pace, Parameter
from gaffe._score.protocols import Cue, Ease, Given, Pose, Sight, View
from gaffe._score.types import Sort


def _prepare(given: Given) -> tuple[Picture, ...]:
    def load(names: str | tuple[str, ...], folder: Path) -> tuple[Picture, ...]:
        key = ("cels", names, folder, given["clear"], given["grid"])
        return given.once(
            key, lambda: _load_cels(given, (names,) if isinstance(names, str) else names, folder)
        )

    cels = given.open("picture", load)
    if given["cel"] is not None and not 0 <= given["cel"] < len(cels):
        hint = f"its cels are 0 to {len(cels) - 1}"
        raise Fault(f"this sprite has no cel {given['cel']:g}", hint, span=given.where("cel"))
    return cels


def _load_cels(given: Given, names: tuple[str, ...], folder: Path) -> tuple[Picture, ...]:
    if not names:
        raise Fault("this list names no picture", 'list the cels: ["a.png", "b.png"]')
    clear = None
    if given["clear"] is not None:
        red, green, blue = (round(255 * part) for part in given["clear"][:3])
        clear = red, green, blue
    cels: list[Picture] = []
    for name in names:
        if "*" in name:
            paths = given.files.matching(name, folder, given.warn)
            cels += [load_picture(given, path.name, path.parent, clear) for path in paths]
        else:
            cels.append(load_picture(given, name, folder, clear))
    if given["grid"] is not None:
        cels = [cel for sheet in cels for cel in pictures.cut_grid(sheet, *given["grid"])]
    return tuple(cels)


def _grid(pair: Pair) -> tuple[int, int]:
    return sorts.whole_number(pair.real, 1, 1024), sorts.whole_number(pair.imag, 1, 1024)


def _cel(view: View) -> Picture:
    cels: tuple[Picture, ...] = view.node.prepared
    number: int = math.floor(view["cel"] + 1e-9)
    return cels[number % len(cels)]


def _look(view: View, sight: Sight) -> tuple[Part, ...]:
    picture, size, fit, tile = _cel(view), box_of(view["size"])[1], view["fit"], view["tile"]
    across, down = size.real / picture.size.real, size.imag / picture.size.imag
    if not across or not down:
        return ()
    if fit != "stretch":
        across = down = (min if fit == "contain" else max)(across, down)
    spare = size - complex(across * picture.size.real, down * picture.size.imag)
    art_from_picture = Matrix.placing(spare / 2, complex(across, down))
    if tile != "none":
        bitmap = picture.bitmap(level_of(sight.scale * max(across, down)))
        picture_from_bitmap = Matrix.placing(
            0j, complex(picture.size.real / bitmap.width, picture.size.imag / bitmap.height)
        )
        art_from_bitmap = art_from_picture @ picture_from_bitmap
        return (
            Stamp(bitmap, art_from_bitmap, view["pixelated"], tile != "y", tile != "x", is_vector(picture)),
        )
    part = stamp(picture, art_from_picture, sight)
    part = replace(part, pixelated=True) if view["pixelated"] else part
    return (Cropped(part, Outline.box(0j, size)) if min(spare.real, spare.imag) < -1e-6 else part,)


SPRITE = placed_kind(
    Parameter(
        "picture",
        Sort("a file name or a list of them", (types.STRING, types.list_of(types.STRING))),
        meaning='a bitmap or an SVG; a list, or a name like `"walk*.png"`, makes cels',
        constant=True,
    ),
    Parameter("size", sorts.EXTENT, None, "its box; by default, the picture's"),
    Parameter("fit", sorts.one_of("stretch", "contain", "cover"), "stretch", "how the picture fills its box"),
    Parameter(
        "grid",
        Sort("a pair", (types.PAIR,), _grid),
        None,
        "cuts a sheet into (columns, rows) of cels",
        constant=True,
    ),
    Parameter("clear", sorts.COLOR, None, "a colour of the picture that is to be clear", constant=True),
    Parameter("tile", sorts.one_of("none", "x", "y", "both"), "none", "repeats it without end"),
    Parameter("pixelated", sorts.TRUTH, False, "keeps pixels square and hard"),
    Parameter("cel", sorts.NUMBER, 0.0, "which cel shows, from 0; rounded down, and it wraps round"),
    name="sprite",
    summary="A picture. An SVG stays sharp at any zoom.",
    example='sprite star("star.png", at: (160, 90), scale: 2);',
    prepare=_prepare,
    box=lambda view: box_of(view["size"]),
    look=_look,
    derived={"size": lambda view: _cel(view).size},
)


@dataclass(frozen=True)
class _Flip:
    cels: int
    ease: Ease

    def at(self, progress: float, pose: Pose) -> float:
        return float(min(self.cels - 1, max(0, math.floor(self.ease(progress) * self.cels + 1e-9))))


def _flipbook_length(given: Given) -> Fraction:
    sprite = given["target"]
    if sprite.kind is not SPRITE:
        raise Fault(
            f"`{sprite}` is not a sprite, so it has no cels", "name a sprite", span=given.where("target")
        )
    return Fraction(len(given.prepared(sprite)) / Fraction(given["rate"]))


def _start_flipbook(cue: Cue) -> None:
    cue.drive(cue["target"], "cel", _Flip(len(cue["target"].prepared), cue["ease"] or eases.linear))


FLIPBOOK = Operation(
    name="flipbook",
    summary="Plays a sprite's cels once. It takes no ease from its compound.",
    example="flipbook(twinkle, rate: 4);",
    parameters=(
        Parameter("target", sorts.NODE, constant=True),
        Parameter("rate", sorts.RATE, 12, "cels a second", constant=True),
        *LASTING,
    ),
    prepare=_flipbook_length,
    pace=Pace.OWN,
    length=lambda length: length,
    start=_start_flipbook,
)
BUILTINS = (SPRITE, FLIPBOOK)
