"""The checking process. For each CheckRequest that it reads as a line of JSON, it prints a CheckResult."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gaffe._base.decoding import check_text_size
from gaffe._base.diagnostics import Diagnostic, Fault, Report, ScriptError
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._base.source import Source, Span
from gaffe._driver.production import produce
from gaffe._lsp.check_messages import CheckRequest, CheckResult, Message, ends_of, is_region_file
from gaffe._media.voices.lines import LineSource
from gaffe._score.score import Score
from gaffe._syntax import tree
from gaffe._syntax.parser import parse
from gaffe._syntax.regions import parse_regions

# Editing a puppet's joints, say, leaves an entry for each wording.
_MOST_LOADED = 300


@dataclass
class _Loaded:
    """What a script has loaded, kept from one check to the next until one of those files changes."""

    files: Files
    loaded: dict[object, Any] = field(default_factory=lambda: {LineSource: LineSource(guesses=True)})
    stamps: dict[Path, object] = field(default_factory=dict)
    warnings: list[Diagnostic] = field(default_factory=list)  # Only loading gives these.
    fresh_size: int = 0

    def is_stale(self) -> bool:
        has_changed = any(_stamp_of(path) != stamp for path, stamp in self.stamps.items())
        return has_changed or len(self.loaded) > self.fresh_size + _MOST_LOADED

    def note_files(self) -> None:
        # Scripts and region files are read for each check, and so is a `shot` once it is forgotten.
        stable = (
            path for path in self.files.inputs if path.suffix.lower() != ".g" and not is_region_file(path)
        )
        self.stamps = {path: _stamp_of(path) for path in stable} | self.stamps
        self.loaded = {
            key: made for key, made in self.loaded.items() if not (type(key) is tuple and key[0] == "shot")
        }
        self.fresh_size = self.fresh_size or len(self.loaded)


def _stamp_of(path: Path) -> object:
    """A value that differs after each save of the file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size, status.st_ino
    return None


def _check(request: CheckRequest, kept: _Loaded) -> CheckResult:
    path, known = Path(request["path"]), len(kept.stamps)
    kept.files.unsaved = {Path(name).resolve(): text for name, text in request["texts"].items()}
    source = Source(str(path), request["texts"][request["path"]], path.parent)
    found, score = _compile(source, kept)
    if len(kept.stamps) > known and any(each.severity == "warning" for each in found):
        # What a second compile does not repeat was said while loading.
        again = {each.message for each in _compile(source, kept)[0]}
        kept.warnings += [each for each in found if each.message not in again]
    found += [moved for each in kept.warnings if (moved := _moved(each, source)) and moved not in found]
    return CheckResult(
        messages=[message for each in found for message in _messages(each, source)],
        inputs=[str(each) for each in kept.files.inputs],
        offspring=_offspring(score) if score else None,
    )


def _compile(source: Source, kept: _Loaded) -> tuple[list[Diagnostic], Score | None]:
    path, report = Path(source.name), Report()
    try:
        check_text_size(len(source.text), source.name)
        kept.files.check_given(path)
        if is_region_file(path):
            parse_regions(source, report)
            return report.diagnostics, None
        production = produce(_importer(path) if _is_library(source) else source, kept.files, {}, kept.loaded)
        return production.report.diagnostics, production.score
    except ScriptError as error:
        return error.diagnostics, None
    except Fault as fault:
        return [fault.diagnostic(Span(source))], None
    finally:
        kept.note_files()


def _moved(warning: Diagnostic, source: Source) -> Diagnostic | None:
    """The warning at the same words in a later text of the script, or None if they are gone."""
    old = warning._span
    if warning.file != source.name:
        return warning
    starts = [each.start() for each in re.finditer(re.escape(old.text), source.text)]
    start = min(starts, key=lambda each: abs(each - old.start), default=None)
    return None if start is None else replace(warning, _span=Span(source, start, start + len(old.text)))


def _is_library(source: Source) -> bool:
    return all(
        isinstance(each, tree.Routine | tree.Import)
        or (isinstance(each, tree.Definition) and each.keyword == "let")
        for each in parse(source).statements
    )


def _importer(library: Path) -> Source:
    """The least script that takes the library in."""
    quote = "'" if '"' in library.name else '"'
    text = f'import {quote}{library.name}{quote}; anime("library", 16, 16) {{ nop(1s); }}'
    return Source("<importer>", text, library.parent)


def _messages(found: Diagnostic, script: Source) -> Iterator[Message]:
    """The messages for a diagnostic. An error in another file, which may not be open, shows here too."""
    text = "\n".join([found.message, *(f"hint: {hint}" for hint in found.hints)])
    if Path(found.file).is_absolute():
        yield Message(file=found.file, ends=ends_of(found._span), severity=found.severity, text=text)
    if found.file != script.name and found.severity == "error":
        ends = ends_of(_way_to(found, script))
        text = f"{Path(found.file).name}:{found._span.position}: {text}"
        yield Message(file=script.name, ends=ends, severity=found.severity, text=text)


def _way_to(found: Diagnostic, script: Source) -> Span:
    """The call that led to the other file, or else the string that names it."""
    if used := re.search(rf"used at {re.escape(script.name)}:(\d+):(\d+)", "\n".join(found.hints)):
        line, column = int(used[1]), int(used[2])
        start = sum(len(script.line(above)) + 1 for above in range(1, line)) + column - 1
        return Span(script, start, start + len(script.line(line)[column - 1 :].partition("(")[0]))
    name = re.search(rf"{re.escape(Path(found.file).name)}(?=[\"'])", script.text, re.IGNORECASE)
    return Span(script, *name.span()) if name else Span(script)


def _offspring(score: Score) -> dict[str, dict[str, str]]:
    return {
        node.name: {each.name: each.kind.name for each in node.family() if each is not node}
        for node in score.nodes
        if node.kind.load_children
    }


def _serve() -> None:
    by_script: dict[str, _Loaded] = {}
    for line in sys.stdin.buffer:
        request: CheckRequest = json.loads(line)
        by_script = {
            path: kept for path, kept in by_script.items() if path in request["texts"] and not kept.is_stale()
        }
        root = Root(Path(request["root"])) if request["root"] else None
        with redirect_stdout(sys.stderr):
            result = _check(request, by_script.setdefault(request["path"], _Loaded(Files(root))))
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    _serve()
