"""Runs resvg in processes of its own.

There it holds up no thread, keeps a parsed file from tile to tile, and can hang or crash without harm.
"""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from threading import Semaphore
from typing import IO, cast

import numpy as np

from gaffe._base import limits
from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Matrix

_MOST_PROCESSES = min(os.cpu_count() or 1, 8)
# A process forgets its parsed files when they were this long in all.
_KEPT_BYTES = 30_000_000
# A third of the tiles of a close-up are clear or of one colour. Their files are short, and recur.
_FLAT_BYTES = 1000
# The time limit grows with the work: seconds for each million pixels, and for each megabyte of the file.
_PER_MEGAPIXEL, _PER_MEGABYTE = 10, 3


@dataclass(frozen=True, eq=False)
class PlainSvg:
    """Markup that resvg draws rightly and that names no file, with all the fonts that it uses."""

    markup: str
    fonts: tuple[bytes, ...] = ()

    @cached_property
    def digest(self) -> bytes:
        parts = self.markup.encode(errors="surrogatepass"), *self.fonts
        return sha256(b"".join(sha256(part).digest() for part in parts)).digest()


def rasterize(svg: PlainSvg, name: str, bitmap_from_svg: Matrix, width: int, height: int) -> Pixels:
    """Premultiplied pixels. Any number of threads may call it at once. A Fault calls the drawing `name`."""
    with _pool.turns:
        process = _pool.take()
        try:
            png = process.draw(svg, name, bitmap_from_svg, (width, height))
        except BaseException:
            process.end()
            raise
        _pool.idle.append(process)
    return _decoded_again(png) if len(png) < _FLAT_BYTES else _decoded(png)


def _decoded(png: bytes) -> Pixels:
    from PIL.PngImagePlugin import PngImageFile

    return np.asarray(PngImageFile(BytesIO(png)).convert("RGBa"))


_decoded_again = lru_cache(maxsize=8)(_decoded)


class _Process:
    def __init__(self) -> None:
        spec = find_spec("resvg")
        assert spec and spec.origin
        program, packages = Path(__file__).with_name("renderer_process.py"), Path(spec.origin).parents[1]
        self.popen = subprocess.Popen(
            [sys.executable, "-I", "-S", program, packages],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._requests, self._replies = cast(
            tuple[IO[bytes], IO[bytes]], (self.popen.stdin, self.popen.stdout)
        )
        self._known: set[bytes] = set()
        self._known_bytes = 0

    def draw(self, svg: PlainSvg, name: str, matrix: Matrix, size: tuple[int, int]) -> bytes:
        source = None if svg.digest in self._known else (svg.markup, svg.fonts)
        if forgets := bool(source) and self._known_bytes > _KEPT_BYTES:
            self._known, self._known_bytes = set(), 0
        if source:
            self._known.add(svg.digest)
            self._known_bytes += len(svg.markup) + sum(map(len, svg.fonts))
        work = _PER_MEGAPIXEL * size[0] * size[1] + _PER_MEGABYTE * len(svg.markup)
        seconds, began = limits.SVG_SECONDS + work / 1e6, time.monotonic()
        try:
            pickle.dump((svg.digest, source, forgets, tuple(matrix), size, seconds), self._requests)
            self._requests.flush()
            reply: bytes | str = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            if time.monotonic() - began >= seconds:
                message = f"`{name}` takes longer to draw than the limit of {seconds:.0f} s"
                raise Fault(message, "simplify its filters, or export it as a PNG") from None
            reply = "its renderer stopped, perhaps for lack of memory"
        if isinstance(reply, str):
            raise Fault(f"cannot draw `{name}`: {reply[:200]}", "export it as plain SVG, or as a PNG")
        return reply

    def end(self) -> None:
        self.popen.kill()
        self.popen.wait()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


class _Pool:
    def __init__(self) -> None:
        self.idle: list[_Process] = []
        self.turns = Semaphore(_MOST_PROCESSES)

    def take(self) -> _Process:
        with suppress(IndexError):
            while (process := self.idle.pop()).popen.poll() is not None:
                process.end()
            return process
        return _Process()

    def end(self) -> None:
        while self.idle:
            self.idle.pop().end()

    def disown(self) -> None:
        """A forked child must neither talk to its parent's processes nor end them."""
        for process in self.idle:
            process.popen.returncode = 0
        self.end()
        self.turns = Semaphore(_MOST_PROCESSES)


_pool = _Pool()
atexit.register(_pool.end)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_pool.disown)
