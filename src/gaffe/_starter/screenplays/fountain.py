"""Reads a Fountain screenplay as plain text in scenes. screenplain parses it, once it has been tidied."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Any

from screenplain import types
from screenplain.parsers import fountain
from screenplain.richstring import parse_emphasis

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.source import Source, Span

_TITLE_KEYS = {"Title", "Credit", "Author", "Authors", "Source", "Draft date", "Date", "Contact", "Copyright"}
_ASIDES = re.compile(r"/\*.*?(\*/|\Z)|\[\[.*?(\]\]|\Z)", re.DOTALL)
_HEADING = re.compile(r"(INT\.?/EXT|EXT\.?/INT|I/E|INT|EXT|EST)\b[. ]*")
_FADE = re.compile(r"(FADE|IRIS) (IN|OUT|UP|TO \w+)[.:]?|CUT TO BLACK[.:]?", re.IGNORECASE)
_PARENTHETICAL = re.compile(r"^\(([^()]*)\)", re.MULTILINE)
_CONTINUED = {"contd", "cont", "continued", "continuing", "more"}
_VOICE_OVER, _OFF_SCREEN = {"vo", "voiceover"}, {"os", "oc", "offscreen", "off"}


@dataclass(frozen=True)
class Dialogue:
    """`parts` are its stretches of words, each with the parenthetical before it; either may be empty."""

    name: str
    parts: tuple[tuple[str, str], ...]
    is_voice_over: bool
    is_off_screen: bool
    is_dual: bool  # it is said at the same time as the one before


@dataclass
class ScreenplayScene:
    """`transition` leads into it. Among `paragraphs`, a string is an action."""

    heading: str = ""
    transition: str = ""
    paragraphs: list[Dialogue | str] = field(default_factory=list)

    @property
    def is_inside(self) -> bool:
        return self.heading.startswith("I")

    @property
    def place(self) -> str:
        """The heading without INT. or EXT."""
        found = _HEADING.match(self.heading)
        return self.heading[found.end() :] if found else self.heading


@dataclass(frozen=True)
class Screenplay:
    title: str
    credit: str
    scenes: list[ScreenplayScene]
    last_transition: str


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """What two spellings of one name share: `Zoë Ann` is `zoeann`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def read(source: Source, names: Collection[str]) -> Screenplay:
    """`names` are the folded names that may be characters'."""
    lines = _lines(source)
    head = list(takewhile(str.strip, lines))
    page = fountain.parse_title_page(head) or {}
    if not page.keys() & _TITLE_KEYS:
        page, head = {}, []
    scenes, transition = [ScreenplayScene()], ""
    body = list(_spaced(lines[len(head) :], names))
    if (
        sum(bool(line) and not before for before, line in pairwise(["", *body]))
        > limits.SCREENPLAY_PARAGRAPHS
    ):
        limit = f"the limit of {limits.SCREENPLAY_PARAGRAPHS:,} headings, speeches and actions"
        raise Fault(f"this screenplay has more than {limit}", "split it into episodes")
    for paragraph in fountain.parse_body(body):
        text = _plain(*getattr(paragraph, "lines", ()))
        if isinstance(paragraph, types.Slug):
            scenes.append(ScreenplayScene(text, transition))
            transition = ""
        elif isinstance(paragraph, types.Transition) or _FADE.fullmatch(text):
            transition = text.upper()
        elif isinstance(paragraph, types.DualDialog):
            scenes[-1].paragraphs += [_speech(paragraph.left, False), _speech(paragraph.right, True)]
        elif isinstance(paragraph, types.Dialog):
            scenes[-1].paragraphs.append(_speech(paragraph, False))
        elif isinstance(paragraph, types.Action) and text:
            scenes[-1].paragraphs.append(text)

    def on_page(*keys: str) -> str:
        return _plain(*(parse_emphasis(line) for key in keys for line in page.get(key, ())))

    # Remarks above the first heading make no scene of their own.
    if len(scenes) > 1 and not any(isinstance(each, Dialogue) for each in scenes[0].paragraphs):
        remarks = scenes.pop(0).paragraphs
        scenes[0].paragraphs[:0] = remarks
    return Screenplay(on_page("Title"), on_page("Credit", "Author", "Authors"), scenes, transition)


