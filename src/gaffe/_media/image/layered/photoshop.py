"""Photoshop files, read by psd-tools. Import this only if the `psd` extra is installed."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageChops
from psd_tools import PSDImage
from psd_tools.api.utils import get_transparency_index, has_transparency
from psd_tools.composite import composite
from psd_tools.compression import PSDDecompressionWarning
from psd_tools.constants import BlendMode, ColorMode, CompatibilityMode, Resource

from gaffe._base import extras
from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Warn
from gaffe._media.image import color_spaces
from gaffe._media.image.bitmaps import premultiplied
from gaffe._media.image.cels import Cel, cropped_cel
from gaffe._media.image.errors import check_size, damaged
from gaffe._media.image.layer_modes import part_blend
from gaffe._media.image.layer_names import LayerPath, draws_nothing, pick_layer
from gaffe._media.image.layered.photoshop_styles import Box, Shows, changed, completed, inked_box, left_out
from gaffe._media.image.pillow import own_warnings

_MOST_BYTES = 2_000_000_000
_MODES = {ColorMode.RGB: "RGB", ColorMode.INDEXED: "RGB", ColorMode.CMYK: "CMYK", ColorMode.LAB: "LAB"}
# Without a handler, Python would print psd-tools' remarks among gaffe's messages.
logging.getLogger("psd_tools").addHandler(logging.NullHandler())


class Photoshop:
    def __init__(self, data: bytes, name: str, warn: Warn) -> None:
        self._name, self._warn = name, warn
        with self._reading():
            self._file: Any = PSDImage.open(BytesIO(data), max_alloc_bytes=_MOST_BYTES)
            check_size(self._file.width, self._file.height, name)
            # Other painting programs can clip a whole group, and save that.
            self._file.compatibility_mode = CompatibilityMode.CLIP_STUDIO_PAINT
            self._layers = list(_layers(self._file, ()))

    def whole(self) -> Bitmap:
        """As the program that saved it drew it, if it kept that picture."""
        file = self._file
        with self._reading():
            if len(file) and not file.has_preview():
                return self._in_srgb(*self._drawn(file.viewbox, lambda layer: bool(layer.visible), file))
            if file.depth > 8:
                return self._in_srgb(file.numpy("color"), file.numpy("shape"))
            image = file.topil(apply_icc=False)
            alpha = (
                file.topil(get_transparency_index(file) % file.channels) if has_transparency(file) else None
            )
            if image.mode != "LAB":
                image = image.convert(_MODES.get(file.color_mode, "L"))
            return self._managed(image, alpha, None)

    def part(self, name: str) -> Cel:
        """It shows even if hidden. It has what is clipped to it; a clipped layer is cut to its base."""
        layer = pick_layer(name, self._layers, self._name)
        line = [layer]
        while line[-1].parent is not self._file:
            line.append(line[-1].parent)
        shows = _with_contents([layer, *layer.clip_layers], line)
        clipped = [each for each in line if each.clipping]
        with self._reading(), changed(line, "visible", True):
            if (box := inked_box(line[-1], shows)) is None:
                raise draws_nothing(name, self._name)
            check_size(box[2] - box[0], box[3] - box[1], self._name)
            bases = [base for each in clipped if (base := _base_of(each)) is not None]
            with changed(clipped, "clipping", False):
                colors, alpha = self._drawn(box, shows, [layer])
            for base in bases:
                alpha = alpha * self._coverage(base, box)
            cel = cropped_cel(self._in_srgb(colors, alpha), complex(*box[:2]), name, self._name)
            return cel._replace(blend=part_blend(line, _mode_of, _passing))

    def _drawn(self, box: Box, shows: Shows, tops: Any) -> tuple[Any, Any]:
        """The colours in the file's own channels, and the alpha, from 0 to 1. `tops` were asked for whole."""
        for _, layer in _layers(self._file, (), shows):
            for feature in left_out(layer):
                message = f"`{layer.name.rstrip(chr(0))}` in `{self._name}` is drawn without its {feature}"
                self._warn(Fault(message, "rasterise that layer with its style, or merge it"))
        with completed(self._file, shows, list(tops), self._name) as shows_all:
            colors, _, alpha = composite(self._file, viewport=box, layer_filter=shows_all)
        return colors, alpha

    def _coverage(self, base: Any, box: Box) -> Any:
        with changed([base], "visible", True):
            return composite(base, viewport=box, layer_filter=_with_contents([base], []), as_layer=True)[2]

    def _in_srgb(self, colors: Any, alpha: Any) -> Bitmap:
        def plane(values: Any) -> Image.Image:
            return Image.fromarray((np.clip(np.nan_to_num(values), 0, 1) * 255 + 0.5).astype(np.uint8))

        mode = _MODES.get(self._file.color_mode, "L")
        colors = colors[..., : len(mode)]
        image = Image.merge(mode, [plane(each) for each in np.moveaxis(colors, 2, 0)])
        deep = None
        if self._file.depth > 8 and mode in ("L", "RGB"):
            deep = (np.clip(np.nan_to_num(colors), 0, 1) * 65535 + 0.5).astype(np.uint16)
        return self._managed(
            ImageChops.invert(image) if mode == "CMYK" else image, plane(alpha[..., 0]), deep
        )

    def _managed(self, image: Image.Image, alpha: Image.Image | None, deep: Any) -> Bitmap:
        profile = self._file.image_resources.get_data(Resource.ICC_PROFILE)
        if self._file.depth == 32:
            image = color_spaces.linear_with_primaries_of(profile or b"").to_srgb(image, lambda: deep)
        elif profile:
            image = color_spaces.Profile(profile, self._name, self._warn).to_srgb(image, lambda: deep)
        image = image.convert("RGB")
        if alpha:
            image.putalpha(alpha)
        return premultiplied(image)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            # Without the error, a layer that cannot be unpacked would come out black.
            with own_warnings("ignore"), own_warnings("error", PSDDecompressionWarning):
                yield
        except Fault:
            raise
        except ImportError:
            raise extras.missing("psd", f"drawing the vector strokes of `{self._name}`") from None
        except Exception:  # psd-tools lets any kind of error out of a damaged file.
            raise damaged(self._name, "its Photoshop data is cut short, wrong or too large") from None


def _layers(group: Any, groups: LayerPath, shows: Shows | None = None) -> Iterator[tuple[LayerPath, Any]]:
    for layer in reversed(group):
        if shows is None or shows(layer):
            path = (*groups, layer.name.rstrip("\0"))
            yield path, layer
            if layer.is_group():
                yield from _layers(layer, path, shows)


def _mode_of(layer: Any) -> str:
    """Dissolve is a kind of normal, and has a warning of its own."""
    return "normal" if layer.blend_mode is BlendMode.DISSOLVE else str(layer.blend_mode.name)


def _passing(group: Any) -> list[Any]:
    passes = group.is_group() and group.blend_mode is BlendMode.PASS_THROUGH
    return [child for child in group if child.visible and not child.clipping] if passes else []


def _with_contents(layers: list[Any], groups: list[Any]) -> Shows:
    """Lets these layers show with all that is in them, and these groups without."""
    inside = [each for layer in layers if layer.is_group() for each in layer.descendants()]
    wanted = set(map(id, [*layers, *inside, *groups]))
    return lambda layer: id(layer) in wanted and bool(layer.visible)


def _base_of(clipped: Any) -> Any:
    under = list(clipped.parent)[: clipped.parent.index(clipped)]
    return next((layer for layer in reversed(under) if not layer.clipping), None)
