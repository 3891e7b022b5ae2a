import os
import resource
import subprocess

import pytest
from support import COMMAND, run

MESSY, TIDY = 'let a="café\nthé";#ü\nlet  b=2;', 'let a = "café\nthé";  #ü\nlet b = 2;\n'


def fmt(*words, stdin=None):
    return run("fmt", *words, stdin=stdin)


@pytest.mark.parametrize(
    ("encoding", "mark", "line_end"),
    [
        ("utf-8", "", "\n"),
        ("utf-8", "\ufeff", "\r\n"),
        ("utf-16-le", "\ufeff", "\r\n"),
        ("utf-16-be", "\ufeff", "\n"),
        ("cp1252", "", "\r"),
    ],
)
def test_a_file_keeps_how_it_was_saved(tmp_path, encoding, mark, line_end):
    path, link = tmp_path / "a.g", tmp_path / "link.g"
    path.write_bytes((mark + MESSY.replace("\n", line_end)).encode(encoding))
    path.chmod(0o640)
    link.symlink_to(path)
    result = fmt(link)
    assert (result.exit_code, result.stdout) == (0, f"{link}\n")
    assert path.read_bytes() == (mark + TIDY.replace("\n", line_end)).encode(encoding)
    assert path.stat().st_mode & 0o777 == 0o640
    assert link.is_symlink() and sorted(tmp_path.iterdir()) == [path, link]


def test_a_script_keeps_its_hard_links_and_its_owner(tmp_path):
    path, twin = tmp_path / "a.g", tmp_path / "twin.g"
    path.write_text(MESSY, "utf-8")
    twin.hardlink_to(path)
    if os.getuid() == 0:
        os.chown(path, 1234, 1234)
    before = path.stat()
    assert fmt(path).exit_code == 0
    assert twin.read_text("utf-8") == TIDY
    assert (path.stat().st_uid, path.stat().st_gid) == (before.st_uid, before.st_gid)


def test_only_scripts_are_touched(tmp_path):
    text = "  # A heading\n\n\n# and another  \n"
    paths = [tmp_path / name for name in ("notes.md", "park.lm", "Makefile", "FILM.G")]
    for path in paths:
        path.write_text(text)
    (tmp_path / "link.g").symlink_to(paths[0])
    result = fmt(*paths, tmp_path / "link.g")
    assert (result.exit_code, result.stderr.count("is not a script")) == (1, 4)
    assert [path.read_text() == text for path in paths] == [True, True, True, False]


def test_a_script_stays_whole_when_the_disk_is_full(tmp_path):
    (path := tmp_path / "a.g").write_text(text := "let a=1;" * 1000)
    limit = len(text) + 100
    result = subprocess.run(
        [*COMMAND, "fmt", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "cannot write" in result.stderr
    assert path.read_text() == text


def test_check_names_the_files_and_changes_none(tmp_path):
    messy, tidy = tmp_path / "messy.g", tmp_path / "tidy.g"
    messy.write_text(MESSY, "utf-8")
    tidy.write_text(TIDY, "utf-8")
    result = fmt("--check", messy, tidy)
    assert (result.exit_code, result.stdout) == (1, f"{messy}\n")
    assert messy.read_text("utf-8") == MESSY
    before = tidy.stat()
    assert fmt("--check", tidy).exit_code == fmt(tidy).exit_code == 0
    assert tidy.stat().st_ino == before.st_ino


def test_bad_files_are_reported_and_the_others_are_done(tmp_path):
    broken, messy = tmp_path / "broken.g", tmp_path / "messy.g"
    broken.write_text("let  a = ;")
    messy.write_text(MESSY, "utf-8")
    result = fmt(broken, tmp_path / "absent.g", tmp_path, messy)
    assert result.exit_code == 1
    assert f"{broken}:1:10: error" in result.stderr and result.stderr.count("error") == 3
    assert (broken.read_text(), messy.read_text("utf-8")) == ("let  a = ;", TIDY)


def test_standard_input():
    assert fmt("-", stdin=MESSY).stdout == fmt("-", stdin=TIDY).stdout == TIDY
    assert [fmt("--check", "-", stdin=text).exit_code for text in (MESSY, TIDY)] == [1, 0]
    broken = fmt("-", stdin="a(")
    assert (broken.exit_code, broken.stdout) == (1, "")
