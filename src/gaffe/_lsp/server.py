"""The server: keeps the editor's open files, and routes its requests."""

from __future__ import annotations

import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from gaffe._base.diagnostics import ScriptError
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._base.source import Source, Span, unify_line_ends
from gaffe._lsp import answers, descriptions, lookup
from gaffe._lsp.check_client import CheckClient
from gaffe._lsp.check_messages import CheckRequest, CheckResult, ends_of, is_region_file
from gaffe._lsp.cursor import Cursor, being_typed
from gaffe._lsp.names import Names
from gaffe._lsp.script_files import Offspring, ScriptFiles
from gaffe._syntax.formatter import formatted

_AtPlace = lsp.CompletionParams | lsp.HoverParams | lsp.SignatureHelpParams | lsp.DefinitionParams
_Change = lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams | lsp.DidCloseTextDocumentParams


class Server(LanguageServer):
    def __init__(self, root: Root | None = None) -> None:
        # Editors send whole texts, since pygls would apply a change by lines that also end at a form feed.
        super().__init__(
            "gaffe", version("gaffe-anim"), text_document_sync_kind=lsp.TextDocumentSyncKind.Full
        )
        self._root = root
        self._checker = CheckClient(self._request_for, self._take)
        self._results: dict[Path, CheckResult] = {}
        self._offspring: dict[Path, Offspring] = {}
        self._published: dict[str, list[lsp.Diagnostic]] = {}
        self._route(lsp.TEXT_DOCUMENT_DID_OPEN, self._changed)
        self._route(lsp.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        self._route(lsp.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        self._route(lsp.TEXT_DOCUMENT_DID_SAVE, self._saved)
        self._route(lsp.TEXT_DOCUMENT_COMPLETION, self._complete, lsp.CompletionOptions(["."]))
        self._route(
            lsp.TEXT_DOCUMENT_SIGNATURE_HELP, self._signature, lsp.SignatureHelpOptions(["(", ",", ":"])
        )
        self._route(lsp.TEXT_DOCUMENT_HOVER, self._hover)
        self._route(lsp.TEXT_DOCUMENT_DEFINITION, self._definition)
        self._route(lsp.TEXT_DOCUMENT_FORMATTING, self._format)

    def _route(self, method: str, handler: Callable[[Any], Any], options: object = None) -> None:
        # pygls marks its handlers, which a bound method does not allow.
        self.feature(method, options)(lambda params: handler(params))

    def _changed(self, params: _Change) -> None:
        path = _path(params.text_document.uri)
        real, known = str(path.resolve()), self._results
        users = [each for each in self._open() if each not in known or real in known[each]["inputs"]]
        self._checker.ask([path, *users])

    def _saved(self, params: lsp.DidSaveTextDocumentParams) -> None:
        self._checker.ask([_path(params.text_document.uri), *self._open()])

    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        for kept in (self._results, self._offspring):
            kept.pop(_path(params.text_document.uri), None)
        self._publish()
        self._changed(params)

    def _request_for(self, path: Path) -> CheckRequest | None:
        texts = {str(each): self._source(uri).text for each, uri in self._open().items()}
        root = str(self._root.folder) if self._root else None
        request = CheckRequest(path=str(path), texts=texts, root=root)
        return request if str(path) in texts else None

    def _take(self, path: Path, result: CheckResult) -> None:
        if path in self._open():
            self._results[path] = result
            if result["offspring"] is not None:
                self._offspring[path] = result["offspring"]
            self._publish(self._open()[path])

    def _publish(self, checked: str | None = None) -> None:
        """Sends each file's messages, from its own check and from those of the scripts that use it."""
        found: dict[str, list[lsp.Diagnostic]] = {
            uri: [] for uri in filter(None, [*self._published, checked])
        }
        codec = self.workspace.position_codec
        for result in self._results.values():
            for message in result["messages"]:
                listed = found.setdefault(self._uri(message["file"]), [])
                listed += [each for each in [answers.diagnostic(message, codec)] if each not in listed]
        for uri, listed in found.items():
            if uri == checked or listed != self._published.get(uri):
                edition = self.workspace.get_text_document(uri).version
                self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, listed, edition))
        self._published = {uri: listed for uri, listed in found.items() if listed}

    def _complete(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        source, offset, takes_names = being_typed(*self._place(params))
        files = self._files(source) if takes_names else None
        return answers.completions(*_typing_at(files, offset)) if files else []

    def _signature(self, params: lsp.SignatureHelpParams) -> lsp.SignatureHelp | None:
        source, offset, _ = being_typed(*self._place(params))
        return answers.signature(*_typing_at(files, offset)) if (files := self._files(source)) else None

    def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        source, offset = self._place(params)
        if files := self._files(source):
            cursor = lookup.word_at(files, offset)
            if cursor.word and (found := lookup.meaning(files, cursor)):
                return lsp.Hover(answers.markdown(descriptions.page(found)), self._range(cursor.word.span))
        return None

    def _definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        source, offset = self._place(params)
        if files := self._files(source):
            span = lookup.definition(files, lookup.word_at(files, offset))
        else:
            span = lookup.point_definition(source, offset)
        return lsp.Location(self._uri(span.source.name), self._range(span)) if span else None

    def _format(self, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit] | None:
        source = self._source(params.text_document.uri)
        try:
            text = source.text if is_region_file(Path(source.name)) else formatted(source)
        except ScriptError:
            return None
        line_end = re.search("\r\n?|\n", self.workspace.get_text_document(params.text_document.uri).source)
        whole = self._range(Span(source, 0, len(source.text)))
        edit = lsp.TextEdit(whole, text.replace("\n", line_end[0] if line_end else "\n"))
        return [] if text == source.text else [edit]

    def _files(self, source: Source) -> ScriptFiles | None:
        """The script with its imports, as the editor has them. None for a region file."""
        if is_region_file(path := Path(source.name)):
            return None
        files = Files(self._root)
        files.set_script(source.folder)
        files.unsaved = {each.resolve(): self._source(uri).text for each, uri in self._open().items()}
        return ScriptFiles(source, files, self._offspring.get(path, {}))

    def _place(self, params: _AtPlace) -> tuple[Source, int]:
        source = self._source(params.text_document.uri)
        lines = [f"{line}\n" for line in source.text.split("\n")]
        at = self.workspace.position_codec.position_from_client_units(lines, params.position)
        return source, min(sum(map(len, lines[: at.line])) + at.character, len(source.text))

    def _source(self, uri: str) -> Source:
        path, text = _path(uri), self.workspace.get_text_document(uri).source
        # A space in place of a byte order mark keeps the columns.
        return Source(str(path), unify_line_ends(re.sub("^\ufeff", " ", text)), path.parent)

    def _open(self) -> dict[Path, str]:
        return {_path(each.uri): each.uri for each in self.workspace.text_documents.values()}

    def _uri(self, name: str) -> str:
        """The URI of a file, as the editor spells it if it is open."""
        real = Path(name).resolve()
        return next((uri for path, uri in self._open().items() if path.resolve() == real), real.as_uri())

    def _range(self, span: Span) -> lsp.Range:
        return answers.range_of(ends_of(span), self.workspace.position_codec)


def _typing_at(files: ScriptFiles, offset: int) -> tuple[Cursor, Names]:
    cursor = Cursor(files.top, offset)
    return cursor, Names(files, cursor.scope, offset)


def _path(uri: str) -> Path:
    """The path for a URI. A text that has no file yet stands in the server's folder."""
    return Path(to_fs_path(uri) or quote(uri, safe="")).absolute()
