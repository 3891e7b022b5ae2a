"""Ways to look into a simulation."""

from fractions import Fraction
from types import SimpleNamespace

from gaffe._display.reel import Lens


def display_list(made, time):
    return made._production.reel.display_list(Fraction(str(time)), Lens(made.size))


def particles(made, time):
    """The centres, tints and top sides of the only batch in a frame. A shape has a clear pixel all round."""
    (item,) = display_list(made, time).items
    xx, xy, dx, yx, yy, dy = item.frame_from_bitmap.T
    across, down, bitmap = xx + 1j * yx, xy + 1j * yy, item.bitmaps[0]
    places = dx + 1j * dy + (across * bitmap.width + down * bitmap.height) / 2
    return SimpleNamespace(places=places, tints=item.tints, spans=across * (bitmap.width - 2))
