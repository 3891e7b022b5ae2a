"""A script with the files that give it names: its imports and its region file."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from gaffe._base.diagnostics import Fault, Report, ScriptError
from gaffe._base.files import Files
from gaffe._base.regions import Region
from gaffe._base.source import Source
from gaffe._lsp.scopes import BlockScope, Symbol
from gaffe._model.bundles import bundled
from gaffe._syntax import tree
from gaffe._syntax.parser import parse
from gaffe._syntax.regions import parse_regions

# By the name of a node: the names and kinds of the nodes that its file declares, such as a skeleton's joints.
Offspring = Mapping[str, Mapping[str, str]]


class ScriptFiles:
    """`top` is the scope of the script itself. A file that cannot be read gives no names, and no message."""

    def __init__(self, source: Source, files: Files, offspring: Offspring) -> None:
        self.top, self.offspring, self._files = BlockScope(parse(source)), offspring, files
        self._tops = {Path(source.name).resolve(): self.top}
        self._imported: dict[BlockScope, list[BlockScope]] = {}

    def imported(self, top: BlockScope) -> list[Symbol]:
        """The names that the file with this top scope takes in, those of the last import first."""
        return [each for other in self.libraries(top) for each in other.symbols if each.name[0] != "_"]

    def libraries(self, top: BlockScope) -> list[BlockScope]:
        """The top scopes of the files that this one imports, also by way of others."""
        if top not in self._imported:
            found, waiting = [top], _imports(top)
            while waiting:
                if source := self.named_file(waiting.pop()):
                    path = Path(source.name).resolve()
                    other = self._tops[path] = self._tops.get(path) or BlockScope(parse(source))
                    if other not in found:
                        found.append(other)
                        waiting += _imports(other)
            self._imported[top] = found[1:]
        return self._imported[top]

    @cached_property
    def region_file(self) -> tree.Expression | None:
        """The value of `scenery.regions`, or of the name that it is set to."""
        for statement in self.top.block.written:
            if isinstance(statement, tree.Setting) and statement.target.span.text == "scenery.regions":
                values = {symbol.name: symbol.value for symbol in self.top.symbols}
                return values.get(statement.value.span.text, statement.value)
        return None

    @cached_property
    def regions(self) -> list[Region]:
        source = self.named_file(self.region_file) if isinstance(self.region_file, tree.String) else None
        return regions_in(source) if source else []

    def named_file(self, name: tree.String) -> Source | None:
        with suppress(Fault):
            folder = name.span.source.folder
            path = bundled(name.value) or self._files.find(name.value, folder, lambda fault: None)
            return self._files.read_source(path)
        return None


def _imports(top: BlockScope) -> list[tree.String]:
    return [each.file for each in top.block.written if isinstance(each, tree.Import)]


def regions_in(source: Source) -> list[Region]:
    with suppress(ScriptError):
        return list(filter(None, parse_regions(source, Report()).values()))
    return []
