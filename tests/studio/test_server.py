"""The guards, tried on a studio that these tests start."""

import json
import socket
import sys
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import pytest
from click.testing import CliRunner

from gaffe._cli.main import cli


def fetch(studio, path, fields=None, **headers):
    """`~` in the path stands for the token."""
    address = urlsplit(studio.address)
    connection = HTTPConnection(address.netloc)
    body = fields if fields is None or isinstance(fields, bytes) else json.dumps(fields)
    connection.request("GET" if body is None else "POST", path.replace("/~/", address.path), body, headers)
    response = connection.getresponse()
    return response.status, response.read(), response.headers


def test_the_address_is_on_the_loopback_and_opens_the_page(studio):
    assert urlsplit(studio.address).hostname == "127.0.0.1"
    status, body, headers = fetch(studio, "/~/")
    assert status == 200 and b"gaffe studio" in body
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert fetch(studio, "/~/api/state", {}, Origin=f"http://{urlsplit(studio.address).netloc}")[0] == 200


@pytest.mark.parametrize("path", ["/", "/main.js", "/api/news", "/wrong/", "/wrong/api/state", "/%C3%A9/"])
def test_nothing_is_served_without_the_token(studio, path):
    assert fetch(studio, path)[0] == fetch(studio, path, {})[0] == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid"},
        {"Origin": "http://other.invalid"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1"},
    ],
)
def test_another_host_or_origin_is_refused(studio, headers):
    assert fetch(studio, "/~/api/state", {}, **headers)[0] == 403


def test_only_the_scripts_own_texts_can_be_read(studio):
    (other := studio.script.with_name("notes.txt")).write_text("private")
    fetch(studio, "/~/api/state", {})
    assert fetch(studio, "/~/api/text", {"file": str(studio.script)})[0] == 200
    assert fetch(studio, "/~/api/text", {"file": str(other)})[0] == 409
    for path in ["/~/notes.txt", "/~/../server.py", "/~/..%2Fserver.py"]:
        assert fetch(studio, path)[0] == 404


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("frame", b"not JSON"),
        ("frame", {"frame": float("nan"), "height": 90}),
        ("frame", {"frame": 1, "height": 10**6}),
        ("edit", {"epoch": 0, "do": "paint it"}),
        ("edit", {"epoch": 0, "do": "move joint", "puppet": "none"}),
        ("edit", {"epoch": 0, "do": "add point", "at": {"x": 1, "y": 2}}),
        ("live", {"page": "a", "height": 90, "seconds": 0, "events": [{"event": "press"}]}),
        ("photo", {"name": "a.png", "file": "not bytes"}),
        ("trial", {"puppet": "none", "motion": "wave"}),
        ("size", {"size": {"x": 0, "y": 9}}),
        ("export", {"ending": "mp4/../other.mp4", "first": 1, "last": 2, "scale": 1}),
    ],
)
def test_a_wrong_request_is_refused_in_words_and_writes_nothing(studio, name, fields):
    before = sorted(studio.script.parent.iterdir())
    status, body, _ = fetch(studio, f"/~/api/{name}", fields)
    assert status in (400, 409) and json.loads(body)["refusal"]
    assert sorted(studio.script.parent.iterdir()) == before


def test_an_upload_past_the_limit_is_refused_and_leaves_nothing(studio):
    before = sorted(studio.script.parent.iterdir())
    status, body, _ = fetch(studio, "/~/api/photo?fields=" + quote('{"name": "a.png"}'), bytes(50_000_001))
    assert status == 413 and "at most 50 MB" in json.loads(body)["refusal"]
    assert sorted(studio.script.parent.iterdir()) == before


def test_a_taken_port_or_a_missing_script_is_explained(studio):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(cli, ["studio", str(studio.script), "--no-open", "--port", port])
    assert result.exit_code == 1 and f"cannot listen on port {port}" in result.stderr
    result = CliRunner().invoke(cli, ["studio", str(studio.script.with_name("none.g")), "--no-open"])
    assert result.exit_code == 1 and "cannot find `none.g`" in result.stderr


def test_without_its_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    result = CliRunner().invoke(cli, ["studio", "a.g"])
    assert result.exit_code == 1 and 'pip install ".[studio]"' in result.stderr


def test_it_closes_while_a_page_listens(studio):
    address = urlsplit(studio.address)
    connection = HTTPConnection(address.netloc)
    connection.request("GET", f"{address.path}api/news")
    assert connection.getresponse().readline().startswith(b"data:")
    studio.process.terminate()
    assert studio.process.wait(60) == 130
