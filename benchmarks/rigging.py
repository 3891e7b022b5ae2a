"""Rigging a 500 × 600 drawing, and rendering its performance to MP4."""

from __future__ import annotations

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import gaffe
from benchmarks.timing import best_ms, report
from gaffe._base.bitmap import Bitmap
from gaffe._display.reel import Lens
from gaffe._library.puppets.puppet import PUPPET
from gaffe._rig.skinning.rig import make_rig

STOCK = Path(__file__).parents[1] / "docs" / "stock"
SCRIPT = """
fps = 30;
puppet kid("kid.svg", skeleton: "kid.yaml", at: (250, 250), scale: 2.8);
anime("dance", 500, 500) {
  pipe(times: 12) { perform(kid, "wave.bvh"); }
}
"""


def run() -> None:
    film = gaffe.loads(SCRIPT, STOCK)
    production = film._production
    figure = next(node for node in production.score.nodes if node.kind is PUPPET).prepared.figure
    drawing, size = figure.picture.bitmap(4), figure.picture.size
    photo = Bitmap(drawing.pixels + (255 - drawing.pixels[..., 3:]))
    by_alpha, from_paper = best_ms(
        *(lambda each=each: make_rig(each, size, None, figure.bones) for each in (drawing, photo)), rounds=3
    )
    report(f"rig {drawing.width} × {drawing.height} by alpha", by_alpha)
    report(f"rig {drawing.width} × {drawing.height} from paper", from_paper)

    film.frame(1)
    times = iter(np.arange(40) / film.fps)
    report(
        "pose and skin",
        *best_ms(lambda: production.reel.display_list(next(times), Lens(film.size)), rounds=40),
    )
    with TemporaryDirectory() as folder:
        start, cpu = time.perf_counter(), time.process_time()
        film.render(Path(folder, "dance.mp4"), cache=False)
        report("500 × 500 to MP4", len(film) / (time.perf_counter() - start), unit="frames a second")
        report("CPU time for each frame", 1000 * (time.process_time() - cpu) / len(film))
