"""Bitmap files, known by their content, to upright premultiplied sRGB."""

from __future__ import annotations

import re
import struct
import sys
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Warn
from gaffe._media.image import color_spaces, pillow, png
from gaffe._media.image.color_spaces import ColorSpace, DeepSamples
from gaffe._media.image.errors import cut_short
from gaffe._media.image.pillow import PillowFile

_TAGS = ExifTags.Base
_PIXELS_AT_ONCE = 1 << 17
_AVIF_CODE_POINTS = re.compile(rb"\0\0\0\x13colrnclx\0(.)\0(.)", re.DOTALL)
# Pillow keeps the high bytes of 16-bit colour. Unpacked in the other byte order, the same file gives the low.
_OTHER_ORDER = {"16B": "16L", "16L": "16B", "16N": "16B" if sys.byteorder == "little" else "16L"}


class Decoded(NamedTuple):
    """`has_alpha` tells whether the file has an alpha channel or a transparent colour, used or not."""

    bitmap: Bitmap
    has_alpha: bool


def decode(data: bytes, name: str, warn: Warn = lambda fault: None) -> Decoded:
    """A still picture, or the first of several in one file."""
    file = BitmapFile(data, name, warn)
    with file.reading():
        return file.decoded(file.open())


def keyed(bitmap: Bitmap, color: tuple[int, int, int]) -> Bitmap:
    """The bitmap with its opaque pixels of exactly that colour made clear; itself if there are none."""
    words = bitmap.pixels.view(np.uint32)
    kept = words != np.array([*color, 255], np.uint8).view(np.uint32)
    return bitmap if kept.all() else Bitmap((words * kept).view(np.uint8))


def inked_box(bitmap: Bitmap) -> tuple[int, int, int, int] | None:
    """Left, top, right and bottom, exclusive, of the pixels that are not clear."""
    return Image.fromarray(bitmap.pixels).getbbox()


def orientation(image: Image.Image) -> int:
    """EXIF's, from 1 to 8. Viewers, too, show a picture with unreadable EXIF as it is stored."""
    with suppress(*pillow.ERRORS, struct.error):
        if (turn := image.getexif().get(_TAGS.Orientation, 1)) in range(1, 9):
            return int(turn)
    return 1


def premultiplied(image: Image.Image) -> Bitmap:
    """It goes strip by strip, which spares three copies of a photo."""
    (width, height), has_alpha = image.size, image.has_transparency_data
    pixels, rows = np.empty((height, width, 4), np.uint8), 1 + _PIXELS_AT_ONCE // width
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(height, top + rows))).convert("RGBA")
        pixels[top : top + rows] = np.asarray(strip.convert("RGBa") if has_alpha else strip)
    return Bitmap(pixels)


