"""What is found in a picture of a figure. It is kept on disk, so that each picture is searched once."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from functools import cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.disk_cache import DiskCache, fingerprint
from gaffe._base.geometry import Pair
from gaffe._base.shell import quoted
from gaffe._rig.finding.cutout import Cutout

_CACHE = DiskCache("figures")
_BETTER_PHOTO = (
    "photograph the drawing upright and from straight above, in even light, so that it fills the picture"
)
# A figure's right is on the picture's left.
SIDES = ("right", "left")
LIMBS = {"arm": ("shoulder", "elbow", "hand"), "leg": ("hip", "knee", "foot")}
# Each joint's parent, in the order in which AnimatedDrawings lists them.
PARENTS: dict[str, str | None] = {"root": None, "hip": "root", "torso": "hip", "neck": "torso"} | {
    child: parent
    for trunk, parts in zip(("torso", "root"), LIMBS.values(), strict=True)
    for side in SIDES
    for parent, child in pairwise([trunk, *(f"{side}_{part}" for part in parts)])
}
_NODES_OF = {"eyes": ["face"], "mouth": ["face"]} | {
    f"{side} {limb}": [f"{side}_{part}" for part in parts] for side in SIDES for limb, parts in LIMBS.items()
}


class Findings(NamedTuple):
    """Places are in the picture's whole pixels. `box` is the figure's left, top, right and bottom.

    `joints` lack the limbs that are not drawn, and are empty for a drawing that is no figure at all.
    `doubts` name what may be wrong, such as "left arm" or "eyes". `rivals` counts the other figures.
    `cutout` is None for a picture that is cut out already.
    """

    box: Sequence[int]
    joints: dict[str, Sequence[int]]
    eyes: Sequence[Sequence[int]]
    mouth: Sequence[int] | None
    drawn: str
    doubts: Sequence[str]
    rivals: int
    is_tiny: bool
    cutout: Cutout | None

    def several(self, name: str) -> Fault | None:
        """The warning for a picture of several figures."""
        cause = f"`{name}` holds {self.rivals + 1} figures, and only the largest is kept"
        return Fault(cause, "to use another, crop the picture to that one") if self.rivals else None

    def doubt(self, name: str, declared: Collection[str] = ()) -> Fault | None:
        """The warning for what is unsure, but for the parts of which some node is `declared`."""
        doubts = [part for part in self.doubts if not set(_NODES_OF[part]) & set(declared)]
        if not doubts:
            return None
        parts = ", ".join(doubts[:-1]) + " and " * (len(doubts) > 1) + doubts[-1]
        hints = [f"see what was found with `gaffe rig {quoted(name)}`, or with `gaffe sheet --rig`"]
        if limb := next((part for part in doubts if _NODES_OF[part] != ["face"]), None):
            top, middle, end = _NODES_OF[limb]
            chain = f"joint {top}(x, y) {{ joint {middle}(x, y) {{ joint {end}(x, y); }} }}"
            where = "right" if limb.startswith("left") else "left"
            hints.append(f"the {limb} is on the picture's {where}; to place it, declare `{chain}`")
        if {"eyes", "mouth"} & set(doubts):
            hints.append("to place the face, declare `face face(eyes: [(x, y), (x, y)], mouth: (x, y));`")
        return Fault(f"gaffe is unsure of the {parts} of the figure in `{name}`", *hints)

    def check_riggable(self, name: str) -> None:
        left, top, right, bottom = self.box
        if self.is_tiny:
            side = max(right - left, bottom - top)
            cause = f"the figure in `{name}` is only {side} px across, which is too small to rig"
            raise Fault(cause, "photograph it from nearer, so that it fills the picture")
        if not self.joints:
            cause = f"the drawing in `{name}` has nothing like a head, arms or legs"
            raise Fault(cause, _BETTER_PHOTO, "or place its joints yourself, in `gaffe studio`")


def find_figure(bitmap: Bitmap, size: Pair, name: str) -> Findings:
    """`bitmap` covers the picture `name`, of `size`. Raises a Fault if nothing is drawn on it."""

    def packed() -> bytes:
        from threadpoolctl import threadpool_limits

        from gaffe._rig.finding.search import search

        # On a busy machine, BLAS threads wait for each other, and make the network 20 times as slow.
        with threadpool_limits(1, "blas"):
            found = search(bitmap, size)
        if found is None:
            raise Fault(f"there is no drawing in `{name}`", _BETTER_PHOTO)
        planes = found.cutout._asdict() if found.cutout else {}
        arrays: dict[str, Any] = {key: plane for key, plane in planes.items() if plane is not None}
        np.savez_compressed(body := BytesIO(), facts=json.dumps(found[:-1]), **arrays)
        return body.getvalue()

    with np.load(
        BytesIO(_CACHE.get_or_make(f"{code_version()} {bitmap.digest.hex()} {size}", packed))
    ) as kept:
        cutout = None
        if "alpha" in kept:
            cutout = Cutout(kept["window"], kept["alpha"], kept.get("paper"), bool(kept["evens"]))
        return Findings._make([*json.loads(str(kept["facts"])), cutout])


@cache
def code_version() -> str:
    return fingerprint(
        [*Path(__file__).parent.glob("*.py"), *Path(__file__).parent.glob("*.npz")], np.__version__
    )
