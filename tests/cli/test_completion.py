"""What a shell is told when Tab is pressed at the end of a line."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from gaffe._cli.main import cli

FILES, FOLDERS = ["file"], ["dir"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("chase.g", "chase.png", "ch$(x).g", "walk.g"):
        Path(name).touch()


def offered(line):
    """The words, or else the kind of file that the shell is to list."""
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    result = CliRunner().invoke(cli, prog_name="gaffe", env={"_GAFFE_COMPLETE": "bash_complete", **words})
    assert (result.exit_code, result.stderr) == (0, "")
    return [each.removeprefix("plain,").partition(",")[0] for each in result.stdout.split()]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("gaffe ", [*sorted(cli.commands), "chase.g", "walk.g"]),
        ("gaffe ch", ["check", "chase.g"]),
        ("gaffe wa", FILES),
        ("gaffe films/", FILES),
        ("gaffe --ver", ["--version"]),
        ("gaffe --h", ["--help"]),
        ("gaffe --sc", ["--scale"]),
        ("gaffe --scale 2 ", FILES),
        ("gaffe walk.g --tr", ["--transparent"]),
        ("gaffe chek --tr", ["--transparent"]),
        ("gaffe walk.g -o ", FILES),
        ("gaffe walk.g --each ", FILES),
        ("gaffe walk.g --input ", FILES),
        ("gaffe walk.g --root ", FOLDERS),
        ("gaffe walk.g --root none --at soon --preset very", ["veryfast", "veryslow"]),
        ("gaffe render --cluster ", ["local"]),
        ("gaffe check --j", ["--json"]),
        *(
            (f"gaffe {command} ", FILES)
            for command in ("check", "probe", "sheet", "play", "studio", "lips", "fmt")
        ),
    ],
)
def test_commands_options_choices_and_files_are_offered(line, expected):
    assert offered(line) == expected


@pytest.mark.parametrize(
    ("shell", "program"),
    [
        ("bash", 'eval "$(_GAFFE_COMPLETE=bash_source gaffe)"; COMP_WORDS=(gaffe walk.g --preset ul); COMP_CWORD=3; _gaffe_completion gaffe; echo $COMPREPLY'),
        ("zsh", 'compdef() {}; compadd() { echo $completions; }; eval "$(_GAFFE_COMPLETE=zsh_source gaffe)"; words=(gaffe walk.g --preset ul); CURRENT=4; _gaffe_completion'),
        ("fish", '_GAFFE_COMPLETE=fish_source gaffe | source; complete -C "gaffe walk.g --preset ul"'),
    ],
)  # fmt: skip
def test_the_documented_line_sets_a_real_shell_up(shell, program, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    Path("gaffe").write_text(f"#!{sys.executable}\nfrom gaffe._cli.main import main\nmain()\n")
    Path("gaffe").chmod(0o755)
    around = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "HOME": str(tmp_path)}
    result = subprocess.run([shell, "-c", program], env=around, capture_output=True, text=True)
    assert result.stdout.split() == ["ultrafast"], result.stderr
