"""Source code, cut to an excerpt and coloured by Pygments."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, ClassVar

from pygments import lexers, styles, token
from pygments.lexer import RegexLexer, words
from pygments.util import ClassNotFound

from gaffe._base import limits
from gaffe._base.color import BLACK, Color, opaque
from gaffe._base.diagnostics import Fault, suggest
from gaffe._media.text.layout import check_length

_KEYWORDS = "action actor and else for if import in let not on or param var true false"


class _GaffeLexer(RegexLexer):  # type: ignore[misc]
    tokens: ClassVar = {
        "root": [
            (r"#.*", token.Comment),
            (r"\"[^\"]*\"|'[^']*'", token.String),
            (r"\d+(\.\d+)?(ms|s|f|deg|%)?", token.Number),
            (words(_KEYWORDS.split(), suffix=r"\b"), token.Keyword),
            (r"\w+(?= +\w+\()", token.Keyword.Type),
            (r"\w+(?=\()", token.Name.Function),
            (r"\w+(?=:)", token.Name.Attribute),
            (r"\w+|\W", token.Text),
        ]
    }


def lexer_named(language: str) -> Any:
    if language.lower() == "gaffe":
        return _GaffeLexer()
    with suppress(ClassNotFound):
        return lexers.get_lexer_by_name(language)
    known = ["gaffe", *(alias for _, aliases, _, _ in lexers.get_all_lexers() for alias in aliases)]
    hints = suggest(language, known) or ['name one that Pygments knows, such as "python", or else "text"']
    raise Fault(f"there is no language `{language}`", *hints)


def lexer_for_file(name: str) -> Any:
    """Plain text, if the name tells no language."""
    if name.lower().endswith(".g"):
        return _GaffeLexer()
    with suppress(ClassNotFound):
        return lexers.get_lexer_for_filename(name.lower())
    return lexers.TextLexer()


def theme_named(name: str) -> Any:
    known = list(styles.get_all_styles())
    if name not in known:
        hints = suggest(name, known) or ['name a style of Pygments, such as "xcode" or "monokai"']
        raise Fault(f"there is no theme `{name}`", *hints)
    return styles.get_style_by_name(name)


def plain_color(theme: Any) -> Color:
    return _color(theme, token.Text) or BLACK


def colored(
    lines: list[str], first: int, last: int, lexer: Any, theme: Any
) -> tuple[str, tuple[tuple[int, int, Color], ...]]:
    """The lines from `first` up to `last`, less the indent that they share, and their colours.

    The lines before them are read too, so that an excerpt may start inside a comment or a string.
    """
    check_length(sum(map(len, lines[first:last])))
    shown = [line.expandtabs(4).rstrip() for line in lines[first:last]]
    check_length(sum(map(len, shown)) + len(shown) - 1)
    indent = min((len(line) - len(line.lstrip(" ")) for line in shown if line), default=0)
    before = "".join(line + "\n" for line in lines[:first])[-limits.TEXT_CHARACTERS :]
    source = "".join(line + "\n" for line in shown)
    colors = list(_colors_by_character(before + source, lexer, theme))[len(before) :]
    runs: list[tuple[int, int, Color]] = []
    read = written = 0
    for line in shown:
        for offset, color in enumerate(colors[read + indent : read + len(line)], written):
            if color is not None:
                goes_on = runs and runs[-1][1:] == (offset, color)
                runs.append((runs.pop()[0] if goes_on else offset, offset + 1, color))
        read, written = read + len(line) + 1, written + len(line[indent:]) + 1
    return "\n".join(line[indent:] for line in shown), tuple(runs)


def _colors_by_character(source: str, lexer: Any, theme: Any) -> Iterator[Color | None]:
    """None is the colour of plain text. So is that of an error, since an excerpt need not be whole."""
    plain = plain_color(theme)
    for _, kind, text in lexer.get_tokens_unprocessed(source):
        color = None if kind in token.Error else _color(theme, kind)
        yield from [None if color == plain else color] * len(text)


def _color(theme: Any, kind: Any) -> Color | None:
    while not theme.styles_token(kind):
        kind = kind.parent
    digits = theme.style_for_token(kind)["color"]
    return opaque(*bytes.fromhex(digits)) if digits else None
