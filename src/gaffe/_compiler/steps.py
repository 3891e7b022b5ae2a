"""Compiles one use of an operation."""

from __future__ import annotations

from dataclasses import replace

from gaffe._base.diagnostics import AlreadyReported, Fault
from gaffe._compiler import advice, arguments, loops, names, templates
from gaffe._compiler.arguments import Checked
from gaffe._compiler.context import BuiltinContext
from gaffe._compiler.expressions import expression
from gaffe._compiler.scope import Scope
from gaffe._model import arg_types, timing
from gaffe._score import types
from gaffe._score.declarations import Builtin, DurationRule, Operation, Parameter
from gaffe._score.expressions import Constant, Expr, Local, Read
from gaffe._score.score import Body, Compound, Dispatch, Invoke, Node, Step
from gaffe._syntax import tree

_Named = list[tuple[tree.Name, tree.Expression]]


def use(command: tree.Command, operation: Operation, scope: Scope) -> Step | Dispatch | Compound:
    """`delay:` and `mix:` are taken out first, unless the operation or its node has its own of that name."""
    forms = {
        given.name.text: given.value
        for given in reversed(command.call.arguments)
        if given.name and scope.unit.timed and _is_universal(given.name.text, command, operation, scope)
    }
    if not forms:
        return _use(command, operation, scope)
    arguments.match(command.call, (*operation.parameters, *timing.UNIVERSAL), scope, takes_more=True)
    options = arguments.check_all(forms, timing.UNIVERSAL, scope)
    rest = tuple(each for each in command.call.arguments if not (each.name and each.name.text in forms))
    used = _use(replace(command, call=replace(command.call, arguments=rest)), operation, scope)
    if isinstance(used, Step):
        return replace(used, options=options.finish())
    return Compound(command.span, timing.PIPE, options.finish(), (used,))


def _is_universal(word: str, command: tree.Command, operation: Operation, scope: Scope) -> bool:
    if all(word != each.name for each in timing.UNIVERSAL) or word in operation.parameter:
        return False
    if not operation.sets_properties:
        return True
    target = arguments.match(command.call, operation.parameters, scope, takes_more=True)[0]["target"]
    return not any(node.property(word) for node in names.possible_nodes(expression(target, scope)))


def _use(command: tree.Command, operation: Operation, scope: Scope) -> Step | Dispatch:
    """What is prepared for one node, as `flipbook` is, is compiled for each node that it may get."""
    subjects = [each for each in operation.parameters if each.constant and each.arg_type is arg_types.NODE]
    if subjects:
        form = arguments.match(command.call, operation.parameters, scope)[0][subjects[0].name]
        owner = expression(form, scope)
        if owner.type == types.NODE and not isinstance(owner, Constant) and names.possible_nodes(owner):
            invokes = {
                node: _for_node(node, form, command, operation, scope) for node in names.possible_nodes(owner)
            }
            return Dispatch(command.span, owner, invokes)
    return step(command, operation, scope)


def _for_node(
    node: Node, form: tree.Expression, command: tree.Command, operation: Operation, scope: Scope
) -> Invoke:
    """The step runs in the node's surroundings, so its live arguments are read outside and handed in."""
    inner, stand_in = scope.inner(), tree.Name(form.span, "#node")
    inner.define(stand_in, Constant(types.NODE, form.span, node))
    given = tuple(
        replace(each, value=stand_in) if each.value is form else each for each in command.call.arguments
    )
    made = step(replace(command, call=replace(command.call, arguments=given)), operation, inner)
    live = {
        name: Local(value.type, value.span, (value,))
        for name, value in made.arguments.items()
        if not isinstance(value, Constant)
    }
    pipe = Compound(command.span, timing.PIPE, {}, (replace(made, arguments={**made.arguments, **live}),))
    return Invoke(
        command.span,
        Body(operation.name, pipe),
        {local: made.arguments[name] for name, local in live.items()},
    )


