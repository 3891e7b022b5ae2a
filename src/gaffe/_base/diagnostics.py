"""Errors and warnings as data. They are gathered here and printed only at the edge."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

from gaffe._base import limits
from gaffe._base.source import Source, Span

Severity = Literal["error", "warning"]
_EXCERPT_WIDTH = 120
_LONGEST_WORD = 100
# Controls, line breaks, overrides of direction, and bytes that are no text. Joiners belong to words.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# What other tools call things.
_OTHER_WORDS = {
    "nop": "wait pause sleep delay",
    "to": "tween animate",
    "over": "duration time",
    "fill": "color colour",
    "opacity": "alpha",
    "angle": "rotation",
    "at": "position pos",
    "sprite": "image picture",
    "size": "width height",
    "content": "text",
    "pointer": "mouse cursor",
    "press": "click tap",
    "in": "ease_in easein",
    "out": "ease_out easeout",
    "in_out": "ease_in_out easeinout smooth",
}


@dataclass(frozen=True)
class Diagnostic:
    """One error or warning: where it is, its cause, and hints that spell out the mend."""

    severity: Severity
    message: str
    hints: tuple[str, ...]
    _span: Span

    @property
    def file(self) -> str:
        return self._span.source.name

    @property
    def line(self) -> int:
        return self._span.source.locate(self._span.start)[0]

    @property
    def column(self) -> int:
        return self._span.source.locate(self._span.start)[1]

    def __str__(self) -> str:
        lines = [f"{self._span}: {self.severity}: {self.message}", *self._excerpt()]
        return "\n".join(map(printable, lines + [f"  hint: {hint}" for hint in self.hints]))

    def _excerpt(self) -> list[str]:
        text, column = self._span.source.line(self.line), self.column - 1
        if not text.strip():
            return []
        first = max(0, column - _EXCERPT_WIDTH // 2) if len(text) > _EXCERPT_WIDTH else 0
        text, column = text[first : first + _EXCERPT_WIDTH].replace("\t", " "), column - first
        marks = max(1, min(self._span.end - self._span.start, len(text) - column))
        gutter = f"  {self.line} "
        return [f"{gutter}| {text}", f"{' ' * len(gutter)}| {' ' * column}{'^' * marks}"]


class ScriptError(Exception):
    """A script, or a file that it names, has errors. `diagnostics` lists them, with the warnings."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = list(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Fault(Exception):
    """Something wrong with a user's input. Code that knows no place leaves `span` to its caller."""

    def __init__(self, message: str, *hints: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.message, self.hints, self.span = message, hints, span
        self.is_traced = False

    def place(self, span: Span) -> Fault:
        """This fault, at `span` unless it already has a more exact place."""
        self.span = self.span or span
        return self

    def diagnostic(self, fallback: Span, severity: Severity = "error") -> Diagnostic:
        return Diagnostic(severity, self.message, self.hints, self.span or fallback)

    def as_error(self, fallback: Span) -> ScriptError:
        return ScriptError([self.diagnostic(fallback)])

    @property
    def in_one_line(self) -> str:
        return "; ".join([self.message, *self.hints])


class WrongCall(Fault):
    """The fault lies in the options, not in the user's files."""


class placed_at:
    """Gives this place to a fault of the block that has none. A generator would take five times as long."""

    def __init__(self, span: Span) -> None:
        self._span = span

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Fault):
            error.place(self._span)


class AlreadyReported(Exception):
    """Abandons work that rests on something faulty, without a second message about it."""


