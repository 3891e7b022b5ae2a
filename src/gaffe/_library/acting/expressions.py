"""The face's share of `feel`, `look` and `turn`. Each does nothing to a puppet that has no face."""

from __future__ import annotations

from typing import Any

import numpy as np

from gaffe._base.geometry import Pair
from gaffe._library.acting.posing import Posing, Series, smooth
from gaffe._library.puppets.face import face_of
from gaffe._model.curves import MotionTrack, Samples
from gaffe._score.protocols import Pose, RunningOperation
from gaffe._score.score import Node

_MOODS: dict[str, dict[str, complex]] = {
    "calm": {},
    "happy": {"smile": 1.0, "brows": 0.08},
    "sad": {"smile": -0.9, "brows": 0.7, "blink": 0.1, "gaze": 0.5j},
    "cross": {"smile": -0.65, "brows": -1.0},
    "surprised": {"brows": 1.0, "open": 0.65},
}
_PROGRESS = np.linspace(0, 1, 25)
_LOOKING_YAW, _HEADING_YAW = 0.6, 0.5


def picture_side(pose: Pose, who: Node) -> int:
    """-1 if the picture is mirrored in its parent, and else 1."""
    return -1 if pose.resting(who, "scale").real < 0 else 1


def show_mood(op: RunningOperation, who: Node, mood: str, within: float) -> None:
    values = dict.fromkeys(("smile", "brows", "open", "blink", "gaze"), 0.0) | _MOODS[mood]
    _keep(op, who, "mood", values, 0.5 * within)


def show_look(op: RunningOperation, who: Node, way: Pair, within: float) -> None:
    """`way` is where it looks, in the picture's axes; 0 is ahead. The eyes get there before the head."""
    way /= abs(way) or 1
    face = face_of(who)
    # To look the other way, a face must first undo the turn that its heading gave it.
    turned = op.pose.result(face, "yaw", "heading") if face else 0.0
    _keep(op, who, "look", {"gaze": way}, 0.3 * within)
    _keep(op, who, "look", {"yaw": _LOOKING_YAW * way.real - turned * (turned * way.real < 0)}, 0.8 * within)


def show_heading(op: RunningOperation, who: Node, side: float) -> None:
    """`side` is 1 towards the picture's right, and -1 towards its left."""
    _keep(op, who, "heading", {"yaw": _HEADING_YAW * side}, 0.6)


def pull_face(posing: Posing, weight: Series, **values: Series) -> None:
    """Takes the face to these values as far as `weight` says, whatever its mood."""
    if face := face_of(posing.figure.skeleton.body):
        for name, value in values.items():
            posing.change(face, name, (value - posing.op.pose.read(face, name)) * weight)


def _keep(op: RunningOperation, who: Node, result: str, values: dict[str, Any], within: float) -> None:
    """Goes from what the last motion of its kind left to these offsets, which stay."""
    if (face := face_of(who)) is None:
        return
    for name, value in values.items():
        if change := value - op.pose.result(face, name, result):
            op.act(face, name, MotionTrack(Samples(change * smooth(_PROGRESS)), within), result=result)
