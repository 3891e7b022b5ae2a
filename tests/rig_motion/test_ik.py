import cmath
import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from gaffe._rig import ik

LENGTH = st.floats(5, 200)
ANGLE = st.floats(-3.1, 3.1)
CHAIN = st.lists(st.tuples(LENGTH, st.floats(-1.2, 1.2)), min_size=3, max_size=8)


def end(lengths, bends):
    return complex(np.sum(np.array(lengths) * np.exp(1j * np.cumsum(bends))))


def solved(lengths, bends, target, limits=None):
    limits = limits or [ik.FREE] * len(lengths)
    return ik.solve(lengths, bends, limits, target, ik.side_of(bends, limits))


@given(LENGTH, LENGTH, ANGLE, ANGLE)
def test_two_bones_recover_the_angles_of_the_forward_formula(upper, lower, first, second):
    assume(abs(second) > 0.01)
    x = upper * math.cos(first) + lower * math.cos(first + second)
    y = upper * math.sin(first) + lower * math.sin(first + second)
    found = ik.solve([upper, lower], [0, 0], [ik.FREE] * 2, complex(x, y), 1 if second > 0 else -1)
    assert cmath.rect(1, found[0]) == pytest.approx(cmath.rect(1, first), abs=1e-6)
    assert found[1] == pytest.approx(second, abs=1e-6)


@given(CHAIN, st.floats(0.03, 1), ANGLE)
def test_a_long_chain_reaches_all_but_its_tightest_fold(chain, share, direction):
    lengths, bends = zip(*chain, strict=True)
    least = max(0, 2 * max(lengths) - sum(lengths))
    target = cmath.rect(least + share * (sum(lengths) - least), direction)
    assert abs(end(lengths, solved(lengths, bends, target)) - target) < 0.01


@given(CHAIN)
def test_a_chain_that_is_there_already_keeps_its_pose(chain):
    lengths, bends = zip(*chain, strict=True)
    assert solved(lengths, bends, end(lengths, bends)) == pytest.approx(bends, abs=1e-3)


@pytest.mark.parametrize("bends", [[0, 0], [0, 0, 0, 0], [0.3, 0.5, -0.7, 0.2], [-1, -0.4, -0.9]])
@pytest.mark.parametrize("limit", [math.inf, 1.2])
def test_the_answer_moves_smoothly_with_the_target(bends, limit):
    lengths, limits = [120 / len(bends)] * len(bends), [(-limit, limit)] * len(bends)
    low, high = -130, 130
    # A jump stays as large when it is looked at closely, and a quick move does not.
    for _ in range(3):
        heights = np.linspace(low, high, 100)
        poses = np.array([solved(lengths, bends, complex(30, y), limits) for y in heights])
        steps = np.abs(np.diff(np.exp(1j * poses), axis=0)).max(axis=1)
        low, high = heights[steps.argmax() : steps.argmax() + 2]
        assert np.abs(poses).max() <= limit
    assert steps.max() < 0.02


@pytest.mark.parametrize("count", [1, 2, 5])
def test_out_of_reach_is_straight(count):
    assert solved([10] * count, [0.4] * count, 500j) == pytest.approx([math.pi / 2] + [0] * (count - 1))


@pytest.mark.parametrize("lengths", [[50, 50], [50, 30], [30, 50], [40, 40, 40]])
def test_on_the_root_is_folded_and_steady(lengths):
    bends = [0.5] * len(lengths)
    first, *others = (solved(lengths, bends, noise * 1e-11) for noise in (0, 1, -1, 1j))
    assert others == [pytest.approx(first, abs=1e-6)] * 3
    assert abs(end(lengths, first)) == pytest.approx(max(0, 2 * max(lengths) - sum(lengths)), abs=0.01)


def test_the_elbow_aims_on_when_the_shoulder_is_at_its_limit():
    assert solved([10, 10], [0, 0], 10 + 50j, [(-1, 0), ik.FREE]) == pytest.approx([0, math.pi / 2])
