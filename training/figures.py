"""Whole figures, with their landmarks: people, stick figures, creatures that are all head, and animals."""

from random import choice, gauss, randint, uniform

import numpy as np
from doodles import ground, word
from heads import before_head, behind_head, face
from limbs import any_foot, any_hand, draw_limb, foot, hand, held, limb, widths_of
from shapes import (
    DOWN,
    arc,
    blob,
    chance,
    ends,
    heart,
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
    union,
    unit,
)
from sketch import Sketch

# A figure's right is on the picture's left.
_SIDES = {-1: "right", 1: "left"}


def any_figure():
    """A sketch, and the way that it faces: -1, 1, or 0 for the front. Its body is 1 high."""
    sketch = Sketch()
    plan = pick(person=62, creature=26, stick=9, animal=3)
    facing = choice([-1, 1]) if plan == "animal" or chance(0.18) else 0
    body, half = _body(plan)
    head = None if plan == "creature" else _head(plan, half, facing)
    arms = [] if plan == "animal" else _arms(plan, body)
    legs = _legs(plan, body, half)
    cloth = sketch.fill()
    if plan == "creature":
        cloth = _lightened(cloth)
    skin = _lightened(cloth if chance(0.35) else sketch.fill())
    if chance(0.9 if plan == "animal" else 0.14):
        _tail(sketch, body, -facing or choice([-1, 1]), skin)
    if plan == "person" and chance(0.1):
        _wings_or_cape(sketch, half)
    if plan != "stick" and chance(0.14):
        _growths(sketch, *(head[1:] if head and chance(0.5) else (0j, half, 0.5)))
    if head:
        behind_head(sketch, *head[1:])
    elif chance(0.45):
        behind_head(sketch, 0, half, 0.5)

    if plan != "stick" and chance(0.3) and all(part.outline is not None for part in arms + legs):
        parts = [body, *(part.outline for part in arms + legs), *([_neck(head)] if head else [])]
        in_one = head is not None and chance(0.5)
        for outline in union(parts + ([head[0]] if in_one else [])):
            sketch.shape(outline, cloth)
        skin = cloth
    else:
        in_one = False
        _trunk_and_limbs(sketch, plan, body, head, arms, legs, cloth, skin)
    if plan == "person" or (plan != "stick" and chance(0.15)):
        _pattern(sketch, body, half)
    _hands_and_feet(sketch, arms, legs, skin, facing)

    if head:
        outline, centre, across, down = head
        if not in_one:
            sketch.shape(outline, skin if chance(0.7) else None)
        if chance(0.06):
            _band(sketch, outline, centre.imag + down * uniform(-0.7, 0.4), down * uniform(0.3, 0.6))
        before_head(sketch, outline, centre, across, down, facing)
        face(sketch, centre, across, down, facing, centre.imag - down)
        sketch.landmarks["neck"] = centre + 1j * down
    else:
        y = uniform(-0.32, 0.08)
        left, right = span(body, y)
        if chance(0.3):
            before_head(sketch, body, 0, half, 0.5, facing)
        across = (right - left) / 2 * uniform(0.65, 1)
        face(
            sketch,
            complex((left + right) / 2, y),
            across,
            min(uniform(0.14, 0.48), across * 1.7),
            facing,
            -0.5,
        )
    if chance(0.2):
        _scribble_over(sketch)
    if chance(0.25):
        _stray_marks(sketch)
    for name, y in (("torso", -0.28 if head else 0), ("hip", 0.36)):
        sketch.landmarks[name] = complex(np.mean(span(body, y)), y)
    if legs and chance(0.06):
        ground(sketch, max(mark[1].imag.max() for mark in sketch.marks), half + uniform(0.5, 1.2))
    return sketch, facing


def _lightened(colour):
    """A face is seldom coloured so dark that its features are lost."""
    return (
        tuple(110 + part * 0.55 for part in colour)
        if colour and sum(colour) < 290 and chance(0.8)
        else colour
    )


