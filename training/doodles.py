"""What else is drawn on a page: writing, suns, houses, flowers, cars and scribbles."""

from random import choice, randint, uniform

import numpy as np
from shapes import arc, blob, chance, heart, jitter, oval, path, pick, rounded, star, stretched
from sketch import Sketch

# The strokes of some letters, in a box from 0 to 1.
_LETTERS = [
    [path(1j, 0.5, 1 + 1j), path(0.25 + 0.6j, 0.75 + 0.6j)],
    [path(1, 0, 1j, 1 + 1j), path(0.5j, 0.7 + 0.5j)],
    [path(0, 1j), path(1, 1 + 1j), path(0.5j, 1 + 0.5j)],
    [path(0, 1j, 0.8 + 1j)],
    [path(1j, 0, 0.5 + 0.7j, 1, 1 + 1j)],
    [path(1j, 0, 1 + 1j, 1)],
    [path(0, 1), path(0.5, 0.5 + 1j)],
    [path(0.5, 0.5 + 1j)],
    [path(0, 0.5 + 0.5j), path(1, 0.2 + 1.3j)],
    [arc(0, 360) / 2 + 0.5 + 0.5j],
    [arc(50, 310) / 2 + 0.5 + 0.5j],
    [arc(0, 360) / 3 + 0.4 + 0.7j, path(0.75 + 0.3j, 0.8 + 1j)],
    [path(0, 1j), arc(-90, 90) * 0.3 + 0.2 + 0.3j, path(0.1 + 0.6j, 0.8 + 1j)],
    [np.append(arc(-30, -270) / 4 + 0.5 + 0.25j, arc(-90, 150) / 4 + 0.5 + 0.75j)],
]


def word(sketch, start, height, letters):
    colour = sketch.pen()
    for number in range(letters):
        corner = start + number * height * 0.9 + jitter(height * 0.07)
        for stroke in choice(_LETTERS):
            sketch.line(corner + stretched(stroke, 0.7, uniform(0.8, 1.2)) * height, colour)


def ground(sketch, y, half):
    """A line or some grass to stand on."""
    count = choice([4, 4, 40])
    grass = np.resize([0, uniform(0.03, 0.15) * (count > 4)], count)
    sketch.line(
        np.linspace(-half, half, count) + 1j * (y + 0.01 + grass), choice([sketch.ink, sketch.colour()])
    )


def any_doodle():
    sketch = Sketch()
    sketch.width *= uniform(1, 2.5)
    kind = pick(writing=4, sun=1.5, house=1.2, flower=1.2, tree=1, car=1, shape=3, scribble=2, ground=1)
    if kind == "writing":
        for row in range(choice([1, 1, 2, 3])):
            word(sketch, 1.6j * row, 1, randint(2, 9))
    elif kind == "sun":
        sketch.shape(oval(0, 1), sketch.fill())
        for way in arc(0, 330, randint(7, 14)):
            sketch.line(path(way, way * uniform(1.4, 2)))
    elif kind == "house":
        sketch.shape(blob("box"), sketch.fill())
        sketch.shape(path(-1.2 - 1j, -uniform(1.6, 2.4) * 1j, 1.2 - 1j), sketch.fill())
        sketch.shape(stretched(blob("box"), 0.22, 0.42) + 0.58j, sketch.fill())
        for x in (-0.55, 0.55):
            sketch.shape(blob("box") * 0.22 + x - 0.4j, sketch.fill())
            sketch.line(path(-0.22, 0.22) + x - 0.4j)
            sketch.line(path(-0.22j, 0.22j) + x - 0.4j)
    elif kind == "flower":
        sketch.line(path(0, 1.5j + jitter(0.2), uniform(2, 4) * 1j))
        fill = sketch.fill()
        for way in arc(0, 300, 6):
            sketch.shape(oval(way * 0.65, 0.45, 0.3, way), fill)
        sketch.shape(oval(0, 0.3), sketch.fill())
    elif kind == "tree":
        sketch.shape(stretched(blob("flared"), 0.3, 1) + 1.5j, sketch.fill())
        sketch.shape(blob(choice(["cloud", "lumpy", "cone"])), sketch.fill())
    elif kind == "car":
        sketch.shape(stretched(blob("dome"), 0.6, 0.25) - 0.5j, sketch.fill())
        sketch.shape(stretched(blob("box"), 1.1, 0.28), sketch.fill())
        for x in (-0.6, 0.6):
            sketch.shape(oval(x + 0.35j, 0.22), choice([sketch.ink, None]))
    elif kind == "shape":
        outline = choice(
            [heart(), star(5, 0.45), *(blob(name) for name in ("cloud", "lumpy", "box", "round"))]
        )
        sketch.shape(stretched(outline, uniform(0.4, 1.8), 1), sketch.fill())
    elif kind == "scribble":
        points = path(*(jitter(1) for _ in range(randint(3, 16))))
        sketch.line(rounded(points, closed=False) if chance(0.7) else points, sketch.colour())
    else:
        ground(sketch, 0, 1)
    return sketch
