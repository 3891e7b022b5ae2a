"""Bitmap files, known by their content, to upright premultiplied sRGB."""

from __future__ import annotations

import re
import struct
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from io import BytesIO
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageSequence

from gaffe._base import limits
from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._media.image import netpbm
from gaffe._media.image.errors import check_size, cut_short, damaged, too_large

# Keyed as Pillow spells its plugins.
_SIGNATURES = {
    "Png": re.compile(rb"\x89PNG"),
    "Jpeg": re.compile(rb"\xff\xd8\xff"),
    "WebP": re.compile(rb"RIFF.{4}WEBP", re.DOTALL),
    "Bmp": re.compile(rb"BM"),
    "Gif": re.compile(rb"GIF8[79]a"),
}
_PILLOW_ERRORS = (
    OSError,
    SyntaxError,
    ValueError,
    EOFError,
    IndexError,
    KeyError,
    TypeError,
    struct.error,
    zlib.error,
)
PNG_HEADER_BYTES = _PNG_DEPTH_OFFSET = 24
_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_PILLOW_LIMIT = Lock()
_EXIF_ORIENTATION = 0x0112
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Decoded(NamedTuple):
    """`has_alpha` tells whether the file has an alpha channel or a transparent colour, used or not."""

    bitmap: Bitmap
    has_alpha: bool


def decode(data: bytes, name: str) -> Decoded:
    """Reads PPM, PNG, JPEG, WebP, BMP, or the first frame of a GIF."""
    if netpbm.SIGNATURE.match(data):
        image = Image.fromarray(netpbm.read_netpbm(data, name))
    else:
        image = _read(data, name)
    return _premultiplied(image)


def webp_frames(
    data: bytes, name: str, check: Callable[[int, tuple[int, int]], None]
) -> Iterator[tuple[Bitmap, int]]:
    """Each with its milliseconds, once `check` has passed their count and size. A still has none."""
    with _pillow_faults(data, "WebP", name):
        image = _open(data, "WebP")
        check(count := getattr(image, "n_frames", 1), image.size)
        for frame in ImageSequence.Iterator(image) if count > 1 else ():
            plain, profile = frame.copy(), image.info.get("icc_profile")
            plain = _in_srgb(plain, profile, name) if profile else plain
            yield _premultiplied(plain).bitmap, image.info["duration"]


def _premultiplied(image: Image.Image) -> Decoded:
    has_alpha = image.has_transparency_data
    if image.mode != "RGBA":
        image = image.convert("RGBA")
    return Decoded(Bitmap(np.asarray(image.convert("RGBa") if has_alpha else image)), has_alpha)


def png_pixels(header: bytes) -> int:
    """How many a PNG says that it has; 0 for another file."""
    if not _SIGNATURES["Png"].match(header):
        return 0
    return int.from_bytes(header[16:20]) * int.from_bytes(header[20:24])


def keyed(bitmap: Bitmap, color: tuple[int, int, int]) -> Bitmap:
    """The bitmap with its opaque pixels of exactly that colour made clear; itself if there are none."""
    words = bitmap.pixels.view(np.uint32)
    kept = words != np.array([*color, 255], np.uint8).view(np.uint32)
    return bitmap if kept.all() else Bitmap((words * kept).view(np.uint8))


def inked_box(bitmap: Bitmap) -> tuple[int, int, int, int] | None:
    """Left, top, right and bottom, exclusive, of the pixels that are not clear."""
    return Image.fromarray(bitmap.pixels).getbbox()


def _read(data: bytes, name: str) -> Image.Image:
    """The upright sRGB picture, with an alpha channel exactly when the file has transparency."""
    kind = _kind(data, name)
    with _pillow_faults(data, kind, name):
        image = _open(data, kind)
        check_size(*image.size, name)
        if kind == "Png":
            _open(data, kind).verify()  # Loading alone skips the checksums of the pixels.
        image.load()
        if kind == "Png" and _png_lacks_rows(image, data):
            raise cut_short(name)
        profile, turn = image.info.get("icc_profile"), _exif_turn(image)
        plain = _in_plain_mode(image, data, kind)
    if profile:
        plain = _in_srgb(plain, profile, name)
    return plain if turn is None else plain.transpose(turn)


def _kind(data: bytes, name: str) -> str:
    for kind, signature in _SIGNATURES.items():
        if signature.match(data):
            return kind
    if not data:
        raise Fault(f"`{name}` is empty", "copy or export it again")
    raise Fault(f"`{name}` is not a bitmap that gaffe reads", "save it as PNG, JPEG, WebP, BMP, GIF or PPM")


