"""Copies of a stage's state along the way, so that seeking need not simulate from the start."""

from __future__ import annotations

import io
import pickle
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gaffe._base.source import Span
from gaffe._score.expressions import Environment
from gaffe._score.protocols import Copied
from gaffe._score.score import Node

_MOST, _MOST_BYTES = 120, 64_000_000
_LEFT_BY_A_LEAP = (0, 4, 16, 64)


def is_copied(thing: object) -> bool:
    """All else never changes and holds nothing that does, so checkpoints share it.

    That is the Score, the plan and what was loaded. Python's own containers are always copied.
    """
    if type(thing) is Node:
        return thing.template is not None
    return _is_copied_type(type(thing))  # type: ignore[arg-type]


@cache
def _is_copied_type(kind: type) -> bool:
    return issubclass(kind, Copied | Environment | tuple | complex | np.ndarray) and kind is not Span


def _shared(number: int) -> Any:
    """Stands in a pickle for the look-up that `_Unpacker` puts in its place."""


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=4)
        self.shared: list[Any] = []

    def reducer_override(self, thing: Any) -> Any:
        """pickle asks once for each object, and never for Python's own containers, strings and floats."""
        if is_copied(thing) or thing is _shared:
            return NotImplemented
        self.shared.append(thing)
        return _shared, (len(self.shared) - 1,)


class _Unpacker(pickle.Unpickler):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(io.BytesIO(checkpoint.data))
        self._shared = checkpoint.shared

    def find_class(self, module: str, name: str) -> Any:
        return self._shared.__getitem__


class Checkpoint(NamedTuple):
    data: bytes
    shared: list[Any]

    @staticmethod
    def of(state: object) -> Checkpoint:
        packer = _Packer(file := io.BytesIO())
        packer.dump(state)
        return Checkpoint(file.getvalue(), packer.shared)

    def unpack(self) -> Any:
        return _Unpacker(self).load()


class Checkpoints:
    """One every `spacing` seconds. When they grow too many or too large, every other one goes."""

    def __init__(self) -> None:
        self.spacing = Fraction(1, 2)
        self.kept: dict[Fraction, Checkpoint] = {}

    def latest(self, time: Fraction) -> Fraction | None:
        return max((each for each in self.kept if each <= time), default=None)

    def wants(self, time: Fraction, goal: Fraction) -> bool:
        """A leap leaves few, ever closer towards its goal: enough to make going back from there cheap."""
        return time not in self.kept and (goal - time) // self.spacing in _LEFT_BY_A_LEAP

    def keep(self, time: Fraction, state: object) -> None:
        self.kept[time] = Checkpoint.of(state)
        while len(self.kept) > _MOST or sum(len(each.data) for each in self.kept.values()) > _MOST_BYTES:
            self.spacing *= 2
            self.kept = {at: each for at, each in self.kept.items() if at % self.spacing == 0}
