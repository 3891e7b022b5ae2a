"""What kind of output a path asks for. Nothing here loads a codec."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gaffe._base.diagnostics import WrongCall, listing

PRESETS = (
    "ultrafast",
    "superfast",
    "veryfast",
    "faster",
    "fast",
    "medium",
    "slow",
    "slower",
    "veryslow",
    "placebo",
)
_PICTURE_ENDINGS = (".png", ".jpg", ".jpeg", ".ppm")
MOVIE_ENDINGS = (".mp4", ".webm", ".mov")
_LOOP_ENDINGS = (".gif", ".webp", ".apng")
_LOTTIE_ENDINGS = (".json", ".lottie")
_CLEAR_ENDINGS = (".webm", ".mov", *_LOOP_ENDINGS, *_LOTTIE_ENDINGS, ".png")
_ENDINGS = (*MOVIE_ENDINGS, *_LOOP_ENDINGS, *_LOTTIE_ENDINGS, *_PICTURE_ENDINGS)
_NUMBER = r"%(0[0-9]{1,3}|)d"


@dataclass(frozen=True)
class Movie:
    path: Path


@dataclass(frozen=True)
class Loop:
    """A GIF, WebP or APNG."""

    path: Path


class Marker(NamedTuple):
    """A scene or a state. Its frames are counted from 0, at the first that the output holds."""

    name: str
    frames: range


@dataclass(frozen=True)
class Lottie:
    """As JSON, or as a dotLottie archive."""

    path: Path
    markers: tuple[Marker, ...] = ()


@dataclass(frozen=True)
class Atlas:
    """With no `markers`, its frames are one animation. `anchor` is in shares of a frame's sides."""

    path: Path
    markers: tuple[Marker, ...] = ()
    anchor: complex | None = None

    @property
    def json_path(self) -> Path:
        return self.path.with_suffix(".json")


@dataclass(frozen=True)
class Still:
    path: Path


@dataclass(frozen=True)
class Sequence:
    """One picture a frame, named `before`, its number in at least `digits` digits, and `after`."""

    folder: Path
    before: str
    digits: int
    after: str

    def path(self, number: int) -> Path:
        return self.folder / f"{self.before}{str(number).zfill(self.digits)}{self.after}"

    def number_in(self, name: str) -> int | None:
        """Of the frame that a file of this name would pass for."""
        digits = name.removeprefix(self.before).removesuffix(self.after)
        is_frame = name == self.before + digits + self.after and digits.isascii() and digits.isdigit()
        return int(digits) if is_frame and len(digits) >= self.digits else None


Target = Movie | Loop | Lottie | Atlas | Still | Sequence


def parse_target(path: str | Path) -> Target:
    """Goes by the ending. One `%d` or `%04d` in a picture's name makes a sequence; all else is literal."""
    path = Path(path)
    if "\0" in str(path):
        raise WrongCall("the output is not a file name", "give a name such as `film.mp4`")
    ending = path.suffix.lower()
    if ending in MOVIE_ENDINGS:
        return Movie(path)
    if ending in _LOOP_ENDINGS:
        return Loop(path)
    if ending in _LOTTIE_ENDINGS:
        return Lottie(path)
    if ending not in _PICTURE_ENDINGS:
        cause = f"gaffe does not write `{path.suffix}` files" if ending else "its name has no ending"
        raise WrongCall(
            f"cannot write `{path}`: {cause}",
            f"end the name in {listing(_ENDINGS)}",
            "for one picture a frame, write a name such as `frames/f%04d.png`",
        )
    match re.split(_NUMBER, path.name):
        case [before, digits, after]:
            return Sequence(path.parent, before, int(digits or 1), after)
    return Still(path)


def sheet_ending(path: Path) -> str:
    """As `ending_of`. Refuses any but a picture's."""
    if (ending := path.suffix.lower()) not in _PICTURE_ENDINGS:
        hint = f"end the name in {listing(_PICTURE_ENDINGS)}"
        raise WrongCall(f"cannot write `{path}`: a sheet is one picture", hint)
    return ending


def ending_of(target: Target) -> str:
    """In lower case, with its dot."""
    return (target.path(1) if isinstance(target, Sequence) else target.path).suffix.lower()


def paths_of(target: Target, frames: range) -> Iterable[Path]:
    """Every file that holds a part of these frames."""
    if isinstance(target, Sequence):
        return map(target.path, frames)
    return [target.path, target.json_path] if isinstance(target, Atlas) else [target.path]


def key_of(target: Target) -> Path:
    """The path that stands for all of its files."""
    if isinstance(target, Sequence):
        return target.folder / f"{target.before}%0{target.digits}d{target.after}"
    return target.path


def captions_path(target: Target) -> Path:
    """`film.srt` for `film.mp4`, and `take.srt` for `take-%04d.png`."""
    if not isinstance(target, Sequence):
        return target.path.with_suffix(".srt")
    stem = (target.before + target.after.rpartition(".")[0]).strip("-_. ")
    return target.folder / f"{stem or 'captions'}.srt"


def check_transparent(target: Target) -> None:
    """Refuses a format that cannot hold a clear ground."""
    ending = ending_of(target)
    if ending not in _CLEAR_ENDINGS:
        raise WrongCall(
            f"a `{ending}` file cannot be transparent",
            f"write a {listing(_CLEAR_ENDINGS)}, or a sequence such as `frames/f%04d.png`",
        )
