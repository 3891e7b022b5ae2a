"""What a picture's name means: a file, a part of a layered file, or an entry of a cel library."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, Warn
from gaffe._base.times import When
from gaffe._media.image import opening
from gaffe._media.image.animations import may_be_animation, read_animation
from gaffe._media.image.cels import Cel
from gaffe._media.image.opening import PHOTOSHOP_SIGNATURE, ZIP_SIGNATURE
from gaffe._media.image.pictures import BitmapPicture
from gaffe._media.image.stills import Stills
from gaffe._media.xml_tree import XML_SIGNATURE, may_be_svg

if TYPE_CHECKING:
    from gaffe._media.cel_library import CelLibrary

_LONGEST_PATH = 4096
_LIKELY_FILE = re.compile(r".*?\.\w+(?=#)", re.DOTALL)
_SVG_ROOT = re.compile(rb"(?:[^<]++|<!--.*?(?:-->|\Z)|<[?!])*+<(?:[\w.-]+:)?svg\b", re.DOTALL)


class _Layered(Protocol):
    def part(self, name: str) -> Cel: ...


class Art:
    """The pictures of one script. One file is read once, and is one picture, however it is spelled."""

    def __init__(self, files: Files) -> None:
        self._files, self._stills = files, Stills(files)
        self._libraries: dict[Path, CelLibrary | None] = {}
        self._animations: dict[Path, tuple[Cel, ...]] = {}
        self._layered: dict[Path, _Layered] = {}
        self._cels: dict[tuple[Path, str | None], Cel] = {}

    def cels(self, name: str, folder: Path, warn: Warn) -> tuple[Cel, ...]:
        """A `*` in the file's name takes in all the files that fit, and an animation gives all its frames."""
        likely = _LIKELY_FILE.match(name)
        pattern, part = (likely[0], name[likely.end() + 1 :]) if likely else (name, None)
        if "*" in pattern:
            paths = self._files.matching(pattern, folder, warn)
        else:
            path, part = self._find(name, folder, warn)
            paths = [path]
        return tuple(
            cel
            for path in paths
            for cel in (part is None and self._animation(path, warn)) or self._entry(path, part, warn)
        )

    def named(self, name: str, folder: Path, warn: Warn) -> tuple[Cel, ...]:
        """One cel, unless the name is that of a sequence or a whole library."""
        return self._entry(*self._find(name, folder, warn), warn)

    def _find(self, name: str, folder: Path, warn: Warn) -> tuple[Path, str | None]:
        """Both a file's name and a part's may have a `#`, so the longest name that is a file wins."""
        marks = [mark.start() for mark in re.finditer("#", name[:_LONGEST_PATH])]
        for end in [len(name), *reversed(marks)] if marks else ():
            with suppress(Fault):
                if (path := self._files.find(name[:end], folder, warn)).is_file():
                    return path, name[end + 1 :] if end < len(name) else None
        likely = _LIKELY_FILE.match(name)
        return self._files.find(likely[0] if likely else name, folder, warn), None

    def _entry(self, path: Path, part: str | None, warn: Warn) -> tuple[Cel, ...]:
        if (key := path.resolve()) not in self._libraries:
            self._libraries[key] = self._library(path, warn)
        library = self._libraries[key]
        if library is not None and ((part and part in library) or not _SVG_ROOT.match(self._xml(path))):
            return library.cels(part)
        return (self._cel(path, part, warn),)

    def _animation(self, path: Path, warn: Warn) -> tuple[Cel, ...]:
        if (key := path.resolve()) not in self._animations:
            may_move = may_be_animation(self._files.read_bytes(path, 16))
            frames = read_animation(self._files.read_bytes(path), str(path), warn) if may_move else []
            has_alpha = not all(frame.bitmap.is_opaque for frame in frames)
            self._animations[key] = tuple(
                Cel(BitmapPicture(bitmap, has_alpha), path.stem, length=When(seconds))
                for bitmap, seconds in frames
            )
        return self._animations[key]

    def _xml(self, path: Path) -> bytes:
        """Enough to tell the kind of file by, also in UTF-16; nothing if it is not XML."""
        if not XML_SIGNATURE.match(self._files.read_bytes(path, 4096)):
            return b""
        # Only an SVG may be larger than a library.
        start = self._files.read_bytes(path, limits.TEXT_BYTES).replace(b"\0", b"")
        return self._files.read_bytes(path).replace(b"\0", b"") if _SVG_ROOT.match(start) else start

    def _library(self, path: Path, warn: Warn) -> CelLibrary | None:
        if not (text := self._xml(path)):
            return None
        from gaffe._media.cel_library import FAMILY, CelLibrary

        is_plain_svg = _SVG_ROOT.match(text) and FAMILY.encode() not in text
        return None if is_plain_svg else CelLibrary(path, self._files, warn, self._locate)

    def _locate(self, name: str, folder: Path, warn: Warn) -> Callable[[], Cel]:
        """What a library names is never a library, so none can hold itself."""
        return partial(self._cel, *self._find(name, folder, warn), warn)

    def _cel(self, path: Path, part: str | None, warn: Warn) -> Cel:
        file = path.resolve()
        if (file, part) not in self._cels:
            if part is None:
                self._cels[file, part] = Cel(opening.load(path, self._files, warn, self._stills), path.stem)
            else:
                if file not in self._layered:
                    self._layered[file] = self._open_layers(path, warn)
                self._cels[file, part] = self._layered[file].part(part)
        return self._cels[file, part]

    def _open_layers(self, path: Path, warn: Warn) -> _Layered:
        data = self._files.read_bytes(path)
        if may_be_svg(data):
            from gaffe._media.svg.parts import SvgParts

            return SvgParts(data, path, self._files, warn)
        if data.startswith((ZIP_SIGNATURE, PHOTOSHOP_SIGNATURE)):
            return opening.open_layered_bitmap(data, str(path), warn)
        opening.load(path, self._files, warn)  # If it is no picture at all, that is the better message.
        raise Fault(f"`{path}` has no parts", "leave out the `#`, or save it as SVG, ORA, KRA or PSD")
