"""Words for a slip of syntax: what was found, and how to mend it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.source import Span

_LEADING_KEYWORDS = ("let", "param", "var", "action", "actor", "for", "if", "import", "on")
_MARKS = {"COMMA": ",", "RPAR": ")", "RSQB": "]", "_END": ";", "LBRACE": "{", "EQUAL": "=", "IN": "in"}
_COMPARISONS = {"<", "<=", ">", ">=", "==", "!="}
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


@dataclass
class Slip:
    """A token that cannot stand where it does. `statement` holds the terminals that came before it."""

    terminal: str
    span: Span
    statement: list[tuple[str, Span]]
    accepts: Callable[[str], bool]

    def lacks_semicolon(self) -> bool:
        if not self.statement or not self.accepts("_END") or self.terminal == "STRAY":
            return False
        last_terminal, last = self.statement[-1]
        on_new_line = "\n" in self.span.source.text[last.end : self.span.start]
        follows_call = last_terminal == "RPAR" and self.terminal == "NAME"
        return self.terminal in ("RBRACE", "$END") or on_new_line or follows_call

    def missing_semicolon(self) -> Fault:
        return Fault("a `;` is missing here", "end every operation and setting with `;`", span=self._gap())

    def explain(self) -> Fault:
        if fault := self._unclosed_string():
            return fault
        source, start = self.span.source, self.statement[0][1].start if self.statement else self.span.start
        if bare := _BARE_COLOR.search(source.text, start, self.span.start):
            place = Span(source, *bare.span(1))
            return Fault("`#` starts a comment", f'a colour stands in quotes: "{bare[1]}"', span=place)
        found = self.span.text[:30]
        if self.terminal == "STRAY":
            hints = [hint for marks, hint in _STRAY_HINTS.items() if found in marks]
            return Fault(f"`{found}` means nothing here", *hints or ["take it out"], span=self.span)
        if self.terminal == "RBRACE" and not self.statement:
            return Fault(
                "this `}` closes nothing", "take it out, or add the `{` that it belongs to", span=self.span
            )
        if self.terminal == "$END":
            return Fault(
                f"the text ends where {self._expected()} should follow", "finish it", span=self._gap()
            )
        return Fault(f"expected {self._expected()}, but found `{found}`", *self._hints(), span=self.span)

    def _gap(self) -> Span:
        last = self.statement[-1][1] if self.statement else self.span
        return Span(last.source, last.end, last.end)

    def _unclosed_string(self) -> Fault | None:
        runaway = [
            span for terminal, span in self.statement[-1:] if terminal == "STRING" and "\n" in span.text
        ]
        if runaway or self.span.text in ('"', "'"):
            quote = runaway[0] if runaway else self.span
            return Fault("this string is not closed", f"end it with {quote.text[0]}", span=quote)
        return None

    def _expected(self) -> str:
        if self.accepts("BROKEN"):
            return "a setting, an operation or a compound"
        if self.accepts("NUMBER"):
            return "a value"
        marks = [f"`{mark}`" for terminal, mark in _MARKS.items() if self.accepts(terminal)]
        if self.accepts("LPAR") and (not marks or len(self.statement) == 1):
            marks.insert(0, "`(`")
        return " or ".join(marks) or ("a name" if self.accepts("NAME") else "a string")

    def _hints(self) -> tuple[str, ...]:
        words = [span.text for _, span in self.statement]
        if self.span.source.text.startswith(("//", "/*"), self.span.start):
            return ("start a comment with #",)
        if words[:1] == ["while"]:
            return ("write `pipe(while: condition) { ... }`",)
        if words == ["for"]:
            return ("write `for i in 0..5 { ... }`, with no brackets",)
        if words[:1] == ["if"] and self.terminal == "EQUAL":
            return ("compare with `==`",)
        if words and self.span.source.text.startswith(("+=", "-=", "*=", "/=", "++"), self.span.start):
            return ("change a var with `set(n, n + 1);`, and a node with `move` or `set`",)
        if self.span.text in _COMPARISONS and _COMPARISONS.intersection(words):
            return ("join two comparisons with `and`: `0 < x and x < 9`",)
        if words == ["import"]:
            return ('write `import "lib.g";`',)
        if words and words[-1].endswith("%"):
            return (_STRAY_HINTS["%"],)
        if self.terminal == "LBRACE" and 0 < len(words) <= 2 and words[-1].isidentifier():
            return (f"write `{' '.join(words)}() {{`",)
        if self.terminal == "EQUAL" and self.accepts("COLON"):
            return (f"name an argument with a colon: `{words[-1]}: ...`",)
        if self.terminal == "NAME" and self.span.text in ("s", "ms", "f", "deg") and words:
            return (f"write the unit against its number: `{words[-1]}{self.span.text}`",)
        if (
            len(words) == 2
            and words[0] not in _LEADING_KEYWORDS
            and (near := suggest(words[0], _LEADING_KEYWORDS))
        ):
            return near
        if self.accepts("COMMA") and self.terminal in ("_END", "LBRACE", "RBRACE"):
            return ("close the bracket that is still open",)
        if self.accepts("COMMA"):
            return ("put a comma between two arguments",)
        return ('statements look like `scenery = "a.png";`, `move(leg, 5, 0);` and `pipe(4) { ... }`',)
