"""Output names with `{column}` in them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence as Values
from dataclasses import dataclass, replace
from pathlib import Path

from gaffe._base.diagnostics import WrongCall
from gaffe._driver.rendering import Options, target_of
from gaffe._output.target import Sequence, Target

_FIELD = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_UNSAFE = re.compile(r'[/\\:*?"<>|%\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|^[.~-]|\.$')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_VALUE_BYTES = 100


@dataclass(frozen=True)
class OutputName:
    """The kind of output is settled before any value goes in, so no value can change it."""

    columns: list[str]
    _numbered: Target

    @staticmethod
    def parse(output: str, options: Options) -> OutputName:
        columns: list[str] = []

        def number(found: re.Match[str]) -> str:
            if found[0] in ("{{", "}}"):
                return found[0]
            if not (found[1] or "").strip():
                hint = "write a column like `{name}`, and a brace itself like `{{` or `}}`"
                raise WrongCall(f"the braces in `{output}` name no column", hint)
            columns.append(found[1].strip())
            return f"{{{len(columns) - 1}}}"

        target_of(output, options)  # so that a message quotes the name as it was given
        return OutputName(columns, target_of(_FIELD.sub(number, output), options))

    def target(self, values: Values[str]) -> Target:
        """With a value for each of `columns`."""
        safe, target = [safe_name(value) for value in values], self._numbered
        if isinstance(target, Sequence):
            folder, before, after = (
                part.format(*safe) for part in (str(target.folder), target.before, target.after)
            )
            return Sequence(Path(folder), before, target.digits, after)
        return replace(target, path=Path(str(target.path).format(*safe)))


def safe_name(value: str) -> str:
    """One part of a path on any system: never empty, hidden, an option, a device or the way up."""
    text = unicodedata.normalize("NFC", " ".join(value.split()))
    text = text.encode(errors="replace")[:_LONGEST_VALUE_BYTES].decode(errors="ignore").rstrip()
    text = _UNSAFE.sub("_", text)
    return f"_{text}" if not text or _WINDOWS_DEVICE.match(text) else text
