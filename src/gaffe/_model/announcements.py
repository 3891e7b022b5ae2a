"""What operations tell the stage of sound, which is not in the picture."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from gaffe._base.source import Span
from gaffe._layup.reel import Reel
from gaffe._score.score import Node

if TYPE_CHECKING:
    from gaffe._media.audio.sounds import Sound

LOUDEST = 100.0


def audible(volume: float) -> float:
    return min(LOUDEST, max(0.0, volume))


@dataclass(frozen=True)
class Playing:
    """Announces a sound, `delay` from now. The live `volume` of its `node` multiplies its own.

    With `times` None it repeats for ever. `is_held` ties it to its operation, so that both stop together.
    """

    sound: Sound
    node: Node | None = None
    volume: float = 1.0
    fade_in: Fraction = Fraction(0)
    fade_out: Fraction = Fraction(0)
    times: int | None = 1
    delay: Fraction = Fraction(0)
    is_held: bool = False
    statement: Span | None = None  # the `play` to warn of if it is never heard


@dataclass(frozen=True)
class Saying:
    """Announces a line. `finds_shapes` says that it has no written mouth cues."""

    caption: str
    length: Fraction
    finds_shapes: bool


@dataclass(frozen=True)
class Screening:
    """Announces a shot, for its own sound."""

    reel: Reel
