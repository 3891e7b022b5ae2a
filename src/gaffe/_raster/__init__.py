"""The compositor: a Layup to pixels. docs/compositor.md says how it works."""

from gaffe._jit.kernels import warm_up
from gaffe._raster.convert import to_yuv420, unpremultiply
from gaffe._raster.painter import draw
from gaffe._raster.readying import make_ready

__all__ = ["draw", "make_ready", "to_yuv420", "unpremultiply", "warm_up"]
