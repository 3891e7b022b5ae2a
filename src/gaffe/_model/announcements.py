"""What operations tell the stage of sound, which is not in the picture."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING

from gaffe._base.source import Span
from gaffe._display.reel import Reel
from gaffe._display.sounds import Caption
from gaffe._model import arg_types
from gaffe._score.protocols import Curve
from gaffe._score.score import Node

if TYPE_CHECKING:
    from gaffe._media.audio.sounds import Sound

LOUDEST = 100.0
VOLUME = replace(arg_types.SIZE, within=(0, LOUDEST))


def audible(volume: float) -> float:
    return min(LOUDEST, max(0.0, volume))


@dataclass(frozen=True)
class Playing:
    """Announces a sound, `delay` from now. The live `volume` of its `node` multiplies its own.

    With `times` None it repeats for ever. What `is_speech` stops with its operation, and what plays
    `across` outlasts its scene. `part` is the stretch of the sound to play, if not all.
    """

    sound: Sound
    node: Node | None = None
    volume: float = 1.0
    fade_in: Fraction = Fraction(0)
    fade_out: Fraction = Fraction(0)
    times: int | None = 1
    delay: Fraction = Fraction(0)
    is_speech: bool = False
    part: tuple[Fraction, Fraction] | None = None
    duck: float = 1.0
    across: bool = False
    statement: Span | None = None  # the `play` to warn of if it is never heard
    gate: Curve | None = None  # multiplies the volume of its `node`


@dataclass(frozen=True)
class Saying:
    """Announces a line. The caption's times count from now. `notice` tells how its timing was found."""

    caption: Caption
    notice: str


@dataclass(frozen=True)
class Screening:
    """Announces a shot, for its own sound."""

    reel: Reel
