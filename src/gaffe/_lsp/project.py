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
from gaffe._library.bundles import bundled
from gaffe._lsp.outline import Block, Outline, Symbol
from gaffe._syntax.regions import parse_regions
from gaffe._syntax.tokens import Token

# By the name of a node: the names and kinds of the nodes that its file declares, such as a skeleton's joints.
Offspring = Mapping[str, Mapping[str, str]]


class Project:
    """A file that cannot be read gives no names; saying why is the checker's job."""

    def __init__(self, source: Source, files: Files, offspring: Offspring) -> None:
        self.outline, self.offspring, self._files = Outline(source), offspring, files
        self._outlines = {Path(source.name).resolve(): self.outline}
        self._imported: dict[Block, list[Symbol]] = {}

    def imported(self, top: Block) -> list[Symbol]:
        """What the file with this top block takes in, the last import first."""
        if top not in self._imported:
            self._imported[top] = self._follow_imports(top)
        return self._imported[top]

    def _follow_imports(self, top: Block) -> list[Symbol]:
        outlines = [next(each for each in self._outlines.values() if each.top is top)]
        waiting = [(outlines[0], name) for name in outlines[0].imports]
        while waiting:
            importer, name = waiting.pop()
            if source := self.named_file(name, importer):
                path = Path(source.name).resolve()
                outline = self._outlines[path] = self._outlines.get(path) or Outline(source)
                if outline not in outlines:
                    outlines.append(outline)
                    waiting += [(outline, each) for each in outline.imports]
        return [each for outline in outlines[1:] for each in outline.top.symbols if each.name[0] != "_"]

    @cached_property
    def regions(self) -> list[Region]:
        name = self.outline.regions
        for symbol in self.outline.top.symbols:
            if name and symbol.name == name.text and symbol.value:
                name = symbol.value[0]
        source = name and self.named_file(name, self.outline)
        return regions_in(source) if source else []

    def named_file(self, string: Token, outline: Outline) -> Source | None:
        name = string.text[1:-1] if string.kind == "STRING" else ""
        with suppress(Fault):
            path = bundled(name) or self._files.find(name, outline.source.folder, lambda fault: None)
            return self._files.read_source(path)
        return None


def regions_in(source: Source) -> list[Region]:
    with suppress(ScriptError):
        return list(filter(None, parse_regions(source, Report()).values()))
    return []
