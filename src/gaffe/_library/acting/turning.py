"""`turn`: a figure faces the other way."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.geometry import Pair
from gaffe._library.acting.declaring import TARGET, Phases, motion
from gaffe._library.acting.expressions import picture_side, show_heading
from gaffe._library.acting.figure import HEADING, Figure, figure_of, place_for
from gaffe._library.acting.posing import DEG, Posing, Series, arc, smooth
from gaffe._score import types
from gaffe._score.declarations import OperationPhase, Parameter
from gaffe._score.protocols import RunningOperation
from gaffe._score.score import Node
from gaffe._score.types import ArgType

_LENGTH = Fraction(2, 5)
_DIRECTIONS = {"left": -1, "right": 1}
_NARROWEST = 0.6


def turning(figure: Figure, direction: int) -> Phases:
    """Nothing if it faces that way already, or if the direction is 0."""
    return (
        [] if direction in (0, figure.facing) else [OperationPhase(_LENGTH, _turn, (figure.who, direction))]
    )


def side_of(figure: Figure, point: Pair) -> int:
    """The direction in which a point of its parent lies; 0 if it is straight above or below."""
    way = (point - figure.at).real
    return 0 if abs(way) < 1e-6 else 1 if way > 0 else -1


def _dip(posing: Posing) -> Series:
    """The knees give before the hop and after it."""
    return posing.keys((0, 0), (0.07, 1), (0.15, 0), (0.25, 0), (0.32, 1), (0.4, 0))


def _turn(op: RunningOperation, who: Node, direction: int) -> None:
    figure = figure_of(op.pose, who)
    if figure.is_frontal:
        _turn_head_on(op, who, direction)
        return
    posing = Posing(op, figure, float(_LENGTH))
    air = (posing.time - 0.12) / 0.16
    hop, dip = 0.06 * figure.size * arc(air), _dip(posing)
    # It narrows, is mirrored at the top of the hop, and widens again.
    posing.width = 1 - (1 - _NARROWEST) * (1 - np.minimum(1.0, np.abs(posing.time - 0.2) / 0.13)) ** 1.5
    posing.shift = 1j * (0.03 * figure.leg * dip - hop)
    posing.lean(4 * DEG * dip)
    posing.nod(posing.keys((0, 0), (0.12, -6 * DEG), (0.26, 5 * DEG), (0.4, 0)))
    for arm in figure.arms:
        posing.turn(arm.top, -arm.out * 12 * DEG * posing.keys((0.05, 0), (0.24, 1), (0.4, 0)))
    posing.stand_firm(posing.held(0.06, 0.06), hop)
    # A pivot that is off its middle would make it jump sideways as it is mirrored.
    shown = np.where(air < 0.5, 1, -1) * posing.width
    posing.shift = posing.shift + figure.hips.real * (1 - 2 * smooth(air) - shown)
    posing.play()
    op.mirror(who, 0.5)


def _turn_head_on(op: RunningOperation, who: Node, direction: int) -> None:
    """A figure that is drawn from the front is not mirrored: its head and its lean show the way."""
    figure = figure_of(op.pose, who, direction, without="heading")
    posing = Posing(op, figure, float(_LENGTH))
    posing.lean(2.5 * DEG * posing.keys((0.05, 0), (0.4, 1)))
    turned = posing.keys((0, 0), (0.25, 1.25), (0.4, 1))
    posing.nod(2 * DEG * turned, 0.02 * turned)
    posing.play(keeps=True)

    posing = Posing(op, figure_of(op.pose, who, direction), float(_LENGTH))
    hop, dip = 0.04 * figure.size * arc((posing.time - 0.12) / 0.16), _dip(posing)
    posing.shift = 1j * (0.03 * figure.leg * dip - hop)
    posing.stand_firm(posing.held(0.06, 0.06), hop)
    posing.play()
    show_heading(op, who, direction * picture_side(op.pose, who))
    op.set(who, HEADING, str(direction))


def _phases(op: RunningOperation) -> Phases:
    figure, toward = figure_of(op.pose, op["who"]), op["toward"]
    if toward is None:
        return turning(figure, -figure.direction)
    if isinstance(toward, str):
        return turning(figure, _DIRECTIONS[toward])
    return turning(figure, side_of(figure, place_for(op.pose, figure.who, toward)))


def _toward(value: str | Node | Pair) -> str | Node | Pair:
    if not isinstance(value, str):
        assert TARGET.convert is not None
        return TARGET.convert(value)  # type: ignore[no-any-return]
    if value not in _DIRECTIONS:
        raise Fault(
            f"`{value}` is not a direction", *suggest(value, _DIRECTIONS) or ["write `left` or `right`"]
        )
    return value


BUILTINS = (
    motion(
        "turn",
        "Faces `left`, `right` or a node, or else the other way, with a small hop.",
        "turn(kid, toward: left);",
        Parameter(
            "toward",
            ArgType(
                "`left`, `right`, a node or a pair",
                (types.NODE, types.PAIR, types.STRING),
                _toward,
                tuple(_DIRECTIONS),
                words_come_first=True,
            ),
            None,
            "if it faces that way already, it takes no time",
        ),
        phases=_phases,
        length=lambda context: None if "toward" in context.arguments else _LENGTH,
    ),
)
