"""A line as `gaffe voices keep` first wrote it. Never edit the sample.

The expected values are read from its two files, by docs/reference/formats.md.
"""

import hashlib
import sys
import wave
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly
from sound.sound_kit import heard
from support import near, probe

import gaffe

SAMPLES = Path(__file__).with_name("2")


def test_a_kept_line_plays_with_no_extra_and_no_model(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)
    monkeypatch.setenv("GAFFE_VOICES", str(tmp_path))
    made = gaffe.load(SAMPLES / "late.g")
    digits = hashlib.sha256(b"en_US-john-medium\n1.000\n0.000\nYou are late again.").hexdigest()[:10]
    with wave.open(str(SAMPLES / f"voices/you-are-late-again-en-us-john-medium-{digits}.wav")) as file:
        kept = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
    assert made.duration == near(len(kept) / 22050)
    assert probe(made, "heard", 1) == near(0.614)
    assert "".join("ABCDEFGHX"[cel] for cel in probe(made, "mouth.cel", 0.1, 0.3, 0.5, 0.65, 1.6)) == "XFDHX"
    assert np.corrcoef(heard(made)[:90_000, 0], resample_poly(kept, 320, 147)[:90_000])[0, 1] > 0.99
