"""Lays a script out. Only white space changes, and the lines break where their author broke them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from gaffe._base.diagnostics import Report
from gaffe._base.source import Source, Span
from gaffe._syntax.parser import parse_script
from gaffe._syntax.spacing import CodeLine, spaced, usual_gaps
from gaffe._syntax.tokens import CLOSERS, COMMENT, OPENERS, STATEMENT_ENDS, Token, tokens_of

_INDENT = "  "
_BEFORE_COMMENT = 2

_Line = list[Token]


def formatted(source: Source) -> str:
    """The script's text, laid out. Raises ScriptError for a syntax error."""
    report = Report()
    script = parse_script(source, report)
    report.raise_errors()
    tokens = tokens_of(source.text)
    lines, usual = _lines(tokens), usual_gaps(tokens, script)
    rows = [
        CodeLine(depth, [token for token in line if token.kind != COMMENT], usual)
        for line, depth in zip(lines, _depths(lines), strict=True)
    ]
    texts = [
        _INDENT * row.depth + (code or line[0].text) if line else ""
        for line, row, code in zip(lines, rows, spaced(rows), strict=True)
    ]
    _add_trailing_comments(texts, lines, source)
    text = "".join(f"{each}\n" for each in texts)
    if [token[:2] for token in tokens_of(text)] != [token[:2] for token in tokens]:
        report.error(Span(source), "formatting would change what this script says", "lay it out by hand")
        report.raise_errors()
    return text


def _lines(tokens: list[Token]) -> list[_Line]:
    """Groups tokens by line. Blank lines in a row become one empty list, or none just inside a bracket."""
    lines: list[_Line] = []
    for token in tokens:
        breaks = token.gap.count("\n")
        if lines and breaks > 1 and lines[-1][-1].text not in OPENERS and token.text not in CLOSERS:
            lines.append([])
        if breaks or not lines:
            lines.append([])
        lines[-1].append(token)
    return lines


def _depths(lines: list[_Line]) -> Iterator[int]:
    """The indent of each line: one more than that of its open bracket, or of the statement it continues."""
    opened: list[int] = []
    statement: int | None = None
    brackets = 0
    for line in lines:
        first = line[0].text if line else ""
        if first in CLOSERS:
            depth = opened[-1]
        elif statement is not None and not brackets:
            depth = statement + (first != "{")
        else:
            depth = opened[-1] + 1 if opened else 0
        yield depth
        for token in line:
            if statement is None and token.kind != COMMENT:
                statement = depth
            if token.text in OPENERS:
                opened.append((statement or 0) if token.text == "{" else depth)
            elif token.text in CLOSERS:
                opened.pop()
            brackets += (token.text in ("(", "[")) - (token.text in (")", "]"))
            if token.text in STATEMENT_ENDS:
                statement = None


def _add_trailing_comments(texts: list[str], lines: list[_Line], source: Source) -> None:
    """Comments that follow one another in one column stay in one column."""

    def width(at: int) -> int:
        return len(texts[at].rpartition("\n")[2])

    commented = [at for at, line in enumerate(lines) if len(line) > 1 and line[-1].kind == COMMENT]
    for written, group in groupby(commented, lambda at: source.locate(lines[at][-1].start)[1] - 1):
        together = list(group)
        column = max(max(map(width, together)) + _BEFORE_COMMENT, written if len(together) > 1 else 0)
        for at in together:
            texts[at] += " " * (column - width(at)) + lines[at][-1].text
