"""Looks up the names in expressions: the user's first, then regions, then the built-in ones."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import partial

from gaffe._base.diagnostics import AlreadyReported, Fault, listing, suggest
from gaffe._base.source import Span
from gaffe._compiler import text_parts
from gaffe._compiler.scope import Ambiguous, BoundFunction, BoundRoutine, Entry, Lazy, Scope
from gaffe._library import catalog
from gaffe._library.lettering.parts import PART
from gaffe._library.nodes.scenes import SCENE
from gaffe._library.puppets.found_skeleton import FINDING_HINT
from gaffe._model.operators import unify
from gaffe._rig.finding.findings import PARENTS
from gaffe._score import types
from gaffe._score.declarations import Parameter
from gaffe._score.expressions import Clock, Constant, Expr, Local, Read, Within
from gaffe._score.score import Node
from gaffe._syntax import tree

_BUILT_IN = ("true", "false", "time")
_CLASSES: dict[types.Type, type] = {types.PAIR: complex, types.STRING: str, types.NODE: Node}


def value_named(name: tree.Name, scope: Scope) -> Expr | None:
    word = name.text
    if holder := scope.holder(word):
        return value_of(holder.entry(word), name)
    if word in scope.unit.regions:
        return region_named(word, name.span, scope)
    if word == "time":
        return Clock(types.TIME, name.span, scope.clock)
    if word in scope.unit.ready_made:
        return Constant(types.NODE, name.span, scope.unit.ready_made[word])
    return Constant(types.TRUTH, name.span, word == "true") if word in ("true", "false") else None


def list_named(name: tree.Name, scope: Scope) -> Expr | None:
    """In the loop that declares it, `dot` is this round's node while `dot[i]` is any of them."""
    found = (each.names.get(name.text) for each in scope.chain())
    lists = [entry for entry in found if isinstance(entry, Constant) and entry.type.element]
    nearest = value_named(name, scope)
    return lists[0] if lists and nearest is not None and nearest.type == types.NODE else nearest


def value_of(entry: Entry, name: tree.Name) -> Expr:
    if entry is None:
        raise AlreadyReported
    if isinstance(entry, BoundRoutine):
        raise Fault(
            f"`{name.text}` is an {entry.form.keyword}, not a value", "use it as a statement", span=name.span
        )
    if isinstance(entry, BoundFunction):
        raise Fault(f"`{name.text}` is a function", f"call it: `{name.text}(...)`", span=name.span)
    if isinstance(entry, Ambiguous):
        can_tell = len(set(entry.choices)) == len(entry.choices)
        hint = f"say which, as in {listing(entry.choices)}" if can_tell else "give each a name of its own"
        raise Fault(f"there is more than one `{name.text}`", hint, span=name.span)
    return entry.force() if isinstance(entry, Lazy) else entry


def unknown_value(name: tree.Name, scope: Scope) -> Exception:
    word = name.text
    if scope.unit.excuses(word):
        return AlreadyReported()
    near = suggest(
        word,
        [*scope.known(), *scope.unit.regions, *_BUILT_IN, *scope.unit.ready_made, *catalog.BARE_FUNCTIONS],
    )
    if word in catalog.FUNCTIONS:
        near = (f"`{word}` is a function: write `{word}(...)`",)
    if word == "background":
        near = ('the setting is constant, but a scene\'s can change: `to(day, background: "navy")`',)
    if word.casefold() == "pi":
        near = ("half a turn is `180deg`",)
    scenes = [node for node, inside in scope.unit.inside.items() if node.kind is SCENE and inside.has(word)]
    if scenes:
        near = (_way_into(scenes[0], word, scope),)
    elif re.search(rf"\bscene\s+{re.escape(word)}\s*\(", name.span.source.text[name.span.end :]):
        near = ("a scene can be named only below its start; move this down, or into the scene",)
    hints = near or (f'define it with `let`; a string stands in quotes: "{word}"',)
    return Fault(f"`{word}` is not defined", *hints)


def _way_into(scene: Node, word: str, scope: Scope) -> str:
    if not scene.name:
        return f"it belongs to the scene at {scene.span.position}: name that, and write `name.{word}`"
    holder = scope.holder(scene.name)
    entry = holder.entry(scene.name) if holder else None
    pick = "[0]" if isinstance(entry, Constant) and entry.type.element else ""
    return f"it belongs to `{scene}`: write `{scene}{pick}.{word}`"


def region_named(word: str, span: Span, scope: Scope) -> Expr:
    regions = scope.unit.regions
    if regions.get(word) is None and (word in regions or scope.unit.excuses(word)):
        raise AlreadyReported
    if word not in regions:
        usual = (
            f"the regions are {listing(list(regions)[:12], 'and')}"
            if regions
            else "regions come from the file that `scenery.regions` names, one a line: `leg!FEFEFE=a,b,c`"
        )
        if scope.holder(word) and word != span.text:
            usual = f"to mean your `{word}`, write it without the quotes"
        raise Fault(f"there is no region `{word}`", *suggest(word, regions) or [usual], span=span)
    return Constant(types.REGION, span, regions[word])


def as_list(value: Expr) -> Expr:
    """A node that holds members, such as a flock, stands for the list of them."""
    if isinstance(value, Constant) and value.type == types.NODE and value.value.kind.members:
        members = tuple(child for child in value.value.children if child.kind is value.value.kind.members)
        return Constant(types.list_of(types.NODE), value.span, members)
    return value


