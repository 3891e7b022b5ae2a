"""Threads, and the cache of compiled kernels."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from raster.raster_kit import box, frame, noise, place, sprite

from gaffe._jit import cache
from gaffe._jit import kernels as jit
from gaffe._layup.items import Group, Halo
from gaffe._render.frames import load_kernels


def test_threads_draw_the_same_bytes_while_mip_maps_are_built():
    def scene(picture, scale):
        items = sprite(picture, place(9, scale, 20)), box(3.3 + 4j, 150 + 150j, tint=(0.2, 0.2, 0.2, 0.2))
        return frame(Group(items, sigma=1, halos=(Halo(2j, 3, None),)), size=(200, 200))

    scales, shared = np.geomspace(0.02, 0.6, 24), noise(901, 701)
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda scale: scene(shared, scale), scales))
    alone = noise(901, 701)
    assert all((found == scene(alone, scale)).all() for found, scale in zip(together, scales, strict=True))


FIRST_RUN = "gaffe is compiling its kernels; only the first run waits for this"


def double(number: int) -> int:
    return 2 * number


def triple(number: int) -> int:
    return 3 * number


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Starts two small kernels afresh, as a new process would, and gives the notices."""
    monkeypatch.setenv("GAFFE_CACHE", str(tmp_path / "cache"))

    def start():
        notices = []
        monkeypatch.setattr(jit, "_kernels", [])
        kernels = jit.kernel(double), jit.kernel(triple)
        load_kernels(notices.append)
        assert [each(7) for each in kernels] == [14, 21]
        return notices

    return start


def test_only_the_first_run_says_that_it_compiles(start):
    assert [start(), start()] == [[FIRST_RUN], []]


def test_changed_sources_compile_again(start, monkeypatch):
    start()
    monkeypatch.setattr(cache, "_fingerprint", lambda: "other")
    assert start() == [FIRST_RUN]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_is_mended(start, tmp_path, pattern):
    start()
    for path in tmp_path.rglob(pattern):
        path.write_bytes(path.read_bytes()[:40])
    assert [start(), start()] == [[FIRST_RUN], []]


def test_an_unwritable_cache_only_means_compiling_again(start, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    (first,), (second,) = start(), start()
    assert first == second and "every run" in first and "`GAFFE_CACHE`" in first
