"""Declares nodes and definitions. All names are declared before any argument is compiled."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial

from gaffe._base.diagnostics import AlreadyReported, Fault, suggest
from gaffe._base.source import Span
from gaffe._compiler import actions, arguments, definitions, loops
from gaffe._compiler.context import BuiltinContext
from gaffe._compiler.loop_sizes import check_loop_sizes
from gaffe._compiler.scope import BoundRoutine, Lazy, Scope
from gaffe._compiler.size_estimate import SizeEstimate
from gaffe._library import catalog
from gaffe._library.lettering.parts import Lettered
from gaffe._library.nodes.scenes import GROUP, SCENE
from gaffe._model.anchors import bind_anchor
from gaffe._model.bundles import suggest_import
from gaffe._model.operators import unify
from gaffe._score import types
from gaffe._score.declarations import LoadedChild, NodeKind
from gaffe._score.expressions import Constant
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node
from gaffe._syntax import tree

Statements = list[tuple[tree.Statement, Scope]]


def declares(statement: tree.Statement) -> bool:
    """Whether it is a node, a var or a handler, or a `for` or `if` that holds one."""
    match statement:
        case tree.Command():
            return statement.name is not None and statement.word not in ("anime", SCENE.name)
        case tree.Handler():
            return True
        case tree.Definition():
            return statement.keyword == "var"
        case tree.ForEach():
            return any(map(declares, statement.body.statements))
        case tree.Branch():
            sides = (statement.then, statement.otherwise)
            return any(declares(inner) for side in sides if side for inner in side.statements)
    return False


@dataclass
class Declarer:
    """`running` is each actor instance with the members that start with it."""

    running: list[tuple[Node, Statements]] = field(default_factory=list)
    handlers: list[tuple[tree.Handler, Scope]] = field(default_factory=list)
    states: list[tuple[Node, tree.Command, Scope]] = field(default_factory=list)
    _pending: list[tuple[Node, dict[str, tree.Expression], Scope]] = field(default_factory=list)
    # By declaring node, name and kind: a guessed child, or None for an empty place, and the scope around.
    _guesses: dict[tuple[Node, str, NodeKind], tuple[Node | None, Scope]] = field(default_factory=dict)
    _defined: list[tuple[Node, Lazy]] = field(default_factory=list)

    def define(self, statements: list[tree.Statement], scope: Scope) -> list[tree.Statement]:
        """Takes in the definitions, and gives back the rest."""
        self._defined += [(scope.owner, lazy) for lazy in definitions.define_all(statements, scope)]
        return [each for each in statements if not isinstance(each, definitions.Defining)]

    def declare(self, statements: list[tree.Statement], scope: Scope) -> Statements:
        """Declares the nodes, and gives back what is left, which can only be members."""
        left: Statements = []
        check_loop_sizes(statements, scope)
        for statement in statements:
            with scope.unit.report.catching(statement.span):
                if not (declares(statement) or loops.only_makes_lists(statement)):
                    left.append((statement, scope))
                elif isinstance(statement, tree.Command):
                    self.node(statement, scope)
                elif isinstance(statement, tree.Handler):
                    self.handlers.append((statement, scope))
                elif isinstance(statement, tree.ForEach):
                    left += self._loop(statement, scope)
                elif isinstance(statement, tree.Branch):
                    left += self._block(loops.chosen(statement, scope), scope)
        return left

    def scene(self, command: tree.Command, scope: Scope) -> tuple[Node, Statements]:
        unit, name = scope.unit, command.name
        node = unit.add_node(name.text if name else "", SCENE, command.span, unit.nodes[0])
        if name is not None:
            scope.define(name, Constant(types.NODE, name.span, node))
            unit.inside[unit.nodes[0]].below.setdefault(name.text, []).append(
                Constant(types.NODE, name.span, node)
            )
        inside = unit.inside[node] = replace(
            scope.deeper(command.span, scenes_fit=False, repeats=False), owner=node, clock=node
        )
        self._pending.append((node, arguments.match(command.call, SCENE.parameters, scope)[0], inside))
        statements = list(command.body.statements if command.body else ())
        # A `let` below the last node is a member, and is read on arrival.
        last = max((number for number, each in enumerate(statements) if declares(each)), default=-1)
        late = [each for each in statements[last + 1 :] if not isinstance(each, tree.Routine)]
        early = self.define([each for each in statements if each not in late], inside)
        members = self.declare(early + late, inside)
        # So that `road.camera` can be written; a user's own `camera` still hides it.
        if not inside.holder("camera"):
            inside.names["camera"] = Constant(types.NODE, command.span, unit.ready_made["camera"])
        return node, members

    def compile_arguments(self) -> None:
        for _, _, scope in self._pending[:1]:
            if scope.unit.estimate is not None and scope.unit.estimate.is_running:
                scope.unit.estimate.is_done = True
                self.running, self.handlers, self.states = [], [], []
                return
        for owner, lazy in self._defined:
            report = lazy.unit.report
            with report.inside(*owner.calls()), report.catching(lazy.span):
                lazy.force()
        sound = []
        for node, forms, scope in self._pending:
            unit = scope.unit
            with unit.report.inside(*node.calls()[bool(node.actor) :]), unit.report.catching(node.span):
                checked = arguments.check_all(forms, [node.kind.parameter[name] for name in forms], scope)
                node.given.update(checked.finish())
                bind_anchor(node)
                sound.append(
                    BuiltinContext(unit, node.kind, node.span, node.given, checked.places, declared=node)
                )
        # A kind may look at its children, so one with a faulty child is left alone.
        fine = {preparing.node for preparing in sound}
        spoilt = {above for node, _, _ in self._pending if node not in fine for above in node.lineage()}
        for preparing in sound:
            node, report = preparing.node, preparing.unit.report
            if node.kind.prepare and (node not in spoilt or node.kind is SCENE):
                with report.inside(*node.calls()), report.catching(node.span):
                    node.prepared = preparing.run()

    def _block(self, block: tree.Block | None, scope: Scope) -> Statements:
        return self.declare(self.define(list(block.statements), scope), scope) if block else []

    def _loop(self, loop: tree.ForEach, scope: Scope) -> Statements:
        left: Statements = []
        lists: dict[str, list[Constant]] = {}
        rounds = []
        for inner in loops.declaring_rounds(loop, scope):
            inner.host = scope
            rounds.append(inner)
            left += self._block(loop.body, inner)
            for name, entry in inner.names.items():
                if isinstance(entry, Constant) and name != loop.name.text:
                    lists.setdefault(name, []).append(entry)
        for name, entries in lists.items():
            _publish(tree.Name(entries[0].span, name), listed(entries, loop.span), scope)
        loops.offer_lists(rounds, scope)
        return left

    def node(
        self, command: tree.Command, scope: Scope, named: bool = True, as_kind: NodeKind = GROUP
    ) -> Node:
        """Without `named`, no expression can name it. `as_kind` is the kind of an actor's instance."""
        name = command.name or tree.Name(command.span, "")
        try:
            kind, actor = _kind(command, scope, as_kind)
            parameters = actions.parameters_of(actor) if actor else []
            own = {each.name for each in parameters}
            parameters += [each for each in kind.parameters if each.name not in own]
            forms = arguments.match(command.call, parameters, scope)[0]
        except (Fault, AlreadyReported):
            scope.unit.unread.update(form.text for form in tree.walk(command) if isinstance(form, tree.Name))
            raise
        guessed, home = self._take_guess(name.text + scope.subscript, kind, scope)
        node = guessed or scope.unit.add_node(name.text + scope.subscript, kind, command.span, home.owner)
        node.span = command.span
        if named and not guessed:
            _publish(name, Constant(types.NODE, name.span, node), home)
        self._declare_in_place(node, forms, scope)
        self._pending.append((node, {word: form for word, form in forms.items() if word not in own}, scope))
        if issubclass(kind.state, Lettered):
            scope.unit.text_arguments[node] = forms, scope
        inside = self._instance(node, command, actor, forms, scope) if actor else scope.unit.inside.get(node)
        if kind.load_children is not None:
            scope.unit.unloaded.add(node)
            inside = self._load_children(node, kind.load_children, forms, scope)
            scope.unit.unloaded.remove(node)
        if kind.is_state:
            if command.body is None:
                raise Fault(
                    f"`{kind.name}` needs a block",
                    f"put its members in braces: `{kind.name} name() {{ ... }}`",
                )
            self.states.append((node, command, scope))
        elif command.body is not None:
            around = replace(
                scope.deeper(command.span, seed_path=(*scope.path.seed_path, command.call)),
                owner=node,
                host=scope,
            )
            if inside is not None:
                around.host, around.parent = inside, around.parent if actor else inside
            refuse_members(
                self._block(command.body, around), "put it in `anime`, or make this node an `actor`"
            )
            if inside is not None:
                inside.names |= {
                    word: entry for word, entry in around.names.items() if word not in inside.names
                }
            inside = inside or around
        if inside is not None:
            scope.unit.inside[node] = inside
        return node

    def _take_guess(self, name: str, kind: NodeKind, scope: Scope) -> tuple[Node | None, Scope]:
        """The guessed node that a declaration replaces, without its values; and the scope that names it."""
        for above in scope.owner.lineage() if self._guesses else ():
            if guess := self._guesses.pop((above, name, kind), None):
                if (node := guess[0]) is None:
                    return guess if above is scope.owner else (None, scope)
                node.given.clear()
                self._pending = [each for each in self._pending if each[0] is not node]
                return guess
        return None, scope

    def _declare_in_place(self, node: Node, forms: dict[str, tree.Expression], scope: Scope) -> None:
        """Takes the nodes that are written as arguments out of `forms`, and makes them children."""
        if node.kind.members is not None:
            self._members(node, node.kind.members, forms.pop(node.kind.parameters[0].name), forms, scope)
        for word in [each.name for each in node.kind.parameters if each.declares]:
            if (
                isinstance(form := forms.get(word), tree.Call)
                and form.callee.span.text not in catalog.FUNCTIONS
            ):
                inner = replace(scope.deeper(form.span), owner=node)
                child = self.node(
                    tree.Command(form.span, form, tree.Name(form.span, word), None), inner, False
                )
                child.given["visible"] = Constant(types.TRUTH, form.span, False)
                node.given[word] = Constant(types.NODE, forms.pop(word).span, child)

    def _members(
        self,
        node: Node,
        kind: NodeKind,
        form: tree.Expression,
        forms: dict[str, tree.Expression],
        scope: Scope,
    ) -> None:
        if not isinstance(form, tree.Call):
            raise Fault(
                "this makes no node", "write an actor with its arguments, as in `fish()`", span=form.span
            )
        wanted = node.kind.parameter["count"]
        given = arguments.check_all(forms, [wanted], scope).finish().get("count")
        count = int(given.value if isinstance(given, Constant) else wanted.default)
        scope.unit.expect_nodes(count * scope.path.copies, node.span)
        for number in range(count):
            inner = replace(
                scope.deeper(form.span, seed_path=(*scope.path.seed_path, form, number)), owner=node
            )
            command = tree.Command(form.span, form, tree.Name(form.span, f"[{number}]"), None)
            if not scope.routine(command.word):
                inner.owner = scope.unit.add_node(f"[{number}]", kind, form.span, node)
                command = replace(command, name=tree.Name(form.span, command.word))
            self.node(command, inner, False, kind)

    def _load_children(
        self,
        node: Node,
        read: Callable[[CompileContext], Iterable[LoadedChild]],
        forms: dict[str, tree.Expression],
        scope: Scope,
    ) -> Scope:
        unit = scope.unit
        checked = arguments.check_all(forms, [each for each in node.kind.parameters if each.constant], scope)
        # Only now, or an unknown name among those arguments would excuse itself.
        with unit.gathering_names():
            preparing = BuiltinContext(
                unit, node.kind, node.span, checked.finish(), checked.places, declared=node
            )
            insides: dict[str | None, Scope] = {None: replace(scope.inner(), owner=node, host=scope)}
            for name, kind, values, parent, is_guess in read(preparing):
                around = insides[parent]
                child = None if values is None else unit.add_node(name, kind, node.span, around.owner)
                if is_guess:
                    self._guesses[node, name, kind] = child, around
                if child is None or values is None:
                    continue
                child.given.update(
                    {word: Constant(types.NOTHING, node.span, value) for word, value in values.items()}
                )
                _publish(tree.Name(node.span, name), Constant(types.NODE, node.span, child), around)
                insides[name] = unit.inside[child] = replace(around.inner(), owner=child, host=around)
                self._pending.append((child, {}, around))
                if issubclass(kind.state, Lettered):
                    unit.text_arguments[child] = {}, around
        return insides[None]

    def _instance(
        self,
        node: Node,
        command: tree.Command,
        actor: BoundRoutine,
        forms: dict[str, tree.Expression],
        scope: Scope,
    ) -> Scope:
        node.actor = command.word
        path = scope.deeper(
            command.span, seed_path=(*scope.path.seed_path, command.call), scenes_fit=False
        ).path
        scope.unit.instances.setdefault(node.actor, []).append(node)
        inside = Scope(scope.unit, actor.scope, node, scope.clock, path, host=scope)
        inside.names["self"] = Constant(types.NODE, command.span, node)
        with scope.unit.report.inside((node.actor, command.span)):
            for each in actor.form.parameters:
                form = forms.get(each.name.text)
                make = partial(
                    definitions.live_value, each.name, form or each.default, scope if form else inside, node
                )
                inside.define(each.name, lazy := Lazy(scope.unit, each.name.text, (form or each).span, make))
                self._defined.append((scope.owner, lazy))
            unit, is_recursion = scope.unit, any(each.actor == node.actor for each in scope.owner.lineage())
            if unit.estimate is not None and unit.estimate.takes_up(unit.declared, path.depth, is_recursion):
                self._count(unit.estimate, actor, inside)
            elif running := self._block(actor.form.body, inside):
                self.running.append((node, running))
        return inside

    def _count(self, estimate: SizeEstimate, actor: BoundRoutine, inside: Scope) -> None:
        unit, before = inside.unit, inside.unit.declared
        given = (inside.names[each.name.text] for each in actor.form.parameters)
        key = (
            actor.form,
            *(getattr(lazy.force(), "value", None) for lazy in given if isinstance(lazy, Lazy)),
        )
        if key not in estimate.sizes:
            self._block(actor.form.body, inside)
            estimate.sizes[key] = unit.declared - before
        unit.declared = before + estimate.sizes[key]
        unit.expect_nodes(unit.declared, actor.form.span)


