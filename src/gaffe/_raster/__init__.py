"""The compositor: a display list to pixels. docs/internals/compositor.md says how it works.

Importing it is cheap. Numba is imported, and each kernel is loaded, when something is first drawn with it.
"""

from gaffe._raster.convert import to_yuv420, unpremultiply
from gaffe._raster.painter import draw
from gaffe._raster.sprites import may_meet, prepare_pictures
from gaffe._raster.startup import compile_if_first_run, load_all_kernels

__all__ = [
    "compile_if_first_run",
    "draw",
    "load_all_kernels",
    "may_meet",
    "prepare_pictures",
    "to_yuv420",
    "unpremultiply",
]
