"""The fields of a request from the page, checked as they are read."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeVar

from gaffe._base.diagnostics import Fault, WrongCall
from gaffe._base.geometry import Pair

T = TypeVar("T")
_FURTHEST = 1e7


class Fields:
    def __init__(self, fields: object) -> None:
        if not isinstance(fields, dict):
            raise WrongCall("a request is a JSON object")
        self.values: dict[str, Any] = fields

    @staticmethod
    def parse(body: bytes | str) -> Fields:
        try:
            return Fields(json.loads(body))
        except (ValueError, RecursionError):
            return Fields(None)

    def number(self, name: str, least: float = -_FURTHEST, most: float = _FURTHEST) -> float:
        value = self.values.get(name)
        if not (isinstance(value, int | float) and least <= value <= most):
            raise WrongCall(f"`{name}` is a number from {least:,.0f} to {most:,.0f}")
        return value

    def whole(self, name: str, least: float = 0, most: float = 2**53) -> int:
        return round(self.number(name, least, most))

    def pair(self, name: str) -> Pair:
        inner = self.inner(name)
        return complex(inner.number("x"), inner.number("y"))

    def text(self, name: str) -> str:
        return self._of_kind(name, str, "text")

    def data(self, name: str) -> bytes:
        return self._of_kind(name, bytes, "a file")

    def choice(self, name: str, choices: Collection[str]) -> str:
        """One of them, or "" for none."""
        if (text := self.text(name)) and text not in choices:
            raise WrongCall(f"there is no such {name}")
        return text

    def flag(self, name: str) -> bool:
        return bool(self.values.get(name))

    def inner(self, name: str) -> Fields:
        return Fields(self.values.get(name))

    def items(self, name: str) -> list[Any]:
        return self._of_kind(name, list, "a list")

    def texts(self, name: str) -> list[str]:
        return list(map(str, self.items(name)))

    def one_of(self, name: str, choices: Sequence[T]) -> T:
        """The choice whose index the field gives."""
        return choices[self.whole(name, 0, len(choices) - 1)]

    def named(self, name: str, choices: Mapping[str, T]) -> T:
        """The choice whose key the field gives. An editor may have taken it away since the page saw it."""
        if (key := self.text(name)) not in choices:
            raise Fault(f"there is no {name} `{key}` any more")
        return choices[key]

    def _of_kind(self, name: str, kind: type[T], described: str) -> T:
        if not isinstance(value := self.values.get(name), kind):
            raise WrongCall(f"`{name}` is {described}")
        return value


def as_json(pair: Pair) -> dict[str, float]:
    return {"x": float(pair.real), "y": float(pair.imag)}
