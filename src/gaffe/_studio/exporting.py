"""Renders the film on a thread of its own, while the preview goes on."""

from __future__ import annotations

import os
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from threading import Event, Thread

from gaffe._base.diagnostics import Fault, ScriptError, listing
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._driver.production import produce, read_script
from gaffe._driver.render_plan import plan_render
from gaffe._driver.rendering import Options, target_of
from gaffe._render.job import Listener
from gaffe._studio.places import Json

_ENDINGS = ("mp4", "webm", "mov", "gif", "webp", "png")


class _Stopped(Exception):
    pass


class Export(Listener):
    """It writes beside the script, under a name that no file has. `status` is replaced as it goes."""

    def __init__(
        self, script: Path, params: Mapping[str, str], ending: str, options: Options, root: Root | None
    ) -> None:
        if ending not in _ENDINGS:
            raise Fault(f"the studio exports {listing(_ENDINGS)}")
        self._path, self._stopping = _unused(script, ending), Event()
        self.status: Json = {"state": "running", "file": str(self._path), "done": 0, "total": 1, "notes": []}
        self._thread = Thread(target=self._run, args=(script, params, options, Files(root)))
        self._thread.start()

    def stop(self) -> None:
        """Waits until nothing of it is left on disk."""
        self._stopping.set()
        self._thread.join()

    def progress(self, done: int, total: int) -> None:
        if self._stopping.is_set() and done < total:
            raise _Stopped
        self.status = self.status | {"done": done, "total": total}

    def notice(self, text: str) -> None:
        self.status = self.status | {"notes": [*self.status["notes"], text]}

    def warning(self, text: str) -> None:
        self.notice(text)

    def _run(self, script: Path, params: Mapping[str, str], options: Options, files: Files) -> None:
        state = "failed"
        try:
            # A reel serves one thread, so the preview's cannot be shared.
            production = produce(read_script(script, files), files, params)
            plan_render(production, target_of(self._path, options), options).write(self)
            state = "done"
        except _Stopped:
            state = "stopped"
        except Fault as fault:
            self.notice(fault.in_one_line)
        except ScriptError as error:
            self.notice(str(error))
        finally:
            self.status = self.status | {"state": state}


def _unused(script: Path, ending: str) -> Path:
    """A film may bring captions, so their name has to be free too."""
    stems = (script.stem + f"-{number}" * (number > 1) for number in count(1))
    paths = (script.absolute().with_name(f"{stem}.{ending}") for stem in stems)
    return next(path for path in paths if not any(map(os.path.lexists, (path, path.with_suffix(".srt")))))
