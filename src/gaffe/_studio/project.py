"""The script as it is on disk: its last good compile, and what is wrong with it now."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from time import time_ns
from typing import Any

from gaffe._base.diagnostics import Diagnostic, Fault, ScriptError
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._base.source import Source, Span
from gaffe._base.watching import Watcher
from gaffe._driver.production import Production, produce, read_script
from gaffe._score.score import Score
from gaffe._studio import collector
from gaffe._studio.edits import Change, contents, write_all
from gaffe._studio.exposure import ExposureSheet
from gaffe._studio.lookahead import Lookahead
from gaffe._studio.missing_joints import is_wanted_by_a_motion, keep_asking, rigs_without
from gaffe._studio.places import quoted
from gaffe._studio.preview import Preview
from gaffe._studio.puppets import PuppetRig, puppets_of
from gaffe._studio.regions import RegionFile
from gaffe._syntax import tree
from gaffe._syntax.parser import parse

# Art that a script no longer names stays loaded for at most this many compiles.
_COMPILES_KEPT = 50
_TEXT_SUFFIXES = {".g", ".lm", ".yaml", ".yml"}


class Build:
    """One good compile, with what the studio works out from it."""

    def __init__(self, preview: Preview, number: int) -> None:
        self.preview, self.number = preview, number
        self.regions, self.puppets = RegionFile(preview.production), puppets_of(preview.score)
        self.lookahead = Lookahead(preview)

    @cached_property
    def sheet(self) -> ExposureSheet:
        return ExposureSheet(self.preview)


class Project:
    """Follows the saves of a script's files, and makes the studio's own.

    `epoch` counts the saves that others have made. Pictures and rigs stay loaded while only texts change.
    `unrigged` has the puppets of a script whose only errors are joints that are missing.
    `params` and `size` act like `--set` and `--size`.
    """

    def __init__(self, script: Path, root: Root | None) -> None:
        self.source, self.root = read_script(script, Files(root)), root
        self.script = Path(self.source.name)
        self.params: dict[str, str] = {}
        self.size: tuple[int, int] | None = None
        self.build: Build | None = None
        self.errors: list[Diagnostic] = []
        self.unrigged: dict[str, PuppetRig] = {}
        self.epoch = self._compiles = self._renewed = 0
        self._files = Files(root)
        self._loaded: dict[object, Any] = {}
        self._watcher: Watcher | None = None
        self._texts: dict[Path, bytes | None] = {}

    @property
    def last_build(self) -> Build:
        if self.build is None:
            raise Fault("the script has errors", "mend them first")
        return self.build

    @property
    def puppets(self) -> dict[str, PuppetRig]:
        return self.unrigged or (self.build.puppets if self.build else {})

    def reload_if_saved(self) -> bool:
        """Reloads, and says so, if a file has changed. A text whose bytes are as compiled does not count."""
        touched = self._watcher.changes() if self._watcher else set()
        changed = touched - {path for path, _ in _read_texts(touched).items() & self._texts.items()}
        if not changed:
            return False
        self.epoch += 1
        self._forget(changed)
        self.reload()
        return True

    def reload(self) -> None:
        started, self._texts = time_ns(), _read_texts({self.script.resolve(), *self._files.inputs})
        try:
            self.source = read_script(self.script, self._files)
            self._adopt(self._compile(self.source))
        except ScriptError as error:
            keep_asking(self.puppets, unrigged := self._unrigged(error))
            self.errors, self.unrigged = error.diagnostics, unrigged
        self._watch(started)

    def save(self, changes: list[Change], check: Callable[[Preview], None] | None = None) -> None:
        """Compiles the changed texts first, and raises WouldBreak if they break a script that was whole.

        `check` sees the changed film before anything is written, and may refuse it too.
        """
        started, changed = time_ns(), {change.path.resolve() for change in changes}
        self._forget_texts(changed)
        build = None
        try:
            with self._pretending({change.path.resolve(): change.text for change in changes}):
                if self.unrigged or not self.errors:
                    build = self._try_compiling()
        finally:
            self._forget_texts(changed)
        if check and build:
            check(build.preview)
        write_all(changes)
        if build is None:
            self.reload()
        else:
            self._adopt(build)
            self._watch(started)
        self._texts |= {change.path.resolve(): change.after for change in changes}

    def compile_beside(self, source: Source, params: dict[str, str]) -> Production:
        """Compiles another script, which shares this one's root, pictures and rigs."""
        return produce(source, self._files, params, self._loaded, within=(self.script.resolve(),))

    def _try_compiling(self) -> Build | None:
        """Compiles an edit. Gives None if joints were missing and still are, and else raises WouldBreak."""
        try:
            return self._compile(read_script(self.script, self._files))
        except ScriptError as error:
            if self.unrigged and self._unrigged(error):
                return None
            raise WouldBreak(error.diagnostics) from None

    def _unrigged(self, failure: ScriptError) -> dict[str, PuppetRig]:
        """The puppets that lack joints. That takes more compiles, so it is tried only where it is likely."""

        def compile_texts(texts: dict[Path, str]) -> Score:
            with self._pretending(texts):
                return self._compile(read_script(self.script, self._files)).preview.score

        errors = [each for each in failure.diagnostics if each.severity == "error"]
        is_likely = self.build is None or self.unrigged or is_wanted_by_a_motion(errors)
        begun = [key for key, rig in self.unrigged.items() if rig.needs]
        return rigs_without(errors, compile_texts, begun) if is_likely else {}

    @contextmanager
    def _pretending(self, texts: dict[Path, str]) -> Iterator[None]:
        """In the block, these texts stand in for the files."""
        outer, self._files.unsaved = self._files.unsaved, self._files.unsaved | texts
        try:
            yield
        finally:
            self._files.unsaved = outer

    def _compile(self, source: Source) -> Build:
        collector.pause()
        self._compiles += 1
        known = params_of(source)
        params = {name: text for name, text in self.params.items() if name in known}
        try:
            production = produce(source, self._files, params, self._loaded, size=self.size)
            return Build(Preview(production), self._compiles)
        except Fault as fault:
            raise fault.as_error(Span(source)) from None

    def _adopt(self, build: Build) -> None:
        keep_asking(self.puppets, build.puppets)
        self.build, self.source = build, build.preview.score.span.source
        self.errors, self.unrigged = [], {}
        known = params_of(self.source)
        self.params = {name: text for name, text in self.params.items() if name in known}

    def _watch(self, since: int) -> None:
        nearby = self.script.parent if self.errors else None
        self._watcher = Watcher({self.script, *self._files.inputs}, since, nearby)

    def _forget(self, changed: set[Path]) -> None:
        """Drops what has been loaded from these files, or may have been."""
        art = {path.suffix.lower() for path in self._files.inputs - {self.script.resolve()}} - _TEXT_SUFFIXES
        if self._compiles >= self._renewed + _COMPILES_KEPT or art & {
            path.suffix.lower() for path in changed
        }:
            self._files, self._loaded, self._renewed = Files(self.root), {}, self._compiles
        self._forget_texts(changed)

    def _forget_texts(self, changed: set[Path]) -> None:
        if changed != {self.script.resolve()}:
            self._loaded = {key: made for key, made in self._loaded.items() if not _is_made_of_text(key)}


class WouldBreak(Fault):
    """A save is refused, because of the `errors` that it would bring."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        self.errors = [each for each in diagnostics if each.severity == "error"]
        first = self.errors[0]
        super().__init__(f"nothing was saved, since that would break {quoted(first._span)}: {first.message}")


def _read_texts(paths: set[Path]) -> dict[Path, bytes | None]:
    texts = {}
    for path in paths:
        if path.suffix.lower() in _TEXT_SUFFIXES:
            with suppress(Fault):
                texts[path] = contents(path)
    return texts


def _is_made_of_text(key: object) -> bool:
    return type(key) is tuple and key[0] in ("text", "skeleton", "shot")


def params_of(source: Source) -> dict[str, tree.Expression]:
    """The defaults of a script's params, as written."""
    return {
        each.name.text: each.value
        for each in parse(source).statements
        if isinstance(each, tree.Definition) and each.keyword == "param"
    }