def _lines(source: Source) -> list[str]:
    """Without notes and the boneyard, and without the lines that held only those."""

    def removed(aside: re.Match[str]) -> str:
        if not (aside[1] or aside[2]):
            closer = "*/" if aside[0].startswith("/") else "]]"
            span = Span(source, aside.start(), aside.start() + 2)
            raise Fault(f"this `{aside[0][:2]}` is never closed", f"end it with `{closer}`", span=span)
        return "\0"

    if long := re.search(rf"^.{{{limits.SCREENPLAY_LINE + 1}}}", source.text, re.MULTILINE):
        message = f"this line has more than the limit of {limits.SCREENPLAY_LINE:,} characters"
        raise Fault(message, "break it into several", span=Span(source, long.start(), long.start() + 1))
    lines: list[str] = []
    for line in unicodedata.normalize("NFC", _ASIDES.sub(removed, source.text)).splitlines():
        if not (kept := line.expandtabs(4)).isprintable():
            kept = "".join(" " if each.isspace() else each for each in kept if _is_text(each))
        if kept.strip() or (lines and "\0" not in line):
            lines.append(kept)
    return lines


def _is_text(char: str) -> bool:
    """Joiners shape emoji and several scripts, so they stay."""
    return char.isspace() or char in "\u200c\u200d" or unicodedata.category(char) not in ("Cc", "Cf", "Cs")


def _spaced(lines: list[str], names: Collection[str]) -> Iterator[str]:
    """With no indents, and with the empty lines that people leave out around a heading or before a name."""
    tidy = [" ".join(line.split()) for line in lines]
    is_after_name = False
    for written, line, following in zip(lines, tidy, [*tidy[1:], ""], strict=False):
        name = line.partition("(")[0].strip()
        is_name = name.isupper() and name[-1] not in ".!?," and folded(name) in names and bool(following)
        if line.isupper() and (_HEADING.match(line) or _FADE.fullmatch(line)) and not is_after_name:
            yield from ("", line, "")
        elif is_name and not is_after_name:
            yield from ("", line)
        # Two spaces keep a speech going, unless they are only left over from an indent.
        elif written != "  " or following.partition("(")[0].isupper():
            yield line
        is_after_name = is_name and not is_after_name


def _plain(*lines: object) -> str:
    return " ".join(" ".join(map(str, lines)).split())


def _speech(dialog: Any, is_dual: bool) -> Dialogue:
    cue = str(dialog.character).rstrip("^ ")
    extensions = {folded(each): each for each in re.findall(r"\(([^()]*)\)", cue)}
    known = _CONTINUED | _VOICE_OVER | _OFF_SCREEN
    # What is said comes at the even places of this list, and parentheticals at the odd ones.
    pieces = _PARENTHETICAL.split("\n".join(str(line).lstrip("~") for _, line in dialog.blocks))
    remarks, parts = [text for key, text in extensions.items() if key not in known], []
    for number, piece in enumerate(map(_plain, pieces)):
        if number % 2 and folded(piece) not in _CONTINUED:
            remarks.append(piece)
        elif not number % 2 and piece:
            parts.append((", ".join(remarks), piece))
            remarks = []
    parts += [(", ".join(remarks), "")] * bool(remarks)
    is_voice_over, is_off_screen = (bool(extensions.keys() & each) for each in (_VOICE_OVER, _OFF_SCREEN))
    return Dialogue(cue.partition("(")[0].strip(), tuple(parts), is_voice_over, is_off_screen, is_dual)
