"""Searches a picture for its main figure: locates it, traces it, and finds its face and joints."""

from __future__ import annotations

import math

import numpy as np
from PIL import Image
from scipy import ndimage

from gaffe._base.bitmap import Bitmap, Mask, Pixels
from gaffe._base.geometry import Pair
from gaffe._base.reloaded_bitmap import ReloadedBitmap
from gaffe._rig.finding.cutout import Cutout
from gaffe._rig.finding.features import find_features
from gaffe._rig.finding.findings import Findings
from gaffe._rig.finding.ink import Plane
from gaffe._rig.finding.locating import locate, things_in
from gaffe._rig.finding.outline import trace
from gaffe._rig.finding.silhouette import Silhouette
from gaffe._rig.finding.skeleton import find_skeleton
from gaffe._rig.skinning.matte import FAINTEST

_LONGEST_SIDE = 2100
_LEAST_FIGURE = 48
# A picture with less of it clear is a photo with rounded corners, or the like.
_LEAST_CLEAR = 0.05
# The figure is studied at this many cells along its longer side.
_CELLS, _RIM = 260, 4
_SOLID = 80


def search(bitmap: Bitmap, size: Pair) -> Findings | None:
    """`bitmap` covers a picture of `size`. None if nothing is drawn on it."""
    photo, alpha = _photo(bitmap)
    has_alpha = (alpha < FAINTEST).mean() > _LEAST_CLEAR
    things = things_in(alpha > _SOLID, (alpha > _SOLID).astype(np.float32)) if has_alpha else locate(photo)
    if not things:
        return None
    rivals = sum(_is_rival(other, things[0]) for other in things[1:])
    cutout = _own_part(things[0], rivals) if has_alpha else trace(photo, things[0])
    if cutout and not has_alpha:
        # Nothing finer than the outline is needed.
        shrink = min(1.0, len(cutout.alpha) / (cutout.window[3] - cutout.window[1]) / photo.height)
        photo = photo.resize(
            (math.ceil(photo.width * shrink), math.ceil(photo.height * shrink)), Image.Resampling.BOX
        )
        alpha = np.full(photo.size[::-1], 255, np.uint8)
    page = Bitmap(np.dstack([np.asarray(photo), alpha]))
    figure = Image.frombuffer("RGBa", photo.size, (cutout.lift(page) if cutout else page).pixels)
    box = figure.getchannel(3).point([0] * _SOLID + [255] * (256 - _SOLID)).getbbox()
    if box is None:
        return None
    side = max(box[2] - box[0], box[3] - box[1])
    colors, inside = _close_up(figure.crop(box), _CELLS / side)
    body = Silhouette(inside)
    face = find_features(colors, body)
    skeleton = find_skeleton(body, face)
    pixel = np.array([size.real, size.imag]) / photo.size

    def in_picture(place: Pair) -> list[int]:
        within = (np.array([place.real, place.imag]) - _RIM) * side / _CELLS
        return [round(each) for each in (box[:2] + within) * pixel]

    is_figure = face is not None or len(skeleton.doubts) < 3
    return Findings(
        box=[round(each) for each in box * np.tile(pixel, 2)],
        joints={name: in_picture(place) for name, place in skeleton.joints.items() if is_figure},
        eyes=[in_picture(eye) for eye in face.eyes] if face else [],
        mouth=in_picture(face.mouth) if face and face.mouth else None,
        drawn=skeleton.drawn,
        doubts=skeleton.doubts + (face.doubts if face else ["eyes"]),
        rivals=rivals,
        is_tiny=side * bitmap.width / photo.width < _LEAST_FIGURE,
        cutout=cutout,
    )


def _close_up(figure: Image.Image, scale: float) -> tuple[Plane, Mask]:
    """Its colours on white and its silhouette, at the size at which they are studied, with a clear rim."""
    size = max(1, round(figure.width * scale)), max(1, round(figure.height * scale))
    planes = (
        np.array([band.resize(size, Image.Resampling.HAMMING) for band in figure.split()], np.float32) / 255
    )
    planes = np.pad(planes, ((0, 0), (_RIM, _RIM), (_RIM, _RIM)))
    return planes[:3] + 1 - planes[3], planes[3] > 0.15 * planes[3].max()


def _is_rival(thing: Mask, main: Mask) -> bool:
    """Whether it is a figure too: nearly as tall, and on two legs."""
    if thing.any(axis=1).sum() < 0.4 * main.any(axis=1).sum():
        return False
    alone = Image.fromarray(thing * np.uint8(255))
    alone = alone.crop(alone.getbbox())
    _, inside = _close_up(Image.merge("RGBa", [alone] * 4), _CELLS / 2 / max(alone.size))
    skeleton = find_skeleton(Silhouette(inside), None)
    return not {"left leg", "right leg"} & set(skeleton.doubts)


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
