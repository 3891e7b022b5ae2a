"""Animated GIF, PNG, WebP and AVIF files, as whole frames with their lengths.

A GIF or APNG holds patches, which are laid over each other here as browsers do it. Pillow decodes each patch,
but its own assembly loses transparency that begins after the first frame, and blends alpha wrongly.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from fractions import Fraction
from io import BytesIO
from typing import Literal, NamedTuple

import numpy as np
from PIL import ImageSequence

from gaffe._base import limits
from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Warn
from gaffe._media.image import png
from gaffe._media.image.bitmaps import BitmapFile, decode
from gaffe._media.image.errors import cut_short, damaged
from gaffe._media.image.layer_modes import lay_over

# What browsers give a frame that states no length.
_UNSTATED = Fraction(1, 10)

_Disposal = Literal["keep", "clear", "restore"]
_GIF_DISPOSALS: dict[int, _Disposal] = {2: "clear", 3: "restore", 4: "restore"}
_PNG_DISPOSALS: dict[int, _Disposal] = {1: "clear", 2: "restore"}


class AnimationFrame(NamedTuple):
    bitmap: Bitmap
    seconds: Fraction


class _Patch(NamedTuple):
    """`file` is a still picture. `disposal` is what becomes of its rectangle when its time is over."""

    file: bytes
    left: int
    top: int
    width: int
    height: int
    seconds: Fraction
    disposal: _Disposal
    replaces: bool = False


def may_be_animation(start: bytes) -> bool:
    """By a file's first 16 bytes."""
    return (
        start.startswith((b"GIF8", png.SIGNATURE)) or start[8:] == b"WEBPVP8X" or start[4:12] == b"ftypavis"
    )


def read_animation(data: bytes, name: str, warn: Warn) -> list[AnimationFrame]:
    """One pass of it, whatever its count of loops. It is empty if the file is no animation."""
    try:
        if data.startswith((b"GIF87a", b"GIF89a")):
            size, found = struct.unpack_from("<HH", data, 6), _gif_patches(data)
        elif data.startswith(png.SIGNATURE):
            size = struct.unpack_from(">II", data, 16)
            found = _png_patches(data, name) if b"acTL" in data else iter(())
        else:
            return _whole_frames(BitmapFile(data, name, warn))
        patches: list[_Patch] = []
        for patch in found:
            if not patches:  # The first frame may enlarge the canvas, and the others are cut to it.
                size = max(size[0], patch.left + patch.width), max(size[1], patch.top + patch.height)
            patches.append(patch)
            _check_size(len(patches), (max(size[0], patch.width), max(size[1], patch.height)), name)
    except (struct.error, IndexError):
        raise cut_short(name) from None
    return list(_assembled(patches, size, name, warn)) if len(patches) > 1 else []


def _whole_frames(file: BitmapFile) -> list[AnimationFrame]:
    with file.reading():
        image = file.open()
        _check_size(count := getattr(image, "n_frames", 1), image.size, file.name)
        return [
            AnimationFrame(file.decoded(frame).bitmap, Fraction(frame.info["duration"], 1000) or _UNSTATED)
            for frame in (ImageSequence.Iterator(image) if count > 1 else ())
        ]


def _check_size(count: int, size: tuple[int, ...], name: str) -> None:
    if count > limits.ANIMATION_FRAMES:
        message = f"`{name}` has more than the limit of {limits.ANIMATION_FRAMES:,} frames"
        raise Fault(message, "cut it into parts")
    if count > 1 and count * size[0] * size[1] > limits.PICTURE_PIXELS:
        limit = f"the limit of {limits.PICTURE_PIXELS // 1_000_000} megapixels"
        hint = 'scale it down, or export its frames as files and name them like `"walk*.png"`'
        raise Fault(f"the frames of `{name}` come to more than {limit}", hint)


def _assembled(
    patches: list[_Patch], size: tuple[int, ...], name: str, warn: Warn
) -> Iterator[AnimationFrame]:
    canvas = np.zeros((size[1], size[0], 4), np.uint8)
    for patch in patches:
        area = np.s_[patch.top : patch.top + patch.height, patch.left : patch.left + patch.width]
        shown = canvas.copy()
        if patch.replaces:
            shown[area] = 0
        if patch.width and patch.height:
            lay_over(shown, decode(patch.file, name, warn).bitmap.pixels, patch.left, patch.top)
        yield AnimationFrame(Bitmap(shown), patch.seconds)
        if patch.disposal == "keep":
            canvas = shown
        elif patch.disposal == "clear":
            canvas = shown.copy()
            canvas[area] = 0


def _gif_patches(data: bytes) -> Iterator[_Patch]:
    stream = BytesIO(data)

    def palette(flags: int) -> bytes:
        return stream.read(6 << (flags & 7) if flags & 0x80 else 0)

    def blocks() -> bytes:
        start = stream.tell()
        while length := stream.read(1)[0]:
            stream.seek(length, 1)
        return data[start : stream.tell()]

    screen = stream.read(13)[10:]
    screen += palette(screen[0])
    control = none = b"\4\0\0\0\0\0"
    while (mark := stream.read(1)) not in b";":
        if mark == b"!":
            label, body = stream.read(1), blocks()
            control = body if label == b"\xf9" else control
        elif mark == b",":
            left, top, width, height, flags = struct.unpack("<4HB", place := stream.read(9))
            pixels = palette(flags) + stream.read(1) + blocks()
            file = b"GIF89a" + place[4:8] + screen + b"!\xf9" + control + b",\0\0\0\0" + place[4:] + pixels
            options, hundredths = struct.unpack_from("<BH", control, 1)
            seconds = Fraction(hundredths, 100) if hundredths > 1 else _UNSTATED
            disposal = _GIF_DISPOSALS.get(options >> 2 & 7, "keep")
            yield _Patch(file + b";", left, top, width, height, seconds, disposal)
            control = none


def _png_patches(data: bytes, name: str) -> Iterator[_Patch]:
    """Pixels that come before the first frame's `fcTL` are only for viewers that do not animate."""
    shared: dict[bytes, bytes] = {}
    frames: list[tuple[bytes, list[png.Chunk]]] = []
    for kind, body in png.read_chunks(data, name):
        if kind == b"fcTL":
            frames.append((body, []))
        elif kind not in (b"IDAT", b"fdAT"):
            shared[kind] = body
        elif frames:
            frames[-1][1].append((b"IDAT", body[4:] if kind == b"fdAT" else body))
    if shared.pop(b"acTL", None) is None:
        return
    if b"IHDR" not in shared:
        raise damaged(name, "it has no header")
    shared.pop(b"eXIf", None)
    for control, pixels in frames:
        width, height, left, top, count, unit, disposal, blend = struct.unpack_from(">4I2H2B", control, 4)
        file = png.joined([*(shared | {b"IHDR": control[4:12] + shared[b"IHDR"][8:]}).items(), *pixels])
        seconds = Fraction(count, unit or 100) or _UNSTATED
        yield _Patch(file, left, top, width, height, seconds, _PNG_DISPOSALS.get(disposal, "keep"), not blend)
