import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from support import COMMAND, STOCK, flat, run, save, script

import gaffe

COUNTED = (
    'scenery = "s.ppm"; {}\nanime jager("fires", 8, 6) {{\n  pipe(4) {{ pan(0, 0, 8, 6, 4, 0, 8, 6); }}\n}}\n'
)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("s.ppm", np.arange(6 * 16 * 3).reshape(6, 16, 3) % 251)
    Path("old.g").write_text(COUNTED.format(""))
    Path("new.g").write_text(
        script(
            "move(ball, dx, 0, over: 2s);",
            'param dx = 48; circle ball(10, at: (20, 20), fill: "red");',
            (100, 40),
        )
    )


def written():
    return sorted(path.name for path in Path().iterdir() if path.suffix != ".g" and path.name != "s.ppm")


def test_a_counted_script_writes_ppm_frames_and_the_shot_file():
    assert run("old.g").exit_code == 0
    assert written() == ["fires.lst", *(f"fires000{n}.ppm" for n in (1, 2, 3, 4))]
    assert (
        Path("fires0002.ppm").read_bytes()
        == b"P6\n8 6\n255\n" + np.asarray(Image.open("s.ppm"))[:, 2:10].tobytes()
    )
    assert Path("fires.lst").read_text().splitlines()[:8] == [
        *("# gaffe shot 1", "# script old.g", "# scenery s.ppm", "# regions none", "# size 8 6", "# rate 24"),
        "1\tfires0001.ppm\t1\t1\t0\t8\t6\tpan 1/4",
        "2\tfires0002.ppm\t2\t2\t0\t8\t6\tpan 1/2",
    ]


@pytest.mark.parametrize("words", [(), ("-",), ("render",)])
def test_standard_input_and_a_shot_that_keeps_its_numbers(words):
    assert run(*words, stdin=COUNTED.format("shot.from = 2; shot.to = 3;")).exit_code == 0
    assert written() == ["fires.lst", "fires0002.ppm", "fires0003.ppm"]
    assert (np.asarray(Image.open("fires0003.ppm")) == gaffe.load("old.g").frame(3)[..., :3]).all()


def test_numbers_take_as_many_digits_as_the_last_frame_needs():
    run(stdin=COUNTED.format("shot.from = 9999;").replace("pipe(4)", "pipe(10000)"))
    assert written() == ["fires.lst", "fires09999.ppm", "fires10000.ppm"]


def test_the_shot_file_lists_warnings_and_a_shorter_render_removes_its_own_tail():
    run("old.g")
    result = run(stdin=COUNTED.format("").replace("pipe(4)", "nop(); pipe(3)"))
    assert "fires0004.ppm" in result.stderr and not Path("fires0004.ppm").exists()
    assert "# <stdin>:3:3: warning: a `nop`" in Path("fires.lst").read_text()


@pytest.mark.parametrize(
    ("words", "name", "frames", "rate", "size"),
    [
        (["new.g"], "test.mp4", 48, 24, (100, 40)),
        (["new.g", "--fps", "29.97", "--scale", "2"], "test.mp4", 60, 30000 / 1001, (200, 80)),
        (
            ["new.g", "--from", "12f", "--to", "1.5s", "-o", "Työpöytä 2/a:5%.mp4"],
            "Työpöytä 2/a:5%.mp4",
            24,
            24,
            (100, 40),
        ),
        (["new.g", "--length", "3s", "--from", "1s", "--to", "end"], "test.mp4", 48, 24, (100, 40)),
        (["old.g", "--fps", "2", "-o", "a.mp4"], "a.mp4", 4, 2, (8, 6)),
    ],
)
def test_films(words, name, frames, rate, size):
    assert run(*words).stdout == name + "\n"
    with Path(name).open("rb") as file, av.open(file) as movie:
        video = movie.streams.video[0]
        assert (
            sum(1 for _ in movie.decode(video)),
            float(video.average_rate),
            (video.codec_context.width, video.codec_context.height),
        ) == (frames, rate, size)


