"""Makes the display list of a pose."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gaffe._base.cel_cache import CELS
from gaffe._base.color import CLEAR, WHITE, Color
from gaffe._base.geometry import Floats, Matrix, Outline
from gaffe._display.culling import without_hidden
from gaffe._display.items import Blend, DisplayList, Group, Halo, Item
from gaffe._display.reel import Lens
from gaffe._model.camera import Camera
from gaffe._model.gradients import paint_over
from gaffe._model.location import location_of
from gaffe._model.parts import FULL_LIGHT, ShapePart
from gaffe._stage.compose.batches import PartBatch, batches
from gaffe._stage.compose.looks import Looks, matte
from gaffe._stage.compose.order import DrawOrder, EffectGroup
from gaffe._stage.compose.placing import Placements, Placer
from gaffe._stage.compose.snapping import snapped, with_turned_cels
from gaffe._stage.compose.table import NodeTable
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.state import FilmState

# A blur reaches about this many standard deviations.
_REACH = 2.5


@lru_cache(maxsize=4)
def _untinted(rows: int) -> Floats:
    return np.ones((rows, 4))


class Composer:
    """It keeps what it can from frame to frame, but a display list depends on the pose alone."""

    def __init__(self, state: FilmState, lens: Lens) -> None:
        self._state, self._lens = state, lens
        width, height = state.score.size
        self._zoom = complex(lens.size[0] / width, lens.size[1] / height)
        self._table, self._looks = NodeTable(state), Looks(state)
        self._placer = Placer(self._table)
        self._tinted: tuple[object, Floats, tuple[NDArray[np.bool_], Floats]] | None = None
        self._order: tuple[Hashable, DrawOrder] | None = None
        self._tolerance: float = state.score.settings["cels.tolerance"].value

    def display_list(self, pose: FilmPose) -> DisplayList:
        return self._compose(pose, lifts=False)[0]

    def display_list_in_two(self, pose: FilmPose) -> tuple[DisplayList, tuple[Item, ...]]:
        """For a transition: the scene, and the film's own fixed nodes, which stay on top of it."""
        return self._compose(pose, lifts=True)

    def _compose(self, pose: FilmPose, lifts: bool) -> tuple[DisplayList, tuple[Item, ...]]:
        with CELS.with_budget(self._state.score.settings["cels.budget"].value):
            self._table.update(pose)
            placed = self._placer.place(pose, self._zoom)
            if self._tolerance:
                placed = snapped(placed, self._table, self._has_effect(), self._zoom, self._tolerance)
            self._looks.update(self._table, placed, pose, self._lens.size)
            apart, tints = self._apart_and_tints(placed)
            order = self._order_for(placed, apart, lifts)
            light = self._lighting(pose, placed, tints)
            background, ground = self._ground(pose, is_lit=light is not None)
            world = (*ground, *self._backdrop(pose), *self._items(order.world, pose, placed, tints))
            lit = world if light is None else (Group(world, light=light),)
            items = (*lit, *self._items(order.fixed, pose, placed, tints))
            display_list = DisplayList(
                self._lens.size,
                background,
                with_turned_cels(items) if self._tolerance else items,
                nodes=(pose.scene,),
            )
            return without_hidden(display_list), self._items(order.lifted, pose, placed, tints)

    def _has_effect(self) -> NDArray[np.bool_]:
        table = self._table
        has_effect: NDArray[np.bool_] = (table["blur"] > 0) | (table["glow"] > 0) | (table["shadow"] != 0)
        return has_effect

    def _drawn_apart(self, placed: Placements) -> NDArray[np.bool_]:
        table, looks = self._table, self._looks
        is_composite = looks.part_counts > 1
        is_composite[table.parents[placed.shown]] = True
        as_a_whole = table["opacity"] < 1
        as_a_whole[list(looks.blends)] = True
        apart: NDArray[np.bool_] = (is_composite & as_a_whole) | self._has_effect()
        apart[list(looks.clips)] = True
        return apart

    def _apart_and_tints(self, placed: Placements) -> tuple[NDArray[np.bool_], Floats]:
        """What is drawn apart takes its opacity as a whole, on its group. Both are kept until they change."""
        table, looks = self._table, self._looks
        columns = (
            *(table[name] for name in ("opacity", "blur", "glow", "shadow")),
            placed.shown,
            looks.part_counts,
        )
        key = [*(each.tobytes() for each in columns), {*looks.blends}, {*looks.clips}]
        if self._tinted is None or self._tinted[0] != key or self._tinted[1] is not placed.tint:
            apart = self._drawn_apart(placed)
            tints = placed.tint * np.where(apart, 1.0, np.clip(table["opacity"], 0, 1))[:, None]
            self._tinted = key, placed.tint, (apart, tints)
        return self._tinted[2]

    def _order_for(self, placed: Placements, apart: NDArray[np.bool_], lifts: bool = False) -> DrawOrder:
        columns = (
            self._table["z"],
            self._table.parents,
            self._table["rank"],
            placed.shown,
            placed.depth,
            placed.parallax == 0,
            apart,
        )
        key = (self._looks.version, self._state.scene, lifts, *(column.tobytes() for column in columns))
        if self._order is None or self._order[0] != key:
            self._order = key, DrawOrder(self._table, placed, self._looks, apart, self._state, lifts)
        return self._order[1]

    def _items(
        self, layers: list[PartBatch | EffectGroup], pose: FilmPose, placed: Placements, tints: Floats
    ) -> tuple[Item, ...]:
        return tuple(
            layer.item(placed, tints)
            if isinstance(layer, PartBatch)
            else self._group(layer, pose, placed, tints)
            for layer in layers
        )

    def _group(self, group: EffectGroup, pose: FilmPose, placed: Placements, tints: Floats) -> Group:
        table, row = self._table, group.row
        node, view = self._state.rows[row] or pose.root, complex(placed.view[row])
        halos = []
        if shadow := complex(table["shadow"][row]) * view:
            halos.append(Halo(shadow, abs(shadow) / _REACH, pose.read(node, "shadow_color")))
        if (glow := float(table["glow"][row])) > 0:
            color = pose.read(node, "glow_color")
            halos.append(
                Halo(0j, glow * abs(view) / _REACH, color if color.alpha else None, 1 + min(1.0, glow))
            )
        clip, mode = None, row in self._looks.clips and pose.read(node, "clip_mode")
        if mode == "alpha":
            clip = matte(self._looks.clips[row], placed, pose, self._lens.size)
        elif mode:
            plain = _untinted(len(tints))
            shapes = self._looks.silhouette(self._looks.clips[row], placed, pose, self._lens.size)
            clip = tuple(batch.item(placed, plain) for batch in shapes)
        return Group(
            self._items(group.layers, pose, placed, tints),
            sigma=max(0.0, float(table["blur"][row])) * abs(view),
            clip=clip,
            inverts_clip=mode == "outside",
            halos=tuple(halos),
            tint=WHITE.times(min(1.0, float(table["opacity"][row]))),
            blend=self._looks.blends.get(row, Blend.NORMAL),
        )

    def _lighting(self, pose: FilmPose, placed: Placements, tints: Floats) -> tuple[Item, ...] | None:
        ambient = Camera(pose.camera, pose).ambient
        lights = [
            piece
            for row, pieces in sorted(self._looks.lights.items())
            if placed.shown[row]
            for piece in pieces
        ]
        if ambient == WHITE and not lights:
            return None
        everywhere = ShapePart(Outline.box(0j, complex(*self._lens.size)), ambient.times(FULL_LIGHT)).item(
            Matrix()
        )
        return everywhere, *(batch.item(placed, tints) for batch in batches(lights))

    def _ground(self, pose: FilmPose, is_lit: bool) -> tuple[Color, tuple[Item, ...]]:
        """The background as the display list's own colour where that will do, and else as an item."""
        paint = CLEAR if self._lens.transparent else location_of(pose.scene, pose).background
        if isinstance(paint, Color) and not is_lit:
            return paint, ()
        size = complex(*pose.frame_size)
        return CLEAR, (
            ShapePart(Outline.box(0j, size), paint_over(paint, (0j, size))).item(
                Matrix.placing(0j, self._zoom)
            ),
        )

    def _backdrop(self, pose: FilmPose) -> list[Item]:
        return location_of(pose.scene, pose).backdrop(self._lens)
