"""Outlines and chance. A point is a complex number with y downwards, and a path is an array of them."""

import math
import random
from random import choice, uniform

import cv2
import numpy as np

UP, DOWN = -1j, 1j


def chance(share):
    return random.random() < share


def spread(low, high):
    """A size between two, with small and large ones as likely as each other."""
    return math.exp(uniform(math.log(low), math.log(high)))


def pick(**weights):
    return random.choices(list(weights), list(weights.values()))[0]


def turn(degrees):
    """Multiplying by it turns a path clockwise."""
    return complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))


def jitter(size):
    return complex(random.gauss(0, size), random.gauss(0, size))


def unit(vector):
    return vector / (abs(vector) or 1)


def path(*points):
    return np.array(points, complex)


def stretched(points, across, down):
    return points.real * across + 1j * points.imag * down


def arc(start, end, count=10):
    return np.exp(1j * np.radians(np.linspace(start, end, count)))


def oval(centre, across, down=None, facing=1):
    return centre + stretched(arc(0, 340, 18), across, down or across) * facing


def rounded(points, times=2, closed=True):
    """Cuts the corners."""
    for _ in range(times):
        after = np.roll(points, -1)
        cut = np.stack([0.75 * points + 0.25 * after, 0.25 * points + 0.75 * after], 1).ravel()
        points = cut if closed else np.concatenate([points[:1], cut[:-2], points[-1:]])
    return points


def resampled(points, count):
    along = np.concatenate([[0], np.cumsum(abs(np.diff(points)))])
    return np.interp(np.linspace(0, along[-1], count), along, points)


def loop(points):
    return np.append(points, points[0])


def tube(spine, widths):
    """The outline around a path. It starts and ends at the path's start."""
    across = np.gradient(spine) * 1j
    across *= np.interp(np.linspace(0, 1, len(spine)), np.linspace(0, 1, len(widths)), widths) / (
        2 * abs(across) + 1e-9
    )
    return np.concatenate([spine + across, (spine - across)[::-1]])


def star(spikes, inner):
    radii = np.resize([1, inner], 2 * spikes) * np.random.uniform(0.85, 1.1, 2 * spikes)
    return arc(-90, 270, 2 * spikes + 1)[:-1] * radii


def heart():
    half = path(-0.45j, 0.3 - 1j, 0.8 - 0.95j, 1 - 0.4j, 0.7 + 0.3j, 1j)
    return np.concatenate([half, -half[-2:0:-1].conj()])


def blob(kind):
    """A closed outline that about fills the square from -1 to 1."""
    circle = arc(0, 352, 44)
    if kind == "round":
        return circle
    if kind == "egg":
        return circle.real * (1 + uniform(-0.35, 0.35) * circle.imag) + 1j * circle.imag
    if kind == "lumpy":
        return rounded(arc(0, 315, 8) * np.random.uniform(0.8, 1.3, 8))
    if kind == "cloud":
        return circle * (0.85 + 0.2 * abs(np.sin(np.angle(circle) * choice([2.5, 3, 4, 5]))))
    if kind == "spiky":
        return star(random.randint(5, 14), uniform(0.55, 0.85)) * 1.15
    if kind == "heart":
        return heart()
    if kind == "dome":
        return stretched(arc(180, 360, 14), 1, 2) + 1j
    if kind == "stack":
        top = uniform(0.35, 0.5)
        balls = [
            stretched(circle, 1.6 * top, top) - 1j * (1 - top),
            stretched(circle, 1, 1.1 - top) + 1j * (top - 0.1),
        ]
        return union(balls)[0]
    if kind == "tree":
        half = np.linspace(0.1, 1, 8) * np.resize([0.6, 1], 8) + 1j * np.linspace(-1, 1, 8)
        return np.append(half, -half[::-1].conj())
    if kind == "bean":
        return circle + uniform(-0.9, 0.9) * (circle.imag**2 - 0.3)
    top, bottom = {
        "box": (1, 1),
        "flared": (uniform(0.3, 0.8), 1),
        "cone": (uniform(0.02, 0.25), 1),
        "wedge": (1, uniform(0.15, 0.75)),
    }[kind]
    corners = path(-top - 1j, top - 1j, bottom + 1j, -bottom + 1j) + [jitter(0.07) for _ in range(4)]
    return rounded(resampled(loop(corners), choice([9, 13, 25]))[:-1]) if chance(0.55) else corners


def span(outline, y):
    """The left and right of an outline at a height, which is kept within it."""
    y = np.clip(y, outline.imag.min() + 1e-4, outline.imag.max() - 1e-4)
    after = np.roll(outline, -1)
    crosses = (outline.imag <= y) != (after.imag <= y)
    a, b = outline[crosses], after[crosses]
    xs = a.real + (b - a).real * (y - a.imag) / (b - a).imag
    return xs.min(), xs.max()


def ends(outline, x):
    """The top and bottom of an outline at a place across."""
    return span(outline.imag + 1j * outline.real, x)


def pixels(points):
    """As OpenCV takes a path with `shift=3`."""
    return np.rint(np.ascontiguousarray(points, complex).view(float).reshape(-1, 2) * 8).astype(np.int32)


def union(outlines):
    """One outline around several that overlap."""
    every = np.concatenate(outlines)
    corner = complex(every.real.min(), every.imag.min())
    scale = 220 / max(np.ptp(every.real), np.ptp(every.imag))
    plane = np.zeros((224, 224), np.uint8)
    for outline in outlines:
        cv2.fillPoly(plane, [pixels((outline - corner) * scale + 1 + 1j)], 1, shift=3)
    contours, _ = cv2.findContours(plane, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return [(each[::3, 0] @ (1, 1j) - 1 - 1j) / scale + corner for each in contours if len(each) > 12]
