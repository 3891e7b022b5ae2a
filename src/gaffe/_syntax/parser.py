"""Turns a script's text into its tree, whatever errors it has.

    statement   target "=" expression ";"
                ("let" | "param" | "var") NAME "=" expression ";"
                "let" NAME parameters "=" expression ";"
                ("action" | "actor") NAME parameters block
                NAME NAME arguments (";" | block)
                target arguments (";" | block)
                "for" NAME "in" expression block
                "if" expression block ("else" "if" expression block)* ["else" block]
                "on" NAME [arguments] block
                "import" STRING ";"
                block | ";"
    block       "{" statement* "}"
    parameters  "(" (NAME ["=" expression]),* ")"
    arguments   "(" ([NAME ":"] expression),* ")"
    target      NAME ("." NAME | "[" expression "]" | arguments)*
    operand     target | NUMBER | STRING | "(" expression ")" | pair | list
    expression  operands, joined by the operators of `_BINDING`

Which form may stand where, and what each name means, is the compiler's business. A keyword is an ordinary
name wherever the keyword cannot stand, as in `ease: in`.

At the first error in a statement the parser stops seeing tokens. Each form that is open then ends with what
it has, and an empty Name stands for each part that is missing. It reads on from the next `;`, `{` or `}`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

from gaffe._base import limits
from gaffe._base.decoding import check_encoding
from gaffe._base.diagnostics import Diagnostic, Fault, Report, ScriptError
from gaffe._base.source import Source, Span
from gaffe._syntax import errors, tree
from gaffe._syntax.tokens import COMMENT, END, MARK, NAME, NUMBER, STRAY, STRING, Token, scan, skim_statement
from gaffe._syntax.tree import Block, Call, Expression, Name, Operator, Statement

# How tightly each operator binds. Comparisons and ranges do not chain.
_CHOICE, _NOT, _COMPARISON, _RANGE, _SIGN = 1, 4, 5, 6, 9
_BINDING = {"?": _CHOICE, "or": 2, "and": 3, "..": _RANGE, "+": 7, "-": 7, "*": 8, "/": 8}
_BINDING |= dict.fromkeys(errors.COMPARISONS, _COMPARISON)
_NUMBER = re.compile(r"([0-9.]+(?:[eE]([+-]?[0-9]+))?)(.*)")
_MOST_DIGITS = 60
_FILES_KEPT = 32
_UNSEEN = "UNSEEN"


def parse(source: Source) -> tree.Script:
    """The tree, which lists its own errors. A file whose text is as it was gives the very same tree."""
    kept = _latest_tree(source.name, source.folder)
    for script in kept:
        if script.span.source.text == source.text:
            return script
    kept[:] = [script := _Parser(source).script()]
    return script


@lru_cache(_FILES_KEPT)
def _latest_tree(name: str, folder: Path) -> list[tree.Script]:
    return []


def parse_script(source: Source, report: Report) -> tree.Script:
    """Adds the tree's errors to the report. Raises ScriptError if they leave nothing worth compiling."""
    check_encoding(source, lambda fault: report.add(fault.diagnostic(Span(source), "warning")))
    script = parse(source)
    for error in script.errors:
        report.add(error)
    if script.is_cut_short:
        report.raise_errors()
    return script


def parse_expression(source: Source) -> Expression:
    """Raises ScriptError."""
    return _Parser(source).lone_expression()


