"""Trains the network that finds joints and faces, on one core, on drawings that it makes as it goes."""

import argparse
import copy
import random
import time
from collections import deque
from pathlib import Path

import cv2
import numpy as np
import torch
from network import Finder, export, load
from pictures import OF_FACE, any_drawing, any_view
from torch.nn import functional

from gaffe._rig.finding.network import SIDE

_BATCH = 24
# Drawing costs more than learning, so each drawing is shown about 12 times.
_FIRST_DRAWINGS, _NEW_DRAWINGS, _KEPT_DRAWINGS = 600, 2, 6000
_RATE, _BACKBONE_RATE = 3e-3, 1.2e-3
_WARM_UP, _COOL_DOWN = 60, 0.8
_CELLS = (torch.arange(SIDE // 4) + 0.5) * 4
# How far from a landmark, in pixels, an answer is still good.
_LEEWAY = torch.where(torch.from_numpy(OF_FACE), 1.9, 3.0)[:, None]
# Gaps are rare, and would else hardly be learned.
_GAP_WEIGHT = torch.tensor(3.0)


def _losses(maps, summary, landmarks, counts, gaps, facings):
    """A landmark is in one of the cells or nowhere, so its logits and that for nowhere share a softmax."""
    is_drawn = ~landmarks.isnan()
    down, across = (
        (-(((_CELLS - part.float().nan_to_num()[..., None]) / _LEEWAY) ** 2) / 2).softmax(-1)
        for part in (landmarks.imag, landmarks.real)
    )
    spots, nowhere = maps[:, :-1], summary[:, :-3]
    right = torch.where(is_drawn, ((spots * across[:, :, None]).sum(3) * down).sum(2), nowhere)
    missed = torch.logaddexp(spots.flatten(2).logsumexp(2), nowhere) - right
    is_whole = counts.all(1)
    return torch.stack(
        [
            (missed * counts * torch.where(torch.from_numpy(OF_FACE), 1.5, 1)).mean(),
            15 * functional.binary_cross_entropy_with_logits(maps[:, -1], gaps / 255, pos_weight=_GAP_WEIGHT),
            0.4 * (functional.cross_entropy(summary[:, -3:], facings, reduction="none") * is_whole).mean(),
        ]
    )


def _optimizers(network):
    groups = {"backbone": [], "head": [], "rest": []}
    for name, weights in network.named_parameters():
        if weights.requires_grad:
            is_hidden = weights.ndim == 2 and not name.startswith(("maps", "summary"))
            part = "backbone" if name.startswith(("stem", "stages")) else "head"
            groups[part if is_hidden else "rest"].append(weights)
    hidden = [{"params": groups["backbone"], "top": _BACKBONE_RATE}, {"params": groups["head"], "top": _RATE}]
    return [
        torch.optim.Muon(hidden, weight_decay=0.05, momentum=0.9, ns_steps=4, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([{"params": groups["rest"], "top": _RATE}], weight_decay=0, fused=True),
    ]


def train(steps, out, weights):
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)
    torch.manual_seed(0)
    network = Finder()
    if weights:
        load(network, weights, torch.from_numpy(np.array([any_view(any_drawing())[0] for _ in range(200)])))
    average, optimizers = copy.deepcopy(network), _optimizers(network)
    parts, start, drawings = [network, average, *optimizers], 0, deque(maxlen=_KEPT_DRAWINGS)
    out.mkdir(parents=True, exist_ok=True)
    if (checkpoint := out / "checkpoint.pt").exists():
        start, states, drawings = torch.load(checkpoint, weights_only=False)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    random.seed(start)
    np.random.seed(start)
    drawings.extend(any_drawing() for _ in range(_FIRST_DRAWINGS - len(drawings)))
    averaged, trained = (
        [each for each in net.state_dict().values() if each.ndim] for net in (average, network)
    )
    seen = []
    for step in range(start + 1, steps + 1):
        drawings.extend(any_drawing() for _ in range(_NEW_DRAWINGS))
        views = [any_view(drawing) for drawing in random.sample(drawings, _BATCH)]
        pictures, *truth = (torch.from_numpy(np.array(each)) for each in zip(*views, strict=True))
        with torch.autocast("cpu", torch.bfloat16):
            maps, summary = network(pictures)
        losses = _losses(maps.contiguous().float(), summary.float(), *truth)
        losses.sum().backward()
        for optimizer in optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["top"] * min(step / _WARM_UP, 1, (1.01 - step / steps) / _COOL_DOWN)
            optimizer.step()
            optimizer.zero_grad()
        torch._foreach_lerp_(averaged, trained, max(0.01, 8 / (step + 8)))
        seen.append(losses.detach())
        if step % 250 == 0 or step == steps:
            print(f"step {step}, {time.process_time():.0f} s:", torch.stack(seen).mean(0).numpy(), flush=True)
            seen.clear()
            torch.save((step, [part.state_dict() for part in parts], drawings), out / "partial.pt")
            (out / "partial.pt").replace(checkpoint)
            export(average, out / "network.npz")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--steps", type=int, default=10_000, help=f"of {_BATCH} pictures each")
    parser.add_argument(
        "--out", type=Path, default=Path("out"), help="for network.npz, and a checkpoint to go on from"
    )
    parser.add_argument("--weights", type=Path, help="a network.npz to start from, instead of the backbone")
    train(**vars(parser.parse_args()))
