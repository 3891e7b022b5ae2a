import signal
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from speed.speed_kit import rolling
from support import COMMAND, flat, run, save, wait_until


def test_watching_follows_the_script_and_its_pictures_through_errors():
    text = 'sprite p("art/p.png", at: (4, 4)); anime("a", 8, 8) {}'
    Path("a.g").write_text(text)
    Path("art").mkdir()
    log = Path(".log")

    def after(rounds):
        wait_until(lambda: log.read_text().count("watching for changes") == rounds)
        return Path("a.png").exists() and Image.open("a.png").getpixel((4, 4))

    with log.open("w") as output:
        process = subprocess.Popen([*COMMAND, "a.g", "-o", "a.png", "--watch"], stderr=output, stdout=output)
    try:
        assert not after(1)
        save("art/p.png", flat(8, 8, (255, 0, 0)))
        assert after(2) == (255, 0, 0)
        save("art/p.png", flat(8, 8, (0, 0, 255)))
        assert after(3) == (0, 0, 255)
        Path("a.g").write_text(text + "}")
        assert after(4) == (0, 0, 255)
        Path("a.g").write_text(text.replace("4, 4", "40, 4"))
        assert after(5) == (255, 255, 255)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 130
    finally:
        process.kill()
        process.wait()
    assert log.read_text().count("error:") == 2


def test_a_profile_gives_the_phases_and_the_dearest_node_first():
    Path("a.g").write_text(
        'circle dot(2, at: (9, 9));\nfor i in 0..40 { circle big(200, at: (i, time / 1s), fill: "#f008"); }\n'
        'anime("a", 320, 240) { nop(0.5s); }'
    )
    result = run("a.g", "--profile")
    lines = result.stderr.splitlines()
    assert result.stdout == "a.mp4\n"
    assert lines[0] == "12 frames, 0 of them from the cache"
    shares = {line[:22].strip(): int(line[-4:-1]) for line in lines[2:10]}
    assert shares["drawing"] > 0
    assert sum(shares.values()) == pytest.approx(100, abs=5)
    assert "a.g:2:" in lines[11] and lines[11].endswith("and 39 more")
    assert "a.g:1:" in lines[12] and lines[12].endswith("dot")
    assert "12 of them" in run("a.g", "--profile").stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--watch"], "standard input"),
        (["a.g", "--watch", "--from", "9s"], "past the end"),
        (["a.g", "--profile", "--each", "t.csv"], "one film"),
        (["a.g", "--cluster", "local", "-o", "a.gif"], "one `.gif` film"),
        (["a.g", "--cluster", " "], "names no scheduler"),
    ],
)
def test_options_that_do_not_fit_are_refused(words, cause):
    Path("a.g").write_text(rolling(1))
    result = run(*words)
    assert result.exit_code == 2
    assert cause in result.stderr