class _Parser:
    """Reads one text. `_next` is the text of the token at hand if that is a mark, and otherwise its kind.

    After an error it is `_UNSEEN`, which fits no form.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self._read_from(0)
        self._errors: list[Diagnostic] = []
        self._unread: set[str] = set()
        self._start = self._braces = self._brackets = 0
        self._is_whole, self._is_cut_short = True, False

    def script(self) -> tree.Script:
        top = self._block(is_top=True)
        unread = frozenset(self._unread)
        return tree.Script(
            Span(self._source), top.statements, top.written, top.end, unread, self._errors, self._is_cut_short
        )

    def lone_expression(self) -> Expression:
        expression = self._expression()
        if self._next != END:
            self._fail(errors.NOTHING_MORE)
        if self._errors:
            raise ScriptError(self._errors)
        return expression

    # Statements

    def _block(self, is_top: bool = False) -> Block:
        """Reads a block, or the whole script. Where a statement lacks its block, gives an empty one."""
        if not is_top and self._next != "{":
            self._fail("{")
        if not is_top and self._recover() != "{":
            return Block(Span(self._source, self._last.end, self._last.end), (), end=self._last.end)
        opening, was_whole = self._span(), self._is_whole
        whole: list[Statement] = []
        written: dict[Statement, Span] = {}
        if not is_top:
            self._braces += 1
            self._open(self._braces)
        while self._next != END and (is_top or self._next != "}"):
            start = self._start = self._token.start
            self._is_whole = True
            if statement := self._statement():
                written[statement] = Span(self._source, start, self._last.end)
                if self._is_whole:
                    whole.append(statement)
            if len(self._errors) >= limits.ERRORS:
                self._cut_short(None)
        end, self._is_whole = self._token.start, was_whole
        if not is_top:
            self._braces -= 1
            if not self._take("}"):
                self._cut_short(errors.unclosed(opening))
        return Block(opening, tuple(whole), written, end)

    def _statement(self) -> Statement | None:
        if self._next == "{":
            return self._block()
        if self._next != NAME:
            if not self._take(";"):
                self._fail(errors.STATEMENT)
                if self._recover() == "{":
                    return self._block()
            return None
        first = self._name()
        match first.text:
            case "let" | "param" | "var":
                name = self._name()
                parameters = self._parameters() if first.text == "let" and self._next == "(" else None
                self._expect("=")
                value = self._expression()
                span = first.span.to(value.span)
                return self._ended(tree.Definition(span, first.text, name, value, parameters))
            case "action" | "actor":
                name = self._name()
                return tree.Routine(
                    first.span.to(name.span), first.text, name, self._parameters(), self._block()
                )
            case "for":
                name = self._name()
                if not self._take_word("in"):
                    self._fail("in")
                values = self._expression()
                return tree.ForEach(first.span.to(values.span), name, values, self._block())
            case "if":
                return self._branch(first)
            case "on":
                event = self._name()
                call = self._call(event) if self._next == "(" else Call(event.span, event, ())
                return tree.Handler(first.span.to(call.span), call, self._block())
            case "import":
                if self._next != STRING:
                    self._fail(errors.A_STRING)
                file = self._string() if self._next == STRING else tree.String(self._missing().span, "")
                return self._ended(tree.Import(first.span.to(file.span), file))
        declared = self._name() if self._next == NAME else None
        head = self._call(first) if declared else self._postfix(first, takes_calls=True)
        if isinstance(head, Call) and (declared or self._next != "="):
            has_body = self._next == "{" or self._semicolon(";", "{", *["="] * (not declared)) == "{"
            return tree.Command(head.span, head, declared, self._block() if has_body else None)
        self._expect("=", "(")
        value = self._expression()
        return self._ended(tree.Setting(head.span.to(value.span), head, value))

    def _ended(self, statement: Statement) -> Statement:
        """Reads the `;` of a statement that takes no block. A block that stands there is dropped."""
        if self._semicolon(";") == "{":
            self._block()
        return statement

    def _semicolon(self, *expected: str) -> str:
        """Gives the mark at which the statement's head ends, which after an error may be a brace."""
        if self._take(";"):
            return ";"
        token, last = self._token, self._last
        is_on_new_line = "\n" in self._source.text[last.end : token.start]
        is_apart = self._next in ("}", END) or is_on_new_line or (last.text == ")" and self._next == NAME)
        if is_apart and self._next not in (_UNSEEN, STRAY):
            self._complain(errors.missing_semicolon(Span(self._source, last.end, last.end)))
            return ";"
        self._fail(*expected)
        return self._recover()

    def _branch(self, keyword: Name) -> tree.Branch:
        """A chain of `else if` may be long, so it is read in a loop."""
        links: list[tuple[Span, Expression, Block]] = []
        start, otherwise = keyword.span, None
        while True:
            condition = self._expression()
            links.append((start.to(condition.span), condition, self._block()))
            self._start = self._token.start
            if not self._take_word("else"):
                break
            start = self._span()
            if not self._take_word("if"):
                otherwise = self._block()
                break
        for span, condition, then in reversed(links):
            branch = tree.Branch(span, condition, then, otherwise)
            otherwise = Block(span, (branch,), {branch: span._replace(end=self._last.end)}, self._last.end)
        return branch

    def _parameters(self) -> tuple[tree.ParameterDef, ...]:
        parameters = []
        self._expect("(")
        while self._next not in (")", _UNSEEN):
            name = self._name()
            default = self._expression() if self._take("=") else None
            parameters.append(tree.ParameterDef(name.span, name, default))
            if not self._take(","):
                break
        self._expect(")", ",")
        return tuple(parameters)

    # Expressions

    def _expression(self) -> Expression:
        """Operators wait on a stack, so that a long chain of them takes no recursion.

        Each entry holds how tightly it binds, its symbol, where its form starts, and the operands so far.
        """
        waiting: list[tuple[int, str, int, tuple[Expression, ...]]] = []
        while True:
            takes_not = not waiting or waiting[-1][0] <= _NOT
            if self._next in ("+", "-") or (takes_not and self._is_word("not")):
                sign = self._advance()
                waiting.append((_NOT if sign.text == "not" else _SIGN, sign.text, sign.start, ()))
                continue
            value = self._operand()
            symbol = self._token.text if self._next == NAME else self._next
            binding = _BINDING.get(symbol, 0)
            # A choice groups to the right, so an earlier one stays open at the next `?`.
            while waiting and waiting[-1][1] != "?" and waiting[-1][0] >= binding + (symbol == "?"):
                if waiting[-1][0] == binding and binding in (_COMPARISON, _RANGE):
                    symbol, binding = "", 0
                _, done, start, operands = waiting.pop()
                value = Operator(Span(self._source, start, value.span.end), done, (*operands, value))
            if binding:
                self._advance()
                waiting.append((binding, symbol, value.span.start, (value,)))
            elif waiting:
                _, _, start, operands = waiting.pop()
                self._expect(":")
                waiting.append((_CHOICE, "?:", start, (*operands, value)))
            else:
                return value

    def _operand(self) -> Expression:
        if self._next == NAME:
            return self._postfix(self._name(), takes_calls=True)
        if self._next == NUMBER:
            return self._number()
        if self._next == STRING:
            return self._string()
        if self._next not in ("(", "["):
            self._fail(errors.A_VALUE)
            return self._missing()
        opening, items = self._span(), []
        if self._open_bracket() == "[":
            while self._next not in ("]", _UNSEEN):
                items.append(self._expression())
                if not self._take(","):
                    break
            return self._postfix(Operator(self._close_bracket(opening, "]", ","), "[,]", tuple(items)))
        inner = self._expression()
        if self._take(","):
            halves = inner, self._expression()
            return self._postfix(Operator(self._close_bracket(opening, ")"), "(,)", halves))
        whole = self._close_bracket(opening, ")", ",")
        if self._take("."):
            name = self._name()
            return self._postfix(tree.Member(opening.to(name.span), inner, name))
        return replace(inner, span=whole) if isinstance(inner, Operator) else inner

    def _postfix(self, value: Expression, takes_calls: bool = False) -> Expression:
        while True:
            if self._take("."):
                name = self._name()
                value = tree.Member(value.span.to(name.span), value, name)
            elif self._next == "[":
                self._open_bracket()
                operands = value, self._expression()
                value = Operator(self._close_bracket(value.span, "]"), "[]", operands)
            elif self._next == "(" and takes_calls:
                value = self._call(value)
            else:
                return value

    def _call(self, callee: Expression) -> Call:
        if self._next != "(":
            self._fail("(")
            return Call(callee.span._replace(end=self._last.end), callee, ())
        self._open_bracket()
        arguments = []
        while self._next not in (")", _UNSEEN):
            start, value = self._token.start, self._expression()
            if isinstance(value, Name) and value.span.start == start and self._take(":"):
                label, value = value, self._expression()
                arguments.append(tree.Argument(label.span.to(value.span), label, value))
            else:
                arguments.append(tree.Argument(value.span, None, value))
            if not self._take(","):
                break
        return Call(self._close_bracket(callee.span, ")", ","), callee, tuple(arguments))

    def _name(self) -> Name:
        if self._next != NAME:
            self._fail(errors.A_NAME)
            return self._missing()
        return Name(self._span(), self._advance().text)

    def _string(self) -> tree.String:
        return tree.String(self._span(), self._advance().text[1:-1])

    def _number(self) -> tree.Number:
        span = self._span()
        digits, exponent, unit = _NUMBER.findall(self._advance().text)[0]
        if len(digits) > _MOST_DIGITS or abs(int(exponent or 0)) > _MOST_DIGITS:
            hint = f"write {_MOST_DIGITS} at most"
            self._complain(Fault("this number has too many digits", hint, span=span))
            digits = "1"
        return tree.Number(span, Fraction(int(digits) if digits.isdigit() else digits), unit)

    def _missing(self) -> Name:
        return Name(Span(self._source, self._token.start, self._token.start), "")

    # Tokens

    def _span(self) -> Span:
        return Span(self._source, self._token.start, self._token.end)

    def _read_from(self, start: int) -> None:
        self._tokens: Iterator[Token] = (
            each for each in scan(self._source.text, start) if each.kind != COMMENT
        )
        self._token = Token(END, "", start, "")
        self._advance()

    def _advance(self) -> Token:
        """Gives the token that was at hand."""
        self._last, token = self._token, next(self._tokens, self._token)
        self._token, self._next = token, token.text if token.kind == MARK else token.kind
        return self._last

    def _take(self, mark: str) -> bool:
        return self._next == mark and bool(self._advance())

    def _is_word(self, word: str) -> bool:
        return self._next == NAME and self._token.text == word

    def _take_word(self, word: str) -> bool:
        return self._is_word(word) and bool(self._advance())

    def _expect(self, mark: str, *or_else: str) -> None:
        """`or_else` are other marks that could have stood here, for the message."""
        if not self._take(mark):
            self._fail(*or_else, mark)

    def _open(self, depth: int) -> str:
        opening = self._span()
        self._advance()
        # The body of `anime`, and the brackets of a call, do not count.
        if depth > limits.NESTING + 1:
            self._cut_short(errors.too_deep(opening))
        return opening.text

    def _open_bracket(self) -> str:
        self._brackets += 1
        return self._open(self._brackets)

    def _close_bracket(self, first: Span, mark: str, *or_else: str) -> Span:
        """The span from `first` to the bracket, or to the token that stands in its place."""
        self._brackets -= 1
        whole = first.to(self._span())
        self._expect(mark, *or_else)
        return whole

    # Errors

    def _fail(self, *expected: str) -> None:
        if self._next != _UNSEEN:
            read = takewhile(
                lambda each: each.start < self._token.start, scan(self._source.text, self._start)
            )
            before = [each for each in read if each.kind != COMMENT]
            self._complain(errors.unexpected(self._source, before, self._token, expected))
            self._next, self._is_whole = _UNSEEN, False

    def _recover(self) -> str:
        """After an error, goes on to the next brace, or past the next `;`. Gives the mark that it met."""
        if self._next != _UNSEEN:
            return self._next
        if not self._is_cut_short:
            end, names = skim_statement(self._source.text, self._start)
            self._unread |= names
            self._read_from(end)
        met = self._next = self._token.text or END
        if met == ";" or (met == "}" and not self._braces):
            self._advance()
        return met

    def _complain(self, fault: Fault) -> None:
        if not self._is_cut_short and len(self._errors) < limits.ERRORS:
            self._errors.append(fault.diagnostic(Span(self._source)))

    def _cut_short(self, fault: Fault | None) -> None:
        """Ends the text here, with no message after this one."""
        if fault:
            self._complain(fault)
        self._is_cut_short, self._tokens = True, iter(())
        self._token, self._next = Token(END, "", self._token.start, ""), END
