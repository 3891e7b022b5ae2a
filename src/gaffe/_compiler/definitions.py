"""Compiles `let`, `param`, `var`, `action`, `actor` and `import`."""

from __future__ import annotations

from functools import partial
from typing import Any

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, ScriptError, placed_at
from gaffe._base.source import Source
from gaffe._compiler import arguments, loops
from gaffe._compiler.expressions import expression
from gaffe._compiler.folding import rounds_of
from gaffe._compiler.scope import Ambiguous, BoundFunction, BoundRoutine, Entry, Lazy, Scope
from gaffe._compiler.unit import Unit
from gaffe._model import arg_types
from gaffe._model.bundles import bundled, is_bundled
from gaffe._score import types
from gaffe._score.declarations import Parameter
from gaffe._score.expressions import Constant, Expr, Read, has_more_parts
from gaffe._score.score import Node
from gaffe._syntax import tree
from gaffe._syntax.parser import parse_expression, parse_script

Defining = tree.Definition | tree.Routine | tree.Import


def define_all(statements: list[tree.Statement], scope: Scope) -> list[Lazy]:
    """Gives the values that are yet to be compiled."""
    lazies = []
    for statement in statements:
        with scope.unit.report.catching(statement.span):
            if isinstance(statement, tree.Routine):
                scope.define(statement.name, BoundRoutine(statement, scope))
            elif isinstance(statement, tree.Definition) and statement.parameters is not None:
                scope.define(statement.name, BoundFunction(statement, scope))
            elif isinstance(statement, tree.Definition):
                lazies.append(
                    Lazy(scope.unit, statement.name.text, statement.span, partial(_value, statement, scope))
                )
                lazies[-1].written = None if statement.keyword == "var" else (statement.value, scope)
                scope.define(statement.name, lazies[-1])
            elif isinstance(statement, tree.Import):
                _take_in(statement, scope)
    return lazies


def _value(definition: tree.Definition, scope: Scope) -> Expr:
    if definition.keyword == "let":
        return live_value(definition.name, definition.value, scope, scope.owner)
    value = expression(definition.value, scope)
    if definition.keyword == "param":
        constant = scope.unit.param_values[definition.name.text] = _param(definition, value, scope)
        return constant
    if value.type in (types.NODE, types.REGION):
        raise Fault(f"a var cannot hold {value.type}", "name it with `let`", span=definition.value.span)
    parameter = Parameter(definition.name.text, arg_types.of_var(value.type))
    return _keep(
        definition.name, parameter, arguments.coerce(value, definition.value, parameter, scope), scope.owner
    )


def live_value(name: tree.Name, form: tree.Expression | None, scope: Scope, owner: Node) -> Expr:
    """A constant, or a read-only property of `owner`, so that it is worked out once for each pose."""
    value = expression(form or name, scope)
    if isinstance(value, Constant | Read) or rounds_of(value):
        return value
    if value.type == types.NODE:
        # A choice of node is written out wherever it is used, so a chain of them can double at each link.
        if has_more_parts(value, limits.NODE_CHOICE_PARTS):
            raise Fault(
                f"choosing this node takes more than the limit of {limits.NODE_CHOICE_PARTS:,} steps",
                "work out a number with `let`, and pick from a list by it: `[a, b][n]`",
                span=name.span,
            )
        return value
    return _keep(
        name, Parameter(name.text, types.ArgType(str(value.type), (value.type,)), constant=True), value, owner
    )


def _keep(name: tree.Name, parameter: Parameter, value: Expr, owner: Node) -> Expr:
    key = name.text if owner.property(name.text) is None else f"{name.text}#{len(owner.vars)}"
    owner.vars[key] = Parameter(key, parameter.arg_type, None, constant=parameter.constant)
    owner.given[key] = value
    return Read(parameter.arg_type.types[0], name.span, (Constant(types.NODE, name.span, owner),), key)


def _param(definition: tree.Definition, default: Expr, scope: Scope) -> Constant:
    name = definition.name.text
    if scope.parent is None or scope.parent.parent is not None:
        raise Fault("a `param` belongs at the top of the script", "move it up, out of the block")
    usual = loops.constant(default, definition.value, "the default of a `param`")
    if name not in scope.unit.params:
        return Constant(default.type, default.span, usual)
    given = scope.unit.params[name]
    if _is_table(default) or (_has_dicts(given) and usual == ()):
        return _table_param(definition, given, scope)
    if default.type == types.STRING and not _has_dicts(given):
        return Constant(types.STRING, default.span, str(given))
    if _has_dicts(given):
        hint = f'give it a table as its default: `param {name} = table("...");` or `param {name} = [];`'
        raise Fault(f"`{name}` is {default.type}, but is set to a table", hint)
    text = given if isinstance(given, str) else as_written(given, default.type)
    problem = Fault(
        f"`{name}` is {default.type}, but is set to `{text}`",
        f"write it like its default, `{definition.value.span.text}`",
    )
    try:
        value = expression(parse_expression(Source(name, text, default.span.source.folder)), scope.parent)
    except (Fault, ScriptError):
        raise problem from None
    wanted = types.common_type(default.type, value.type)
    if wanted is None or wanted not in (default.type, types.ANGLE) or not isinstance(value, Constant):
        raise problem
    return Constant(wanted, default.span, value.value)


