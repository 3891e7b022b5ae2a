"""The paths of the built-in shapes."""

from __future__ import annotations

import math

from gaffe._base.geometry import Pair
from gaffe._media.paths.curves import Contour, Path, arc, bounded, line


def ellipse(size: Pair) -> Path:
    """Fills the box from 0,0 to `size`, clockwise from the top. A negative side counts as 0; 0,0 is empty."""
    radii = complex(bounded(size.real), bounded(size.imag)) / 2
    if not radii:
        return Path()
    top = complex(radii.real)
    return Path((Contour(tuple(arc(top, top, radii, -math.pi / 2, math.tau)), closed=True),))


def rectangle(size: Pair, corner: float) -> Path:
    """Runs clockwise from the left of its top side. Sides are as in `ellipse`; `corner` is cut to fit."""
    width, height = bounded(size.real), bounded(size.imag)
    if not (width or height):
        return Path()
    radius = min(bounded(corner), width / 2, height / 2)
    at = complex(radius)
    cubics = []
    for quarter, tip in enumerate((complex(width), complex(width, height), complex(0, height), 0j)):
        way = 1j**quarter
        before, after = tip - radius * way, tip + radius * way * 1j
        cubics.append(line(at, before))
        if radius:
            cubics += arc(before, after, complex(radius, radius), (quarter - 1) * math.pi / 2, math.pi / 2)
        at = after
    return Path((Contour(tuple(cubics), closed=True),), sharp=not radius)
