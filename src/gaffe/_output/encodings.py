"""What goes into each kind of movie file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

# From six threads x264 splits its look-ahead too, which pays even on two cores. Each thread holds frames.
_FEWEST_X264_THREADS, _MOST_THREADS = 6, 16
# VP9's scale runs to 63, and looks like x264's at about this many steps higher.
_VP9_CRF_STEP = 8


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
        threads = min(max(_FEWEST_X264_THREADS, cores * 3 // 2), _MOST_THREADS)
        options = {"crf": str(crf), "preset": preset}
        return Encoding("mp4", "libx264", "yuv420p", options, "FRAME", threads, "aac", {"b": "192k"})
    threads, yuv = min(cores, _MOST_THREADS), "yuva" if alpha else "yuv"
    if ending == ".webm":
        options = {"crf": str(crf + _VP9_CRF_STEP), "b": "0", "cpu-used": "5", "row-mt": "1"}
        return Encoding(
            "webm", "libvpx-vp9", f"{yuv}420p", options, "SLICE", threads, "libopus", {"b": "128k"}
        )
    options = {"profile": "4444", "vendor": "apl0", "qscale": "2"}
    return Encoding("mov", "prores_ks", f"{yuv}444p10le", options, "SLICE", threads, "pcm_s24le", {})
