"""Compiles what happens in time: compounds, operations, actions and scenes."""

from __future__ import annotations

from collections.abc import Iterable

from gaffe._base.diagnostics import AlreadyReported, Fault, suggest
from gaffe._base.source import Span
from gaffe._compiler import actions, arguments, bodies, handlers, loops, names, nodes, steps
from gaffe._compiler.expressions import condition, expression
from gaffe._compiler.loop_sizes import check_loop_sizes
from gaffe._compiler.scope import BoundFunction, BoundRoutine, Scope
from gaffe._library import catalog
from gaffe._library.directing.casts import note_entrances
from gaffe._library.directing.stances import first_steps
from gaffe._library.nodes.scenes import SCENE
from gaffe._model import timing
from gaffe._model.bundles import import_hint, is_bundled, suggest_import
from gaffe._score.declarations import CompoundKind
from gaffe._score.expressions import Constant, Local
from gaffe._score.score import Compound, Let, Member, Node, RuntimeBranch, Scene, Step
from gaffe._syntax import tree


def pipe(block: tree.Block | None, scope: Scope, span: Span) -> Compound:
    return Compound(span, timing.PIPE, {}, tuple(members_of(block, scope)))


def members_of(block: tree.Block | None, scope: Scope) -> list[Member]:
    statements = block.statements if block else ()
    check_loop_sizes(statements, scope)
    for statement in statements:
        if isinstance(statement, tree.Routine):
            with scope.unit.report.catching(statement.span):
                scope.define(statement.name, BoundRoutine(statement, scope))
    return members((statement, scope) for statement in statements if not isinstance(statement, tree.Routine))


def members(statements: Iterable[tuple[tree.Statement, Scope]]) -> list[Member]:
    compiled: list[Member] = []
    for statement, scope in statements:
        if scope.unit.estimate and scope.unit.estimate.is_done:
            break
        scope.unit.statements += 1
        scope.unit.expect_statements(scope.unit.statements, statement.span)
        with scope.unit.report.catching(statement.span):
            compiled += _member(statement, scope)
    return compiled


def _member(statement: tree.Statement, scope: Scope) -> list[Member]:
    match statement:
        case tree.Command():
            return [_command(statement, scope)]
        case tree.Block():
            return [pipe(statement, scope.deeper(statement.span), statement.span)]
        case tree.ForEach():
            return _loop(statement, scope)
        case tree.Branch():
            return _branch(statement, scope)
        case tree.Definition(keyword="let"):
            return _let(statement, scope)
        case tree.Definition():
            scope.names.setdefault(statement.name.text, None)
        case tree.Handler():
            raise Fault(
                "a handler cannot stand among operations", "put it before `anime`, or in a scene or actor"
            )
        case tree.Setting() if names.starts_with_own_name(statement.target, scope):
            raise Fault(
                "`=` changes nothing in time", "write `set(ball, x: 10);`, or `set(v, 10);` for a var"
            )
    raise Fault("this belongs before `anime`", "move it up, out of the block")


def _loop(loop: tree.ForEach, scope: Scope) -> list[Member]:
    """After the loop, the name of a scene in it means the list of them all, as a node's does."""
    unit, first = scope.unit, len(scope.unit.nodes)
    compiled, errors = [], unit.report.errors
    for inner in loops.rounds(loop, scope):
        compiled += members_of(loop.body, inner)
        if unit.report.errors > errors and len(unit.nodes) == first:
            break  # Further rounds would only repeat the message, slowly.
    offered = unit.inside[unit.nodes[0]].below
    for name in {node.name for node in unit.nodes[first:] if node.kind is SCENE and node.name}:
        kept: list[Constant] = []
        rounds: dict[Span, list[Constant]] = {}
        for entry in offered[name]:
            if names.possible_nodes(entry)[0].row >= first:
                rounds.setdefault(entry.span, []).append(entry)
            else:
                kept.append(entry)
        offered[name] = kept + [nodes.listed(entries, span) for span, entries in rounds.items()]
    return compiled


def _let(definition: tree.Definition, scope: Scope) -> list[Member]:
    if definition.parameters is not None:
        scope.define(definition.name, BoundFunction(definition, scope))
        return []
    value = None
    with scope.unit.report.catching(definition.span):
        value = expression(definition.value, scope)
    if value is None or isinstance(value, Constant):
        scope.define(definition.name, value)
        return []
    local = Local(value.type, definition.span, (value,))
    scope.define(definition.name, local)
    return [Let(definition.span, local, value)] if scope.unit.timed else []


def _branch(branch: tree.Branch, scope: Scope) -> list[Member]:
    test = condition(branch.condition, scope)
    if isinstance(test, Constant) or not scope.unit.timed:
        holds = loops.constant(test, branch.condition, "in a counted script, a condition")
        return members_of(branch.then if holds else branch.otherwise, scope.inner())
    then, otherwise = (
        pipe(side, scope.inner(guards=scope.path.guards + 1), branch.span)
        for side in (branch.then, branch.otherwise)
    )
    return [RuntimeBranch(branch.span, test, then, otherwise)]