def _is_table(value: Expr) -> bool:
    return value.type.element is not None and value.type.element.table is not None


def _has_dicts(given: Any) -> bool:
    return isinstance(given, list | tuple) and bool(given) and all(isinstance(each, dict) for each in given)


def _table_param(definition: tree.Definition, given: Any, scope: Scope) -> Constant:
    """It is set to a list of dicts, or to the name of another file."""
    from gaffe._tables.records import records_of

    name, span = definition.name.text, definition.value.span
    if _has_dicts(given):
        records = records_of(name, given)
        return Constant(records.type, span, records.rows)
    if not isinstance(given, str):
        hint = "set it to the name of a file, or to a list with a dict for each row"
        raise Fault(f"`{name}` is a table, but is set to `{as_written(given, types.NOTHING)[:40]}`", hint)
    call = tree.Call(span, tree.Name(span, "table"), (tree.Argument(span, None, tree.String(span, given)),))
    table = expression(call, file_scope(scope.unit))
    return Constant(table.type, span, loops.constant(table, call, "a table"))


def as_written(value: Any, kind: types.Type) -> str:
    """A Python value as a script would have it. Times are in seconds, and angles in radians."""
    if isinstance(value, list | tuple):
        items = ", ".join(as_written(item, kind.element or types.NUMBER) for item in value)
        return f"({items})" if kind == types.PAIR else f"[{items}]"
    if isinstance(value, str):
        return """ + '"' + """.join(f'"{piece}"' for piece in value.split('"'))
    return f"({value}) * 1s" if kind == types.TIME else str(value).lower()


def _take_in(statement: tree.Import, scope: Scope) -> None:
    """Imported names, but not `_name`, go into the scope around the file's own, where it can hide them."""
    unit, place = scope.unit, statement.file.span
    if scope.parent is None or scope.parent.parent is not None:
        raise Fault("an `import` belongs at the top of the script", "move it up, out of the block")
    with unit.gathering_names(), placed_at(place):
        name = statement.file.value
        path = bundled(name) or unit.files.find(name, place.source.folder, unit.warn_at(place))
        if bundled(name):
            unit.bundles.add(name)
        if path.resolve() not in unit.imports:
            unit.imports[path.resolve()] = None
            unit.imports[path.resolve()] = _read_library(unit.files.read_source(path), unit)
        if (library := unit.imports[path.resolve()]) is None:
            waiting = [each for each, done in unit.imports.items() if done is None]
            circle = " → ".join(
                f"`{each.name}`" for each in [*waiting[waiting.index(path.resolve()) :], path]
            )
            raise Fault(f"these files import each other: {circle}", "move what they share to a third")
    for name, entry in ((library.parent or library).names | library.names).items():
        if name.startswith("_") or (earlier := scope.parent.names.setdefault(name, entry)) is entry:
            continue
        # The user's own names hide bundled ones, in whatever order they are imported.
        if _comes_with_gaffe(earlier) == _comes_with_gaffe(entry):
            unit.report.warn(place, f"this hides the `{name}` of an earlier import", "rename one of them")
        elif _comes_with_gaffe(entry):
            continue
        scope.parent.names[name] = entry


def _comes_with_gaffe(entry: Entry) -> bool:
    return (
        entry is not None
        and not isinstance(entry, Ambiguous)
        and is_bundled((entry.form if isinstance(entry, BoundRoutine | BoundFunction) else entry).span.source)
    )


def file_scope(unit: Unit) -> Scope:
    """The scope of a file's own names, inside one for those that it imports."""
    return Scope(unit, None, unit.nodes[0], unit.nodes[0]).inner()


def _parsed(source: Source, unit: Unit) -> tree.Script:
    """A library that is as it was, and was sound, is not parsed again for the next compile."""
    key, errors = ("library", source.name), unit.report.errors
    script: tree.Script | None = unit.loaded.get(key)
    if script is None or script.span.source.text != source.text:
        script = parse_script(source, unit.report)
    if unit.report.errors == errors:
        unit.loaded[key] = script
    return script


def _read_library(source: Source, unit: Unit) -> Scope:
    scope = file_scope(unit)
    script = _parsed(source, unit)
    unit.identities.add(script)
    unit.unread |= script.unread
    fitting: list[tree.Statement] = []
    for statement in script.statements:
        if isinstance(statement, tree.Routine) or (
            isinstance(statement, tree.Definition) and statement.keyword == "let"
        ):
            unit.imported.setdefault(statement.name.text, []).append(statement)
        elif not isinstance(statement, tree.Import):
            hint = "move this to the script itself; `shot` plays a whole script"
            unit.report.error(statement.span, "an imported file holds only `let`, `action` and `actor`", hint)
            continue
        fitting.append(statement)
    define_all(fitting, scope)
    return scope
