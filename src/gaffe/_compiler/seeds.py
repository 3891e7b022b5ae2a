"""Names for statements that survive reformatting and edits elsewhere, so that `random` draws do too."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

from gaffe._score.expressions import stable_hash
from gaffe._syntax import tree


class Identities:
    """A call's identity is the wording of its statement, and how many worded alike came before it.

    Each scene, action and actor counts those by itself, so that an edit to one leaves the others alone.
    """

    def __init__(self) -> None:
        self._waiting: list[tree.Script] = []
        self._of_call: dict[tree.Call, int] = {}

    def add(self, script: tree.Script) -> None:
        self._waiting.append(script)

    def of(self, call: tree.Call) -> int:
        while self._waiting:
            self._of_call |= _identities(self._waiting.pop())
        return self._of_call.get(call, 0)


@lru_cache(maxsize=32)
def _identities(script: tree.Script) -> dict[tree.Call, int]:
    found: dict[tree.Call, int] = {}
    waiting: list[tuple[tree.Form, Counter[int]]] = [(script, Counter())]
    while waiting:
        statement, seen = waiting.pop()
        parts = list(tree.parts(statement))
        if not isinstance(statement, tree.Block | tree.Script):
            forms = [form for part in parts if not isinstance(part, tree.Block) for form in tree.walk(part)]
            wording = stable_hash([_wording(form) for form in forms])
            seen[wording] += 1
            calls = ((number, form) for number, form in enumerate(forms) if isinstance(form, tree.Call))
            found |= {call: stable_hash(wording, seen[wording], number) for number, call in calls}
            parts = [part for part in parts if isinstance(part, tree.Block)]
        if isinstance(statement, tree.Routine) or (
            isinstance(statement, tree.Command) and statement.word == "scene"
        ):
            seen = Counter()
        waiting += [(part, seen) for part in reversed(parts)]
    return found


def _wording(form: tree.Form) -> str:
    match form:
        case tree.Number():
            return f"{form.value}{form.unit}"
        case tree.String(value=word) | tree.Name(text=word) | tree.Operator(symbol=word):
            return word
    return ""
