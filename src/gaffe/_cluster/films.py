"""A whole film as work for a cluster's worker, which gets the script's files and gives back the outputs."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from gaffe._base.diagnostics import Diagnostic
from gaffe._base.files import Files, Warn
from gaffe._base.root import Root
from gaffe._base.source import Source
from gaffe._driver.production import produce
from gaffe._driver.render_plan import RenderPlan, plan_render
from gaffe._driver.rendering import Options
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
        name = re.sub("^[A-Za-z]:(?=/)", "", name.replace("\\", "/"))
        path = self.place(Path("/", folder.relative_to(self._mirror), name))
        return super().find(str(path.relative_to(self._mirror)), self._mirror, warn)


class _NoticeList(Listener):
    def __init__(self) -> None:
        self.notices: list[str] = []

    def notice(self, text: str) -> None:
        self.notices.append(text)


@dataclass(frozen=True)
class _FilmTask:
    script: Source
    params: Mapping[str, str]
    log: Log
    options: Options
    target: Target
    paths: tuple[Path, ...]
    is_confined: bool

    def render(self, *contents: bytes) -> tuple[list[bytes], list[str], list[Diagnostic]]:
        """The target's files in order, the notices, and the warnings."""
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
            production, heard = (
                produce(script, files, self.params, log=self.log, clean_prefix=str),
                _NoticeList(),
            )
            known = production.report.diagnostics
            plan = plan_render(production, target, self.options)
            with Staging() as staging:
                plan.draw(staging, heard)
            outputs = [path.read_bytes() for path in paths_of(target, plan.job.frames)]
            return (
                outputs,
                heard.notices,
                [each for each in production.report.diagnostics if each not in known],
            )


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
        task = _FilmTask(self._script, params, self._log, self._options, target, paths, is_confined)
        wait = self._cluster.run(task.render, *map(self._shared, paths))

        def collect() -> list[Diagnostic]:
            outputs, notices, warnings = wait()
            for notice in notices:
                listener.notice(notice)
            with plan.publishing(publication, listener) as staging:
                for path, data in zip(paths_of(target, frames), outputs, strict=True):
                    with staging.create(path) as file:
                        file.write(data)
            return warnings

        return collect

    def _shared(self, path: Path) -> object:
        if path not in self._digests:
            self._digests[path] = sha256(b"file " + self._files.read_bytes(path)).digest()
        return self._cluster.share(self._digests[path], lambda: self._files.read_bytes(path), bytes)
