"""Matches the arguments of a call with parameters, and checks each against its sort."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from gaffe._base.diagnostics import AlreadyReported, Fault, listing, placed_at, suggest
from gaffe._base.source import Span
from gaffe._compiler import advice, expressions, names
from gaffe._compiler.folding import apply
from gaffe._compiler.scope import BoundRoutine, Scope
from gaffe._model import arg_types, operators, timing
from gaffe._score import types
from gaffe._score.declarations import REQUIRED, Function, Parameter
from gaffe._score.expressions import Apply, Constant, Expr, Primitive, call_at
from gaffe._score.score import NO_ROW
from gaffe._syntax import tree


@dataclass
class Checked:
    """Arguments by name, with where each was written."""

    values: dict[str, Expr] = field(default_factory=dict)
    places: dict[str, Span] = field(default_factory=dict)
    sound: bool = True

    def add(
        self, parameter: Parameter, form: tree.Expression, scope: Scope, value: Expr | None = None
    ) -> None:
        """A fault is reported here and noted, so that the other arguments are still checked."""
        sound, self.sound = self.sound, False
        with scope.unit.report.catching(form.span):
            if parameter.read_only:
                is_active = parameter.name == timing.ACTIVE
                hint = "`go` to the state" if is_active else "change `x`, `y` or `angle` instead"
                raise Fault(f"`{parameter.name}` can only be read", hint)
            value = coerce(value, form, parameter, scope) if value else argument(form, parameter, scope)
            halves = (
                [expressions.half(value, second, form.span) for second in (False, True)]
                if parameter.halves
                else []
            )
            for name, part in zip(parameter.halves or [parameter.name], halves or [value], strict=True):
                if name in self.values:
                    raise Fault(f"`{name}` is given twice", "`at` is `x` and `y` together; keep one")
                self.values[name], self.places[name] = part, form.span
            self.sound = sound

    def finish(self) -> dict[str, Expr]:
        if not self.sound:
            raise AlreadyReported
        return self.values


def match(
    call: tree.Call, parameters: Sequence[Parameter], scope: Scope, takes_more: bool = False
) -> tuple[dict[str, tree.Expression], list[tuple[tree.Name, tree.Expression]]]:
    """The forms by parameter, and, with `takes_more`, the named arguments that fit none."""
    word, positional = call.callee.span.text, [each.name for each in parameters if not each.named]
    known = [each.name for each in parameters]
    forms: dict[str, tree.Expression] = {}
    more: list[tuple[tree.Name, tree.Expression]] = []
    for number, given in enumerate(call.arguments):
        if given.name is None:
            before = call.arguments[number - 1] if number else None
            if before and before.name:
                hints = advice.for_unnamed(given, before, known) or ["put it first"]
                raise Fault("an argument without a name follows a named one", *hints, span=given.span)
            if number >= len(positional):
                count = sum(not each.name for each in call.arguments)
                message = f"`{word}` takes {_count(len(positional))} by position, but is given {count}"
                hints = advice.for_unnamed(given, before, known) or [_usage(word, parameters, scope)]
                raise Fault(message, *hints, span=given.span)
            forms[positional[number]] = given.value
        elif given.name.text in forms:
            raise Fault(f"`{given.name.text}` is given twice", "keep one", span=given.name.span)
        elif given.name.text in known:
            forms[given.name.text] = given.value
        elif takes_more:
            more.append((given.name, given.value))
        else:
            scope.unit.report.add(unknown(word, given.name, given.value, known).diagnostic(given.name.span))
    if missing := [each.name for each in parameters if each.default is REQUIRED and each.name not in forms]:
        hint = _for_node_as_region(forms, parameters, scope) or _usage(word, parameters, scope)
        raise Fault(f"`{word}` lacks {listing(missing, 'and')}", hint, span=call.span)
    return forms, more


def _for_node_as_region(
    forms: dict[str, tree.Expression], parameters: Sequence[Parameter], scope: Scope
) -> str:
    """Whoever writes `fade(ball, over: 1s)` wants another operation, not another argument."""
    form = forms.get(parameters[0].name)
    if parameters[0].arg_type is not arg_types.REGION or form is None:
        return ""
    with suppress(Fault):
        if (value := expressions.expression(form, scope)).type == types.NODE:
            return advice.for_wrong_type(arg_types.REGION, value, form)
    return ""


def check_all(forms: dict[str, tree.Expression], parameters: Iterable[Parameter], scope: Scope) -> Checked:
    checked = Checked()
    for parameter in parameters:
        if parameter.name in forms:
            checked.add(parameter, forms[parameter.name], scope)
    return checked


def for_function(function: Function, call: tree.Call, scope: Scope) -> list[Expr]:
    parameters = list(function.parameters)
    if function.variadic:
        parameters += [
            Parameter(f"{n}", parameters[-1].arg_type) for n in range(len(parameters), len(call.arguments))
        ]
    given = check_all(match(call, parameters, scope)[0], parameters, scope).finish()
    given = {name: names.as_list(value) for name, value in given.items()}
    if function.variadic:
        return list(given.values())
    return [given.get(each.name) or Constant(types.NOTHING, call.span, each.default) for each in parameters]


def argument(form: tree.Expression, parameter: Parameter, scope: Scope) -> Expr:
    arg_type = parameter.arg_type
    if arg_type.item and isinstance(form, tree.Operator) and form.symbol == "[,]":
        items = [argument(each, replace(parameter, arg_type=arg_type.item), scope) for each in form.operands]
        return apply(arg_type.types[0], form.span, operators.LIST, items)
    if isinstance(form, tree.Name):
        holder = scope.holder(form.text)
        entry = holder and holder.entry(form.text)
        if (
            types.ACTOR in arg_type.types
            and isinstance(entry, BoundRoutine)
            and entry.form.keyword == "actor"
        ):
            return Constant(types.ACTOR, form.span, form.text)
        if form.text in arg_type.words and not (
            holder
            and not arg_type.words_come_first
            and arg_type.takes(expressions.expression(form, scope).type)
        ):
            return Constant(types.STRING, form.span, form.text)
        if arg_type.words and not holder and (near := suggest(form.text, arg_type.words)):
            raise Fault(f"`{parameter.name}` takes {arg_type.description}", *near)
        if not holder and form.text == timing.FOREVER:
            raise Fault(f"`{parameter.name}` cannot be `forever`", "give a compound `times: forever`")
        if (
            not holder
            and types.REGION in arg_type.types
            and (arg_type is arg_types.REGION or not scope.unit.timed)
        ):
            return names.region_named(form.text, form.span, scope)
    return coerce(expressions.expression(form, scope), form, parameter, scope)


def coerce(value: Expr, form: tree.Expression, parameter: Parameter, scope: Scope) -> Expr:
    arg_type, span = parameter.arg_type, form.span
    if types.REGION in arg_type.types and value.type == types.STRING and isinstance(value, Constant):
        return names.region_named(value.value, span, scope)
    if not arg_type.takes(value.type):
        message = f"`{parameter.name}` takes {arg_type.description}, but this is {value.type}"
        raise Fault(message, advice.for_wrong_type(arg_type, value, form))
    if parameter is timing.SIZE:
        arg_type = _type_of_size(value, span, scope)
    for doubt in advice.doubts(form, value, parameter):
        scope.unit.warn_at(span)(doubt)
    kind = arg_type.types[0] if arg_type.convert else value.type
    conversion = arg_type.convert and Primitive(
        arg_type.description, arg_type.convert, arg_type.convert_arrays
    )
    if not isinstance(value, Constant):
        if parameter.constant or not scope.unit.timed:
            raise Fault(
                f"`{parameter.name}` must be known before the film runs",
                "write a value, a `let` or a `param`",
            )
        return Apply(kind, span, conversion, (value,)) if conversion else value
    converted = call_at(span, arg_type.convert, value.value) if arg_type.convert else value.value
    if (
        conversion
        and not parameter.constant
        and any(node.row == NO_ROW for node in names.possible_nodes(value))
    ):
        # Which node a template's name means is known only in a spawned copy.
        return Apply(kind, span, conversion, (value,))
    with placed_at(span):
        _check_range(converted, parameter)
    return Constant(kind, value.span, converted)


def _type_of_size(value: Expr, span: Span, scope: Scope) -> types.ArgType:
    if value.type == types.TIME:
        return arg_types.LENGTH
    if scope.unit.timed:
        n = span.text if span.text.replace(".", "").isdigit() else "3"
        hint = f"write `{n}s` for seconds, `{n}f` for frames, or `times: {n}` to repeat"
        raise Fault("in a timed script a size needs a unit", hint, scope.unit.why_timed)
    return timing.SLOTS


def _check_range(value: float | complex, parameter: Parameter) -> None:
    if parameter.arg_type.within is None:
        return
    low, high = parameter.arg_type.within
    if low and not (low <= value.real <= high and (low > 0 or low <= value.imag <= high)):
        raise Fault(f"`{parameter.name}` lies from {low:g} to {high:g}", "give a number in that range")
    if min(value.real, value.imag if isinstance(value, complex) else low) < low:
        raise Fault(f"`{parameter.name}` cannot be negative", "give 0 or more")
    if value.real > high:
        raise Fault(f"`{parameter.name}` lies from {low:g} to {high:g}", "a percentage is written like `50%`")


def unknown(word: str, name: tree.Name, value: tree.Expression, known: list[str]) -> Fault:
    usual = f"it takes {listing(known[:14], 'and')}" if known else "it takes none"
    hints = advice.for_unknown(word, name.text, value, known) or suggest(name.text, known) or [usual]
    return Fault(f"`{word}` has no argument `{name.text}`", *hints, span=name.span)


def _count(number: int) -> str:
    return "no arguments" if number == 0 else "1 argument" if number == 1 else f"{number} arguments"


def _usage(word: str, parameters: Sequence[Parameter], scope: Scope) -> str:
    shown = [
        each.name if each.default is REQUIRED else f"[{each.name}]" for each in parameters if not each.named
    ]
    named = scope.unit.timed and any(each.named for each in parameters)
    return f"write {word}({', '.join(shown + ['name: value, ...'] * named)})"
