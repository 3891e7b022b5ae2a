"""Style sheets and `style` attributes: the winning value of each property becomes an attribute."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import tinycss2

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._media.svg import values
from gaffe._media.svg.tree import EXPORT_PLAIN, NAMESPACE
from gaffe._media.svg.values import Tokens, inked

# Tells the user of a feature that is not drawn.
LeaveOut = Callable[[str], None]
# Reads a style sheet at an address in a folder. It gives the text and the sheet's own folder, or else None.
ReadSheet = Callable[[str, Path | None], tuple[str, Path | None] | None]

# Browsers draw these, and resvg does not.
_NOT_DRAWN = re.compile(
    "animation(-name)?|text-shadow|box-shadow|(-webkit-)?(backdrop-filter|mask-image)|offset-path|outline"
    "|background-image|font-(feature|variation)-settings|perspective"
)
_NO_EFFECT = ("none", "normal", "0", *values.KEYWORDS)
_NO_ATTRIBUTES = ("mix-blend-mode", "isolation")
_SIZED = {"rect", "circle", "ellipse", "image", "use"}
_SIMPLE_STYLE = re.compile(r"[\w\s:;#.,%()+-]*")
_FONT = re.compile(
    r"((?:[\w-]+\s+){0,4}?)([\d.]+[a-z%]+|(?:x+-)?(?:small|large)r?|medium)(?:\s*/\s*\S+)?\s+(.+)", re.S
)
_LACKS_UNIT = re.compile(r"(?:translate|rotate|skew)\w*\((?:[^()]*[ ,])?-?[\d.]*[1-9][\d.]*\s*[,)]", re.I)
_SELECTOR_STEPS = 3_000_000
# The screen that media queries ask about. Its size is the picture's.
_SCREEN = {
    "prefers-color-scheme": "light",
    "prefers-reduced-motion": "no-preference",
    "forced-colors": "none",
}


class Declaration(NamedTuple):
    name: str
    value: str
    is_important: bool


class FontFace(NamedTuple):
    """An `@font-face` rule: its descriptors, and the folder in which its addresses start."""

    descriptors: dict[str, str]
    folder: Path | None


class Cascade:
    """The style sheets of one file."""

    def __init__(self, name: str, size: Pair, read_sheet: ReadSheet, leave_out: LeaveOut) -> None:
        self._name, self._size, self._read_sheet, self._leave_out = name, size, read_sheet, leave_out
        self._rules: list[tuple[Tokens, int, tuple[Declaration, ...]]] = []
        self._layers: dict[str, int] = {}
        self._namespaces: dict[str | None, str] = {}
        self._length = 0
        self.font_faces: list[FontFace] = []

    def add_link(self, address: str, folder: Path | None, media: str = "", layer: str = "") -> None:
        if self._matches(media) and (sheet := self._read_sheet(address, folder)):
            self.add_sheet(*sheet, layer=layer)

    def add_sheet(self, text: str, folder: Path | None, media: str = "", layer: str = "") -> None:
        self._length += len(text)
        if self._length > limits.TEXT_BYTES:
            message = f"the CSS of `{self._name}` is over {limits.TEXT_BYTES // 1_000_000} MB"
            raise Fault(message, EXPORT_PLAIN)
        if self._matches(media):
            self._add_rules(tinycss2.parse_stylesheet(text, skip_comments=True), folder, layer)

    def apply(self, root: Element) -> None:
        matched = self._matched(root) if self._rules else {}
        for element in root.iter():
            for name in _NO_ATTRIBUTES:
                element.attrib.pop(name, None)
            if element in matched or "style" in element.attrib:
                own = declarations_in(element.attrib.pop("style", ""))
                self._declare(element, [*matched.get(element, ()), *own])

    def _add_rules(self, rules: Tokens, folder: Path | None, layer: str) -> None:
        for rule in rules:
            if rule.type == "qualified-rule":
                self._add_rule(rule.prelude, rule.content, layer)
            elif rule.type == "at-rule":
                self._add_at_rule(rule, folder, layer)

    def _add_rule(self, selectors: Tokens, content: Tokens, layer: str) -> None:
        parts = tinycss2.parse_blocks_contents(content, skip_comments=True, skip_whitespace=True)
        self._rules.append((selectors, self._layers.get(layer, 1 << 30), _declarations(parts)))
        if any(part.type.endswith("rule") for part in parts):
            self._leave_out("nested CSS rules")

    def _add_at_rule(self, rule: Any, folder: Path | None, layer: str) -> None:
        kind, words, prelude = rule.lower_at_keyword, inked(rule.prelude), tinycss2.serialize(rule.prelude)
        addresses = [word.value if word.type == "string" else values.address_in(word) for word in words]
        if kind == "import" and addresses and addresses[0]:
            self.add_link(addresses[0], folder, " ".join(word.serialize() for word in words[1:]), layer)
        elif kind == "namespace" and len(words) == 2 and addresses[1] == NAMESPACE:
            self._namespaces[words[0].serialize()] = ""
        elif kind == "layer":
            for name in prelude.split(","):
                inner = f"{layer}.{name.strip() or len(self._layers)}"
                self._layers.setdefault(inner, len(self._layers))
            self._add_rules(tinycss2.parse_rule_list(rule.content or []), folder, inner)
        elif kind == "font-face" and rule.content:
            found = _declarations(tinycss2.parse_blocks_contents(rule.content))
            self.font_faces.append(FontFace({each.name: each.value for each in found}, folder))
        elif kind in ("media", "supports") and rule.content:
            if self._matches(prelude) if kind == "media" else not prelude.strip().startswith("not"):
                self._add_rules(tinycss2.parse_rule_list(rule.content), folder, layer)
        elif kind in ("container", "scope"):
            self._leave_out(f"`@{kind}`")

    def _matches(self, media: str) -> bool:
        """Whether a list of media queries holds on a light screen as large as the picture."""
        queries = values.split_at_commas(inked(values.tokens_of(media.lower())))
        return not media.strip() or any(map(self._holds, queries))

    def _holds(self, query: Tokens) -> bool:
        words = [token.value for token in query if token.type == "ident"]
        found = [self._has(token.content) for token in query if token.type == "() block"]
        is_screen = set(words) <= {"only", "not", "and", "or", "all", "screen"}
        return (is_screen and (any if "or" in words else all)(found)) != ("not" in words)

    def _has(self, tokens: Tokens) -> bool:
        if any(token.type == "() block" for token in tokens):
            return self._holds(inked(tokens))
        feature, (width, height) = (
            "".join(tinycss2.serialize(tokens).split()),
            (self._size.real, self._size.imag),
        )
        if found := re.fullmatch(r"(min-|max-|)(width|height)(:|[<>]?=?)([\w.]+)", feature):
            side, bound = width if found[2] == "width" else height, values.pixels_in(found[4]) or 0
            test = {"min-": ">=", "max-": "<="}.get(found[1], found[3].replace(":", "="))
            return ("<" if side < bound else ">" if side > bound else "=") in test
        name, _, value = feature.partition(":")
        screen = _SCREEN | {"orientation": "landscape" if width > height else "portrait", "color": ""}
        if name not in screen and not name.startswith("prefers-"):
            self._leave_out(f"`@media ({feature[:40]})`")
        return screen.get(name) == value

    def _matched(self, root: Element) -> dict[Element, list[Declaration]]:
        """The declarations of the rules that match each element, the weakest first."""
        import cssselect2

        matcher, steps = cssselect2.Matcher(), 0
        for selectors, layer, declarations in self._rules:
            try:
                for selector in cssselect2.compile_selector_list(selectors, self._namespaces):
                    matcher.add_selector(selector, (layer, declarations))
            except (cssselect2.SelectorError, NotImplementedError, SyntaxError, MemoryError):
                self._leave_out(f"the selector `{tinycss2.serialize(selectors).strip()[:40]}`")
        name, most = self._name, _SELECTOR_STEPS + 100 * sum(1 for _ in root.iter())

        class Counted(cssselect2.ElementWrapper):  # type: ignore[misc]
            """A selector such as `g g g g x` takes steps that grow as a power of the depth."""

            def __getattribute__(self, key: str) -> Any:
                nonlocal steps
                value = super().__getattribute__(key)
                steps += 1 + (len(value) // 16 if key == "etree_siblings" else 0)
                if steps > most:
                    raise Fault(f"the CSS selectors of `{name}` take too many steps to match", EXPORT_PLAIN)
                return value

            @property
            def previous_siblings(self) -> Iterator[Any]:
                """The library's own would keep a tuple of them for each element."""
                sibling = self
                while (sibling := sibling.previous) is not None:
                    yield sibling

        matched = {}
        for wrapper in Counted.from_xml_root(root).iter_subtree():
            found = [each[3] for each in matcher.match(wrapper) if each[2] is None]
            if found := sorted(found, key=lambda rule: rule[0]):
                matched[wrapper.etree_element] = [each for _, rule in found for each in rule]
                steps += len(matched[wrapper.etree_element])
        return matched

    def _declare(self, element: Element, declarations: list[Declaration]) -> None:
        for name, value, _ in sorted(declarations, key=lambda each: each.is_important):
            if name in values.PROPERTIES or name.startswith("--"):
                # On text, the attribute `rotate` means something else.
                element.set(f"css-{name}" if name in ("translate", "rotate", "scale") else name, value)
            elif name in values.GEOMETRY and element.tag in _SIZED:
                element.set(name, value)
            elif name == "d" and (found := re.fullmatch(r"""path\(\s*["'](.*)["']\s*\)""", value, re.S)):
                element.set(name, found[1])
            elif _NOT_DRAWN.fullmatch(name) and value not in _NO_EFFECT:
                self._leave_out(f"the CSS property `{name}`")


