"""Opens a picture file of any kind, by its content."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from gaffe._base import extras
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, Warn
from gaffe._media.image.pictures import BitmapPicture, Picture
from gaffe._media.image.stills import Stills
from gaffe._media.xml_tree import may_be_svg

if TYPE_CHECKING:
    from gaffe._media.image.layered.photoshop import Photoshop
    from gaffe._media.image.layered.stack import LayerStack

ZIP_SIGNATURE, PHOTOSHOP_SIGNATURE = b"PK\3\4", b"8BPS"


def load(path: Path, files: Files, warn: Warn, stills: Stills | None = None) -> Picture:
    """Reads a bitmap, an SVG, or a layered file as its flattened whole. Each is known by its content."""
    data = files.read_bytes(path)
    if may_be_svg(data):
        from gaffe._media.svg.picture import load_svg

        return load_svg(data, path, files, warn)
    if data.startswith((ZIP_SIGNATURE, PHOTOSHOP_SIGNATURE)):
        return BitmapPicture(open_layered_bitmap(data, str(path), warn).whole())
    return BitmapPicture(*(stills or Stills(files)).open(data, path, warn))


def open_layered_bitmap(data: bytes, name: str, warn: Warn) -> LayerStack | Photoshop:
    if data.startswith(ZIP_SIGNATURE):
        from gaffe._media.image.layered import archive, krita, openraster

        zipped = archive.Archive(data, name)
        if openraster.INDEX in zipped.members:
            return openraster.read_openraster(zipped, warn)
        if krita.INDEX in zipped.members:
            return krita.read_krita(zipped, warn)
        raise Fault(f"`{name}` is a zip archive, but not OpenRaster or Krita", "export it as `.ora`")
    extras.require("psd", f"reading the Photoshop file `{name}`")
    from gaffe._media.image.layered.photoshop import Photoshop

    return Photoshop(data, name, warn)
