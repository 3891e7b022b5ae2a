"""Tells which branches of a silhouette are its legs and arms, and places the joints along them."""

from __future__ import annotations

import math
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Pair, Pairs
from gaffe._rig.finding.features import Features
from gaffe._rig.finding.findings import LIMBS, SIDES
from gaffe._rig.finding.silhouette import Branch, Silhouette

# A branch that is weaker than the first is a bump, and one that is weaker than the second may be.
_WEAKEST, _SURE = 0.65, 1.2


class Skeleton(NamedTuple):
    """`doubts` name the limbs that may be wrong, such as "left arm"."""

    joints: dict[str, Pair]
    drawn: str
    doubts: list[str]


def find_skeleton(body: Silhouette, face: Features | None) -> Skeleton:
    branches = [branch for branch in body.branches() if branch.strength > _WEAKEST]
    legs = _legs(body, branches)
    hips = (
        sum(leg.root for leg in legs) / len(legs)
        if legs
        else complex(body.middle.real, body.top + 0.8 * body.height)
    )
    crown = face.centre if face else complex(body.middle.real, body.top + 0.15 * body.height)
    spine = body.way(body.settled(hips), body.settled(crown))
    trunk = np.concatenate([spine, *(leg.own for leg in legs)])
    others = [branch.before(trunk, 0.8 * body.depth_at(trunk) + 1.5) for branch in branches]
    others = [branch for branch in others if branch.strength > _WEAKEST]
    if face and (neck := _neck(body, spine, face)) is not None:
        # What grows from a head that has a neck below it is hair or an ear.
        others = [branch for branch in others if branch.root.imag > neck - 0.04 * body.height]
    arms = _arms(body, others, face, hips)
    joints, doubts = _trunk(body, spine, [arm for arm in arms if arm], face, hips), []
    sided = (
        [*legs, None, None][:2]
        if not legs or len(legs) == 2 or legs[0].root.real < crown.real
        else [None, *legs]
    )
    for (limb, parts), pair in zip(LIMBS.items(), (arms, sided), strict=True):
        for side, branch in zip(SIDES, pair, strict=True):
            if branch is None or branch.strength < _SURE:
                doubts.append(f"{side} {limb}")
            if branch is not None:
                places = _along(body, branch, limb == "leg")
                joints |= {f"{side}_{part}": place for part, place in zip(parts, places, strict=True)}
    return Skeleton(joints, _facing(body, legs, joints, face), doubts)


def _legs(body: Silhouette, branches: list[Branch]) -> list[Branch]:
    """The pair that reaches lowest, and is longest below its fork; from the picture's left to its right."""

    def sole(branch: Branch) -> float:
        return body.level(1j * branch.own.imag.max())

    def merit(pair: list[Branch]) -> float:
        apart = min(abs((pair[0].tip - pair[1].tip).real) / body.size, 0.12)
        each = (5 * sole(leg) + 0.6 * math.log(min(leg.strength + 0.01, 3)) for leg in pair)
        return sum(each) + 8 * apart - 3 * abs((pair[0].root - pair[1].root).imag) / body.size

    low = [each for each in branches if sole(each) > 0.72 and body.level(each.tip) > 0.6]
    pairs = [[one.before(other.path), other.before(one.path)] for one, other in combinations(low, 2)]
    pairs = [pair for pair in pairs if min(leg.strength for leg in pair) > _WEAKEST / 2]
    if not pairs:
        return [each for each in low if sole(each) > 0.9 and each.strength > _SURE][:1]
    return sorted(max(pairs, key=merit), key=lambda leg: leg.own.real.mean())


def _arms(body: Silhouette, branches: list[Branch], face: Features | None, hips: Pair) -> list[Branch | None]:
    """One for each side. They start between the eyes and the hips, and at about one height."""
    eyes = face.eyes[0].imag if face else body.top + 0.15 * body.height
    axis = ((face.centre if face else body.middle).real + hips.real) / 2

    def merit(arm: Branch | None) -> float:
        if arm is None:
            return 0.0
        above, below = (eyes - arm.root.imag) / body.size, (arm.root.imag - hips.imag) / body.size
        out = abs(arm.tip.real - axis) / body.size
        value = 0.1 + math.log(min(arm.strength, 3.5)) + 2.5 * min(out, 0.45)
        return value - 16 * max(0, above + 0.06) - 10 * max(0, below + 0.1)

    def together(pair: tuple[Branch | None, ...]) -> float:
        right, left = pair
        evenness = 0.8 - 7 * abs((right.root - left.root).imag) / body.size if right and left else 0
        return merit(right) + merit(left) + evenness

    sides = ([None, *(each for each in branches if side * (each.tip.real - axis) > 0)] for side in (-1, 1))
    return list(max(product(*sides), key=together))


