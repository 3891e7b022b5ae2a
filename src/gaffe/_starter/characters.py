"""A character from a user's picture: searched as `skeleton: auto` does, and written out as a declaration."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from gaffe._base.diagnostics import WrongCall, printable
from gaffe._base.files import Files, Warn
from gaffe._library.puppets.rigged_picture import traced
from gaffe._media.image import opening
from gaffe._rig.finding.findings import PARENTS, Findings, find_figure

_PLAIN_NAME = re.compile(r"[a-z][a-z0-9_]{0,23}")
_WORDS = ("true", "false", "and", "or", "not", "mod", "in", "if", "else", "for", "on", "let", "face")


def rigged(path: Path, warn: Warn) -> Findings:
    files, name = Files(), str(path)
    files.check_given(path)
    files.set_script(path.parent)
    picture = opening.load(path, files, warn)
    found = find_figure(traced(picture), picture.size, name)
    found.check_riggable(name)
    for warning in filter(None, (found.several(name), found.doubt(name))):
        warn(warning)
    return found


def declaration(path: Path, found: Findings) -> str:
    """It is laid out as `gaffe fmt` leaves it."""
    arguments = [_string(path.as_posix()), *["cutout: true"] * bool(found.cutout), f"drawn: {found.drawn}"]
    lines = list(_joints(None, found))
    if found.eyes:
        mouth = f", mouth: {_pair(found.mouth)}" if found.mouth else ""
        lines.append(f"face face(eyes: [{', '.join(map(_pair, found.eyes))}]{mouth});")
    return "\n".join([f"puppet {_name(path)}({', '.join(arguments)}) {{", *_indented(lines), "}"])


def _joints(parent: str | None, found: Findings) -> Iterator[str]:
    for name in (name for name, above in PARENTS.items() if above == parent and name in found.joints):
        head, inner = f"joint {name}{_pair(found.joints[name])}", list(_joints(name, found))
        if len(inner) > 1:
            yield from [f"{head} {{", *_indented(inner), "}"]
        else:
            yield f"{head} {{ {inner[0]} }}" if inner else f"{head};"


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _pair(place: Sequence[int]) -> str:
    return f"({place[0]}, {place[1]})"


def _name(path: Path) -> str:
    """The file's name, if a script can use that for nothing else."""
    name = re.sub(r"[ -]", "_", path.stem.lower())
    is_free = name not in (*_WORDS, *PARENTS)
    return name if _PLAIN_NAME.fullmatch(name) and is_free else "hero"


def _string(text: str) -> str:
    quote = "'" if '"' in text else '"'
    if quote in text or "\\" in text or printable(text) != text:
        raise WrongCall(f"a script cannot name the file `{text}`", "give the file a plainer name")
    return quote + text + quote
