"""Strokes and filled shapes, drawn as a child would, in pen, pencil, crayon or marker."""

import colorsys
import random
from functools import cache
from random import choice, uniform

import cv2
import numpy as np
from shapes import chance, jitter, loop, path, pick, pixels, resampled, spread, turn

_SIDE = 480
_MARGIN = 0.03
WHITE = (255, 255, 255)


def any_colour():
    kind = pick(bright=10, pale=2, skin=2, dark=3, brown=1.5)
    hue, saturation, value = {
        "bright": (choice([0, 0.07, 0.15, 0.35, 0.58, random.random()]), uniform(0.5, 1), uniform(0.6, 1)),
        "pale": (random.random(), uniform(0.15, 0.5), uniform(0.8, 1)),
        "skin": (uniform(0.03, 0.13), uniform(0.2, 0.6), uniform(0.8, 1)),
        "dark": (random.random(), uniform(0, 0.4), uniform(0.05, 0.4)),
        "brown": (uniform(0.02, 0.1), uniform(0.4, 0.8), uniform(0.25, 0.65)),
    }[kind]
    return tuple(255 * part for part in colorsys.hsv_to_rgb(hue, saturation, value))


@cache
def _grain(coarseness):
    """The tooth of the paper, from 0 to 1."""
    noise = cv2.GaussianBlur(np.random.rand(1024, 1024).astype(np.float32), (0, 0), coarseness)
    return np.clip(0.5 + (noise - noise.mean()) / noise.std() / 3.5, 0, 1)


