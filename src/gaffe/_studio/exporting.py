"""Renders the film on a thread of its own, while the preview goes on."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from gaffe._base.diagnostics import Fault, ScriptError, listing
from gaffe._base.files import Files
from gaffe._driver.production import Production, produce, read_script
from gaffe._driver.render_plan import plan_render
from gaffe._driver.rendering import Options, target_of
from gaffe._output.destinations import writing
from gaffe._render.job import Listener
from gaffe._studio.places import Json
from gaffe._studio.project import Project

_ENDINGS = ("mp4", "webm", "mov", "gif", "webp", "png", "json", "lottie")


class _Stopped(Exception):
    pass


class Export(Listener):
    """One export, written beside the script under a name that no file has. `status` says how it goes."""

    def __init__(self, project: Project, ending: str, options: Options) -> None:
        if ending not in _ENDINGS:
            raise Fault(f"the studio exports {listing(_ENDINGS)}")
        self._path, self._stopping = project.script.absolute().with_suffix(f".{ending}"), Event()
        self.status: Json = {"state": "running", "file": "", "done": 0, "total": 1, "notes": []}
        # A reel serves one thread, so the preview's cannot be shared.
        files = Files(project.root)
        source = read_script(project.script, files)
        make = partial(produce, source, files, dict(project.params), size=project.size)
        self._thread = Thread(target=self._run, args=(make, options))
        self._thread.start()

    def stop(self) -> None:
        """Stops it, and waits until nothing of it is left on disk."""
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

    def _run(self, make: Callable[[], Production], options: Options) -> None:
        state = "failed"
        try:
            production = make()
            settings = production.score.settings
            # The preview shows the whole film, and an export is what the preview shows.
            for name in ("shot.from", "shot.to"):
                settings[name] = replace(settings[name], value=None)  # type: ignore[index]
            with writing(self._path), TemporaryDirectory(prefix=".export-", dir=self._path.parent) as hidden:
                made = Path(hidden, self._path.name)
                plan = plan_render(production, target_of(made, options), options)
                plan.write(self)
                self.status = self.status | {"file": str(_publish(list(plan.paths), self._path))}
            state = "done"
        except _Stopped:
            state = "stopped"
        except Fault as fault:
            self.notice(fault.in_one_line)
        except ScriptError as error:
            self.notice(str(error))
        finally:
            self.status = self.status | {"state": state}


def _publish(made: list[Path], wanted: Path) -> Path:
    """Moves a film, and its captions if it has any, to the first name that is free. Gives that name."""
    for path in _unused(wanted):
        places = [path.with_suffix(each.suffix) for each in made]
        with suppress(FileExistsError), ExitStack() as taking_back:
            for place in places:
                # Creating a file fails if another has just taken the name, where a move would replace it.
                place.touch(exist_ok=False)
                taking_back.callback(place.unlink)
            for each, place in zip(made, places, strict=True):
                each.replace(place)
            taking_back.pop_all()
            break
    return path


def _unused(wanted: Path) -> Iterator[Path]:
    """The free names, in order. That of the captions must be free too, or players would show others."""
    paths = (wanted.with_stem(wanted.stem + f"-{number}" * (number > 1)) for number in count(1))
    return (path for path in paths if not any(map(os.path.lexists, (path, path.with_suffix(".srt")))))