class BitmapFile(PillowFile):
    """Its methods are for use within `reading`."""

    def __init__(self, data: bytes, name: str, warn: Warn) -> None:
        self._png = png.Png(data, name) if data.startswith(png.SIGNATURE) else None
        super().__init__(self._png.still if self._png else data, name)
        self._warn = warn

    def open(self) -> ImageFile.ImageFile:
        image = super().open()
        tags = getattr(image, "tag_v2", {})
        # The first picture in such a file is only a preview.
        if _TAGS.DNGVersion in tags or tags.get(_TAGS.NewSubfileType, 0) & 1:
            raise Fault(f"`{self.name}` is a camera's raw file", "develop it, and save it as JPEG or TIFF")
        if image.mode == "F" or (image.mode == "I" and self.kind != "PPM"):
            raise pillow.unusual_samples(self.name)
        if self.kind == "PPM" and image.tile[0][::3] == ("ppm", ("RGB", 65535)):
            # Scanners write these, and Pillow would read them a sample at a time.
            image.tile = [image.tile[0]._replace(codec_name="raw", args="RGB;16B")]
        return image

    def decoded(self, image: Image.Image) -> Decoded:
        """The frame at which an opened file stands."""
        image.load()
        if self._png and _ends_blank(image) and self._png.lacks_rows():
            raise cut_short(self.name)
        plain = self._in_plain_mode(image)
        if space := self._color_space(image):
            has_alpha = plain.has_transparency_data
            opaque = plain.convert(plain.mode.removesuffix("A")) if has_alpha else plain
            colors = space.to_srgb(opaque, lambda: self._deep_samples(image))
            if has_alpha:
                colors.putalpha(plain.getchannel("A"))
            plain = colors
        if (turn := orientation(image)) != 1:
            plain.info = {}  # Pillow would rewrite the EXIF there, which may be beyond it.
            plain.getexif()[_TAGS.Orientation] = turn
            ImageOps.exif_transpose(plain, in_place=True)
        return Decoded(premultiplied(plain), plain.has_transparency_data)

    def _in_plain_mode(self, image: Image.Image) -> Image.Image:
        """The picture as L, RGB or CMYK; as LA or RGBA if the file has transparency."""
        if image.mode.startswith("I"):
            plain = Image.fromarray(((self._deep_grey(image) + np.uint32(128)) // 257).astype(np.uint8))
        elif image.mode in ("1", "La"):
            plain = image.convert("L" if image.mode == "1" else "LA")
        elif self._png and image.mode != "P":
            plain = image
        elif image.has_transparency_data:
            plain = image.convert("LA" if image.mode == "LA" else "RGBA")
        else:
            plain = image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")
        if self._png and image.mode != "P" and "transparency" in image.info:
            plain = plain.copy()
            plain.putalpha(Image.fromarray(~self._keyed_pixels(image, self._png.depth)).convert("L"))
            del image.info["transparency"]
            plain.info.clear()
        return plain

    def _keyed_pixels(self, image: Image.Image, depth: int) -> Any:
        """Where a PNG has its transparent colour, which is given at the file's depth, not at Pillow's."""
        key, samples = np.array(image.info["transparency"]), np.asarray(image)
        if image.mode == "1":
            key = key != 0
        elif depth < 8:
            samples = samples >> (8 - depth)
        elif (deep := self._deep_samples(image)) is not None:
            samples = deep
        return (np.atleast_3d(samples) == key).all(axis=2)

    def _deep_grey(self, image: Image.Image) -> DeepSamples:
        samples, tags = np.asarray(image).astype(np.uint16), getattr(image, "tag_v2", {})
        if tags.get(_TAGS.BitsPerSample) == (12,):
            samples = (samples << 4 | samples >> 8).astype(np.uint16)
        return ~samples if tags.get(_TAGS.PhotometricInterpretation) == 0 else samples

    def _deep_samples(self, image: Image.Image) -> DeepSamples | None:
        """The grey or the colours at 16 bits, if the file has so many."""
        if image.mode.startswith("I"):
            return self._deep_grey(image)
        if self.kind not in ("PNG", "TIFF"):
            return None
        low = self.open()
        first = low.tile[0].args
        channels, _, order = str(first[0] if isinstance(first, tuple) else first).partition(";")
        if order not in _OTHER_ORDER or "a" in channels:
            return None
        packing = "RGBA" if channels == "LA" else f"{channels};{_OTHER_ORDER[order]}"
        low.tile = [
            tile._replace(args=(packing, *tile.args[1:]) if isinstance(tile.args, tuple) else packing)
            for tile in low.tile
        ]
        low_bytes = np.asarray(low)[..., 1:2] if channels == "LA" else np.asarray(low)[..., :3]
        return np.asarray(np.asarray(image)[..., :3].astype(np.uint16) << 8 | low_bytes, np.uint16)

    def _color_space(self, image: Image.Image) -> ColorSpace | None:
        if self._png:
            return self._png.color_space(self._warn)
        if "icc_profile" in image.info and image.info["icc_profile"] != b"":
            return color_spaces.Profile(image.info["icc_profile"] or b"", self.name, self._warn)
        if stated := image.info.get("nclx_profile"):
            primaries, curve = stated["color_primaries"], stated["transfer_characteristics"]
        elif self.kind == "AVIF" and (found := _AVIF_CODE_POINTS.search(self.data)):
            primaries, curve = ord(found[1]), ord(found[2])
        else:
            return None
        # Encoders label plain photos with the curve of video.
        return color_spaces.of_code_points(primaries, 0 if curve in color_spaces.VIDEO_CURVES else curve)


def _ends_blank(image: Image.Image) -> bool:
    """Pillow leaves the rest blank when a PNG's pixels end early, so a blank end is worth a count."""
    width, height = image.size
    last_rows = 0, max(0, height - 2), width, height
    ending = image.resize((width, min(2, height)), Image.Resampling.NEAREST, last_rows)
    return not all(row.any() for row in np.asarray(ending))