@pytest.mark.parametrize(("at", "x"), [("0f", 20), ("1s", 32), ("500ms", 26), ("end", 43.5)])
def test_stills(at, x):
    run("new.g", "--at", at, "-o", "a.png", "--set", "dx=24", "--transparent")
    alpha = np.asarray(Image.open("a.png"))[..., 3]
    assert np.average(np.arange(100) + 0.5, weights=alpha.sum(axis=0)) == pytest.approx(x, abs=0.02)


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["nwe.g"], 1, "nwe.g:1:1: error: cannot find `nwe.g`\n  hint: did you mean `new.g`?"),
        (["."], 1, "cannot read"),
        (["chek", "new.g"], 2, "did you mean `check`"),
        (["new.g", "-o", "a.avi"], 2, "`.mp4`"),
        (["new.g", "-o", "a.png"], 2, "--at"),
        (["new.g", "--transparent"], 2, "`.png`"),
        (["new.g", "--at", "3"], 2, "1.5s"),
        (["new.g", "--at", "3s"], 2, "past the end"),
        (["new.g", "--from", "1s", "--to", "1s"], 2, "no frame"),
        (["new.g", "--scale", "200"], 2, "16,384"),
        (["new.g", "--scale", "nan"], 2, "above 0"),
        (["new.g", "--jobs", "0"], 2, "jobs"),
        (["new.g", "--set", "dx"], 2, "NAME=VALUE"),
        (["old.g", "--at", "0s", "-o", "s.ppm"], 1, "s.ppm"),
        (["probe", "new.g", "--at", "0s", "ball.size"], 1, "no property `size`"),
    ],
)
def test_what_goes_wrong_is_said_and_nothing_is_written(words, status, said):
    result = run(*words)
    assert (result.exit_code, said in result.stderr, result.stdout, written()) == (status, True, "", [])


@pytest.mark.parametrize(
    "change",
    [
        ("fires", "../fires"),
        ("8, 6) {", "16385, 6) {"),
        ("s.ppm", "cut.g"),
        ('"s.ppm";', '"s.ppm"; shot.from = 5;'),
    ],
)
def test_a_faulty_script_writes_nothing(change):
    Path("cut.g").write_bytes(Path("s.ppm").read_bytes()[:-9])
    result = run(stdin=COUNTED.format("").replace(*change))
    assert (result.exit_code, result.stderr[:8], written()) == (1, "<stdin>:", [])


def test_check_gives_json():
    assert (run("check", "old.g").exit_code, run("check", "old.g", "--json").stdout) == (0, "[]\n")
    result = run("check", "--json", stdin=COUNTED.format("").replace("pan", "pam"))
    message = "there is no operation or compound `pam`"
    expected = {
        "severity": "error",
        "file": "<stdin>",
        "line": 3,
        "column": 13,
        "message": message,
        "hints": ["did you mean `pan`?"],
    }
    assert (result.exit_code, json.loads(result.stdout)) == (1, [expected])


def test_queue_and_probe():
    assert run("queue", "old.g").stdout.splitlines()[1] == "2\tpan\t1/2\t3:13"
    assert run("queue", "new.g").stdout == "0\t2\tmove\t3:1\n"
    lines = run("probe", "new.g", "--at", "0.5s,end", "ball.at", "-ball.x").stdout.splitlines()
    assert [json.loads(line) for line in lines] == [
        {"ball.at": [32, 20], "-ball.x": -32},
        {"ball.at": [67, 20], "-ball.x": -67},
    ]


def test_a_new_project_renders_and_is_never_made_over_another():
    assert run("new", "my film").stdout.strip() == str(Path("my film/my film.g"))
    assert (
        run("sheet", "my film/my film.g", "--frames", "4", "--scale", "0.2").stdout == "my film-sheet.png\n"
    )
    assert len(np.unique(np.asarray(Image.open("my film-sheet.png")))) > 100
    assert run("new", "my film").exit_code == 1