def listed(entries: list[Constant], span: Span) -> Constant:
    """What the rounds of a loop gave one name, as a list."""
    kind = unify(*(entry.type for entry in entries))
    return Constant(types.list_of(kind), span, tuple(entry.value for entry in entries))


def refuse_members(left: Statements, hint: str) -> None:
    for statement, scope in left:
        scope.unit.report.error(statement.span, "only nodes and definitions stand here", hint)


def _kind(command: tree.Command, scope: Scope, of_actors: NodeKind) -> tuple[NodeKind, BoundRoutine | None]:
    routine = scope.routine(command.word)
    if routine and routine.form.keyword == "actor":
        return of_actors, routine
    if kind := catalog.NODE_KINDS.get(command.word):
        return kind, None
    if scope.unit.excuses(command.word):
        raise AlreadyReported
    near = suggest(command.word, [*catalog.NODE_KINDS, *scope.routines("actor"), "action", "actor", "anime"])
    hints = (
        suggest_import(command.word)
        or near
        or ("docs/reference/builtins.md lists the kinds; `actor` defines your own",)
    )
    raise Fault(f"there is no kind of node `{command.word}`", *hints, span=command.call.callee.span)


def _publish(name: tree.Name, value: Constant, scope: Scope) -> None:
    """Defines a node's name, and offers it as a short name in the scopes around."""
    scope.define(name, value)
    host = scope.host
    while host is not None:
        host.below.setdefault(name.text, []).append(value)
        host = host.host
