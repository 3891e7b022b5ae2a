"""Writes a screenplay's words into a script, where they stay words."""

from __future__ import annotations

import re
import unicodedata

from gaffe._library import catalog

# The words of the language, and those that the script itself uses.
_TAKEN = """true false and or not mod in if else for on let var param action actor import anime scene
state self time auto forever left right front center cover place subs title credit fps ease seed
background scenery park street room classroom beach space backdrop"""


def string(text: str) -> str:
    """A string has no escapes, so one with both kinds of quote is a sum."""
    if '"' not in text:
        return f'"{text}"'
    if "'" not in text:
        return f"'{text}'"
    return " + ".join(
        f"'{piece}'" if '"' in piece else f'"{piece}"'
        for piece in re.findall("""[^"]+(?="|$)|"[^']*""", text)
    )


class Namer:
    """Gives each thing a plain name that nothing else has."""

    def __init__(self) -> None:
        self._builtin = {*_TAKEN.split(), *(each.name for each in catalog.ALL)}
        self._given: dict[str, int] = {}

    def new(self, text: str, otherwise: str) -> str:
        plain = unicodedata.normalize("NFKD", text.casefold()).encode("ascii", "ignore").decode()
        name = "_".join(re.findall("[a-z0-9]+", plain.replace("'", "")))[:30].rstrip("_") or otherwise
        # Windows has no files with some of these names.
        if name in self._builtin or re.fullmatch(r"\d.*|con|prn|aux|nul|(com|lpt)\d", name):
            name = f"the_{name}"
        stem = name
        while name in self._given:
            self._given[stem] += 1
            name = f"{stem}_{self._given[stem]}"
        self._given[name] = 1
        return name
