"""The characters that LaTeX's commands stand for, and how each is spaced."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from enum import IntEnum
from functools import cache
from pathlib import Path

from latex2mathml.symbols_parser import SYMBOLS, SYMBOLS_FILE


class AtomClass(IntEnum):
    """TeX's classes of atom, which decide the space between neighbours."""

    ORDINARY = 0
    OPERATOR = 1
    BINARY = 2
    RELATION = 3
    OPENING = 4
    CLOSING = 5
    PUNCTUATION = 6
    INNER = 7
    SPACE = 8  # no atom: its neighbours are spaced as if it were not there


_ROLES = {
    "mathop": AtomClass.OPERATOR,
    "mathbin": AtomClass.BINARY,
    "mathrel": AtomClass.RELATION,
    "mathopen": AtomClass.OPENING,
    "mathclose": AtomClass.CLOSING,
    "mathpunct": AtomClass.PUNCTUATION,
}
# Where the table of symbols differs from LaTeX.
_AS_IN_LATEX = {
    "-": ("\u2212", AtomClass.BINARY),
    "*": ("\u2217", AtomClass.BINARY),
    ":": (":", AtomClass.RELATION),
    ".": (".", AtomClass.ORDINARY),
    "!": ("!", AtomClass.CLOSING),
    r"\ast": ("\u2217", AtomClass.BINARY),
    r"\cdot": ("⋅", AtomClass.BINARY),
    r"\bullet": ("∙", AtomClass.BINARY),
    r"\setminus": ("\u2216", AtomClass.BINARY),
    r"\sim": ("\u223c", AtomClass.RELATION),
    r"\triangle": ("△", AtomClass.ORDINARY),
    r"\vdots": ("⋮", AtomClass.ORDINARY),
    r"\lvert": ("|", AtomClass.OPENING),
    r"\rvert": ("|", AtomClass.CLOSING),
    r"\lVert": ("‖", AtomClass.OPENING),
    r"\rVert": ("‖", AtomClass.CLOSING),
    r"\cdots": ("⋯", AtomClass.INNER),
    r"\ddots": ("⋱", AtomClass.INNER),
    r"\dots": ("…", AtomClass.INNER),
    r"\ldots": ("…", AtomClass.INNER),
}
# The letters that Unicode had before it gave each alphabet a block.
_OLDER_NAMES = {"FRAKTUR": "BLACK-LETTER"}


@cache
def _roles_by_character() -> dict[str, AtomClass | None]:
    """None for a character that only goes over or under another."""
    lines = Path(SYMBOLS_FILE).read_text(encoding="utf-8").splitlines()
    rows = (line.split("^") for line in lines if not line.startswith("#"))
    marks = ("mathaccent", "mathover", "mathunder", "mathradical")
    return {
        chr(int(row[0], 16)): None if row[5] in marks else _ROLES.get(row[5], AtomClass.ORDINARY)
        for row in rows
    }


def symbol(token: str) -> tuple[str, AtomClass] | None:
    """What a command or a single character draws. None if it is no symbol."""
    if token in _AS_IN_LATEX:
        return _AS_IN_LATEX[token]
    if token.startswith("\\") and token not in SYMBOLS:
        return None
    char = chr(int(SYMBOLS[token], 16)) if token.startswith("\\") else token
    role = _roles_by_character().get(char, AtomClass.ORDINARY)
    return None if role is None else (char, role)


def symbol_commands() -> list[str]:
    return [name for name in SYMBOLS if re.fullmatch(r"\\[a-zA-Z]+", name)]


@cache
def lettered(char: str, alphabet: str | None) -> str:
    """The character in an alphabet, as Unicode names those: "BOLD", say, or "" for upright.

    With None it is as in plain maths: italic, but for digits and Greek capitals.
    """
    name = unicodedata.name(char, "")
    if alphabet is None or alphabet == "BOLD ITALIC":
        is_upright = name.startswith(("DIGIT", "GREEK CAPITAL", "NABLA"))
        alphabet = f"{alphabet or 'ITALIC'}".removesuffix("ITALIC" * is_upright).strip()
    if not alphabet:
        return char
    if (char, alphabet) == ("h", "ITALIC"):
        return "\N{PLANCK CONSTANT}"
    name = re.sub(r"^(LATIN|GREEK) |LETTER |LUNATE ", "", name).replace("LAMBDA", "LAMDA")
    for full in (f"MATHEMATICAL {alphabet} {name}", f"{_OLDER_NAMES.get(alphabet, alphabet)} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(full)
    return char
