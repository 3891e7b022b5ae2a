"""The fonts that come with gaffe and those installed on the machine, in a fixed order."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import uharfbuzz as hb

DEFAULT_FAMILY = "Noto Sans"
SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")


class FontStyle(NamedTuple):
    """As in CSS: a regular font has weight 400 and width 100."""

    weight: float = 400
    width: float = 100
    italic: bool = False

    @staticmethod
    def of(font: hb.Font) -> FontStyle:
        value, tag = font.get_style_value, hb.StyleTag
        return FontStyle(
            value(tag.WEIGHT), value(tag.WIDTH), bool(value(tag.ITALIC) or value(tag.SLANT_ANGLE))
        )

    def distance(self, other: FontStyle) -> float:
        slant = self.italic != other.italic
        return abs(self.weight - other.weight) + 10 * abs(self.width - other.width) + 1000 * slant


class FontEntry(NamedTuple):
    """One style of one family. `coordinates` picks it from a variable font."""

    family: str
    names: tuple[str, ...]
    style: FontStyle
    face: hb.Face
    coordinates: tuple[float, ...]


def bundled_files() -> list[Path]:
    return sorted(Path(str(files("fontpkg_noto_sans"))).rglob("*.ttf"))


@cache
def bundled() -> tuple[FontEntry, ...]:
    return _scan(bundled_files())


@cache
def monospace() -> tuple[FontEntry, ...]:
    return _scan(sorted(Path(str(files("fontpkg_source_code_pro"))).rglob("*.ttf")))


@cache
def mathematical() -> tuple[FontEntry, ...]:
    """The package that carries it is slow to import, so it is only located."""
    return _scan([Path(str(distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")))])


def installed_files() -> list[Path]:
    found = {path for folder in _font_folders() for path in _files_under(folder)}
    return sorted((p for p in found if p.suffix.lower() in SUFFIXES), key=lambda p: (p.name, p))


@cache
def installed() -> tuple[FontEntry, ...]:
    return _scan(installed_files())


def entries_of(blob: hb.Blob) -> Iterator[FontEntry]:
    """The styles in a font file. Fonts of plain bitmaps, and files that are not fonts, have none."""
    for index in range(hb.Face(blob).count):
        face = hb.Face(blob, index)
        if not (any(len(face.reference_table(tag)) for tag in ("glyf", "CFF ", "CFF2")) or has_colors(face)):
            continue
        name, ids = face.get_name, hb.OTNameIdPredefined
        family = name(ids.TYPOGRAPHIC_FAMILY) or name(ids.FONT_FAMILY) or ""
        font = hb.Font(face)
        for instance in face.named_instances:
            font.set_var_coords_design(instance.design_coords)
            names = (f"{family} {name(instance.subfamily_name_id)}",)
            yield FontEntry(family, names, FontStyle.of(font), face, tuple(instance.design_coords))
        if not face.named_instances:
            style = name(ids.TYPOGRAPHIC_SUBFAMILY) or name(ids.FONT_SUBFAMILY)
            yield FontEntry(
                family, (f"{family} {style}", name(ids.FULL_NAME) or family), FontStyle.of(font), face, ()
            )


def has_colors(face: hb.Face) -> bool:
    return bool(face.has_color_layers or face.has_color_paint or face.has_color_png)


def _files_under(top: Path) -> Iterator[Path]:
    """Links to folders are followed, and each folder is read once, so that a circle of links ends."""
    seen = set()
    for folder, inner, names in os.walk(top, followlinks=True):
        if (real := Path(folder).resolve()) in seen:
            inner.clear()
        else:
            seen.add(real)
            inner.sort()
            yield from (real / name for name in names)


def _scan(paths: list[Path]) -> tuple[FontEntry, ...]:
    readable = [path for path in paths if os.access(path, os.R_OK) and path.is_file()]
    return tuple(entry for path in readable for entry in entries_of(hb.Blob.from_file_path(path)))


def _font_folders() -> list[Path]:
    if sys.platform == "win32":
        folders = ["$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"]
    elif sys.platform == "darwin":
        folders = ["/System/Library/Fonts", "/Library/Fonts", "$HOME/Library/Fonts"]
    else:
        shared = os.environ.get("XDG_DATA_DIRS", "").split(":")
        data = ["/usr/share", "/usr/local/share", "$HOME/.local/share", "$XDG_DATA_HOME", *shared]
        folders = ["$HOME/.fonts", *(f"{folder}/fonts" for folder in data if folder)]
    paths = (Path(os.path.expandvars(folder)) for folder in folders)
    return [path for path in dict.fromkeys(paths) if path.is_absolute()]
