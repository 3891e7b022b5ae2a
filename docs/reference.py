"""Writes docs/reference/builtins.md from the library's declarations: `python docs/reference.py`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gaffe._base.source import LIBRARY
from gaffe._library import catalog
from gaffe._library.defaults import default_text
from gaffe._library.nodes.scenes import SCENE
from gaffe._library.nodes.shapes import Shape
from gaffe._library.settings import SETTINGS
from gaffe._model import timing
from gaffe._model.placement import COMMON
from gaffe._score import types
from gaffe._score.declarations import (
    REQUIRED,
    Builtin,
    DurationRule,
    EventKind,
    Function,
    NodeKind,
    Operation,
    Parameter,
)

PAGE = Path(__file__).parent / "reference/builtins.md"
STOCK = """scenery = "park.svg";
scenery.regions = "park.lm";
circle ball(20, at: (60, 90), fill: "tomato");
sprite twinkle("star*.png", at: (240, 60));
{declarations}
anime("example", 320, 180) {{
  {members}
}}"""
_LENGTHS = {
    DurationRule.INSTANT: "An instant.",
    DurationRule.FIXED: "It has its own length, and is never scaled.",
}
_PUBLIC = re.compile(r"^((?:# .*\n)*)(actor|action) ([a-z][^{]*) [{]", re.MULTILINE)
_LINES = tuple(each.parameter for each in (Shape.trim, Shape.dash, Shape.dash_offset, Shape.cap, Shape.join))
_SHARED = (*COMMON, *_LINES, *timing.OPTIONS, timing.OVER, timing.EASE, timing.SPEED)


def documented() -> list[Builtin]:
    return [*catalog.ALL, SCENE]


def example_lines(builtin: Builtin) -> str:
    """A function's example is an expression; this is the line that uses it."""
    text = builtin.example
    if not isinstance(builtin, Function):
        return text
    if builtin.result == types.EASE:
        return f"move(ball, 200, 0, over: 1s, ease: {text});"
    if builtin.result == types.TRANSITION:
        return f'scene next(background: "navy", enter: {text}) {{ nop(1s); }}'
    return (
        f"circle c(40, at: (160, 90), fill: {text});"
        if builtin.result == types.GRADIENT
        else f"text t(str({text}));"
    )


def example_script(builtin: Builtin) -> str:
    text = example_lines(builtin)
    first = text.split(maxsplit=1)[0]
    if "anime" in text:
        return text
    if first in (*catalog.NODE_KINDS, "on", "actor"):
        return STOCK.format(declarations=text, members="nop(1s);")
    return STOCK.format(declarations="", members=text)


def _default(parameter: Parameter) -> str:
    text = default_text(parameter)
    return "read-only" if parameter.read_only else text and f"`{text}`"


def _table(parameters: Iterable[Parameter], heading: str = "argument") -> Iterator[str]:
    rows = [
        f"| `{each.name}` | {each.arg_type.description} | {_default(each)} | {each.meaning} |"
        for each in parameters
    ]
    yield from [f"| {heading} | takes | default | meaning |", "|---|---|---|---|", *rows, ""] if rows else []


def _signature(builtin: Builtin) -> str:
    shown = [each for each in builtin.parameters if each not in (*COMMON, *_LINES) and not each.read_only]
    words = [each.name + ":" * (each.default is not REQUIRED) for each in shown]
    if isinstance(builtin, Operation) and builtin.sets_properties:
        words.append("properties")
    if isinstance(builtin, NodeKind) and builtin.ready_made:
        return builtin.name
    return "on " * isinstance(builtin, EventKind) + builtin.name + (f"({', '.join(words)})" if words else "")


