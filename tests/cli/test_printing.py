"""Users' text stays text in what the command prints."""

import os
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, run

FILM = 'circle c(3); anime("{}", 8, 8) {{ nop(1f); }}'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.g").write_text(FILM.format("a"))


@pytest.mark.parametrize(
    "words",
    [
        ["a.g", "@"],
        ["a.g", "--at", "@"],
        ["a.g", "--set", "@"],
        ["a.g", "--root", "@"],
        ["--@"],
        ["-h", "--@"],
    ],
)
def test_a_usage_error_passes_no_terminal_escape(words):
    result = run(*(word.replace("@", "\x1b]0;title\x07\x9b") for word in words))
    assert result.exit_code == 2 and "title" in result.stderr
    assert not set(result.stderr) & set("\x1b\x07\x9b")


def test_a_printed_name_exists():
    name = "می\u200cروم"
    Path("a.g").write_text(FILM.format(name))
    assert run("a.g", "--at", "0").stdout == f"{name}.png\n"
    assert run("new", name).stdout == f"{name}/{name}.g\n"
    latin = os.fsdecode(b"caf\xe9.png")
    assert os.path.exists(run("a.g", "--at", "0", "-o", latin).stdout_bytes.strip())  # noqa: PTH110


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
@pytest.mark.parametrize("words", [["queue", "a.g"], ["check", "a.g", "--json"], ["--help"]])
def test_a_full_disk_behind_standard_output_is_a_plain_error(words):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*COMMAND, *words], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        "gaffe: error: cannot write to standard output: no space left on device",
        "  hint: send it to another disk",
    ]