def step(command: tree.Command, operation: Operation, scope: Scope, subject: Expr | None = None) -> Step:
    """`subject` is the node or var whose properties are set; an entry of a block gets it from its head."""
    forms, more = arguments.match(command.call, operation.parameters, scope, operation.sets_properties)
    refuse_timed_options(command, operation, scope)
    value = forms.pop("value", None) if operation.sets_properties else None
    target = None
    if operation.sets_properties and subject is None:
        subject = expression(target := forms.pop("target"), scope)
        more += _options_that_are_properties(forms, more, subject, operation)
    spawned = {each.name: forms.pop(each.name) for each in operation.parameters if each.declares}
    given, properties = arguments.check_all(forms, operation.parameters, scope), Checked()
    for word, form in spawned.items():
        given.values[word] = templates.template(form, scope)
    if subject is not None:
        is_var = isinstance(subject, Read)
        node = subject.operands[0] if isinstance(subject, Read) else subject
        if target is not None:
            given.add(operation.parameter["target"], target, scope, node)
            given.finish()
        tweens = operation.duration_rule is DurationRule.GIVEN_OR_SHARED or (
            "over" in forms and operation.entry is None
        )
        if value is not None or (is_var and more):
            properties.add(
                _changeable(_var(subject, value, more, command), tweens, command.call),
                value or more[0][1],
                scope,
            )
        for name, form in more:
            if advice.for_unknown(operation.name, name.text, form, []) and not any(
                each.property(name.text) for each in names.possible_nodes(node)
            ):
                raise arguments.unknown(operation.name, name, form, [])
            properties.add(_changeable(names.property_of(node, name, scope), tweens, name), form, scope)
            for each in names.possible_nodes(node):
                each.animated.add(name.text)
    entries = _entries(command, operation, scope, subject)
    checked = given.finish(), properties.finish()
    if "over" in forms and "speed" in forms:
        raise Fault("`over` and `speed` both give it a length", "keep one of them", span=forms["speed"].span)
    prepared = BuiltinContext(
        scope.unit, operation, command.span, checked[0], given.places, checked[1], entries
    ).run()
    return Step(command.span, operation, *checked, entries, prepared)


def _options_that_are_properties(
    forms: dict[str, tree.Expression], more: _Named, subject: Expr, operation: Operation
) -> _Named:
    """Takes them out of `forms`. So `speed:` is an emitter's own, unless it is also sent somewhere."""
    nodes, travels = names.possible_nodes(subject), any(name.text in ("x", "y", "at") for name, _ in more)
    words = [
        word for word in forms if operation.parameter[word].named and word not in (operation.over, "ease")
    ]
    own = [word for word in words if nodes and all(node.property(word) for node in nodes)]
    return [
        (tree.Name(forms[word].span, word), forms.pop(word)) for word in own if word != "speed" or not travels
    ]


def refuse_timed_options(command: tree.Command, builtin: Builtin, scope: Scope) -> None:
    for given in () if scope.unit.timed else command.call.arguments:
        if given.name and (option := builtin.parameter.get(given.name.text)) and option.named:
            raise Fault(f"a counted script has no `{option.name}:`", advice.MAKE_IT_TIMED, span=given.span)


def _var(subject: Expr, value: tree.Expression | None, more: _Named, command: tree.Command) -> Parameter:
    nodes = names.possible_nodes(subject.operands[0]) if isinstance(subject, Read) else []
    found = nodes[0].property(subject.name) if nodes and isinstance(subject, Read) else None
    if found is None:
        raise Fault("this value names no property", "name it, as in `x: 100`", span=(value or command).span)
    if more:
        raise Fault("a var has no properties", "give its value by position: `to(v, 1)`", span=more[0][0].span)
    return found


def _changeable(parameter: Parameter, tweens: bool, place: tree.Form) -> Parameter:
    if parameter.constant:
        hint = (
            "list several pictures, and change `cel`"
            if parameter.name == "picture"
            else "give it where it is declared"
        )
        raise Fault(f"`{parameter.name}` cannot change while the film runs", hint, span=place.span)
    if tweens and not parameter.arg_type.inbetweens and not parameter.read_only:
        raise Fault(
            f"`{parameter.name}` has no in-betweens", "change it at once, with `set`", span=place.span
        )
    return parameter


def _entries(
    command: tree.Command, operation: Operation, scope: Scope, subject: Expr | None
) -> tuple[Step, ...]:
    if command.body is None:
        return ()
    if operation.entry is None:
        hint = "end it with `;`, and group operations with a compound such as `pipe`"
        raise Fault(f"`{operation.name}` takes no block", hint, span=command.body.span)
    entries, errors = [], scope.unit.report.errors
    for statement, inner in loops.unrolled(command.body, scope.inner()):
        with scope.unit.report.catching(statement.span):
            if (
                not isinstance(statement, tree.Command)
                or statement.name
                or statement.word != operation.entry.name
            ):
                raise Fault(
                    f"only `{operation.entry.name}(...)` stands in `{operation.name}`", "move this out"
                )
            entries.append(step(statement, operation.entry, inner, subject))
    if scope.unit.report.errors > errors:
        raise AlreadyReported
    return tuple(entries)
