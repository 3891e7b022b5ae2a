"""Faces, hair, ears and hats."""

from random import choice, gauss, randint, uniform

import numpy as np
from shapes import (
    UP,
    arc,
    blob,
    chance,
    ends,
    jitter,
    oval,
    path,
    pick,
    rounded,
    span,
    spread,
    star,
    stretched,
    tube,
    turn,
)
from sketch import WHITE


def _mirrored(points, side):
    return stretched(points, side, 1)


def _eye(sketch, kind, at, size, tall, side, gaze, iris):
    ball = oval(at, size, size * tall)
    if kind == "dot":
        sketch.dot(oval(at, size * 0.5, size * tall * 0.5), iris)
    elif kind == "blot":
        sketch.dot(at + stretched(blob("lumpy"), size * 0.8, size * tall * 0.8), iris)
    elif kind == "ring":
        sketch.shape(ball, sketch.fill() if chance(0.3) else None)
    elif kind == "spiral":
        sketch.line(at + stretched(arc(0, 900, 30) * np.linspace(0.1, 1, 30), size, size * tall))
    elif kind == "stroke":
        sketch.line(at + path(-1j, 1j) * size * uniform(0.7, 3), weight=uniform(1, 2))
    elif kind == "arc":
        sketch.line(at + stretched(arc(180, 360) + 0.5j, size, size * (1 if tall > 1 else -0.6)))
    elif kind == "cross":
        for way in (1 + 1j, 1 - 1j):
            sketch.line(at + path(-way, way) * size * 0.7)
    else:
        if kind == "almond":
            ball = at + stretched(np.append(arc(210, 330) + 0.5j, arc(30, 150) - 0.5j), 1.6, 1.4) * size
        elif kind == "cross_brow":
            ball = at + _mirrored(arc(-25, 155) - 0.3j, side) * size * 1.3
        elif kind == "square":
            ball = at + stretched(blob("box"), size, size * tall)
        sketch.shape(ball, WHITE, solid=chance(0.6))
        if kind == "pupil" or chance(0.75):
            pupil, middle = size * uniform(0.2, 0.65), at + gaze * size
            if chance(0.3):
                sketch.shape(oval(middle, size * 0.65), sketch.colour())
                pupil *= 0.6
            sketch.dot(oval(middle, pupil, pupil * tall), iris)
            if chance(0.15):
                sketch.dot(oval(middle + pupil * (0.3 - 0.3j), pupil * 0.4), WHITE)


def _mouth(sketch, at, half, room):
    kind = pick(
        smile=10, flat=2, frown=1, grin=4.5, round=2.5, teeth=2.5, zigzag=1, lips=1, cat=0.8, band=1.2
    )
    deep = min(half * uniform(0.25, 1.1), room * uniform(0.7, 1.4))
    way = turn(gauss(0, 8))
    curve = stretched(arc(10, 170, 12), half, deep)
    fill = choice([None, None, sketch.ink, sketch.fill(), (200, 30, 40) if sketch.coloured else None])
    if kind in ("smile", "frown"):
        line = (curve - 0.8j * deep) if kind == "smile" else (curve - 0.8j * deep).conj() * 0.8
        sketch.line(at + line * way, weight=choice([1, 1, 1, 1.8]))
        if chance(0.12):
            for end in line[[0, -1]]:
                sketch.line(at + (end + path(-1, 1) * half * 0.15) * way)
        if chance(0.1):
            sketch.shape(at + stretched(arc(0, 180), half * 0.3, half * 0.6) + 0.2j * deep, sketch.fill())
        elif chance(0.08):
            for side in (-1, 1):
                sketch.shape(at + half * (0.35 * side + path(-0.15, 0.15, 0.4j)))
    elif kind == "flat":
        sketch.line(at + path(-half, jitter(half * 0.06), half) * way)
    elif kind == "zigzag":
        count = randint(5, 11)
        sketch.line(at + (np.linspace(-half, half, count) + np.resize([0.25j, -0.25j], count) * deep) * way)
    elif kind == "cat":
        for side in (-1, 1):
            sketch.line(at + stretched(arc(0, 180) + side, half / 2, deep / 2) - 0.25j * deep)
    else:
        outline = {
            "grin": curve - 0.55j * deep,
            "round": oval(0, half * uniform(0.4, 1), deep * 0.6),
            "teeth": stretched(blob(choice(["box", "round", "wedge"])), half, deep * 0.5),
            "lips": oval(0, half * 0.8, deep * 0.45),
            "band": tube(curve - 0.85j * deep, [deep * 0.3, deep * 0.6, deep * 0.3]),
        }[kind]
        sketch.shape(at + outline * way, fill, solid=fill is not None and chance(0.6))
        if kind in ("grin", "round") and chance(0.25):  # A tongue.
            sketch.shape(at + oval(0.3j * deep, half * 0.35, deep * uniform(0.2, 0.5)) * way, sketch.colour())
        if kind == "lips" or (kind != "round" and chance(0.25)):
            sketch.line(at + path(-half, half) * 0.8 * way)
        if kind == "teeth" or (kind == "grin" and chance(0.3)):
            xs = np.linspace(-0.75, 0.75, randint(3, 8)) * half
            if chance(0.5):
                sketch.line(at + (xs + np.resize([0.4j, -0.4j], len(xs)) * deep) * way)
            else:
                for x in xs:
                    sketch.line(at + (x + path(-0.4j, 0.35j) * deep) * way)
    sketch.landmarks["mouth"] = at