def _neck(body: Silhouette, spine: Pairs, face: Features) -> float | None:
    """The height at which the figure first narrows to a third of its head, if it does so above its hips."""
    head = body.depth_at(np.array([face.centre]))[0]
    below = spine[(spine.imag > face.chin) & (spine.imag < spine[0].imag - 0.15 * body.height)]
    narrow = below[body.depth_at(below) < head / 3]
    return float(narrow.imag.min()) if narrow.size else None


def _along(body: Silhouette, branch: Branch, is_leg: bool) -> list[Pair]:
    """The top, middle and end joint. The top lies a little within the body, and the end at wrist or ankle."""
    path, depths, root = branch.path, body.depth_at(branch.path), len(branch.own) - 1
    top = min(len(path) - 1, root + int(min(depths[root], 0.02 * body.size)))
    end = int(min(0.2 * top, 0.055 * body.size))
    if top > 6:
        # Baggy trousers are wider than a foot, but higher.
        is_end = path[: top // 2].imag > path[: top // 2].imag.max() - 0.035 * body.size if is_leg else True
        widest, narrowest = int((depths[: top // 2] * is_end).argmax()), depths[top // 3 : top].min()
        if depths[widest] > (1.2 if is_leg else 1.5) * narrowest + 1:
            # A round hand turns about its middle, and a round foot about its top.
            end = max(end, widest + is_leg * int(min(0.8 * depths[widest], 0.04 * body.size)))
        if is_leg:
            end = max(end, _corner(path[: top + 1], body.size))
    return [complex(path[top]), complex(path[(top + end) // 2]), complex(path[end])]


def _corner(leg: Pairs, size: float) -> int:
    """Where a foot that points sideways meets its shin; 0 if there is no such foot."""
    way = np.exp(-1j * np.angle(leg[-1] - leg[0]))
    off = abs(((leg[: int(0.55 * len(leg))] - leg[0]) * way).imag)
    foot = leg[off.argmax()] - leg[0]
    return int(off.argmax()) if off.max() > 0.025 * size and abs(foot.real) > abs(foot.imag) else 0


def _trunk(
    body: Silhouette, spine: Pairs, arms: list[Branch], face: Features | None, hips: Pair
) -> dict[str, Pair]:
    """The neck is the narrowest place between the face and the shoulders."""
    chin = face.chin if face else body.top + 0.15 * body.height
    shoulders = sum(arm.root.imag for arm in arms) / len(arms) if arms else (chin + hips.imag) / 2
    shoulders = min(shoulders, hips.imag - 0.08 * body.height)

    def at(y: float) -> Pair:
        row = spine[abs(spine.imag - y).argmin()]
        return body.settled(complex(row.real, y))

    hip = body.settled(hips - 0.03j * body.height, 0.03)
    between = spine[(spine.imag > chin) & (spine.imag < shoulders + 0.02 * body.height)]
    if between.size:
        hollow = body.depth_at(between) + 0.1 * (between.imag - chin)
        neck = complex(between[hollow.argmin()])
        torso = at(max(shoulders, neck.imag + 0.03 * body.height))
    else:  # Its head is its body, so the whole face turns with the neck.
        neck = at(min(chin, hip.imag - 0.04 * body.height))
        torso = (neck + hip) / 2
    return {"root": hip, "hip": hip, "torso": torso, "neck": neck}


def _facing(body: Silhouette, legs: list[Branch], joints: dict[str, Pair], face: Features | None) -> str:
    """A figure is side on only if both its feet and its face say so."""
    if len(legs) < 2 or face is None:
        return "front"
    toes = [
        (leg.tip - joints[f"{side}_foot"]).real / body.size for side, leg in zip(SIDES, legs, strict=True)
    ]
    for way, name in ((-1, "left"), (1, "right")):
        if min(way * toe for toe in toes) > 0.03 and way * face.offset > 0.15:
            return name
    return "front"
