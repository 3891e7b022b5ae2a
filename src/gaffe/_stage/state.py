"""All that a film is between two moments, as plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from gaffe._base.diagnostics import Report
from gaffe._score.score import Node, Score
from gaffe._stage.channels import Channels


@dataclass(eq=False)
class State:
    """`scene` is the one that shows, since `entered`: the film's own node before any has."""

    score: Score
    report: Report
    scene: Node
    entered: dict[Node, Fraction] = field(default_factory=dict)
    simulations: dict[Node, Any] = field(default_factory=dict)
    channels: Channels = field(default_factory=Channels)


def cast_of(scene: Node) -> list[Node]:
    """The nodes of a scene, or those of the film that are in every scene."""
    return [
        scene,
        *(node for child in scene.children if child.kind.is_placed for node in child.family()),
    ]
