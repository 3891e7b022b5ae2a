"""Which entries the cache keeps."""

from concurrent.futures import ThreadPoolExecutor

from hypothesis import given
from hypothesis import strategies as st

from gaffe._base.cel_cache import CelCache

TENTH = 99_000  # of a megabyte, with an entry's overhead


def hit(cache, key, size=TENTH, at_once=False):
    made = []
    assert cache.get(key, lambda: made.append(key) or (("value", key), size), at_once) == ("value", key)
    return not made


def use(cache, keys, times, **options):
    return [hit(cache, key, **options) for _ in range(times) for key in keys]


def test_a_cel_is_kept_from_its_second_miss_and_a_raster_from_its_first():
    cache = CelCache(1)
    assert use(cache, ["cel"], 4) == [False, False, True, True]
    assert use(cache, ["raster"], 2, at_once=True) == [False, True]


def test_a_budget_of_nothing_keeps_nothing():
    cache = CelCache(0)
    assert not any(use(cache, ["a"], 4, size=0) + use(cache, ["b"], 4, size=0, at_once=True))


def test_the_least_accessed_gives_way_even_if_it_was_used_last():
    cache = CelCache(1)
    use(cache, range(9), 5, at_once=True)
    use(cache, ["seldom"], 2, at_once=True)
    hit(cache, "new", at_once=True)
    assert all(use(cache, [*range(9), "new"], 1))
    assert not hit(cache, "seldom")


def test_what_never_recurs_takes_no_room():
    cache = CelCache(1)
    use(cache, ["title"], 2)
    use(cache, range(10_000), 1)
    assert cache.held == 100_000 and hit(cache, "title")


def test_what_is_held_for_two_frames_does_not_flush_what_is_in_use():
    cache = CelCache(1)
    use(cache, ["title"], 3)
    for frame in range(2000):
        hit(cache, frame // 2)
        assert hit(cache, "title")


def test_a_large_cel_is_not_kept():
    cache = CelCache(1)
    assert not any(use(cache, ["frame"], 9, size=200_000))


def test_old_favourites_give_way_in_time():
    cache = CelCache(1)
    use(cache, range(10), 2000)
    use(cache, range(10, 20), 100)
    assert all(use(cache, range(10, 20), 1))


def test_a_cycle_longer_than_the_budget_still_hits():
    cache = CelCache(1)
    assert sum(use(cache, range(20), 100)) > 0.4 * 2000  # Half of it fits.


def test_a_shot_cannot_change_the_budget():
    cache = CelCache(1)
    use(cache, range(10), 2)
    with cache.with_budget(0.5), cache.with_budget(0):
        assert cache.held == cache.budget == 500_000


@given(st.lists(st.tuples(st.integers(0, 12), st.booleans()), max_size=400), st.floats(0, 1))
def test_it_never_exceeds_its_budget(asks, megabytes):
    cache = CelCache(megabytes)
    for key, at_once in asks:
        hit(cache, key, 2**key * 100, at_once)
        assert 0 <= cache.held <= megabytes * 1e6


def test_threads_keep_the_accounts_right():
    cache = CelCache(1)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda step: use(cache, range(0, 40, step), 200, at_once=step > 3), range(1, 7)))
    assert cache.hits + cache.misses == sum(200 * len(range(0, 40, step)) for step in range(1, 7))
    assert cache.held == cache.budget
    with cache.with_budget(0):
        assert cache.held == 0
