"""Rigs a puppet: the joints that its declaration holds."""

from __future__ import annotations

import cmath
from collections import Counter
from collections.abc import Callable
from itertools import count

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix, Pair
from gaffe._base.source import Span
from gaffe._display.items import Item
from gaffe._library.acting.figure import skeleton_of
from gaffe._library.cutouts import CutOutPicture
from gaffe._library.puppets.found_skeleton import AUTO
from gaffe._library.puppets.joints import declared_z, place_of
from gaffe._library.puppets.puppet import PUPPET
from gaffe._model.parts import level_of
from gaffe._rig.finding.findings import PARENTS
from gaffe._rig.skinning.skin import Bend
from gaffe._score.declarations import Box
from gaffe._score.score import Node, Score
from gaffe._studio.declarations import (
    check_name,
    constant_of,
    literal_place,
    moved,
    plain_pair,
    put_inside,
    users_declaration,
    whole_span,
)
from gaffe._studio.edits import Change, changes_of, insertion, pair_text, removal
from gaffe._studio.faces import features
from gaffe._studio.fields import as_json
from gaffe._studio.places import Json, Places
from gaffe._syntax import tree


def puppets_of(score: Score) -> dict[str, PuppetRig]:
    """The puppets with a picture, one for each declaration, by a key that edits elsewhere leave alone."""
    declared: dict[Span, Node] = {}
    for node in score.nodes_and_templates:
        if node.kind is PUPPET and node.prepared.figure is not None:
            declared.setdefault(node.span, node)
    return {key: PuppetRig(node) for key, node in _by_name(list(declared.values()), str).items()}


def _by_name(nodes: list[Node], name_of: Callable[[Node], str]) -> dict[str, Node]:
    """Nodes that share a name go by their full names, and are numbered if they share those too."""
    names = Counter(map(name_of, nodes))
    found: dict[str, Node] = {}
    for node in nodes:
        name = name_of(node) if names[name_of(node)] == 1 else str(node)
        found[next(key for n in count(1) if (key := name + f" {n}" * (n > 1)) not in found)] = node
    return found


