"""The script as it is on disk: its last good compile, and what is wrong with it now."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from time import sleep
from typing import Any

from gaffe._base.diagnostics import Diagnostic, Fault, ScriptError
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._base.source import Source, Span
from gaffe._base.watching import Watch
from gaffe._driver.production import produce, read_script
from gaffe._library.bundles import is_bundled
from gaffe._studio.declarations import tree_of
from gaffe._studio.edits import contents
from gaffe._studio.exposure import ExposureSheet
from gaffe._studio.lookahead import Lookahead
from gaffe._studio.preview import Preview
from gaffe._studio.puppets import puppets_of
from gaffe._studio.regions import RegionFile
from gaffe._syntax import tree

# Art that a script no longer names stays loaded for at most so many reloads.
_RELOADS_KEPT = 50
_SETTLING_SECONDS, _REFILLING_SECONDS = 0.004, 0.05


class Build:
    """One good compile."""

    def __init__(self, preview: Preview, number: int) -> None:
        self.preview, self.number = preview, number
        self.regions, self.puppets = RegionFile(preview.production), puppets_of(preview.score)
        self.lookahead = Lookahead(preview)

    @cached_property
    def sheet(self) -> ExposureSheet:
        return ExposureSheet(self.preview)


class Project:
    """`epoch` counts the changes that others have made to its files."""

    def __init__(self, script: Path, root: Root | None) -> None:
        self.source, self.root = read_script(script, Files(root)), root
        self.script = Path(self.source.name)
        self.params: dict[str, str] = {}
        self.build: Build | None = None
        self.errors: list[Diagnostic] = []
        self.epoch = self._builds = 0
        self._files = Files(root)
        self._loaded: dict[object, Any] = {}
        self._texts: dict[Path, bytes | None] = {}
        self._taken_in: set[Path] = set()
        self._art: set[Path] = set()
        self._folders: set[Path] = set()
        self._art_watch, self._folder_watch = Watch(), Watch()

    def reload_if_saved(self) -> bool:
        """The studio's own saves are loaded already, and are told apart by their contents."""
        is_new_art = self._art_watch.has_changed(self._art)
        is_new_text = self._settled_texts() != self._texts
        # Many editors save by renaming, which touches the folder too.
        is_new_art |= self._folder_watch.has_changed(self._folders) and not is_new_text
        if is_new_art or is_new_text:
            self.epoch += 1
            self.reload(keep_art=not is_new_art)
        return is_new_art or is_new_text

    def reload(self, keep_art: bool = True) -> None:
        """Pictures are slow to load, so they are kept while only texts change."""
        if not keep_art or self._builds % _RELOADS_KEPT == 0:
            self._files, self._loaded = Files(self.root), {}
            self._taken_in.clear()
        self._builds += 1
        before, self._texts = self._texts, self._read_texts()
        if any(before.get(path) != text for path, text in self._texts.items() if path != self.script):
            self._loaded = {key: made for key, made in self._loaded.items() if not _is_made_of_text(key)}
        try:
            self._compile()
        except ScriptError as error:
            self.errors = error.diagnostics
        except Fault as fault:
            self.errors = [fault.diagnostic(Span(self.source))]
        self._taken_in |= _taken_in(self._loaded)
        self._texts = {path: self._texts.get(path, now) for path, now in self._read_texts().items()}
        inputs = self._files.inputs
        self._art = inputs - {path.resolve() for path in self._texts}
        # The mend may be a file that is not there yet, so the folders are watched too.
        self._folders = {path.parent for path in inputs} if self.errors else set()
        # A watch counts a path from its first look, which must come before the next save.
        self._folder_watch = Watch()
        self._art_watch.has_changed(self._art)
        self._folder_watch.has_changed(self._folders)

    def _compile(self) -> None:
        self.source = read_script(self.script, self._files)
        known = params_of(self.source) if self.params else {}
        params = {name: text for name, text in self.params.items() if name in known}
        production = produce(self.source, self._files, params, self._loaded)
        self.build, self.errors, self.params = Build(Preview(production), self._builds), [], params

    def _settled_texts(self) -> dict[Path, bytes | None]:
        """As they were loaded, unless two looks in a row agree, so that no half-saved file is read."""
        if (first := self._read_texts()) != self._texts:
            is_whole = all(text or text == self._texts.get(path) for path, text in first.items())
            # An editor first empties a file or moves it away, and a busy one may then be held up.
            sleep(_SETTLING_SECONDS if is_whole else _REFILLING_SECONDS)
            if first == self._read_texts():
                return first
        return self._texts

    def _read_texts(self) -> dict[Path, bytes | None]:
        regions = self.build and self.build.regions.source
        texts: dict[Path, bytes | None] = {}
        for path in [self.script, *([Path(regions.name)] if regions else []), *self._taken_in]:
            texts[path] = None
            with suppress(Fault):
                self._files.check_given(path)
                texts[path] = contents(path)
        return texts


def _taken_in(loaded: dict[object, Any]) -> set[Path]:
    """The imports and skeleton files among what has been loaded."""
    found = (made.span.source if isinstance(made, tree.Script) else made for made in loaded.values())
    return {Path(each.name) for each in found if isinstance(each, Source) and not is_bundled(each)}


def _is_made_of_text(key: object) -> bool:
    return type(key) is tuple and key[0] in ("text", "skeleton", "shot")


def params_of(source: Source) -> dict[str, tree.Expression]:
    """Their defaults, as written."""
    return {
        each.name.text: each.value
        for each in tree_of(source).statements
        if isinstance(each, tree.Definition) and each.keyword == "param"
    }
