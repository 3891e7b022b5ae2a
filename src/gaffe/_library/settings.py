"""The settings, and the header of a script."""

from __future__ import annotations

import math
from fractions import Fraction

from gaffe._base import limits
from gaffe._base.cel_cache import DEFAULT_MEGABYTES
from gaffe._base.diagnostics import Fault
from gaffe._base.times import frame_rate
from gaffe._library.nodes.scenes import FilmNode
from gaffe._library.values import eases
from gaffe._model import arg_types
from gaffe._score import types
from gaffe._score.declarations import Builtin, Parameter
from gaffe._score.types import ArgType


def _budget(megabytes: Fraction | float) -> float:
    if not 0 <= megabytes <= 1_000_000:
        raise Fault(
            "a budget is from 0 to 1,000,000 megabytes", "write `cels.budget = 512;`, or 0 to keep nothing"
        )
    return float(megabytes)


def _tolerance(angle: Fraction | float) -> float:
    if not 0 <= angle <= math.pi / 4 + 1e-9:
        raise Fault("a tolerance is from 0deg to 45deg", "a bare number is in radians; write `1deg`")
    return float(angle)


SETTINGS = Builtin(
    name="settings",
    summary="",
    parameters=(
        FilmNode.scenery.parameter,
        Parameter("scenery.regions", arg_types.FILE, None, "the region file (`.lm`) of the scenery"),
        Parameter("shot.from", arg_types.whole(0), None, "the first frame that is written"),
        Parameter("shot.to", arg_types.whole(0), None, "the last frame that is written"),
        Parameter(
            "fps",
            ArgType("a number", (types.NUMBER,), frame_rate),
            Fraction(24),
            "frames a second; 29.97 is 30000/1001",
        ),
        FilmNode.background.parameter,
        Parameter("ease", arg_types.EASE, eases.linear, "the default ease of a timed script"),
        Parameter("seed", arg_types.whole(0), 0, "another seed gives other draws to `random` and `noise`"),
        Parameter(
            "cels.budget",
            ArgType("a number", (types.NUMBER,), _budget),
            DEFAULT_MEGABYTES,
            "megabytes for the cel cache; 0 keeps nothing",
        ),
        Parameter(
            "cels.tolerance",
            ArgType("an angle", (types.ANGLE,), _tolerance),
            0.0,
            "angles snap to this grid, and offsets to quarter pixels, so that more cels can be kept",
        ),
    ),
)
ANIME = Builtin(
    name="anime",
    summary="",
    parameters=(
        Parameter("prefix", ArgType("a string", (types.STRING,)), constant=True),
        Parameter("width", arg_types.whole(1, limits.FRAME_SIDE), constant=True),
        Parameter("height", arg_types.whole(1, limits.FRAME_SIDE), constant=True),
    ),
)
