"""Packs batches of pictures for their kernel."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Matrix
from gaffe._base.tiled_bitmap import TiledBitmap
from gaffe._display.digest import digest
from gaffe._display.items import Sprites
from gaffe._display.windows import windows_ahead
from gaffe._jit.kernels import Bytes, Integers, Picture, Table, Three
from gaffe._raster.kernels import joints, runs
from gaffe._raster.kernels import sprites as kernels
from gaffe._raster.kernels.blending import ADD, NORMAL
from gaffe._raster.kernels.mipmaps import NONE_MISSING
from gaffe._raster.kernels.sampling import NEAREST, WRAP_X, WRAP_Y
from gaffe._raster.mipmaps import Pyramid, pyramid_of
from gaffe._raster.resting import RESTING
from gaffe._raster.surface import PixelBox, Surface, as_table

# A picture at rest is kept if it takes up this many pixels, and is among so many first of its batch.
_LARGE, _MOST_RESTING = 200 * 200, 12
_WHOLE_FRAME = (1.0, 0.0, 0.0)


class _Batch(NamedTuple):
    """Sprites as the kernels take them. `pyramids` keep alive what `directories` point to."""

    pyramids: list[Pyramid]
    directories: Integers
    matrices: Table
    tints: Table
    flags: int

    @staticmethod
    def of(sprites: Sprites) -> _Batch:
        known, count = {bitmap: pyramid_of(bitmap) for bitmap in set(sprites.bitmaps)}, len(sprites.bitmaps)
        pyramids = list(map(known.__getitem__, sprites.bitmaps))
        return _Batch(
            pyramids,
            np.array([pyramid.address for pyramid in pyramids], np.int64),
            as_table(sprites.frame_from_bitmap, count, 6),
            as_table(sprites.tints, count, 4),
            sprites.tile_x * WRAP_X | sprites.tile_y * WRAP_Y | sprites.pixelated * NEAREST,
        )

    def rows(self, start: int, end: int) -> _Batch:
        rows = slice(start, end)
        return _Batch(
            self.pyramids[rows], self.directories[rows], self.matrices[rows], self.tints[rows], self.flags
        )

    def box(self, view: Three) -> PixelBox:
        return PixelBox(*kernels.batch_box(view, self.directories, self.matrices, self.flags))


def draw_sprites(surface: Surface, items: Sequence[Sprites]) -> None:
    """Draws batches that follow each other and share a blend. Pictures that meet leave no seam."""
    batches, mode = list(map(_Batch.of, items)), int(items[0].blend)
    for is_joined, parts in _in_turns(surface, batches):
        target = surface
        if is_joined:
            box = reduce(PixelBox.__or__, (part.box(surface.view) for part in parts))
            if not (box := box.moved(surface.box.left, surface.box.top) & surface.box):
                continue
            target = Surface(box, surface.halvings)
        for part in parts:
            _draw_or_reuse(target, part, ADD if is_joined else mode)
        if is_joined:
            surface.lay(target, mode)


def draw_picture(surface: Surface, picture: Picture, frame_from_picture: Matrix) -> None:
    pyramid = Pyramid(picture.shape[1], picture.shape[0], lambda: picture)
    directories, matrices = np.array([pyramid.address], np.int64), np.array([frame_from_picture], np.float64)
    _draw(surface, _Batch([pyramid], directories, matrices, np.ones((1, 4)), 0), NORMAL)


def may_meet(items: Sequence[Sprites], frame_size: tuple[int, int]) -> bool:
    """False only if these batches give the same pixels when they are drawn a few pictures at a time."""
    if any(isinstance(bitmap, TiledBitmap) for item in items for bitmap in set(item.bitmaps)):
        return True  # Only the windows that will stand for them could tell.
    return any(
        _leaders(list(map(_Batch.of, run)), _WHOLE_FRAME, *frame_size) is not None
        for _, run in groupby(items, lambda item: item.blend)
    )


def sprites_box(sprites: Sprites) -> PixelBox:
    """The frame pixels that the batch may touch."""
    return _Batch.of(sprites).box(_WHOLE_FRAME)


def prepare_pictures(pictures: Iterable[Sprites], frame_size: tuple[int, int]) -> None:
    """Hashes each picture ahead of its first drawing, and builds mip-maps for its scale and half that."""
    for picture in (windows_ahead(each, frame_size) for each in pictures):
        left, top, right, bottom = sprites_box(picture)
        x, y = (left + right) // 2, (top + bottom) // 2
        for halvings in (0, 1):
            draw_sprites(Surface(PixelBox(x, y, x + 1, y + 1).shrunk(halvings), halvings), [picture])
        digest(picture)


def _leaders(batches: list[_Batch], view: Three, width: int, height: int) -> Integers | None:
    """For each picture, the first of the set that it meets edge to edge. None if no two meet."""
    counts = [len(batch.pyramids) for batch in batches]
    if sum(counts) < 2:
        return None
    scratch = np.empty(joints.SCRATCH_BYTES_EACH * sum(counts), np.uint8)
    directories = np.concatenate([batch.directories for batch in batches])
    matrices = np.concatenate([batch.matrices for batch in batches])
    flags = np.array([batch.flags for batch in batches], np.int64).repeat(counts)
    if not joints.find_leaders(scratch, view, width, height, directories, matrices, flags):
        return None
    return scratch.view(np.int64)[: sum(counts)]


def _in_turns(surface: Surface, batches: list[_Batch]) -> Iterator[tuple[bool, list[_Batch]]]:
    """The pictures in an order to draw them in, and whether each turn is a set that meets edge to edge."""
    if (leaders := _leaders(batches, surface.view, surface.width, surface.height)) is None:
        yield False, batches
        return
    counts = [len(batch.pyramids) for batch in batches]
    order, starts = np.argsort(leaders, kind="stable"), np.cumsum([0, *counts])
    sets = np.where(np.bincount(leaders)[leaders] > 1, leaders, -1)[order]
    # A stretch is consecutive rows of one batch, which are all in one set or all in none.
    cuts = np.flatnonzero((np.diff(order) != 1) | (np.diff(sets) != 0) | np.isin(order[1:], starts)) + 1
    for leader, stretches in groupby(pairwise([0, *cuts.tolist(), len(order)]), lambda ends: sets[ends[0]]):
        parts = []
        for start, end in stretches:
            which = int(np.searchsorted(starts, order[start], "right")) - 1
            first = int(order[start] - starts[which])
            parts.append(batches[which].rows(first, first + end - start))
        yield bool(leader >= 0), parts


def _draw_or_reuse(surface: Surface, batch: _Batch, mode: int) -> None:
    """Large pictures at rest are not sampled again. Only the first few are tried, as scenery comes first."""
    first = 0
    for row, (a, b, _, c, d, _) in enumerate(batch.matrices[:_MOST_RESTING].tolist()):
        pyramid = batch.pyramids[row]
        if batch.flags & (WRAP_X | WRAP_Y) or abs(a * d - b * c) * pyramid.texel_count >= _LARGE:
            one = batch.rows(row, row + 1)
            key = pyramid.identity, one.matrices.tobytes(), one.tints.tobytes(), one.flags, mode
            packed = RESTING.get((key, surface.box, surface.halvings), partial(_as_runs, surface, one, mode))
            if packed is not None:
                _draw(surface, batch.rows(first, row), mode)
                runs.lay(surface.pixels, packed, mode)
                first = row + 1
    _draw(surface, batch.rows(first, len(batch.pyramids)) if first else batch, mode)


def _as_runs(like: Surface, picture: _Batch, mode: int) -> Bytes:
    """It is drawn on a surface with the very same box, since another origin would round differently."""
    alone = Surface(like.box, like.halvings)
    _draw(alone, picture, NORMAL)
    packed = np.empty(runs.most_bytes(alone.pixels.size), np.uint8)
    return packed[: runs.pack(packed, alone.pixels, mode == NORMAL)].copy()


def _draw(surface: Surface, batch: _Batch, mode: int) -> None:
    pyramids, directories, matrices, tints, flags = batch
    if not pyramids:
        return
    scratch = np.empty(kernels.SCRATCH_BYTES, np.uint8)
    if surface.halvings:
        flags &= ~NEAREST  # On a coarser grid, nearest texels would shimmer through the blur.
    first = 0
    while True:
        first, level = kernels.draw(
            surface.pixels, surface.view, directories, matrices, tints, mode, flags, first, scratch
        )
        if level == NONE_MISSING:
            return
        pyramids[first].build(level)
