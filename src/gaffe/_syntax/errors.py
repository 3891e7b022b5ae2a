"""The messages for errors of syntax: what was found, and how to mend it."""

from __future__ import annotations

import re

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.source import Source, Span
from gaffe._syntax.tokens import END, NAME, STRAY, STRING, Token

_LEADING_KEYWORDS = ("let", "param", "var", "action", "actor", "for", "if", "import", "on")
COMPARISONS = {"<", "<=", ">", ">=", "==", "!="}
# What the parser may expect, besides a mark.
STATEMENT = "a setting, an operation or a compound"
A_VALUE, A_NAME, A_STRING, NOTHING_MORE = "a value", "a name", "a string", "nothing more"
_BARE_COLOR = re.compile(r"[:(,=] *(#[0-9a-fA-F]{3,8}) *[,);]")
_STRAY_HINTS = {
    "“”„‘’": "a word processor curled this quote; write \" or '",  # noqa: RUF001
    "−–—": "write a minus as -",  # noqa: RUF001
    "&": "write `and`",
    "|": "write `or`",
    "!": "write `not`",
    "%": "write a remainder as mod(a, b), and a percentage with no space: 50%",
    "^": "write a power as pow(a, b)",
    "°": "write degrees as 30deg",
    "\0": "save the script as UTF-8 text",
}


def too_deep(span: Span) -> Fault:
    return Fault(
        f"this is nested more than {limits.NESTING} deep", "flatten it: take out some levels", span=span
    )


def unclosed(brace: Span) -> Fault:
    return Fault("this `{` is never closed", "add a `}` where its block ends", span=brace)


def missing_semicolon(gap: Span) -> Fault:
    return Fault("a `;` is missing here", "end every operation and setting with `;`", span=gap)


def unexpected(source: Source, before: list[Token], found: Token, expected: tuple[str, ...]) -> Fault:
    """The fault for a token that cannot stand where it does. `before` is its statement so far."""
    span, last = Span(source, found.start, found.end), before[-1] if before else found
    is_runaway = last is not found and last.kind == STRING and "\n" in last.text
    if is_runaway or found.text in ('"', "'"):
        quote = Span(source, last.start, last.end) if is_runaway else span
        return Fault("this string is not closed", f"end it with {quote.text[0]}", span=quote)
    if bare := _BARE_COLOR.search(source.text, before[0].start if before else found.start, found.start):
        place = Span(source, *bare.span(1))
        return Fault("`#` starts a comment", f'a colour stands in quotes: "{bare[1]}"', span=place)
    if found.kind == STRAY:
        hints = [hint for marks, hint in _STRAY_HINTS.items() if found.text in marks]
        return Fault(f"`{found.text}` means nothing here", *hints or ["take it out"], span=span)
    if found.text == "}" and not before:
        return Fault("this `}` closes nothing", "take it out, or add the `{` that it belongs to", span=span)
    wanted = " or ".join(each if " " in each else f"`{each}`" for each in expected)
    if found.kind == END:
        gap = Span(source, last.end, last.end)
        return Fault(f"the text ends where {wanted} should follow", "finish it", span=gap)
    hints = _hints(
        [token.text for token in before], found, source.text[found.start : found.start + 2], expected
    )
    return Fault(f"expected {wanted}, but found `{found.text[:30]}`", *hints, span=span)


def _hints(words: list[str], found: Token, ahead: str, expected: tuple[str, ...]) -> list[str]:
    """Guesses at what was meant. `ahead` is the two characters at which `found` starts."""
    if ahead in ("//", "/*"):
        return ["start a comment with #"]
    if words[:1] == ["while"]:
        return ["write `pipe(while: condition) { ... }`"]
    if words == ["for"]:
        return ["write `for i in 0..5 { ... }`, with no brackets"]
    if words[:1] == ["if"] and found.text == "=":
        return ["compare with `==`"]
    if words and ahead in ("+=", "-=", "*=", "/=", "++"):
        return ["change a var with `set(n, n + 1);`, and a node with `move` or `set`"]
    if found.text in COMPARISONS and COMPARISONS.intersection(words):
        return ["join two comparisons with `and`: `0 < x and x < 9`"]
    if words == ["import"]:
        return ['write `import "lib.g";`']
    if words and words[-1].endswith("%"):
        return [_STRAY_HINTS["%"]]
    if found.text == "{" and 0 < len(words) <= 2 and words[-1].isidentifier():
        return [f"write `{' '.join(words)}() {{`"]
    if found.text == "=" and "," in expected and words[-1].isidentifier() and words[-2] in ("(", ","):
        return [f"name an argument with a colon: `{words[-1]}: ...`"]
    if found.kind == NAME and found.text in ("s", "ms", "f", "deg") and words:
        return [f"write the unit against its number: `{words[-1]}{found.text}`"]
    if (
        len(words) == 2
        and words[0] not in _LEADING_KEYWORDS
        and (near := suggest(words[0], _LEADING_KEYWORDS))
    ):
        return list(near)
    if "," in expected and found.text in (";", "{", "}"):
        return ["close the bracket that is still open"]
    if "," in expected:
        return ["put a comma between two arguments"]
    if ":" in expected:
        return ["a choice looks like `n > 0 ? 1 : -1`"]
    return ['statements look like `scenery = "a.png";`, `move(leg, 5, 0);` and `pipe(4) { ... }`']
