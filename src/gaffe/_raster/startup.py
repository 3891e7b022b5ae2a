"""Gets kernels ready before they are called, for those who cannot wait for each in turn."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gaffe._jit.kernels import KERNELS, compile_ahead, is_first_run, kernel
from gaffe._raster.kernels import blending, blur, convert, joints, meshes, mipmaps, runs, shapes, sprites

# Nearly every film needs both sets, and they take about as long to compile as each other.
_FOR_SHAPES: list[kernel[..., Any]] = [
    blending.fill,
    shapes.draw,
    convert.to_yuv420,
    mipmaps.shrink,
    mipmaps.survey,
]
_FOR_PICTURES: list[kernel[..., Any]] = [sprites.draw, joints.find_leaders]
_OTHERS: list[kernel[..., Any]] = [
    blending.lay,
    blur.box_blur,
    convert.unpremultiply,
    meshes.draw,
    runs.lay,
    runs.pack,
    shapes.batch_box,
    sprites.batch_box,
]


def compile_if_first_run(notice: Callable[[str], None]) -> None:
    """Gives notice, and compiles the usual kernels on two cores. On later runs it loads none."""
    if not is_first_run():
        return
    if KERNELS.is_writable():
        notice("gaffe is compiling its kernels; only the first run waits for this")
        compile_ahead(here=_FOR_SHAPES, elsewhere=_FOR_PICTURES)
    else:
        notice(
            "gaffe is compiling its kernels, and every run will, since its cache folder cannot be written; "
            "name one that can in `GAFFE_CACHE`"
        )


def load_all_kernels() -> None:
    """A live show cannot stop to compile one."""
    for each in (*_FOR_SHAPES, *_FOR_PICTURES, *_OTHERS):
        each.load()
