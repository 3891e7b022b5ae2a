"""Makes Tree forms from the grammar's rules, as the parser reduces them."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from lark import Token

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Source, Span
from gaffe._syntax import tree
from gaffe._syntax.tree import Block, Call, Expression, Name, Operator, Statement

_NUMBER = re.compile(r"([0-9.]+(?:[eE]([+-]?[0-9]+))?)(.*)")
_Arguments = tuple[Token, tuple[tree.Argument, ...]]


class Builder:
    """Each public method is a rule or an alias of gaffe.lark."""

    def __init__(self, source: Source, complain: Callable[[Fault], None]) -> None:
        self._source, self._complain = source, complain

    def _at(self, token: Token) -> Span:
        return Span(self._source, token.start_pos or 0, token.end_pos or 0)

    def script(self, *statements: Statement | None) -> tuple[Statement, ...]:
        return tuple(filter(None, statements))

    def block(self, opening: Token, *rest: Statement | Token | None) -> Block:
        return Block(self._at(opening), tuple(form for form in rest if isinstance(form, Statement)))

    def nothing(self, *_: object) -> None:
        return None

    def setting(self, target: Expression, value: Expression) -> tree.Setting:
        return tree.Setting(target.span.to(value.span), target, value)

    def definition(self, keyword: Token, name: Token, value: Expression) -> tree.Definition:
        return tree.Definition(self._at(keyword).to(value.span), str(keyword), self.name(name), value)

    def routine(
        self, keyword: Token, name: Token, parameters: tuple[tree.Parameter, ...], body: Block
    ) -> tree.Routine:
        span = self._at(keyword).to(self._at(name))
        return tree.Routine(span, str(keyword), self.name(name), parameters, body)

    def declaration(
        self, kind: Token, name: Token, arguments: _Arguments, body: Block | None
    ) -> tree.Command:
        call = self.call(self.name(kind), arguments)
        return tree.Command(call.span, call, self.name(name), body)

    def command(self, call: Call, body: Block | None) -> tree.Command:
        return tree.Command(call.span, call, None, body)

    def for_each(self, keyword: Token, name: Token, values: Expression, body: Block) -> tree.ForEach:
        return tree.ForEach(self._at(keyword).to(values.span), self.name(name), values, body)

    def branch(
        self, keyword: Token, condition: Expression, then: Block, otherwise: Block | tree.Branch | None
    ) -> tree.Branch:
        if isinstance(otherwise, tree.Branch):
            otherwise = Block(otherwise.span, (otherwise,))
        return tree.Branch(self._at(keyword).to(condition.span), condition, then, otherwise)

    def handler(
        self, keyword: Token, event: Token, arguments: _Arguments | None, body: Block
    ) -> tree.Handler:
        call = self.call(self.name(event), arguments or (event, ()))
        return tree.Handler(self._at(keyword).to(call.span), call, body)

    def import_file(self, keyword: Token, file: Token) -> tree.Import:
        return tree.Import(self._at(keyword).to(self._at(file)), self.string(file))

    def body(self, block: Block | None = None) -> Block | None:
        return block

    def parameters(self, *parameters: tree.Parameter) -> tuple[tree.Parameter, ...]:
        return parameters

    def parameter(self, name: Token, default: Expression | None) -> tree.Parameter:
        return tree.Parameter(self._at(name), self.name(name), default)

    def arguments(self, *parts: Token | tree.Argument) -> _Arguments:
        closing = [part for part in parts if isinstance(part, Token)][-1]
        return closing, tuple(part for part in parts if isinstance(part, tree.Argument))

    def argument(self, name: Token | None, value: Expression) -> tree.Argument:
        if name is None:
            return tree.Argument(value.span, None, value)
        return tree.Argument(self._at(name).to(value.span), self.name(name), value)

    def call(self, callee: Expression, arguments: _Arguments) -> Call:
        return Call(callee.span.to(self._at(arguments[0])), callee, arguments[1])

    def _operator(self, symbol: str, *parts: Token | Expression) -> Operator:
        first, last = (
            self._at(part) if isinstance(part, Token) else part.span for part in (parts[0], parts[-1])
        )
        return Operator(first.to(last), symbol, tuple(part for part in parts if not isinstance(part, Token)))

    def choice(self, *operands: Expression) -> Operator:
        return self._operator("?:", *operands)

    def binary(self, left: Expression, symbol: Token, right: Expression) -> Operator:
        return self._operator(str(symbol), left, right)

    def unary(self, symbol: Token, operand: Expression) -> Operator:
        return self._operator(str(symbol), symbol, operand)

    def pair(self, *parts: Token | Expression) -> Operator:
        return self._operator("(,)", *parts)

    def items(self, *parts: Token | Expression) -> Operator:
        return self._operator("[,]", *parts)

    def index(self, *parts: Token | Expression) -> Operator:
        return self._operator("[]", *parts)

    def bracketed(self, opening: Token, inner: Expression, closing: Token) -> Expression:
        return (
            replace(inner, span=self._at(opening).to(self._at(closing)))
            if isinstance(inner, Operator)
            else inner
        )

    def bracketed_member(self, opening: Token, inner: Expression, closing: Token, name: Token) -> tree.Member:
        return tree.Member(self._at(opening).to(self._at(name)), inner, self.name(name))

    def member(self, owner: Expression, name: Token) -> tree.Member:
        return tree.Member(owner.span.to(self._at(name)), owner, self.name(name))

    def name(self, token: Token) -> Name:
        return Name(self._at(token), str(token))

    def string(self, token: Token) -> tree.String:
        return tree.String(self._at(token), token[1:-1])

    def number(self, token: Token) -> tree.Number:
        digits, exponent, unit = _NUMBER.findall(token)[0]
        if len(digits) > 60 or abs(int(exponent or 0)) > 60:
            self._complain(Fault("this number has too many digits", "write 60 at most", span=self._at(token)))
            digits = "1"
        return tree.Number(self._at(token), Fraction(int(digits) if digits.isdigit() else digits), unit)
