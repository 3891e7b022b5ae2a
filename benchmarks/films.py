"""Whole processes, from start to a 1080p MP4 of 300 frames, beside MoviePy and Manim."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from benchmarks.processes import ROOT, Cost, run_gaffe, run_process
from benchmarks.scenes import FPS, FRAMES, scattered, write_scenery, write_sprite
from benchmarks.timing import report

PEERS = Path(os.environ.get("PEERS_PYTHON", ROOT / ".venv-peers/bin/python"))
# A peer that would take many minutes renders this many frames, and its time is scaled up.
FEW = 30

PAN = """scenery = "scenery.png";
anime("pan", 1920, 1080) { pipe(300) { pan(0, 0, 1920, 1080, 1900, 1000, 1920, 1080); } }"""
SPRITES = f"""let spots = {scattered(200)};
for i in 0..200 {{
  sprite s("sprite.png", at: spots[i] + (sin(time / 1s + i), cos(time / 1s + i)) * 90,
           angle: time / 1s + i, scale: 1 + 0.2 * sin(2 * time / 1s + i));
}}
anime("sprites", 1920, 1080) {{ nop(10s); }}"""
SHAPES = f"""let spots = {scattered(300)};
actor shape(round) {{
  if round {{ circle c(30, fill: "gold", stroke: "black", stroke_width: 4); }}
  else {{ rect r(60, fill: "gold", stroke: "black", stroke_width: 4); }}
}}
for i in 0..300 {{ shape s(mod(i, 2) == 1, at: spots[i]); }}
text title("Three hundred shapes", at: (960, 540), size: 120);
anime("shapes", 1920, 1080) {{
  thread(10s) {{ for each in s {{ move(each, 200, 100); rotate(each, 1); }} }}
}}"""


def render(script: str, folder: Path, *options: str, cache: Path | None = None) -> Cost:
    """To `film.mp4`."""
    (folder / "film.g").write_text(f"fps = {FPS};\n{script}")
    return run_gaffe(["film.g", "-o", "film.mp4", *options], folder, cache)


def _peer(name: str, frames: int, folder: Path) -> float:
    def seconds(count: int) -> float:
        return run_process([PEERS, "-m", "benchmarks.peers", name, str(count)], folder).clock

    start_up = min(seconds(1), seconds(1))
    return start_up + (seconds(frames) - start_up) * (FRAMES - 1) / (frames - 1)


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_scenery(folder)
        write_sprite(folder)
        hunter = ROOT / "examples/hunter/hunter.g"
        for script in (ROOT / "examples/ball/ball.g", hunter):
            checks = [run_gaffe(["check", script], folder).clock for _ in range(5)]
            report(f"gaffe check {script.name}", min(checks), unit="s")
        for task, script, peers in (
            (
                "pan over 4K",
                PAN,
                {
                    "moviepy_default_pan": 3 * FEW,
                    "moviepy_opaque_pan": 3 * FEW,
                    "manim_pan": FEW,
                    "moviepy_pan": FRAMES,
                    "moviepy_whole_pixel_pan": FRAMES,
                },
            ),
            ("200 bound sprites", SPRITES, {"moviepy_sprites": FEW // 3}),
            ("300 stroked shapes and text", SHAPES, {"manim_shapes": FEW}),
        ):
            seconds, _, megabytes = min(render(script, folder, "--no-cache") for _ in range(2))
            for peer, frames in peers.items():
                report(f"{task}, in {megabytes:.0f} MB", seconds, (peer, _peer(peer, frames, folder)), "s")
