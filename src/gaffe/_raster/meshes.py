"""Packs a mesh for its kernel."""

from __future__ import annotations

import numpy as np

from gaffe._display.items import Mesh
from gaffe._raster.kernels import meshes as kernels
from gaffe._raster.kernels.memory import FAR
from gaffe._raster.kernels.mipmaps import NONE_MISSING
from gaffe._raster.mipmaps import pyramid_of
from gaffe._raster.surface import NOWHERE, PixelBox, Surface, as_table, as_tint


def draw_mesh(surface: Surface, mesh: Mesh) -> None:
    if not mesh.bitmap.pixels.size:
        return
    count = len(mesh.frame_points)
    frame_points = as_table(mesh.frame_points, count, 2)
    bitmap_points = as_table(mesh.bitmap_points, count, 2)
    corners = np.ascontiguousarray(mesh.triangles, np.int32).reshape(-1)
    pyramid = pyramid_of(mesh.bitmap)
    scratch = [
        np.empty(size, np.uint8) for size in kernels.scratch_sizes(count, len(corners) // 3, surface.width)
    ]
    arguments = (surface.pixels, surface.view, pyramid.address, bitmap_points, frame_points, corners)
    while (level := kernels.draw(*arguments, as_tint(mesh.tint), *scratch)) != NONE_MISSING:
        pyramid.build(level)


def mesh_box(mesh: Mesh) -> PixelBox:
    """The frame pixels that the mesh may touch."""
    points = mesh.frame_points[(np.abs(mesh.frame_points) < FAR).all(axis=1)]
    if not len(points):
        return NOWHERE
    return PixelBox(*map(int, np.floor(points.min(axis=0))), *map(int, np.ceil(points.max(axis=0))))
