"""The compiled inner loop of bending a mesh."""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from gaffe._jit.kernels import Integers, Table, kernel

Points = Annotated[NDArray[np.complex128], "Array(complex128, 1, 'C')"]


@kernel
def bend(points: Points, bends: Table, joints: Table, ends: Integers, moved: Integers, holds: Table) -> None:
    """Poses the points in place, from the last joint to the first. Rows are for joint 1 onwards.

    A row of `bends` is an angle and a matrix, and one of `joints` a place and the middle of its swing.
    A joint's points lie between two `ends` in `moved`; `holds` has its share of each, and the slack there.
    """
    for joint in range(len(bends) - 1, -1, -1):
        given, place = bends[joint], complex(joints[joint, 0], joints[joint, 1])
        angle = given[0] - math.tau * np.rint((given[0] - joints[joint, 2]) / math.tau)
        turn, shift = complex(math.cos(angle), math.sin(angle)), complex(given[3], given[6]) - place
        across = turn.conjugate() * complex(given[1], given[4]) - 1
        down = turn.conjugate() * complex(given[2], given[5]) - 1j
        if not angle and abs(across) + abs(down) + abs(shift) < 1e-9:
            continue
        for each in range(ends[joint], ends[joint + 1]):
            share, arm, rotor = holds[each, 0], points[moved[each]] - place, turn
            if share < 1 - 1e-9:
                arc = complex(math.cos(share * angle), math.sin(share * angle))
                rotor = arc + holds[each, 1] * (1 + share * (turn - 1) - arc)
            arm += share * (across * arm.real + down * arm.imag)
            points[moved[each]] = arm * rotor + place + share * shift
