import os
import random
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import run

from gaffe._base import disk_cache
from gaffe._base.disk_cache import DiskCache, cache_folder, entries


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GAFFE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GAFFE_CACHE_MB", "1")
    return tmp_path / "cache"


def test_all_kinds_share_one_limit_and_the_longest_unused_go_first():
    caches = [DiskCache(("rigs", "segments", "kernels")[number % 3]) for number in range(30)]
    for number, cache in enumerate(caches):
        before = {entry.path for entry in entries()}
        cache.put(str(number), bytes(100_000))
        (new,) = {entry.path for entry in entries()} - before
        os.utime(new, (number, number))
        assert caches[0].get("0") == bytes(100_000)
        assert sum(entry.size for entry in entries()) <= 10**6
    assert [number for number, cache in enumerate(caches) if cache.get(str(number))] == [0, *range(22, 30)]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"!"])
def test_a_damaged_entry_is_made_again(damage):
    cache = DiskCache("rigs")
    cache.put("key", b"first")
    assert cache.get_or_make("key", lambda: b"second") == b"first"
    (entry,) = entries()
    entry.path.write_bytes(damage(entry.path.read_bytes()))
    assert cache.get_or_make("key", lambda: b"second") == cache.get("key") == b"second"


def test_threads_never_read_a_part():
    def churn(seed):
        cache = DiskCache("segments")
        for number in random.Random(seed).choices(range(1, 9), k=80):
            data = bytes([number]) * 150_000
            assert cache.get(str(number)) in (None, data)
            cache.put(str(number), data)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(churn, range(4)))


def test_only_the_user_can_read_it(folder):
    DiskCache("segments").put("key", b"secret")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, *folder.rglob("*"))] == [
        0o700,
        0o700,
        0o600,
    ]


def test_the_usual_folder_is_made_private_if_it_was_not(tmp_path, monkeypatch):
    monkeypatch.delenv("GAFFE_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "gaffe").mkdir(0o755)
    DiskCache("rigs").put("key", b"secret")
    assert stat.S_IMODE((tmp_path / "gaffe").stat().st_mode) == 0o700


def test_a_limit_of_zero_keeps_only_code(monkeypatch):
    monkeypatch.setenv("GAFFE_CACHE_MB", "0")
    caches = DiskCache("rigs"), DiskCache("kernels", holds_code=True)
    for cache in caches:
        cache.put("key", b"data")
    assert [cache.get("key") for cache in caches] == [None, b"data"]


def test_the_command_shows_all_kinds_and_clears_nothing_else(folder):
    DiskCache("kernels").put("key", bytes(200_000))
    DiskCache("rigs").put("a", bytes(200_000))
    DiskCache("rigs").put("b", bytes(100_000))
    mine = [folder / "notes.txt", folder / "rigs" / ("a" * 64)]
    for path in mine:
        path.write_text("mine")
    shown = [str(folder), "0.5 of 1 MB", "  kernels: 0.2 MB in 1 file", "  rigs: 0.3 MB in 2 files"]
    assert run("cache").stdout.splitlines() == shown
    assert run("cache", "--clear").stdout.splitlines() == [str(folder), "0.0 of 1 MB"]
    assert {path for path in folder.rglob("*") if path.is_file()} == set(mine)


def test_a_limit_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("GAFFE_CACHE_MB", "2 GB")
    result = run("cache")
    assert result.exit_code == 2
    assert "`GAFFE_CACHE_MB` is `2 GB`" in result.stderr


def test_a_user_with_no_home_gets_no_folder_named_tilde(tmp_path, monkeypatch):
    for name in ("GAFFE_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(os.path, "expanduser", lambda path: path)
    monkeypatch.chdir(tmp_path)
    DiskCache("rigs").put("key", b"data")
    assert cache_folder().is_absolute() and not disk_cache.entries() and not list(tmp_path.iterdir())
