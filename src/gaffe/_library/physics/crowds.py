"""Draws many copies of one picture or node as a single item."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from gaffe._base.color import WHITE, Color
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Floats, Matrix, Pairs
from gaffe._display.items import Blend, Item, Sprites
from gaffe._library.physics.baking import PlacedShape, baked
from gaffe._library.physics.common import Relative, extent, magnification, visible_family
from gaffe._media.image.pictures import Picture
from gaffe._model.parts import BitmapPart, Part, ShapePart, level_of, picture_part
from gaffe._model.placement import Placed, parent_from_node
from gaffe._score.protocols import Viewport
from gaffe._sim.particles import Sighting


class _Layer(NamedTuple):
    """The art of its stamp is the model."""

    picture_part: BitmapPart
    tint: Color = WHITE


class CrowdModel(NamedTuple):
    """What is copied, around its pivot. `size` is its longer side; `layers` makes it sharp at a scale."""

    size: float
    layers: Callable[[float], list[_Layer]]

    def copies(self, seen: Sighting, viewport: Viewport, blend: Blend) -> tuple[Part, ...]:
        axes = seen.sizes / self.size * np.exp(1j * seen.angles)
        layers = self.layers(level_of(viewport.scale * float(seen.sizes.max(initial=0)) / self.size))
        return (_Crowd(layers, seen.places, axes, seen.tints, blend),) if layers else ()


def _whole_viewport(scale: float) -> Viewport:
    """For art that is placed many times, so that only its scale is known."""
    return Viewport(level_of(scale), Matrix(), (0, 0))


def picture_model(picture: Picture) -> CrowdModel:
    centred = Matrix.placing(-picture.size / 2)
    size = max(picture.size.real, picture.size.imag)
    return CrowdModel(size, lambda scale: [_Layer(picture_part(picture, centred, _whole_viewport(scale)))])


def node_model(state: Placed[Any]) -> CrowdModel:
    """A node and its children as they look now, wherever it stands."""
    family = list(visible_family(state, parent_from_node(state.pose, state.node)._replace(dx=0.0, dy=0.0)))

    def layers(scale: float) -> list[_Layer]:
        found: list[_Layer] = []
        for _, run in groupby(_pieces(family, scale), type):
            alike = list(run)
            coats = tuple(each for each in alike if isinstance(each, PlacedShape))
            found += (
                [_Layer(baked(coats, scale))]
                if coats
                else [each for each in alike if isinstance(each, _Layer)]
            )
        return found

    return CrowdModel(extent(family) or 1.0, layers)


def _pieces(family: list[Relative], scale: float) -> Iterator[_Layer | PlacedShape]:
    for state, from_art, channels in family:
        tint = Color(*channels.tolist())
        for part in state.look(_whole_viewport(scale * magnification(from_art))):
            if isinstance(part, BitmapPart) and not (part.tile_x or part.tile_y):
                yield _Layer(replace(part, art_from_own=from_art @ part.art_from_own), tint)
            elif type(part) is not ShapePart:
                hint = "use a shape, text, or a sprite that is neither tiled nor cropped"
                raise Fault(f"`{state.node}` cannot be a particle", hint, span=state.node.span)
            elif len(part.outline.points):
                yield PlacedShape(part.outline, part.paint, from_art, tint)


@dataclass(frozen=True, eq=False)
class _Crowd:
    """Each copy lays all the layers at its place, with its x axis along `axes`."""

    layers: list[_Layer]
    places: Pairs
    axes: Pairs
    tints: Floats
    blend: Blend

    def item(self, frame_from_art: Matrix, tint: Color = WHITE) -> Item:
        stamps, own_tints = zip(*self.layers, strict=True)
        matrices = np.stack([self._matrices(each.art_from_own, frame_from_art) for each in stamps], axis=1)
        return Sprites(
            tuple(each.bitmap for each in stamps) * len(self.places),
            matrices.reshape(-1, 6),
            (self.tints[:, None] * np.multiply(own_tints, tint)).reshape(-1, 4),
            self.blend,
            stamps[0].pixelated,
        )

    def _matrices(self, own: Matrix, frame: Matrix) -> Floats:
        world = np.multiply.outer(np.add(own[:3], np.multiply(own[3:], 1j)), self.axes)
        world[2] += self.places
        x, y = frame.xx * world.real + frame.xy * world.imag, frame.yx * world.real + frame.yy * world.imag
        x[2] += frame.dx
        y[2] += frame.dy
        return np.concatenate([x, y]).T
