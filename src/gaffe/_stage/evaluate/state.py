"""All that a film is between two moments, as plain data."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from gaffe._base.diagnostics import Report
from gaffe._score.protocols import Copied
from gaffe._score.score import Node, Score
from gaffe._stage.evaluate.channels import Channels


class FilmState(Copied):
    """The schedule changes it, and a FilmPose reads it. Dicts with None for values are ordered sets."""

    def __init__(self, score: Score, report: Report) -> None:
        self.score, self.report = score, report
        self.channels = Channels()
        # The scene that shows. It is the film's own node until one enters.
        self.scene = score.root
        # How often the picture has been cut: by a scene, a shot, or a jump of the camera.
        self.cuts = 0

        # The declared nodes, and then the spawned ones, whose rows are used again.
        self.rows: list[Node | None] = list(score.nodes)
        self.free_rows: list[int] = []
        # By row, the order in which the nodes were made, and how many there have been.
        self.ranks = list(range(len(score.nodes)))
        self.arrivals = len(score.nodes)
        # The rows whose node has come, gone or changed its parent, since their one reader last cleared it.
        self.changed_rows: set[int] = set()
        self.present: dict[Node, None] = {}
        self.instances: dict[str, dict[Node, None]] = {}
        self.spawned: dict[Node, None] = {}
        # The parents that `attach` and `detach` have given.
        self.parents: dict[Node, Node] = {}
        # When each scene and spawned node began, which is where its `time` counts from.
        self.entered: dict[Node, Fraction] = {}

        self.ticks = 0
        # Each simulation's state at the latest tick.
        self.simulations: dict[Node, Any] = {}
        # While this is set, new simulations are put off: they are not stepped until something reads them.
        self.defers_simulations = False
        # Those that are put off, with the count of ticks when they began, and what brings them up to date.
        self.deferred: dict[Node, int] = {}
        self.catch_up: Callable[[], None] | None = None


def cast_of(scene: Node) -> list[Node]:
    """The nodes of a scene, or those of the film that are in every scene."""
    return [scene, *(node for child in scene.children if not child.kind.is_scene for node in child.family())]
