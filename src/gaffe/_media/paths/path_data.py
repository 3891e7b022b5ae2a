"""SVG path data to a Path. Malformed data is refused, where browsers and fontTools would skip it."""

from __future__ import annotations

import math
import re
from cmath import rect

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair, angle_of
from gaffe._media.paths.curves import FARTHEST, Contour, Cubic, Path, arc, line, quadratic

_ARGUMENTS = {
    "M": "x y",
    "L": "x y",
    "H": "x",
    "V": "y",
    "C": "x1 y1 x2 y2 x y",
    "S": "x2 y2 x y",
    "Q": "x1 y1 x y",
    "T": "x y",
    "A": "rx ry angle large sweep x y",
    "Z": "",
}
_NUMBER = re.compile(r"[\s,]*+([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)", re.ASCII)
_FLAG = re.compile(r"[\s,]*+([01])", re.ASCII)
_MARK = re.compile(r"[\s,]*+(.)", re.ASCII)
_EXAMPLE = "path data looks like `M 0 0 L 100 0 Q 150 50 100 100 Z`"
_NEAREST = 1 / FARTHEST


def parse_path(data: str) -> Path:
    if not data.lstrip().startswith(("M", "m")):
        raise Fault("path data must start with `M`", _EXAMPLE)
    pen, offset = _Pen(), 0
    while mark := _MARK.match(data, offset):
        command, offset = mark[1], mark.end()
        if not command.isascii() or command.upper() not in _ARGUMENTS:
            raise Fault(f"`{command}`, at character {offset} of the path data, is not a command", _EXAMPLE)
        while True:
            numbers, offset = _arguments(data, offset, command)
            pen.draw(command, numbers)
            if not (numbers and _NUMBER.match(data, offset)):
                break
            command = {"M": "L", "m": "l"}.get(command, command)
    pen.lift(closed=False)
    if not pen.contours:
        raise Fault("this path has no line or curve", _EXAMPLE)
    return Path(tuple(pen.contours))


def _arguments(data: str, offset: int, command: str) -> tuple[list[float], int]:
    numbers, form = [], _ARGUMENTS[command.upper()]
    for name in form.split():
        is_flag = name in ("large", "sweep")
        found = (_FLAG if is_flag else _NUMBER).match(data, offset)
        if not found:
            wanted = "0 or 1" if is_flag else "a number"
            raise Fault(
                f"the path data needs {wanted} for `{name}` after character {offset}",
                f"write `{command} {form}`",
            )
        if abs(float(found[1])) > FARTHEST:
            raise Fault(f"`{found[1]}` is too large for path data", f"keep numbers within {FARTHEST:g}")
        numbers.append(float(found[1]))
        offset = found.end()
    return numbers, offset


class _Pen:
    def __init__(self) -> None:
        self.contours: list[Contour] = []
        self._cubics: list[Cubic] = []
        self._start = self._at = 0j
        # The control point with which a smooth command would carry on from the last curve.
        self._mirrored: dict[str, Pair] = {}

    def lift(self, closed: bool) -> None:
        if self._cubics:
            self.contours.append(Contour(tuple(self._cubics), closed))
        self._cubics = []

    def draw(self, command: str, numbers: list[float]) -> None:
        kind, at = command.upper(), self._at
        *controls, end = self._points(kind, numbers, at if command.islower() else 0j)
        if kind in "ST":
            controls.insert(0, self._mirrored.get(kind, at))
        self._at, self._mirrored = end, {}
        if kind == "M":
            self.lift(closed=False)
            self._start = end
        elif kind in "CS":
            self._cubics.append((at, controls[0], controls[1], end))
            self._mirrored = {"S": 2 * end - controls[1]}
        elif kind in "QT":
            self._cubics.append(quadratic(at, controls[0], end))
            self._mirrored = {"T": 2 * end - controls[0]}
        elif kind == "A":
            self._cubics += _arc_between(at, end, *numbers[:5])
        else:
            self._cubics.append(line(at, end))
            if kind == "Z":
                self.lift(closed=True)

    def _points(self, kind: str, numbers: list[float], origin: Pair) -> list[Pair]:
        if kind == "Z":
            return [self._start]
        if kind == "H":
            return [complex(origin.real + numbers[0], self._at.imag)]
        if kind == "V":
            return [complex(self._at.real, origin.imag + numbers[0])]
        first = 5 if kind == "A" else 0
        return [origin + complex(*numbers[i : i + 2]) for i in range(first, len(numbers), 2)]


def _arc_between(
    start: Pair, end: Pair, rx: float, ry: float, tilt_deg: float, large: float, sweep: float
) -> list[Cubic]:
    """Solved where the ellipse is a unit circle. Radii that cannot span the ends grow until they do."""
    rx, ry = abs(rx), abs(ry)
    if min(rx, ry, abs(end - start)) < _NEAREST:
        return [line(start, end)]
    tilt = rect(1, math.radians(tilt_deg))
    half = (end - start) / 2 / tilt
    half = complex(half.real / rx, half.imag / ry)
    half_angle = math.asin(min(1.0, abs(half)))
    if large:
        half_angle = math.pi - half_angle
    way = 1 if sweep else -1
    first = angle_of(half) - way * (math.pi / 2 + half_angle)
    return arc(start, end, complex(rx, ry) * max(1.0, abs(half)), first, way * 2 * half_angle, tilt)
