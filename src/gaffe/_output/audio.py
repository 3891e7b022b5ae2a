"""The sound track of a movie file."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
from av.container import OutputContainer

from gaffe._base.samples import Samples
from gaffe._display.sounds import RATE
from gaffe._output.interrupts import uninterrupted

_LONGEST_PIECE, _PIECES_AHEAD = RATE // 2, 120
_Packets = list["av.Packet[av.AudioStream]"]


class AudioTrack:
    """Encodes blocks of n × 2 samples ahead of the picture, on a thread of its own, until it is closed.

    Its times count samples from 0. The container is told of the encoder's priming, and players skip that.
    """

    def __init__(
        self, container: OutputContainer, codec: str, options: dict[str, str], blocks: Iterable[Samples]
    ) -> None:
        stream = container.add_stream(codec, RATE, options, layout="stereo")
        assert isinstance(stream, av.AudioStream)
        self._stream, self._encoder = stream, ThreadPoolExecutor(1, "gaffe")
        self._pieces = (
            block[start : start + _LONGEST_PIECE]
            for block in blocks
            for start in range(0, len(block), _LONGEST_PIECE)
        )
        self._taken = 0
        # The pieces under way, each with its first sample's number.
        self._ahead: deque[tuple[int, Future[_Packets]]] = deque()

    def until(self, time: Fraction | float) -> Iterator[av.Packet[av.AudioStream]]:
        """The packets that lie beside the picture up to this time."""
        end = float(time * RATE)
        while True:
            while len(self._ahead) < _PIECES_AHEAD and (piece := next(self._pieces, None)) is not None:
                with uninterrupted():
                    self._ahead.append((self._taken, self._encoder.submit(self._encode, piece, self._taken)))
                self._taken += len(piece)
            if not self._ahead or self._ahead[0][0] >= end:
                return
            yield from self._ahead.popleft()[1].result()

    def rest(self) -> Iterator[av.Packet[av.AudioStream]]:
        yield from self.until(math.inf)
        yield from self._stream.encode(None)

    def close(self) -> None:
        with uninterrupted():
            self._encoder.shutdown(cancel_futures=True)

    def _encode(self, piece: Samples, first: int) -> _Packets:
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(piece).reshape(1, -1), "flt", "stereo")
        frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), first
        return self._stream.encode(frame)
