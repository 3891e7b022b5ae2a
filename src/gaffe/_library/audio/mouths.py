"""A speaker's mouth, and how it takes each shape."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gaffe._base.diagnostics import Fault, listing, placed_at
from gaffe._library.nodes.sprites import SPRITE
from gaffe._library.puppets.face import Face, face_of
from gaffe._media.audio.mouth_cues import (
    BASIC_SHAPES,
    BLAIR_SHAPES,
    REST,
    SHAPES,
    STAND_INS,
    MouthCues,
    are_blairs,
)
from gaffe._rig.faces.expression import LIPS, Lips
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node

# `A`, `mouth_a`, `lisa-A` and `mouthA` all end in the word A.
_LAST_WORD = re.compile(r"(?:(?<![^\W_])[a-z]+|(?<![A-Z])[A-Z]+|[A-Z][a-z]+)$")
_RHUBARB_SHAPES = {shape: shape for shape in SHAPES} | {"REST": REST}
_CLOSED = "AG"
_GLIDE = 0.06  # seconds
_WHAT_A_MOUTH_HAS = (
    "a mouth has the cels A to F, and then any of G, H and X; docs/reference/sound.md shows them"
)


@dataclass(frozen=True)
class MouthTarget:
    """`moves` is the property of the node that takes the shapes, and `values` has its value for each."""

    node: Node
    moves: str
    values: Mapping[str, Any]

    @property
    def at_rest(self) -> object:
        return self.values[REST]

    def at(self, cues: MouthCues, time: float) -> object:
        return self.values[cues.at(time)]


class _DrawnMouth(MouthTarget):
    """It glides from shape to shape. Closed lips keep all their time, so that a frame always shows them."""

    def at(self, cues: MouthCues, time: float) -> Lips:
        near = bisect_right(cues.times, time)
        first = max(0, near - 2)
        shape = cues.shapes[first - 1] if first else REST
        lips: Lips = self.values[shape]
        for start, coming in zip(cues.times[first : near + 1], cues.shapes[first : near + 1], strict=True):
            early = 1.0 if coming in _CLOSED else 0.0 if shape in _CLOSED else 0.5
            share = min(1.0, max(0.0, (time - start) / _GLIDE + early))
            lips, shape = lips.toward(self.values[coming], share * share * (3 - 2 * share)), coming
        return lips


def mouth_of(speaker: Node, body: Node | None, context: CompileContext) -> MouthTarget | None:
    """`body` is its puppet, if it has one. A puppet with no mouth gets a warning."""
    sprite = speaker
    if body is not None:
        named = (each for each in speaker.family() if each.kind is SPRITE and each.name == "mouth")
        if (sprite := next(named, body)) is body:
            if (face := face_of(body)) and Face.has_mouth(face):
                return _DrawnMouth(face, Face.lips.name, LIPS)
            hint = "give it a `face` with a `mouth:`, or a sprite that is named `mouth`"
            context.warn(Fault(f"`{body}` speaks, but has no mouth to move", hint, span=body.span))
            return None
    with placed_at(context.where("mouth")):
        if sprite.kind is not SPRITE:
            raise Fault(
                f"`{sprite}` cannot speak: it is not a sprite, a puppet or a voice", _WHAT_A_MOUTH_HAS
            )
        names = context.prepared(sprite).names
        cels = _by_name(str(sprite), names) or _by_order(str(sprite), names)
    values = {shape: float(cels[shape if shape in cels else STAND_INS[shape]]) for shape in SHAPES}
    context.assume("cel", values[REST], sprite)
    return MouthTarget(sprite, "cel", values)


def _by_name(mouth: str, names: Sequence[str]) -> dict[str, int] | None:
    """None unless the names end in Rhubarb's letters or in Preston Blair's sounds."""
    words = [found[0].upper() if (found := _LAST_WORD.search(name)) else "" for name in names]
    is_blair = are_blairs(words)
    shape_of = BLAIR_SHAPES if is_blair else _RHUBARB_SHAPES
    known = [word for word in words if word in shape_of]
    if len(set(known)) < len(known):
        return None
    # Of two names for a shape, the one that is listed first wins.
    cels = {shape: words.index(word) for word, shape in reversed(shape_of.items()) if word in known}
    missing = [shape for shape in BASIC_SHAPES if shape not in cels]
    if missing and (is_blair or len(known) == len(names) > 1):
        lacking = [next(word for word in shape_of if shape_of[word] == shape) for shape in missing]
        raise Fault(f"`{mouth}` has no cel for {listing(lacking)}", _WHAT_A_MOUTH_HAS)
    return None if missing else cels


def _by_order(mouth: str, names: Sequence[str]) -> dict[str, int]:
    if len(names) < len(BASIC_SHAPES):
        raise Fault(
            f"`{mouth}` has {len(names)} of the {len(BASIC_SHAPES)} cels that a mouth needs",
            _WHAT_A_MOUTH_HAS,
            'give several pictures (`"mouth/*.png"`), or cut a sheet with `grid:`',
        )
    if _is_merely_alphabetical([name.casefold() for name in names]):
        raise Fault(
            f"the cels of `{mouth}` are not named for mouth shapes, and their order is only the alphabet's",
            'end each name in its letter (`mouth_A.png`), or list them in order: `["shut.png", ...]`',
            _WHAT_A_MOUTH_HAS,
        )
    return dict(zip(SHAPES, range(len(names)), strict=False))


def _is_merely_alphabetical(names: list[str]) -> bool:
    """As `*.png` leaves `ah`, `ee` and `oh`. Numbered or lettered names are in order on purpose."""
    columns = map("".join, zip(*names[: len(BASIC_SHAPES)], strict=False))
    initials = next((column for column in columns if len(set(column)) > 1), "")
    return names == sorted(set(names)) and initials.isalpha() and initials != BASIC_SHAPES.lower()
