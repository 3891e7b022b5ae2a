"""A decoded frame to premultiplied sRGB."""

from __future__ import annotations

from functools import cache

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from PIL import Image, ImageFilter

from gaffe._base.bitmap import Bitmap
from gaffe._media.image.color_spaces import VIDEO_CURVES, of_code_points

# Numbers of ITU-T H.273. The usual primaries are those of sRGB, or too near them to tell apart.
_UNSTATED, _SRGB_CURVE = 2, 13
_USUAL_PRIMARIES = (0, 1, _UNSTATED, 5, 6, 7)
_USUAL_CURVES = (0, _UNSTATED, _SRGB_CURVE, 4, 5, *VIDEO_CURVES)
_SCALING = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_TABLE_STEP = 5


def has_alpha(frame: VideoFrame) -> bool:
    return frame.format.has_palette or any(each.is_alpha for each in frame.format.components)


def bitmap_of(frame: VideoFrame, width: int, height: int, keeps_alpha: bool) -> Bitmap:
    """As in a browser, a frame with no tags is BT.709 if it is large, and video's curves count as sRGB's."""
    is_large = frame.width > 1024 or frame.height > 576
    matrix = Colorspace.ITU709 if frame.colorspace == _UNSTATED and is_large else None
    converted = VideoReformatter().reformat(
        frame, width, height, "rgba", src_colorspace=matrix, interpolation=_SCALING, threads=1
    )
    pixels = np.ascontiguousarray(converted.to_ndarray(), np.uint8)
    curve = _SRGB_CURVE if frame.color_trc in _USUAL_CURVES else frame.color_trc
    if curve != _SRGB_CURVE or frame.color_primaries not in _USUAL_PRIMARIES:
        pixels = np.array(Image.fromarray(pixels).filter(_table(frame.color_primaries, curve)))
    if has_alpha(frame):
        image = Image.fromarray(pixels)
        pixels = np.array(image.convert("RGBa") if keeps_alpha else image.convert("RGB").convert("RGBA"))
    return Bitmap(pixels)


@cache
def _table(primaries: int, curve: int) -> ImageFilter.Color3DLUT:
    """Looking colours up is several times as fast as working each out."""
    count = 255 // _TABLE_STEP + 1
    grid = (np.indices((count,) * 3)[::-1].reshape(3, count, -1).transpose(1, 2, 0) * _TABLE_STEP).astype(
        np.uint8
    )
    converted = of_code_points(primaries, curve).to_srgb(Image.fromarray(grid), lambda: None)
    return ImageFilter.Color3DLUT(count, np.asarray(converted, np.float32).reshape(-1) / 255)
