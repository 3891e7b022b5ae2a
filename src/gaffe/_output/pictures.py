"""Single pictures: PPM, PNG and JPEG."""

from __future__ import annotations

from io import BytesIO
from typing import Any, BinaryIO

from PIL import Image

from gaffe._base.bitmap import Pixels

_JPEG = {"format": "JPEG", "quality": 95, "subsampling": "4:4:4"}
_OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"format": "PNG", "compress_level": 1},
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
}


def write_picture(file: BinaryIO, pixels: Pixels, ending: str, *, alpha: bool = False) -> None:
    """Writes contiguous RGBA pixels as they are, dropping the fourth channel unless `alpha` (PNG only)."""
    height, width, _ = pixels.shape
    image = Image.fromarray(pixels)
    if ending == ".ppm":
        file.write(b"P6\n%d %d\n255\n" % (width, height))
        file.write(image.tobytes("raw", "RGB"))
        return
    # Given a real file, Pillow writes to its descriptor and can miss a write that a full disk cuts short.
    encoded = BytesIO()
    (image if alpha else image.convert("RGB")).save(encoded, **_OPTIONS[ending])
    file.write(encoded.getbuffer())
