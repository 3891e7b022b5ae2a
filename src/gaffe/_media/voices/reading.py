"""Turns a line as people write it into text that the synthesiser reads as they would."""

from __future__ import annotations

import re
import unicodedata

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._media.audio.words import word_spans

# Every voice also reads Latin letters. The languages are named as eSpeak NG names them.
_LANGUAGES_OF = {
    "Arab": "ar fa ps sd ug ur",
    "Armn": "hy hyw",
    "Beng": "as bn bpy",
    "Cyrl": "ba be bg cv kk ky mk mn nog ru sr tt uk",
    "Deva": "hi kok mr ne",
    "Ethi": "am ti",
    "Geor": "ka",
    "Grek": "el grc",
    "Gujr": "gu",
    "Guru": "pa",
    "Hang": "ko",
    "Hani": "cmn hak yue zh",
    "Hebr": "he",
    "Hira": "ja",
    "Kana": "ja",
    "Knda": "kn",
    "Mlym": "ml",
    "Mymr": "my shn",
    "Orya": "or",
    "Sinh": "si",
    "Taml": "ta",
    "Telu": "te",
    "Thai": "th",
}
_SHARED_SCRIPTS = ("Latn", "Zyyy", "Zinh")
# Other symbols, such as emoji and notes, are decoration, which the synthesiser would describe.
_SAID_SYMBOLS = "+=°×÷\N{MINUS SIGN}"
_MONEY = {"$": ("dollar", "cent"), "£": ("pound", "pence"), "€": ("euro", "cent")}
_TITLES = {"mr": "mister", "mrs": "missus", "ms": "miz", "dr": "doctor", "prof": "professor"}
# The synthesiser would spell these out. It takes what stands in double brackets as phonemes.
_NOISES = {"sh+": "ʃʃʃ", "mm+": "mmm", "z{2,}": "zzz", "gr{2,}": "ɡɹˈɜːɹ", "br{2,}": "bɹˈɜːɹ"}  # noqa: RUF001


def check_line(text: str) -> None:
    """Refuses what no voice can say."""
    if len(text) > limits.LINE_CHARACTERS:
        message = f"this line has {len(text):,} characters, and the limit is {limits.LINE_CHARACTERS:,}"
        raise Fault(message, "cut it into several lines, each with its own `say`")
    spans = word_spans(text)
    if any(end - start > limits.WORD_CHARACTERS for start, end in spans):
        message = f"a word of this line has more than the limit of {limits.WORD_CHARACTERS} characters"
        raise Fault(message, "put spaces in it")
    if not spans:
        raise Fault("this line has no words to say", "write some; for a silence, use `nop(1s);`")


def check_script(text: str, language: str, voice: str) -> None:
    from fontTools.unicodedata import script, script_name

    for letter in filter(str.isalpha, unicodedata.normalize("NFKC", text)):
        code = script(letter)
        if code not in _SHARED_SCRIPTS and _family(language) not in _LANGUAGES_OF.get(code, "").split():
            raise Fault(
                f"`{voice}` cannot read {script_name(code)} letters, such as `{letter}`",
                "use a voice of that language, or write how it sounds and give the real words as `caption:`",
            )


def readable(text: str, language: str) -> str:
    # Stylised letters are made plain; the synthesiser knows fractions and powers as they are.
    text = "".join(unicodedata.normalize("NFKC", each) if each.isalpha() else each for each in text)
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)
    text = re.sub(r"(?<!\w)[:;]-?[()DP](?!\w)|<3(?!\d)|[*_~^|\\<>\[\]{}`]", " ", text)
    text = " ".join("".join(map(_without_decoration, unicodedata.normalize("NFC", text))).split())
    text = re.sub(r"^(?:\W*(?:\.\.+|…))", "", text)
    text = re.sub(r" ?(?:\.\.+|…|\.(?: \.)+|--+|—| [-\N{EN DASH}] )(?=[?!])", "", text)
    text = re.sub(r" ?(?:\.\.+|…|\.(?: \.)+|--+|—| [-\N{EN DASH}] ) ?", "; ", text)
    # A mark that stands alone would be read out by its name.
    text = re.sub(r" (?=[,;:.!?]+(?: |$))|^[,;:!? ]+", "", text)
    # Shouting is not a row of abbreviations.
    if text.isupper() and " " in text:
        text = re.sub(r"(?<=\w)\w+", lambda found: found[0].lower(), text)
    return (_in_english(text) if _family(language) == "en" else text).strip()


def _family(language: str) -> str:
    return re.split("[-_]", language.lower())[0]


def _without_decoration(character: str) -> str:
    category = unicodedata.category(character)
    if category in ("Cf", "Me") or "VARIATION" in unicodedata.name(character, ""):
        return character if character == "\N{ZERO WIDTH NON-JOINER}" else ""
    is_decoration = category[0] in "SC" and category != "Sc" and character not in _SAID_SYMBOLS
    return " " if is_decoration else character


def _in_english(text: str) -> str:
    text = re.sub(r"([$£€])(\d+(?:,\d{3})*)(?:\.(\d+))?( (?:thousand|[mb]illion))?", _money, text)
    text = re.sub(r"(?<![\w.,])(20)([1-9]\d)(?!\w|[.,]\d| (?:dollar|pound|euro))", r"\1 \2", text)
    text = re.sub(r"(?<![\w.,])(1[1-9])([1-9]\d)(?!\w|[.,]\d| (?:dollar|pound|euro))", r"\1 \2", text)
    text = re.sub(r"\b(\d\d?):00\b(?= ?[ap]\.?m\b)", r"\1", text, flags=re.IGNORECASE)
    text = re.sub(r"\b(\d\d?):00\b(?!:)", r"\1 o'clock", text)
    text = re.sub(r"\b(\d\d?):0(\d)\b(?!:)", r"\1 oh \2", text)
    text = re.sub(r"#(?=\d)", "number ", text)
    text = re.sub(r"\b(Mrs?|Ms|Dr|Prof)\.(?= \w)", lambda found: _TITLES[found[1].lower()], text)
    for pattern, phonemes in _NOISES.items():
        noise = rf"(?<!\d )\b{pattern}\b[\"'”)]*([,;:.!?]?)[,;:.!?]*"
        text = re.sub(noise, rf"[[{phonemes}\1]]", text, flags=re.IGNORECASE)
    return text


def _money(found: re.Match[str]) -> str:
    sign, whole, fraction, large = found.groups("")
    unit, coin = _MONEY[sign]
    if large or len(fraction) not in (0, 2):
        return f"{found[0][1:]} {unit}s"
    if whole == "0" and fraction:
        return f"{int(fraction)} {coin}{'s' * (coin == 'cent' and fraction != '01')}"
    return f"{whole} {unit}{'s' * (whole != '1')}{f' {int(fraction)}' if int(fraction or 0) else ''}"