def test_check_loads_no_kernel_and_no_codec():
    report = "import atexit, sys; atexit.register(lambda: print({'numba', 'av', 'scipy'} & set(sys.modules)))"
    code = f"{report}; from gaffe._cli.main import cli; cli(['check', 'new.g'])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_ctrl_c_and_a_full_disk_keep_the_earlier_output():
    Path("test.mp4").write_bytes(b"earlier")
    long = [*COMMAND, "new.g", "--length", "14000s", "-o", "test.mp4"]
    with subprocess.Popen(
        long, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while written() == ["test.mp4"] and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    full = subprocess.run(
        long,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert full.returncode == 1 and "Traceback" not in full.stderr
    assert (written(), Path("test.mp4").read_bytes()) == (["test.mp4"], b"earlier")


def test_a_terminal_shows_a_progress_bar():
    ours, theirs = os.openpty()
    with subprocess.Popen([*COMMAND, "new.g"], stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        while b"48/48" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert b"frames" in shown


def test_the_python_front():
    save("s.ppm", flat(16, 6, (1, 2, 3)))
    film = gaffe.load("old.g")
    assert (film.size, film.fps, film.duration, len(film)) == ((8, 6), 24, 4 / 24, 4)
    assert film.frame(1).dtype == np.uint8 and (film.at(0.1) == (1, 2, 3, 255)).all()
    assert film._repr_html_().startswith("<video") and "base64,AAAA" in film._repr_html_()
    film.render(Path("out/%d.jpg"), start=2 / 24)
    assert sorted(path.name for path in Path("out").iterdir()) == ["3.jpg", "4.jpg"]
    for call, argument, raised in (
        (film.frame, 0, IndexError),
        (film.frame, 5, IndexError),
        (film.at, -1, ValueError),
        (film.render, "s.ppm/a.mp4", OSError),
    ):
        with pytest.raises(raised):
            call(argument)


@pytest.mark.parametrize(
    ("module", "extra", "words"),
    [
        ("distributed", "cluster", ["new.g", "--cluster", "local"]),
        ("pocketsphinx", "lips", ["lips", "hello.opus"]),
        ("pocketsphinx", "lips", ["lips", "hello.opus", "--words", "hello"]),
    ],
)
def test_a_missing_extra_gets_the_install_line_of_the_docs(monkeypatch, module, extra, words):
    shutil.copy(STOCK / "hello.opus", ".")
    monkeypatch.setitem(sys.modules, module, None)
    assert f'in gaffe\'s folder, run: pip install ".[{extra}]"' in run(*words).stderr


def test_a_sheet_of_a_film_with_no_length_goes_on_past_a_second(tmp_path):
    (path := tmp_path / "a.g").write_text('circle c(9, at: (time / 1s * 20, 20)); anime("a", 200, 40) {}')
    for times in ("2s,3s", "2s,8s"):
        assert run("sheet", path, "--at", times, "--onion", "-o", tmp_path / f"{times}.png").exit_code == 0
    assert (tmp_path / "2s,3s.png").read_bytes() != (tmp_path / "2s,8s.png").read_bytes()


@pytest.fixture
def drifting():
    Path("a.g").write_text('circle c(9, at: (time / 1s * 20, 20)); anime("a", 200, 40) {}')


def test_a_sheet_of_a_film_with_no_length_runs_up_to_its_to(drifting):
    assert "no length" not in run("sheet", "a.g", "--to", "6s", "-o", "to.png").stderr
    run("sheet", "a.g", "--length", "6s", "-o", "length.png")
    assert Path("to.png").read_bytes() == Path("length.png").read_bytes()
    assert "no length" in run("sheet", "a.g", "--from", "2s", "-o", "from.png").stderr
    run("sheet", "a.g", "--at", "2s", "-o", "at.png")
    assert Path("from.png").read_bytes() == Path("at.png").read_bytes()


def test_a_repeated_at_adds_its_times(drifting):
    printed = run("probe", "a.g", "--at", "1s", "--at", "2s,3s", "c.x").stdout
    assert [json.loads(line)["c.x"] for line in printed.splitlines()] == [20, 40, 60]
    run("sheet", "a.g", "--at", "1s", "--at", "2s", "-o", "repeated.png")
    run("sheet", "a.g", "--at", "1s,2s", "-o", "listed.png")
    assert Path("repeated.png").read_bytes() == Path("listed.png").read_bytes()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("render --at 1s --at 2s -o a.png", "takes one time"),
        ("render --length 3s --from 1s --from 2s", "takes one time"),
        ("sheet --at 1s --to 2s", "names every frame"),
        ("sheet --at 1s --frames 3", "names every frame"),
    ],
)
def test_a_time_that_would_be_passed_over_is_refused(drifting, words, cause):
    done = run(*words.split(), "a.g")
    assert done.exit_code == 2 and cause in done.stderr
