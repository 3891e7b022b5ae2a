"""The pictures that lie beside a screenplay, by the names of the characters and places that they show."""

from __future__ import annotations

import unicodedata
from pathlib import Path

from gaffe._base.diagnostics import Fault
from gaffe._base.files import matching_names
from gaffe._starter.screenplays.fountain import folded

_ENDINGS = ".png .jpg .jpeg .svg .webp .gif .bmp .ppm .tif .tiff .avif .heic .heif .psd .ora .kra"


class Pictures:
    def __init__(self, folder: Path) -> None:
        self.by_name: dict[str, list[Path]] = {}
        for path in (folder / name for name in matching_names(folder, "*")):
            if path.suffix.lower() in _ENDINGS.split() and folded(path.stem):
                self.by_name.setdefault(folded(path.stem), []).append(path)

    def find(self, name: str) -> Path | None:
        """Letter case, accents, spaces and punctuation count only where several pictures would fit."""
        found, exact = self.by_name.get(folded(name), []), unicodedata.normalize("NFC", name.casefold())
        found = [
            each for each in found if unicodedata.normalize("NFC", each.stem.casefold()) == exact
        ] or found
        if len(found) > 1:
            raise Fault(
                f"`{name}` could be `{found[0].name}` or `{found[1].name}`", "rename or move one of them"
            )
        return found[0] if found else None
