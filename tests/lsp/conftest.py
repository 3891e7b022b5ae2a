import json
import os
import subprocess
from itertools import count
from queue import Queue
from threading import Thread

import pytest
from support import COMMAND

PATIENCE = 90


class Editor:
    """Speaks the protocol to `gaffe lsp`. In a text, `|` marks the cursor."""

    def __init__(self, folder, capabilities, *words, **options):
        command = [*COMMAND, "lsp", *words]
        self.process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.folder, self.versions, self.published = folder, {}, {}
        self._numbers, self._inbox = count(1), Queue()
        Thread(target=self._listen, daemon=True).start()
        self.request("initialize", processId=None, rootUri=None, capabilities=capabilities)
        self.notify("initialized")

    def _listen(self):
        stream = self.process.stdout
        while header := stream.readline():
            while stream.readline().strip():
                pass
            self._inbox.put(json.loads(stream.read(int(header.removeprefix(b"Content-Length:")))))

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self):
        message = self._inbox.get(timeout=PATIENCE)
        assert "error" not in message and message.get("method") != "window/showMessage", message
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published[message["params"]["uri"]] = message["params"]
        return message

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        self._send(id=(number := next(self._numbers)), method=method, params=params or None)
        while (message := self._receive()).get("id") != number:
            pass
        return message["result"]

    def uri(self, name):
        return name if name.startswith("untitled:") else (self.folder / name).as_uri()

    def type(self, text, name="film.g"):
        uri, is_open = self.uri(name), name in self.versions
        self.versions[name] = next(self._numbers)
        document = {"uri": uri, "version": self.versions[name]}
        if is_open:
            self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        else:
            self.notify(
                "textDocument/didOpen", textDocument={**document, "languageId": "gaffe", "text": text}
            )

    def close(self, name):
        del self.versions[name]
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(name)})

    def messages(self, name="film.g", until=lambda found: True):
        """Waits for those of its latest text."""
        while True:
            latest = self.published.get(self.uri(name))
            if latest and latest.get("version") == self.versions.get(name) and until(latest["diagnostics"]):
                return latest["diagnostics"]
            self._receive()

    def ask(self, method, text, name="film.g"):
        self.type(text.replace("|", ""), name)
        *above, line = text.partition("|")[0].split("\n")
        position = {"line": len(above), "character": len(line.encode("utf-16-le")) // 2}
        return self.request(f"textDocument/{method}", textDocument={"uri": self.uri(name)}, position=position)

    def quit(self):
        self.request("shutdown")
        self._send(method="exit")
        assert self.process.wait(PATIENCE) == 0
        self.process.stdin.close()


@pytest.fixture(scope="session")
def _running_editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("editor"), {})
    yield editor
    editor.quit()


@pytest.fixture
def editor(_running_editor, tmp_path):
    _running_editor.folder = tmp_path / "my films é"
    _running_editor.folder.mkdir()
    yield _running_editor
    for name in list(_running_editor.versions):
        _running_editor.close(name)


@pytest.fixture
def confined_editor(tmp_path):
    (tmp_path / "root").mkdir()
    editor = Editor(tmp_path / "root", {}, "--root", ".")
    yield editor
    editor.quit()


@pytest.fixture
def utf8_editor(tmp_path):
    """Python lists what it imports in `imports.log`."""
    capabilities = {"general": {"positionEncodings": ["utf-8"]}}
    with (tmp_path / "imports.log").open("wb") as log:
        editor = Editor(tmp_path, capabilities, stderr=log, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    yield editor
    editor.quit()