@contextmanager
def _pillow_faults(data: bytes, kind: str, name: str) -> Iterator[None]:
    try:
        # Pillow warns of flaws in metadata that do not touch the picture.
        with warnings.catch_warnings(action="ignore"):
            yield
    except Image.DecompressionBombError:
        raise too_large(name) from None
    except _PILLOW_ERRORS as error:
        if re.search("truncated|not enough", str(error), re.IGNORECASE) or _lacks_its_end(data, kind):
            raise cut_short(name) from None
        raise damaged(name, f"its {kind.upper()} data cannot be read") from None


def _lacks_its_end(data: bytes, kind: str) -> bool:
    if kind == "WebP":
        return len(data) < int.from_bytes(data[4:8], "little") + 8
    if kind == "Bmp":
        return len(data) < max(6, int.from_bytes(data[2:6], "little"))
    return not data.endswith({"Png": b"IEND\xaeB`\x82", "Jpeg": b"\xff\xd9", "Gif": b"\0;"}[kind])


def _open(data: bytes, kind: str) -> ImageFile.ImageFile:
    """Reads the header. Pillow's limit on pixels is global, so ours stands in for just that long."""
    reader: type[ImageFile.ImageFile] = getattr(import_module(f"PIL.{kind}ImagePlugin"), f"{kind}ImageFile")
    with _PILLOW_LIMIT:
        theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, limits.PICTURE_PIXELS
        try:
            return reader(BytesIO(data))
        finally:
            Image.MAX_IMAGE_PIXELS = theirs


def _exif_turn(image: Image.Image) -> Image.Transpose | None:
    try:
        return _TURNS.get(image.getexif().get(_EXIF_ORIENTATION, 1))
    except _PILLOW_ERRORS:
        return None  # Viewers, too, show a picture with unreadable EXIF as it is stored.


def _in_plain_mode(image: Image.Image, data: bytes, kind: str) -> Image.Image:
    """The picture as L, RGB or CMYK; as LA or RGBA if the file has transparency."""
    keyed_png = kind == "Png" and image.mode != "P" and "transparency" in image.info
    clear = _png_clear_pixels(image, data) if keyed_png else None
    if image.mode == "I;16":
        image = Image.fromarray(netpbm.to_8_bits(np.asarray(image), 65535))
    elif image.mode == "1":
        image = image.convert("L")
    elif image.mode == "P" or (kind == "Gif" and image.has_transparency_data):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if clear is not None:
        image.putalpha(Image.fromarray(~clear).convert("L"))
    image.info.clear()
    return image


def _png_lacks_rows(image: Image.Image, data: bytes) -> bool:
    """Pillow leaves the rest blank when a sound stream ends early, so a blank end is worth a count."""
    width, height = image.size
    ending = image.resize(
        (width, min(2, height)), Image.Resampling.NEAREST, (0, max(0, height - 2), width, height)
    )
    if all(row.any() for row in np.asarray(ending)):
        return False
    stream, inflated, offset = zlib.decompressobj(), 0, 8
    depth, color_type = data[_PNG_DEPTH_OFFSET : _PNG_DEPTH_OFFSET + 2]
    needed = height * (1 + (width * depth * _PNG_CHANNELS[color_type] + 7) // 8)
    while offset < len(data) and inflated < needed:
        length, kind = struct.unpack_from(">I4s", data, offset)
        if kind == b"IDAT":
            inflated += len(stream.decompress(data[offset + 8 : offset + 8 + length], needed - inflated))
        offset += length + 12
    return inflated < needed


def _png_clear_pixels(image: Image.Image, data: bytes) -> NDArray[np.bool]:
    """Where a PNG has its transparent colour, which is given at the file's depth, not at Pillow's."""
    depth, key = data[_PNG_DEPTH_OFFSET], np.array(image.info["transparency"])
    samples = np.asarray(image)
    if image.mode == "1":
        key = key != 0
    elif depth < 8:
        samples = samples >> (8 - depth)
    elif depth == 16 and image.mode == "RGB":
        low = _open(data, "Png")
        low.tile = [tile._replace(args="RGB;16L") for tile in low.tile]
        samples = samples.astype(np.uint16) << 8 | np.asarray(low)
    return np.asarray((np.atleast_3d(samples) == key).all(axis=2))


def _in_srgb(image: Image.Image, profile: bytes, name: str) -> Image.Image:
    from gaffe._media.image.profiles import to_srgb

    if not image.has_transparency_data:
        return to_srgb(image, profile, name)
    colors = to_srgb(image.convert(image.mode.removesuffix("A")), profile, name)
    colors.putalpha(image.getchannel("A"))
    return colors
