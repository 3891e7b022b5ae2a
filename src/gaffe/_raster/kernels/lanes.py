"""Arithmetic on LLVM vectors, written with Python's operators. Nothing here names a processor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from llvmlite import ir

Builder = Any
Value = Any

BLOCK = 8  # Pixels in a vector.
I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
F64 = ir.DoubleType()


def pointer(builder: Builder, address: Value, kind: Any, index: Value | None = None) -> Value:
    start = builder.inttoptr(address, kind.as_pointer())
    return start if index is None else builder.gep(start, [index])


def call(builder: Builder, name: str, result: Any, *arguments: Value) -> Value:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    function = builder.module.globals.get(name) or ir.Function(builder.module, kind, name)
    return builder.call(function, arguments)


def unpack(builder: Builder, values: Value) -> list[Value]:
    """The members of a tuple."""
    return [builder.extract_value(values, index) for index in range(len(values.type))]


def field(builder: Builder, record: Value, index: int, kind: Any = I64) -> Value:
    """Reads one of the 64-bit words that start at the address `record`."""
    return builder.load(pointer(builder, record, kind, I64(index)))


def has_bit(builder: Builder, flags: Value, bit: int) -> Value:
    return builder.icmp_signed("!=", builder.and_(flags, I64(bit)), I64(0))


@contextmanager
def loop(builder: Builder, end: Value, step: int = 1, start: Value | None = None) -> Iterator[Value]:
    """What is emitted in the block runs for each index of `range(start, end, step)`."""
    before, test, body, after = builder.block, *(builder.append_basic_block() for _ in range(3))
    builder.branch(test)
    builder.position_at_end(test)
    index = builder.phi(I64)
    index.add_incoming(start or I64(0), before)
    builder.cbranch(builder.icmp_signed("<", index, end), body, after)
    builder.position_at_end(body)
    yield index
    index.add_incoming(builder.add(index, I64(step), flags=["nsw"]), builder.block)
    builder.branch(test)
    builder.position_at_end(after)


def prefetch(builder: Builder, at: Value) -> None:
    """Asks for memory that will be wanted soon. It is only a hint, so any address will do."""
    call(
        builder,
        "llvm.prefetch.p0",
        ir.VoidType(),
        builder.bitcast(at, I32.as_pointer()),
        I32(0),
        I32(3),
        I32(1),
    )


@dataclass(frozen=True)
class Lanes:
    """A vector of integers. Arithmetic wraps, `>>` brings in zeros, and comparisons are signed."""

    builder: Builder
    value: Value

    @staticmethod
    def of(builder: Builder, scalars: list[Value]) -> Lanes:
        vector = ir.VectorType(scalars[0].type, len(scalars))(ir.Undefined)
        for lane, scalar in enumerate(scalars):
            vector = builder.insert_element(vector, scalar, I32(lane))
        return Lanes(builder, vector)

    @staticmethod
    def splat(builder: Builder, scalar: Value, count: int = BLOCK) -> Lanes:
        return Lanes.of(builder, [scalar]).pick([0] * count)

    @staticmethod
    def everywhere(builder: Builder, number: Value, element: Any = I32, count: int = BLOCK) -> Lanes:
        """A 64-bit integer, cut short, in every lane."""
        return Lanes.splat(builder, builder.trunc(number, element), count)

    @staticmethod
    def counting(builder: Builder, count: int = BLOCK) -> Lanes:
        return Lanes(builder, ir.VectorType(I32, count)(list(range(count))))

    @staticmethod
    def load(builder: Builder, at: Value, element: Any = I32, count: int = BLOCK) -> Lanes:
        kind = ir.VectorType(element, count)
        return Lanes(builder, builder.load(builder.bitcast(at, kind.as_pointer()), align=1, typ=kind))

    def store(self, at: Value) -> None:
        self.builder.store(self.value, self.builder.bitcast(at, self.value.type.as_pointer()), align=1)

    def _apply(self, instruction: str, other: Lanes | int) -> Lanes:
        return Lanes(self.builder, getattr(self.builder, instruction)(self.value, self._operand(other)))

    def _operand(self, other: Lanes | int) -> Value:
        return other.value if isinstance(other, Lanes) else self.value.type([other] * len(self))

    def __len__(self) -> int:
        return int(self.value.type.count)

    def __getitem__(self, lane: int) -> Value:
        return self.builder.extract_element(self.value, I32(lane))

    def __add__(self, other: Lanes | int) -> Lanes:
        return self._apply("add", other)

    def __sub__(self, other: Lanes | int) -> Lanes:
        return self._apply("sub", other)

    def __mul__(self, other: Lanes | int) -> Lanes:
        return self._apply("mul", other)

    def __and__(self, other: Lanes | int) -> Lanes:
        return self._apply("and_", other)

    def __or__(self, other: Lanes | int) -> Lanes:
        return self._apply("or_", other)

    def __xor__(self, other: Lanes | int) -> Lanes:
        return self._apply("xor", other)

    def __lshift__(self, bits: int) -> Lanes:
        return self._apply("shl", bits)

    def __rshift__(self, bits: int) -> Lanes:
        return self._apply("lshr", bits)

    def test(self, comparison: str, other: Lanes | int) -> Lanes:
        return Lanes(self.builder, self.builder.icmp_signed(comparison, self.value, self._operand(other)))

    def all(self) -> Value:
        bits = ir.IntType(len(self))
        return self.builder.icmp_signed("==", self.builder.bitcast(self.value, bits), bits(-1))

    def where(self, condition: Lanes, otherwise: Lanes | int) -> Lanes:
        return Lanes(self.builder, self.builder.select(condition.value, self.value, self._operand(otherwise)))

    def at_most(self, other: Lanes | int) -> Lanes:
        return self.where(self.test("<", other), other)

    def at_least(self, other: Lanes | int) -> Lanes:
        return self.where(self.test(">", other), other)

    def pick(self, lanes: Iterable[int], following: Lanes | None = None) -> Lanes:
        order = list(lanes)
        mask = ir.VectorType(I32, len(order))(order)
        return Lanes(self.builder, self.builder.shuffle_vector(self.value, (following or self).value, mask))

    def resized(self, element: Any) -> Lanes:
        """Each lane cut short, or widened with zeros."""
        change = self.builder.zext if element.width > self.value.type.element.width else self.builder.trunc
        return Lanes(self.builder, change(self.value, ir.VectorType(element, len(self))))

    def viewed(self, element: Any) -> Lanes:
        """The same bits in lanes of another width."""
        current = self.value.type.element
        count = len(self) * (64 if isinstance(current, ir.DoubleType) else current.width) // element.width
        return Lanes(self.builder, self.builder.bitcast(self.value, ir.VectorType(element, count)))


def ramp(builder: Builder, first: Value, step: Value, steps: Lanes, low: int, high: int) -> Lanes:
    """first + step × steps in single floats, kept from `low` to `high`, then cut to whole numbers."""
    kind = ir.VectorType(ir.FloatType(), len(steps))
    start, slope = (
        Lanes.splat(builder, builder.fptrunc(each, kind.element), len(steps)) for each in (first, step)
    )
    values = builder.fadd(start.value, builder.fmul(slope.value, builder.sitofp(steps.value, kind)))
    for comparison, limit in ((">", low), ("<", high)):
        bound = kind([float(limit)] * len(steps))
        values = builder.select(builder.fcmp_ordered(comparison, values, bound), values, bound)
    return Lanes(builder, builder.fptosi(values, steps.value.type))


class Variable:
    """Lanes that are set in one branch or turn of a loop, and read in another."""

    def __init__(self, builder: Builder, element: Any = I32, count: int = BLOCK) -> None:
        self._builder = builder
        with builder.goto_entry_block():
            self._slot = builder.alloca(ir.VectorType(element, count))

    def set(self, lanes: Lanes) -> None:
        self._builder.store(lanes.value, self._slot)

    def get(self) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._slot))

    def lane(self, index: Value) -> Value:
        """A pointer to one lane, for a loop that takes them in turn."""
        element = self._slot.allocated_type.element
        return self._builder.gep(self._builder.bitcast(self._slot, element.as_pointer()), [index])


def split(pixels: Lanes) -> tuple[Lanes, Lanes]:
    """Pixels as 16-bit lanes: red with blue, and green with alpha."""
    pairs = pixels.viewed(I16)
    return pairs & 255, pairs >> 8


def join(red_blue: Lanes, green_alpha: Lanes) -> Lanes:
    return (red_blue | green_alpha << 8).viewed(I32)


def doubled(weights: Lanes) -> Lanes:
    """One weight for each pixel, lined up with the halves that `split` gives."""
    return (weights | weights << 16).viewed(I16)


def lerp(start: Lanes, end: Lanes, weight: Lanes) -> Lanes:
    """Between two halves, by a weight out of 256."""
    return ((start << 8) + (end - start) * weight + 128) >> 8


def bilinear(corners: list[Lanes], x_weight: Lanes, y_weight: Lanes) -> list[Lanes]:
    """The two halves of the pixels between four texels: the upper left and right, then the lower."""
    return [
        lerp(lerp(a, b, x_weight), lerp(c, d, x_weight), y_weight)
        for a, b, c, d in zip(*map(split, corners), strict=True)
    ]