def face(sketch, centre, across, down, facing, top=None):
    """Eyes, nose and mouth within an oval. The eyes may sit on the head's `top`."""
    if chance(0.035):
        return
    size = min(across, down)
    centre += facing * across * uniform(0, 0.4) + jitter(size * 0.06)
    apart = across * uniform(0.12, 0.6) * (0.7 if facing else 1)
    level = centre - 1j * down * uniform(0, 0.55)
    radius = min(size * spread(0.07, 0.36), apart * 0.95)
    kind = pick(
        dot=6,
        blot=2,
        ring=3,
        pupil=7,
        almond=2,
        stroke=1.6,
        arc=1,
        cross=0.3,
        spiral=0.8,
        cross_brow=0.8,
        square=0.4,
    )
    on_top = top is not None and chance(0.08)
    if on_top:
        kind, level = "pupil", complex(centre.real, top - radius * choice([0.3, 0.9, 3]))
    tall, gaze, tilt = choice([1, 1, uniform(0.8, 1.9)]), jitter(0.18), turn(gauss(0, 7))
    iris = sketch.colour() if sketch.coloured and chance(0.25) else sketch.ink
    has_one = chance(0.3 if facing else 0.02)
    lashes, brows, glasses, cheeks = chance(0.18), chance(0.3), chance(0.07), chance(0.22)
    slant, rouge = gauss(0, 0.5), sketch.fill()
    mouth_at = complex(centre.real + facing * across * 0.15, 0) + jitter(size * 0.05)
    mouth_at += 1j * max(centre.imag + down * uniform(0.2, 0.68), level.imag + radius * tall + down * 0.2)
    lids, rings, brow_size = chance(0.12), chance(0.05), uniform(0.8, 1.8)
    cheek_size, cheek_level = size * uniform(0.1, 0.3), uniform(0.45, 1)
    for side in (0,) if has_one else (-1, 1):
        at = level + side * apart * tilt
        own = radius * (uniform(0.8, 1.2) if chance(0.9) else uniform(0.55, 1.5))
        if on_top:
            sketch.line(path(at, complex(at.real, top + radius)))
        if cheeks and side:
            y = level.imag + max(cheek_level * (mouth_at - level).imag, cheek_size + own)
            sketch.shape(
                oval(complex(centre.real + side * across * 0.65, y), cheek_size), rouge or sketch.fill()
            )
        if rings:
            sketch.shape(at + stretched(blob("lumpy"), own * 1.7, own * tall * 1.7), rouge)
        _eye(sketch, kind, at, own, tall, side or 1, gaze, iris)
        if lids:
            sketch.line(at + stretched(arc(200, 340), own * 1.4, own * tall * 1.1), weight=uniform(1, 2.5))
        if lashes:
            for way in arc(-130, -50, 3):
                sketch.line(at + stretched(path(way * 0.9, way * 1.7), own, own * tall))
        if brows:
            brow = _mirrored(path(-1.2 + slant * 1j, -0.3j, 1.2 - slant * 1j), side or 1) * max(
                own, size * 0.14
            )
            sketch.line(at - 1j * (own * tall + size * 0.14) + brow * brow_size, weight=choice([1, 1, 2.5]))
        if glasses:
            sketch.line(at + arc(0, 360, 16) * apart * 0.85)
            sketch.line(path(at + side * apart * 0.85, level + side * across))
        for name in {-1: ["right_eye"], 1: ["left_eye"], 0: ["right_eye", "left_eye"]}[side]:
            sketch.landmarks[name] = at
    nose = complex(mouth_at.real, (level.imag + mouth_at.imag) / 2)
    small = min(size * uniform(0.05, 0.27), (mouth_at - level).imag * 0.3)
    kind = pick(none=10, dot=3, ring=2, hook=3, triangle=1.5, snout=0.8)
    if kind == "dot":
        sketch.dot(oval(nose, small * 0.6), choice([sketch.ink, sketch.fill()]))
    elif kind == "ring":
        sketch.shape(oval(nose, small), sketch.fill())
    elif kind == "hook":
        hook = choice([path(-1.3j, 0.8j - 0.8, 0.8j + 0.4), arc(0, 180), path(-1.2j, 1j)])
        sketch.line(nose + _mirrored(hook, -facing or choice([-1, 1])) * small)
    elif kind == "triangle":
        sketch.shape(nose + blob("cone") * small * choice([1, -1]), sketch.fill())
    elif kind == "snout":
        _snout(sketch, nose, small * 1.6, small * 1.1)
    if chance(0.06):
        for way in np.append(arc(-18, 18, 3), arc(162, 198, 3)):
            sketch.line(nose + path(way * 0.35, way * 1.25) * across)
    if chance(0.04):
        for _ in range(randint(4, 9)):
            sketch.dot(oval(nose + choice([-0.5, 0.5]) * across + jitter(size * 0.1), size * 0.015))
    room = (mouth_at - level).imag * 0.6
    if chance(0.04):  # A moustache.
        for side in (-1, 1):
            sketch.shape(
                mouth_at - 0.6j * room + oval(side * across * 0.22, across * 0.25, room * 0.2), sketch.fill()
            )
    if chance(0.92):
        _mouth(sketch, mouth_at, across * uniform(0.12, 0.8), room * (1.4 if chance(0.12) else 1))
        if chance(0.06):  # A chin, or a beard.
            sketch.line(
                mouth_at + 0.7j * room + stretched(arc(30, 150), across * uniform(0.15, 0.7), room * 0.3)
            )
    elif chance(0.5):  # A mask.
        sketch.shape(mouth_at + stretched(blob("box"), across * 0.85, room * 0.7), sketch.colour())