def _entries(builtins: Iterable[Builtin]) -> Iterator[str]:
    for builtin in sorted(builtins, key=lambda each: each.name):
        notes = [builtin.summary]
        if isinstance(builtin, Operation):
            notes += [
                _LENGTHS.get(builtin.duration_rule, ""),
                "Also in counted scripts." * bool(builtin.role),
                f'It needs `import "{builtin.bundle}";`.' * bool(builtin.bundle),
            ]
        yield from [f"### {builtin.name}", f"`{_signature(builtin)}`", "", " ".join(filter(None, notes)), ""]
        yield from _table(each for each in builtin.parameters if each not in _SHARED)
        yield from ["```gaffe", example_lines(builtin), "```", ""]


def _rows(builtins: Iterable[Builtin], heading: str, bare: bool = False) -> Iterator[str]:
    yield from [f"| {heading} | meaning | example |", "|---|---|---|"]
    for each in builtins:
        notes = "".join(
            f" `{part.name}`: {part.meaning}." for part in each.parameters if part.meaning and not bare
        )
        yield f"| `{each.name if bare else _signature(each)}` | {each.summary}{notes} | `{each.example}` |"
    yield ""


def _libraries() -> Iterator[str]:
    """A library's actors and actions are described by the comments above them."""
    yield from ['These come with gaffe. Start a script with `import "gaffe:motions";` or the like.', ""]
    for path in sorted(LIBRARY.glob("*.g")):
        name, text = f"gaffe:{path.stem}", path.read_text(encoding="utf-8")
        summary, page = re.match(r"# (.*); docs/(\S+) describes", text).groups()
        yield from [f"### {name}", f"{summary}. [More about them](../{page}).", ""]
        if operations := sorted(each.name for each in catalog.OPERATIONS.values() if each.bundle == name):
            yield from [", ".join(f"[`{each}`](#{each})" for each in operations), ""]
        rows = []
        for comment, kind, signature in _PUBLIC.findall(text):
            meaning = " ".join(line[2:] for line in comment.splitlines())
            signature = " ".join(signature.split()).replace("( ", "(").replace(", )", ")")
            rows.append(
                f"| `{re.sub(r' = (?:_[a-z_]+(?:[(]size[)])?)', ' = ...', signature)}` | {kind} | {meaning} |"
            )
        yield from ["| name | kind | meaning |", "|---|---|---|", *rows, ""] if rows else []


def page() -> str:
    functions = [each for each in catalog.ALL if isinstance(each, Function)]
    lines = [
        "# Built-in names",
        "",
        "Every built-in name. `python docs/reference.py` writes this page from the source.",
        "[The language](timed.md) explains how they fit together. In a signature, `name:` may be left out.",
        "Each example runs as a test, in this script, beside the files of [stock](../stock):",
        "",
        "```gaffe",
        STOCK.format(declarations="# declarations", members="# members"),
        "```",
        "",
        "## Settings",
        *_table(SETTINGS.parameters, "setting"),
        "## Compounds",
        *_rows(catalog.COMPOUNDS.values(), "compound", bare=True),
        *_table(timing.OPTIONS, "option"),
        "## Operations",
        "Every operation takes `delay:` and `mix:`, as a compound does.",
        "These options mean the same wherever a signature lists them.",
        "",
        *_table((timing.OVER, timing.EASE, timing.SPEED), "option"),
        *_entries(catalog.OPERATIONS.values()),
        "## Nodes",
        "Every argument of a node is a property. All but scenes and the ready-made nodes have these too.",
        "",
        *_table(COMMON, "property"),
        "Every shape has these as well: `circle`, `ellipse`, `rect`, `path`, `arrow`, `row` and `column`.",
        "",
        *_table(_LINES, "property"),
        *_entries([*catalog.NODE_KINDS.values(), *catalog.READY_MADE, SCENE]),
        "## Events",
        *_rows(catalog.EVENTS.values(), "handler"),
    ]
    sections = {"Eases": types.EASE, "Transitions": types.TRANSITION, "Gradients": types.GRADIENT}
    for title, result in sections.items():
        lines += [f"## {title}", *_rows((each for each in functions if each.result == result), "name")]
    lines += [
        "## Functions",
        *_rows((each for each in functions if each.result not in sections.values()), "name"),
    ]
    return "\n".join([*lines, "## Libraries", *_libraries()])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
