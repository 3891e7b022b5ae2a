"""`gaffe voices` and `get`, against a stand-in for Hugging Face on this machine."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from support import run, script

NAME = "de_DE-test-low"
MODEL = bytes(range(256)) * 4000
FILES = {
    f"{NAME}.onnx": MODEL,
    f"{NAME}.onnx.json": b"{}",
    "MODEL_CARD": b"* Language: de_DE (German, Germany)\n* URL: https://example.org\n* License: CC BY 4.0\n",
}
STATED = {f"de/{name}": {"size_bytes": len(data), "md5_digest": hashlib.md5(data).hexdigest()} for name, data in FILES.items()}  # fmt: skip


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, name = self.server, self.path.rpartition("/")[2]
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * hub.takes_ranges
        hub.asked.append((name, start))
        if name not in hub.files:
            self.send_error(404)
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(hub.files[name]) - start))
        self.end_headers()
        self.wfile.write(hub.files[name][start : hub.breaks_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files = FILES | {"voices.json": json.dumps({NAME: {"files": STATED}}).encode()}
        server.asked, server.breaks_at, server.takes_ranges = [], None, True
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GAFFE_VOICES", "here")
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def stored():
    return {path.name: path.read_bytes() for path in Path("here", NAME).glob("*") if path.name != "MD5SUMS"}


def row():
    return next((" ".join(line.split()) for line in run("voices").stdout.splitlines() if NAME in line), None)


def test_get_downloads_once_and_the_list_shows_the_card(hub):
    assert row() is None and not hub.asked
    result = run("voices", "get", NAME)
    assert (result.exit_code, stored(), "CC BY 4.0" in result.stderr) == (0, FILES, True)
    hub.asked.clear()
    assert (run("voices", "get", NAME).exit_code, row(), hub.asked) == (0, f"{NAME} yes German, Germany CC BY 4.0", [])  # fmt: skip
    assert [path.name for path in Path("here").iterdir()] == [NAME]


def test_a_card_that_cannot_be_read_is_told(hub):
    del hub.files["MODEL_CARD"]
    assert run("voices", "get", NAME).exit_code == 0
    assert "card not read: " in row() and row().endswith("/de/de_DE/test/low/MODEL_CARD")


def test_a_script_stands_for_its_voices_and_nothing_else_downloads(hub):
    Path("a.g").write_text(script('say(v, "Hallo.");', f'voice v("{NAME}"); voice w();'))
    assert f"gaffe voices get {NAME}" in run("a.g").stderr and not hub.asked
    assert (run("voices", "get", "a.g").exit_code, stored()) == (0, FILES)


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_broken_download_leaves_no_voice_and_goes_on_later(hub, takes_ranges):
    hub.breaks_at, hub.takes_ranges = 300_000, takes_ranges
    result = run("voices", "get", NAME)
    assert (result.exit_code, f"`{NAME}.onnx` broke off" in result.stderr, stored(), row()) == (1, True, {}, None)  # fmt: skip
    hub.breaks_at, hub.asked = None, []
    assert (run("voices", "get", NAME).exit_code, stored()) == (0, FILES)
    assert (f"{NAME}.onnx", 300_000 * takes_ranges) in hub.asked


@pytest.mark.parametrize(
    ("name", "data", "told"),
    [
        (f"{NAME}.onnx", MODEL[:-1] + b"?", "came damaged"),
        (f"{NAME}.onnx", b"<html>Log in</html>", "came damaged"),
        (f"{NAME}.onnx", None, "404"),
        ("voices.json", b"<html>Log in</html>", "not a list of voices"),
        ("voices.json", json.dumps({NAME: {"files": []}}).encode(), "not a list of voices"),
        ("voices.json", b'{"de_DE-text-low": {}}', "did you mean `de_DE-text-low`"),
    ],
    ids=range(6),
)
def test_a_bad_download_is_named_and_leaves_nothing(hub, name, data, told):
    hub.files = {key: value for key, value in (hub.files | {name: data}).items() if value is not None}
    result = run("voices", "get", NAME)
    assert (result.exit_code, told in result.stderr, list(Path().glob("here/*"))) == (1, True, [])


def test_get_mends_a_damaged_voice_and_the_cache_leaves_voices_alone(hub, own_cache, monkeypatch):
    monkeypatch.setenv("GAFFE_CACHE", "here")
    run("voices", "get", NAME)
    Path("here", NAME, f"{NAME}.onnx").write_bytes(b"damaged")
    assert (run("voices", "get", NAME).exit_code, run("cache", "--clear").exit_code, stored()) == (
        0,
        0,
        FILES,
    )


def test_a_wrong_name_or_folder(hub):
    assert "not the name of a voice" in run("voices", "get", NAME, "../x").stderr and not hub.asked
    Path("here").touch()
    assert "cannot write to `here`" in run("voices", "get", NAME).stderr
