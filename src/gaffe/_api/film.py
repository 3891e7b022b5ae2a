"""`gaffe.load`, `gaffe.loads` and the Film that they give."""

from __future__ import annotations

import logging
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import TYPE_CHECKING, Any

from gaffe._api import rendering
from gaffe._api.orders import order_for
from gaffe._api.production import Production, produce, read_script, script_from
from gaffe._api.rendering import Options
from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Diagnostic, Fault, WrongCall
from gaffe._base.files import Files
from gaffe._base.times import When, exact, frame_count
from gaffe._layup.reel import Lens
from gaffe._render.job import Listener

if TYPE_CHECKING:
    from gaffe._api.show import Show

_NOTEBOOK_WIDTH = 960
_log = logging.getLogger("gaffe")


class _Logging(Listener):
    def notice(self, text: str) -> None:
        _log.info(text)

    def warning(self, text: str) -> None:
        _log.warning(text)


class Film:
    """A compiled script. `gaffe.load` and `gaffe.loads` make one. Warnings go to the logger `gaffe`."""

    def __init__(self, _production: Production) -> None:
        self._production = _production
        self._lock = RLock()
        self._logged: set[Diagnostic] = set()
        self._log_warnings()

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        return self._production.score.size

    @property
    def fps(self) -> Fraction:
        return self._production.score.fps

    @property
    def duration(self) -> float:
        """In seconds."""
        return float(self._production.reel.duration)

    def __len__(self) -> int:
        return frame_count(self._production.reel.duration, self.fps)

    def frame(self, number: int) -> Pixels:
        """The frame with this number, from 1: height × width × 4 bytes of straight RGBA."""
        if not 1 <= number <= max(1, len(self)) or number != int(number):
            raise IndexError(f"there is no frame {number}: the frames are 1 to {max(1, len(self))}")
        return self.at((int(number) - 1) / self.fps)

    def at(self, seconds: float | Fraction) -> Pixels:
        """The picture at a time from 0 to `duration`, on a frame or between two."""
        from gaffe._render.frames import picture

        with self._working():
            time = rendering.time_in_film(_when(seconds), self._production, Options())
            return picture(rendering.still_job(self._production, Options(), time), 1)

    def render(
        self,
        path: str | PathLike[str] | None = None,
        *,
        at: float | None = None,
        start: float | None = None,
        end: float | None = None,
        length: float | None = None,
        scale: float = 1.0,
        fps: float | None = None,
        transparent: bool = False,
        motion_blur: int = 1,
        jobs: int | None = None,
        crf: int = 20,
        preset: str = "veryfast",
        atlas: bool = False,
        cache: bool = True,
    ) -> None:
        """Writes what `gaffe render -o path` would. `start` and `end` are `--from` and `--to`, in seconds.

        Raises ScriptError for a fault of the script, ValueError for a wrong option, OSError for the disk.
        """
        with self._working():
            times = [None if time is None else _when(time) for time in (at, start, end, length)]
            options = Options(
                times[0],
                times[1],
                times[2],
                times[3],
                scale,
                fps,
                transparent,
                motion_blur,
                jobs,
                crf,
                preset,
                atlas,
                cache,
            )
            target = None if path is None else rendering.target_of(Path(path), options)
            order_for(self._production, target, options).write(_Logging())

    def start(self) -> Show:
        """A show at the time 0, which a game's own loop drives. Each call gives a new one."""
        from gaffe._api.show import Show

        return Show(self._production, Lens(self.size))

    def __repr__(self) -> str:
        width, height = self.size
        return f"<Film {self._production.score.prefix!r}, {width} × {height} at {float(self.fps):g} fps>"

    def _repr_html_(self) -> str:
        with TemporaryDirectory() as folder:
            path = Path(folder, "film.mp4" if len(self) else "still.png")
            self.render(path, scale=min(1.0, _NOTEBOOK_WIDTH / self.size[0]))
            data = b64encode(path.read_bytes()).decode()
        if not len(self):
            return f'<img src="data:image/png;base64,{data}">'
        return f'<video controls autoplay loop muted playsinline src="data:video/mp4;base64,{data}"></video>'

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except Fault as fault:
                kind = ValueError if isinstance(fault, WrongCall) else OSError
                raise kind("; ".join([fault.message, *fault.hints])) from None
            self._log_warnings()

    def _log_warnings(self) -> None:
        for warning in self._production.report.diagnostics:
            if warning not in self._logged:
                self._logged.add(warning)
                _log.warning("%s", warning)


def _when(seconds: float | Fraction) -> When:
    if not 0 <= seconds < float("inf"):
        raise WrongCall(f"a time is a number of seconds from 0, not {seconds}")
    return When(exact(seconds if isinstance(seconds, Fraction) else float(seconds)))


def load(path: str | PathLike[str], params: Mapping[str, Any] | None = None) -> Film:
    """Compiles a script, with `params` in place of its params' defaults. Raises ScriptError."""
    files = Files()
    return Film(produce(read_script(Path(path), files), files, params or {}))


def loads(text: str, folder: str | PathLike[str] = ".", params: Mapping[str, Any] | None = None) -> Film:
    """Compiles a script's text; the files that it names are looked up in `folder`. Raises ScriptError."""
    return Film(produce(script_from(text, Path(folder)), Files(), params or {}))
