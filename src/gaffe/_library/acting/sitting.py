"""`sit` and `stand`: where a figure has to go for them. `seats.py` has their poses."""

from __future__ import annotations

from gaffe._library.acting.declaring import THING, Phases, motion
from gaffe._library.acting.figure import top_of
from gaffe._library.acting.gaits import approach
from gaffe._library.acting.seats import SITTING, getting_up, set_back, sit_down, standing_figure
from gaffe._library.acting.turning import side_of
from gaffe._rig.retargeting.anatomy import LEG
from gaffe._score.declarations import OperationPhase, Parameter
from gaffe._score.protocols import RunningOperation


def _sit(op: RunningOperation) -> Phases:
    pose, who = op.pose, op["who"]
    if op["on"] is None:
        return [*getting_up(pose, who), OperationPhase(SITTING, sit_down, (who, 0.0))]
    figure = standing_figure(pose, who)
    left, right, top = top_of(pose, who, op["on"])
    margin = min(max(0.7 * figure.leg, 0.25 * figure.size), (right - left) / 2)
    hips = figure.at.real + figure.direction * (figure.hips.real - set_back(figure))
    going = getting_up(pose, who)
    if not left + margin / 2 - 0.05 * figure.leg <= hips <= right - margin / 2 + 0.05 * figure.leg:
        spot = min(max(hips, left + margin), right - margin)
        side = side_of(figure, complex(spot)) or figure.direction
        turned = figure.turned(pose, side)
        goal = spot - side * (turned.hips.real - set_back(turned))
        going = approach(pose, who, complex(goal, figure.at.imag)) or going
    height = max(0.0, figure.at.imag + figure.soles.imag - top)
    return [*going, OperationPhase(SITTING, sit_down, (who, height))]


BUILTINS = (
    motion(
        "sit",
        "Sits down on a node's top, or on the floor, and stays seated.",
        "sit(kid, on: box);",
        Parameter("on", THING, None, "a seat, which it walks to if need be"),
        phases=_sit,
        needs=LEG,
        nodes='rect box((50, 30), at: (200, 150), fill: "peru", z: -1);',
    ),
    motion(
        "stand",
        "Gets up. If it stands already, that takes no time.",
        "sit(kid, over: 0s); stand(kid);",
        phases=lambda op: getting_up(op.pose, op["who"]),
        needs=LEG,
    ),
)
