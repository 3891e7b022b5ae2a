"""Reads motion capture in the Biovision (BVH) format."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice

import numpy as np

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._base.geometry import Floats
from gaffe._base.source import Source, Span

MOST_BYTES = 100_000_000
MOST_JOINTS = 1000
MOST_PLACES = 10_000_000  # joints × frames
_LARGEST = 1e9
_SHORTEST_FRAME, _LONGEST_FRAME = 0.0005, 60.0

_CHANNELS = [f"{axis}{kind}" for kind in ("position", "rotation") for axis in "XYZ"]
_WORD = re.compile(r"[{}:]|[^\s{}:]+")
_NAME = re.compile(r"[^\S\n]*+([^{}\n]*[^{}\s])")
_FIELD = re.compile(r"\S+")
_ROW = re.compile(r"\S.*")
_EXPORT_AGAIN = "export the clip again, as BVH"


@dataclass(frozen=True, eq=False)
class Clip:
    """A skeleton in motion, in the file's own units and axes. An end site is a joint with an empty name.

    Parents come before their children, and a root's is -1.
    `rest` is joints × 3, as the offsets alone place them; `places` is frames × joints × 3.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]
    rest: Floats
    places: Floats
    frame_time: Fraction


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Floats
    channels: list[int] = field(default_factory=list)


def read_clip(source: Source) -> Clip:
    """Any fault is placed in the source."""
    words = _Words(source)
    joints: list[_Joint] = []
    words.expect("HIERARCHY")
    words.expect("ROOT")
    _read_joint(words, joints, -1, 1)
    while words.expect("MOTION", "ROOT") == "ROOT":
        _read_joint(words, joints, -1, 1)
    count, frame_time = _read_timing(words, len(joints))
    values = _read_frames(words, [joint.name for joint in joints for _ in joint.channels], count)
    rest = np.zeros((len(joints) + 1, 3))
    for index, joint in enumerate(joints):
        rest[index] = rest[joint.parent] + joint.offset
    names, parents = tuple(joint.name for joint in joints), tuple(joint.parent for joint in joints)
    return Clip(names, parents, rest[:-1], _places(joints, values), frame_time)


class _Words:
    """Walks through the head of the file. `last` is the word that was taken last."""

    def __init__(self, source: Source) -> None:
        self.source, self.last = source, Span(source)

    def fault(self, message: str, *hints: str) -> Fault:
        return Fault(message, *(hints or [_EXPORT_AGAIN]), span=self.last)

    def take(self, wanted: str) -> str:
        if (match := _WORD.search(self.source.text, self.last.end)) is None:
            raise self.fault(f"this clip is cut short: it ends where {wanted} should follow")
        self.last = Span(self.source, *match.span())
        return match[0]

    def expect(self, *choices: str) -> str:
        word = self.take(listing(choices))[:40]
        for choice in choices:
            if word.casefold() == choice.casefold():
                return choice
        raise self.fault(f"a BVH clip has {listing(choices)} here, not `{word}`", *suggest(word, choices))

    def name(self) -> str:
        """The rest of the line, since names may have spaces in them."""
        match = _NAME.match(self.source.text, self.last.end)
        if match is None:
            raise self.fault("this joint has no name", f"write one after `{self.last.text}`")
        self.last = Span(self.source, *match.span(1))
        return match[1]

    def number(self, what: str) -> float:
        self.take(what)
        return _number(self.last, what)

    def count(self, what: str) -> int:
        number = self.number(what)
        if number < 0 or not number.is_integer():
            raise self.fault(f"{what} must be a whole number, 0 or more")
        return int(number)


def _number(span: Span, what: str) -> float:
    try:
        number = float(span.text)
    except ValueError:
        number = float("nan")
    if not abs(number) <= _LARGEST:
        hint = "write decimals with a point" if "," in span.text else _EXPORT_AGAIN
        raise Fault(
            f"{what} must be a number within ±{_LARGEST:.0e}, not `{span.text[:40]}`", hint, span=span
        )
    return number


def _read_joint(words: _Words, joints: list[_Joint], parent: int, depth: int, is_end: bool = False) -> None:
    if depth > limits.NESTING:
        raise words.fault(f"joints are nested past the limit of {limits.NESTING}", "export fewer joints")
    if len(joints) == MOST_JOINTS:
        raise words.fault(
            f"this clip has more than the limit of {MOST_JOINTS:,} joints", "export only the body"
        )
    name = "" if is_end else words.name()
    words.expect("{")
    words.expect("OFFSET")
    offset = [words.number(f"the offset of `{name or joints[parent].name}`") for _ in range(3)]
    index, joint = len(joints), _Joint(name, parent, np.array(offset))
    joints.append(joint)
    while (word := words.expect("}") if is_end else words.expect("CHANNELS", "JOINT", "End", "}")) != "}":
        if word == "CHANNELS":
            count = words.count(f"the number of channels of `{name}`")
            if len(joint.channels) + count > len(_CHANNELS):
                raise words.fault(f"`{name}` has more than {len(_CHANNELS)} channels")
            joint.channels += [_CHANNELS.index(words.expect(*_CHANNELS)) for _ in range(count)]
            continue
        if word == "End":
            words.expect("Site")
        _read_joint(words, joints, index, depth + 1, word == "End")