@lru_cache(maxsize=4096)
def declarations_in(style: str) -> tuple[Declaration, ...]:
    if not _SIMPLE_STYLE.fullmatch(style):
        return _declarations(tinycss2.parse_blocks_contents(style, skip_comments=True))
    # Editors give a long style to each of thousands of elements, and splitting is twenty times as fast.
    pairs = (part.partition(":") for part in style.split(";"))
    return tuple(each for name, _, value in pairs for each in _longhands(name.strip(), value.strip(), False))


def _declarations(parts: Tokens) -> tuple[Declaration, ...]:
    return tuple(
        each
        for part in parts
        if part.type == "declaration"
        for each in _longhands(part.name, tinycss2.serialize(part.value).strip(), part.important)
    )


def _longhands(name: str, value: str, is_important: bool) -> Iterator[Declaration]:
    """Nothing for a value that a browser would pass over, so that an earlier one stands."""
    name = name if name.startswith("--") else name.lower().removeprefix("-webkit-")
    pairs = [(name, value)] if value else []
    if name == "font":
        pairs = _font(value)
    elif name == "marker":
        pairs = [(f"marker-{place}", value) for place in ("start", "mid", "end")]
    elif name == "background":
        pairs = [("background-image" if re.search(r"(url|gradient)\(", value) else "background-color", value)]
    elif name == "mask-image" and value.startswith("url("):
        pairs = [("mask", value)]
    elif name == "text-decoration-line":
        pairs = [("text-decoration", value)]
    elif name == "transform" and _LACKS_UNIT.search(value[:1000]):
        pairs = []
    for key, text in pairs:
        if key not in values.COLORS or "var(" in text or "color-mix(" in text or values.plain(key, text):
            yield Declaration(key, text, is_important)


def _font(value: str) -> list[tuple[str, str]]:
    if not (found := _FONT.fullmatch(value)):
        return []
    parts = dict.fromkeys(("font-style", "font-variant", "font-weight", "font-stretch"), "normal")
    for word in found[1].lower().split():
        if word in ("italic", "oblique", "small-caps"):
            parts["font-variant" if word == "small-caps" else "font-style"] = word
        elif word != "normal":
            parts["font-stretch" if word.endswith(("condensed", "expanded")) else "font-weight"] = word
    return [*parts.items(), ("font-size", found[2]), ("font-family", found[3])]