def _scribble_over(sketch):
    """Colouring that heeds no line."""
    for _ in range(randint(1, 4)):
        at = choice([0j, *sketch.landmarks.values()]) + jitter(0.08)
        patch = stretched(blob("lumpy"), spread(0.1, 0.5), spread(0.06, 0.3)) * turn(uniform(0, 180))
        sketch.colour_in(at + patch, sketch.colour())


def _stray_marks(sketch):
    """Slips of the pen, and details that mean something only to the artist."""
    every = np.concatenate([mark[1][::4] for mark in sketch.marks])
    for _ in range(randint(1, 9)):
        at, size = (choice(every) * 3 + choice(every)) / 4, spread(0.03, 0.2)
        if chance(0.3):
            sketch.shape(at + blob(choice(["lumpy", "round", "box"])) * size * 0.6, sketch.fill())
        else:
            stroke = path(*(jitter(size) for _ in range(choice([2, 2, 3, 4, 9]))))
            sketch.line(at + rounded(stroke, closed=False), choice([None, sketch.fill()]))


def _growths(sketch, centre, across, down):
    """Spikes, fins and lumps, which are shorter than limbs or come in rows."""
    fill, kind = sketch.fill(), choice(["cone", "round", "lumpy", "cloud", "box"])
    start, step, size = uniform(0, 360), uniform(15, 60), min(across, down) * uniform(0.15, 0.5)
    for number in range(choice([1, 1, 2, 3, 5, 8])):
        way = turn(start + number * step)
        outline = stretched(blob(kind) - 0.6j, uniform(0.5, 1), uniform(0.8, 1.3)) * 1j * way * size
        sketch.shape(centre + stretched(way, across, down) + outline, fill)


def _body(plan):
    if plan == "person":
        kind = pick(
            round=4,
            egg=3,
            box=6,
            flared=4,
            cone=2.5,
            wedge=1.2,
            lumpy=2,
            dome=1,
            bean=0.7,
            cloud=0.3,
            stack=0.7,
        )
        half = spread(0.11, 0.62) * (1.3 if kind in ("cone", "flared") else 1)
    elif plan == "creature":
        kind = pick(
            round=6,
            egg=3,
            box=3,
            cone=1.5,
            wedge=1.2,
            lumpy=3,
            dome=1,
            bean=1.5,
            cloud=1,
            spiky=1.5,
            heart=0.7,
            stack=0.5,
            flared=1,
            tree=0.4,
        )
        half = choice([uniform(0.35, 0.6), spread(0.14, 1), spread(0.14, 1.5)])
    else:
        kind, half = (
            ("box", 0.004) if plan == "stick" else (choice(["round", "box", "lumpy"]), uniform(0.7, 1.3))
        )
    return stretched(blob(kind), half, 0.5), half


def _head(plan, half, facing):
    down = spread(0.14, 0.8) if plan != "animal" else uniform(0.3, 0.6)
    across = down * spread(0.72, 1.45)
    gap = choice([-0.12 * down, -0.04 * down, 0, uniform(0, 0.12), spread(0.03, 0.35)])
    centre = complex(gauss(0, 0.04) + facing * 0.05, -0.5 - gap - down)
    if plan == "animal":
        centre += facing * half + 0.3j
    kind = pick(round=10, egg=5, lumpy=4, box=2, wedge=1, dome=0.6, spiky=0.6, cone=0.25, heart=0.15)
    return centre + stretched(blob(kind), across, down) * turn(gauss(0, 7)), centre, across, down


def _neck(head):
    _, centre, across, down = head
    width = min(across * uniform(0.3, 0.9), 0.3)
    return tube(np.linspace(centre + 0.85j * down, centre.real * 0.6 - 0.42j, 4), [width, width])


