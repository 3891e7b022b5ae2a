"""Renews the pictures in docs/pictures: `python docs/pictures.py [NAME ...]`, all of them by default."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path
from shutil import copy, copytree
from tempfile import TemporaryDirectory

from blocks import blocks_of
from PIL import Image

DOCS = Path(__file__).parent
EXAMPLES = DOCS.parent / "examples"
PAGES = {"readme": DOCS.parent / "README.md", "tutorial": DOCS / "tutorial.md"}
PALETTE_SIZE = 128
STILL_WIDTH = 320
OWN_WIDTHS = {"episode.jpg": 640, "short.jpg": 640, "sets.jpg": 960, "tutorial_rig.png": 820}


def onion(script: str, times: str) -> str:
    return f"sheet {script} --onion --scale 0.75 {times}"


def still(name: str, time: str, options: str = "") -> str:
    return f"render {name}/{name}.g --at {time} {options}"


def replayed(name: str, time: str) -> str:
    return still(name, time, f"--input {name}/{name}.jsonl")


# Each picture's file name, and the arguments of the `gaffe` command that makes it, run in examples/.
# Those of the tutorial and the README are run beside their page's last script.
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
    "motions.png": "render ../docs/stock/motions.g --at 2s",
    "sets.jpg": "sheet ../docs/stock/sets.g --at 0s,1s,2s,3s,4s,5s",
    "episode.jpg": still("episode", "15.8s"),
    "short.jpg": still("short", "29.1s"),
    "explainer.jpg": still("explainer", "30.5s"),
    "puppet.jpg": still("puppet", "7.8s"),
    "talk.jpg": still("talk", "2.2s"),
    "landscape.jpg": still("landscape", "1s"),
    "hunter.jpg": still("hunter", "2.7s"),
    "arm.jpg": still("arm", "1.15s"),
    "fireworks.jpg": replayed("fireworks", "5.9s"),
    "flag.jpg": still("flag", "4.3s"),
    "title.jpg": still("title", "4.4s"),
    "card.jpg": still("card", "3.6s", "--set name=Mira"),
    "pond.jpg": replayed("pond", "2.5s"),
    "catch.jpg": replayed("catch", "5.6s"),
    "hero.jpg": replayed("hero", "5.03s"),
    "embed.jpg": replayed("embed", "0.55s"),
    "ball.gif": "render ball/ball.g --scale 0.3334 --fps 20",
    "readme.gif": "render hello_plum.g --scale 0.275 --fps 12",
    "tutorial_rig.png": "sheet toon.g --rig",
    "tutorial_film.gif": "render toon.g --scale 0.3 --fps 10 --from 3.6s --to 6.2s",
}


def lay_out(page: Path, folder: Path) -> Path:
    copy(DOCS / "stock/cat.jpg", folder / "hero.jpg")
    copy(DOCS / "stock/plum.jpg", folder)
    copytree(DOCS / "stock/voices", folder / "voices")
    for block in blocks_of(page):
        block.save(folder)
    return folder


def renew(name: str, scratch: Path) -> None:
    path = DOCS.resolve() / "pictures" / name
    drawn = scratch / ("drawn.gif" if path.suffix == ".gif" else "drawn.png")
    command = [sys.executable, "-m", "gaffe", *PICTURES[name].split(), "-o", str(drawn)]
    page = PAGES.get(path.stem.partition("_")[0])
    subprocess.run(command, cwd=lay_out(page, scratch) if page else EXAMPLES, check=True)
    if path.suffix == ".gif":
        copy(drawn, path)
        return
    picture = Image.open(drawn).convert("RGB")
    widest = OWN_WIDTHS.get(name, STILL_WIDTH if path.suffix == ".jpg" else picture.width)
    picture.thumbnail((widest, picture.height), Image.Resampling.LANCZOS)
    if path.suffix == ".jpg":
        picture.save(path, quality=82, subsampling=0, optimize=True)
    else:
        picture.quantize(PALETTE_SIZE, Image.Quantize.MAXCOVERAGE, kmeans=4).save(path, optimize=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        with TemporaryDirectory() as scratch:
            renew(name, Path(scratch))
