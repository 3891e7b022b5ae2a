"""How much of each pixel in a row lies inside a set of edges.

Summing signed areas is exact while a pixel holds only two neighbouring winding numbers, but it overcounts
where contours overlap. So the winding number is also counted at samples, which take over in those pixels.
Both are kept as changes from the pixel to the left, and only pixels with a change are visited.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from llvmlite import ir

from gaffe._jit.kernels import emitted, routine
from gaffe._raster.kernels.lanes import (
    I16,
    I32,
    I64,
    Builder,
    Lanes,
    Value,
    call,
    loop,
    pointer,
    ramp,
)
from gaffe._raster.kernels.memory import Pointer, clamp, set_bit

# The points at which a pixel is probed. Sample k lies (k + ½) / SAMPLES down it, and no two share a column.
SAMPLES = 32
# This is among the lattices that err least for a straight edge at any angle.
_LATTICE_START, _LATTICE_STEP = 18, 7
# An exact area differs from the share of samples inside by less than this.
_SAMPLING_ERROR = 4 / SAMPLES


def sample_columns(builder: Builder) -> Lanes:
    """For each sample, the c for which it lies (c + ½) / SAMPLES across its pixel."""
    return Lanes.counting(builder, SAMPLES) * _LATTICE_STEP + _LATTICE_START & SAMPLES - 1


@routine
def sample_x(sample: int) -> float:
    return ((sample * _LATTICE_STEP + _LATTICE_START & SAMPLES - 1) + 0.5) / SAMPLES


class CoverageRow(NamedTuple):
    """For each pixel, and two more: a bit if it is touched, its change of area, and that of its windings."""

    touched: Pointer
    areas: Pointer
    windings: int


@emitted()
def _wind(
    builder: Builder,
    changes: Value,
    last: Value,
    first: Value,
    end: Value,
    x: float,
    step: float,
    direction: Value,
) -> None:
    """Adds `direction` to each sample from `first` up to `end`, in the first pixel where it is past the edge.

    At sample `first` the edge is at `x`, counted in sample columns and rounded down; it moves on by `step`.
    """

    def everywhere(number: Value, element: Value = I32) -> Lanes:
        return Lanes.everywhere(builder, number, element, SAMPLES)

    samples = Lanes.counting(builder, SAMPLES)
    crossings = ramp(builder, x, step, samples - everywhere(first), 0, 1 << 30)
    pixels = (crossings + (SAMPLES - 1) - sample_columns(builder) >> SAMPLES.bit_length() - 1).at_most(
        everywhere(last)
    )
    crossed = samples.test(">=", everywhere(first)) & samples.test("<", everywhere(end))
    turns = everywhere(direction, I16).where(crossed, 0)
    with loop(builder, builder.add(last, I64(1))) as index:
        at = pointer(builder, changes, turns.value.type, index)
        (Lanes.load(builder, at, I16, SAMPLES) + turns.where(pixels.test("==", everywhere(index)), 0)).store(
            at
        )


@routine
def add_piece(row: CoverageRow, x: float, top: float, end_x: float, bottom: float, direction: int) -> None:
    """Adds the part of an edge within the row. Heights run from 0 to 1, and x from 0 to the row's width."""
    left, right, height = min(x, end_x), max(x, end_x), (bottom - top) * direction
    first, last = int(left), int(right)
    if first == last:
        beyond = height * ((left + right) / 2 - first)
        row.areas[first] += height - beyond
        row.areas[first + 1] += beyond
        set_bit(row.touched, first)
    else:
        rise = height / (right - left)
        for column in range(first, last + 1):
            start, end = max(left, float(column)), min(right, column + 1.0)
            beyond = rise * (end - start) * ((start + end) / 2 - column)
            row.areas[column] += rise * (end - start) - beyond
            row.areas[column + 1] += beyond
            set_bit(row.touched, column)
    set_bit(row.touched, last + 1)

    first_sample, end_sample = math.ceil(top * SAMPLES - 0.5), math.ceil(bottom * SAMPLES - 0.5)
    if first_sample < end_sample:
        slope = (end_x - x) / (bottom - top)
        crossing = clamp(x + ((first_sample + 0.5) / SAMPLES - top) * slope, left, right) - first
        step = clamp(slope, (left - right) * SAMPLES, (right - left) * SAMPLES)
        changes = row.windings + 2 * SAMPLES * first
        _wind(changes, last + 1 - first, first_sample, end_sample, crossing * SAMPLES + 0.5, step, direction)


@emitted("int64")
def _count_samples(builder: Builder, totals: Value, changes: Value, rule: Value, lower: Value) -> Value:
    """Moves a pixel's changes into the totals, and counts the windings that have a bit of `rule`.

    Adds 256 times the number that are neither `lower` nor one more.
    """

    def count(lanes: Lanes) -> Value:
        bits = builder.bitcast(lanes.value, ir.IntType(SAMPLES))
        return builder.zext(call(builder, f"llvm.ctpop.i{SAMPLES}", bits.type, bits), I64)

    def everywhere(number: Value) -> Lanes:
        return Lanes.everywhere(builder, number, I16, SAMPLES)

    total_at, change_at = pointer(builder, totals, I32), pointer(builder, changes, I32)
    windings = Lanes.load(builder, total_at, I16, SAMPLES) + Lanes.load(builder, change_at, I16, SAMPLES)
    windings.store(total_at)
    everywhere(I64(0)).store(change_at)
    inside = count((windings & everywhere(rule)).test("!=", 0))
    strays = count(((windings - everywhere(lower)) >> 1).test("!=", 0))
    return builder.add(inside, builder.shl(strays, I64(8)))


@routine
def take_pixel(row: CoverageRow, x: int, area: float, totals: int, even_odd: bool) -> tuple[float, int]:
    """Carries the running area and sample windings over a pixel, which it leaves clean.

    Returns the new area, and the coverage out of 255.
    """
    area += row.areas[x]
    row.areas[x] = 0.0
    lower = math.floor(area)
    counts = _count_samples(totals, row.windings + 2 * SAMPLES * x, 1 if even_odd else -1, lower)
    sampled = (counts & 255) / SAMPLES
    exact = abs(area - (lower + 1 & -2)) if even_odd else min(abs(area), 1.0)
    trusted = (counts < 256) & (abs(exact - sampled) < _SAMPLING_ERROR)
    return area, int((exact if trusted else sampled) * 255 + 0.5)
