"""Pixels as the frames that video encoders take. Any thread may call these."""

from __future__ import annotations

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc
from PIL import Image

from gaffe._base.bitmap import Pixels


def frame_420(yuv: Pixels, size: tuple[int, int], alpha: Pixels | None = None) -> av.VideoFrame:
    """From Y, U and V planes with even sides, one after another. They are cut to `size`."""
    height, width = len(yuv) * 2 // 3, yuv.shape[1]
    if alpha is None and size == (width, height):
        return av.VideoFrame.from_numpy_buffer(yuv, format="yuv420p")
    frame = av.VideoFrame(*size, "yuv420p" if alpha is None else "yuva420p")
    sources = [
        yuv[:height],
        *yuv[height:].reshape(2, height // 2, width // 2),
        *([] if alpha is None else [alpha]),
    ]
    for plane, source in zip(frame.planes, sources, strict=True):
        rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)
        rows[:, : plane.width] = source[: plane.height, : plane.width]
    return frame


def frame_444(pixels: Pixels, format: str) -> av.VideoFrame:
    """From RGBA, in BT.709 and limited range."""
    frame = av.VideoFrame.from_numpy_buffer(pixels, format="rgba")
    frame = frame.reformat(
        format=format, dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG, threads=1
    )
    # ProRes tags each frame.
    frame.color_primaries, frame.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
    return frame


def bleed(pixels: Pixels) -> Pixels:
    """Straight RGBA whose clear pixels take the colour of those near them.

    A lossy encoder mixes neighbours, and black ones would give a figure a dark rim.
    """
    shows = pixels[..., 3] > 0
    if shows.all() or not shows.any():
        return pixels
    height, width = shows.shape
    packed = pixels.view("<u4")
    solid = ((packed | 0xFF000000) * shows[..., np.newaxis]).view(np.uint8)
    halved = Image.frombuffer("RGBa", (width, height), solid).reduce(2).convert("RGBA")
    near = bleed(np.asarray(halved)).view("<u4") & 0xFFFFFF
    around = near.repeat(2, axis=1).repeat(2, axis=0)[:height, :width]
    return np.where(shows[..., np.newaxis], packed, around).view(np.uint8)
