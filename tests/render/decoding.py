"""Reads outputs back, with decoders that gaffe does not write them with."""

import av
import numpy as np
from PIL import Image, ImageSequence


def movie_frames(path):
    """RGBA. Only libvpx decodes the alpha of a WebM."""
    with av.open(path) as movie:
        stream = movie.streams.video[0]
        decoder = av.CodecContext.create("libvpx-vp9", "r") if path.suffix == ".webm" else stream
        frames = [frame for packet in movie.demux(stream) for frame in decoder.decode(packet)]
        return [frame.to_ndarray(format="rgba", src_colorspace="ITU709") for frame in frames]


def loop_frames(path):
    """RGBA frames, and their delays in milliseconds."""
    with Image.open(path) as loop:
        assert loop.info["loop"] == 0
        frames = [
            (np.array(each.convert("RGBA")), each.info["duration"]) for each in ImageSequence.Iterator(loop)
        ]
    return [pixels for pixels, _ in frames], [delay for _, delay in frames]


def samples_of(path):
    """n × 2, from the time 0."""
    resampler = av.AudioResampler("flt", "stereo", 48_000)
    with av.open(path) as movie:
        frames = [piece for frame in movie.decode(audio=0) for piece in resampler.resample(frame)]
    assert frames[0].time == 0
    return np.concatenate([frame.to_ndarray().reshape(-1, 2) for frame in frames])


def onset(samples):
    return int(np.argmax(np.abs(samples) > np.abs(samples).max() / 2))
