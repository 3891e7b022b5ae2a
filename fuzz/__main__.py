"""Fuzzes one reader with atheris: `python -m fuzz READER [--minutes N] [libFuzzer options] [FILE...]`.

It keeps the corpus in out/fuzz/READER/corpus. The shortest input for each distinct traceback, numeric warning
or hang goes to out/fuzz/READER/finds, and the run carries on. Given files, it runs only those.
"""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import signal
import sys
import time
import traceback
import warnings
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import atheris

ROOT = Path(__file__).parents[1]
# Written out, since the readers may be imported only once the tracing is set up.
_READERS = (
    "script, regions, bvh, cels, cues, timing, log, skeleton, table, data, formula, screenplay, svg, path "
    "or bitmap"
)
_HANG_SECONDS = 10
_MOST_MEMORY = 4 << 30
# numba compiles kernels from their bytecode, which must stay as it is.
# atheris never frees the result of comparing arrays, and those of silhouettes are large.
_UNTRACED = ("gaffe._raster", "gaffe._sim.kernels", "gaffe._model.silhouettes")
_UNUSED = ("gaffe._cli", "gaffe._lsp", "gaffe._player", "gaffe._render", "gaffe._studio")


class Hang(BaseException):
    """One input took too much CPU time. No `except Exception` can swallow it."""


def _hang(*_: object) -> None:
    raise Hang


def _instrument(covered: list[str]) -> None:
    package = ROOT / "src"
    names = [".".join(path.relative_to(package).with_suffix("").parts) for path in package.rglob("[!_]*.py")]
    left = [name for name in names if name.startswith(_UNTRACED) or not any(word in name for word in covered)]
    with atheris.instrument_imports(include=["gaffe"], exclude=left):
        for name in sorted(names):
            if not name.startswith(_UNUSED):
                import_module(name)


class Campaign:
    def __init__(self, reader, folder: Path, seconds: float) -> None:
        self._reader, self._folder = reader, folder
        self._end = time.process_time() + seconds
        self._runs = self._accepted = 0
        self._shortest: dict[str, int] = {}

    def run(self, data: bytes) -> None:
        self._runs += 1
        signal.setitimer(signal.ITIMER_PROF, _HANG_SECONDS)
        try:
            self._accepted += self._reader.accepts(data)
        except (Exception, Hang) as error:
            self._keep(data, error)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if time.process_time() > self._end:
            self.stop()

    def stop(self) -> NoReturn:
        print(f"{self._runs} runs, {self._accepted} accepted, {len(self._shortest)} finds", flush=True)
        os._exit(bool(self._shortest))

    def _keep(self, data: bytes, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        last = [frames[-1], *(frame for frame in frames if "/src/gaffe/" in frame.filename)][-1]
        name = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
        if name not in self._shortest:
            print(f"found {name}: {error}"[:200], flush=True)
        if len(data) < self._shortest.get(name, sys.maxsize):
            self._shortest[name] = len(data)
            (self._folder / name).write_bytes(data)
            (self._folder / f"{name}.txt").write_text("".join(traceback.format_exception(error, limit=-25)))


def main() -> None:
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__, allow_abbrev=False)
    parser.add_argument("reader", help=_READERS)
    parser.add_argument("--minutes", type=float, default=3, help="of CPU time")
    parser.add_argument("--cover", default="gaffe", help="trace only such modules, for speed: _compiler,bvh")
    given, rest = parser.parse_known_args()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    files = [Path(word).read_bytes() for word in rest if not word.startswith("-")]
    _instrument([] if files else given.cover.split(","))
    from fuzz.readers import READERS
    from gaffe._raster import load_all_kernels

    if given.reader not in READERS:
        parser.error(f"the readers are {', '.join(READERS)}")
    reader, home = READERS[given.reader], ROOT / "out" / "fuzz" / given.reader
    for name in ("corpus", "finds"):
        (home / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(reader.seeds()):
        (home / "corpus" / f"seed{number}").write_bytes(seed)
    words = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in reader.words.split())
    (home / "words").write_text("".join(f'"{word}"\n' for word in words))
    os.chdir(shutil.copytree(ROOT / "docs" / "stock", home / "stock", dirs_exist_ok=True))

    load_all_kernels()
    warnings.simplefilter("error", RuntimeWarning)
    resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    signal.signal(signal.SIGPROF, _hang)
    campaign = Campaign(reader, home / "finds", 60 * given.minutes)
    for data in files:
        campaign.run(data)
    if files:
        campaign.stop()
    options = [f"-dict={home / 'words'}", f"-artifact_prefix={home / 'finds'}/", "-max_len=6000"]
    options += ["-rss_limit_mb=0", "-report_slow_units=600", *rest, str(home / "corpus")]
    atheris.Setup([sys.argv[0], *options], campaign.run, custom_mutator=reader.mutate)
    atheris.Fuzz()


main()
