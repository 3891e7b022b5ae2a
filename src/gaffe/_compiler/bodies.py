"""Compiles an operation that has members, as `say` may, and the waits that stand among them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from gaffe._base.diagnostics import AlreadyReported, Fault
from gaffe._compiler import members, steps
from gaffe._compiler.scope import Scope
from gaffe._model import timing
from gaffe._score import types
from gaffe._score.declarations import Operation
from gaffe._score.expressions import Apply, Clock, Constant, Expr, Local, Within
from gaffe._score.score import Compound, Dispatch, Invoke, Let, Member, Step
from gaffe._syntax import tree


def _name_for(word: str) -> str:
    """No script can write it. It stands for the operation around, and the time at which that began."""
    return f"#{word}"


def with_members(command: tree.Command, operation: Operation, scope: Scope) -> Compound:
    """The members are a pipe that runs together with the operation. Its `delay` and `mix` hold for both."""
    span, inner = command.span, scope.deeper(command.span)
    inner.names[_name_for(operation.name)] = None
    start: list[Member] = []
    options: Mapping[str, Expr] = {}
    with scope.unit.report.catching(span):
        head: Member = steps.use(replace(command, body=None), operation, scope)
        if isinstance(head, Step):
            options, head = head.options, replace(head, options={})
        elif isinstance(head, Compound):
            options, head = head.options, head.members[0]
        if isinstance(head, Dispatch):
            owner = Local(head.owner.type, head.owner.span, (head.owner,))
            start, head = [Let(span, owner, head.owner)], replace(head, owner=owner)
        now = Clock(types.TIME, span, scope.unit.nodes[0])
        began = Local(types.TIME, span, (now,))
        inner.names[_name_for(operation.name)] = Constant(types.NOTHING, span, (head, began))
        start += [Let(span, began, now), head]
    body = members.pipe(command.body, inner, span)
    if not start:
        raise AlreadyReported
    return Compound(span, timing.REPEAT, options, (*start, body))


def wait(command: tree.Command, operation: Operation, scope: Scope) -> Step:
    """Its length is worked out on arrival, from the time since the operation around it began."""
    assert operation.waits_in is not None
    rule, span = operation.waits_in, command.span
    holder = scope.holder(_name_for(rule.holder))
    if holder is None:
        hint = (
            f"put it there: `{rule.holder}(...) {{ {operation.name}(...); }}`; to wait for a time, use `nop`"
        )
        raise Fault(f"`{operation.name}` stands only in the body of a `{rule.holder}`", hint, span=span)
    step, around = steps.use(command, operation, scope), holder.entry(_name_for(rule.holder))
    assert isinstance(step, Step)
    if not isinstance(around, Constant):
        raise AlreadyReported

    def moments_in(head: Step | Invoke) -> Expr:
        if isinstance(head, Invoke):
            assert head.body.pipe is not None
            head = next(each for each in head.body.pipe.members if isinstance(each, Step))
        return Constant(types.NOTHING, span, rule.moments(step, head))

    head, began = around.value
    moments = (
        Within(
            types.NOTHING,
            span,
            (head.owner,),
            {node: moments_in(each) for node, each in head.invokes.items()},
        )
        if isinstance(head, Dispatch)
        else moments_in(head)
    )
    now = Clock(types.TIME, span, scope.unit.nodes[0])
    length = Apply(types.TIME, span, timing.TIME_TO_NEXT, (moments, began, now))
    return replace(step, arguments={**step.arguments, operation.over: length})
