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
from gaffe._library.puppets.joints import declared_z
from gaffe._library.puppets.puppet import PUPPET
from gaffe._model.parts import level_of
from gaffe._rig.skinning.skin import Bend
from gaffe._score.score import Node, Score
from gaffe._studio.declarations import (
    check_name,
    declaration_of,
    literal_place,
    moved,
    plain_pair,
    whole_span,
)
from gaffe._studio.edits import Change, Edit, changes_of, insertion, number_text, removal
from gaffe._studio.fields import as_json
from gaffe._studio.places import Json, Places
from gaffe._syntax import tree

_INDENT = "  "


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
    """

    def __init__(self, puppet: Node) -> None:
        self._puppet = puppet
        joints, self._bones, self._figure, skeleton = puppet.prepared
        listed = {place.name: place for place in (skeleton.joints if skeleton else ())}
        # These joints come from its skeleton file.
        self._listed = {
            joint: listed[joint.name] for joint in joints if skeleton and joint.span == puppet.span
        }
        self.nodes: list[Node] = [puppet, *joints]
        self.by_key = {"": puppet} | _by_name(joints, lambda joint: joint.name)
        self.needs: list[str] = []
        self.size: Pair = self._figure.picture.size

    def described(self, places: Places) -> Json:
        joints = [
            {
                "key": key,
                "name": node.name,
                **as_json(at),
                "parent": parent,
                "place": places.of(self._listed.get(node, node).span),
                "isListed": node in self._listed,
            }
            for (key, node), at, parent in zip(
                self.by_key.items(), self._bones.places, self._bones.parents, strict=True
            )
        ]
        return {"size": [self.size.real, self.size.imag], "joints": joints, "needs": self.needs}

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

    def add_joint(self, parent: Node, name: str, at: Pair) -> list[Change]:
        self.check_free(name)
        return self._declare(parent, name, at)

    def _declare(self, parent: Node, name: str, at: Pair) -> list[Change]:
        statement = f"joint {name}({number_text(at.real)}, {number_text(at.imag)});"
        return changes_of([_put_inside(_declaration(parent), statement)])

    def move_joint(self, joint: Node, to: Pair) -> list[Change]:
        listed = self._listed.get(joint)
        if listed is None and joint.span == self._puppet.span:  # It was found, so a declaration replaces it.
            return self._declare(self._puppet, joint.name, to)
        if (place := plain_pair(listed.numbers) if listed else literal_place(joint)) is None:
            raise Fault(f"the place of `{joint.name}` is not two plain numbers", "change it in your editor")
        return changes_of(moved(place, to))

    def check_free(self, name: str) -> None:
        check_name(name)
        if any(node.name == name for node in self._puppet.family()):
            raise Fault(f"`{self._puppet}` already has a `{name}`", "give this joint another name")


def remove_joint(joint: Node) -> list[Change]:
    if joint.children:
        raise Fault(f"`{joint.name}` carries `{joint.children[0].name}`", "delete that first")
    return changes_of([removal(whole_span(_declaration(joint)))])


def declared_name(joint: Node) -> tree.Name:
    name = _declaration(joint).name
    assert name is not None
    return name


def _declaration(node: Node) -> tree.Command:
    if (command := declaration_of(node)) is None:
        raise Fault(
            f"`{node.name}` is not declared in the script", "change it in the file that it comes from"
        )
    return command


def _put_inside(parent: tree.Command, statement: str) -> Edit:
    """Adds a statement at the end of the parent's block, laid out like the text around it."""
    source, end = parent.span.source, whole_span(parent).end - 1
    line, column = source.locate(parent.span.start)
    before = source.line(line)[: column - 1]
    margin = before[: len(before) - len(before.lstrip())]
    inner = margin + ("\t" if "\t" in margin else _INDENT)
    if parent.body is None:
        block = f" {{ {statement} }}" if before.strip() else f" {{\n{inner}{statement}\n{margin}}}"
        return Edit(Span(source, end, end + 1), block)
    line, column = source.locate(end)
    if source.line(line)[: column - 1].strip():
        return insertion(source, end, f"{'' if source.text[end - 1] == ' ' else ' '}{statement} ")
    return insertion(source, end - column + 1, f"{inner}{statement}\n")
