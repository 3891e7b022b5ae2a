"""Reads a formula, and has its boxes built as it goes. Each glyph keeps its offset in the source."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache, partial

from gaffe._base import limits
from gaffe._base.color import Color, parse_color
from gaffe._base.diagnostics import Fault, suggest
from gaffe._media.formulas import commands
from gaffe._media.formulas.boxes import DISPLAY, SCRIPT_SCRIPT, TEXT, Box, MathStyle
from gaffe._media.formulas.symbols import AtomClass, lettered, symbol, symbol_commands
from gaffe._media.text.blocks import TextBlock, TextLine
from gaffe._media.text.divisions import TextToken
from gaffe._media.text.fonts import EM, Font
from gaffe._media.text.glyphs import path_of
from gaffe._media.text.shaping import Paragraph

# A command whose argument is a name or plain text makes one token with it.
_TOKEN = re.compile(
    rf"(?:{'|'.join(map(re.escape, commands.WITH_WORDS))})\s*\{{(?:\\.|[^{{}}\\])*\}}|\\[a-zA-Z]+|\\.|\S",
    re.DOTALL,
)
_AROUND = re.compile(r"\s*(?:\$\$(.*)\$\$|\$(.*)\$|\\\[(.*)\\\]|\\\((.*)\\\))\s*", re.DOTALL)
_ENDS_ROW = ("", "}", "&", "\\\\", r"\right", r"\middle", r"\end")
_ESCAPED = re.compile(r"\\([ %&$#_{}])|(\\[a-zA-Z]+|\\.|\$)|(.)", re.DOTALL)


class Slip(Fault):
    """A fault at some characters of a formula."""

    def __init__(self, token: TextToken, message: str, *hints: str) -> None:
        super().__init__(message, *hints)
        self.token = token


@dataclass(frozen=True, eq=False)
class Formula:
    """Its block is set at one font unit to the unit. A later one of its `colors` lies over an earlier."""

    block: TextBlock
    colors: tuple[tuple[int, int, Color], ...]


def tokenize(text: str) -> list[TextToken]:
    """Without the dollar signs or brackets that stand around a formula in a document."""
    around = _AROUND.fullmatch(text)
    start, end = around.span(around.lastindex or 0) if around else (0, len(text))
    return [TextToken(found[0], *found.span()) for found in _TOKEN.finditer(text, start, end)]


@lru_cache(maxsize=256)
def read_formula(text: str, font: Font) -> Formula:
    """Raises a Slip, or a Fault if it is too long."""
    if len(text) > limits.FORMULA_CHARACTERS:
        message = f"this formula has {len(text):,} characters, more than the limit of "
        raise Fault(f"{message}{limits.FORMULA_CHARACTERS:,}", "split it into several")
    parser = _Parser(text, font)
    box = parser.whole()
    # As in a line of text, formulas with no fractions or the like all have their baseline in one place.
    height, depth = max(box.height, 0.85 * EM), max(box.depth, 0.35 * EM)
    line = TextLine(1j * height, list(box.glyphs), (0, len(text)))
    size, missing = complex(max(0.0, box.width), height + depth), "".join(dict.fromkeys(parser.missing))
    block = TextBlock(text, size, EM, (line,), missing, tuple(dict.fromkeys(parser.stand_ins)))
    return Formula(block, tuple(sorted(parser.colors, key=lambda each: (each[0], -each[1]))))


def _name(token: TextToken) -> str:
    """Without the words that belong to it."""
    return token.text if len(token.text) <= 2 else token.text.partition("{")[0].rstrip()


def _words(token: TextToken) -> str:
    if not token.text.endswith("}"):
        message = f"`{token.text}` needs words in braces, with no other braces among them"
        raise Slip(token, message, f"write `{token.text}{{...}}`")
    return token.text.partition("{")[2][:-1]


class _Parser:
    def __init__(self, text: str, font: Font) -> None:
        self._text, self._font, self._depth = text, font, 0
        self._waiting = [TextToken("", len(text), len(text)), *reversed(tokenize(text))]
        self.colors: list[tuple[int, int, Color]] = []
        self.missing = ""
        self.stand_ins: list[str] = []

    def whole(self) -> Box:
        """Several lines are centred, or aligned at their `&`."""
        style = MathStyle(self._font)
        rows = self._cells(style, is_aligned=True)
        if self._next.text:
            raise self._stray(self._next)
        if len(rows) == len(rows[0]) == 1:
            return rows[0][0]
        layout = commands.ENVIRONMENTS["aligned" if any(len(row) > 1 for row in rows) else "gathered"]
        return style.table(rows, layout.aligns, layout.gaps, layout.leading)

    @property
    def _next(self) -> TextToken:
        return self._waiting[-1]

    def _take(self) -> TextToken:
        return self._waiting.pop() if self._next.text else self._next

    def _accept(self, text: str) -> bool:
        return self._next.text == text and bool(self._take())

    def _close(self, opening: TextToken, closing: str) -> TextToken:
        if _name(self._next) == closing:
            return self._take()
        if _name(self._next) in ("&", "\\\\", r"\middle"):
            raise self._stray(self._next)
        mend = closing + f"{{{_words(opening)}}}" if closing == r"\end" else closing
        raise Slip(opening, f"this `{opening.text}` is never closed", f"end it with `{mend}`")

    def _stray(self, token: TextToken) -> Slip:
        if token.text in ("&", "\\\\"):
            hint = r"it stands directly in the formula, or in a matrix or the like; the sign is written `\&`"
            return Slip(token, f"`{token.text}` cannot stand inside a bracket or a brace", hint)
        opening = {"}": "{", r"\end": r"\begin"}.get(_name(token), r"\left")
        return Slip(token, f"no `{opening}` comes before this `{token.text}`", "add one, or take this out")

    def _cells(self, style: MathStyle, is_aligned: bool = False) -> list[list[Box]]:
        rows: list[list[Box]] = [[]]
        while True:
            # After an `&` that aligns, a sign is spaced as if something stood before it.
            lead = [Box()] if is_aligned and len(rows[-1]) % 2 else []
            rows[-1].append(style.row(lead + self._atoms(style)))
            if self._next.text == "\\\\":
                self._line_end(self._take())
                if _name(self._next) in ("", r"\end", "}"):
                    return rows
                rows.append([])
            elif not self._accept("&"):
                return rows

    def _line_end(self, token: TextToken) -> None:
        word = re.match(r"[a-zA-Z]{2,}", self._text[token.end :])
        if word and ((name := "\\" + word[0]) in _COMMANDS or symbol(name)):
            hint = f"a string has no escapes, so write `{name}`; to end a line, put a space after `\\\\`"
            raise Slip(token, f"`\\{name}` has one backslash too many", hint)
        if re.match(r"\[[\d.-]+[a-z]{2}\]", self._text[token.end :]):
            while self._take().text != "]":
                pass

    def _atoms(self, style: MathStyle, until: str = "") -> list[Box]:
        boxes, colors = list[Box](), list[tuple[int, Color]]()
        while (name := _name(self._next)) not in (*_ENDS_ROW, until):
            if name in commands.LEVELS:
                style = style._replace(level=commands.LEVELS[self._take().text])
            elif name in commands.SWITCHES:
                style = style._replace(alphabet=commands.SWITCHES[self._take().text])
            elif name == r"\color":
                colors.append((self._next.start, self._color(self._take())))
            else:
                boxes.append(self._scripted(Box() if name in ("^", "_", "'") else self._atom(style), style))
        self.colors += [(start, self._next.start, color) for start, color in colors]
        return boxes

    def _scripted(self, base: Box, style: MathStyle) -> Box:
        scripts: dict[str, Box] = {}
        primes: list[Box] = []
        while self._next.text in ("^", "_", "'", r"\limits", r"\nolimits"):
            token, small = self._take(), style.of_scripts
            if token.text.endswith("limits"):
                base = replace(base, has_limits=token.text == r"\limits")
            elif token.text.replace("'", "^") in scripts:
                what = "subscript" if token.text == "_" else "superscript"
                raise Slip(token, f"this is a second {what}", "group them with braces, as in `x^{y^z}`")
            elif token.text == "'":
                primes.append(small.character("\N{PRIME}", token.start))
            else:
                scripts[token.text] = self._argument(token, small.cramped if token.text == "_" else small)
        if primes:
            scripts["^"] = style.of_scripts.row([*primes, scripts.get("^", Box())])
        return style.with_scripts(base, scripts.get("_"), scripts.get("^")) if scripts else base

    def _argument(self, command: TextToken, style: MathStyle, count: int = 1) -> Box:
        if _name(self._next) in (*_ENDS_ROW, "^", "_"):
            what = "an argument" if count == 1 else f"{count} arguments"
            raise Slip(command, f"`{command.text}` needs {what}", f"write `{command.text}{'{...}' * count}`")
        self._depth += command.text in ("^", "_")
        box = self._atom(style, is_argument=True)
        self._depth -= command.text in ("^", "_")
        return box

    def _atom(self, style: MathStyle, is_argument: bool = False) -> Box:
        token = self._take()
        # A command and the braces of its argument count as one level.
        deeper = not (is_argument and token.text == "{")
        if self._depth > limits.FORMULA_NESTING:
            raise Slip(token, f"this is nested more than {limits.FORMULA_NESTING} deep", "split the formula")
        self._depth += deeper
        box = _COMMANDS.get(_name(token), _Parser._symbol)(self, token, style)
        self._depth -= deeper
        # Braces of their own make anything ordinary, as in `1{,}000`.
        return replace(box, role=AtomClass.ORDINARY) if token.text == "{" and not is_argument else box

    def _group(self, token: TextToken, style: MathStyle) -> Box:
        box = style.row(self._atoms(style))
        self._close(token, "}")
        return box

    def _symbol(self, token: TextToken, style: MathStyle) -> Box:
        if hint := commands.REFUSED.get(token.text):
            raise Slip(token, f"`{token.text}` cannot stand in a formula", hint)
        if (found := symbol(token.text)) is None:
            hints = suggest(token.text, [*_COMMANDS, *commands.LEVELS, r"\color", *symbol_commands()])
            raise Slip(
                token, f"there is no command `{token.text}`", *hints or ["docs/reference/text.md lists them"]
            )
        char, role = lettered(found[0], style.alphabet), found[1]
        if not self._font.has(char):
            return self._upright([(char, token.start)], style)
        if role is not AtomClass.OPERATOR:
            return style.character(char, token.start, role)
        is_integral = "∫" <= char <= "∳" or "⨋" <= char <= "⨜"
        box = style.large_operator(char, token.start)
        return replace(box, has_limits=style.level == DISPLAY and not is_integral)

    def _upright(self, characters: list[tuple[str, int]], style: MathStyle) -> Box:
        """Characters, each with its offset, shaped as text."""
        paragraph, scale = Paragraph("".join(char for char, _ in characters), self._font), style.scale
        self.missing += paragraph.missing
        self.stand_ins += paragraph.stand_ins
        glyphs = tuple(
            glyph._replace(cluster=characters[glyph.cluster][1], at=glyph.at * scale, scale=scale * (1 + 1j))
            for glyph in paragraph.line(0, len(characters))
        )
        ys = [0.0, *((glyph.at + corner).imag for glyph in glyphs for corner in path_of(glyph).bounds)]
        return Box(paragraph.width_to[-1] * scale, -min(ys), max(ys), glyphs, is_letter=True)

    def _text_of(self, token: TextToken, style: MathStyle, alphabet: str = "") -> Box:
        words, characters = _words(token), []
        for found in _ESCAPED.finditer(words):
            at = token.end - 1 - len(words) + found.start()
            if found[2] and found[2] not in commands.SPACES:
                place = TextToken(found[2], at, at + len(found[2]))
                raise Slip(place, f"`{found[2]}` cannot stand in `{_name(token)}`", "close its brace first")
            char = found[1] or found[3] or " "
            characters.append((" " if char.isspace() or char == "~" else lettered(char, alphabet), at))
        return self._upright(characters, style)

    def _function(self, token: TextToken, style: MathStyle, has_limits: bool = False) -> Box:
        if token.text.startswith(r"\operatorname"):
            box = self._text_of(token, style)
        else:
            name = commands.FUNCTION_NAMES.get(token.text, token.text[1:])
            box = self._upright(list(zip(name, range(token.end - len(name), token.end), strict=True)), style)
        return replace(box, role=AtomClass.OPERATOR, has_limits=has_limits and style.level == DISPLAY)

    def _modulo(self, token: TextToken, style: MathStyle) -> Box:
        word = self._upright([(char, token.start + 1 + n) for n, char in enumerate("mod")], style)
        if token.text == r"\bmod":
            return replace(word, role=AtomClass.BINARY)
        boxes = [word, style.space(1 / 3), self._argument(token, style)]
        if token.text == r"\pmod":
            boxes = [style.character("(", token.start), *boxes, style.character(")", token.start)]
        return style.row([style.space(0.8), *boxes])

    def _fraction(self, token: TextToken, style: MathStyle) -> Box:
        style = style._replace(level={"d": DISPLAY, "c": DISPLAY, "t": TEXT}.get(token.text[1], style.level))
        top = self._argument(token, style.of_numerators, 2)
        bottom = self._argument(token, style.of_numerators.cramped, 2)
        if token.text.endswith("frac"):
            return style.fraction(top, bottom, token.start)
        return self._fenced("(", style.stack(top, bottom), ")", token.start, token.start + 1, style)

    def _root(self, token: TextToken, style: MathStyle) -> Box:
        degree = None
        if self._next.text == "[":
            bracket, small = self._take(), style._replace(level=SCRIPT_SCRIPT)
            degree = small.row(self._atoms(small, "]"))
            self._close(bracket, "]")
        return style.root(self._argument(token, style.cramped), degree, token.start)

    def _delimiter(self, command: TextToken) -> tuple[str, int]:
        token = self._take()
        found = symbol({"<": r"\langle", ">": r"\rangle"}.get(token.text, token.text)) if token.text else None
        if token.text == ".":
            return "", token.start
        if token.text in ("{", "}") or not found or not commands.is_delimiter(*found):
            hint = f"write `{command.text}(`, `{command.text}\\{{` or the like, or `{command.text}.` for none"
            raise Slip(command, f"`{command.text}` needs a bracket", hint)
        return found[0], token.start

    def _left(self, token: TextToken, style: MathStyle) -> Box:
        fences, stretches = [self._delimiter(token)], [self._atoms(style)]
        while self._next.text == r"\middle":
            fences.append(self._delimiter(self._take()))
            stretches.append(self._atoms(style))
        last = self._delimiter(self._close(token, r"\right"))
        length, boxes = style.length_around(box for boxes in stretches for box in boxes), list[Box]()
        for fence, inside in zip(fences, stretches, strict=True):
            boxes += [
                style.delimiter(*fence, length, AtomClass.INNER if boxes else AtomClass.OPENING),
                *inside,
            ]
        return replace(
            style.row([*boxes, style.delimiter(*last, length, AtomClass.CLOSING)]), role=AtomClass.INNER
        )

    def _fenced(self, left: str, body: Box, right: str, start: int, end: int, style: MathStyle) -> Box:
        length = max(style.length_around([body]), body.height + body.depth - 0.1 * style.em)
        opening = style.delimiter(left, start, length, AtomClass.OPENING)
        whole = style.row([opening, body, style.delimiter(right, end, length, AtomClass.CLOSING)])
        return replace(whole, role=AtomClass.INNER)

    def _big(self, token: TextToken, style: MathStyle) -> Box:
        size, role = commands.BIG[token.text]
        return style.delimiter(*self._delimiter(token), size * style.em, role)

    def _environment(self, token: TextToken, style: MathStyle) -> Box:
        name = _words(token).strip()
        if (layout := commands.ENVIRONMENTS.get(name.removesuffix("*"))) is None:
            hints = suggest(name, commands.ENVIRONMENTS) or ["docs/reference/text.md lists them"]
            raise Slip(token, f"there is no environment `{name}`", *hints)
        aligns = layout.aligns or self._columns(token)
        inner = style._replace(level=max(style.level, layout.level))
        rows, end = self._cells(inner, is_aligned=aligns == "rl"), self._close(token, r"\end")
        if _words(end).strip() != name:
            raise Slip(end, f"this ends `{_words(end)}`, but `{name}` was begun", f"write `\\end{{{name}}}`")
        body = inner.table(rows, aligns, layout.gaps, layout.leading)
        if not layout.left:
            return body
        padded = style.row([style.space(0.12), body, style.space(0.12)])
        return self._fenced(layout.left, padded, layout.right, token.start, end.start, style)

    def _columns(self, begin: TextToken) -> str:
        aligns, is_open = "", self._accept("{")
        while is_open and self._next.text in ("l", "c", "r"):
            aligns += self._take().text
        if not (aligns and self._accept("}")):
            message = "an `array` needs its columns, each `l`, `c` or `r`"
            raise Slip(
                self._next if aligns else begin, message, r"write `\begin{array}{lc}`; it has no lines"
            )
        return aligns

    def _substack(self, token: TextToken, style: MathStyle) -> Box:
        if (brace := self._take()).text != "{":
            raise Slip(token, r"`\substack` needs an argument", r"write `\substack{a \\ b}`")
        rows = self._cells(style)
        self._close(brace, "}")
        return style.table(rows, "c", (1.0,), 0.0)

    def _accent(self, token: TextToken, style: MathStyle) -> Box:
        body = self._argument(token, style.cramped)
        return style.accent(commands.ACCENTS[token.text], body, token.start, token.text.startswith(r"\wide"))

    def _spanned(self, token: TextToken, style: MathStyle) -> Box:
        is_under, char = token.text.startswith(r"\under"), commands.SPANNING[token.text]
        box = style.spanned(char, self._argument(token, style), token.start, is_under)
        return replace(box, has_limits=token.text.endswith("brace"))

    def _labelled_arrow(self, token: TextToken, style: MathStyle) -> Box:
        label = self._argument(token, style.of_scripts)
        arrow = style.spanning("←" if "left" in token.text else "→", label.width + style.em / 2, token.start)
        return style.with_limits(replace(arrow, role=AtomClass.RELATION), None, label)

    def _set_over(self, token: TextToken, style: MathStyle) -> Box:
        mark, base = self._argument(token, style.of_scripts, 2), self._argument(token, style, 2)
        return style.with_limits(base, *((mark, None) if token.text == r"\underset" else (None, mark)))

    def _negated(self, token: TextToken, style: MathStyle) -> Box:
        body, slash = self._argument(token, style), style.character("/", token.start)
        back = Box(-(body.width + slash.width) / 2, role=AtomClass.SPACE)
        crossed = style.row([replace(body, role=AtomClass.ORDINARY), back, slash])
        return replace(crossed, width=body.width, role=body.role)

    def _color(self, token: TextToken) -> Color:
        try:
            return parse_color(_words(token))
        except Fault as fault:
            raise Slip(token, fault.message, *fault.hints) from None

    def _colored(self, token: TextToken, style: MathStyle) -> Box:
        color, box = self._color(token), self._argument(token, style)
        self.colors.append((token.end, self._next.start, color))
        return box

    def _lettered(self, token: TextToken, style: MathStyle) -> Box:
        return self._argument(token, style._replace(alphabet=commands.ALPHABETS[token.text]))

    def _with_role(self, token: TextToken, style: MathStyle) -> Box:
        role = commands.ROLES[token.text]
        has_limits = role is AtomClass.OPERATOR and style.level == DISPLAY
        return replace(self._argument(token, style), role=role, has_limits=has_limits)

    def _space(self, token: TextToken, style: MathStyle) -> Box:
        return style.space(commands.SPACES[token.text])

    def _boxed(self, token: TextToken, style: MathStyle) -> Box:
        return style.framed(self._argument(token, style), token.start)

    def _phantom(self, token: TextToken, style: MathStyle) -> Box:
        return replace(self._argument(token, style), glyphs=())


_COMMANDS: dict[str, Callable[[_Parser, TextToken, MathStyle], Box]] = {
    "{": _Parser._group,
    r"\sqrt": _Parser._root,
    r"\left": _Parser._left,
    r"\begin": _Parser._environment,
    r"\substack": _Parser._substack,
    r"\not": _Parser._negated,
    r"\textcolor": _Parser._colored,
    r"\boxed": _Parser._boxed,
    r"\phantom": _Parser._phantom,
    **dict.fromkeys(commands.FRACTIONS, _Parser._fraction),
    **dict.fromkeys((r"\bmod", r"\mod", r"\pmod"), _Parser._modulo),
    **dict.fromkeys((r"\overset", r"\underset", r"\stackrel"), _Parser._set_over),
    **dict.fromkeys((r"\xleftarrow", r"\xrightarrow"), _Parser._labelled_arrow),
    **dict.fromkeys(commands.FUNCTIONS, _Parser._function),
    **dict.fromkeys(commands.FUNCTIONS_WITH_LIMITS, partial(_Parser._function, has_limits=True)),
    **dict.fromkeys(commands.BIG, _Parser._big),
    **dict.fromkeys(commands.ACCENTS, _Parser._accent),
    **dict.fromkeys(commands.SPANNING, _Parser._spanned),
    **dict.fromkeys(commands.ALPHABETS, _Parser._lettered),
    **dict.fromkeys(commands.ROLES, _Parser._with_role),
    **dict.fromkeys(commands.SPACES, _Parser._space),
    **{name: partial(_Parser._text_of, alphabet=alphabet) for name, alphabet in commands.TEXTS.items()},
}
