"""What goes into each kind of movie file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

# x264's bytes depend on its threads, so every machine uses as many. Each holds frames, which each segment
# must allocate anew; with only one, a film of one segment would leave a core idle.
_X264_THREADS = 2
# Segments get equal headers, and equal bytes on any processor.
_X264_JOINABLE = "stitchable=1:cpu-independent=1"
_MOST_THREADS = 16
# VP9's scale runs to 63, and looks like x264's at about this many steps higher.
_VP9_CRF_STEP = 8
# What ffmpeg's `-qscale 2` sets. A fixed quantiser spares ProRes its slow search for one in each slice.
_PRORES_QUALITY = 2 * 118


@dataclass(frozen=True)
class Encoding:
    """FFmpeg's names and options."""

    container: str
    video: str
    pixel_format: str
    video_options: dict[str, str]
    thread_type: Literal["FRAME", "SLICE"]
    threads: int
    audio: str
    audio_options: dict[str, str]


def encoding_for(ending: str, *, alpha: bool, crf: int, preset: str, cores: int) -> Encoding:
    if ending == ".mp4":
        # PyAV's default, slices, makes the caller wait for each frame; whole frames encode while we draw.
        options = {"crf": str(crf), "preset": preset, "x264-params": _X264_JOINABLE}
        return Encoding("mp4", "libx264", "yuv420p", options, "FRAME", _X264_THREADS, "aac", {"b": "192k"})
    threads, yuv = min(cores, _MOST_THREADS), "yuva" if alpha else "yuv"
    if ending == ".webm":
        options = {"crf": str(crf + _VP9_CRF_STEP), "b": "0", "cpu-used": "5", "row-mt": "1"}
        return Encoding(
            "webm", "libvpx-vp9", f"{yuv}420p", options, "SLICE", threads, "libopus", {"b": "128k"}
        )
    options = {
        "profile": "4444",
        "vendor": "apl0",
        "flags": "+qscale",
        "global_quality": str(_PRORES_QUALITY),
    }
    return Encoding("mov", "prores_ks", f"{yuv}444p10le", options, "SLICE", threads, "pcm_s24le", {})
