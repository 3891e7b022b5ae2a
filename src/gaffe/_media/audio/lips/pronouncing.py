"""English by rule, for numbers and for the words that the recogniser's dictionary lacks.

The phonemes only have to be near enough to find the word in a recording.
"""

from __future__ import annotations

import re
import unicodedata

_SMALL = [
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
]
_TENS = ["", "ten", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_LARGE = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
# At each place in a word, the first pattern that fits is taken.
_RULES = {
    "tion": "SH AH N",
    "igh": "AY",
    "t?ch": "CH",
    "sh+": "SH",
    "th": "TH",
    "ph": "F",
    "ng": "NG",
    "qu": "K W",
    "wh": "W",
    "^kn": "N",
    "gh": "G",
    "c(?=[eiy])": "S",
    "g(?=e$)|dg|j": "JH",
    "ck|c+|k+|q": "K",
    "x": "K S",
    "e[ea]+|ie|(?<=.)[iy]$": "IY",
    "oo+|ew|ue": "UW",
    "a[iy]|e[iy]|a(?=[^aeiou]e$)": "EY",
    "[iy](?=[^aeiou]e$)": "AY",
    "oa|ow$|o(?=[^aeiou]e$)|oh?$": "OW",
    "u(?=[^aeiou]e$)": "UW",
    "o[uw]": "AW",
    "o[iy]": "OY",
    "a[uw]|o(?=r)": "AO",
    "[eiu]r(?![aeiour])": "ER",
    "(?<=..[^aeiou])e$": "",
    "a+(?=r)|aa+h*|ah|o": "AA",
    "a$|u+": "AH",
    "a": "AE",
    "e": "EH",
    "y(?=[aeiou])": "Y",
    "i+|y+": "IH",
    "h+": "HH",
    **{f"{letter}+": letter.upper() for letter in "bdfglmnprstvwz"},
}
_ANY_RULE = re.compile("|".join(f"({pattern})" for pattern in _RULES))
_PHONEMES = list(_RULES.values())


def parts_in_letters(word: str) -> list[str]:
    """A word in small letters without accents, or the several that its digits stand for."""
    plain = unicodedata.normalize("NFKD", word.casefold().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))
    plain = "".join(each for each in plain if not unicodedata.combining(each))
    parts: list[str] = []
    for digits, fraction, letters in re.findall(r"(\d[\d,]*)(?:\.(\d+))?|([^\d.,]+)", plain):
        parts += [letters] if letters else _numeral(digits)
        parts += ["point", *(_SMALL[int(digit)] for digit in fraction)] if fraction else []
    return parts


def phonemes_by_rule(word: str) -> str:
    """In the recogniser's notation. A word in another alphabet gets a neutral vowel for each two letters."""
    found = (_PHONEMES[(rule.lastindex or 1) - 1] for rule in _ANY_RULE.finditer(word))
    return " ".join(filter(None, found)) or " ".join(["AH"] * -(-len(word) // 2))


def _numeral(digits: str) -> list[str]:
    if re.fullmatch(r"1[1-9][1-9]\d|20[1-9]\d", digits):  # a year
        return _number(int(digits[:2])) + _number(int(digits[2:]))
    digits = digits.replace(",", "")
    if len(digits) > 12 or digits.startswith("0"):
        return [_SMALL[int(digit)] for digit in digits]
    return _number(int(digits))


def _number(number: int) -> list[str]:
    if number < len(_SMALL):
        return [_SMALL[number]]
    size = next((size for size in _LARGE if size <= number), 10)
    count, rest = divmod(number, size)
    head = [_TENS[count]] if size == 10 else [*_number(count), _LARGE[size]]
    return head + (_number(rest) if rest else [])
