"""Opens files with Pillow under gaffe's limits and messages, and leaves the host program's settings alone."""

from __future__ import annotations

import re
import struct
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from io import BytesIO
from threading import Lock, get_ident
from typing import Literal

from PIL import Image, ImageFile

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._media.image.errors import check_size, cut_short, damaged, too_large

# Pillow lets any of these out of a damaged file.
ERRORS = (OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError, RuntimeError, ArithmeticError)
# Pillow's other plugins are never offered a file: some run outside programs.
_PLUGINS = "Png", "Jpeg", "WebP", "Gif", "Bmp", "Ppm", "Tiff", "Avif"
_ENDINGS = {"JPEG": b"\xff\xd9", "GIF": b"\0;"}
_ENDS_EARLY = re.compile("truncated|not enough|EOF|end of file|not large enough", re.IGNORECASE)
_PIXEL_LIMIT = Lock()

_Reader = Callable[..., ImageFile.ImageFile]


class PillowFile:
    """A bitmap file that is known by its content. `kind` is its format, in capitals."""

    def __init__(self, data: bytes, name: str) -> None:
        self.data, self.name = data, name
        self.kind, self._reader = _sniffed(data, name)

    def open(self) -> ImageFile.ImageFile:
        """Reads the header. Pillow's limit on pixels is global, so ours stands in for just that long."""
        with _PIXEL_LIMIT:
            theirs, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, limits.PICTURE_PIXELS
            try:
                image = self._reader(BytesIO(self.data))
                check_size(*image.size, self.name)
                if self.kind == "TIFF":
                    image.load_prepare()  # It checks the limit again.
                return image
            finally:
                Image.MAX_IMAGE_PIXELS = theirs

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns Pillow's errors into Faults, and drops its warnings, which are of flaws in metadata."""
        try:
            with own_warnings("ignore"):
                yield
        except Image.DecompressionBombError:
            raise too_large(self.name) from None
        except (*ERRORS, struct.error, zlib.error) as error:
            if "unknown pixel mode" in str(error):
                raise unusual_samples(self.name) from None
            if _ENDS_EARLY.search(str(error)) or self._lacks_its_end():
                raise cut_short(self.name) from None
            doubt = " or ends too early" * (self.kind in ("TIFF", "HEIC", "AVIF"))
            raise damaged(self.name, f"its {self.kind} data is wrong{doubt}") from None

    def _lacks_its_end(self) -> bool:
        if self.kind == "WEBP":
            return len(self.data) < int.from_bytes(self.data[4:8], "little") + 8
        if self.kind == "BMP":
            return len(self.data) < max(6, int.from_bytes(self.data[2:6], "little"))
        return not self.data.endswith(_ENDINGS.get(self.kind, b""))


def unusual_samples(name: str) -> Fault:
    message = f"`{name}` has a kind of pixel that gaffe does not read, such as 32 bits to a channel"
    return Fault(message, "export it as RGB or grey, with 8 or 16 bits")


@contextmanager
def own_warnings(action: Literal["ignore", "error"], category: type[Warning] = Warning) -> Iterator[None]:
    """Filters the warnings of this thread alone, which `warnings.catch_warnings` cannot do."""
    thread = get_ident()

    class OnThisThread(type):
        def __subclasscheck__(cls, raised: type) -> bool:
            return get_ident() == thread and issubclass(raised, category)

    class Own(Warning, metaclass=OnThisThread):
        pass

    warnings.simplefilter(action, Own)
    try:
        yield
    finally:
        with suppress(ValueError):  # The host may have replaced its filters meanwhile.
            warnings.filters.remove((action, None, Own, None, 0))  # type: ignore[attr-defined]


def _sniffed(data: bytes, name: str) -> tuple[str, _Reader]:
    # HEIC and AVIF share a container, whose first box lists what it may hold.
    if data[4:8] == b"ftyp" and b"avi" not in data[8 : min(256, int.from_bytes(data[:4]))]:
        import pi_heif

        if pi_heif.is_supported(data[:12]):
            return "HEIC", pi_heif.HeifImageFile
    for plugin in _PLUGINS:
        import_module(f"PIL.{plugin}ImagePlugin")
        reader, accepts = Image.OPEN[plugin.upper()]
        if accepts and accepts(data[:16]):
            return plugin.upper(), reader
    if not data:
        raise Fault(f"`{name}` is empty", "copy or export it again")
    hint = "save it as PNG, JPEG, WebP, GIF, HEIC, AVIF, TIFF, BMP or PPM"
    raise Fault(f"`{name}` is not a bitmap that gaffe reads", hint)
