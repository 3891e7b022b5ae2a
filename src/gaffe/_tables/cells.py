"""The text of a table's cell, as the text that `--set` would take."""

from __future__ import annotations

import re
from collections.abc import Iterable

from gaffe._base.diagnostics import Fault
from gaffe._score import types

# What spreadsheets write in English, German, French, Spanish, Italian, Portuguese and Dutch.
_TRUE = ("true", "yes", "y", "1", "wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar")
_FALSE = ("false", "no", "n", "0", "falsch", "faux", "falso", "onwaar")
FAILED_FORMULA = re.compile(r"#(N/A|DIV/0!|NAME\?|(NULL|NUM|REF|VALUE|SPILL|CALC|ERROR)!|#{3,})|Err:5\d\d")
_QUANTITY = re.compile(
    r"([-+\u2212]?)([0-9.,](?:[0-9.,'\u2019\s]*[0-9.])?)([eE][-+]?[0-9]+)?\s*(%|°|[a-zA-Z]*)"
)
# An amount of money, and a negative number in an accountant's brackets.
_MONEY = re.compile(r"([-+\u2212]?)\s*(?:[$€£¥₹]\s*([-\u2212]?[0-9.,].*)|([0-9.,].*?)\s*[$€£¥₹])")
_BRACKETED = re.compile(r"([$€£¥₹]?)\s*\(([$€£¥₹]?\s*[0-9][0-9.,]*\s*[$€£¥₹]?)\)")
_NARROWED = {ord(char) + 0xFEE0: char for char in "0123456789.,+-%"}
_OTHER_MARK = {".": ",", ",": "."}


def decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The mark that a table's numbers use, if those that can be read in one way only agree on it.

    If they tell nothing, it is a point in a table that has commas between its cells and none in its numbers.
    """
    numbers = {found[2] for cell in cells if (found := _QUANTITY.fullmatch(cell))}
    marks = {mark for readings in map(_readings, numbers) if len(readings) == 1 for mark in readings}
    if not marks and separator == "," and not any("," in digits for digits in numbers):
        return "."
    return marks.pop() if len(marks) == 1 else None


def number_in(text: str) -> float:
    """Without its unit, and with a point as the decimal mark if it may be either. 0 for any other text."""
    found = _QUANTITY.fullmatch(plain_number(text))
    number = float(next(iter(_readings(found[2]).values()), 0)) if found else 0.0
    return -number if found and found[1] not in "+" else number


def plain_number(text: str) -> str:
    """`-$1,200`, `($1,200)` and `1,200-` as `-1,200`, and full-width digits as plain ones."""
    text = text.translate(_NARROWED)
    if text.endswith("-") and _QUANTITY.fullmatch(text[:-1]):
        return f"-{text[:-1]}"
    if found := _BRACKETED.fullmatch(text):
        text = f"-{found[1]}{found[2]}"
    return found[1] + (found[2] or found[3]) if (found := _MONEY.fullmatch(text)) else text


def unit_of(text: str) -> str | None:
    """As a script spells it, and "" for a bare number. None if the text is no number."""
    found = _QUANTITY.fullmatch(text)
    return found[4].lower().replace("°", "deg") if found and _readings(found[2]) else None


def param_text(text: str, kind: types.Type, mark: str | None) -> str:
    """For a param of this type, in a table with this decimal mark. Raises a Fault rather than guess."""
    if FAILED_FORMULA.fullmatch(text):
        raise Fault(
            f"`{text}` is a spreadsheet's error, not a value", "mend the cell, and save the table again"
        )
    if kind == types.TRUTH:
        if text.casefold() not in _TRUE + _FALSE:
            raise Fault(f"`{text}` is neither true nor false", "write `true` or `false`")
        return str(text.casefold() in _TRUE).lower()
    return _quantity(text, kind, mark) if kind.is_quantity else text


def _quantity(text: str, kind: types.Type, mark: str | None) -> str:
    """Only a plain number: as an expression, a date such as 2030-01-02 would pass for 2027."""
    found = _QUANTITY.fullmatch(text)
    if not found or not (readings := _readings(found[2])):
        example = "1.5s" if kind.seconds else "30deg" if kind.radians else "1.5"
        raise Fault(f"`{text}` is not {kind}", f"write it like `{example}`")
    sign, _, exponent, unit = found.groups("")
    if len(set(readings.values())) > 1:
        if mark is None:
            fraction, whole = sorted(readings.values())
            raise Fault(f"`{text}` could be {fraction} or {whole}", f"write `{fraction}0` or `{whole}`")
        readings = {mark: readings[mark]}
    number = next(iter(readings.values()))
    return f"{'' if sign in '+' else '-'}{number}{exponent}{unit.lower().replace('°', 'deg')}"


def _readings(digits: str) -> dict[str, str]:
    """For each decimal mark with which the digits make sense, the number as a script writes it."""
    readings = {}
    for mark, other in _OTHER_MARK.items():
        grouped = rf"[1-9][0-9]{{0,2}}(?:[{other}'\u2019\s][0-9]{{3}})+"
        if found := re.fullmatch(rf"(?=.*[0-9])([0-9]*|{grouped})(?:[{mark}]([0-9]*))?", digits):
            whole = re.sub("[^0-9]", "", found[1]) or "0"
            readings[mark] = f"{whole}.{found[2]}" if found[2] else whole
    return readings
