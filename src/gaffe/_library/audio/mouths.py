"""Which cel of a sprite draws which mouth shape."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gaffe._base.diagnostics import Fault, listing, placed_at
from gaffe._library.nodes.sprites import SPRITE
from gaffe._media.audio.mouth_cues import BASIC_SHAPES, SHAPES, STAND_INS
from gaffe._score.protocols import CompileContext

# `A`, `mouth_a`, `lisa-A` and `mouthA` all name the shape A.
_SHAPE_IN_NAME = re.compile(rf"(?<![^\W_])[{SHAPES}{SHAPES.lower()}]$|(?<=[a-z\d])[{SHAPES}]$")
_WHAT_A_MOUTH_HAS = "a mouth has the cels A to F, and then any of G, H and X; docs/sound.md shows them"


def cels_of_shapes(context: CompileContext) -> dict[str, float]:
    """A cel of the argument `mouth` for each of the nine shapes."""
    mouth = context["mouth"]
    with placed_at(context.where("mouth")):
        if mouth.kind is not SPRITE:
            raise Fault(f"`{mouth}` is not a sprite, so it has no cels", _WHAT_A_MOUTH_HAS)
        cels = _drawn_shapes(str(mouth), context.prepared(mouth).names)
    return {shape: float(cels[shape if shape in cels else STAND_INS[shape]]) for shape in SHAPES}


def _drawn_shapes(mouth: str, names: Sequence[str]) -> dict[str, int]:
    """By name where the names tell, else by order."""
    found = [
        (match[0].upper(), cel) for cel, name in enumerate(names) if (match := _SHAPE_IN_NAME.search(name))
    ]
    named = dict(found)
    if len(named) == len(found):
        missing = [shape for shape in BASIC_SHAPES if shape not in named]
        if not missing:
            return named
        if len(named) == len(names) > 1:
            raise Fault(f"`{mouth}` has no cel for {listing(missing)}", _WHAT_A_MOUTH_HAS)
    if len(names) < len(BASIC_SHAPES):
        raise Fault(
            f"`{mouth}` has {len(names)} of the {len(BASIC_SHAPES)} cels that a mouth needs",
            _WHAT_A_MOUTH_HAS,
            'give several pictures (`"mouth/*.png"`), or cut a sheet with `grid:`',
        )
    return dict(zip(SHAPES, range(len(names)), strict=False))
