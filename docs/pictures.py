"""Renews the pictures in docs/pictures: `python docs/pictures.py [NAME ...]`, all of them by default."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).parent
EXAMPLES = DOCS.parent / "examples"
PALETTE_SIZE = 128


def onion(script: str, times: str) -> str:
    return f"sheet {script} --onion --scale 0.75 {times}"


# Each picture's file name, and the arguments of the `gaffe` command that makes it, run in examples/.
PICTURES = {
    "hello.gif": "render hello/hello.g --scale 0.8 --fps 25",
    "timing.png": onion("principles/timing.g", "--at 0.33s,0.6s,1.2s,1.4s,2.4s"),
    "slow_in_and_out.png": onion("principles/slow_in_and_out.g", "--frames 7 --to 49f"),
    "anticipation.png": onion("principles/anticipation.g", "--at 0s,1s,1.32s,1.42s,1.52s,1.6s,2.3s"),
    "follow_through.png": onion("principles/follow_through.g", "--at 0.25s,0.5s,0.68s,1.1s"),
    "arcs.png": onion("principles/arcs.g", "--frames 9 --from 0.1s --to 2s"),
    "secondary_action.png": onion("principles/secondary_action.g", "--at 0.2s,0.58s,0.8s,1.32s"),
    "squash_and_stretch.png": onion(
        "principles/squash_and_stretch.g", "--at 0.15s,0.46s,0.7s,0.95s,1.25s,1.56s,1.8s,2.05s,2.35s"
    ),
    "straight_ahead_and_pose_to_pose.png": onion(
        "principles/straight_ahead_and_pose_to_pose.g", "--at 0s,0.6s,1.1s,1.6s,2.4s"
    ),
    "staging.png": onion("principles/staging.g", "--at 0s,0.65s,1.05s,1.9s"),
    "exaggeration.png": onion("principles/exaggeration.g", "--at 0.2s,0.9s"),
    "appeal.png": onion("principles/appeal.g", "--at 0s,0.93s,1.86s,3.2s"),
}


def renew(name: str) -> None:
    path = DOCS.resolve() / "pictures" / name
    command = [sys.executable, "-m", "gaffe", *PICTURES[name].split(), "-o", str(path)]
    subprocess.run(command, cwd=EXAMPLES, check=True)
    if path.suffix == ".png":
        picture = Image.open(path).convert("RGB")
        picture.quantize(PALETTE_SIZE, Image.Quantize.MAXCOVERAGE, kmeans=4).save(path, optimize=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        renew(name)