def _snout(sketch, at, across, down):
    sketch.shape(oval(at, across, down), sketch.fill())
    for side in (-1, 1):
        sketch.dot(oval(at + side * across * 0.4, across * 0.13, down * 0.22))


def behind_head(sketch, centre, across, down):
    """Ears, horns, feelers and long hair."""
    size = (across + down) / 2

    def rim(degrees, side):
        return centre + stretched(turn(degrees), across * side, down)

    ears = pick(none=12, side=3, round=2, pointed=2.5, long=1.5, horns=1.2, feelers=1.5)
    fill, angle, big, lined = sketch.fill(), uniform(-72, -38), size * uniform(0.25, 0.6), chance(0.4)
    for side in (-1, 1) if ears != "none" else ():
        root, way = rim(angle, side), _mirrored(turn(angle + uniform(-25, 12)), side)
        if ears == "side":
            sketch.shape(oval(rim(0, side) + side * big * 0.25, big * 0.5, big * 0.7), fill)
        elif ears == "feelers":
            tip = root + way * big * 2
            sketch.line(rounded(path(root, (root + tip) / 2 + jitter(big * 0.3), tip), closed=False))
            sketch.shape(oval(tip, big * 0.25), choice([fill, sketch.ink]))
        else:
            outline = {
                "round": oval(0.7, 1),
                "pointed": path(-0.4 - 0.8j, 1.6, -0.4 + 0.8j),
                "long": oval(1.5, 1.9, 0.65),
                "horns": path(-0.2 - 0.35j, 1 - 0.3j, 1.9 - 0.6j * side, 1 + 0.3j, -0.2 + 0.35j),
            }[ears]
            sketch.shape(root + outline * big * way, fill)
            if lined and ears != "horns":
                sketch.shape(root + (outline * 0.5 + 0.35) * big * way, sketch.fill())
    hair = pick(none=12 if ears == "none" else 60, locks=3, strands=3, tails=2, mane=1.2)
    colour = choice([sketch.ink, sketch.colour()]) if sketch.coloured else sketch.ink
    fill = colour if sketch.coloured or chance(0.4) else None
    length, flare, thick = down * uniform(0.3, 2.6), across * uniform(0, 1), size * uniform(0.2, 0.7)
    if hair == "mane":
        outline = blob(choice(["cloud", "spiky", "round"])) * uniform(1.25, 1.7)
        sketch.shape(centre - 0.25j * down + stretched(outline, across, down * 0.9), fill)
        return
    for side in (-1, 1) if hair != "none" else ():
        fall = path(rim(-88, side), rim(-45, side) + side * size * 0.2, rim(0, side) + side * thick * 0.6)
        fall = rounded(
            np.append(fall, fall[-1] + side * flare + 1j * length * uniform(0.8, 1.2)), closed=False
        )
        if hair == "locks":
            sketch.shape(tube(fall, [thick * 0.3, thick, thick * uniform(0.2, 1.5)]), fill)
        elif hair == "strands":
            for _ in range(randint(1, 7)):
                sketch.line(fall + np.linspace(0.2, 1, len(fall)) * jitter(thick * 0.5), colour)
        else:
            way = _mirrored(turn(angle + 90), side)
            sketch.shape(rim(-35, side) + oval(1, 1.1, 0.45) * way * (length / 3 + size * 0.2), fill)


