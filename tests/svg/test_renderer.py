"""resvg runs in processes that may be stopped, and what it has drawn is kept on disk."""

import os
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import psutil
import pytest
from support import COMMAND, RED, errors, pixel, script, wait_until
from svg.svg_kit import drawn, svg

from gaffe._base import limits
from gaffe._base.cel_cache import CelCache
from gaffe._media.svg import drawing, renderer

# Each primitive is harmless, and together they take many minutes.
SLOW = svg('<filter id="f">' + '<feTurbulence baseFrequency=".1" numOctaves="9"/>' * 20_000 + '</filter><rect width="300" height="300" filter="url(#f)"/>', 300, 300)  # fmt: skip
SCRIPT = script("nop(1f);", 'sprite s("a.svg", pivot: (0, 0));')


def red(width):
    return svg(f'<rect width="{width}" height="9" fill="red"/>')


def test_a_drawing_that_takes_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "SVG_SECONDS", 0.5)
    monkeypatch.setattr(renderer, "_PER_MEGABYTE", 0)
    monkeypatch.setattr(renderer, "_PER_MEGAPIXEL", 0)
    Path("a.svg").write_text(SLOW)
    (error,) = errors(SCRIPT)
    assert "a.svg` takes longer to draw than the limit" in error.message
    monkeypatch.setattr(limits, "SVG_SECONDS", 60)
    assert pixel(drawn(red(11)), 4, 4) == RED


@pytest.mark.parametrize("stop", [lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGTERM)])  # fmt: skip
def test_gaffe_can_be_stopped_while_resvg_works(stop):
    Path("a.svg").write_text(SLOW)
    Path("a.g").write_text(SCRIPT)
    words = [*COMMAND, "a.g", "-o", "a.png"]
    with subprocess.Popen(words, start_new_session=True, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: any(each.cpu_times().user > 1 for each in resvgs(process.pid)))
        children = resvgs(process.pid)
        stop(process.pid)
        said = process.communicate()[1]
    assert process.returncode and "a.svg" not in said and "Traceback" not in said
    wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in children))


def resvgs(pid):
    return [
        each
        for each in psutil.Process(pid).children()
        if "renderer_process" in str(each.as_dict(["cmdline"]))
    ]


def test_a_process_that_died_is_replaced():
    drawn(red(12))
    for process in renderer._pool.idle:
        process.popen.kill()
        process.popen.wait()
    assert pixel(drawn(red(13)), 4, 4) == RED


def test_a_forked_child_has_processes_of_its_own():
    drawn(red(14))
    ours = [process.popen for process in renderer._pool.idle]
    with warnings.catch_warnings(action="ignore"):
        child = os.fork()
    if not child:
        os._exit(bool(renderer._pool.idle))
    assert os.waitpid(child, 0)[1] == 0 and ours and all(process.poll() is None for process in ours)


def test_pixels_are_kept_on_disk(own_cache, monkeypatch):
    first = drawn(red(15))
    monkeypatch.setattr(drawing, "rasterize", None)
    for module in ("drawing", "picture"):
        monkeypatch.setattr(f"gaffe._media.svg.{module}.CELS", CelCache())
    assert (drawn(red(15)) == first).all()


def test_the_watchdog_of_windows_ends_the_process():
    program = "import runpy, sys, time; end = runpy.run_path(sys.argv[1])['_end_after']; sys.platform = 'win32'; end(9); end(0); end(0.01); time.sleep(9)"
    words = [sys.executable, "-c", program, Path(renderer.__file__).with_name("renderer_process.py")]
    assert "Timeout" in subprocess.run(words, capture_output=True, text=True).stderr
