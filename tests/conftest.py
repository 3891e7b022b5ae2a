import os
import shutil
import signal
from pathlib import Path

# As the command does. BLAS threads would fight with the other workers for the cores.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings

from gaffe._base.disk_cache import cache_folder

# Of the user's cache, only the kernels are used.
os.environ["GAFFE_CACHE_MB"] = "0"

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Public sample files, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public sample files are not beside the checkout")
    return folder


@pytest.fixture
def own_cache(tmp_path_factory, monkeypatch):
    """The folder of an empty cache that is turned on, and shares the user's compiled kernels."""
    kernels, own = cache_folder() / "kernels", tmp_path_factory.mktemp("cache")
    kernels.mkdir(parents=True, exist_ok=True)
    (own / "kernels").symlink_to(kernels.absolute())
    monkeypatch.setenv("GAFFE_CACHE", str(own))
    monkeypatch.delenv("GAFFE_CACHE_MB")
    return own


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("there is no `chromium` on PATH, so nothing is tested in a browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="session", autouse=True)
def own_record(tmp_path_factory):
    """What the tests write stays out of the user's record of outputs."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session", autouse=True)
def figures_are_found_once():
    """Hundreds of tests search the same few pictures, and the cache is off."""
    from gaffe._rig.finding import search

    find, found = search.search, {}

    def find_once(bitmap, size):
        if (key := (bitmap.digest, size)) not in found:
            found[key] = find(bitmap, size)
        return found[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "search", find_once)
        yield


def pytest_sessionstart():
    from gaffe._raster import compile_if_first_run

    # A shell's background job ignores Ctrl-C, which some tests press.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Otherwise whichever test draws first on a fresh machine would get the notice of a first run.
    compile_if_first_run(lambda notice: None)
