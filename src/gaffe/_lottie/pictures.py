"""The pictures of a Lottie file: bitmaps of the script, and those drawn for what Lottie cannot say."""

from __future__ import annotations

import math
from dataclasses import dataclass
from hashlib import sha256
from io import BytesIO

import numpy as np
from PIL import Image

from gaffe._base import limits
from gaffe._base.bitmap import Bitmap, Pixels
from gaffe._base.diagnostics import Fault
from gaffe._base.tiled_bitmap import RECENT_WINDOWS, small_enough

# A picture keeps at least so many pixels for each of the frame's, for screens that are finer than the frame.
FINENESS = 2
# A picture that is made larger, to keep its pixels square, grows to this side at most.
_LONGEST_ENLARGED = 2048
# An opaque picture is a photo, and is stored as a JPEG, if that is this many times smaller.
_PHOTO_GAIN = 4
_TINT_STEPS = 32
_BLEED = 2


@dataclass(frozen=True, eq=False)
class Stored:
    """The bytes of a PNG or JPEG file. `kind` is `png` or `jpeg`."""

    data: bytes
    kind: str
    width: int
    height: int


class PictureAssets:
    """Each is encoded when it is first seen, so that no pixels are held. Equal ones are one."""

    def __init__(self) -> None:
        self._known: dict[object, Stored] = {}
        self._bytes = 0

    def of_bitmap(self, bitmap: Bitmap, scale: float, is_pixelated: bool = False) -> Stored:
        """As fine as is needed at `scale` frame pixels for each of its own."""
        bitmap, needed = small_enough(bitmap), math.ceil(math.log2(scale * FINENESS) - 1e-6)
        most = max(0, int(math.log2(_LONGEST_ENLARGED / max(bitmap.width, bitmap.height)))) * is_pixelated
        # Each size is stored whole, so what grows on screen takes few steps, and they are long.
        doublings = min(most, needed + needed % 2)
        if max(bitmap.width, bitmap.height) <= 256:
            doublings = max(0, doublings)
        for known in range(most, doublings - 1, -1):
            if (bitmap.digest, known) in self._known:
                return self._known[bitmap.digest, known]
        RECENT_WINDOWS.next_frame()
        image = _image(bitmap.pixels)
        if doublings:
            width, height = (math.ceil(side * 2.0**doublings) for side in image.size)
            way = Image.Resampling.NEAREST if doublings > 0 else Image.Resampling.LANCZOS
            image = image.resize((width, height), way)
        return self._store((bitmap.digest, doublings), image, may_be_lossy=not is_pixelated)

    def of_pixels(self, pixels: Pixels, may_be_lossy: bool = True) -> Stored:
        """From premultiplied RGBA."""
        key = pixels.shape, sha256(pixels.tobytes()).digest()
        return self._known.get(key) or self._store(key, _image(pixels), may_be_lossy)

    def tinted(self, picture: Stored, color: tuple[float, ...], is_flat: bool) -> Stored:
        """Lottie cannot tint a picture, so each step of colour is a picture of its own."""
        steps = tuple(round(part * _TINT_STEPS) for part in color)
        if steps == (_TINT_STEPS,) * 3 and not is_flat:
            return picture
        if (key := (picture, steps, is_flat)) not in self._known:
            pixels = _decoded(picture)
            own = 255.0 if is_flat else pixels[..., :3]
            pixels[..., :3] = np.clip(own * np.array(steps, np.float32) / _TINT_STEPS + 0.5, 0, 255)
            self._store(key, Image.fromarray(pixels), picture.kind == "jpeg")
        return self._known[key]

    def with_bleed(self, picture: Stored, wraps: tuple[bool, bool]) -> Stored:
        """With a rim of the next tile's pixels where those are opaque, so that no seam shows."""
        if (key := (picture, wraps)) not in self._known:
            across, down = (_BLEED * each for each in wraps)
            own = _decoded(picture)
            pixels = np.pad(own, ((down, down), (across, across), (0, 0)), "wrap")
            pixels[pixels[..., 3] < 255] = 0
            pixels[down : down + picture.height, across : across + picture.width] = own
            self._store(key, Image.fromarray(pixels), picture.kind == "jpeg")
        return self._known[key]

    def _store(self, key: object, image: Image.Image, may_be_lossy: bool) -> Stored:
        image = image.convert("RGBA")
        is_opaque = image.getchannel("A").getextrema() == (255, 255)
        image = image.convert("RGB") if is_opaque else image
        data, kind = _encoded(image, "png"), "png"
        if is_opaque and may_be_lossy:
            lossy = _encoded(image, "jpeg", quality=90)
            data, kind = (lossy, "jpeg") if _PHOTO_GAIN * len(lossy) < len(data) else (data, kind)
        if data not in self._known:
            self._known[data] = Stored(data, kind, *image.size)
            self._bytes += len(data)
        if self._bytes > limits.LOTTIE_PICTURE_BYTES:
            raise Fault(
                f"the pictures of this Lottie pass the limit of {limits.LOTTIE_PICTURE_BYTES // 10**6} MB",
                "make them smaller with `--scale`, or fewer with `--fps` or `--to`; or write a `.webm`",
            )
        self._known[key] = self._known[data]
        return self._known[key]


def _image(pixels: Pixels) -> Image.Image:
    return Image.frombytes("RGBa", (pixels.shape[1], pixels.shape[0]), pixels.tobytes())


def _decoded(picture: Stored) -> Pixels:
    return np.array(Image.open(BytesIO(picture.data)).convert("RGBA"))


def _encoded(image: Image.Image, kind: str, **options: int) -> bytes:
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def difference(before: Pixels, after: Pixels) -> Pixels:
    """The faintest picture that turns `before` into `after` when laid over it. All are premultiplied."""
    old, new = before.astype(np.float32), after.astype(np.float32)
    alpha = np.where(new > old, (new - old) / np.maximum(255 - old, 1), (old - new) / np.maximum(old, 1))
    alpha = np.ceil(255 * alpha.max(axis=2, keepdims=True))
    colors = np.clip(new - old * (1 - alpha / 255) + 0.5, 0, alpha)
    return np.concatenate([colors[..., :3], alpha], axis=2).astype(np.uint8)
