"""The network: a pretrained MobileNetV4, attention across the picture, and maps of what is where.

`gaffe/_rig/finding/network.py` runs the same steps in NumPy, on the weights that `export` writes.
"""

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from gaffe._rig.finding.network import HEADS, LANDMARKS, MEAN, SIDE, SPREAD

BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
_WIDE = 128
# The optimiser takes steps of one size, so all weights start at one size too. Normalising undoes it.
_WEIGHT = 0.05


class _Convolution(nn.Module):
    """Its weights have a row for each output, as the optimiser wants them."""

    def __init__(self, inputs, outputs, size=1, stride=1, groups=1):
        super().__init__()
        self.shape, self.stride, self.groups = (outputs, size, size, inputs // groups), stride, groups
        # On a CPU, the gradient of a depthwise filter takes longer than all the others together.
        self.weight = nn.Parameter(torch.randn(self.shape).flatten(1) * _WEIGHT, requires_grad=groups == 1)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.05)

    @classmethod
    def pretrained(cls, weights, name, norm, stride=1):
        weight = weights[f"{name}.weight"]
        outputs, inputs, size, _ = weight.shape
        groups = outputs if inputs == 1 else 1
        layer = cls(inputs * groups, outputs, size, stride, groups)
        layer.norm.load_state_dict({key: weights[f"{norm}.{key}"] for key in layer.norm.state_dict()})
        gain = _WEIGHT / weight.std()
        layer.weight.data = weight.permute(0, 2, 3, 1).flatten(1) * gain
        layer.norm.running_mean *= gain
        layer.norm.running_var = (layer.norm.running_var + layer.norm.eps) * gain**2 - layer.norm.eps
        return layer

    def forward(self, maps):
        weight = self.weight.view(self.shape).permute(0, 3, 1, 2)
        padding = self.shape[1] // 2
        if self.groups == 1:
            return self.norm(functional.conv2d(maps, weight, None, self.stride, padding))
        # A depthwise filter with a stride has no quick gradient either.
        maps = functional.conv2d(maps, weight, None, 1, padding, 1, self.groups)
        return self.norm(maps if self.stride == 1 else functional.avg_pool2d(maps, 1, self.stride))

    def frozen(self, maps):
        weight, bias = self.folded()
        return functional.conv2d(maps, weight.permute(0, 3, 1, 2), bias, self.stride, self.shape[1] // 2)

    def folded(self):
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        return (self.weight * gain[:, None]).view(self.shape), self.norm.bias - self.norm.running_mean * gain


class _Block(nn.ModuleDict):
    """MobileNetV4's inverted bottleneck."""

    def __init__(self, weights, name, stride):
        super().__init__()
        for part in ("dw_start", "pw_exp", "dw_mid", "pw_proj"):
            if f"{name}.{part}.conv.weight" in weights:
                own = stride if part == "dw_mid" else 1
                self[part] = _Convolution.pretrained(weights, f"{name}.{part}.conv", f"{name}.{part}.bn", own)

    def forward(self, given):
        maps = given
        for part, layer in self.items():
            maps = layer(maps).relu_() if part in ("pw_exp", "dw_mid") else layer(maps)
        return maps + given if maps.shape == given.shape else maps


class _Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.queries, self.answers = nn.Linear(_WIDE, 3 * _WIDE), nn.Linear(_WIDE, _WIDE)
        self.widen, self.narrow = nn.Linear(_WIDE, 2 * _WIDE), nn.Linear(2 * _WIDE, _WIDE)

    def forward(self, cells):
        asked = self.queries(functional.layer_norm(cells, (_WIDE,)))
        query, key, value = asked.unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        heard = (query @ key.mT * (_WIDE / HEADS) ** -0.5).softmax(-1) @ value
        cells = cells + self.answers(heard.transpose(1, 2).flatten(2))
        return cells + self.narrow(self.widen(functional.layer_norm(cells, (_WIDE,))).relu())


class _Up(nn.Module):
    """Doubles the size of the maps, and mixes in the backbone's maps of that size."""

    def __init__(self, coarse, fine, outputs):
        super().__init__()
        self.coarse, self.fine = _Convolution(coarse, outputs), _Convolution(fine, outputs)
        self.first, self.second = _Convolution(outputs, outputs, 3), _Convolution(outputs, outputs, 3)

    def forward(self, coarse, fine):
        maps = (functional.interpolate(self.coarse(coarse), scale_factor=2.0) + self.fine(fine)).relu_()
        return (maps + self.second(self.first(maps).relu_())).relu_()


class Finder(nn.Module):
    """From RGB bytes to logits: maps of the landmarks and of the gaps, at a quarter size; and a summary.

    The summary has, for each landmark, the logit that it is not drawn, and then three for the facing.
    """

    def __init__(self):
        super().__init__()
        weights = load_file(hf_hub_download(BACKBONE, "model.safetensors"))
        plain = [("conv_stem", "bn1", 2)] + [
            (f"blocks.{stage}.{number}.conv", f"blocks.{stage}.{number}.bn1", 2 - number)
            for stage in (0, 1)
            for number in (0, 1)
        ]
        self.stem = nn.ModuleList(_Convolution.pretrained(weights, *each) for each in plain)
        self.stages = nn.ModuleList(
            nn.Sequential(*(_Block(weights, f"blocks.{stage}.{at}", 1 if at else 2) for at in range(6)))
            for stage in (2, 3)
        )
        self.into_cells = _Convolution(128, _WIDE)
        self.places = nn.Parameter(torch.randn(1, (SIDE // 32) ** 2, _WIDE) * 0.5)
        self.attention = nn.Sequential(_Attention(), _Attention())
        self.ups = nn.ModuleList([_Up(_WIDE, 96, 128), _Up(128, 64, 64)])
        self.maps = nn.Linear(64, 4 * (len(LANDMARKS) + 1))
        self.summary = nn.Linear(_WIDE, len(LANDMARKS) + 3)
        # The first layers cost the most, and see edges as well in a drawing as in a photograph.
        self.stem[:3].requires_grad_(False)

    def forward(self, pictures):
        mean, spread = (255 * torch.tensor(each).repeat(SIDE, 1) for each in (MEAN, SPREAD))
        maps = pictures.float().sub_(mean).div_(spread).permute(0, 3, 1, 2)
        for layer in self.stem:
            maps = (layer(maps) if layer.weight.requires_grad else layer.frozen(maps)).relu_()
        middle = self.stages[0](maps)
        cells = self.into_cells(self.stages[1](middle)).permute(0, 2, 3, 1)
        cells = self.attention(cells.flatten(1, 2) + self.places).view(cells.shape)
        maps = self.ups[1](self.ups[0](cells.permute(0, 3, 1, 2), middle), maps)
        maps = functional.pixel_shuffle(self.maps(maps.permute(0, 2, 3, 1)).permute(0, 3, 1, 2), 2)
        return maps, self.summary(functional.layer_norm(cells, (_WIDE,)).mean((1, 2)))


@torch.no_grad()
def export(network, file):
    """Writes each layer's weights as bytes, with a step for each row that gives them their size again."""
    arrays = {"places": network.places[0].numpy()}
    for name, layer in network.named_modules():
        if isinstance(layer, _Convolution | nn.Linear):
            weight, bias = layer.folded() if isinstance(layer, _Convolution) else (layer.weight, layer.bias)
            step = weight.abs().amax(tuple(range(1, weight.ndim)), keepdim=True) / 127 + 1e-20
            arrays[f"{name}.weight"] = (weight / step).round().to(torch.int8).numpy()
            arrays[f"{name}.step"], arrays[f"{name}.bias"] = step.numpy(), bias.numpy()
    np.savez(file, **arrays)


@torch.no_grad()
def load(network, file, pictures):
    """Undoes `export`. The norms were folded away, so they are measured again on `pictures`."""
    arrays = {name: torch.from_numpy(array) for name, array in np.load(file).items()}
    network.places[0] = arrays["places"]

    def measure(norm, given, answer):
        norm.running_mean, norm.running_var = given[0].mean((0, 2, 3)), given[0].var((0, 2, 3))
        norm.bias += norm.running_mean * norm.weight
        norm.weight *= (norm.running_var + norm.eps).sqrt()

    hooks = []
    for name, layer in network.named_modules():
        if isinstance(layer, _Convolution | nn.Linear):
            weight = (arrays[f"{name}.weight"] * arrays[f"{name}.step"]).flatten(1)
            if isinstance(layer, _Convolution):
                gain = weight.square().mean(1).sqrt() / _WEIGHT + 1e-12
                layer.weight[:], norm = weight / gain[:, None], layer.norm
                norm.weight[:], norm.bias[:] = gain, arrays[f"{name}.bias"]
                norm.running_mean[:], norm.running_var[:] = 0, 1 - norm.eps
                hooks.append(norm.register_forward_hook(measure))
            else:
                layer.weight[:], layer.bias[:] = weight, arrays[f"{name}.bias"]
    network.eval()(pictures)
    network.train()
    for hook in hooks:
        hook.remove()
