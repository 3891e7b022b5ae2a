"""What layers refer to: pictures, and compositions of other layers."""

from __future__ import annotations

import json
import math
from typing import NamedTuple

from gaffe._base.geometry import Matrix, Pair
from gaffe._lottie.keyframes import Json
from gaffe._lottie.pictures import Stored
from gaffe._lottie.transforms import still

# Lottie's numbers for kinds of layers.
COMPOSITION, IMAGE, NULL, SHAPES = 0, 2, 3, 4


class LayerContent(NamedTuple):
    """The fields that say what a layer shows, and where its coordinates lie in those of its mark."""

    fields: Json
    placed: Matrix = Matrix()


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


class Assets:
    """Equal ones are stored once. The film has `length` frames."""

    def __init__(self, length: int) -> None:
        self.length = length
        self.pictures: dict[Stored, str] = {}
        self.compositions: dict[str, Json] = {}

    def layer(self, body: LayerContent, name: str = "") -> Json:
        """A layer that stands still throughout."""
        named = {"nm": name} if name else {}
        return {**named, "ip": 0, "op": self.length, "st": 0, "ks": still(body.placed), **body.fields}

    def image(self, picture: Stored, corner: Pair, size: Pair) -> LayerContent:
        name = self.pictures.setdefault(picture, f"image_{len(self.pictures)}")
        pixel = complex(size.real / picture.width, size.imag / picture.height)
        return LayerContent({"ty": IMAGE, "refId": name}, Matrix.placing(corner, pixel))

    def composition(self, layers: list[Json], size: Pair, placed: Matrix = Matrix()) -> LayerContent:  # noqa: B008
        """Of layers from back to front. Players cut it to the box from 0,0 to `size`, in whole units."""
        written = numbered(layers)
        asset = {"id": f"comp_{len(self.compositions)}", "layers": written}
        name = self.compositions.setdefault(compact(written), asset)["id"]
        width, height = (math.ceil(side - 1e-6) for side in (size.real, size.imag))
        return LayerContent({"ty": COMPOSITION, "refId": name, "w": width, "h": height}, placed)


def with_matte(layer: Json, matte: Json, inverts: bool = False) -> list[Json]:
    """From back to front, since older players take the layer above as the matte."""
    matte = matte | {"td": 1}
    return [layer | {"tt": 1 + inverts, "tp": matte}, matte]


def numbered(layers: list[Json]) -> list[Json]:
    """As Lottie lists them, from front to back. Until now, `parent` and `tp` held the layer itself."""
    numbers = {id(layer): number for number, layer in enumerate(reversed(layers), 1)}
    return [
        {"ind": numbers[id(layer)]}
        | layer
        | {key: numbers[id(layer[key])] for key in ("parent", "tp") if key in layer}
        for layer in reversed(layers)
    ]