class PuppetRig:
    """`nodes` are the puppet and then its joints. In `by_key` the puppet's own key is empty.

    `needs` names the joints that the script uses, and that it does not have yet.
    `box` is the part of the picture that holds the figure, as far as that is known without rigging it.
    """

    def __init__(self, puppet: Node) -> None:
        self.puppet = puppet
        joints, self._bones, self._figure, skeleton = puppet.prepared
        listed = {place.name: place for place in (skeleton.joints if skeleton else ())}
        # These joints come from its skeleton file.
        self._listed = {
            joint: listed[joint.name] for joint in joints if skeleton and joint.span == puppet.span
        }
        self.nodes: list[Node] = [puppet, *joints]
        self.by_key = {"": puppet} | _by_name(joints, lambda joint: joint.name)
        self.needs: list[str] = []
        picture = self._figure.picture
        self.size: Pair = picture.size
        self.box: Box = (isinstance(picture, CutOutPicture) and picture.box) or (0j, self.size)

    @property
    def script_name(self) -> str:
        """What the script calls the puppet, in its own scene."""
        names = [each.name for each in self.puppet.lineage() if each.name and not each.kind.is_scene]
        return ".".join(reversed(names)).replace(".[", "[")

    @property
    def head(self) -> Box:
        """A guess at the box of its head."""
        low, high = self.box
        necks = [self._bones.places[number] for number in self._bones.heads]
        chin = necks[0] if necks else complex((low + high).real / 2, (2 * low + high).imag / 3)
        side = max(chin.imag - low.imag, (high - low).imag / 8)
        return chin - side * (0.5 + 1j), chin + side * 0.5

    def described(self, places: Places) -> Json:
        ends = self._limb_ends()
        joints = [
            {
                "key": key,
                "name": node.name,
                **as_json(at),
                "parent": parent,
                "place": places.of(self._listed.get(node, node).span),
                "from": "file" if node in self._listed else "picture" if self._is_found(node) else "script",
                "angle": constant_of(node, "angle") or 0,
                "limits": (limits := constant_of(node, "limits")) and [limits.start, limits.end],
                "endsLimb": ends.get(node),
            }
            for (key, node), at, parent in zip(
                self.by_key.items(), self._bones.places, self._bones.parents, strict=True
            )
        ]
        low, high = self.box
        return {
            "name": self.script_name,
            "size": [self.size.real, self.size.imag],
            "box": [low.real, low.imag, (high - low).real, (high - low).imag],
            "drawn": constant_of(self.puppet, "drawn") or "right",
            "joints": joints,
            "features": features(self.puppet, places),
            "needs": self.needs,
            "lacks": [name for name in PARENTS if all(node.name != name for node in self.nodes)],
        }

    def _limb_ends(self) -> dict[Node, str]:
        """The hands and feet of whole limbs, each with "arm" or "leg"."""
        if len(self.nodes) == 1:
            return {}
        _, joints, anatomy = skeleton_of(self.puppet)
        return {joints[limb.present[-1]]: limb.kind for limb in anatomy.limbs if len(limb.present) == 3}

    def _is_found(self, joint: Node) -> bool:
        return joint is not self.puppet and joint.span == self.puppet.span and joint not in self._listed

    def bent(self, angles: list[float], frame_from_art: Matrix) -> Item:
        """The puppet's picture, with each joint turned by its angle from the way that it is drawn."""
        bends = []
        for angle, at in zip(angles, self._bones.places[1:], strict=True):
            rotor = cmath.rect(1, angle)
            bends.append(
                Bend(angle, Matrix(rotor.real, -rotor.imag, at.real, rotor.imag, rotor.real, at.imag))
            )
        skin = self._figure.rig.skin
        stack = skin.stacked(tuple(map(declared_z, self.nodes[1:])))
        item: Item = self._figure.part(level_of(frame_from_art.xx), skin.bent(bends), stack).item(
            frame_from_art
        )
        return item

    def find_joints(self) -> list[Change]:
        """Gives it `skeleton: auto`."""
        if "skeleton" in self.puppet.given:
            raise Fault(f"`{self.puppet}` has a `skeleton` already")
        last = users_declaration(self.puppet).call.arguments[-1].span
        return changes_of([insertion(last.source, last.end, f", skeleton: {AUTO}")])

    def add_joint(self, parent: Node, name: str, at: Pair) -> list[Change]:
        self.check_free(name)
        statement = f"joint {name}{pair_text(at)};"
        if self._is_found(parent):
            return self._declare_found(parent, place_of(parent), f" {{ {statement} }}")
        return changes_of([put_inside(users_declaration(parent), statement)])

    def _declare_found(self, joint: Node, at: Pair, ending: str) -> list[Change]:
        """A declaration of its name replaces a joint that was found."""
        statement = f"joint {joint.name}{pair_text(at)}{ending}"
        return changes_of([put_inside(users_declaration(self.puppet), statement)])

    def move_joint(self, joint: Node, to: Pair) -> list[Change]:
        if self._is_found(joint):
            return self._declare_found(joint, to, ";")
        listed = self._listed.get(joint)
        if (place := plain_pair(listed.numbers) if listed else literal_place(joint)) is None:
            raise Fault(f"the place of `{joint.name}` is not two plain numbers", "change it in your editor")
        return changes_of(moved(place, to))

    def check_free(self, name: str) -> None:
        check_name(name)
        if any(node.name == name for node in self.puppet.family()):
            raise Fault(f"`{self.puppet}` already has a `{name}`", "give this joint another name")


def remove_joint(joint: Node) -> list[Change]:
    if joint.children:
        raise Fault(f"`{joint.name}` carries `{joint.children[0].name}`", "delete that first")
    return changes_of([removal(whole_span(users_declaration(joint)))])


def declared_name(joint: Node) -> tree.Name:
    name = users_declaration(joint).name
    assert name is not None
    return name
