"""Seeds, from the project's own examples, docs and tests."""

from __future__ import annotations

import ast
import re
import runpy
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parents[1]


def files(pattern: str, tops: tuple[str, ...] = ("docs", "examples")) -> list[bytes]:
    return [path.read_bytes() for top in tops for path in sorted((_ROOT / top).rglob(pattern))]


def in_tests(pattern: str) -> list[bytes]:
    """The strings that are written out in the tests' source, and have this pattern."""
    nodes = (node for source in files("test_*.py", ("tests",)) for node in ast.walk(ast.parse(source)))
    texts = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    return [text.encode(errors="replace") for text in sorted(texts) if re.search(pattern, text)]


def blocks(language: str) -> list[str]:
    pages = b"".join(files("*.md")).decode()
    return re.findall(rf"^```{language}(?: as .*?)?\n(.*?)^```", pages, re.S | re.M)


@cache
def scripts() -> list[bytes]:
    reference = runpy.run_path(str(_ROOT / "docs/reference.py"))
    texts = [*map(reference["example_script"], reference["documented"]()), *blocks("gaffe")]
    return [text.encode() for text in texts]
