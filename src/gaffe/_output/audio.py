"""The sound track of a movie file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

from gaffe._base.samples import Samples
from gaffe._display.sounds import RATE

_LONGEST_PIECE = RATE // 10


class AudioTrack:
    """Encodes blocks of n × 2 samples as the picture advances, so that the two lie side by side in the file.

    Its times count samples from 0. The container is told of the encoder's priming, and players skip that.
    """

    def __init__(
        self, container: OutputContainer, codec: str, options: dict[str, str], blocks: Iterable[Samples]
    ) -> None:
        stream = container.add_stream(codec, RATE, options, layout="stereo")
        assert isinstance(stream, av.AudioStream)
        self._stream = stream
        self._pieces = (
            block[start : start + _LONGEST_PIECE]
            for block in blocks
            for start in range(0, len(block), _LONGEST_PIECE)
        )
        self._taken = 0

    def until(self, time: Fraction) -> Iterator[av.Packet[av.AudioStream]]:
        while self._taken < time * RATE and (piece := next(self._pieces, None)) is not None:
            yield from self._encode(piece)

    def rest(self) -> Iterator[av.Packet[av.AudioStream]]:
        for piece in self._pieces:
            yield from self._encode(piece)
        yield from self._stream.encode(None)

    def _encode(self, piece: Samples) -> list[av.Packet[av.AudioStream]]:
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(piece).reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), self._taken
        self._taken += len(piece)
        return self._stream.encode(frame)
