"""When kernels are compiled, and the cache that keeps them."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numba.core.types import abstract

from gaffe._base.disk_cache import cache_folder
from gaffe._jit import compiler, kernels
from gaffe._raster import startup

FIRST_RUN = "gaffe is compiling its kernels; only the first run waits for this"
SOURCE = """from gaffe._jit.kernels import kernel

@kernel
def double(number: int) -> int:
    return 2 * number

@kernel
def triple(number: int) -> int:
    return 3 * number
"""


@pytest.fixture
def start(monkeypatch, tmp_path):
    """Starts two small kernels afresh, as a new process would. Gives the notices, and those compiled here."""
    monkeypatch.setenv("GAFFE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "two_kernels.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    compiled, save = [], compiler._MachineCode.save_overload

    def saving(self, signature, result):
        compiled.append(result.fndesc.qualname)
        save(self, signature, result)

    monkeypatch.setattr(compiler._MachineCode, "save_overload", saving)

    def start(with_helper=False):
        sys.modules.pop("two_kernels", None)
        from two_kernels import double, triple

        notices = []
        compiled.clear()
        monkeypatch.setattr(startup, "_FOR_SHAPES", [double])
        monkeypatch.setattr(startup, "_FOR_PICTURES", [triple])
        with monkeypatch.context() as patch:
            if not with_helper:
                patch.setattr(sys, "executable", str(tmp_path / "no such program"))
            startup.compile_if_first_run(notices.append)
        assert (double(7), triple(7)) == (14, 21)
        return notices, list(compiled)

    return start


def test_the_first_run_shares_the_compiling_with_another_process_and_says_so(start):
    assert [start(with_helper=True), start()] == [([FIRST_RUN], ["double"]), ([], [])]


def test_changed_sources_compile_again(start, monkeypatch):
    start()
    monkeypatch.setattr(kernels, "_edition", lambda: "other")
    assert start() == ([FIRST_RUN], ["double", "triple"])


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:40], lambda data: data[:1500] + bytes(400) + data[1900:]],
    ids=["emptied", "cut", "overwritten"],
)
def test_a_damaged_kernel_is_made_again(start, tmp_path, damage):
    start()
    for path in (tmp_path / "cache/kernels").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert [start()[1], start()[1]] == [["double", "triple"], []]


def test_an_unwritable_cache_only_means_compiling_again(start, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    ((first,), _), ((second,), compiled) = start(), start()
    assert first == second and "every run" in first and "`GAFFE_CACHE`" in first
    assert compiled == ["double", "triple"]


def test_a_kernel_refuses_an_argument_of_another_type(start):
    start()
    with pytest.raises(TypeError):
        sys.modules["two_kernels"].double("7")


def test_numba_is_not_imported_until_a_kernel_is_called():
    program = "import sys, gaffe._raster, gaffe._render.movies, gaffe._sim.kernels.webs; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "gaffe._raster.kernels.sprites" in loaded and not {"numba", "llvmlite.binding"} & set(loaded)


def test_a_film_that_is_in_the_cache_loads_no_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("GAFFE_CACHE_MB", "2000")
    source = 'text t("A"); anime("a", 64, 48) { move(t, 9, 9, over: 3f); }'
    program = f"import sys, gaffe; gaffe.loads({source!r}).render('a.mp4'); print('numba' in sys.modules)"
    cache = tmp_path / "cache"
    startup.compile_if_first_run(print)
    shutil.copytree(cache_folder() / "kernels", cache / "kernels")
    monkeypatch.setenv("GAFFE_CACHE", str(cache))
    runs = [subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) for _ in "12"]
    assert runs == ["True\n", "False\n"]


def test_threads_may_make_their_first_calls_at_once(tmp_path, monkeypatch):
    def middle(three: kernels.Three) -> float:
        return three[1]

    monkeypatch.setenv("GAFFE_CACHE", str(tmp_path))
    compiled, pauses = kernels.kernel(middle).load(), [0.1]
    number, convert = abstract._autoincr, compiled._search_new_conversions
    # The first thread numbers the new type just after the second has, and before that one converts it.
    monkeypatch.setattr(abstract, "_autoincr", lambda: time.sleep(pauses.pop() if pauses else 0) or number())
    compiled._search_new_conversions = lambda three: time.sleep(0.2) or convert(three)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(compiled, [(np.int8(1), np.int8(2), np.int8(3))] * 2)) == [2, 2]