def before_head(sketch, outline, centre, across, down, facing):
    """A muzzle or beak, short hair and a hat."""
    size = (across + down) / 2
    if facing and chance(0.7):
        y = centre.imag + down * uniform(-0.1, 0.4)
        root = complex(span(outline, y)[facing > 0], y)
        long = size * uniform(0.25, 1.1)
        muzzle = choice(
            [
                path(-0.2 - 0.4j, 1, -0.2 + 0.4j),
                rounded(path(-0.4 - 0.6j, 1.2 - 0.4j, 1.2 + 0.4j, -0.4 + 0.6j)),
            ]
        )
        sketch.shape(root + _mirrored(muzzle, facing) * long, sketch.fill(), closed=False)
        if len(muzzle) > 3 and chance(0.6):
            _snout(sketch, root + facing * long * 0.85, long * 0.35, long * 0.4)
    colour = choice([sketch.ink, sketch.colour()]) if sketch.coloured else sketch.ink
    hair = pick(none=9, spikes=3, cap=4, curls=1.2, scribble=1.5, crest=1.5)
    wide, long = uniform(25, 90), size * spread(0.15, 0.8)

    def crown(count):
        return stretched(arc(-90 - wide, -90 + wide, count), across, down)

    if hair == "spikes":
        for root in crown(randint(3, 16)):
            sketch.line(centre + path(root * 0.95, root * (1 + long / size) + jitter(long * 0.2)), colour)
    elif hair == "cap":
        fringe = np.linspace(0.85, -0.85, 9) * across - 1j * down * np.resize([0.55, uniform(0.5, 0.8)], 9)
        cap = np.append(stretched(arc(-160, -20), across, down) * uniform(1, 1.3), fringe)
        sketch.shape(centre + cap, colour if chance(0.8) else None)
    elif hair == "curls":
        sketch.line(centre + crown(90) * 1.08 + arc(0, 360 * randint(6, 13), 90) * long * 0.35, colour)
    elif hair == "scribble":
        sketch.line(centre + crown(30) * np.random.uniform(0.8, 1.1 + long / size / 2, 30), colour)
    elif hair == "crest":
        count = 2 * randint(3, 8) + 1
        spikes = crown(count) * np.resize([1, 1.1 + long / size * 0.7], count)
        sketch.shape(centre + np.append(spikes, crown(6)[::-1] * 0.85), sketch.fill())
    hat = pick(none=26, top=2, cone=1.2, crown=1.2, dome=1.5, bow=1, star=0.5)
    base = complex(centre.real, ends(outline, centre.real)[0] + down * 0.15)
    half, tall, fill = across * uniform(0.4, 0.95), size * uniform(0.4, 1.3), sketch.fill()
    shapes = {
        "top": [blob("box") + UP, oval(0, 1.6, 0.12)],
        "cone": [path(-1, 2.6 * UP, 1)],
        "crown": [path(-1, -1.1 - 1.6j, -0.5 - 0.8j, -1.7j, 0.5 - 0.8j, 1.1 - 1.6j, 1)],
        "dome": [stretched(arc(180, 360), 1, 1.5), oval(facing * 0.6, 1.5, 0.15)],
        "bow": [path(0, -0.8 - 0.7j, -0.8 + 0.5j) - 0.3j, path(0, 0.8 - 0.7j, 0.8 + 0.5j) - 0.3j],
        "star": [star(5, 0.45) + UP],
    }
    for shape in shapes.get(hat, ()):
        sketch.shape(base + stretched(shape, half, tall / 2), fill)
