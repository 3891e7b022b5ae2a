"""The motions of many channels, worked out together as arrays. A crowd has thousands of them in a frame.

`motion_layers.offset_of` says what they mean. This does the same arithmetic, and gives exactly its values.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from gaffe._base.geometry import Floats
from gaffe._model.curves import MotionTrack, Samples
from gaffe._stage.evaluate.layers import Channel
from gaffe._stage.evaluate.motion_layers import COASTING, SETTLING_SECONDS, Motion
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.weights import ALWAYS, Weight

# For fewer channels than this, arrays are slower.
_FEWEST = 60
_MOST_MOTIONS, _MOST_SAMPLES, _LEAST_POOL = 8, 20_000, 1 << 14
# The numbers that describe a motion, as `_describe` gives them. These are of one that does nothing.
_NO_MOTION = (0.0, 0.0, -math.inf, math.inf, 1.0, 0, 1, 0, *ALWAYS)


class MotionBatch:
    """Each channel has a slot, which holds its motions from the bottom up. Their samples lie in one pool."""

    def __init__(self) -> None:
        self.slots: dict[Channel, int] = {}
        self._free: list[int] = []
        self._motions = np.empty((0, _MOST_MOTIONS, len(_NO_MOTION)))
        self._counts = np.empty(0, int)
        self._new_pool(_LEAST_POOL)

    @property
    def is_worth_it(self) -> bool:
        return len(self.slots) >= _FEWEST

    def add_if_vectorizable(self, channel: Channel) -> bool:
        """It is if all its motions are short tracks of numbers, with no `exposure`."""
        motions, needed = channel.motions, 0
        if not 0 < len(motions) <= _MOST_MOTIONS:
            return False
        for motion in motions:
            if type(track := motion.curve) is not MotionTrack or motion.playhead.hold is not None:
                return False
            if (values := track.samples.values).dtype.kind != "f" or len(values) > _MOST_SAMPLES:
                return False
            needed += len(values)
        if not self._free:
            self._grow()
        if self._used + needed > self._pool.shape[1]:
            self._compact(needed)
        self.slots[channel] = self._free.pop()
        self._fill(channel)
        return True

    def discard(self, channel: Channel) -> None:
        if (slot := self.slots.pop(channel, None)) is not None:
            self._free.append(slot)
            self._motions[slot], self._counts[slot] = _NO_MOTION, 0

    def offsets(self, pose: FilmPose) -> Floats:
        """By slot."""
        time, described = pose.time, self._motions[:, : self._counts.max()].T
        origin, rate, first, last, within, start, steps, weight, born, gone = np.ascontiguousarray(described)
        edge = np.clip(time, first, last)
        past = time - edge
        progress = np.clip((edge + past * COASTING / (np.abs(past) + COASTING) - origin) * rate, 0.0, 1.0)
        place = np.where(progress < within, progress / within * steps, steps)
        index = np.minimum(np.floor(place), steps - 1)
        along, before = place - index, (start + index).astype(np.intp)
        settled = np.minimum(np.abs(past) / SETTLING_SECONDS, 1.0)
        left = 1 - settled * settled * (3 - 2 * settled)
        offset, cover = (
            (row.take(before) * (1 - along) + row.take(before + 1) * along) * left for row in self._pool
        )
        share = self._shares(weight.astype(np.intp), pose)
        parts, total = offset * share, np.zeros(len(self._counts))
        for top in range(1, len(parts)):
            crosses = (gone[:top] <= born[top]) | (gone[top] <= born[:top])
            parts[:top] *= 1 - cover[top] * np.where(weight[:top] == weight[top], 1.0, share[top] * ~crosses)
        for part in parts:
            total += part
        return total

    def _shares(self, numbers: Any, pose: FilmPose) -> Floats:
        shares, weights = np.ones(len(self._weights)), list(self._weights)
        for number in np.flatnonzero(np.bincount(numbers.ravel())).tolist():
            if (weight := weights[number]) is not None:
                shares[number] = pose.whole_weight(weight)
        found: Floats = shares[numbers]
        return found

    def _fill(self, channel: Channel) -> None:
        slot, count = self.slots[channel], len(channel.motions)
        self._motions[slot, :count] = [self._describe(motion) for motion in channel.motions]
        self._counts[slot] = count

    def _describe(self, motion: Motion) -> tuple[float, ...]:
        track: Any = motion.curve
        samples, playhead, weight = track.samples, motion.playhead, motion.weight
        if (start := self._starts.get(samples)) is None:
            start = self._starts[samples] = self._used
            self._used += len(samples.values)
            self._pool[0, start : self._used] = samples.values
            if samples.cover is not None:
                self._pool[1, start : self._used] = samples.cover
        number = self._weights.setdefault(weight, len(self._weights))
        timing = playhead.origin, playhead.rate, *motion.full, track.within
        return *timing, start, len(samples.values) - 1, number, *(weight.lifetime if weight else ALWAYS)

    def _new_pool(self, size: int) -> None:
        """Its rows are offsets and covers. It starts with the two samples of the motion that does nothing."""
        self._pool, self._used = np.zeros((2, size)), 2
        self._starts: dict[Samples, int] = {}
        self._weights: dict[Weight | None, int] = {None: 0}

    def _compact(self, needed: int) -> None:
        """Drops the samples and weights that no slot has any more. A free slot keeps the first of each."""
        old, starts, weights = self._pool, self._motions[..., 5], self._motions[..., 7]
        live, where = np.unique(starts, return_index=True)
        lengths = self._motions[..., 6].ravel()[where].astype(np.intp) + 1
        moved = np.cumsum(lengths) - lengths
        used, kept = int(lengths.sum()), list(self._weights)
        new_start = dict(zip(live.astype(np.intp).tolist(), moved.tolist(), strict=True))
        samples = {each: new_start[start] for each, start in self._starts.items() if start in new_start}
        self._new_pool(max(_LEAST_POOL, 3 * (used + needed)))
        self._pool[:, :used] = old[:, np.arange(used) + np.repeat(live.astype(np.intp) - moved, lengths)]
        starts[...] = moved[np.searchsorted(live, starts)]
        numbers = np.unique(weights)
        weights[...] = np.searchsorted(numbers, weights)
        self._weights = {kept[int(number)]: place for place, number in enumerate(numbers)}
        self._starts, self._used = samples, used

    def _grow(self) -> None:
        count = len(self._counts)
        more = max(64, count // 4)
        self._motions = np.concatenate([self._motions, np.tile(_NO_MOTION, (more, _MOST_MOTIONS, 1))])
        self._counts = np.concatenate([self._counts, np.zeros(more, int)])
        self._free += reversed(range(count, count + more))
