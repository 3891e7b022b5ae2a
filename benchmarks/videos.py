"""A 1080p video in a film: its time beside decoding alone, and its memory against its length."""

from __future__ import annotations

import tempfile
import time
from pathlib import Path

import av
import numpy as np

from benchmarks.processes import run_gaffe
from benchmarks.timing import report

_FILMS = {
    "a clip of 10 s": ("short", "play(v); nop(10s);"),
    "40 s of a clip of 10 minutes": ("long", "play(v, from: 560s); nop(40s);"),
    "the clip of 10 s, backwards": ("short", "set(v, position: 10s); to(v, position: 0s, over: 10s);"),
}


def _write_clips(folder: Path) -> None:
    """The long one is the short one 60 times over. Each has a keyframe every 5 s."""
    ramp = (np.add.outer(np.arange(1620), np.arange(2880)) // 8 % 200 + 20).astype(np.uint8)
    with av.open(str(folder / "short.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=24, options={"preset": "superfast", "g": "120"})
        stream.width, stream.height = 1920, 1080
        for number in range(240):
            planes = np.ascontiguousarray(ramp[:, 4 * number : 4 * number + 1920])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode(None))
    with av.open(str(folder / "long.mp4"), "w") as container:
        for turn in range(60):
            with av.open(str(folder / "short.mp4")) as short:
                own = short.streams.video[0]
                stream = stream if turn else container.add_stream_from_template(own)
                for packet in short.demux(own):
                    if packet.pts is not None and packet.dts is not None:
                        shift = turn * (own.duration or 0)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        container.mux(packet)


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _write_clips(folder)
        started = time.process_time()
        with av.open(str(folder / "short.mp4")) as container:
            for frame in container.decode(video=0):
                frame.to_ndarray(format="rgba")
        report("PyAV alone, 10 s to RGBA", time.process_time() - started, unit="s")
        for task, (clip, members) in _FILMS.items():
            head = f'video v("{clip}.mp4", size: frame.size, at: frame.center);'
            (folder / "film.g").write_text(f'{head} anime("film", 640, 360) {{ {members} }}')
            cost = run_gaffe(["render", "film.g", "--no-cache", "-o", "film.mp4"], folder)
            report(f"{task}: CPU", cost.cpu, unit="s")
            report(f"{task}: memory", cost.megabytes, unit="MB")