class Sketch:
    """A drawing in one artist's manner, in any units. Sizes of pens are shares of the whole drawing."""

    def __init__(self):
        self.marks = []
        self.landmarks = {}
        self.medium = pick(pen=3, pencil=2.5, marker=3, crayon=2.5, flat=0.8)
        thinnest, thickest = {
            "pen": (0.002, 0.007),
            "pencil": (0.003, 0.012),
            "marker": (0.006, 0.024),
            "crayon": (0.005, 0.02),
            "flat": (0.003, 0.016),
        }[self.medium]
        self.width = spread(thinnest, thickest)
        grey = uniform(40, 150) if self.medium == "pencil" else uniform(0, 60)
        self.ink = (
            tuple(0.8 * part for part in any_colour()) if chance(0.2) else (grey, grey, grey + uniform(0, 15))
        )
        self.changes_pens = chance(0.22)
        self.tremor = 0 if self.medium == "flat" else spread(0.0006, 0.006)
        self.coloured = 1 if self.medium == "flat" else choice([0, 0, 0, 0.25, 0.6, 0.9, 1, 1])
        self.unoutlined = choice([0, 0, 0, 0, 0.3, 0.9])
        self.colouring = "solid" if self.medium == "flat" else pick(solid=2, crayon=4, marker=3, pen=1.2)
        self.see_through = 0 if self.medium == "flat" else choice([0, 0, 0.3, 1])
        self.is_broken = self.medium != "flat" and chance(0.2)
        self.sketchy = chance(0.18)
        self.palette = [any_colour() for _ in range(choice([1, 2, 3, 5, 8]))]

    def colour(self):
        return choice(self.palette)

    def fill(self):
        """A colour for a part, or None for one that is left blank."""
        return (self.ink if chance(0.1) else self.colour()) if chance(self.coloured + 0.03) else None

    def pen(self):
        return self.colour() if self.changes_pens and chance(0.6) else self.ink

    def line(self, points, colour=None, weight=1):
        self.marks.append((self._line, points, colour or self.pen(), weight))

    def shape(self, points, fill=None, colour=None, solid=False, closed=True):
        """`solid` colours it right in. One that is not `closed` lacks the line from its end to its start."""
        self.marks.append((self._shape, points, fill, colour or self.pen(), solid, closed))

    def colour_in(self, points, colour):
        self.marks.append((self._colour_in, points, colour))

    def dot(self, points, colour=None):
        colour = colour or self.ink
        self.shape(points, colour, colour, solid=True)

    def render(self):
        """The picture on white, a mask of all its parts, and the landmarks in its pixels."""
        bent = _bending(
            np.concatenate([mark[1] for mark in self.marks]), 0.3 if self.tremor == 0 else spread(0.7, 2)
        )
        paths = [bent(mark[1]) for mark in self.marks]
        every = np.concatenate(paths)
        low, high = complex(every.real.min(), every.imag.min()), complex(every.real.max(), every.imag.max())
        scale = _SIDE * (1 - 2 * _MARGIN) / max((high - low).real, (high - low).imag)
        shift = _SIDE * (0.5 + 0.5j) - (low + high) / 2 * scale
        self._picture = np.full((_SIDE, _SIDE, 3), 255, np.uint8)
        self._cover = np.zeros((_SIDE, _SIDE), np.uint8)
        self._grain = _grain(choice([0.5, 0.8, 1.2]))
        for (draw, _, *rest), points in zip(self.marks, paths, strict=True):
            draw(points * scale + shift, *rest)
        places = {name: bent(path(place))[0] * scale + shift for name, place in self.landmarks.items()}
        return self._picture, self._cover, places

    def _shaken(self, points, amount=1):
        length = abs(np.diff(points)).sum()
        if not self.tremor or length < 12:
            return points
        points = resampled(points, max(2 * len(points), int(length / 5)))
        knots = np.random.randn(int(length / 30) + 2, 2) @ (1, 1j)
        noise = np.interp(np.linspace(0, len(knots) - 1, len(points)), np.arange(len(knots)), knots)
        return points + noise * min(self.tremor * _SIDE, length / 60) * amount

    def _line(self, points, colour, weight):
        width = self.width * _SIDE * weight * uniform(0.8, 1.2)
        # Small things are drawn with the pen's tip.
        width = min(width, 2 + width / 3 + 0.1 * abs(points - points[0]).max())
        grainy = uniform(0.4, 1) if self.medium in ("pencil", "crayon") else 0
        for again in range(2 if self.sketchy and chance(0.6) else 1):
            stroke = self._shaken(points) + again * jitter(2)
            self._lay([stroke], width, colour, 1 if self.medium == "flat" else uniform(0.75, 1), grainy)

    def _shape(self, points, fill, colour, solid, closed):
        outline = pixels(points)
        cv2.fillPoly(self._cover, [outline], 255, shift=3)
        if solid or not chance(self.see_through):
            cv2.fillPoly(self._picture, [outline], fill if solid else WHITE, cv2.LINE_AA, shift=3)
        if fill and not solid:
            self._colour_in(points, fill)
            if chance(0.12):
                self._colour_in(points, self.colour())
            if chance(self.unoutlined):
                return
        if closed:
            points = loop(np.roll(points, random.randrange(len(points))))
            if self.tremor and len(points) > 16 and chance(0.3):
                points = points[:-1] if chance(0.5) else np.append(points, points[1:3] + jitter(2))
        if self.is_broken and len(points) > 8:
            # It is drawn in several strokes, which do not quite meet.
            for stroke in np.array_split(resampled(points, 60), random.randint(2, 5)):
                self._line(stroke + jitter(1.5), colour, uniform(0.7, 1.3))
        else:
            self._line(points, colour, 1)

    def _colour_in(self, points, colour):
        if self.colouring == "solid" or chance(0.1):
            grainy = 0 if self.medium == "flat" else uniform(0, 0.5)
            self._lay([self._shaken(loop(points))], None, colour, 1, grainy)
            return
        low, high = {"crayon": (2, 7), "marker": (5, 13), "pen": (1, 3)}[self.colouring]
        width = uniform(low, high)
        grainy = uniform(0.5, 1) if self.colouring == "crayon" else uniform(0, 0.2)
        way = turn(uniform(0, 180))
        for _ in range(choice([1, 2, 2])):
            way *= turn(random.gauss(0, 25))
            zigzag = _zigzag(points / way, width * spread(0.4, 1.8), 1 + self.tremor * 1100)
            self._lay([zigzag * way], width, colour, uniform(0.55, 1), grainy)

    def _lay(self, strokes, width, colour, opacity, grainy):
        """Lays colour along strokes, or within them if there is no `width`."""
        every = np.concatenate(strokes)
        reach = (width or 0) / 2 + 2
        left, top = (max(0, int(part.min() - reach)) for part in (every.real, every.imag))
        right, bottom = (min(_SIDE, int(part.max() + reach)) for part in (every.real, every.imag))
        if right <= left or bottom <= top:
            return
        plane = np.zeros((bottom - top, right - left), np.uint8)
        moved = [pixels(stroke - complex(left, top)) for stroke in strokes]
        if width is None:
            cv2.fillPoly(plane, moved, 255, cv2.LINE_AA, shift=3)
        else:
            edge = cv2.LINE_AA if width < 1.5 else cv2.LINE_8
            cv2.polylines(plane, moved, False, 255, max(1, round(width)), edge, shift=3)
        self._cover[top:bottom, left:right] |= plane
        share = plane * np.float32(opacity / 255)
        if grainy:
            x, y = random.randrange(500), random.randrange(500)
            share *= 1 - np.float32(grainy) * self._grain[y : y + len(plane), x : x + plane.shape[1]]
        under = self._picture[top:bottom, left:right]
        over = cv2.multiply(under, (*(part / 255 for part in colour), 0))
        under[:] = cv2.blendLinear(over, under, share, 1 - share)


def _zigzag(outline, gap, overshoot):
    """To and fro across an outline."""
    top, bottom = outline.imag.min(), outline.imag.max()
    count = int(np.clip((bottom - top) / gap, 3, 160))
    ys = np.linspace(top, bottom, count + 2)[1:-1, None]
    a, b = outline, np.roll(outline, -1)
    crosses = (a.imag <= ys) != (b.imag <= ys)
    xs = a.real + (b - a).real * (ys - a.imag) / ((b - a).imag + 1e-9)
    lefts, rights = np.where(crosses, xs, xs.max()).min(1), np.where(crosses, xs, xs.min()).max(1)
    ends = np.clip(np.where(np.arange(count) % 2, lefts, rights), a.real.min(), a.real.max())
    overshoot = min(overshoot, np.ptp(a.real) / 10)
    return ends + np.random.randn(count) * overshoot + 1j * (ys[:, 0] + np.random.randn(count) * gap * 0.6)


def _bending(points, amount):
    """A smooth distortion of the page, so that nothing is straight or symmetrical."""
    size = max(np.ptp(points.real), np.ptp(points.imag))
    waves = [(jitter(3.5) / size, uniform(0, 6.3), jitter(0.016) * size * amount) for _ in range(3)]
    shear = random.gauss(0, 0.05)

    def bent(places):
        moves = sum(push * np.sin((places * wave).real + phase) for wave, phase, push in waves)
        return places + moves + shear * places.imag

    return bent
