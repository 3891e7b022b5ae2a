"""What a render may replace and remove, through the command."""

import errno
import os
import shutil
import signal
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import COMMAND, RED, STOCK, flat, run, save, wait_until

FILM = """param frames = 4; param words = "Hello"; param name = "film";
sprite mouth("art/mouth*.png"); circle dot(3, at: (8, 8), fill: "red");
anime(name, 16, 16) {
  thread(frames * 1f) { move(dot, 4, 0); }
  if words != "" { say(mouth, "art/chime.wav", cues: "art/cues.tsv", caption: words); }
}"""
COUNTED = 'scenery = "art/mouthA.png"; anime("film", 2, 2) { pipe(3) { pan(0, 0, 2, 2, 0, 0, 2, 2); } }'
SILENT = ("--set", "words=")


def make_project():
    Path("art").mkdir()
    shutil.copy(STOCK / "chime.wav", "art")
    Path("art/cues.tsv").write_text("0\tA\n")
    for shape in "ABCDEF":
        save(f"art/mouth{shape}.png", flat(2, 2, RED))
    Path("film.g").write_text(FILM)
    Path("counted.g").write_text(COUNTED)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / ".state"))
    make_project()


def outputs():
    return sorted(
        path.name for path in Path().iterdir() if path.suffix != ".g" and path.name not in ("art", ".state")
    )


def render(*words):
    result = run("film.g", *words)
    assert result.exit_code == 0, result.stderr
    return result


UNNAMED = [
    ("film.mp4", ["film.g"]),
    ("film.srt", ["film.g", "-o", "film.mp4"]),
    ("film.png", ["film.g", "--at", "0"]),
    ("package.json", ["film.g", "--atlas", "-o", "package.png", "--transparent", *SILENT]),
    ("film.lst", ["counted.g"]),
    ("film0002.ppm", ["counted.g"]),
    ("film-sheet.png", ["sheet", "film.g"]),
]


@pytest.mark.parametrize(("name", "words"), UNNAMED)
def test_a_file_that_nobody_named_is_replaced_only_while_it_is_as_gaffe_wrote_it(name, words):
    Path(name).write_text("mine")
    refused = run(*words)
    assert (refused.exit_code, outputs(), Path(name).read_text()) == (1, [name], "mine")
    assert f"this would replace `{name}`, which gaffe has no record of writing" in refused.stderr

    Path(name).unlink()
    first, again = run(*words), run(*words)
    assert (again.exit_code, again.stdout, again.stderr) == (0, first.stdout, "")

    before, edited = os.stat(name), Path(name).read_bytes()[:-1] + b"!"  # noqa: PTH116
    Path(name).write_bytes(edited)
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "has changed since gaffe wrote it" in run(*words).stderr
    assert Path(name).read_bytes() == edited


def test_one_refusal_names_all_that_is_in_the_way():
    for name in ("film0001.ppm", "film0003.ppm", "film.lst"):
        Path(name).write_text("mine")
    assert "also in the way: `film0003.ppm` and `film.lst`" in run("counted.g").stderr


def test_a_named_file_is_replaced_and_every_written_file_is_printed():
    Path("a.png").write_text("mine")
    assert render("--atlas", "-o", "a.png").stdout == "a.png\na.json\na.srt\n"
    assert render("-o", "f%d.png", "--length", "3f", *SILENT).stdout == "f1.png ... f3.png\n"
    assert run("counted.g").stdout == "film0001.ppm ... film0003.ppm\nfilm.lst\n"


def test_a_cell_cannot_name_one_of_the_users_files():
    Path("t.csv").write_text("name\nmine\nother\n")
    Path("mine.png").write_text("mine")
    assert run("film.g", "--each", "t.csv", "--at", "0", "-o", "{name}.png").stdout == "other.png\n"
    assert Path("mine.png").read_text() == "mine"


def test_a_prefix_from_a_cell_is_cleaned():
    Path("t.csv").write_text("name\nAC/DC\n.hidden\n-rf\nnul\n100%d\n")
    written = render("--each", "t.csv", "--at", "0").stdout.split()
    assert written == ["AC_DC.png", "_hidden.png", "_rf.png", "_nul.png", "100_d.png"]


def test_a_planted_link_leads_no_captions_elsewhere(tmp_path):
    Path("film.srt").symlink_to("art/new.sh")
    assert run("film.g").exit_code == 1
    assert not Path("art/new.sh").exists()


def test_the_record_outlives_the_cache_a_move_and_its_own_damage(own_cache, tmp_path):
    render()
    run("cache", "--clear")
    with chdir(shutil.copytree(tmp_path, tmp_path / "moved", ignore=shutil.ignore_patterns(".state"))):
        render("--no-cache", "--set", "words=Bye")
    Path(".state/gaffe/written.sqlite").write_bytes(b"damaged" * 999)
    for words in ("One", "Two"):
        render("-o", "other.mp4", "--set", f"words={words}")


