"""The sound of a production: of a stretch of its film, or of a show as it runs."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from gaffe._base.disk_cache import DiskCache, size_limit
from gaffe._base.samples import Samples, silence
from gaffe._display.sounds import RATE, in_samples
from gaffe._media.audio.sounds import Sound
from gaffe._media.voices.lines import NewLine, VoiceLine
from gaffe._render.job import Job
from gaffe._sound.mixer import LOOK_BEHIND, Mixer
from gaffe._sound.subtitles import srt_lines
from gaffe._stage.soundtrack import SoundRecorder
from gaffe._stage.stage import Stage

if TYPE_CHECKING:
    from gaffe._driver.production import Production

# In samples: time to see a peak, a cut or the next reading of a volume coming.
LIVE_DELAY = RATE // 40
_LONGEST_BACKLOG = 10 * RATE


@dataclass(frozen=True)
class Soundtrack:
    """`samples` are float32 blocks of (n, 2) at 48 kHz, or None if nothing sounds.

    `captions` are the lines of an `.srt`, without their ends. `notices` are for the user.
    """

    samples: Iterator[Samples] | None = None
    captions: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def has_sound(production: Production) -> bool:
    """Whether the script or any of its shots names a sound."""
    return any(isinstance(each, Sound) for each in production.loaded.values())


def new_lines(production: Production) -> list[NewLine]:
    """The synthesised lines that are not kept."""
    lines = (each.new for each in production.loaded.values() if isinstance(each, VoiceLine))
    return list({new.place: new for new in lines if new}.values())


def soundtrack(
    production: Production, start: Fraction, end: Fraction, length: Fraction | None = None
) -> Soundtrack:
    """Exactly round((end - start) × 48000) samples, equal to that stretch of the whole.

    `length` is the film's, if the user has set another than its own. Raises ScriptError.
    """
    reel = production.reel
    if not has_sound(production):
        return Soundtrack()
    length = reel.duration if length is None else length
    # A film is a whole number of frames, so it may end a little before its length, or after.
    close = end if end >= length - 1 / (2 * reel.fps) else length
    heard = reel.transcribe(end, close)
    first = in_samples(start)
    last = first + in_samples(end - start)
    sounds_at_all = any(cue.start + cue.skip < last and cue.stop > first for cue in heard.cues)
    return Soundtrack(
        Mixer().stream(heard.cues, first, last) if sounds_at_all else None,
        srt_lines(heard.captions, start, end),
        # The notice of a recording with words says all that one without does.
        sorted(heard.notices, key=len)[-1:],
    )


def cached_soundtrack(production: Production, job: Job, length: Fraction) -> Soundtrack:
    """As `soundtrack`, for the job's frames. An unchanged film is run for it only if its samples are read."""
    make = partial(soundtrack, production, job.time(job.frames.start), job.time(job.frames.stop), length)
    if not (job.keys and size_limit() and has_sound(production)):
        return make()
    from gaffe._render.edition import source_version

    cache, keys = DiskCache("soundtracks"), job.keys()
    key = f"{source_version()} {keys.film} {job.fps} {job.start} {job.frames}"
    if (found := cache.get(key)) is None:
        made = make()
        if keys.can_keep():
            cache.put(key, json.dumps([made.samples is not None, made.captions, made.notices]).encode())
        return made

    def samples() -> Iterator[Samples]:
        yield from make().samples or ()

    is_heard, captions, notices = json.loads(found)
    return Soundtrack(samples() if is_heard else None, captions, notices)


class LiveSound:
    """The sound of a stage as it runs: that of a render, LIVE_DELAY samples late.

    Make it before the stage first advances. The times it is given may be up to a tick ahead of the stage.
    """

    def __init__(self, stage: Stage) -> None:
        self._hearing, self._mixer, self._taken = SoundRecorder(stage), Mixer(is_live=True), -LIVE_DELAY

    def take(self, time: Fraction) -> Samples:
        """The samples from the time last asked for, at first 0, up to `time`."""
        start, stop = self._taken, in_samples(time) - LIVE_DELAY
        if stop <= start:
            return silence()
        samples = self._mixer.mix(self._hearing.live_cues(), start, stop)
        self._pass(stop)
        return samples

    def drop_backlog(self, time: Fraction) -> None:
        """Keeps memory bounded while nobody takes the sound."""
        if (oldest := in_samples(time) - LIVE_DELAY - _LONGEST_BACKLOG) > self._taken:
            self._pass(oldest)

    def _pass(self, place: int) -> None:
        self._taken = place
        self._hearing.forget(place - LOOK_BEHIND)
