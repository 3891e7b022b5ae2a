"""`gaffe play` in this process, on SDL's dummy screen."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image
from support import BLACK, RED, box_of, pixel, script

from gaffe._cli.main import cli

pygame = pytest.importorskip("pygame")

GAME = script(
    "",
    """param size = 10; circle ball(size, at: (100, 100), fill: "red");
       on press { set(ball, at: pointer.at); } on key("p") { set(ball, y: ball.y + 20); }""",
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    Path("a.g").write_text(GAME)


@pytest.fixture
def play(monkeypatch):
    """Runs the command. `user` is a generator of each frame's events; the window is closed when it ends."""

    def play(*arguments, user=()):
        frames = iter(user)
        monkeypatch.setattr(pygame.event, "get", lambda: next(frames, [pygame.Event(pygame.QUIT)]))
        return CliRunner().invoke(cli, ["play", "a.g", *arguments], catch_exceptions=False)

    return play


def press(x, y, button=1):
    return pygame.Event(pygame.MOUSEBUTTONDOWN, pos=(x, y), button=button)


def tap(key, mod=0, repeats=1):
    return [pygame.Event(kind, key=key, mod=mod) for kind in [pygame.KEYDOWN] * repeats + [pygame.KEYUP]]


def screen():
    surface = pygame.display.get_surface()
    rgb = np.frombuffer(pygame.image.tobytes(surface, "RGB"), np.uint8).reshape(
        surface.height, surface.width, 3
    )
    return np.dstack([rgb, np.full(rgb.shape[:2], 255, np.uint8)])


def take():
    return [json.loads(line) for line in Path("take.jsonl").read_text().splitlines()]


def test_a_resized_window_is_letterboxed_sharp_and_maps_the_pointer(play):
    seen = []

    def user():
        pygame.display.set_mode((1000, 600))
        yield from ([press(200 + 3 * 50, 3 * 150)], [], [])
        seen.append(screen())

    assert play(user=user()).exit_code == 0
    assert box_of(seen[0], RED, 128) == (320, 420, 380, 480)
    assert pixel(seen[0], 199, 0) == pixel(seen[0], 800, 599) == BLACK != pixel(seen[0], 200, 0)
    edge = seen[0][450, 310:330, 1]
    assert ((edge > 8) & (edge < 247)).sum() <= 1


def test_the_take_renders_as_it_says_and_gives_the_same_picture(play):
    seen = []

    def user():
        yield from ([press(40, 60)], tap(pygame.K_p), [], [])
        seen.append(screen())

    result = play("--record", "take.jsonl", "--set", "size=15", user=user())
    command = shlex.split(result.stderr.partition("render it with: gaffe ")[2])
    assert CliRunner().invoke(cli, [*command, "--at", command[-1], "-o", "end.png"]).exit_code == 0
    assert box_of(seen[0], RED, 128) == (25, 65, 55, 95)
    assert (np.array(Image.open("end.png").convert("RGBA")) == seen[0]).all()


def test_the_script_hears_neither_chords_nor_repeats_nor_other_buttons(play):
    moves = [pygame.Event(pygame.MOUSEMOTION, pos=(x, 0), buttons=(1, 0, 0)) for x in (1, 2, 3)]
    titles = []

    def user():
        yield [press(1, 1), *tap(pygame.K_r, pygame.KMOD_LCTRL), *tap(pygame.K_p, pygame.KMOD_LCTRL, 2)]
        yield [
            *tap(pygame.K_n, pygame.KMOD_RCTRL, 12),
            *tap(pygame.K_RETURN, repeats=3),
            press(1, 1, 3),
            *moves,
        ]
        titles.append(pygame.display.get_caption()[0])
        yield tap(pygame.K_q, pygame.KMOD_LCTRL)
        titles.append("not quit")

    assert "Ctrl+P pauses" in play("--record", "take.jsonl", user=user()).stderr
    assert titles == ["a.g, paused at 0.50s - gaffe"]
    assert take() == [
        {"t": 0.5, "event": "key", "key": "enter"},
        {"t": 0.5, "event": "key_up", "key": "enter"},
        {"t": 0.5, "event": "drag", "x": 3, "y": 0},
    ]


def test_ctrl_c_writes_the_take(play):
    def user():
        yield [press(7, 8)]
        raise KeyboardInterrupt

    assert play("--record", "take.jsonl", user=user()).exit_code == 130
    assert [line["x"] for line in take()] == [7]


def test_a_fault_leaves_the_last_picture_up(play):
    Path("a.g").write_text(GAME.replace("at: pointer.at", "x: 1 / pointer.x"))
    seen = []

    def user():
        yield from ([press(0, 0)], [], [])
        seen.append(screen())

    result = play(user=user())
    assert result.exit_code == 1 and "a.g:" in result.stderr
    assert box_of(seen[0], RED, 128) == (90, 90, 110, 110)


@pytest.mark.parametrize("target", ["a.g", "in.jsonl", ".", "a.g/take.jsonl"])
def test_a_take_that_cannot_be_written_is_refused_at_once(play, target):
    Path("in.jsonl").write_text('{"t": 1, "event": "release"}')
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = play("--input", "in.jsonl", "--record", target)
    assert result.exit_code == 1 and "Ctrl" not in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_without_pygame_it_says_what_to_install(play, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    result = play()
    assert result.exit_code == 1 and 'pip install ".[play]"' in result.stderr
