"""Whole renders beside x264 alone and ffmpeg's zoompan; an edit; memory; and a cluster's coordinator."""

from __future__ import annotations

import tempfile
import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

import gaffe
from benchmarks import x264
from benchmarks.films import PAN, SPRITES, render
from benchmarks.processes import Cost
from benchmarks.scenes import FPS, FRAMES, SIZE, write_scenery, write_sprite
from benchmarks.timing import report
from gaffe._base.disk_cache import cache_folder
from gaffe._cluster.client import connected
from gaffe._cluster.segments import SegmentSender
from gaffe._driver.render_plan import plan_render
from gaffe._driver.rendering import Options, target_of
from gaffe._render.job import Listener

# The edit changes half a second, across the boundary of two segments, which is the worst place.
LONG = """param seconds = 60s; param dimmed = 1; scenery = "scenery.png";
for i in 0..20 {
  sprite s("sprite.png", at: (200 + 170 * i, 900 + 300 * sin(time / 1s + i)), angle: time / 1s);
}
anime("long", 1920, 1080) { thread() {
  pan(0, 0, 1920, 1080, 1900, 1000, 1920, 1080, over: seconds);
  pipe() { nop(29.75s); cycle(0.5s) { to(s[10], opacity: dimmed); } }
} }"""


def _gaffe(script: str, folder: Path, *options: str) -> Cost:
    return render(script, folder, *options, cache=folder / "cache")


def _encode(frames, path: Path) -> Cost:
    return x264.encode(frames, SIZE, Fraction(FPS), path)


def _zoompan(folder: Path) -> Cost:
    """FFmpeg's filter in this process, so without its start. It moves by whole pixels."""
    clock, cpu = time.perf_counter(), time.process_time()
    picture = av.VideoFrame.from_ndarray(np.asarray(Image.open(folder / "scenery.png")), "rgb24")
    picture = picture.reformat(format="yuv420p")
    picture.pts, graph = 0, av.filter.Graph()
    graph.link_nodes(
        graph.add_buffer(
            width=picture.width, height=picture.height, format="yuv420p", time_base=Fraction(1, FPS)
        ),
        graph.add("zoompan", f"z=2:x=1900*on/{FRAMES}:y=1000*on/{FRAMES}:d={FRAMES}:s=1920x1080:fps={FPS}"),
        graph.add("buffersink"),
    ).configure()
    graph.push(picture)
    _encode((graph.pull() for _ in range(FRAMES)), folder / "zoompan.mp4")
    return Cost(time.perf_counter() - clock, time.process_time() - cpu)


def _compare(task: str, ours: Cost, name: str, theirs: Cost) -> None:
    ratio = f"{ours.clock / theirs.clock:.2f} of {name}'s {theirs.clock:.2f} s"
    print(f"  {task:<44}{ours.clock:8.2f} s   {ratio}; in CPU time {ours.cpu / theirs.cpu:.2f}")


def _beside_the_encoder(task: str, script: str, folder: Path) -> Cost:
    film = gaffe.loads(f"fps = {FPS};\n{script}", folder)
    ready = x264.ready_frames(film)
    # They take turns, and the means count: a ratio of best times would hang on one lucky run.
    rounds = [(_gaffe(script, folder, "--no-cache"), _encode(ready, folder / "alone.mp4")) for _ in range(5)]
    ours, alone = (Cost(*means) for means in np.mean(rounds, axis=0))
    _compare(task, ours, "the encoder", alone)
    print("    round by round:", *(f"{one.clock / other.clock:.2f}" for one, other in rounds))
    sizes = [(folder / name).stat().st_size for name in ("film.mp4", "alone.mp4")]
    report("  its size, of a one-piece encode's", 100 * sizes[0] / sizes[1], unit="%")
    return ours


def _coordinator(task: str, script: str, folder: Path, here: Cost) -> None:
    """The scheduler runs in this process too, so its time is counted in."""
    options, production = Options(cache=False), gaffe.loads(f"fps = {FPS};\n{script}", folder)._production
    plan = plan_render(production, target_of(folder / "spread.mp4", options), options)
    with connected("local", 2, Listener()) as cluster:
        started = time.process_time()
        plan.write(Listener(), SegmentSender(cluster))
        spent = time.process_time() - started
    fed = here.cpu / spent
    report(f"coordinator, {task}: feeds {fed:.0f} cores", 1000 * spent / FRAMES, unit="ms a frame")


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_scenery(folder)
        write_sprite(folder)
        (folder / "cache").mkdir()
        (folder / "cache/kernels").symlink_to(cache_folder().absolute() / "kernels")
        pan = _beside_the_encoder("pan over 4K", PAN, folder)
        _compare("pan over 4K", pan, "zoompan", _zoompan(folder))
        sprites = _beside_the_encoder("200 bound sprites", SPRITES, folder)
        first = _gaffe(LONG, folder)
        _compare("edit to 0.5 s of 60 s", _gaffe(LONG, folder, "--set", "dimmed=0.3"), "the first", first)
        _compare("no edit", _gaffe(LONG, folder), "the first", first)
        for seconds in (60, 600):
            cost = _gaffe(LONG, folder, "--set", f"seconds={seconds}s", "--scale", "0.1")
            report(f"memory for {seconds} s, at a tenth of the size", cost.megabytes, unit="MB")
        _coordinator("pan", PAN, folder, pan)
        _coordinator("sprites", SPRITES, folder, sprites)