def _read_timing(words: _Words, joints: int) -> tuple[Span, Fraction]:
    """Where the number of frames is written, and the time of one."""
    words.expect("Frames")
    words.expect(":")
    frames, count = words.count("the number of frames"), words.last
    if not frames:
        raise words.fault("this clip has no frames", "export it with its animation")
    if frames * joints > MOST_PLACES:
        message = f"{frames:,} frames of {joints} joints are more than the limit of {MOST_PLACES:,} in all"
        raise words.fault(message, "export a part of the clip")
    for word in ("Frame", "Time", ":"):
        words.expect(word)
    seconds = words.number("the frame time")
    if not _SHORTEST_FRAME <= seconds <= _LONGEST_FRAME:
        message = f"the frame time must be from {_SHORTEST_FRAME} to {_LONGEST_FRAME:.0f} seconds"
        raise words.fault(message, "at 30 frames a second it is 0.033333")
    return count, Fraction(str(seconds))


def _read_frames(words: _Words, owners: list[str], count: Span) -> Floats:
    """Frames × channels. `owners` names the joint of each channel."""
    source, frames = words.source, int(float(count.text))
    rows = list(islice(_ROW.finditer(source.text, words.last.end), frames + 1))
    if len(rows) > frames:
        message = f"this clip has more frames than the {frames:,} that it declares"
        found = sum(1 for _ in _ROW.finditer(source.text, words.last.end))
        raise Fault(message, f"write {found} here", span=count)
    values = np.empty((len(rows), len(owners)))
    for index, row in enumerate(rows):
        try:
            numbers = np.array(row[0].split(None, len(owners)), dtype=np.float64)
        except ValueError:
            numbers = np.empty(0)
        if not (numbers.size == len(owners) > 0 and np.abs(numbers).max() <= _LARGEST):
            raise _fault_in_row(Span(source, *row.span()), owners, index + 1)
        values[index] = numbers
    if len(rows) < frames:
        message = f"this clip is cut short: it has {len(rows):,} of the {frames:,} frames that it declares"
        raise Fault(message, f"{_EXPORT_AGAIN}, or write {len(rows)} here", span=count)
    return values


def _fault_in_row(row: Span, owners: list[str], frame: int) -> Fault:
    matches = islice(_FIELD.finditer(row.source.text, row.start, row.end), len(owners) + 1)
    fields = [Span(row.source, *match.span()) for match in matches]
    for span, owner in zip(fields, owners, strict=False):
        _number(span, f"a channel of `{owner}` in frame {frame}")
    if len(fields) > len(owners):
        message = f"frame {frame} has more numbers than the {len(owners)} channels of the joints"
    else:
        found = len(fields)
        message = f"frame {frame} is cut short at `{owners[found]}`: it has {found} of {len(owners)} numbers"
    return Fault(message, _EXPORT_AGAIN, span=fields[-1])


def _places(joints: list[_Joint], values: Floats) -> Floats:
    frames, columns = len(values), iter(values.T)
    places = np.zeros((len(joints) + 1, frames, 3))
    # The axes of the joints on the way from the root to the current one, each as 3 × frames × 3.
    lineage = [(-1, np.broadcast_to(np.eye(3)[:, None], (3, frames, 3)))]
    for index, joint in enumerate(joints):
        while lineage[-1][0] != joint.parent:
            lineage.pop()
        outer = lineage[-1][1]
        axes, shifts = outer.copy(), {}
        for channel in joint.channels:
            if channel < 3:
                shifts[channel] = next(columns)
                continue
            angle = np.radians(next(columns))[:, None]
            cos, sin, a, b = np.cos(angle), np.sin(angle), (channel + 1) % 3, (channel + 2) % 3
            axes[a], axes[b] = cos * axes[a] + sin * axes[b], cos * axes[b] - sin * axes[a]
        places[index] = places[joint.parent] + np.einsum("fa,afx->fx", _shift(joint, shifts, frames), outer)
        lineage.append((index, axes))
    return places[:-1].transpose(1, 0, 2)


def _shift(joint: _Joint, channels: dict[int, Floats], frames: int) -> Floats:
    """Most programs write position channels in place of the offset, and some on top of it.

    The reading that keeps the bone's length is the right one.
    """
    instead, on_top = np.tile(joint.offset, (2, frames, 1))
    for axis, column in channels.items():
        instead[:, axis] = column
        on_top[:, axis] += column
    if joint.parent < 0 or not channels:
        return np.asarray(instead)
    length = np.linalg.norm(joint.offset)
    return np.asarray(
        min(instead, on_top, key=lambda shift: abs(np.linalg.norm(shift, axis=1).mean() - length))
    )
