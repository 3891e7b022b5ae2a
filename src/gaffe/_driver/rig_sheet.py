"""A sheet that shows how each puppet of a script is rigged."""

from __future__ import annotations

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault, placed_at
from gaffe._driver.production import Production
from gaffe._library.puppets.puppet import PUPPET
from gaffe._library.puppets.rigged_picture import RiggedPicture
from gaffe._render.job import Listener
from gaffe._rig.skinning.chart import PANEL_SIDE, ChartRow, chart
from gaffe._score.score import Node

_MOST_PUPPETS = 12


def rig_sheet(production: Production, listener: Listener) -> Pixels:
    """One picture of the puppets at rest: joints and bones, and beside them mesh and weights.

    Puppets that share a rig show once.
    """
    rigs: dict[object, Node] = {}
    for node in production.score.nodes:
        if node.kind is PUPPET:
            rigs.setdefault(node.prepared.figure or node.prepared.bones, node)
    if not rigs:
        raise Fault("this script has no puppet, so there is no rig to show", "leave out `--rig`")
    if len(rigs) > _MOST_PUPPETS:
        listener.warning(f"the sheet shows the first {_MOST_PUPPETS} of {len(rigs)} rigs")
    return chart([_subject(node) for node in list(rigs.values())[:_MOST_PUPPETS]])


def _subject(puppet: Node) -> ChartRow:
    figure: RiggedPicture | None = puppet.prepared.figure
    bare = ChartRow(str(puppet), [joint.name for joint in puppet.prepared.joints], puppet.prepared.bones)
    if figure is None:
        return bare
    size = figure.picture.size
    with placed_at(puppet.span):
        bitmap = figure.bitmap(2 * PANEL_SIDE / max(size.real, size.imag))
    return bare._replace(bitmap=bitmap, size=size, skin=figure.rig.skin)
