from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from gaffe._output.timing import HUNDREDTHS


@given(st.integers(1, 300), st.fractions(Fraction(1, 10), 240, max_denominator=1001))
def test_the_total_time_holds_and_each_frame_shows_when_it_is_due(count, fps):
    clock, previous = 0, -1
    for index, delay in HUNDREDTHS.timing(count, fps):
        assert delay >= 2
        assert previous < index < count
        assert fps > 50 or index == previous + 1
        assert 100 * index / fps - Fraction(1, 2) <= clock < 100 * (index + 1) / fps
        clock, previous = clock + delay, index
    assert clock == max(2, round(100 * count / fps))
