"""`gaffe.load`, `gaffe.loads` and the Film that they give."""

from __future__ import annotations

import logging
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from fractions import Fraction
from numbers import Number
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import TYPE_CHECKING, Any

import numpy as np

from gaffe._api import typed
from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Diagnostic, Fault, WrongCall
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._base.times import When, frame_count
from gaffe._driver import rendering
from gaffe._driver.production import Production, frame_size, produce, read_script, script_from
from gaffe._driver.render_plan import plan_render
from gaffe._driver.rendering import Options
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
        typed.number("number", number, "a whole number from 1")
        if not 1 <= number <= max(1, len(self)) or number != int(number):
            raise IndexError(f"there is no frame {number}: the frames are 1 to {max(1, len(self))}")
        return self.at((int(number) - 1) / self.fps)

    def at(self, seconds: float | Fraction) -> Pixels:
        """The picture at a time from 0 to `duration`, on a frame or between two."""
        from gaffe._render.frames import picture

        with self._working():
            time = rendering.time_in_film(
                When(typed.seconds("seconds", seconds)), self._production, Options()
            )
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
        states: str | None = None,
    ) -> None:
        """Writes what `gaffe render -o path` would. `start` and `end` are `--from` and `--to`, in seconds.

        Raises ScriptError for a fault of the script, TypeError or ValueError for a wrong option,
        and OSError for the disk.
        """
        with self._working():
            typed.expect("preset", preset, str, 'a name, such as "slow"')
            typed.expect("states", states, str | None, 'the name of a node, such as "hero"')
            options = Options(
                at=_when("at", at),
                start=_when("start", start),
                end=_when("end", end),
                length=_when("length", length),
                scale=float(typed.number("scale", scale, "a number, such as 0.5")),
                fps=None if fps is None else typed.number("fps", fps, "a number, such as 24"),
                transparent=typed.truth("transparent", transparent),
                motion_blur=typed.whole("motion_blur", motion_blur),
                jobs=None if jobs is None else typed.whole("jobs", jobs),
                crf=typed.whole("crf", crf),
                preset=preset,
                atlas=typed.truth("atlas", atlas),
                cache=typed.truth("cache", cache),
                states=states,
            )
            target = None if path is None else rendering.target_of(typed.path("path", path), options)
            plan_render(self._production, target, options).write(_Logging())

    def start(self) -> Show:
        """A show at the time 0, which a game's own loop drives. Each call gives a new one."""
        from gaffe._api.show import Show

        return Show(self._production)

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
                raise kind(fault.in_one_line) from None
            self._log_warnings()

    def _log_warnings(self) -> None:
        for warning in self._production.report.diagnostics:
            if warning not in self._logged:
                self._logged.add(warning)
                _log.warning("%s", warning)


def _when(name: str, seconds: float | None) -> When | None:
    return None if seconds is None else When(typed.seconds(name, seconds))


def load(
    path: str | PathLike[str],
    params: Mapping[str, Any] | None = None,
    *,
    root: str | PathLike[str] | None = None,
    size: tuple[int, int] | None = None,
) -> Film:
    """Compiles a script, with `params` in place of its params' defaults. Raises ScriptError.

    With `root`, the script and all that it names have to lie in that folder. `size` replaces that of `anime`.
    """
    files, given = _files(root), _params(params)
    return Film(produce(read_script(typed.path("path", path), files), files, given, size=_size(size)))


def loads(
    text: str,
    folder: str | PathLike[str] = ".",
    params: Mapping[str, Any] | None = None,
    *,
    root: str | PathLike[str] | None = None,
    size: tuple[int, int] | None = None,
) -> Film:
    """Compiles a script's text; the files that it names are looked up in `folder`. Raises ScriptError.

    With `root`, they have to lie in that folder. `size` replaces that of `anime`.
    """
    typed.expect("text", text, str, "the script as a string (`load` takes a path)")
    files, home = _files(root), typed.path("folder", folder)
    if files.root:
        files.root.trust(home)
    return Film(produce(script_from(text, home), files, _params(params), size=_size(size)))


def _files(root: str | PathLike[str] | None) -> Files:
    if root == "":  # An unset variable, most likely, and `Path` would make the current folder of it.
        raise ValueError("`root` is empty; name a folder, or give None")
    try:
        return Files(None if root is None else Root(typed.path("root", root)))
    except WrongCall as fault:
        raise ValueError(fault.message) from None


def _size(size: tuple[int, int] | None) -> tuple[int, int] | None:
    typed.expect("size", size, tuple | list | None, "a width and a height, such as (1080, 1920)")
    if size is None:
        return None
    if len(size) != 2:
        raise ValueError("`size` is a width and a height, such as (1080, 1920)")
    try:
        return frame_size(*(typed.whole("size", side) for side in size))
    except WrongCall as fault:
        raise ValueError(fault.in_one_line) from None


def _params(params: Mapping[str, Any] | None) -> Mapping[str, Any]:
    typed.expect("params", params, Mapping | None, 'a dict, such as {"name": "Ada"}')
    for name in params or ():
        typed.expect("params", name, str, "a dict whose keys are strings")
    return {name: _param(f"params[{name!r}]", value) for name, value in (params or {}).items()}


def _param(name: str, value: Any) -> Any:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if not isinstance(value, bool):
        typed.expect(
            name, value, str | PathLike | Number | list | tuple, "a string, number, truth, pair or list"
        )
    if isinstance(value, list | tuple) and any(isinstance(each, Mapping) for each in value):
        return [_record(f"{name}[{number}]", each) for number, each in enumerate(value)]
    return value


def _record(name: str, record: Any) -> dict[str, str]:
    """A row of a table, with its cells as a file would have them. None and NaN are empty cells."""
    typed.expect(name, record, Mapping, "a dict, as the other rows are")
    cells = {}
    for heading, value in record.items():
        if not isinstance(value, bool | np.bool_):
            wanted = "a string, a number, a date or None"
            typed.expect(f"{name}[{heading!r}]", value, str | PathLike | Number | date | None, wanted)
        value = float(value) if isinstance(value, Fraction) else value
        cells[str(heading)] = "" if value is None or value != value else str(value)
    return cells
