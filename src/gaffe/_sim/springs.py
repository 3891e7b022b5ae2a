"""A bone on a damped spring, whose end would rather stay where it is in the world."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

from gaffe._base.geometry import Matrix, Pair, angle_of

# Low enough to overshoot, and high enough that a swing dies out along a chain.
_DAMPING_RATIO = 0.4
_FLOPPIEST_PERIOD_S = 1.0
_WIDEST_LAG_RAD = 1.4
_AT_REST_RAD = 1e-4
# A step that outgrows the one before by this share of the bone is a cut, and throws nothing about.
_CUT = 0.4


class Swing(NamedTuple):
    """`strain` is the spring's own angle; `spin` the speed of its end in the world, in radians a second."""

    world_from_parent: Matrix
    place: Pair
    strain: float = 0.0
    spin: float = 0.0
    travel: float = 0.0

    @property
    def lag(self) -> float:
        """The angle that shows: the strain, eased into a bound so that no motion winds the joint round."""
        return _WIDEST_LAG_RAD * math.tanh(self.strain / _WIDEST_LAG_RAD)


def step(
    swing: Swing, world_from_parent: Matrix, place: Pair, bone: Pair, floppiness: float, seconds: float
) -> Swing:
    """The swing once the parent has moved. `place` and `bone`, as at rest, are in the parent's coordinates.

    A bone of no length answers only turning. Without motion the strain comes to exactly 0.
    """
    if floppiness < 1e-6:
        return Swing(world_from_parent, place)
    push = travel = 0.0
    moved = (world_from_parent, place) != swing[:2]
    if moved and world_from_parent.determinant * swing.world_from_parent.determinant > 1e-24:
        now_from_before = world_from_parent.inverse() @ swing.world_from_parent
        was = now_from_before.apply(swing.place)
        travel = abs(was - place)
        before = (bone or 1) * cmath.rect(1, swing.lag)
        is_cut = not bone or travel - swing.travel > _CUT * abs(bone)
        left_behind = now_from_before.apply(swing.place + before) - (was if is_cut else place)
        push = angle_of(left_behind / before) / seconds
    rate = math.tau / (_FLOPPIEST_PERIOD_S * min(floppiness, 1.0) ** 0.75)
    strain, spin = _driven(swing.strain, swing.spin, push, rate, seconds)
    if not moved and math.hypot(strain, spin / rate) < _AT_REST_RAD:
        strain = spin = 0.0
    bound = 2 * _WIDEST_LAG_RAD
    return Swing(world_from_parent, place, min(max(strain, -bound), bound), spin, travel)


def _driven(strain: float, spin: float, push: float, rate: float, seconds: float) -> tuple[float, float]:
    """The exact solution while `push` strains it at a steady speed, so it is stable however stiff it is."""
    trailing = 2 * _DAMPING_RATIO * push / rate
    angle, spin = strain - trailing, spin + push
    root = rate * complex(-_DAMPING_RATIO, math.sqrt(1 - _DAMPING_RATIO**2))
    state = complex(angle, (root.real * angle - spin) / root.imag) * cmath.exp(root * seconds)
    return state.real + trailing, (state * root).real - push