def _arms(plan, body):
    if chance(0.18 if plan == "creature" else 0.05):
        return []
    length = spread(0.2, 1.1) if plan == "creature" else spread(0.24, 1.4)
    is_stroke = plan == "stick" or chance(0.5 if plan == "creature" else 0.3)
    length *= 0.6 if plan != "stick" and chance(0.17) else 1
    widths = None if is_stroke else widths_of(min(spread(0.06, 0.32), length * 0.6))
    level = (
        uniform(-0.25, 0.25) if plan == "creature" else choice([uniform(-0.44, -0.3), uniform(-0.42, 0.02)])
    )
    round_tip, arms, pose = chance(0.6), [], None
    on_hip = choice([(-1,), (1,), (-1, 1)]) if level < -0.15 and chance(0.16) else ()
    hip_level = uniform(0.2, 0.45)
    for side in (-1, 1):
        if pose is None or chance(0.35):
            pose = {
                "out": (gauss(5, 18), gauss(0, 14)),
                "down": (uniform(25, 65), gauss(8, 18)),
                "hanging": (uniform(55, 85), uniform(0, 30)),
                "up": (uniform(-60, -15), gauss(-5, 20)),
                "waving": (uniform(-15, 45), uniform(-105, -40)),
                "drooping": (uniform(-25, 20), uniform(40, 90)),
                "akimbo": (uniform(25, 55), uniform(75, 115)),
            }[pick(out=6, down=6, hanging=4, up=3.5, waving=2, drooping=1.2, akimbo=1.6)]
        y = level + gauss(0, 0.035)
        left, right = span(body, y)
        inset = 0 if is_stroke else min(widths[0] * 0.35, (right - left) / 3)
        root = complex((right if side > 0 else left) - side * inset, y)
        way = stretched(turn(pose[0] + gauss(0, 7)), side, 1)
        odd = spread(0.5, 1.8) if chance(0.1) else spread(0.8, 1.25)
        own = widths if is_stroke else widths * odd * (spread(1, 2) if chance(0.06) else 1)
        bend, long = side * pose[1], length * odd
        if side in on_hip:
            bend, wrist = side * uniform(60, 120), complex(span(body, hip_level)[side > 0], hip_level)
            way = unit(wrist - root) * turn(-bend / 2)
            long = abs(wrist - root) / turn(bend / 2).real
        if chance(0.975):
            arms.append(limb(root, way, bend, long, own, side, round_tip))
    return arms


def _legs(plan, body, half):
    if plan != "stick" and chance(0.04):
        return []
    length = choice([spread(0.1, 1.5), uniform(0.3, 1.15)])
    is_stroke = plan == "stick" or chance(0.5 if plan == "creature" else 0.27)
    left, right = span(body, 0.4)
    room = (right - left) / 2
    apart = room * (uniform(0.65, 0.85) if plan == "animal" else uniform(0.2, 0.85))
    widths = None if is_stroke else widths_of(min(spread(0.07, 0.42), max(apart * 2, 0.07), half))
    splay = uniform(12, 42) if apart < 0.05 else choice([gauss(2, 4), gauss(6, 7), uniform(5, 45)])
    round_tip, legs = chance(0.4), []
    for side in (-1, 1):
        x = (left + right) / 2 + side * apart * uniform(0.85, 1.1)
        root = complex(x, ends(body, x)[1] - (0 if is_stroke else 0.05))
        if plan == "stick":
            root = complex(0, 0.5)
        bend = gauss(0, 7) if chance(0.82) else uniform(-40, 70) * side
        way = DOWN * turn(-side * (splay + gauss(0, 4)) - bend * 0.4)
        legs.append(limb(root, way, bend, length * uniform(0.9, 1.1), widths, side, round_tip))
    return legs


