"""Finds the uses of a name that a script declares, in all its files, and renames them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files
from gaffe._base.source import Span
from gaffe._driver.production import read_script
from gaffe._lsp.cursor import Cursor
from gaffe._lsp.lookup import meaning
from gaffe._lsp.scopes import Symbol
from gaffe._lsp.script_files import ScriptFiles
from gaffe._model.bundles import is_bundled
from gaffe._studio.edits import Change, Edit, changes_of
from gaffe._studio.places import quoted
from gaffe._studio.project import Project, WouldBreak
from gaffe._syntax import tree
from gaffe._syntax.tokens import tokens_of

# A file, and the number of a token in it. Unlike an offset, that stays the same through a rename.
_Key = tuple[Path, int]


class _Mention(NamedTuple):
    """`defined` is where the user defines what it stands for. A built-in name is known, but has no place."""

    span: Span
    is_known: bool
    defined: _Key | None


def check_unused(project: Project, declared: tree.Name) -> None:
    """Raises a Fault if the name is used.

    Compiling without it would not always tell, since the use might then stand for something else.
    """
    own = _key(declared.span)
    for key, (span, _, defined) in _mentions(project, declared.text, []).items():
        if defined == own and key != own:
            raise Fault(f"`{declared.text}` is used in {quoted(span)}", "take that out first")


def rename(project: Project, declared: tree.Name, name: str, save: Callable[[list[Change]], None]) -> None:
    """Saves the declaration and its uses under the new name, or raises a Fault with the reason.

    The rules of scope find most uses. The compiler finds the rest, such as `who.tail` in an action that is
    given this puppet: each is an error until it is renamed too.
    """
    own, mentions = _key(declared.span), _mentions(project, declared.text, [])
    uses = {key for key, each in mentions.items() if each.defined == own}

    def changes() -> list[Change]:
        return changes_of(Edit(mentions[key].span, name) for key in uses)

    taken = {key for key, each in _mentions(project, name, []).items() if each.is_known}
    for key, each in _mentions(project, name, changes()).items():
        if key in (taken if each.defined == own else uses):
            raise Fault(f"`{name}` already means something in {quoted(each.span)}", "choose another name")
    while True:
        try:
            return save(changes())
        except WouldBreak as refusal:
            missed = {_key(error._span) for error in refusal.errors} & mentions.keys() - uses
            if not missed:
                raise
            uses |= missed


def _mentions(project: Project, word: str, changes: list[Change]) -> dict[_Key, _Mention]:
    """Each place where the word stands in the user's scripts, as they would be after the changes."""
    files = Files(project.root)
    files.unsaved = {change.path.resolve(): change.text for change in changes}
    scripts, found = ScriptFiles(read_script(project.script, files), files, {}), {}
    for top in [scripts.top, *scripts.libraries(scripts.top)]:
        source = top.block.span.source
        for number, token in enumerate([] if is_bundled(source) else tokens_of(source.text)):
            if token.text == word:
                thing = meaning(scripts, Cursor(top, token.start))
                defined = _key(thing.span) if isinstance(thing, Symbol) else None
                span = Span(source, token.start, token.end)
                found[Path(source.name).resolve(), number] = _Mention(span, thing is not None, defined)
    return found


def _key(span: Span) -> _Key:
    """Of the last token in the span."""
    return Path(span.source.name).resolve(), bisect_left(_starts(span.source.text), span.end) - 1


@lru_cache(8)
def _starts(text: str) -> list[int]:
    return [token.start for token in tokens_of(text)]
