"""The commands of LaTeX that are known besides its symbols, in families that are set alike."""

from __future__ import annotations

from typing import NamedTuple

from gaffe._media.formulas.boxes import DISPLAY, SCRIPT, SCRIPT_SCRIPT, TEXT
from gaffe._media.formulas.symbols import AtomClass


def _commands(names: str) -> list[str]:
    return ["\\" + name for name in names.split()]


class TableEnvironment(NamedTuple):
    """How a table is set; see `Style.table`. With no `aligns`, they follow its name."""

    aligns: str = "c"
    left: str = ""
    right: str = ""
    gaps: tuple[float, ...] = (0.9,)
    leading: float = 0.25
    level: int = TEXT


_ALIGNED = TableEnvironment("rl", gaps=(0.0, 2.0), leading=0.5, level=DISPLAY)
_GATHERED = TableEnvironment(leading=0.5, level=DISPLAY)
ENVIRONMENTS = {
    "matrix": TableEnvironment(),
    "smallmatrix": TableEnvironment(gaps=(0.5,), leading=0.1, level=SCRIPT),
    "pmatrix": TableEnvironment("c", "(", ")"),
    "bmatrix": TableEnvironment("c", "[", "]"),
    "Bmatrix": TableEnvironment("c", "{", "}"),
    "vmatrix": TableEnvironment("c", "|", "|"),
    "Vmatrix": TableEnvironment("c", "‖", "‖"),
    "cases": TableEnvironment("l", "{", leading=0.4),
    "array": TableEnvironment(""),
    **dict.fromkeys(("align", "aligned", "split"), _ALIGNED),
    **dict.fromkeys(("equation", "gather", "gathered"), _GATHERED),
}
FRACTIONS = _commands("frac dfrac tfrac cfrac binom dbinom tbinom")
FUNCTIONS = _commands(
    "arccos arcsin arctan arg cos cosh cot coth csc deg dim exp hom ker lg ln log sec sin sinh tan tanh "
    "operatorname"
)
FUNCTIONS_WITH_LIMITS = _commands("argmax argmin det gcd inf lim liminf limsup max min Pr sup operatorname*")
FUNCTION_NAMES = {rf"\{name.replace(' ', '')}": name for name in ("arg max", "arg min", "lim inf", "lim sup")}
# The length in ems, and the role.
BIG = {
    rf"\{name}{side}": (size, role)
    for name, size in {"big": 1.15, "Big": 1.7, "bigg": 2.3, "Bigg": 2.9}.items()
    for side, role in {
        "": AtomClass.ORDINARY,
        "l": AtomClass.OPENING,
        "r": AtomClass.CLOSING,
        "m": AtomClass.RELATION,
    }.items()
}
ACCENTS = {
    r"\acute": "\u0301",
    r"\bar": "\u0304",
    r"\breve": "\u0306",
    r"\check": "\u030c",
    r"\dot": "\u0307",
    r"\ddot": "\u0308",
    r"\grave": "\u0300",
    r"\hat": "\u0302",
    r"\mathring": "\u030a",
    r"\tilde": "\u0303",
    r"\vec": "\u20d7",
    r"\widehat": "\u0302",
    r"\widetilde": "\u0303",
}
SPANNING = {
    r"\overline": "",
    r"\underline": "",
    r"\overbrace": "⏞",
    r"\underbrace": "⏟",
    r"\overleftarrow": "←",
    r"\overrightarrow": "→",
}
# As Unicode names them.
ALPHABETS = {
    r"\mathrm": "",
    r"\mathbf": "BOLD",
    r"\mathit": "ITALIC",
    r"\mathbb": "DOUBLE-STRUCK",
    r"\mathcal": "SCRIPT",
    r"\mathscr": "SCRIPT",
    r"\mathfrak": "FRAKTUR",
    r"\mathsf": "SANS-SERIF",
    r"\mathtt": "MONOSPACE",
    r"\boldsymbol": "BOLD ITALIC",
    r"\bm": "BOLD ITALIC",
}
SWITCHES = {r"\rm": "", r"\bf": "BOLD", r"\it": "ITALIC", r"\cal": "SCRIPT"}
TEXTS = {
    **dict.fromkeys(_commands("text textrm textnormal mbox"), ""),
    r"\textbf": "BOLD",
    r"\textit": "ITALIC",
    r"\textsf": "SANS-SERIF",
    r"\texttt": "MONOSPACE",
}
WITH_WORDS = [*TEXTS, *_commands("begin end color textcolor operatorname operatorname*")]
LEVELS = {
    r"\displaystyle": DISPLAY,
    r"\textstyle": TEXT,
    r"\scriptstyle": SCRIPT,
    r"\scriptscriptstyle": SCRIPT_SCRIPT,
}
ROLES = {
    r"\mathord": AtomClass.ORDINARY,
    r"\mathop": AtomClass.OPERATOR,
    r"\mathbin": AtomClass.BINARY,
    r"\mathrel": AtomClass.RELATION,
}
# In ems.
SPACES = {
    r"\,": 3 / 18,
    r"\:": 4 / 18,
    r"\;": 5 / 18,
    r"\!": -3 / 18,
    r"\quad": 1.0,
    r"\qquad": 2.0,
    **dict.fromkeys(("\\ ", "\\\n", "~"), 0.28),
    **dict.fromkeys(_commands("nonumber notag"), 0.0),
}
# With their mends.
REFUSED = {
    "%": r"a per cent sign is written `\%`; a comment belongs outside the string",
    "#": r"the sign is written `\#`",
    "$": r"all of it is maths already; words go in `\text{...}`, and a dollar sign is written `\$`",
    "\\": r"a backslash is written `\backslash`",
    r"\over": r"write `\frac{a}{b}`",
    r"\choose": r"write `\binom{n}{k}`",
    **dict.fromkeys(_commands("def newcommand"), "name a string with `let`, and join it in with `+`"),
}


def is_delimiter(char: str, role: AtomClass) -> bool:
    return role in (AtomClass.OPENING, AtomClass.CLOSING) or char in "|‖\u2223/\\↑↓↕⇑⇓"
