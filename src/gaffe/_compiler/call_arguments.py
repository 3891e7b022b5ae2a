"""Which arguments of an action or a `spawn` are compiled in, and which are read on arrival."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from gaffe._compiler import names
from gaffe._compiler.folding import rounds_of
from gaffe._compiler.scope import CallPath, Scope
from gaffe._score import types
from gaffe._score.expressions import Constant, Expr, Local, Read


class CallArguments:
    """The arguments of one call: constants go into the compiled code, and the rest is read on arrival.

    A recursion that a live condition ends cannot be unrolled, so what changes in it is read on arrival too.
    """

    def __init__(self, callee: object, scope: Scope) -> None:
        self._callee, self._unit = callee, scope.unit
        self._outer = next((call for call in reversed(scope.path.calls) if call[0] is callee), None)
        self.is_live = self._outer is not None and scope.path.guards > self._outer[1]
        self.keys: list[Hashable] = []
        self.on_arrival: dict[Local, Expr] = {}

    def add(self, value: Expr, key: Hashable) -> Expr:
        """Gives what stands for the value in the callee. A key of None has it read on arrival."""
        number = len(self.keys)
        changes = self._outer is not None and key != self._outer[2][number] and value.type != types.NODE
        if key is None or (self.is_live and changes):
            nodes = [
                (node.kind, node.actor) if self.is_live else node for node in names.possible_nodes(value)
            ]
            key = (self._callee, number, value.type, *nodes)
            local = self._unit.locals.setdefault(key, Local(value.type, value.span, (value,)))
            self.on_arrival[local], value = value, local
        self.keys.append(key)
        return value

    def entered(self, path: CallPath) -> CallPath:
        calls = (*path.calls, (self._callee, path.guards, tuple(self.keys)))
        return replace(path, calls=calls, repeats=path.repeats or self.is_live)


def key_of(value: Expr) -> Hashable:
    """What tells this argument from others, or None if it is read on arrival. A var is passed itself."""
    if isinstance(value, Constant):
        return value.type, value.value, value.span.source.folder
    if (
        isinstance(value, Read)
        and isinstance(owner := value.operands[0], Constant)
        and value.name in owner.value.vars
    ):
        return owner.value, value.name
    if (rounds := rounds_of(value)) and None not in (keys := tuple(map(key_of, rounds))):
        return keys
    return None
