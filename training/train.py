"""Trains the network that finds a figure and its joints, on drawings that other processes make meanwhile."""

import argparse
import copy
import math
import mmap
import multiprocessing
import os
import random
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from doodles import any_doodle
from figures import any_figure
from huggingface_hub import hf_hub_download
from network import BACKBONE, LANDMARKS, Finder, export
from photos import Camera
from sketch import SIDE
from torch.nn.functional import binary_cross_entropy_with_logits as surprise
from torch.nn.functional import cross_entropy, max_pool2d

_DRAWING = np.dtype(
    [("planes", "u1", (5, SIDE, SIDE)), ("landmarks", "f4", (len(LANDMARKS), 2)), ("facing", "f4")]
)
_PARCEL = 16
_DOODLE_SHARE = 0.08


def _draw(seed, parcels, empty, full):
    """Fills parcels of shared memory with drawings, for ever."""
    os.nice(5)
    cv2.setNumThreads(0)
    random.seed(seed)
    np.random.seed(seed)
    while True:
        number, are_doodles = empty.get()
        for drawing in parcels[number]:
            sketch, drawing["facing"] = (any_doodle(), 0) if are_doodles else any_figure()
            drawing["planes"], places = sketch.render()
            places = [places.get(name, complex(math.nan, math.nan)) for name in LANDMARKS]
            drawing["landmarks"] = [(place.real, place.imag) for place in places]
        full.put((number, are_doodles))


class _Pile:
    """The latest drawings, on the device that trains."""

    def __init__(self, size, device):
        self.size, self.count, self.device = size // _PARCEL * _PARCEL, 0, device
        self.fields = [
            torch.empty(self.size, *_DRAWING[name].shape, dtype=kind, device=device)
            for name, kind in zip(_DRAWING.names, (torch.uint8, torch.float32, torch.float32), strict=True)
        ]

    def add(self, parcel):
        start = self.count % self.size
        for field, name in zip(self.fields, _DRAWING.names, strict=True):
            field[start : start + _PARCEL] = torch.from_numpy(parcel[name].copy())
        self.count += _PARCEL

    def some(self, count):
        chosen = torch.randint(min(self.count, self.size), (count,), device=self.device)
        return [field[chosen] for field in self.fields]


class _Supply:
    def __init__(self, options):
        forked = multiprocessing.get_context("fork")
        count = 4 * options.artists
        memory = mmap.mmap(-1, count * _PARCEL * _DRAWING.itemsize)
        self.parcels = np.frombuffer(memory, _DRAWING).reshape(count, _PARCEL)
        self.empty, self.full = forked.Queue(), forked.Queue()
        for number in range(count):
            self.empty.put((number, number % 4 == 0))
        for artist in range(options.artists):
            work = (options.seed * 1000 + artist, self.parcels, self.empty, self.full)
            forked.Process(target=_draw, args=work, daemon=True).start()
        self.figures, self.doodles = (
            _Pile(options.pile, options.device),
            _Pile(options.pile // 8, options.device),
        )

    def collect(self):
        while not (self.figures.count and self.doodles.count and self.full.empty()):
            number, are_doodles = self.full.get()
            (self.doodles if are_doodles else self.figures).add(self.parcels[number])
            self.empty.put((number, random.random() < _DOODLE_SHARE))


def _losses(answers, spots, covers, facings):
    landmarks, masks, facing = (answer.float() for answer in answers)
    # Squaring the miss lets the few cells near a landmark outweigh the many that are plainly empty.
    missed = surprise(landmarks, spots, reduction="none") * (landmarks.sigmoid() - spots) ** 2
    near = 0.3 + 3 * (max_pool2d(covers, 7, 1, 3) + max_pool2d(-covers, 7, 1, 3))
    return torch.stack(
        [
            missed.mean() * 1000,
            surprise(masks, covers, near) * 12,
            cross_entropy(facing, facings, reduction="none").mean() * 0.2,
        ]
    )


def train(options):
    supply = _Supply(options)
    torch.manual_seed(options.seed)
    torch.backends.cudnn.benchmark = True
    if options.resume:
        network = Finder()
        network.load_state_dict(torch.load(options.resume))
    else:
        network = Finder(options.backbone or hf_hub_download(f"timm/{BACKBONE}", "model.safetensors"))
    network.to(options.device, memory_format=torch.channels_last)
    average = copy.deepcopy(network)
    states = [
        [each for each in net.state_dict().values() if each.is_floating_point()] for net in (average, network)
    ]
    pretrained = set(network.backbone.parameters())
    groups = [
        {"params": list(network.backbone.parameters()), "share": 0.5},
        {"params": [each for each in network.parameters() if each not in pretrained], "share": 1},
    ]
    optimizer = torch.optim.AdamW(groups, weight_decay=0.03, betas=(0.9, 0.98), fused=True)
    camera, batch = Camera(options.batch, options.device), options.batch
    start, step = time.monotonic(), 0
    while (progress := (time.monotonic() - start) / (60 * options.minutes)) < 1:
        supply.collect()
        pictures, *truth = camera.shoot(
            supply.figures.some(batch), supply.figures.some(batch), lambda: supply.doodles.some(batch)[0]
        )
        with torch.autocast(options.device, torch.bfloat16, enabled=options.device != "cpu"):
            answers = network(pictures.contiguous(memory_format=torch.channels_last))
        losses = _losses(answers, *truth)
        for group in optimizer.param_groups:
            group["lr"] = options.rate * group["share"] * min((step + 1) / 100, 1, 1.5 * (1 - progress))
        optimizer.zero_grad()
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimizer.step()
        torch._foreach_lerp_(*states, max(0.005, 5 / (step + 5)))
        if step % 200 == 0:
            print(
                f"{progress:4.0%} step {step}, {supply.figures.count} figures:", losses.tolist(), flush=True
            )
        step += 1
    print(f"{step * batch} pictures of {supply.figures.count} figures")
    options.out.mkdir(parents=True, exist_ok=True)
    torch.save(copy.deepcopy(average).cpu().half().state_dict(), options.out / "finder.pt")
    export(average.to(memory_format=torch.contiguous_format), str(options.out / "finder.onnx"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument(
        "--out", type=Path, default=Path("out"), help="the folder for finder.onnx and finder.pt"
    )
    parser.add_argument("--minutes", type=float, default=20, help="how long to train")
    parser.add_argument("--device", default="cuda", help="or cpu")
    parser.add_argument("--batch", type=int, default=128, help="pictures in a step")
    parser.add_argument("--rate", type=float, default=2e-3, help="the highest learning rate")
    parser.add_argument("--pile", type=int, default=40_000, help="figures kept for use again, at 0.5 MB each")
    parser.add_argument("--artists", type=int, default=max(1, os.cpu_count() - 2), help="processes that draw")
    parser.add_argument("--seed", type=int, default=0, help="of the drawings")
    parser.add_argument("--backbone", help="the backbone's safetensors file, in place of downloading it")
    parser.add_argument("--resume", help="a finder.pt to go on from")
    train(parser.parse_args())
