"""Places in the script's texts, as the page names them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from gaffe._base.diagnostics import Diagnostic, Fault
from gaffe._base.source import Source, Span
from gaffe._studio.edits import contents, decoded

Json = dict[str, Any]


def quoted(span: Span) -> str:
    """The line that holds the span, and where that is, for a message."""
    number = span.source.locate(span.start)[0]
    return f"`{span.source.line(number).strip()[:80]}` at {Path(span.source.name).name}:{number}"


class Places:
    """Describes places for the page, which can then read those texts and no other file."""

    def __init__(self) -> None:
        self._sources: dict[str, Source] = {}

    def of(self, span: Span) -> Json:
        line, column = span.source.locate(span.start)
        self._sources[span.source.name] = span.source
        return {"file": span.source.name, "line": line, "column": column}

    def messages(self, diagnostics: Iterable[Diagnostic]) -> list[Json]:
        return [
            {"severity": each.severity, "text": str(each), "place": self.of(each._span)}
            for each in diagnostics
        ]

    def text(self, name: str, as_saved: bool = False) -> str:
        """The text that was last described. While a script has errors, that may not be the one `as_saved`."""
        if name not in self._sources:
            raise Fault("this is not one of the script's texts")
        with suppress(Fault, OSError):
            if as_saved and (data := contents(Path(name))) is not None:
                return decoded(Path(name), data).text
        return self._sources[name].text