def possible_nodes(node: Expr) -> list[Node]:
    """The nodes that an expression may give, as far as the compiler can tell."""
    if isinstance(node, Constant):
        return _nodes_in(node.value)
    sources = node.meanings.values() if isinstance(node, Within) else getattr(node, "operands", ())
    found = (
        each for source in sources if source.type.innermost == types.NODE for each in possible_nodes(source)
    )
    return [] if isinstance(node, Read) else list(dict.fromkeys(found))


def _nodes_in(value: object) -> list[Node]:
    if type(value) is tuple:
        return [node for item in value for node in _nodes_in(item)]
    return [value] if isinstance(value, Node) else []


def member_of(owner: Expr, form: tree.Member, scope: Scope) -> Expr:
    word, nodes, meanings = form.name.text, possible_nodes(owner), {}
    for node in nodes:
        inside = scope.unit.inside.get(node)
        if inside and (word in inside.names or (word in inside.below and not _hides_parts(node, word))):
            meanings[node] = meaning = value_of(inside.entry(word), form.name)
            if node.kind is SCENE and isinstance(meaning, Local) and inside not in scope.chain():
                raise meaning.out_of_reach()
        elif inside and word in inside.lists and word not in node.kind.parameter:
            meanings[node] = value_of(inside.lists[word], form.name)
        elif word in text_parts.divisions(node):
            meanings[node] = text_parts.listed(node, form.name, scope)
    if not meanings or len(meanings) < len(nodes):
        return _read(property_of(owner, form.name, scope), owner, form)
    first = meanings[nodes[0]]
    if isinstance(owner, Constant):
        return first
    if isinstance(first, Read) and all(
        isinstance(each, Read)
        and (each.name, each.type) == (first.name, first.type)
        and each.name in node.vars
        for node, each in meanings.items()
    ):
        return Read(first.type, form.span, (owner,), first.name)
    return Within(unify(*(each.type for each in meanings.values())), form.name.span, (owner,), meanings)


def _hides_parts(node: Node, name: str) -> bool:
    return (found := node.property(name)) is not None and not found.gives_way


def _read(found: Parameter, owner: Expr, form: tree.Member) -> Read:
    if not found.arg_type.types:
        raise Fault(f"`{found.name}` cannot be read", "name the nodes that it makes", span=form.name.span)
    kind = found.arg_type.types[0]
    if len(found.arg_type.types) == 1 and found.default is not None:
        return Read(kind, form.span, (owner,), found.name)
    return Read(kind, form.span, (owner,), found.name, partial(_holds, kind))


def _holds(kind: types.Type, value: object) -> bool:
    classes = (float, int, Fraction) if kind.is_quantity else _CLASSES.get(kind, object)
    return value is not None and isinstance(value, classes)


def property_of(owner: Expr, name: tree.Name, scope: Scope) -> Parameter:
    """A var of the node, or else a built-in property; every node that `owner` may give must have it alike."""
    found = {node: _property(node, name, scope) for node in possible_nodes(owner)}
    if not found:
        raise Fault(
            "it is not known before the film runs which node this is", "name the node itself", span=name.span
        )
    (first, ours), *others = found.items()
    for node, theirs in others:
        if (theirs.name, theirs.arg_type.types[:1]) != (ours.name, ours.arg_type.types[:1]):
            message = f"this may be `{first}` or `{node}`, and `{name.text}` is not the same thing in both"
            raise Fault(message, "use the nodes one at a time", span=name.span)
    # The strictest: what it takes, all of them take.
    return min(
        found.values(), key=lambda each: (not each.constant, not each.read_only, len(each.arg_type.types))
    )


def _property(node: Node, name: tree.Name, scope: Scope) -> Parameter:
    inside = scope.unit.inside.get(node)
    entry = inside.names.get(name.text) if inside else None
    var = entry.force() if isinstance(entry, Lazy) else None
    found = node.vars.get(var.name) if isinstance(var, Read) else None
    if found := found or node.kind.parameter.get(name.text):
        return found
    raise AlreadyReported if scope.unit.excuses(name.text) else _no_property(node, name, inside)


def _no_property(node: Node, name: tree.Name, inside: Scope | None) -> Fault:
    known = [
        *node.kind.parameter,
        *text_parts.divisions(node),
        *((*inside.names, *inside.below) if inside else ()),
    ]
    usual = f"docs/reference/builtins.md lists the properties of a `{node.kind.name}`"
    known += ["over"] * (name.text == "duration")
    if (
        name.text in PARENTS
        and node.kind.has_bones
        and not any(child.kind.is_bone for child in node.children)
    ):
        usual = FINDING_HINT
    if inside and name.text in inside.names:
        return Fault(
            f"`{name.text}` of `{node}` cannot be changed", "declare a `var` for what changes", span=name.span
        )
    if name.text == text_parts.PART_CALL and text_parts.divisions(node):
        usual = f'say which: `{node}.part("x")`'
    if node.kind is PART:
        usual = "it has the common properties, `fill`, `stroke`, `stroke_width`, `trim` and `content`"
    what = "part or property" if node.children else "property"
    return Fault(
        f"`{node}` has no {what} `{name.text}`", *suggest(name.text, known) or [usual], span=name.span
    )


def starts_with_own_name(form: tree.Expression, scope: Scope) -> bool:
    first = next((part for part in tree.walk(form) if isinstance(part, tree.Name)), None)
    return first is not None and (first.text in scope.unit.ready_made or scope.holder(first.text) is not None)
