"""The network: a pretrained EfficientNet-B0, attention across the picture, and maps of what is where."""

import numpy as np
import onnx
import timm
import torch
from onnx import helper, numpy_helper
from torch import nn
from torch.nn.functional import interpolate, pixel_shuffle

BACKBONE = "efficientnet_b0.ra_in1k"
SIDE = 256
_SIDED = ("shoulder", "elbow", "hand", "hip", "knee", "foot", "eye")
LANDMARKS = (
    "hip",
    "torso",
    "neck",
    "mouth",
    *(f"{side}_{part}" for side in ("right", "left") for part in _SIDED),
)
MIRRORED = [*range(4), *range(4 + len(_SIDED), len(LANDMARKS)), *range(4, 4 + len(_SIDED))]
_WIDE = 192


def _mixing(inputs, outputs, size=3):
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class _Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.asking = nn.Sequential(nn.LayerNorm(_WIDE), nn.Linear(_WIDE, 3 * _WIDE))
        self.answering = nn.Linear(_WIDE, _WIDE)
        self.thinking = nn.Sequential(
            nn.LayerNorm(_WIDE), nn.Linear(_WIDE, 2 * _WIDE), nn.ReLU(), nn.Linear(2 * _WIDE, _WIDE)
        )

    def forward(self, cells):
        query, key, value = self.asking(cells).unflatten(2, (3, 6, _WIDE // 6)).permute(2, 0, 3, 1, 4)
        heard = nn.functional.scaled_dot_product_attention(query, key, value)
        cells = cells + self.answering(heard.transpose(1, 2).flatten(2))
        return cells + self.thinking(cells)


class Finder(nn.Module):
    """From RGB in 0 to 1 to logits: landmarks at a quarter size, masks of figure and drawing, and facing."""

    def __init__(self, backbone_file=None):
        super().__init__()
        self.backbone = timm.create_model(
            BACKBONE,
            features_only=True,
            pretrained=backbone_file is not None,
            pretrained_cfg_overlay={"file": backbone_file},
            drop_path_rate=0.1,
        )
        self.into_cells = _mixing(320, _WIDE, 1)
        self.places = nn.Parameter(torch.randn((SIDE // 32) ** 2, _WIDE) * 0.2)
        self.attention = nn.Sequential(_Attention(), _Attention(), _Attention())
        self.ups = nn.ModuleList(
            [
                nn.Sequential(_mixing(_WIDE + 112, 128, 1), _mixing(128, 128)),
                nn.Sequential(_mixing(128 + 40, 96, 1), _mixing(96, 96)),
                nn.Sequential(_mixing(96 + 24, 64, 1), _mixing(64, 64)),
            ]
        )
        self.landmarks = nn.Conv2d(64, len(LANDMARKS), 1)
        nn.init.constant_(self.landmarks.bias, -5)
        self.thinning = _mixing(64, 16, 1)
        self.masks = nn.Sequential(_mixing(32, 16), nn.Conv2d(16, 8, 1))
        self.facing = nn.Linear(_WIDE, 3)

    def forward(self, picture):
        finest, *finer, coarsest = self.backbone((picture - 0.6) / 0.25)
        cells = self.attention(self.into_cells(coarsest).flatten(2).transpose(1, 2) + self.places)
        maps = cells.transpose(1, 2).unflatten(2, (SIDE // 32, SIDE // 32))
        for up, beside in zip(self.ups, finer[::-1], strict=True):
            maps = up(torch.cat([interpolate(maps.to(beside.dtype), scale_factor=2.0), beside], 1))
        fine = torch.cat([interpolate(self.thinning(maps), scale_factor=2.0), finest], 1)
        return self.landmarks(maps), pixel_shuffle(self.masks(fine), 2), self.facing(cells.mean(1))


def export(network, file):
    """Writes ONNX with a byte for each weight, which the runtime widens again as it loads."""
    torch.onnx.export(
        network.float().cpu().eval(),
        (torch.zeros(1, 3, SIDE, SIDE),),
        file,
        input_names=["picture"],
        output_names=["landmarks", "masks", "facing"],
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load(file)
    graph = model.graph
    for tensor in [each for each in graph.initializer if np.prod(each.dims) > 4000]:
        name, weights = tensor.name, numpy_helper.to_array(tensor)
        steps = abs(weights).max(tuple(range(1, weights.ndim)), keepdims=True) / 127 + 1e-12
        graph.initializer.remove(tensor)
        graph.initializer.append(
            numpy_helper.from_array(np.rint(weights / steps).astype(np.int8), f"{name}.bytes")
        )
        graph.initializer.append(numpy_helper.from_array(steps, f"{name}.steps"))
        graph.node.insert(0, helper.make_node("Mul", [f"{name}.wide", f"{name}.steps"], [name]))
        graph.node.insert(
            0, helper.make_node("Cast", [f"{name}.bytes"], [f"{name}.wide"], to=onnx.TensorProto.FLOAT)
        )
    helper.set_model_props(model, {"landmarks": " ".join(LANDMARKS)})
    onnx.save(model, file)
