"""Changes some characters of a user's files, leaves every other byte as it is, and can take that back."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._base.numerals import decimal_text
from gaffe._base.source import Source, Span, unify_line_ends
from gaffe._library.bundles import is_bundled
from gaffe._output.destinations import writing
from gaffe._output.staging import Staging

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "cp1252")


class Edit(NamedTuple):
    """`text`, whose lines end in LF, takes the place of the span."""

    span: Span
    text: str


class Change(NamedTuple):
    """None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None


def changes_of(edits: Iterable[Edit]) -> list[Change]:
    """Refuses a file that no longer holds the text which the edits were made for."""
    by_source: dict[Source, list[Edit]] = {}
    for edit in edits:
        by_source.setdefault(edit.span.source, []).append(edit)
    return [_change(source, own) for source, own in by_source.items()]


def _change(source: Source, edits: list[Edit]) -> Change:
    path = Path(source.name)
    if is_bundled(source):
        raise Fault(f"`{path.name}` comes with gaffe, and is not yours to change")
    before = contents(path)
    for encoding in _ENCODINGS:
        text = (before or b"").decode(encoding, errors="replace")
        is_same = unify_line_ends(text.removeprefix("\ufeff")) == source.text
        if is_same and text.encode(encoding, errors="replace") == before:
            try:
                return Change(path, before, _edited(text, edits).encode(encoding))
            except UnicodeEncodeError:
                raise Fault(f"`{path.name}` cannot hold these letters", "save it as UTF-8") from None
    raise changed_meanwhile(path)


def _edited(text: str, edits: list[Edit]) -> str:
    """Spans count each line end as one character, and leave a byte order mark out."""
    mark = "\ufeff" * text.startswith("\ufeff")
    characters = re.findall(r"\r\n|.", text[len(mark) :], re.DOTALL)
    line_end = first[0] if (first := re.search(r"\r\n?|\n", text)) else "\n"
    for span, new in sorted(edits, key=lambda edit: -edit.span.start):
        characters[span.start : span.end] = [new.replace("\n", line_end)]
    return mark + "".join(characters)


def contents(path: Path) -> bytes | None:
    return Files().read_bytes(path) if path.exists() else None


def changed_meanwhile(path: Path) -> Fault:
    return Fault(f"`{path.name}` has changed meanwhile, so nothing was saved", "look at it, and try again")


class History:
    def __init__(self) -> None:
        self.done: list[list[Change]] = []
        self.undone: list[list[Change]] = []

    def save(self, changes: list[Change]) -> None:
        if changes := [change for change in changes if change.before != change.after]:
            _write(changes)
            self.done.append(changes)
            self.undone.clear()

    def undo(self) -> None:
        _reverse_last(self.done, self.undone)

    def redo(self) -> None:
        _reverse_last(self.undone, self.done)


def _reverse_last(taken: list[list[Change]], given: list[list[Change]]) -> None:
    if taken:
        reverse = [Change(path, after, before) for path, before, after in taken[-1]]
        _write(reverse)
        taken.pop()
        given.append(reverse)


def _write(changes: list[Change]) -> None:
    for path, before, _ in changes:
        if contents(path) != before:
            raise changed_meanwhile(path)
        if before is not None and not os.access(path, os.W_OK):
            raise Fault(f"`{path.name}` is read-only", "allow writing to it")
    modes = {path: path.stat().st_mode for path, before, _ in changes if before is not None}
    with Staging() as staging:
        for path, _, after in changes:
            if after is not None:
                with staging.create(path) as file:
                    file.write(after)
    for path, _, after in changes:
        with writing(path):
            if after is None:
                path.unlink()
            elif path in modes:
                path.chmod(modes[path])


def number_text(value: float) -> str:
    return decimal_text(value, 3)


def removal(span: Span) -> Edit:
    """Takes its line too, unless something else stands on it."""
    text = span.source.text
    start = text.rfind("\n", 0, span.start) + 1
    before, after = text[start : span.start], text[span.end :].partition("\n")[0]
    if (before + after).strip():
        gap = len(after) - len(after.lstrip())
        return Edit(Span(span.source, span.start, span.end + gap), "")
    return Edit(Span(span.source, start, span.end + len(after) + 1), "")


def insertion(source: Source, offset: int, text: str) -> Edit:
    return Edit(Span(source, offset, offset), text)
