"""The forms that stand around one place of a script."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from gaffe._base.source import Source
from gaffe._lsp.scopes import BlockScope
from gaffe._syntax import tree
from gaffe._syntax.tokens import COMMENT, NUMBER, STRAY, tokens_of

# Stands for what is about to be typed, and ends its statement, whatever follows in the text.
_STAND_IN = "_;"


class Cursor:
    """`forms` are those that hold the character at `offset`, from the `statement` down to the innermost."""

    def __init__(self, top: BlockScope, offset: int) -> None:
        self.offset, self.scope = offset, top.innermost(offset)
        written = self.scope.block.written.items()
        self.statement = next((each for each, span in written if span.start <= offset < span.end), None)
        head = head_of(self.statement) if self.statement else ()
        self.forms = [form for form in head if form.span.start <= offset < form.span.end]

    @property
    def word(self) -> tree.Name | tree.String | None:
        return self.forms[-1] if self.forms and isinstance(self.forms[-1], tree.Name | tree.String) else None

    @property
    def path(self) -> tree.Name | tree.Member | None:
        """The name here, with what stands before its dot."""
        for form in self.forms:
            if isinstance(form, tree.Member) and form.name is self.word:
                return form
        return self.word if isinstance(self.word, tree.Name) else None

    @property
    def call(self) -> tree.Call | None:
        """The innermost call whose brackets hold this place."""
        calls = [form for form in self.forms if isinstance(form, tree.Call)]
        is_on_its_name = self.word is not None and self.word is getattr(self.statement, "name", None)
        inside = [call for call in calls if call.callee.span.end <= self.offset and not is_on_its_name]
        return inside[-1] if inside else None


def head_of(statement: tree.Statement) -> Iterator[tree.Form]:
    """All forms of a statement but its blocks, each before those inside it."""
    for part in tree.parts(statement) if not isinstance(statement, tree.Block) else ():
        if not isinstance(part, tree.Block):
            yield from tree.walk(part)


def being_typed(source: Source, offset: int) -> tuple[Source, int, bool]:
    """The text with a name at the cursor, the offset of that name, and whether a name can be typed there.

    It cannot in a comment, a number or a string. The stand-in takes the place of the string.
    """
    text, tokens = source.text, tokens_of(source.text[:offset])
    before, after, takes_names = text[:offset], text[offset:], True
    if quote := next((each for each in tokens if each.kind == STRAY and each.text in "\"'"), None):
        before, after, takes_names = text[: quote.start], after[len(after.partition("\n")[0]) :], False
    elif tokens and tokens[-1].kind == COMMENT:
        takes_names = "\n" in before[tokens[-1].end :]
    elif tokens and tokens[-1].kind == NUMBER:
        takes_names = tokens[-1].end < offset
    return replace(source, text=before + _STAND_IN + after), len(before), takes_names
