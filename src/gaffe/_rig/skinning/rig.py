"""From a picture and its joints to a rig, which is kept by content, in memory and on disk."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.disk_cache import DiskCache, fingerprint
from gaffe._base.geometry import Pair, as_points
from gaffe._rig.finding import findings
from gaffe._rig.skinning.bones import Bones
from gaffe._rig.skinning.matte import FAINTEST, Matte, cut, is_cut_out
from gaffe._rig.skinning.skin import Skin

_CACHE = DiskCache("rigs")
_KEPT_IN_MEMORY = 32
_SKIN_ARRAYS = ("points", "triangles", "weights", "radii", "rim_corners", "rim_shares")


class Rig(NamedTuple):
    """A puppet's picture, ready to bend. With no `matte`, the picture's own alpha outlines it."""

    matte: Matte | None
    skin: Skin


_recent: dict[str, Rig] = {}


def make_rig(bitmap: Bitmap, size: Pair, mask: Matte | None, bones: Bones) -> Rig:
    """Cuts the figure out, covers it with a mesh, and binds that to the bones.

    `bitmap` covers a picture of `size`, in whose pixels the bones are. Raises a Fault if no figure is left.
    """
    from gaffe._rig.finding.paper import paper_matte
    from gaffe._rig.skinning.mesh import mesh_figure, rim
    from gaffe._rig.skinning.weights import bind

    pixel = np.array([size.real / bitmap.width, size.imag / bitmap.height])
    places = as_points(bones.places) / pixel
    matte = mask or (None if is_cut_out(bitmap) else paper_matte(bitmap, places[1:]))
    alpha = cut(bitmap, matte).pixels[..., 3]
    if alpha.max() < FAINTEST:
        raise Fault(
            "no drawing is left once this puppet's picture is cut out",
            "give a `mask:` that is white on the figure",
        )
    mesh = mesh_figure(alpha, places[bones.limbs])
    in_cells = (places - mesh.corner) / mesh.cell
    mesh, weights, radii = bind(mesh, replace(bones, places=tuple(complex(x, y) for x, y in in_cells)))
    points = (mesh.corner + mesh.points * mesh.cell) * pixel
    return Rig(
        matte, Skin(bones, points, mesh.triangles, weights, radii * (mesh.cell * pixel).max(), *rim(mesh))
    )


def cached_rig(bitmap: Bitmap, size: Pair, mask: Matte | None, bones: Bones) -> Rig:
    """As `make_rig`. A cache file that is damaged, or cannot be written, only costs time."""
    described = repr((size, bones, mask and mask.alpha.shape)).encode()
    contents = [_code_version().encode(), bitmap.digest, described, mask.alpha.tobytes() if mask else b""]
    key = sha256(b"".join(contents)).hexdigest()
    rig = _recent.pop(key, None) or _read(key, bones)
    if rig is None:
        rig = make_rig(bitmap, size, mask, bones)
        _write(key, rig)
    _recent[key] = rig
    for old in list(_recent)[:-_KEPT_IN_MEMORY]:
        _recent.pop(old, None)
    return rig


@cache
def _code_version() -> str:
    return fingerprint(Path(__file__).parent.glob("*.py"), findings.code_version())


def _read(key: str, bones: Bones) -> Rig | None:
    if (kept := _CACHE.get(key)) is None:
        return None
    with np.load(BytesIO(kept)) as arrays:
        matte = Matte(arrays["alpha"], arrays.get("paper")) if "alpha" in arrays else None
        return Rig(matte, Skin(bones, *(arrays[name] for name in _SKIN_ARRAYS)))


def _write(key: str, rig: Rig) -> None:
    body = BytesIO()
    arrays: dict[str, Any] = {name: getattr(rig.skin, name) for name in _SKIN_ARRAYS}
    if rig.matte:
        arrays |= {name: plane for name, plane in rig.matte._asdict().items() if plane is not None}
    np.savez_compressed(body, **arrays)
    _CACHE.put(key, body.getvalue())
