"""What stands before the cursor in its statement. What follows may be anything."""

from __future__ import annotations

from dataclasses import dataclass

from gaffe._lsp.outline import ROUTINES, split_arguments
from gaffe._syntax.tokens import COMMENT, STATEMENT_ENDS, Token, tokens_of

INDEX = "[]"


@dataclass(frozen=True)
class Call:
    """A call whose bracket is still open. `lead` is the part of the statement before its callee."""

    lead: list[Token]
    callee: list[str]
    arguments: list[list[Token]]

    @property
    def label(self) -> str:
        """The name of the argument that is being written, if it has one."""
        return label_of(self.arguments[-1])


class Cursor:
    """`before` is the statement so far, without the name that is being typed."""

    def __init__(self, text: str, offset: int) -> None:
        tokens = tokens_of(text[:offset])
        quote = next((at for at, token in enumerate(tokens) if token.text in ('"', "'")), None)
        last = tokens[-1] if tokens else None
        in_comment = last is not None and last.kind == COMMENT and "\n" not in text[last.end : offset]
        in_number = last is not None and last.kind == "NUMBER" and last.end == offset
        self.takes_names = quote is None and not in_comment and not in_number
        code = [token for token in tokens[:quote] if token.kind != COMMENT]
        if code and code[-1].end == offset and code[-1].is_word:
            code.pop()
        start = max((at + 1 for at, token in enumerate(code) if token.text in STATEMENT_ENDS), default=0)
        self.before = code[start:]
        if self.before and self.before[-1].text == ")" and not _open_brackets(self.before):
            # The statement above lacks only its semicolon.
            self.before = [] if "\n" in text[self.before[-1].end : offset] else self.before

    @property
    def owner(self) -> list[str] | None:
        """After a dot, the path before it; that is empty if it is not made of names."""
        return split_path(self.before[:-1])[1] if self.before and self.before[-1].text == "." else None

    @property
    def call(self) -> Call | None:
        for at in reversed(_open_brackets(self.before)):
            lead, callee = split_path(self.before[:at])
            if self.before[at].text != "(" or not callee or callee[-1] in ("if", "and", "or", "not", "in"):
                continue
            if len(lead) == 1 and lead[0].text in ROUTINES:
                return None
            return Call(lead, callee, split_arguments(self.before[at + 1 :]))
        return None


def label_of(argument: list[Token]) -> str:
    return argument[0].text if len(argument) > 1 and argument[1].text == ":" else ""


def split_path(tokens: list[Token]) -> tuple[list[Token], list[str]]:
    """Takes a path such as `kid.ear[0].tip` off the end, as its names and an INDEX for each subscript."""
    rest, path = list(tokens), list[str]()
    while rest:
        if rest[-1].text == "]" and (opened := _open_brackets(rest[:-1])):
            del rest[opened[-1] :]
            path.insert(0, INDEX)
        elif rest[-1].is_word:
            path.insert(0, rest.pop().text)
            if not rest or rest[-1].text != ".":
                return rest, path
            rest.pop()
        else:
            break
    return tokens, []


def _open_brackets(tokens: list[Token]) -> list[int]:
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token.text in ("(", "["):
            opened.append(at)
        elif token.text in (")", "]") and opened:
            opened.pop()
    return opened
