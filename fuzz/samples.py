"""Seeds, from the project's own examples and docs."""

from __future__ import annotations

import re
import runpy
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[1]


def files(pattern: str) -> list[bytes]:
    return [
        path.read_bytes() for top in ("docs", "examples") for path in sorted((_ROOT / top).rglob(pattern))
    ]


def blocks(language: str) -> list[str]:
    pages = b"".join(files("*.md")).decode()
    return re.findall(rf"^```{language}(?: as .*?)?\n(.*?)^```", pages, re.S | re.M)


@cache
def scripts() -> list[bytes]:
    reference = runpy.run_path(str(_ROOT / "docs/reference.py"))
    texts = [*map(reference["example_script"], reference["documented"]()), *blocks("gaffe")]
    return [text.encode() for text in texts]
