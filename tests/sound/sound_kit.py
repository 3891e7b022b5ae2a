"""Makes sound files, and listens to scripts."""

from fractions import Fraction

import av
import numpy as np

from gaffe._driver.soundtrack import soundtrack

RATE = 48_000


def write(path, samples, rate=RATE, codec="pcm_f32le", layout=None, options=None):
    samples = np.asarray(samples, np.float32).reshape(len(samples), -1)
    layout = layout or ("mono", "stereo")[samples.shape[1] - 1]
    with av.open(str(path), "w", container_options=options or {}) as container:
        stream = container.add_stream(codec, rate=rate, layout=layout, options={"strict": "-2"})
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="flt", layout=layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    return path


def tone(seconds, pitch=440, level=0.5, rate=RATE):
    return level * np.sin(2 * np.pi * pitch * np.arange(round(seconds * rate)) / rate)


def noise(seconds, level=0.4):
    return np.random.default_rng(7).uniform(-level, level, (round(seconds * RATE), 2)).astype(np.float32)


def track(made, start=0, end=None, length=None):
    end = made._production.reel.duration if end is None else end
    return soundtrack(made._production, Fraction(str(start)), Fraction(str(end)), length)


def heard(made, *stretch, **more):
    return np.concatenate(list(track(made, *stretch, **more).samples))


def at(seconds):
    return round(seconds * RATE)