def _trunk_and_limbs(sketch, plan, body, head, arms, legs, cloth, skin):
    weight = choice([1, 1, 1, uniform(1, 3.5)])
    stroke_colour = sketch.pen() if chance(0.8) else sketch.fill()

    def draw(parts, fill, clothes):
        clothed = plan == "person" and parts and chance(0.25)
        sleeve = clothed and (choice([0.3, 0.4, 0.6, 0.9]), clothes, parts[0].tip_width * 1.2 + 0.08)
        for part in parts:
            draw_limb(sketch, part, stroke_colour if part.outline is None else fill, weight, sleeve)

    trousers = sketch.fill()
    if plan == "animal" and legs:
        between = [leg._replace(spine=leg.spine - leg.spine[0].real * 0.45) for leg in legs]
        for leg, outer in zip(between, legs, strict=True):
            moved = None if leg.outline is None else leg.outline + leg.spine[0] - outer.spine[0]
            draw([leg._replace(outline=moved)], skin, None)
    if plan == "person" and legs and legs[0].outline is not None and chance(0.4):
        left, right = span(body, 0.3)
        seat = path(left + 0.3j, right + 0.3j, legs[1].outline[-2], legs[0].outline[1])
        for outline in union([seat, *(leg.outline for leg in legs)]):
            sketch.shape(outline, trousers)
    else:
        draw(legs, choice([skin, trousers]), trousers)
    if head:
        if plan == "stick" or chance(0.15):
            sketch.line(path(head[1] + 1j * head[3], head[1].real * 0.5 - 0.48j), stroke_colour, weight)
        else:
            sketch.shape(_neck(head), skin)
    in_front = chance(0.3)
    if not in_front:
        draw(arms, choice([skin, cloth]), cloth)
    if plan == "stick":
        sketch.line(path(-0.5j, 0.5j), stroke_colour, weight)
    else:
        sketch.shape(body, cloth)
    if plan != "creature" and plan != "animal" and chance(0.13):
        _skirt(sketch, body, legs)
    if in_front:
        draw(arms, choice([skin, cloth]), cloth)


def _skirt(sketch, body, legs):
    """It may hide the top of the legs, which then count from its hem."""
    y = uniform(0, 0.35)
    left, right = span(body, y)
    hidden = randint(1, 6) if legs else 0
    hem = max(0.55, min(leg.spine[hidden].imag for leg in legs)) if legs else uniform(0.7, 1.4)
    wide = max([(right - left) / 2, *(abs(leg.spine[hidden].real) * 1.2 for leg in legs)]) + spread(0.08, 0.6)
    outline = path(left + 1j * y, right + 1j * y, wide + 1j * hem, -wide + 1j * hem)
    if chance(0.25) and hem - y > 0.5:
        outline = oval(0.5j * (y + hem), wide * 1.2, (hem - y) * 0.55)
    sketch.see_through = 0
    sketch.shape(outline, sketch.fill())
    for number, leg in enumerate(legs):
        shown = leg.spine[max(0, hidden - 1) :]
        legs[number] = leg._replace(
            spine=np.interp(np.linspace(0, len(shown) - 1, 11), range(len(shown)), shown)
        )


def _hands_and_feet(sketch, arms, legs, skin, facing):
    kind, size, fill = any_hand(), spread(0.05, 0.2), choice([skin, skin, sketch.fill()])
    if chance(0.06):
        size *= uniform(1.4, 2.4)
    for arm in arms:
        at = hand(sketch, arm, kind if chance(0.9) else any_hand(), size, fill)
        _name(sketch, arm, ("shoulder", "elbow", "hand"), at)
        if chance(0.07):
            held(sketch, at, arm.side, uniform(0.5, 1.1))
    kind, size, fill = (
        any_foot(),
        spread(0.06, 0.22),
        choice([skin, sketch.fill(), sketch.fill(), sketch.ink]),
    )
    both = facing if facing and chance(0.75) else (choice([-1, 1]) if chance(0.15) else 0)
    for leg in legs:
        _name(sketch, leg, ("hip", "knee", "foot"), foot(sketch, leg, kind, size, fill, both or leg.side))


def _name(sketch, part, names, end):
    for name, place in zip(names, (part.spine[0], part.spine[5], end), strict=True):
        sketch.landmarks[f"{_SIDES[part.side]}_{name}"] = place


