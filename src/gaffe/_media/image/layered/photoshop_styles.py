"""What psd-tools leaves out when it draws layers: shadows, glows, artboards and some vector masks.

Each is added to the file as a plain layer or mask while it is drawn, so that it blends as the others do.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from PIL import Image
from psd_tools.api.layers import AdjustmentLayer, Artboard, PixelLayer
from psd_tools.composite import adjustments, composite, paint
from psd_tools.constants import BlendMode, GlowSource, Tag
from psd_tools.psd.descriptor import Descriptor, Double
from psd_tools.psd.layer_and_mask import ChannelDataList, LayerRecord
from scipy import ndimage

from gaffe._media.image.errors import check_size

# Left, top, right and bottom.
Box = tuple[int, int, int, int]
Shows = Callable[[Any], bool]

# Each from the bottom up.
_OUTER, _INNER = ("DropShadow", "OuterGlow"), ("InnerGlow", "InnerShadow")
_NOT_DRAWN = {"BevelEmboss": "bevel", "Satin": "satin"}
_ARTBOARD_TAGS = Tag.ARTBOARD_DATA3, Tag.ARTBOARD_DATA2, Tag.ARTBOARD_DATA1
# By an artboard's type of background. 3 is clear, and 4 has a colour of its own.
_ARTBOARD_GREYS = {1: 255, 2: 0}
_LARGEST_SIZE = 250
_SIGMAS_IN_A_SIZE = 2.5


class _Wash(PixelLayer):  # type: ignore[misc]
    """One colour, as strong at each pixel of `box` as `alpha` says."""

    def __init__(self, file: Any, box: Box, settings: Any, alpha: Any) -> None:
        record = LayerRecord(left=box[0], top=box[1], right=box[2], bottom=box[3])
        super().__init__(file, record, ChannelDataList())
        color = paint.draw_solid_color_fill((0, 0, 1, 1), file.color_mode, settings)[0]
        self._planes = {"color": color, "shape": np.atleast_3d(np.float32(alpha))}

    def numpy(self, channel: str, real_mask: bool = True) -> Any:
        plane = self._planes[channel]
        return np.broadcast_to(plane, (self.height, self.width, plane.shape[2]))

    def has_pixels(self) -> bool:
        return True


def inked_box(layer: Any, shows: Shows) -> Box | None:
    """Around all that a layer or group may draw, with its effects."""
    boxes = [layer.bbox]
    if layer.is_group() and not isinstance(layer, Artboard):
        boxes = [inked_box(child, shows) for child in layer if shows(child)]
    boxes = [box for box in boxes if box and box[0] < box[2] and box[1] < box[3]]
    if not boxes:
        return None
    reaches = (getattr(each, "distance", 0) + getattr(each, "size", 0) + 2 for each in _effects(layer))
    reach = math.ceil(sum(map(abs, reaches)))
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts) - reach, min(tops) - reach, max(rights) + reach, max(bottoms) + reach


def left_out(layer: Any) -> Iterator[str]:
    """What the layer has that is not drawn, in words."""
    for effect in _effects(layer):
        if effect.name in _NOT_DRAWN:
            yield _NOT_DRAWN[effect.name]
        elif effect.name in _OUTER + _INNER:
            contour = (effect.contour or {}).get(b"Crv ", ())
            if not effect.color:
                yield "gradient glow"
            elif effect.noise or any(float(point[b"Hrzn"]) != float(point[b"Vrtc"]) for point in contour):
                yield "effect's noise or contour"
    if isinstance(layer, AdjustmentLayer) and layer.kind not in adjustments.ADJUSTMENT_FUNC:
        yield "adjustment"
    if layer.blend_mode is BlendMode.DISSOLVE:
        yield "dissolve"
    ranges = layer._record.blending_ranges
    if any(tuple(each) != (0, 65535) for each in ranges.composite_ranges or ()):
        yield "Blend If"
    mask = layer.mask and not layer.mask.disabled and layer.mask.parameters
    if mask and (mask.user_mask_feather or mask.vector_mask_feather):
        yield "mask's feather"


@contextmanager
def completed(file: Any, shows: Shows, boards: list[Any], name: str) -> Iterator[Shows]:
    """Adds what the layers that show are lacking. Gives the test of what shows then.

    The artboards among `boards` get their backgrounds.
    """

    def shows_too(layer: Any) -> bool:
        return isinstance(layer, _Wash) or shows(layer)

    def insert(group: Any, index: int, wash: _Wash) -> None:
        group.insert(index, wash)
        undoing.callback(group.remove, wash)

    def complete(group: Any) -> None:
        for layer in [each for each in group if shows(each)]:
            if layer.is_group():
                complete(layer)
            if isinstance(layer, Artboard):
                # Only a group that is drawn apart is cut to its box.
                undoing.enter_context(changed([layer], "blend_mode", BlendMode.NORMAL))
            if layer.has_vector_mask() and not layer.has_mask():
                # psd-tools applies a pixel layer's vector mask only together with a mask of pixels.
                layer.create_mask(Image.new("L", (1, 1), 255))
                layer.mask.data.background_color = 255
            for wash, is_under in list(_washes(file, layer, shows_too, name)):
                riders = 0 if wash.clipping else len(layer.clip_layers)
                insert(group, group.index(layer) + (0 if is_under else 1 + riders), wash)

    with ExitStack() as undoing:
        complete(file)
        for board in boards:
            for wash in _background(file, board) if isinstance(board, Artboard) else ():
                insert(board, 0, wash)
        yield shows_too


@contextmanager
def changed(layers: list[Any], attribute: str, value: object) -> Iterator[None]:
    """Sets an attribute of the layers for the length of the block."""
    before = [getattr(layer, attribute) for layer in layers]
    for layer in layers:
        setattr(layer, attribute, value)
    try:
        yield
    finally:
        for layer, old in zip(layers, before, strict=True):
            setattr(layer, attribute, old)


def _effects(layer: Any) -> list[Any]:
    return [effect for effect in layer.effects if effect.enabled] if layer.has_effects() else []


def _background(file: Any, board: Any) -> Iterator[_Wash]:
    data = next(board.tagged_blocks.get_data(tag) for tag in _ARTBOARD_TAGS if tag in board.tagged_blocks)
    kind = int(data.get(b"artboardBackgroundType", 3))
    if kind in _ARTBOARD_GREYS:
        color = Descriptor(classID=b"RGBC")
        color.update(dict.fromkeys((b"Rd  ", b"Grn ", b"Bl  "), Double(_ARTBOARD_GREYS[kind])))
        yield _Wash(file, board.bbox, {b"Clr ": color}, 1)
    elif kind == 4:
        yield _Wash(file, board.bbox, data, 1)


def _washes(file: Any, layer: Any, shows: Shows, name: str) -> Iterator[tuple[_Wash, bool]]:
    """A layer's shadows and glows, the furthest from it first, each with whether it lies under the layer."""
    effects = [each for kind in _OUTER + _INNER[::-1] for each in _effects(layer) if each.name == kind]
    if not effects or not (box := inked_box(layer, shows)):
        return
    check_size(box[2] - box[0], box[3] - box[1], name)
    fill, is_clipped = layer.fill_opacity / 255, layer.clipping
    with changed([layer], "fill_opacity", 255), changed([layer], "clipping", False):
        shape = composite(layer, viewport=box, layer_filter=shows, as_layer=True)[1][..., 0]
    for effect in (each for each in effects if each.color):
        is_under = effect.name in _OUTER
        alpha = _strength(effect, shape) * (effect.opacity / 100)
        # Clipped to its layer, an inner effect takes on the layer's shape and opacity.
        rides = not is_under and not is_clipped and fill == 1
        if not rides:
            alpha *= layer.opacity / 255 * (1 if is_under else shape)
        if is_under and getattr(effect, "layer_knocks_out", True):
            alpha *= (1 - shape) / np.maximum(1 - shape * fill * layer.opacity / 255, 1e-6)
        wash = _Wash(file, box, effect.descriptor, alpha)
        wash.blend_mode, wash.clipping = effect.blend_mode, rides or is_clipped
        yield wash, is_under


def _strength(effect: Any, shape: Any) -> Any:
    """An outer effect spreads from the shape, and an inner one from all that is not the shape."""
    outside = float(effect.name in _INNER)
    plane, size = np.abs(shape - outside), min(max(effect.size, 0), _LARGEST_SIZE)
    if effect.name.endswith("Shadow"):
        offset = cmath.rect(effect.distance, -math.radians(effect.angle))
        plane = ndimage.shift(plane, (-round(offset.imag), -round(offset.real)), order=0, cval=outside)
    if (spread := size * min(max(effect.choke, 0), 100) / 100) and (plane >= 0.5).any():
        plane = np.maximum(plane, np.clip(spread + 1 - ndimage.distance_transform_edt(plane < 0.5), 0, 1))
    plane = ndimage.gaussian_filter(
        plane, (size - spread) / _SIGMAS_IN_A_SIZE, mode="nearest", truncate=_SIGMAS_IN_A_SIZE
    )
    if effect.name.endswith("Glow"):
        plane = np.minimum(1, plane * 100 / (effect.quality_range or 50))
    return 1 - plane if getattr(effect, "glow_source", None) is GlowSource.CENTER else plane
