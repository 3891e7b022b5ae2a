"""Script text to a Tree. After a slip it finds its feet at the next statement, so one run reports many."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from threading import local
from typing import Any

from lark import Lark, Token
from lark import __version__ as lark_version

from gaffe._base import limits
from gaffe._base.decoding import check_encoding
from gaffe._base.diagnostics import Fault, Report, ScriptError
from gaffe._base.disk_cache import DiskCache, fingerprint
from gaffe._base.source import Source, Span
from gaffe._syntax import errors, tree
from gaffe._syntax.builder import Builder

_KEYWORDS = frozenset(
    ["LET", "PARAM", "VAR", "ACTION", "ACTOR", "FOR", "IN", "IF", "ELSE", "IMPORT", "ON", "OR", "AND", "NOT"]
)
_STATEMENT_ENDS = ("_END", "LBRACE", "RBRACE", "$END")
_DEPTH_CHANGE = {"LBRACE": 1, "RBRACE": -1, "LPAR": 1, "RPAR": -1, "LSQB": 1, "RSQB": -1}


class _Rules(local):
    """Hands the shared grammar's reductions to the builder of this thread's text."""

    builder: Builder

    def __getattr__(self, rule: str) -> Any:
        if rule.startswith("_") or not hasattr(Builder, rule):
            raise AttributeError(rule)
        return partial(self._reduce, getattr(Builder, rule))

    def __reduce__(self) -> str:
        """The cached tables refer to the one instance by its name."""
        return "_RULES"

    def _reduce(self, build: Any, parts: list[Any]) -> Any:
        return build(self.builder, *parts)


_RULES = _Rules()


@cache
def grammar() -> tuple[Lark, _Rules]:
    """The tables are cached, since building them takes longer than checking a script."""
    path = Path(__file__).with_name("gaffe.lark")

    def build() -> bytes:
        starts, saved = ["script", "expression"], BytesIO()
        Lark(path.read_text(), parser="lalr", lexer="basic", start=starts, transformer=_RULES).save(saved)
        return saved.getvalue()

    key = fingerprint([path, Path(__file__)], lark_version, sys.version)
    return Lark.load(BytesIO(DiskCache("grammar", holds_code=True).get_or_make(key, build))), _RULES


def parse_script(source: Source, report: Report) -> tree.Script:
    check_encoding(source, lambda fault: report.add(fault.diagnostic(Span(source), "warning")))
    reader = _Reader(source, report, "script")
    statements = reader.read()
    return tree.Script(Span(source), statements, frozenset(reader.unread))


def parse_expression(source: Source) -> tree.Expression:
    report = Report()
    expression: tree.Expression = _Reader(source, report, "expression").read()
    report.raise_errors()
    return expression


class _Reader:
    def __init__(self, source: Source, report: Report, start: str) -> None:
        lark, rules = grammar()
        rules.builder = Builder(source, self._complain)
        self._source, self._report, self._recovers = source, report, start == "script"
        self._parser = lark.parse_interactive(start=start)
        self._tokens = self._guard_depth(lark.lex(source.text))
        self._statement: list[Token] = []
        self._open_braces: list[Token] = []
        self.unread: set[str] = set()

    def read(self) -> Any:
        for token in self._tokens:
            self._take(token)
        end = Token("$END", "", start_pos=len(self._source.text), end_pos=len(self._source.text))
        if not self._accepts(end.type):
            self._mend(end)
        return self._parser.feed_token(end)

    def _guard_depth(self, tokens: Iterator[Token]) -> Iterator[Token]:
        braces = brackets = 0
        for token in tokens:
            if change := _DEPTH_CHANGE.get(token.type):
                if token.type.endswith("BRACE"):
                    braces, brackets = braces + change, 0
                else:
                    brackets += change
                # The body of `anime`, and the brackets of a call, are the ground floor.
                if max(braces, brackets) > limits.NESTING + 1:
                    self._give_up(errors.too_deep(self._at(token)))
            elif token.type == "_END":
                brackets = 0
            yield token

    def _take(self, token: Token) -> None:
        if token.type in _KEYWORDS and not self._accepts(token.type):
            token = token.update("NAME")
        if not self._accepts(token.type):
            self._mend(token)
            return
        self._parser.feed_token(token)
        if token.type == "LBRACE":
            self._open_braces.append(token)
        elif token.type == "RBRACE":
            self._open_braces.pop()
        if token.type in _STATEMENT_ENDS:
            self._statement = []
        else:
            self._statement.append(token)

    def _accepts(self, terminal: str) -> bool:
        """Runs the reductions on the states alone, since an LALR table admits a token before it is sure."""
        state = self._parser.parser_state
        # A chain of `else if` makes the stack long, so it is not copied: `above` lies on its first `kept`.
        table, stack = state.parse_conf.states, state.state_stack
        kept, above = len(stack) - 1, stack[-1:]
        while terminal in table[above[-1]]:
            action, rule = table[above[-1]][terminal]
            if action.name == "Shift":
                return True
            if (left := len(above) - len(rule.expansion)) > 0:
                del above[left:]
            else:
                kept += left - 1
                above = [stack[kept]]
            above.append(table[above[-1]][rule.origin.name][1])
            if terminal == "$END" and above[-1] == state.parse_conf.end_state:
                return True
        return False

    def _mend(self, token: Token) -> None:
        """Reports a token that cannot stand here, and gets the parser past it."""
        statement = [(before.type, self._at(before)) for before in self._statement]
        slip = errors.Slip(token.type, self._at(token), statement, self._accepts)
        if slip.lacks_semicolon():
            self._complain(slip.missing_semicolon())
            self._take(Token("_END", ";"))
            if token.type != "$END":
                self._take(token)
                return
        elif statement or token.type != "$END" or not self._recovers:
            self._complain(slip.explain())
            if not self._recovers:
                raise ScriptError(self._report.diagnostics)
            self._skip_statement(token)
        if token.type == "$END" and self._open_braces:
            self._give_up(errors.unclosed(self._at(self._open_braces[-1])))

    def _skip_statement(self, token: Token) -> None:
        skipped = [*self._statement, token]
        while token.type not in _STATEMENT_ENDS:
            skipped.append(token := next(self._tokens, Token("$END", "")))
        self.unread.update(str(word) for word in skipped if word.type == "NAME")
        state = self._parser.parser_state
        while not self._accepts("BROKEN"):
            state.state_stack.pop()
            state.value_stack.pop()
        self._parser.feed_token(Token("BROKEN_HEAD" if token.type == "LBRACE" else "BROKEN", ""))
        self._statement = []
        if token.type == "LBRACE" or (token.type == "RBRACE" and self._open_braces):
            self._take(token)

    def _at(self, token: Token) -> Span:
        return Span(self._source, token.start_pos or 0, token.end_pos or 0)

    def _complain(self, fault: Fault) -> None:
        self._report.add(fault.diagnostic(Span(self._source)))

    def _give_up(self, fault: Fault) -> None:
        self._complain(fault)
        self._report.raise_errors()
