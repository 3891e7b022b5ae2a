"""Names for statements that survive reformatting and edits elsewhere, so that `random` draws do too."""

from __future__ import annotations

from collections import Counter

from gaffe._score.expressions import stable_hash
from gaffe._syntax import tree


class Identities:
    """A call's identity is the wording of its statement, and how many worded alike came before it."""

    def __init__(self) -> None:
        self._waiting: list[tree.Script] = []
        self._of_call: dict[tree.Call, int] = {}

    def add(self, script: tree.Script) -> None:
        self._waiting.append(script)

    def of(self, call: tree.Call) -> int:
        while self._waiting:
            self._name_calls(self._waiting.pop())
        return self._of_call.get(call, 0)

    def _name_calls(self, script: tree.Script) -> None:
        seen: Counter[int] = Counter()
        for statement in tree.walk(script):
            if isinstance(statement, tree.Statement) and not isinstance(statement, tree.Block):
                heads = [part for part in tree.parts(statement) if not isinstance(part, tree.Block)]
                forms = [form for head in heads for form in tree.walk(head)]
                wording = stable_hash([_wording(form) for form in forms])
                seen[wording] += 1
                for number, form in enumerate(forms):
                    if isinstance(form, tree.Call):
                        self._of_call[form] = stable_hash(wording, seen[wording], number)


def _wording(form: tree.Form) -> str:
    match form:
        case tree.Number():
            return f"{form.value}{form.unit}"
        case tree.String(value=word) | tree.Name(text=word) | tree.Operator(symbol=word):
            return word
    return ""
