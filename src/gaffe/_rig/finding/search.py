"""Searches a picture for its main figure: locates it, traces it, and finds its face and joints."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage

from gaffe._base.bitmap import Bitmap, Mask, Pixels
from gaffe._base.geometry import Floats, Pair
from gaffe._base.reloaded_bitmap import ReloadedBitmap
from gaffe._rig.finding.cutout import Cutout
from gaffe._rig.finding.features import find_features
from gaffe._rig.finding.findings import Findings
from gaffe._rig.finding.gaps import with_gaps_open
from gaffe._rig.finding.locating import locate, things_in
from gaffe._rig.finding.outline import Tracing, trace
from gaffe._rig.finding.skeleton import find_skeleton, is_figure
from gaffe._rig.finding.views import View
from gaffe._rig.skinning.matte import FAINTEST

_LONGEST_SIDE = 2100
_LEAST_FIGURE = 48
# A picture with less of it clear is a photo with rounded corners, or the like.
_LEAST_CLEAR = 0.05
_SOLID = 80
# What is less tall than this, beside the main thing, is a doodle even if it is a figure.
_LEAST_RIVAL = 0.4


class _Thing(NamedTuple):
    """Something that is drawn. `figure` is it cut out, and cropped at `corner` of its outline.

    `box` is the top left and the bottom right of that in the photo, as shares of the photo's sides.
    """

    sighting: Mask
    outline: Tracing | None
    figure: Image.Image
    corner: Pair
    box: Floats
    view: View


def search(bitmap: Bitmap, size: Pair) -> Findings | None:
    """`bitmap` covers a picture of `size`. None if nothing is drawn on it."""
    photo, alpha = _photo(bitmap)
    has_alpha = (alpha < FAINTEST).mean() > _LEAST_CLEAR
    sightings = things_in(alpha > _SOLID, (alpha > _SOLID).astype(np.float32)) if has_alpha else locate(photo)
    heights = [each.any(axis=1).sum() for each in sightings]
    tall = [
        each for each, height in zip(sightings, heights, strict=True) if height > _LEAST_RIVAL * heights[0]
    ]
    things = [_examine(photo, alpha if has_alpha else None, each) for each in tall]
    figures = [thing for thing in things if thing and is_figure(thing.view)]
    if (main := next(iter([*figures, *things]), None)) is None:
        return None
    rivals = len(figures[1:])
    face = find_features(main.figure, main.view)
    skeleton = find_skeleton(main.figure, main.view, face)
    low, high = main.box * (size.real, size.imag)

    def in_picture(place: Pair) -> list[int]:
        return [round(each) for each in low + (high - low) * (place.real, place.imag) / main.figure.size]

    if main.outline:
        cutout: Cutout | None = with_gaps_open(main.outline, main.corner, main.view, skeleton.joints).cutout()
    else:
        cutout = _own_part(main.sighting, rivals)
    return Findings(
        box=[round(each) for each in (*low, *high)],
        joints={name: in_picture(place) for name, place in skeleton.joints.items() if figures},
        eyes=[in_picture(eye) for eye in face.eyes],
        mouth=in_picture(face.mouth) if face.mouth else None,
        drawn=skeleton.drawn,
        doubts=skeleton.doubts + face.doubts,
        rivals=rivals,
        is_tiny=bool(max(np.ptp(main.box, axis=0) * (bitmap.width, bitmap.height)) < _LEAST_FIGURE),
        cutout=cutout,
    )


def _examine(photo: Image.Image, alpha: Pixels | None, sighting: Mask) -> _Thing | None:
    """`alpha` is that of a picture which is cut out already. None if nothing is left of the thing."""
    outline = None
    if alpha is None:
        outline = trace(photo, sighting)
        window, cutout = outline.window.reshape(2, 2), outline.cutout()
        page = np.dstack([outline.pixels, np.full_like(cutout.alpha, 255)])
        pixels = cutout._replace(window=np.array([0.0, 0, 1, 1])).lift(Bitmap(page)).pixels
    else:
        window = np.array([[0.0, 0], [1, 1]])
        pixels = np.dstack([np.asarray(photo), alpha]) * ndimage.maximum_filter(sighting, 5)[..., None]
    lifted = Image.frombuffer("RGBa", pixels.shape[1::-1], pixels)
    if (box := lifted.getchannel(3).point([0] * _SOLID + [255] * (256 - _SOLID)).getbbox()) is None:
        return None
    figure, shares = (
        lifted.crop(box),
        window[0] + np.ptp(window, axis=0) * np.reshape(box, (2, 2)) / lifted.size,
    )
    return _Thing(sighting, outline, figure, complex(*box[:2]), shares, View.whole(figure))


def _own_part(thing: Mask, rivals: int) -> Cutout | None:
    """A picture that is already cut out stays as it is, unless it holds several figures."""
    kept = ndimage.maximum_filter(thing, 5) * np.uint8(255)
    return Cutout(np.array([0.0, 0, 1, 1]), kept, None, False) if rivals else None


def _photo(bitmap: Bitmap) -> tuple[Image.Image, Pixels]:
    """Its colours and its alpha, no larger than they need be."""
    halvings = ((max(bitmap.width, bitmap.height) - 1) // _LONGEST_SIDE).bit_length()
    if isinstance(bitmap, ReloadedBitmap):
        pixels = bitmap.halved(halvings).pixels
    else:
        whole = Image.frombuffer("RGBa", (bitmap.width, bitmap.height), bitmap.pixels)
        pixels = np.asarray(whole.reduce(1 << halvings))
    return Image.fromarray(np.ascontiguousarray(pixels[..., :3])), np.ascontiguousarray(pixels[..., 3])
