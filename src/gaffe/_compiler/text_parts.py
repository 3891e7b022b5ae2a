"""Makes the letters, words and lines of a text into nodes, when an expression first names them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.source import Span
from gaffe._compiler import arguments, context, names
from gaffe._compiler.scope import Scope
from gaffe._compiler.unit import Unit
from gaffe._library.lettering.base import Lettering
from gaffe._library.lettering.parts import PART, Characters, TextPart, bind_part, bind_text
from gaffe._library.nodes.text import SPAN
from gaffe._model import arg_types
from gaffe._score import types
from gaffe._score.declarations import Parameter
from gaffe._score.expressions import Constant, Expr, Within
from gaffe._score.node_state import NodeState
from gaffe._score.protocols import Pose
from gaffe._score.score import NO_ROW, Node
from gaffe._syntax import tree

T = TypeVar("T")
PART_CALL = "part"
_WANTED = Parameter("tokens", arg_types.TEXT, constant=True)
_NODES = types.list_of(types.NODE)


class _AsDeclared:
    """Stands for a Pose while compiling. It knows a text and its spans; what is live takes its default."""

    def __init__(self, text: Node, unit: Unit) -> None:
        self._given: dict[Node, dict[str, Expr]] = {}
        self._made: dict[object, Any] = {}
        self.live: set[str] = set()
        for node in (text, *(child for child in text.children if child.kind is SPAN)):
            if node not in unit.text_arguments:
                raise Fault(f"the content of `{text}` depends on its own parts", "write it out")
            # Other arguments may name nodes that are not declared yet, so they wait for their turn.
            forms, scope = unit.text_arguments.pop(node)
            try:
                inputs = map(node.kind.parameter.__getitem__, cast(Any, node.kind.state).layout_inputs)
                checked = arguments.check_all(forms, inputs, scope)
            finally:
                unit.text_arguments[node] = forms, scope
            given = self._given[node] = _given_by_others(node) | checked.finish()
            self.live |= {name for name, value in given.items() if not isinstance(value, Constant)}
            if node.prepared is None:
                node.prepared = context.BuiltinContext(
                    unit, node.kind, node.span, given, checked.places, declared=node
                ).run()

    def read(self, node: Node, name: str) -> Any:
        if isinstance(given := self._given[node].get(name), Constant):
            return given.value
        derive = node.kind.derived.get(name)
        return derive(self.state(node)) if derive else node.kind.plain_defaults.get(name)

    def state(self, node: Node) -> NodeState[Any]:
        return node.kind.state(node, cast(Pose, self))

    def once(self, key: object, make: Callable[[], T]) -> T:
        return cast(T, self._made[key] if key in self._made else self._made.setdefault(key, make()))

    def warn(self, node: Node, fault: Fault) -> None:
        pass


def _given_by_others(node: Node) -> dict[str, Expr]:
    """As an arrow gives its label a content."""
    return {name: value for name, value in node.given.items() if name in ("content", "size")}


def divisions(node: Node) -> tuple[str, ...]:
    """The names of its lists of parts."""
    return node.kind.state.divisions if issubclass(node.kind.state, Lettering) else ()


def listed(node: Node, name: tree.Name, scope: Scope) -> Constant:
    """One of its `divisions`."""
    made = scope.unit.text_parts
    if (node, name.text) not in made:
        text = _declared(node, name, scope.unit)
        extents = text.division(name.text)
        labels = [f"{name.text}[{number}]" for number in range(len(extents))]
        made[node, name.text] = _add(text, labels, extents, name.span, scope.unit)
    return Constant(_NODES, name.span, made[node, name.text])


def part_of(owner: Expr, call: tree.Call, name: tree.Name, scope: Scope) -> Expr:
    """What `owner.part("...")` gives."""
    if owner.type != types.NODE:
        raise Fault(f"{owner.type} has no `part(...)`", "a `text`, `math` or `code` has", span=name.span)
    meanings = {node: _found(node, call, name, scope) for node in names.possible_nodes(owner)}
    return (
        meanings[owner.value]
        if isinstance(owner, Constant)
        else Within(types.NODE, name.span, (owner,), meanings)
    )


def _found(node: Node, call: tree.Call, name: tree.Name, scope: Scope) -> Constant:
    if not divisions(node):
        raise Fault(f"`{node}` has no `part(...)`", "a `text`, `math` or `code` has", span=name.span)
    forms, made = arguments.match(call, [_WANTED], scope)[0], scope.unit.text_parts
    wanted = cast(Constant, arguments.check_all(forms, [_WANTED], scope).finish()[_WANTED.name]).value
    if (node, label := f'part("{wanted}")') not in made:
        text = _declared(node, name, scope.unit)
        if (extent := text.find(wanted)) is None:
            near = suggest(wanted, (token.text for token in text.tokens()))
            hint = "write whole words, numbers, signs and commands, as they stand in it"
            raise Fault(f"`{wanted[:60]}` is not in `{node}`", *near or [hint], span=forms[_WANTED.name].span)
        if (node, extent) not in made:
            made[node, extent] = _add(text, [label], [extent], call.span, scope.unit)
        made[node, label] = made[node, extent]
    return Constant(types.NODE, call.span, made[node, label][0])


def _declared(node: Node, name: tree.Name, unit: Unit) -> Lettering[Any]:
    """The text as it is declared. What decides these parts must not change."""
    pose = _AsDeclared(node, unit)
    text = cast("Lettering[Any]", pose.state(node))
    wraps = name.text == "lines" and ("width" in pose.live or pose.read(node, "width") is not None)
    deciding = set(text.layout_inputs) if wraps else {"content"}

    def check() -> None:
        spans = (child for child in node.children if child.kind is SPAN)
        changing = pose.live.union(node.animated, *(span.animated for span in spans))
        if changes := sorted(changing & (deciding | ({"width"} if name.text == "lines" else set()))):
            message = f"the `{changes[0]}` of `{node}` changes, so it has no fixed `{name.text}`"
            hint = "declare another text for each, and `morph` or switch between them"
            raise Fault(message, hint, span=name.span)

    def check_last() -> None:
        with unit.report.catching(name.span):
            check()

    check()
    if not unit.is_compiled:
        unit.last_checks.append(check_last)
    return text


def _add(
    text: Lettering[Any], labels: Sequence[str], extents: Sequence[tuple[int, int]], span: Span, unit: Unit
) -> tuple[Node, ...]:
    """A part that is first named once the script is compiled can only be read: it is not in the film."""
    parts = []
    for name, extent in zip(labels, extents, strict=True):
        is_late = unit.is_compiled
        part = (
            Node(NO_ROW, name, PART, span, text.node)
            if is_late
            else unit.add_node(name, PART, span, text.node)
        )
        part.given[Characters.characters.name] = Constant(types.NOTHING, span, extent)
        bind_part(part)
        parts.append(part)
    if not unit.is_compiled:
        bind_text(text.node)
    known = {
        child: cast(Constant, child.given[Characters.characters.name]).value
        if child.kind is PART
        else state.extent()
        for child, state in ((state.node, state) for _, state in text.parts())
    }
    for part, around in _nested(known | dict(zip(parts, extents, strict=True))).items():
        if not (unit.is_compiled and part in known):
            part.given[TextPart.around.name] = Constant(_NODES, span, around)
    return tuple(parts)


def _nested(extents: dict[Node, tuple[int, int]]) -> dict[Node, tuple[Node, ...]]:
    """For each part, those that hold it. Among equals, a line is outside and a letter inside."""

    def order(part: Node) -> tuple[int, int, bool, bool]:
        return (
            extents[part][0],
            -extents[part][1],
            not part.name.startswith("lines["),
            part.name.startswith("letters["),
        )

    around, unfinished = {}, list[Node]()
    for part in sorted(extents, key=order):
        start, end = extents[part]
        unfinished = [each for each in unfinished if extents[each][1] > start]
        around[part] = tuple(each for each in unfinished if extents[each][1] >= end)
        unfinished.append(part)
    return around
