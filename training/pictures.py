"""Makes drawings, and shows each to the network in many ways, as gaffe would cut it out of a photo."""

import math
from random import choice, gauss, randrange, uniform
from typing import NamedTuple

import cv2
import numpy as np
from doodles import any_doodle
from figures import any_figure
from shapes import chance, jitter, spread, turn

from gaffe._rig.finding.network import GROUND, LANDMARKS, MIRRORED, SIDE

OF_FACE = np.array([name.endswith(("eye", "mouth")) for name in LANDMARKS])
_DOODLE_SHARE, _CLOSE_UP_SHARE = 0.035, 0.18
_CELLS = np.arange(SIDE, dtype=np.float32) + 0.5
_NOISE = np.random.default_rng(0).standard_normal((2 * SIDE, 2 * SIDE), np.float32)


class Drawing(NamedTuple):
    """`picture` is a JPEG. `masks` are packed bits at half its size: the cut-out, and the figure itself.

    Places are complex, and not a number for a landmark that is not drawn.
    """

    picture: np.ndarray
    masks: np.ndarray
    hull: np.ndarray
    landmarks: np.ndarray
    facing: int


def any_drawing():
    sketch, facing = (any_doodle(), 0) if chance(_DOODLE_SHARE) else any_figure()
    picture, cover, places = sketch.render()
    cover = cv2.resize(cover, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) > 60
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cover.shape, interpolation=cv2.INTER_AREA)
    ink = grey < 243
    # Features that are lost in dark colouring must not be guessed at.
    face = [name for name in places if name.endswith(("eye", "mouth"))]
    if not any(_shows(grey, places[name] / 2) for name in face):
        places = {name: place for name, place in places.items() if name not in face}
    # A real cut-out is what the ink encloses, so it leaks through a wide break in an outline.
    cut = cv2.morphologyEx(
        (ink if chance(0.35) else ink | cover).view("u1"), cv2.MORPH_CLOSE, np.ones((3, 3))
    )
    cv2.drawContours(cut, cv2.findContours(cut, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, 1, -1)
    return Drawing(
        cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, randrange(60, 92)))[1],
        np.packbits([cut, cover], axis=-1),
        cv2.convexHull(cv2.findNonZero(cut | cover)).reshape(-1, 2) @ (2, 2j) + 1 + 1j,
        np.array([places.get(name, math.nan) for name in LANDMARKS], complex),
        facing,
    )


def _shows(grey, place):
    patch = cv2.getRectSubPix(grey, (15, 15), (place.real, place.imag))
    return patch.std() > 11 or patch.mean() > 110


def any_view(drawing):
    """A picture; its landmarks; which of them count; the gaps in it, at a quarter size; and its facing."""
    flip, tilt, stretch = choice([-1, 1]), turn(gauss(0, 5 if chance(0.85) else 14)), spread(0.82, 1.18)

    def posed(places):
        return (places.real * flip * stretch + 1j * places.imag) * tilt

    hull, landmarks = posed(drawing.hull), posed(drawing.landmarks)
    middle = complex(hull.real.min() + hull.real.max(), hull.imag.min() + hull.imag.max()) / 2
    side = max(np.ptp(hull.real), np.ptp(hull.imag)) * uniform(1.03, 1.15)
    face = landmarks[OF_FACE][~np.isnan(landmarks[OF_FACE])]
    is_close = len(face) > 0 and chance(_CLOSE_UP_SHARE)
    if is_close:
        side = max(side * uniform(0.3, 0.6), 3 * abs(face - face.mean()).max())
        middle = face.mean() + jitter(0.06 * side)
    middle += jitter(0.012 * side)
    # Stretching bands of the picture gives one drawing many proportions.
    knots = np.linspace(0, SIDE, 5)
    across, down = (np.cumsum([0, *np.exp(np.random.randn(4) * size)]) for size in (0.07, 0.14))
    across, down = ((each / each[-1] - 0.5) * side for each in (across, down))
    columns = ((np.interp(_CELLS, knots, across) + middle) / tilt).astype(np.complex64)
    rows = (1j * np.interp(_CELLS, knots, down) / tilt).astype(np.complex64)[:, None]
    x, y = (columns.real + rows.real) * (flip / stretch), columns.imag + rows.imag
    landmarks -= middle
    landmarks = np.interp(landmarks.real, across, knots) + 1j * np.interp(landmarks.imag, down, knots)

    picture = cv2.imdecode(drawing.picture, cv2.IMREAD_COLOR)
    picture = cv2.GaussianBlur(picture, (3, 3), max(0.3, side / SIDE * uniform(0.35, 0.6)))
    picture = cv2.remap(picture, x - 0.5, y - 0.5, cv2.INTER_LINEAR, borderValue=(255, 255, 255))
    masks = np.unpackbits(drawing.masks, axis=-1) * np.uint8(255)
    cut, cover = (cv2.remap(mask, x / 2 - 0.5, y / 2 - 0.5, cv2.INTER_LINEAR) for mask in masks)
    # A picture that came cut out has its gaps open already.
    cut = cover if chance(0.08) else cut
    gaps = cv2.resize(cv2.subtract(cut, cover), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return (
        _on_ground(_recoloured(picture, cut), cut),
        landmarks[MIRRORED] if flip < 0 else landmarks,
        OF_FACE | (not is_close),
        gaps,
        drawing.facing * flip + 1,
    )


def _recoloured(picture, cut):
    """Other pens, a harder or lighter hand, and paper that is not quite evened out."""
    mix = np.eye(3)[np.random.permutation(3)] if chance(0.5) else np.eye(3)
    mix += (1 / 3 - mix) * (1 if chance(0.1) else uniform(-0.2, 0.35))
    shades = np.linspace(0, 1, 256) ** spread(0.65, 2)
    shades = 1 - (1 - shades) * min(1, uniform(0.55, 1.7))
    picture = cv2.LUT(cv2.transform(picture, mix), np.rint(255 * shades).astype("u1"))
    if chance(0.5):
        top, left = randrange(SIDE), randrange(SIDE)
        light = cv2.resize(np.random.randn(6, 6).astype("f4"), (SIDE, SIDE)) * uniform(0, 9)
        light += _NOISE[top : top + SIDE, left : left + SIDE] * spread(1, 7)
        if chance(0.08):
            rules = (_CELLS[:, None] + _CELLS * gauss(0, 0.05)) % uniform(7, 25) < 1
            light += rules * np.float32(uniform(15, 70))
        picture = cv2.subtract(picture, cv2.merge([light.clip(0, 255).astype("u1") & cut] * 3))
    return picture


def _on_ground(picture, cut):
    shade = cv2.merge([cv2.convertScaleAbs(cut, alpha=1 - part / 255, beta=part) for part in GROUND])
    return cv2.multiply(picture, shade, scale=1 / 255)
