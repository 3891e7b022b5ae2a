"""What a figure has in its hands."""

from __future__ import annotations

from gaffe._library.acting.figure import Figure, Limb
from gaffe._library.puppets.limbs import PULLS
from gaffe._score.protocols import Pose
from gaffe._score.score import Node


def hand_of(figure: Figure, arm: Limb) -> Node:
    """The joint that a thing rides on: the last that the arm has."""
    return figure.joints[arm.end if arm.end < len(figure.joints) else figure.parents[arm.end]]


def is_holding(pose: Pose, figure: Figure, arm: Limb) -> bool:
    """A `reach` holds on to something too. What is declared in a hand, such as a paw, does not count."""
    hand = hand_of(figure, arm)
    is_reaching = any(pull.reach.tip is hand for pull in pose.read(figure.joints[arm.top], PULLS))
    return is_reaching or any(child.parent is not hand for child in pose.children(hand))


def free_arms(pose: Pose, figure: Figure) -> list[Limb]:
    return [arm for arm in figure.arms if not is_holding(pose, figure, arm)]
