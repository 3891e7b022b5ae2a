"""A whole film as work for a cluster's worker, which gets the script's files and gives back the outputs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from gaffe._base.diagnostics import Diagnostic, ScriptError
from gaffe._base.files import Files, Warn
from gaffe._base.root import Root
from gaffe._base.source import Source
from gaffe._driver.production import produce
from gaffe._driver.render_plan import RenderPlan, plan_render
from gaffe._driver.rendering import Options
from gaffe._driver.soundtrack import new_lines
from gaffe._media.text import font_catalog
from gaffe._media.voices.lines import LineSource, NewLine
from gaffe._output.destinations import writing
from gaffe._output.staging import Staging
from gaffe._output.target import Sequence, Target, paths_of
from gaffe._render.job import Listener
from gaffe._stage.schedule.events import Log

if TYPE_CHECKING:
    from gaffe._cluster.client import Cluster


class _MirroredFiles(Files):
    """The sender's disk lies under `mirror`. That has no links, so `..` is worked out in the name."""

    def __init__(self, mirror: Path, is_confined: bool) -> None:
        mirror.mkdir()
        super().__init__(Root(mirror) if is_confined else None)
        self._mirror = mirror

    def set_script(self, folder: Path, params: Iterable[object] = ()) -> None:
        """The sender has kept to its own root, and the mirror holds only what that allowed."""

    def place(self, path: Path) -> Path:
        """No number of `..` leads out of the mirror. A path starts with its top, such as `/` or `C:`."""
        below_the_top = Path("/", *path.parts[1:])
        return self._mirror.joinpath(*Path(os.path.normpath(below_the_top)).parts[1:])

    def find(self, name: str, folder: Path, warn: Warn) -> Path:
        if not folder.is_relative_to(self._mirror):  # A bundle's art is in the worker's own gaffe.
            return super().find(name, folder, warn)
        name = re.sub("^[A-Za-z]:(?=/)", "", name.replace("\\", "/"))
        path = self.place(Path("/", folder.relative_to(self._mirror), name))
        return super().find(str(path.relative_to(self._mirror)), self._mirror, warn)


class _NoticeList(Listener):
    def __init__(self) -> None:
        self.notices: list[str] = []

    def notice(self, text: str) -> None:
        self.notices.append(text)


class _Rendered(NamedTuple):
    """`outputs` are the target's files, in order. `fonts` hashes the installed ones, if they may count."""

    outputs: list[bytes]
    notices: list[str]
    warnings: list[Diagnostic]
    fonts: bytes | None


@dataclass(frozen=True)
class _FilmTask:
    script: Source
    params: Mapping[str, str]
    log: Log
    options: Options
    target: Target
    paths: tuple[Path, ...]
    is_confined: bool
    lines: list[NewLine]  # so that a worker needs no voice
    size: tuple[int, int] | None = None

    def render(self, *contents: bytes) -> _Rendered:
        with writing(Path("a worker's temporary folder")), TemporaryDirectory(prefix="gaffe-") as name:
            files, out = _MirroredFiles(Path(name, "in"), self.is_confined), Path(name, "out")
            script = replace(self.script, folder=files.place(self.script.folder))
            script.folder.mkdir(parents=True, exist_ok=True)
            for path, data in zip(self.paths, contents, strict=True):
                files.place(path).parent.mkdir(parents=True, exist_ok=True)
                files.place(path).write_bytes(data)
            target = self.target
            if isinstance(target, Sequence):
                target = replace(target, folder=out)
            else:
                target = replace(target, path=out / target.path.name)
            # The sender has named the target, so the prefix does not matter.
            loaded: dict[object, object] = {LineSource: LineSource(given=self.lines)}
            production = produce(
                script, files, self.params, loaded, log=self.log, clean_prefix=str, size=self.size
            )
            known = production.report.diagnostics
            plan = plan_render(production, target, self.options)
            with Staging() as staging:
                plan.draw(staging, heard := _NoticeList())
            outputs = [path.read_bytes() for path in paths_of(target, plan.job.frames)]
            warnings = [each for each in production.report.diagnostics if each not in known]
            # Lookups are cached, so it is known only whether this worker has ever made one.
            may_use_fonts = not self.is_confined and font_catalog.installed.cache_info().currsize
            return _Rendered(outputs, heard.notices, warnings, _installed_fonts() if may_use_fonts else None)


@cache
def _installed_fonts() -> bytes:
    fonts = [(entry.names, entry.face.glyph_count) for entry in font_catalog.installed()]
    return sha256(repr(fonts).encode()).digest()


class FilmSender:
    """Sends films of one script. Each file is read and hashed once."""

    def __init__(
        self, cluster: Cluster, script: Source, log: Log, options: Options, root: Root | None
    ) -> None:
        self._files = Files(root)
        self._cluster, self._log, self._options = cluster, log, replace(options, jobs=1)
        self._script = replace(script, folder=script.folder.absolute())
        self._digests: dict[Path, bytes] = {}

    def send(
        self, plan: RenderPlan, params: Mapping[str, str], needed: Iterable[Path], listener: Listener
    ) -> Callable[[], list[Diagnostic]]:
        """Gives a function that waits for the film, writes it here, and gives the warnings of drawing it."""
        target, frames, publication = plan.target, plan.job.frames, plan.publication(listener)
        paths = tuple(sorted(needed))
        is_confined = self._files.is_confined
        lines, size = new_lines(plan.production), plan.production.score.size
        task = _FilmTask(
            self._script, params, self._log, self._options, target, paths, is_confined, lines, size
        )
        wait = self._cluster.run(task.render, *map(self._shared, paths))

        def collect() -> list[Diagnostic]:
            rendered = None
            with suppress(ScriptError):  # The script has compiled here, so the worker may only lack a font.
                rendered = wait()
            with plan.publishing(publication, listener) as staging:
                if rendered is None or not _is_as_here(rendered, plan):
                    listener.notice(
                        "a row is drawn here if its worker fails on it, or has other fonts or extras"
                    )
                    plan.draw(staging, listener)
                    return []
                for notice in rendered.notices:
                    listener.notice(notice)
                for path, data in zip(paths_of(target, frames), rendered.outputs, strict=True):
                    with staging.create(path) as file:
                        file.write(data)
            return rendered.warnings

        return collect

    def _shared(self, path: Path) -> object:
        if path not in self._digests:
            self._digests[path] = sha256(b"file " + self._files.read_bytes(path)).digest()
        return self._cluster.share(self._digests[path], lambda: self._files.read_bytes(path), bytes)


def _is_as_here(rendered: _Rendered, plan: RenderPlan) -> bool:
    """A notice tells how mouth shapes were found, which depends on the `lips` extra."""
    has_same_fonts = rendered.fonts is None or rendered.fonts == _installed_fonts()
    return has_same_fonts and {*plan.sound.notices} <= {*rendered.notices}
