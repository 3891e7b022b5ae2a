"""Changes some characters of a user's files, leaves every other byte as it is, and can take that back."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from gaffe._base import limits
from gaffe._base.decoding import decode_text
from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._base.geometry import Pair
from gaffe._base.numerals import decimal_text
from gaffe._base.source import Source, Span
from gaffe._model.bundles import is_bundled
from gaffe._output.destinations import writing
from gaffe._output.rewriting import rewrite


class Edit(NamedTuple):
    """Replaces a span by `text`, whose lines end in LF."""

    span: Span
    text: str


class Change(NamedTuple):
    """A file's bytes before and after a save. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None

    @property
    def text(self) -> str:
        """What the file reads as afterwards."""
        return decoded(self.path, self.after).text

    def reversed(self) -> Change:
        return Change(self.path, self.after, self.before)


def changes_of(edits: Iterable[Edit]) -> list[Change]:
    """The changes that make these edits. Raises a Fault if a file no longer has the text of their spans."""
    by_file: dict[Path, list[Edit]] = {}
    for edit in edits:
        by_file.setdefault(Path(edit.span.source.name).resolve(), []).append(edit)
    return [_change(own[0].span.source, own) for own in by_file.values()]


def _change(source: Source, edits: list[Edit]) -> Change:
    path = Path(source.name)
    if is_bundled(source):
        raise Fault(f"`{path.name}` comes with gaffe, and is not yours to change")
    before = contents(path)
    if before is None or (saved := decoded(path, before)).text != source.text:
        raise changed_meanwhile(path)
    # The bytes are decoded again with their own line ends, which may be mixed.
    written = before.decode(saved.encoding)
    after = _edited(written, edits, saved).encode(saved.encoding, "replace")
    if decoded(path, after).text != _edited(source.text, edits, Source(source.name, "")):
        raise Fault(f"`{path.name}` cannot hold these letters", "save it as UTF-8")
    return Change(path, before, after)


def decoded(path: Path, data: bytes | None) -> Source:
    return decode_text(data or b"", str(path), path.parent, limits.TEXT_BYTES)


def _edited(written: str, edits: list[Edit], like: Source) -> str:
    """Spans count each line end as one character, and leave a byte order mark out."""
    start = int(like.has_bom)
    characters = re.findall(r"\r\n|.", written[start:], re.DOTALL)
    for span, new in sorted(edits, key=lambda edit: -edit.span.start):
        characters[span.start : span.end] = [new.replace("\n", like.line_end)]
    return written[:start] + "".join(characters)


def contents(path: Path) -> bytes | None:
    return Files().read_bytes(path) if path.exists() else None


def changed_meanwhile(path: Path) -> Fault:
    return Fault(f"`{path.name}` has changed meanwhile, so nothing was saved", "look at it, and try again")


class History:
    """The steps that can be undone and redone. `save` makes one, or raises a Fault and changes nothing."""

    def __init__(self, save: Callable[[list[Change]], None]) -> None:
        self._save = save
        self.done: list[list[Change]] = []
        self.undone: list[list[Change]] = []

    def do(self, changes: list[Change], save: Callable[[list[Change]], None] | None = None) -> None:
        """`save` stands in for the usual one, this time only."""
        if changes := [change for change in changes if change.before != change.after]:
            (save or self._save)(changes)
            self.done.append(changes)
            self.undone.clear()

    def undo(self) -> None:
        self._reverse_last(self.done, self.undone, "undo")

    def redo(self) -> None:
        self._reverse_last(self.undone, self.done, "redo")

    def _reverse_last(self, taken: list[list[Change]], given: list[list[Change]], verb: str) -> None:
        if taken:
            reverse = [change.reversed() for change in taken[-1]]
            try:
                self._save(reverse)
            except Fault as fault:
                raise Fault(f"cannot {verb}: {fault.message}") from None
            taken.pop()
            given.append(reverse)


def write_all(changes: list[Change]) -> None:
    """Writes all of them or none. A file that is not as a change found it is refused."""
    for path, before, _ in changes:
        if contents(path) != before:
            raise changed_meanwhile(path)
    for count, change in enumerate(changes):
        try:
            _write(change)
        except Fault:
            for written in changes[:count]:
                _write(written.reversed())
            raise


def _write(change: Change) -> None:
    path, before, after = change
    with writing(path):
        if after is None:
            path.unlink()
            return
        if before is None:
            path.touch(exist_ok=False)
    rewrite(path, after)


def number_text(value: float) -> str:
    return decimal_text(value, 3)


def pair_text(pair: Pair) -> str:
    return f"({number_text(pair.real)}, {number_text(pair.imag)})"


def removal(span: Span) -> Edit:
    """An edit that deletes the span, and its line too if nothing else stands there."""
    text = span.source.text
    start = text.rfind("\n", 0, span.start) + 1
    before, after = text[start : span.start], text[span.end :].partition("\n")[0]
    if (before + after).strip():
        gap = len(after) - len(after.lstrip())
        return Edit(Span(span.source, span.start, span.end + gap), "")
    return Edit(Span(span.source, start, span.end + len(after) + 1), "")


def insertion(source: Source, offset: int, text: str) -> Edit:
    return Edit(Span(source, offset, offset), text)