def _tail(sketch, body, side, fill):
    y = uniform(0.1, 0.42)
    root = complex(span(body, y)[side > 0], y)
    length = spread(0.25, 1.2)
    curl = np.cumsum(np.exp(1j * np.radians(uniform(-20, 50) + np.linspace(0, uniform(-190, 60), 12))))
    spine = root + stretched(curl - curl[0], side, 1) * length / 12
    if chance(0.4):
        sketch.line(spine + (arc(0, 900, 12) - 1) * choice([0, 0.05]), choice([fill, None]))
    else:
        widths = choice([(1, 0.8, 0.1), (0.4, 1.4, 2, 1.6, 0.3), (0.6, 0.6)])
        sketch.shape(tube(spine, np.array(widths) * length * uniform(0.1, 0.36)), fill)


def _wings_or_cape(sketch, half):
    fill, size = sketch.fill(), uniform(0.3, 0.65)
    if chance(0.4):
        sketch.shape(path(-0.5j - half / 2, -0.5j + half / 2, half + size + 0.8j, -half - size + 0.7j), fill)
        return
    wing = blob(choice(["round", "cloud", "heart", "spiky"]))
    for side in (-1, 1):
        sketch.shape(
            stretched(stretched(wing, size, size * 0.7) * turn(-35) + half + size * 0.6 - 0.35j, side, 1),
            fill,
        )


def _band(sketch, outline, y, deep):
    (a, b), (c, d) = span(outline, y), span(outline, y + deep)
    sketch.shape(path(a + 1j * y, b + 1j * y, d + 1j * (y + deep), c + 1j * (y + deep)), sketch.fill())


def _pattern(sketch, body, half):
    """What is on its clothes, which must not be taken for a face or a limb."""
    for _ in range(choice([0, 1, 1, 2, 3])):
        kind = pick(
            buttons=3, stripes=2.5, belt=3, spots=2, emblem=3, word=1, tummy=1.5, scarf=1, lines=2, face=0.5
        )
        size, fill = min(half, 0.4), sketch.fill()
        if kind == "buttons":
            radius = uniform(0.012, 0.05)
            for y in np.linspace(-0.3, uniform(0, 0.3), randint(2, 5)):
                sketch.shape(oval(1j * y + jitter(0.01), radius), choice([fill, sketch.ink]))
        elif kind == "stripes":
            count = randint(2, 6)
            for y in np.linspace(-0.4, 0.3, count):
                _band(sketch, body, y, 0.4 / count)
        elif kind == "belt":
            _band(sketch, body, uniform(0, 0.3), choice([0.005, 0.08, 0.25]))
        elif kind == "spots":
            for y in np.random.uniform(-0.4, 0.4, randint(3, 12)):
                sketch.shape(
                    oval(complex(uniform(*span(body, y)) * 0.8, y), uniform(0.02, 0.07)), sketch.fill()
                )
        elif kind == "emblem":
            emblem = choice([heart(), star(5, 0.45), blob("cloud"), blob("box"), blob("lumpy")])
            sketch.shape(jitter(0.06) + emblem * size * uniform(0.3, 0.75), fill)
        elif kind == "word":
            word(sketch, -size * 0.7 - 0.15j, size * 0.45, randint(1, 3))
        elif kind == "tummy":
            sketch.shape(oval(0.08j, half * 0.6, 0.3), fill)
        elif kind == "scarf":
            _band(sketch, body, -0.48, 0.12)
            sketch.shape(
                tube(np.linspace(-0.4j, jitter(0.1), 3) + uniform(-1, 1) * size / 2, [0.07, 0.1]), fill
            )
        elif kind == "lines":
            for _ in range(randint(1, 6)):
                points = [complex(uniform(*span(body, y)), y) for y in np.random.uniform(-0.45, 0.45, 4)]
                sketch.line(rounded(path(*points), closed=False), choice([fill, None]), choice([1, 1, 2]))
        else:
            own = dict(sketch.landmarks)
            face(sketch, 0j, size * 0.6, size * 0.6, 0)
            sketch.landmarks = own
