"""Does beforehand what the first drawing of a picture would have to."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from gaffe._jit.kernels import warm_up
from gaffe._layup.digest import digest
from gaffe._layup.items import Sprites
from gaffe._layup.windows import windows_ahead
from gaffe._raster.sheet import Box, Sheet
from gaffe._raster.sprites import draw_sprites, sprites_box


def make_ready(pictures: Iterable[Sprites], frame_size: tuple[int, int]) -> None:
    """Loads the kernels. Hashes each picture, and builds its mip-maps for its scale and for half that."""
    warm_up(lambda: None)
    for picture in map(partial(windows_ahead, frame_size=frame_size), pictures):
        left, top, right, bottom = sprites_box(picture)
        x, y = (left + right) // 2, (top + bottom) // 2
        for halvings in (0, 1):
            draw_sprites(Sheet(Box(x, y, x + 1, y + 1).shrunk(halvings), halvings), picture)
        digest(picture)
