"""A file for FFmpeg to write to."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

from gaffe._output.interrupts import uninterrupted


class Outlet:
    """No exception can pass through FFmpeg's calls to a file, so the first is kept until FFmpeg returns."""

    def __init__(self, file: BinaryIO) -> None:
        self.name, self._file = file.name, file
        self._failure: OSError | None = None

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Goes around each call that may make FFmpeg write. It holds Ctrl-C back too."""
        with uninterrupted():
            try:
                yield
            finally:
                if self._failure:
                    raise self._failure

    def write(self, data: bytes) -> int:
        return self._attempt(lambda: self._file.write(data), len(data))

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._attempt(lambda: self._file.seek(offset, whence), offset)

    def tell(self) -> int:
        return self._attempt(self._file.tell, 0)

    def _attempt(self, step: Callable[[], int], otherwise: int) -> int:
        if self._failure is None:
            try:
                return step()
            except OSError as failure:
                self._failure = failure
        return otherwise
