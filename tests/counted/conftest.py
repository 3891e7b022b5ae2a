import numpy as np
import pytest
from support import BLUE, RED, flat, save

import gaffe

REGIONS = """
p,10,10
q,20,10
r,20,20
s,10,20
t,30,10
u,30,20
a!00FF00=p,q,r,s
b!00FF00=q,t,u,r
clear!FFFFFF=p,q,r,s
bow!00FF00=p,r,q,s
"""


@pytest.fixture
def counted(tmp_path):
    """A grey scenery of 64 × 64. Region `a` is red, with a white pixel at (15, 15), and `b` beside it is blue."""
    scenery = flat(64, 64, (128, 128, 128))
    scenery[10:20, 10:20], scenery[10:20, 20:30], scenery[15, 15] = RED[:3], BLUE[:3], 255
    save(tmp_path / "s.ppm", scenery)
    save(tmp_path / "noise.ppm", np.random.default_rng(1).integers(0, 250, (64, 64, 3)))
    save(tmp_path / "dot.ppm", flat(4, 4, (255, 255, 0)))
    save(tmp_path / "other.ppm", flat(4, 4, (0, 255, 255)))

    def compiled(body, regions=REGIONS, head="", scenery="s.ppm", size=64):
        (tmp_path / "r.lm").write_bytes(regions.encode())
        text = f'scenery = "{scenery}"; scenery.regions = "r.lm"; {head}\nanime("x", {size}, {size}) {{\n{body}\n}}'
        return gaffe.loads(text.replace("PAN", "pan(0, 0, 64, 64, 0, 0, 64, 64)"), tmp_path)

    return compiled
