"""Commands that gaffe prints for the user to type."""

from __future__ import annotations

import re
import shlex
import sys


def quoted(*words: str) -> str:
    """The words as this platform's shell takes them. On Windows, cmd and PowerShell share double quotes."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(word if re.fullmatch(r"[\w./:\\=+-]+", word) else _for_windows(word) for word in words)


def _for_windows(word: str) -> str:
    # Backslashes are literal, except before a quote.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
