"""`skeleton: auto`: the joints and the face that are found in a puppet's picture."""

from __future__ import annotations

from collections.abc import Iterator

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._library.cutouts import findings_of
from gaffe._library.puppets.face import FACE
from gaffe._library.puppets.joints import JOINT
from gaffe._media.image.pictures import Picture
from gaffe._rig.finding.findings import PARENTS
from gaffe._score.declarations import LoadedChild
from gaffe._score.protocols import CompileContext

AUTO = "auto"
FINDING_HINT = "give the puppet `skeleton: auto` to have its joints found, or place them in `gaffe studio`"


def found_children(context: CompileContext, picture: Picture) -> Iterator[LoadedChild]:
    found = findings_of(context, picture, context["picture"])
    with placed_at(context.where("picture")):
        found.check_riggable(context["picture"])
    for name, parent in PARENTS.items():
        if name in found.joints:
            x, y = found.joints[name]
            yield LoadedChild(name, JOINT, {"x": float(x), "y": float(y)}, parent, is_guess=True)
        elif parent in found.joints:
            yield LoadedChild(name, JOINT, None, parent, is_guess=True)
    if found.eyes:
        mouth = {"mouth": complex(*found.mouth)} if found.mouth else {}
        eyes = tuple(complex(*eye) for eye in found.eyes)
        yield LoadedChild("face", FACE, {"eyes": eyes} | mouth, is_guess=True)


def finish_found(context: CompileContext, picture: Picture) -> None:
    """Warns of what is unsure, unless the script has put it right."""
    found, puppet = findings_of(context, picture, context["picture"]), context.node
    context.assume("drawn", found.drawn)
    declared = [node.name for node in puppet.family() if node.span != puppet.span]
    if doubt := found.doubt(context["picture"], declared):
        context.warn(Fault(doubt.message, *doubt.hints, span=context.where("skeleton")))
