"""Drawing on several threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from raster.raster_kit import box, frame, noise, place, sprite

from gaffe._display.items import Group, Halo


def test_threads_draw_the_same_bytes_while_mip_maps_are_built():
    def scene(picture, scale):
        items = sprite(picture, place(9, scale, 20)), box(3.3 + 4j, 150 + 150j, tint=(0.2, 0.2, 0.2, 0.2))
        return frame(Group(items, sigma=1, halos=(Halo(2j, 3, None),)), size=(200, 200))

    scales, shared = np.geomspace(0.02, 0.6, 24), noise(901, 701)
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda scale: scene(shared, scale), scales))
    alone = noise(901, 701)
    assert all((found == scene(alone, scale)).all() for found, scale in zip(together, scales, strict=True))
