"""Bindings that follow one formula, as those of a `for` do, worked out together as arrays.

Lazy evaluation, one binding at a time, is what a script means. A batch gives exactly the same values, and
leaves a branch that is not taken alone. If anything goes wrong in it, it gives nothing, and lazy evaluation
finds out whether that matters and where it is.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaffe._base.diagnostics import Fault
from gaffe._score.expressions import (
    Apply,
    Choice,
    Clock,
    Constant,
    Environment,
    Expr,
    Primitive,
    Read,
    is_timeless,
)
from gaffe._stage.evaluate.layers import Binding, Channel, LiveExpression
from gaffe._stage.evaluate.pose import FilmPose

# For fewer bindings than this, arrays are slower.
_FEWEST = 8
_DTYPES: dict[type, type] = {float: float, int: float, complex: complex, bool: bool}
_Array = NDArray[Any]


class _Slot(NamedTuple):
    """A leaf of a formula, which each binding fills in its own way."""

    kind: type[Expr]
    number: int
    is_checked: bool = False  # it reads a property that may hold a value of another type


class _Call(NamedTuple):
    """With no primitive, it is a choice: its first operand picks one of the other two."""

    primitive: Primitive | None
    operands: tuple[_Slot | _Call, ...]


class _Source(NamedTuple):
    """The channels that one slot reads. If one `batch` holds them all, `places` says where."""

    channels: _Array
    batch: BindingBatch | None
    places: _Array


def _shape(value: Expr, env: Environment, pose: FilmPose, slots: list[Any]) -> _Slot | _Call:
    """The formula without what differs among its uses. That is added to `slots`."""
    kind: type[Expr] = type(value)
    if kind is Constant or is_timeless(value):
        kind, content = Constant, value.evaluate(pose, env)
    elif isinstance(value, (Apply, Choice)):
        operands = tuple(_shape(each, env, pose, slots) for each in value.operands)
        return _Call(value.primitive if isinstance(value, Apply) else None, operands)
    elif isinstance(value, Clock):
        content = env.resolve(value.owner)
    elif isinstance(value, Read) and is_timeless(value.operands[0]):
        content = value.operands[0].evaluate(pose, env), value
    else:
        kind, content = Expr, (value, env)
    slots.append(content)
    return _Slot(kind, len(slots) - 1, isinstance(value, Read) and value.fits is not None)


def as_array(values: list[Any]) -> _Array:
    """Of floats, pairs or truths if they all are, and else of the objects themselves."""
    dtypes = {_DTYPES.get(kind, object) for kind in set(map(type, values))}
    return np.fromiter(values, dtypes.pop() if len(dtypes) == 1 else object, len(values))


class BindingBatch:
    """The bindings of one property, of one kind of node, that follow one formula."""

    def __init__(self, first: Channel, formula: _Slot | _Call, batches: BindingBatches) -> None:
        """`first` stands for all its members, even once it has left."""
        self.first, self.name, self._formula, self._batches = first, first.name, formula, batches
        self.members: dict[Channel, list[Any]] = {}
        self._version = -1

    @property
    def is_worth_it(self) -> bool:
        return len(self.members) >= _FEWEST

    def values(self, pose: FilmPose) -> _Array | None:
        """In the order of `members` and `rows`. None means that each has to be evaluated by itself."""
        if not self.is_worth_it:
            return None
        found: list[_Array | None] = pose.once(self, list)
        if not found:
            # Members that read each other find None here, and so are read one by one.
            found.append(None)
            self._prepare()
            try:
                with np.errstate(all="raise", under="ignore"):
                    found[0] = self._evaluate(self._formula, slice(None), pose)
            except (Fault, ArithmeticError, ValueError):
                return None
        return found[0]

    def _prepare(self) -> None:
        if self._version != self._batches.version:
            self._version = self._batches.version
            self.rows = np.array([channel.node.row for channel in self.members])
            self.places = {channel: place for place, channel in enumerate(self.members)}
            self._slots = [as_array(list(slot)) for slot in zip(*self.members.values(), strict=True)]
            self._sources: dict[int, _Source] = {}

    def _evaluate(self, formula: _Slot | _Call, chosen: slice | _Array, pose: FilmPose) -> _Array:
        """For the members that are chosen."""
        if isinstance(formula, _Slot):
            return self._leaf(formula, chosen, pose)
        if formula.primitive is None:
            return self._choose(formula, chosen, pose)
        operands = [self._evaluate(each, chosen, pose) for each in formula.operands]
        if formula.primitive.on_arrays and all(each.dtype != object for each in operands):
            return np.asarray(formula.primitive.on_arrays(*operands))
        return as_array(list(map(formula.primitive.run, *(each.tolist() for each in operands))))

    def _choose(self, choice: _Call, chosen: slice | _Array, pose: FilmPose) -> _Array:
        condition, yes, no = choice.operands
        holds = self._evaluate(condition, chosen, pose).astype(bool)
        if holds.all() or not holds.any():
            return self._evaluate(yes if holds[0] else no, chosen, pose)
        numbers = np.arange(len(self.members))[chosen]
        if_so, if_not = self._evaluate(yes, numbers[holds], pose), self._evaluate(no, numbers[~holds], pose)
        values = np.empty(len(holds), if_so.dtype if if_so.dtype == if_not.dtype else object)
        values[holds], values[~holds] = if_so, if_not
        return values

    def _leaf(self, slot: _Slot, chosen: slice | _Array, pose: FilmPose) -> _Array:
        contents: _Array = self._slots[slot.number][chosen]
        if slot.kind is Constant:
            return contents
        if slot.kind is Clock:
            ages = {node: pose.age(node) for node in set(contents)}
            return np.fromiter(map(ages.__getitem__, contents), float, len(contents))
        if slot.kind is not Read:
            return as_array([value.evaluate(pose, env) for value, env in contents])
        source = self._sources.get(slot.number) or self._find_source(slot.number, pose)
        if source.batch and (values := source.batch.values(pose)) is not None and values.dtype != object:
            gathered: _Array = values[source.places[chosen]]
            return gathered
        # Most of the rest are vars at rest.
        stills = [channel.still for channel in source.channels[chosen]] if pose.shutter is None else [None]
        if not slot.is_checked and None not in stills:
            return as_array(stills)
        return as_array([read.of(node, pose) for node, read in contents])

    def _find_source(self, number: int, pose: FilmPose) -> _Source:
        channels = [pose.channel(node, read.name) for node, read in self._slots[number]]
        batch, *others = {self._batches.batch_of.get(channel) for channel in channels}
        if batch and not others:
            batch._prepare()
        places = [batch.places[channel] for channel in channels] if batch and not others else []
        source = self._sources[number] = _Source(
            as_array(channels), None if others else batch, np.array(places)
        )
        return source


class BindingBatches:
    """`version` rises whenever a binding joins a batch or leaves one, or a node comes or goes."""

    def __init__(self) -> None:
        self._by_formula: dict[object, BindingBatch] = {}
        self._keys: dict[BindingBatch, object] = {}
        self.batch_of: dict[Channel, BindingBatch] = {}
        self.version = 0

    def __iter__(self) -> Iterator[BindingBatch]:
        return iter(self._keys)

    def add_if_vectorizable(self, channel: Channel, pose: FilmPose) -> bool:
        """It is if a binding to an expression is all that there is to it."""
        driver = channel.driver
        has_more = (
            channel.relatives
            or channel.overlays
            or channel.motions
            or channel.settled is not None
            or channel.is_constrained
        )
        if has_more or not isinstance(driver, Binding) or not isinstance(driver.curve, LiveExpression):
            return False
        slots: list[Any] = []
        try:
            formula = _shape(driver.curve.expression, driver.curve.env, pose, slots)
        except Fault:
            return False
        key = channel.node.kind, channel.name, channel.name in channel.node.vars, formula
        if (batch := self._by_formula.get(key)) is None:
            batch = self._by_formula[key] = BindingBatch(channel, formula, self)
            self._keys[batch] = key
        batch.members[channel], self.batch_of[channel] = slots, batch
        self.version += 1
        return True

    def discard(self, channel: Channel) -> None:
        if (batch := self.batch_of.pop(channel, None)) is not None:
            del batch.members[channel]
            self.version += 1
            if not batch.members:
                del self._by_formula[self._keys.pop(batch)]