def test_with_nowhere_to_keep_a_record_the_same_named_film_renders_again(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", os.devnull)
    assert render("-o", "a.mp4").stdout == render("-o", "a.mp4").stdout == "a.mp4\na.srt\n"


@pytest.mark.parametrize("is_edited", [False, True])
def test_old_captions_go_unless_the_user_has_edited_them(is_edited):
    render()
    if is_edited:
        Path("film.srt").write_text("mine")
    assert ("removed" in render(*SILENT).stderr) != is_edited
    assert outputs() == ["film.mp4", "film.srt"][: 1 + is_edited]


def test_the_tail_of_a_longer_sequence_goes_but_not_what_the_user_made_or_retouched():
    render("-o", "f%d.png", "--set", "frames=6", *SILENT)
    for name in ("f5.png", "f9.png"):
        Path(name).write_text("mine")
    said = render("-o", "f%d.png", "--set", "frames=2", *SILENT).stderr
    assert outputs() == ["f1.png", "f2.png", "f5.png", "f9.png"]
    assert "2 older frames are left beside the new ones: `f5.png` and `f9.png`" in said


def test_a_stretch_of_a_sequence_leaves_the_rest_of_the_film():
    render("-o", "f%d.png", "--set", "frames=6", *SILENT)
    render("-o", "f%d.png", "--from", "1f", "--to", "2f", *SILENT)
    assert outputs() == ["f1.png", "f2.png", "f3.png", "f4.png"]


@pytest.mark.parametrize("ending", ["gif", "webm"])
def test_an_excerpt_leaves_a_movies_captions(ending):
    render()
    whole = Path("film.srt").read_text()
    for _ in range(2):
        assert (
            render("-o", f"film.{ending}", "--from", "5f", "--to", "7f").stdout.split()[1]
            == f"film.{ending}.srt"
        )
    assert Path("film.srt").read_text() == whole != Path(f"film.{ending}.srt").read_text()
    render("-o", f"film.{ending}", "--to", "2f")
    assert outputs() == sorted([f"film.{ending}", "film.mp4", "film.srt"])


def test_a_movie_takes_the_captions_name_from_an_excerpt():
    render("-o", "film.gif", "--from", "5f", "--to", "7f")
    assert render().stdout == "film.mp4\nfilm.srt\n"


@pytest.mark.parametrize("words", [["--at", "0", "-o", "art/mouthZ.png"], ["-o", "art/MOUTH%d.png"]])
def test_an_output_never_becomes_a_cel(words):
    assert "would become one of the cels of the script's own `mouth*.png`" in run("film.g", *words).stderr
    assert len(list(Path("art").glob("*.png"))) == 6


def test_a_file_that_is_saved_during_the_render_is_kept(monkeypatch):
    monkeypatch.setattr(
        "gaffe._cli.terminal.TerminalListener.progress", lambda *_: Path("film.srt").write_text("mine")
    )
    assert "gaffe-earlier`" in render().stderr
    assert Path("gaffe-earlier/film.srt").read_text() == "mine"
    assert "Hello" in Path("film.srt").read_text()


def test_a_finished_film_is_kept_when_a_player_on_windows_holds_the_old_one(monkeypatch):
    render()
    old, replace = Path("film.mp4").read_bytes(), Path.replace

    def as_on_windows(source, target):
        if Path("film.mp4").absolute() in (source, target):
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        result = run("film.g", "--set", "frames=9")
    assert (result.exit_code, Path("film.mp4").read_bytes()) == (1, old)
    assert "gaffe-finished`; a player may have the old one open" in result.stderr
    render("--set", "frames=9")
    for name in ("film.mp4", "film.srt"):
        assert Path("gaffe-finished", name).read_bytes() == Path(name).read_bytes()


def test_a_closed_terminal_stops_a_render_cleanly():
    words = [*COMMAND, "film.g", "--length", "3600s", "-o", "long.gif", *SILENT]
    with subprocess.Popen(words, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process:
        try:
            wait_until(lambda: list(Path().glob(".gaffe-*/new/*")))
        finally:
            process.send_signal(signal.SIGHUP)
    assert (process.returncode, outputs()) == (130, [])


# None of the files that `-o` names here is among those that the user saves.
CALLS = [
    *(words for _, words in UNNAMED if "film.mp4" not in words),
    ["film.g", "-o", "film.gif", "--from", "5f", "--to", "7f"],
    ["film.g", "-o", "film.webp", *SILENT],
    ["film.g", "-o", "package.png", "--at", "0"],
    ["film.g", "-o", "f%d.ppm", "--set", "frames=6", *SILENT],
    ["film.g", "-o", "f%d.ppm", "--set", "frames=2", *SILENT],
    ["film.g", *SILENT],
]
SAVES = st.sampled_from([*(name for name, _ in UNNAMED), "film.gif.srt", "f7.ppm"])
# A mishap comes at the nth move of a file.
MISHAPS = st.none() | st.tuples(
    st.sampled_from(["Ctrl-C", "one error", "dead disk", "kill"]), st.integers(0, 4)
)


@settings(max_examples=20)
@given(st.lists(SAVES | st.tuples(st.sampled_from(CALLS), MISHAPS), min_size=3, max_size=8))
def test_the_users_bytes_outlive_any_renders_sheets_and_interruptions(steps):
    with TemporaryDirectory() as folder, chdir(folder):
        make_project()
        mine = {path: path.read_bytes() for path in Path().rglob("*.*")}
        for number, step in enumerate([*steps, (["film.g", "--at", "0", "-o", "last.png"], None)]):
            if isinstance(step, str):
                mine[Path(step)] = b"mine %d" % number
                Path(step).write_bytes(mine[Path(step)])
            else:
                run_with_mishap(*step)
            assert {path: path.read_bytes() for path in mine} == mine
        assert not list(Path().glob(".gaffe-*"))


def run_with_mishap(words, mishap):
    kind, turn = mishap or (None, 0)
    replace, turns = Path.replace, iter(range(1000))

    def unreliable(source, target):
        now = next(turns)
        if kind == "Ctrl-C" and now == turn:
            signal.raise_signal(signal.SIGINT)
        if (kind == "one error" and now == turn) or (kind in ("dead disk", "kill") and now >= turn):
            raise OSError(errno.EIO, "Input/output error")
        return replace(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", unreliable)
        if kind == "kill":  # Nothing is tidied up, but the lock is released.
            patch.setattr(Path, "rename", unreliable)
            patch.setattr(shutil, "rmtree", lambda *_, **__: None)
        run(*words)
