"""All that a film is between two moments, as plain data."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from gaffe._base.diagnostics import Report
from gaffe._library.nodes.scenes import SCENE
from gaffe._score.score import Node, Score
from gaffe._stage.evaluate.channels import Channels


class State:
    """`scene` is the one that shows: the film's own node before any has entered.

    `rows` has the declared nodes, then the spawned ones, whose rows are used again; `ranks` says in which
    order they came. `recast` gathers the rows whose node has come or gone since it was last cleared.
    While it `skips`, the simulations of nodes that come are left out.
    """

    def __init__(self, score: Score, report: Report) -> None:
        self.score, self.report, self.scene = score, report, score.root
        self.channels = Channels()
        self.rows: list[Node | None] = list(score.nodes)
        self.ranks = list(range(len(score.nodes)))
        self.free_rows: list[int] = []
        self.arrivals = len(score.nodes)
        self.recast: set[int] = set()
        self.present: dict[Node, None] = {}
        self.instances: dict[str, dict[Node, None]] = {}
        self.spawned: dict[Node, None] = {}
        self.entered: dict[Node, Fraction] = {}
        self.simulations: dict[Node, Any] = {}
        self.skips = False


def cast_of(scene: Node) -> list[Node]:
    """The nodes of a scene, or those of the film that are in every scene."""
    return [scene, *(node for child in scene.children if child.kind is not SCENE for node in child.family())]
