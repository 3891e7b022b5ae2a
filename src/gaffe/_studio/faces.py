"""Places the eyes and the mouth of a puppet's `face`."""

from __future__ import annotations

from collections.abc import Sequence

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library.puppets.face import face_of
from gaffe._score.declarations import Box
from gaffe._score.score import Node
from gaffe._studio.declarations import (
    arguments_of,
    declaration_of,
    literal_pair,
    moved,
    put_inside,
    users_declaration,
)
from gaffe._studio.edits import Change, changes_of, insertion, pair_text
from gaffe._studio.fields import as_json
from gaffe._studio.places import Json, Places
from gaffe._syntax import tree


def face_text(name: str, eyes: Sequence[Pair], mouth: Pair | None) -> str:
    rest = "" if mouth is None else f", mouth: {pair_text(mouth)}"
    return f"face {name}(eyes: [{', '.join(map(pair_text, eyes))}]{rest});"


def features(puppet: Node, places: Places) -> list[Json]:
    """Its eyes, and then its mouth."""
    if (face := face_of(puppet)) is None:
        return []
    eyes, mouth = face.prepared
    named = [*(("eye", eye) for eye in eyes), *[("mouth", mouth)] * (mouth is not None)]
    return [{"name": name, **as_json(at), "place": places.of(face.span)} for name, at in named]


def move_feature(puppet: Node, number: int, to: Pair) -> list[Change]:
    """`number` counts as in `features`. The number after the eyes adds a mouth to a face that has none."""
    if (face := face_of(puppet)) is None or number > len(face.prepared.eyes):
        raise Fault(f"`{puppet}` has no such eye or mouth any more")
    eyes, mouth = list(face.prepared.eyes), face.prepared.mouth
    is_mouth = number == len(eyes)
    if (command := declaration_of(face)) is None:  # It was found, so a declaration replaces it.
        eyes[number : number + 1] = [] if is_mouth else [to]
        return _declare(puppet, eyes, to if is_mouth else mouth)
    if is_mouth and mouth is None:
        last = command.call.arguments[-1].span
        return changes_of([insertion(last.source, last.end, f", mouth: {pair_text(to)}")])
    written = arguments_of(face).get("mouth" if is_mouth else "eyes")
    if not is_mouth and isinstance(written, tree.Operator) and written.symbol == "[,]":
        written = written.operands[number]
    if (place := literal_pair(written)) is None:
        raise Fault("this place is not two plain numbers", "change it in your editor", span=face.span)
    return changes_of(moved(place, to))


def complete_face(puppet: Node, head: Box) -> list[Change]:
    """Adds a face, or the mouth that one lacks, about where it would be in this box."""
    middle, side = sum(head) / 2, min((head[1] - head[0]).real, (head[1] - head[0]).imag)
    if (face := face_of(puppet)) is None:
        *eyes, mouth = (_whole(middle + side * way) for way in (-0.15 - 0.08j, 0.15 - 0.08j, 0.2j))
        return _declare(puppet, eyes, mouth)
    eyes = face.prepared.eyes
    return move_feature(puppet, len(eyes), _whole(sum(eyes) / len(eyes) + 0.25j * side))


def _declare(puppet: Node, eyes: Sequence[Pair], mouth: Pair | None) -> list[Change]:
    return changes_of([put_inside(users_declaration(puppet), face_text("face", eyes, mouth))])


def _whole(place: Pair) -> Pair:
    return complex(round(place.real), round(place.imag))
