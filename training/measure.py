"""Measures `gaffe rig` on labelled photos, as shares of each figure's height."""

import argparse
import json
from pathlib import Path

import numpy as np

from gaffe._base.diagnostics import Fault
from gaffe._starter.characters import rigged

MARKS = {"box": 0.08, "hands": 0.12, "feet": 0.12, "eyes": 0.04, "mouth": 0.05}
GOALS = {"the box": ["box"], "hands and feet": ["hands", "feet"], "eyes and mouth": ["eyes", "mouth"]}


def misses(found, label):
    """How far off each part is. One that is found where none is drawn, or the reverse, is infinitely far."""

    def miss(places, truth):
        places, truth = (np.reshape(each or [], (-1, 2)) @ (1, 1j) for each in (places, truth))
        if len(places) != len(truth):
            return np.inf
        return min(abs(each - truth).max(initial=0) for each in (places, places[::-1]))

    def ends(part):
        return [place for name, place in found.joints.items() if name.endswith(part)]

    parts = {"hands": ends("hand"), "feet": ends("foot"), "eyes": found.eyes, "mouth": found.mouth}
    far = {"box": abs(np.ravel(label["box"]) - found.box).max()}
    far |= {part: miss(places, label[part]) for part, places in parts.items()}
    (_, top), (_, bottom) = label["box"]
    return {part: each / (bottom - top) for part, each in far.items()}


def measure(photos, held_out):
    labels = json.loads(Path(__file__).with_name("photo_labels.json").read_text())
    results = []
    for name, label in labels.items():
        if label["held_out"] == held_out:
            try:
                found = rigged(photos / name, lambda warning: None)
                far, said = misses(found, label), f"{found.drawn}; unsure of {found.doubts}"
            except Fault as fault:
                far, said = dict.fromkeys(MARKS, np.inf), fault.message
            results.append({part: far[part] <= mark for part, mark in MARKS.items()})
            print(name, *(f"{part} {far[part]:4.0%}{'* '[int(results[-1][part])]}" for part in MARKS), said)
    for goal, parts in GOALS.items():
        print(f"{goal}: {sum(all(each[part] for part in parts) for each in results)} of {len(results)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder of the photos in photo_labels.json")
    parser.add_argument("--held-out", action="store_true", help="measure those that are never tuned on")
    measure(**vars(parser.parse_args()))
