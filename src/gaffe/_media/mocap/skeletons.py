"""Skeleton files in the format of AnimatedDrawings: a picture's size, and its joints."""

from __future__ import annotations

import re
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize

import yaml

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.geometry import Pair
from gaffe._base.source import Source, Span

_MOST_LETTERS = 200_000
_FARTHEST = 1e6
_FORM = "a joint is written `- {name: hip, parent: root, loc: [264, 397]}`, in a list under `skeleton:`"


class SkeletonJoint(NamedTuple):
    """A joint. `span` is where the file names it, and `numbers` where it gives its place."""

    name: str
    parent: str | None
    at: Pair
    span: Span
    numbers: tuple[Span, Span]


class SkeletonFile(NamedTuple):
    """Each joint comes after its parent. `size` is that of the picture, if the file says."""

    joints: tuple[SkeletonJoint, ...]
    size: Pair | None
    size_span: Span


def read_skeleton(source: Source) -> SkeletonFile:
    top = _fields(_compose(source), source)
    listed = top.get("skeleton")
    if not isinstance(listed, yaml.SequenceNode) or not listed.value:
        raise Fault(f"`{source.name}` lists no joints", _FORM, span=_span(listed, source))
    joints: dict[str, SkeletonJoint] = {}
    for entry in listed.value:
        joint = _joint(entry, source)
        if joints.setdefault(joint.name, joint) is not joint:
            hint = "give each joint a name of its own"
            raise Fault(f"`{source.name}` has two joints named `{joint.name}`", hint, span=joint.span)
    sides = [_number(top[side], f"the {side}", source) for side in ("width", "height") if side in top]
    if len(sides) == 1:
        span = _span(top.get("width") or top.get("height"), source)
        hint = "give `width` and `height`, or neither"
        raise Fault(f"`{source.name}` gives only one side of its picture", hint, span=span)
    size = complex(*sides) if sides else None
    return SkeletonFile(_parents_first(joints, source), size, _span(top.get("width"), source))


def _compose(source: Source) -> yaml.Node | None:
    """Nodes keep their places and their spelling, so a joint may be called `no`."""
    if len(source.text) > _MOST_LETTERS:
        raise Fault(f"`{source.name}` is longer than the limit of {_MOST_LETTERS:,} characters", _FORM)
    # The scanner takes quadratic time over open brackets.
    depths = accumulate(1 if mark in "[{" else -1 for mark in re.findall(r"[][{}]", source.text))
    if max(depths, default=0) > limits.NESTING:
        raise Fault(f"`{source.name}` nests more than {limits.NESTING} deep", _FORM, span=Span(source))
    try:
        node: yaml.Node | None = yaml.compose(re.sub("[\t\xa0]", " ", source.text), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        start = mark.index if mark else getattr(error, "position", 0)
        cause = f": {problem}" if problem else ""
        raise Fault(f"`{source.name}` is not YAML{cause}", _FORM, span=Span(source, start, start)) from None
    return node


def _span(node: yaml.Node | None, source: Source) -> Span:
    return Span(source, node.start_mark.index, node.end_mark.index) if node else Span(source)


def _fields(node: yaml.Node | None, source: Source) -> dict[str, yaml.Node]:
    fields: dict[str, yaml.Node] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if (word := _word(key).lower()) in fields:
            raise Fault(f"`{source.name}` gives `{word}` twice here", _FORM, span=_span(key, source))
        fields[word] = value
    return fields


def _word(node: yaml.Node | None) -> str:
    """Empty for anything but a single value."""
    return str(node.value).strip() if isinstance(node, yaml.ScalarNode) and node.tag[-5:] != ":null" else ""


def _name(node: yaml.Node | None) -> str:
    """As a script can spell it: with letters, digits, accents and Indic vowel signs."""
    return re.sub(r"[^\w\u0300-\u036f\u0900-\u0dff]|^(?=\d)", "_", normalize("NFC", _word(node)))


def _number(node: yaml.Node, what: str, source: Source) -> float:
    try:
        if abs(number := float(_word(node))) <= _FARTHEST:
            return number
    except ValueError:
        pass
    hint = f"give pixels, within ±{_FARTHEST:,.0f}"
    raise Fault(f"{what} in `{source.name}` is not a usable number", hint, span=_span(node, source))


def _joint(entry: yaml.Node, source: Source) -> SkeletonJoint:
    fields = _fields(entry, source)
    if not (name := _name(fields.get("name"))):
        raise Fault(f"a joint in `{source.name}` has no `name`", _FORM, span=_span(entry, source))
    span, place, parent = _span(fields["name"], source), fields.get("loc"), fields.get("parent")
    if not isinstance(place, yaml.SequenceNode) or len(place.value) != 2:
        raise Fault(f"joint `{name}` in `{source.name}` needs a `loc` of two numbers", _FORM, span=span)
    # Without its parent, a joint would silently come loose.
    if parent is None and (
        key := next((key for key in fields if key == "<<" or suggest(key, ["parent"])), None)
    ):
        message = f"joint `{name}` in `{source.name}` has `{key}`, but no `parent`"
        raise Fault(message, "write `parent:` and a joint's name, or `null` for none", span=span)
    if isinstance(parent, yaml.CollectionNode):
        raise Fault(f"the parent of joint `{name}` in `{source.name}` is not one name", _FORM, span=span)
    x, y = (_number(each, f"the place of joint `{name}`", source) for each in place.value)
    across, down = (_span(each, source) for each in place.value)
    return SkeletonJoint(name, _name(parent) or None, complex(x, y), span, (across, down))


def _parents_first(joints: dict[str, SkeletonJoint], source: Source) -> tuple[SkeletonJoint, ...]:
    depths: dict[str | None, int] = {None: 0}
    for joint in joints.values():
        if joint.parent is not None and joint.parent not in joints:
            raise Fault(
                f"the parent of joint `{joint.name}`, `{joint.parent}`, is not in `{source.name}`",
                *suggest(joint.parent, joints),
                "the first joint has `parent: null`",
                span=joint.span,
            )
    for joint in joints.values():
        line: list[SkeletonJoint] = []
        name: str | None = joint.name
        while name is not None and name not in depths:
            if joints[name] in line:
                loop = " → ".join(f"`{each.name}`" for each in line[line.index(joints[name]) :][:12])
                raise Fault(
                    f"the joints of `{source.name}` make a loop: {loop} → `{name}`",
                    "give one of them another parent, or `parent: null`",
                    span=joints[name].span,
                )
            line.append(joints[name])
            name = joints[name].parent
        for each in reversed(line):
            depths[each.name] = depths[each.parent] + 1
        if depths[joint.name] > limits.NESTING:
            cause = f"joint `{joint.name}` in `{source.name}` is more than {limits.NESTING} joints deep"
            raise Fault(cause, "use fewer joints", span=joint.span)
    return tuple(joints[name] for name in depths if name is not None)