def _command(command: tree.Command, scope: Scope) -> Member:
    word = command.word
    if not command.name and (used := actions.use(command, scope)):
        return used
    if word == "anime":
        raise Fault("there can be only one `anime`", "take this one out, or give it a script of its own")
    if word == SCENE.name and not scope.routine(word):
        return _scene(command, scope)
    if command.name or word in catalog.NODE_KINDS:
        if command.name:
            scope.names.setdefault(command.name.text, None)
        if word in catalog.OPERATIONS or word in catalog.COMPOUNDS:
            raise Fault(f"`{word}` takes no name", f"write `{word}(...)`")
        if near := suggest(word, [SCENE.name]):
            raise Fault(f"`{word}` is not known", *near, span=command.call.callee.span)
        raise Fault(
            "a node cannot be declared among operations",
            "declare it, with a name, before `anime` or in a `scene`",
        )
    if kind := catalog.COMPOUNDS.get(word):
        return _compound(command, kind, scope)
    known = catalog.OPERATIONS_OF_BUNDLES if is_bundled(command.span.source) else catalog.OPERATIONS
    if operation := known.get(word):
        if operation.bundle and operation.bundle not in scope.unit.bundles:
            raise Fault(
                f"`{word}` is not imported", import_hint(operation.bundle), span=command.call.callee.span
            )
        if operation.waits_in:
            return bodies.wait(command, operation, scope)
        if operation.takes_members and command.body:
            return bodies.with_members(command, operation, scope)
        return steps.use(command, operation, scope)
    members_of(command.body, scope.deeper(command.span))
    if scope.unit.excuses(word):
        raise AlreadyReported
    for holder in catalog.OPERATIONS.values():
        if holder.entry and holder.entry.name == word:
            hint = f"put it there: `{holder.name}(node) {{ {word}(...); }}`; to wait, use `nop`"
            raise Fault(f"`{word}` stands only in `{holder.name}`", hint, span=command.call.callee.span)
    near = suggest(word, [*catalog.COMPOUNDS, *catalog.OPERATIONS, *scope.routines("action")])
    hints = (
        suggest_import(word)
        or near
        or ("docs/reference/builtins.md lists the operations; `action` defines your own",)
    )
    raise Fault(f"there is no operation or compound `{word}`", *hints, span=command.call.callee.span)


def _compound(command: tree.Command, kind: CompoundKind, scope: Scope) -> Compound:
    named = {given.name.text for given in command.call.arguments if given.name}
    inner = scope.deeper(
        command.span,
        repeats=scope.path.repeats or bool(named & {"times", "while"}),
        guards=scope.path.guards + ("while" in named),
        scenes_fit=scope.path.scenes_fit and not kind.returns,
    )
    inside = tuple(members_of(command.body, inner))
    if command.body is None:
        raise Fault(
            f"`{kind.name}` needs a block", f"put its members in braces: `{command.span.text} {{ ... }}`"
        )
    steps.refuse_timed_options(command, kind, scope)
    if {"times", "while"} <= named:
        raise Fault("`times` and `while` both say how often it runs", "keep one of them")
    forms = arguments.match(command.call, kind.parameters, scope)[0]
    if kind.races and (size := forms.get(timing.SIZE.name)):
        hint = f"take the size out; for a limit, add the member `nop({size.span.text});`"
        raise Fault("a `race` takes no size: it ends with its first member to end", hint, span=size.span)
    # What belongs to one pass is drawn anew for each.
    once = arguments.check_all(
        {name: forms.pop(name) for name in ("times", "delay", "mix") if name in forms}, kind.parameters, scope
    )
    each = arguments.check_all(forms, kind.parameters, scope.inner(repeats=inner.path.repeats))
    return Compound(command.span, kind, once.finish() | each.finish(), inside)


def _scene(command: tree.Command, scope: Scope) -> Scene:
    if not scope.path.scenes_fit:
        raise Fault(
            "a scene cannot stand in a scene, an action, an actor, a state, a `cycle` or a `loop`",
            "put it directly in `anime`",
        )
    if command.body is None:
        raise Fault("`scene` needs a block", "put its nodes and members in braces")
    declarer = nodes.Declarer()
    node, statements = declarer.scene(command, scope)
    finish(declarer)
    body = Compound(command.span, timing.PIPE, {}, (*first_steps(node), *members(statements)))
    scope.unit.last_checks.append(lambda: note_entrances(node, body))
    return Scene(command.span, node, body)


def finish(declarer: nodes.Declarer) -> None:
    """Compiles the arguments of the declared nodes, then their members and handlers."""
    declarer.compile_arguments()
    for node, statements in declarer.running:
        _run_in(node, statements)
    for node, command, scope in declarer.states:
        with scope.unit.report.inside(*node.calls()), scope.unit.report.catching(command.span):
            seed_path, guards = (*scope.path.seed_path, command.call), scope.path.guards + 1
            inner = scope.deeper(
                command.span, seed_path=seed_path, repeats=True, guards=guards, scenes_fit=False
            )
            node.body = pipe(command.body, inner, command.span)
    for handler, scope in declarer.handlers:
        with scope.unit.report.catching(handler.span):
            handlers.add_handler(handler, scope)


def _run_in(node: Node, statements: list[tuple[tree.Statement, Scope]]) -> None:
    report = statements[0][1].unit.report
    with report.inside(*node.calls()):
        node.running = members(statements)
        for member in node.running:
            if isinstance(member, Step) and member.operation in timing.WAITS:
                message = "nothing waits for this: an actor's members all start together"
                report.warn(member.span, message, "put it and what follows in a `pipe() { ... }`")
