"""An SVG picture as a composition of its own shapes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from gaffe._base.color import Color
from gaffe._base.geometry import Matrix, Pair, Pairs
from gaffe._lottie import curves, paints
from gaffe._lottie.assets import SHAPES, Assets, LayerContent, with_matte
from gaffe._lottie.keyframes import Json, digits_for, fixed, number
from gaffe._lottie.paints import Tints
from gaffe._lottie.transforms import still
from gaffe._media.paths.curves import Contour
from gaffe._media.svg.geometry import stretch_of
from gaffe._media.svg.picture import SvgPicture
from gaffe._media.svg.shapes import SvgGroup, SvgShape

_CAPS = {"butt": 1, "round": 2, "square": 3}
_JOINS = {"miter": 1, "round": 2, "bevel": 3}
# In frame pixels: the precision of coordinates, and how far a tile overlaps the next.
_SLACK, _BLEED = 0.03, 1.0


def drawing(
    picture: SvgPicture,
    art: Sequence[SvgShape | SvgGroup],
    tints: Tints,
    scales: tuple[float, float],
    wraps: tuple[bool, bool],
    assets: Assets,
) -> LayerContent:
    """`scales` are the least and the most frame pixels for a unit. The layer has to give the opacity."""
    bleed = min(_BLEED / scales[0], picture.size.real / 20, picture.size.imag / 20) * complex(*wraps)
    extent = picture.size + 2 * bleed
    # A composition's size is whole, so the units are stretched a little to fit.
    size = complex(math.ceil(extent.real - 1e-6), math.ceil(extent.imag - 1e-6))
    placed = Matrix.placing(-bleed, complex(extent.real / size.real, extent.imag / size.imag))
    opaque = tints._replace(values=np.column_stack([tints.values[:, :3], np.ones(len(tints.values))]))
    writer = _Writer(picture, placed, size, bleed, opaque, 2 ** math.ceil(math.log2(scales[1])), assets)
    return assets.composition(writer.layers(art), size, placed)


class _Writer:
    def __init__(
        self,
        picture: SvgPicture,
        placed: Matrix,
        size: Pair,
        bleed: Pair,
        tints: Tints,
        scale: float,
        assets: Assets,
    ) -> None:
        self._picture, self._size, self._bleed, self._tints = picture, size, bleed, tints
        self._scale, self._assets = scale, assets
        self._own_from_drawing = placed.inverse() @ Matrix.placing(-picture.corner)

    def layers(self, art: Sequence[SvgShape | SvgGroup]) -> list[Json]:
        layers: list[Json] = []
        for is_shape, run in groupby(art, lambda each: isinstance(each, SvgShape)):
            members = list(run)
            if not is_shape:
                layers += (
                    layer for each in members if isinstance(each, SvgGroup) for layer in self._apart(each)
                )
            elif shown := [
                self._shape(each) for each in members if isinstance(each, SvgShape) and self._shows(each)
            ]:
                layers.append(self._assets.layer(LayerContent({"ty": SHAPES, "shapes": shown[::-1]})))
        return layers

    def _apart(self, group: SvgGroup) -> list[Json]:
        inside, clip = self.layers(group.art), self.layers(group.clip or ())
        if not inside or (group.clip is not None and not clip):
            return []
        layer = self._assets.layer(self._assets.composition(inside, self._size))
        layer["ks"]["o"] = fixed(number(100 * group.opacity, 1))
        return with_matte(layer, clip[0]) if clip else [layer]

    def _shows(self, shape: SvgShape) -> bool:
        """A cel of a sheet leaves out the other cels."""
        low, high = shape.path.bounds
        reach = shape.pen.width * max(1, shape.pen.miter_limit) * (1 + 1j) if shape.pen else 0j
        low, high, matrix = low - reach, high + reach, self._own_from_drawing @ shape.matrix
        box = matrix.apply_all(
            np.array([(x, y) for x in (low.real, high.real) for y in (low.imag, high.imag)])
        )
        return bool(
            (box.max(axis=0) > 0).all() and (box.min(axis=0) < (self._size.real, self._size.imag)).all()
        )

    def _shape(self, shape: SvgShape) -> Json:
        slack = _SLACK / (self._scale * stretch_of(shape.matrix))
        digits = digits_for(slack)
        items = [self._path(contour, shape, digits) for contour in shape.path.contours]
        if shape.pen:
            paint, width, cap, join, miter_limit, dashes, dash_offset = shape.pen
            stroke = paints.style([paint], self._tints, slack) | {
                "ty": "st" if isinstance(paint, Color) else "gs",
                "w": fixed(number(width, digits + 1)),
                "lc": _CAPS[cap],
                "lj": _JOINS[join],
                "ml": miter_limit,
            }
            if dashes:
                lengths = [
                    *(("dg"[index % 2], each) for index, each in enumerate(dashes)),
                    ("o", dash_offset),
                ]
                # lottie-web keeps them by name, so each needs its own.
                stroke["d"] = [
                    {"n": kind, "nm": f"{kind}{index}", "v": fixed(number(length, digits + 1))}
                    for index, (kind, length) in enumerate(lengths)
                ]
            items.append({"ty": stroke["ty"]} | stroke)
        # ThorVG loses a stroke whose fill has no area.
        if shape.fill and not all(map(_is_one_line, shape.path.contours)):
            items.append(paints.fill([shape.fill], self._tints, slack, shape.even_odd))
        return {"ty": "gr", "it": [*items, {"ty": "tr", **still(self._own_from_drawing @ shape.matrix)}]}

    def _path(self, contour: Contour, shape: SvgShape, digits: int) -> Json:
        cubics = np.array(contour.cubics)
        if (
            contour.closed
            and len(cubics) > 1
            and not np.ptp(cubics[-1].view(float).reshape(4, 2), axis=0).any()
        ):
            cubics = cubics[:-1]
        if self._bleed and _is_opaque(shape):
            cubics = self._overlapping(cubics, shape.matrix)
        start, out, into, end = cubics.T
        is_line = np.abs(3 * out - 2 * start - end) + np.abs(3 * into - start - 2 * end) < 10.0**-digits
        rows: Pairs = np.stack([start, np.where(is_line, start, out), np.where(is_line, end, into)], axis=1)
        if not contour.closed:
            # A line of no length is a dot, which some players draw only if it has a direction.
            last = end[-1] + 2 * 10.0**-digits * (np.abs(cubics - start[0]).max() < 10.0**-digits)
            rows = np.concatenate([rows, [[last, last, start[0]]]])
        return {"ty": "sh", "ks": fixed(curves.bezier(rows, digits, contour.closed))}

    def _overlapping(self, cubics: Pairs, matrix: Matrix) -> Pairs:
        """Points on a tile's edge move out, or two soft edges would meet there and leave a seam."""
        picture, back = self._picture, matrix.inverse()
        at = matrix.apply_all(cubics.reshape(-1, 1).view(float)) - (picture.corner.real, picture.corner.imag)
        size = np.array([picture.size.real, picture.size.imag])
        outwards = (np.abs(at - size) < 1e-4 * size).astype(float) - (np.abs(at) < 1e-4 * size)
        shifts = back._replace(dx=0, dy=0).apply_all(outwards * (self._bleed.real, self._bleed.imag))
        return np.asarray(cubics + (shifts @ np.array([1, 1j])).reshape(-1, 4))


def _is_one_line(contour: Contour) -> bool:
    points = np.array(contour.cubics).ravel() - contour.cubics[0][0]
    longest = points[np.abs(points).argmax()]
    return bool(np.abs((points * longest.conjugate()).imag).max() <= 1e-9 * abs(longest) ** 2)


def _is_opaque(shape: SvgShape) -> bool:
    own = [paint for paint in (shape.fill, shape.pen and shape.pen.paint) if paint]
    colors = (
        color for each in own for color in ([each] if isinstance(each, Color) else dict(each.stops).values())
    )
    return all(color.alpha >= 1 for color in colors)