class Report:
    """The diagnostics of one run, without repeats."""

    def __init__(self) -> None:
        self._found: dict[tuple[Span, str], Diagnostic] = {}
        self._calls: list[tuple[str, Span]] = []
        self._stand_in: tuple[Source, Span, str] | None = None
        self.errors = 0

    def clear(self) -> None:
        self._found, self.errors = {}, 0

    def add(self, diagnostic: Diagnostic) -> None:
        key, calls = (diagnostic._span, diagnostic.message), self._calls
        if self._stand_in and diagnostic._span.source is self._stand_in[0]:
            source, call, hint = self._stand_in
            key, diagnostic = (call, diagnostic.severity), replace(diagnostic, _span=call, hints=(hint,))
            calls = [each for each in calls if each[1].source is not source and each[1] != call]
        elif diagnostic._span.source.is_bundled and (
            own := [each for each in calls if not each[1].source.is_bundled]
        ):
            # The first fault of a bundled actor is that of the declaration which uses it.
            call, calls = own[0][1], own[1:]
            key, diagnostic = (call, diagnostic.severity), replace(diagnostic, _span=call)
        if key in self._found:
            return
        self._found[key] = replace(diagnostic, hints=diagnostic.hints + chain_of_calls(calls))
        self.errors += diagnostic.severity == "error"
        if self.errors >= limits.ERRORS:
            self.raise_errors()

    def error(self, span: Span, message: str, *hints: str) -> None:
        self.add(Diagnostic("error", message, hints, span))

    def warn(self, span: Span, message: str, *hints: str) -> None:
        self.add(Diagnostic("warning", message, hints, span))

    @contextmanager
    def inside(self, *calls: tuple[str, Span]) -> Iterator[None]:
        """What is reported in the block also names these calls that led to it, innermost first."""
        outer, self._calls = self._calls, [*calls, *self._calls]
        try:
            yield
        finally:
            self._calls = outer

    @contextmanager
    def sealed(self, source: Source, call: Span, hint: str) -> Iterator[None]:
        """For text that the user cannot mend: its first error in the block is the call's, with this hint."""
        outer, self._stand_in = self._stand_in, self._stand_in or (source, call, hint)
        try:
            yield
        finally:
            self._stand_in = outer

    def catching(self, span: Span) -> _Catching:
        """Records a fault of the block, at `span` if it has no place, and carries on after the block."""
        return _Catching(self, span)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """In reading order, file by file."""
        files = list(dict.fromkeys(found.file for found in self._found.values()))
        return sorted(self._found.values(), key=lambda found: (files.index(found.file), found._span.start))

    def raise_errors(self) -> None:
        if self.errors:
            raise ScriptError(self.diagnostics)


@dataclass(slots=True)
class _Catching:
    report: Report
    span: Span

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if error is None:
            return False
        if isinstance(error, Fault):
            self.report.add(error.diagnostic(self.span))
        elif isinstance(error, RecursionError):
            self.report.error(self.span, "this is nested too deeply", "flatten it: take out some levels")
        return isinstance(error, Fault | AlreadyReported | RecursionError)


def chain_of_calls(calls: list[tuple[str, Span]]) -> tuple[str, ...]:
    """Hints that trace the way to a fault, innermost call first. A recursion shows once."""
    return tuple(f"in `{name}`, used at {span}" for name, span in dict.fromkeys(calls))[:10]


def suggest(name: str, known: Iterable[str]) -> tuple[str, ...]:
    """A hint that names the nearest of `known`, or nothing when none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    ours = [word for word, others in _OTHER_WORDS.items() if name.casefold() in others.split()]
    nearest = [word for word in ours if word in by_folded] or _near(name.casefold(), by_folded)
    return (f"did you mean `{by_folded[nearest[0]]}`?",) if nearest else ()


def _near(name: str, known: Iterable[str]) -> list[str]:
    """Those that differ by at most one slip in three letters, or only by a start or an end. Nearest first."""
    found = []
    for word in get_close_matches(name, known, n=8):
        short, long = sorted((name, word), key=len)
        slips = _edit_distance(short[:_LONGEST_WORD], long[:_LONGEST_WORD])
        if 3 * slips <= len(long) or (len(short) > 2 and (long.startswith(short) or long.endswith(short))):
            # Swapped letters are the likeliest slip.
            found.append((slips, sorted(word) != sorted(name), word))
    return [word for *_, word in sorted(found, key=lambda each: each[:2])]


def _edit_distance(first: str, second: str) -> int:
    """How many letters have to be added, dropped, changed or swapped with a neighbour."""
    rows = [list(range(len(second) + 1))]
    for i, letter in enumerate(first, 1):
        rows.append(row := [i])
        for j, other in enumerate(second, 1):
            costs = [row[-1] + 1, rows[-2][j] + 1, rows[-2][j - 1] + (letter != other)]
            if i > 1 and j > 1 and (letter, other) == (second[j - 2], first[i - 2]):
                costs.append(rows[-3][j - 2] + 1)
            row.append(min(costs))
    return rows[-1][-1]


def listing(words: Iterable[str], last: str = "or") -> str:
    """The words in backticks, as in "`a`, `b` or `c`"."""
    *most, final = [f"`{word}`" for word in words]
    return f"{', '.join(most)} {last} {final}" if most else final


def short_listing(names: list[str]) -> str:
    """A few as in "`a`, `b` and `c`", and more as in "`a` to `z`"."""
    return listing(names, "and") if len(names) <= 3 else f"`{names[0]}` to `{names[-1]}`"


def printable(text: str) -> str:
    """Keeps a user's control characters from steering a terminal or breaking a line-based file."""
    return _CONTROLS.sub("\ufffd", text)
