"""The spaces within a line of a formatted script."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from gaffe._syntax import tree
from gaffe._syntax.tokens import COMMENT, MARK, NUMBER, STRING, Token

_SIGNS = ("+", "-")


def usual_gaps(tokens: list[Token], script: tree.Script) -> dict[Token, str]:
    """What stands before each token of code, when it does not begin a line."""
    forms = list(tree.walk(script))
    names = {form.span.start for form in forms if isinstance(form, tree.Name)}
    labels = {form.name.span.start for form in forms if isinstance(form, tree.Argument) and form.name}
    code = [token for token in tokens if token.kind != COMMENT]

    def ends_value(token: Token) -> bool:
        return token.start in names or token.kind in (NUMBER, STRING) or token.text in (")", "]")

    def is_fraction(at: int) -> bool:
        """`1/3`, written so, is one number to the eye."""
        three = code[at - 1 : at + 2]
        is_tight = [each.kind for each in three] == [NUMBER, MARK, NUMBER] and code[at].text == "/"
        return is_tight and not (three[1].gap or three[2].gap)

    def joins(at: int) -> bool:
        before, token = code[at - 1], code[at]
        if ".." in (before.text, token.text):
            return not (before.text.endswith(".") and token.text.startswith("."))
        return (
            before.text in ("(", "[", ".")
            or token.text in (")", "]", ".", ",", ";")
            or (before.text, token.text) == ("{", "}")
            or (token.text in ("(", "[") and ends_value(before))
            or (token.text == ":" and before.start in labels)
            or (before.text in _SIGNS and not ends_value(code[at - 2]))
            or is_fraction(at)
            or is_fraction(at - 1)
        )

    return {token: "" if at == 0 or joins(at) else " " for at, token in enumerate(code)}


# Which cell of a row, whether it is the cell's right edge, and the column.
_Edge = tuple[int, bool, int]


@dataclass(eq=False)
class CodeLine:
    """The code of one line, which may be a row of a table that its author has laid out with spaces."""

    depth: int
    tokens: list[Token]
    usual: dict[Token, str]

    def text(self, as_written: bool) -> str:
        return "".join(
            ("" if not at else token.gap if as_written else self.usual[token]) + token.text
            for at, token in enumerate(self.tokens)
        )

    @cached_property
    def edges(self) -> set[_Edge]:
        return {edge for _, edges in self._cells() for edge in edges}

    @cached_property
    def padded(self) -> list[set[_Edge]]:
        """For each unusual gap, the edges that could account for it."""
        return [
            edges if set(token.gap) == {" "} else set()
            for token, edges in self._cells()
            if token.gap != self.usual[token]
        ]

    def _cells(self) -> Iterator[tuple[Token, set[_Edge]]]:
        cell = 0
        for at, token in enumerate(self.tokens[1:], 1):
            before, left = self.tokens[at - 1], self.tokens[0].start
            cell += before.text in (",", ";", "=", "{", "(", "[")
            edges = {(cell, False, token.start - left)} if self.usual[token] else set()
            number = self.tokens[at + 1] if token.text in _SIGNS and at + 1 < len(self.tokens) else token
            if number.kind == NUMBER:
                edges.add((cell, True, number.end - left))
            yield token, edges


def spaced(rows: list[CodeLine]) -> list[str]:
    """The text of each row. Extra spaces stay only if they all line it up with a row next to it."""
    as_written, doubtful = set(range(len(rows))), list(range(len(rows)))
    while doubtful:
        at = doubtful.pop()
        if at not in as_written or not rows[at].padded:
            continue
        beside = [each for each in (at - 1, at + 1) if each in as_written]
        edges = {edge for each in beside if rows[each].depth == rows[at].depth for edge in rows[each].edges}
        if not all(choices & edges for choices in rows[at].padded):
            as_written.remove(at)
            doubtful += beside
    return [row.text(at in as_written) for at, row in enumerate(rows)]
