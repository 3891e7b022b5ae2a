"""Steps a web, and blows on it. Points are columns: two rows for a rope, and three for a cloth."""

from __future__ import annotations

import math

import numpy as np

from gaffe._jit.kernels import Integers, Numbers, OutputTable, Pair, Table, kernel, routine

# Springs feel where their ends will be so many steps on, which damps their ringing.
_LOOK_AHEAD = 0.4


@routine
def _cap(vectors: OutputTable, most: float, factor: float) -> None:
    """Shortens each to `most`, then scales it."""
    for point in range(vectors.shape[1]):
        square = 0.0
        for axis in range(len(vectors)):
            square += vectors[axis, point] ** 2
        share = factor * most / max(math.sqrt(square), most)
        for axis in range(len(vectors)):
            vectors[axis, point] *= share


@kernel
def step(
    points: OutputTable,
    moves: OutputTable,
    falls: OutputTable,
    predicted: OutputTable,
    held: Integers,
    pins: Table,
    starts: Integers,
    ends: Integers,
    lengths: Numbers,
    strengths: Numbers,
    slack: bool,
    steps: int,
    size: float,
    firmness: float,
    top_speed: float,
    top_pull: float,
    seconds: float,
) -> None:
    """`moves` comes and goes as velocities, and `falls` comes as accelerations. `predicted` is scratch."""
    (axes, count), moment = points.shape, seconds / steps
    look_ahead, least = _LOOK_AHEAD / math.sqrt(firmness), 0.0 if slack else -1.0
    _cap(moves, top_speed, moment)
    _cap(falls, top_pull, moment**2)
    _move_pinned(points, moves, held, pins, steps)
    for left in range(steps, 0, -1):
        for axis in range(axes):
            for point in range(count):
                predicted[axis, point] = points[axis, point] + look_ahead * moves[axis, point]
                moves[axis, point] += falls[axis, point]
        for spring in range(len(starts)):
            # Unsigned indices need no check for counting from the end.
            start, end = np.uint64(starts[spring]), np.uint64(ends[spring])
            x, y = predicted[0, end] - predicted[0, start], predicted[1, end] - predicted[1, start]
            z = predicted[2, end] - predicted[2, start] if axes == 3 else 0.0
            strain = max(1 - lengths[spring] * size / math.sqrt(x * x + y * y + z * z + 1e-30), least)
            tug = strengths[spring] * firmness * strain
            _pull_together(moves, 0, start, end, tug * x)
            _pull_together(moves, 1, start, end, tug * y)
            if axes == 3:
                _pull_together(moves, 2, start, end, tug * z)
        _move_pinned(points, moves, held, pins, left)
        for axis in range(axes):
            for point in range(count):
                points[axis, point] += moves[axis, point]
    for axis in range(axes):
        for point in range(count):
            moves[axis, point] /= moment


@routine
def _move_pinned(
    points: OutputTable, moves: OutputTable, held: Integers, pins: Table, steps_left: int
) -> None:
    """Whatever pulls at them, held points go evenly to their pins."""
    for axis in range(len(points)):
        for pin in range(len(held)):
            moves[axis, held[pin]] = (pins[axis, pin] - points[axis, held[pin]]) / steps_left


@routine
def _pull_together(moves: OutputTable, axis: int, start: np.uint64, end: np.uint64, tug: float) -> None:
    moves[axis, start] += tug
    moves[axis, end] -= tug


@kernel
def blow_on_rope(
    pull: OutputTable, velocities: Table, gravity: Pair, wind: Pair, blown: float, air: float
) -> None:
    """Fills in each point's acceleration. `air` is the share of its speed through it lost in a second."""
    links = pull.shape[1] - 1
    for point in range(links + 1):
        eddy = complex(1, 0.25 * math.sin(2.1 * blown - 4 / links * point))
        push = gravity + air * wind * eddy
        pull[0, point] = push.real - air * velocities[0, point]
        pull[1, point] = push.imag - air * velocities[1, point]


@kernel
def blow_on_cloth(
    pull: OutputTable,
    points: Table,
    velocities: Table,
    columns: int,
    gravity: Pair,
    wind: Pair,
    blown: float,
    size: float,
    seconds: float,
) -> None:
    """Fills in each point's acceleration. The points lie row after row."""
    strength, drift = abs(wind), 0.9 * math.sin(1.3 * blown)
    heading = wind * (1 / strength / size) if strength else 0j
    for point in range(points.shape[1]):
        place = complex(points[0, point] - points[0, 0], points[1, point] - points[1, 0])
        place *= heading.conjugate()
        # Eddies travel down the wind, and push the cloth to and fro.
        eddy = math.sin(10 * (place.real - 0.62 * blown) - 3.5 * place.imag + drift)
        eddy += 0.5 * math.sin(16.5 * (place.real - 0.7 * blown) + 4 * place.imag)
        x, y = wind.real - velocities[0, point], wind.imag - velocities[1, point]
        z = 0.85 * strength * eddy - velocities[2, point]
        speed = math.sqrt(x * x + y * y + z * z)
        a, b, c = _normal(points, point, columns)
        # Neither share may pass a half, or the air would throw the cloth faster than it blows.
        rubbed = min(1.2 + speed / 55, 0.5 / seconds)
        pressed = min(2 + speed / 18, 0.5 / seconds) * (x * a + y * b + z * c)
        pull[0, point] = rubbed * x + pressed * a + gravity.real
        pull[1, point] = rubbed * y + pressed * b + gravity.imag
        pull[2, point] = rubbed * z + pressed * c


@routine
def _normal(points: Table, point: int, columns: int) -> tuple[float, float, float]:
    column, below = point % columns, point + columns
    a, b, c = _span(points, point - (column > 0), point + (column < columns - 1))
    d, e, f = _span(points, point - columns * (point >= columns), below if below < points.shape[1] else point)
    x, y, z = b * f - c * e, c * d - a * f, a * e - b * d
    length = math.sqrt(x * x + y * y + z * z + 1e-60)
    return x / length, y / length, z / length


@routine
def _span(points: Table, start: int, end: int) -> tuple[float, float, float]:
    return (
        points[0, end] - points[0, start],
        points[1, end] - points[1, start],
        points[2, end] - points[2, start],
    )
