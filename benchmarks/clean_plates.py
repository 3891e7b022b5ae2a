"""Filling the hole behind an `auto` region of a 1080p scenery, against OpenCV's inpainting."""

from __future__ import annotations

import cv2
import numpy as np

from benchmarks.timing import best_ms, report
from gaffe._rig.inpainting.fill import inpaint
from gaffe._rig.regions.polygons import coverage

SHAPES = {
    "a limb, 120 × 480 px": [900 + 300j, 1020 + 300j, 1060 + 780j, 940 + 780j],
    "a figure, 400 × 900 px": [700 + 100j, 1100 + 100j, 1150 + 1000j, 750 + 1000j],
}


def scenery() -> np.ndarray:
    """A graded sky over a sloping field, with grain."""
    y, x = np.mgrid[:1080, :1920]
    sky = np.array([70, 130, 220]) + y[..., None] / 1080 * np.array([150, 90, -20])
    colors = np.where((y > 400 + 0.2 * x)[..., None], (60, 140, 60), sky)
    colors += np.random.default_rng(0).normal(0, 3, (1080, 1920, 1))
    return np.dstack([colors, np.full(y.shape, 255)]).astype(np.uint8)


def run() -> None:
    cv2.setNumThreads(0)
    pixels = scenery()
    colors = pixels[..., :3].copy()
    for name, corners in SHAPES.items():
        hole = coverage(np.array(corners), 1080, 1920) > 0.5
        ours, theirs = best_ms(
            lambda hole=hole: inpaint(pixels, hole, hole),
            lambda hole=hole: cv2.inpaint(colors, hole.view(np.uint8), 5, cv2.INPAINT_TELEA),
            rounds=3,
        )
        report(name, ours, ("OpenCV (Telea)", theirs))
