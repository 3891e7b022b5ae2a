"""Turns the options of a render into a Job."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, WrongCall, listing
from gaffe._base.times import When, frame_count, frame_rate, seconds_text
from gaffe._display.excerpt import Excerpt
from gaffe._display.reel import Lens
from gaffe._driver.film_keys import keys_of
from gaffe._driver.production import Production
from gaffe._output.target import (
    PRESETS,
    Atlas,
    Lottie,
    Still,
    Target,
    check_transparent,
    ending_of,
    parse_target,
)
from gaffe._render.job import Job
from gaffe._render.stopwatch import Stopwatch

_MOST_SUB_FRAMES = 64
_MOST_JOBS = 1024


@dataclass(frozen=True)
class Options:
    at: When | None = None
    start: When | None = None
    end: When | None = None
    length: When | None = None
    scale: float = 1.0
    fps: Fraction | float | None = None
    transparent: bool = False
    motion_blur: int = 1
    jobs: int | None = None
    crf: int = 20
    preset: str = "veryfast"
    atlas: bool = False
    cache: bool = True
    profile: bool = False
    states: str | None = None

    def __post_init__(self) -> None:
        for name, value, least, most in (
            ("motion blur", self.motion_blur, 1, _MOST_SUB_FRAMES),
            ("crf", self.crf, 0, 51),
            ("jobs", self.jobs, 1, _MOST_JOBS),
        ):
            if value is not None and not least <= value <= most:
                raise WrongCall(f"{name} is a whole number from {least} to {most}")
        if self.preset not in PRESETS:
            raise WrongCall(f"x264 has no preset `{self.preset}`", f"choose {listing(PRESETS)}")
        if not 0 < self.scale < math.inf:
            raise WrongCall("the scale is a number above 0", "0.5 halves the size")
        if self.at and (self.start or self.end):
            raise WrongCall(
                "`--at` takes one time, and `--from` and `--to` a stretch", "give one or the other"
            )
        if self.at and self.atlas:
            raise WrongCall("`--at` makes one still, and `--atlas` packs many", "give one or the other")
        if self.states is not None and (self.at or self.start or self.end or self.length):
            raise WrongCall(
                "`--states` plays each state whole, and for its own length",
                "leave out `--at`, `--from`, `--to` and `--length`",
            )


def duration_of(production: Production, options: Options) -> Fraction:
    if options.length is None or options.length.unit == "end":
        return production.reel.duration
    length = options.length.seconds(production.score.fps)
    if not 0 < length <= limits.FILM_SECONDS:
        raise WrongCall(f"a length lies above 0s, and at most at {limits.FILM_SECONDS}s")
    return min(length, production.reel.longest)


def time_of(when: When, production: Production, options: Options) -> Fraction:
    score = production.score
    if when.unit == "end":
        fps = production.reel.sampling_rate(rate_of(production, options))
        return max(0, frame_count(duration_of(production, options), fps) - 1) / fps
    if when.seconds(score.fps) > max(Fraction(limits.FILM_SECONDS), production.reel.longest):
        raise WrongCall(f"no film is longer than {limits.FILM_SECONDS}s")
    return when.seconds(score.fps)


def time_in_film(when: When, production: Production, options: Options) -> Fraction:
    """A film with no length of its own can be seen at any time."""
    time, duration = time_of(when, production, options), duration_of(production, options)
    # The duration itself, given as a float, may have been rounded up.
    if 0 < duration < time <= duration + Fraction(1, 1_000_000):
        return duration
    if 0 < duration < time:
        message = f"{seconds_text(time)} is past the end of the film, which lasts {seconds_text(duration)}"
        raise WrongCall(message, "`end` is its last frame")
    return time


def lens_of(production: Production, options: Options) -> Lens:
    scale = min(options.scale, limits.FRAME_SIDE + 1)  # so that the sides stay finite
    width, height = (max(1, round(side * scale)) for side in production.score.size)
    if max(width, height) > limits.FRAME_SIDE:
        raise WrongCall(
            f"at this scale the frames pass the limit of {limits.FRAME_SIDE:,} px a side",
            "choose a smaller one",
        )
    return Lens((width, height), options.transparent or options.states is not None)


def still_job(production: Production, options: Options, time: Fraction) -> Job:
    lens = lens_of(production, options)
    return Job(
        Excerpt(production.reel, duration_of(production, options) or time + 1),
        lens,
        rate_of(production, options),
        frames=range(1, 2),
        start=time,
        motion_blur=options.motion_blur,
        jobs=options.jobs,
        crf=options.crf,
        preset=options.preset,
        cache=options.cache,
        stopwatch=Stopwatch(options.profile),
    )


def film_job(production: Production, options: Options) -> Job:
    """Another rate samples a timed script anew, and plays the frames of a counted one faster or slower."""
    job = still_job(production, options, Fraction(0))
    score, duration = production.score, duration_of(production, options)
    if not duration:
        hints = (
            "give it something that takes time, such as `nop(2s);`",
            "or render it with `--length 2s`, or one still with `--at 0s`",
        )
        raise Fault("this film has no length", *hints).as_error(score.span)
    fps = production.reel.sampling_rate(job.fps)
    frames = production.shot(duration, fps)
    first, last = frames[0], frames[-1]
    if options.start:
        first = max(first, math.ceil(time_in_film(options.start, production, options) * fps) + 1)
    if options.end and options.end.unit != "end":
        last = min(last, math.ceil(time_of(options.end, production, options) * fps))
    frames = range(first, last + 1)
    if not frames:
        raise WrongCall(
            "no frame lies between `--from` and `--to`", f"the film lasts {seconds_text(duration)}"
        )
    speed = job.fps / fps
    return replace(
        job,
        reel=Excerpt(production.reel, duration / speed, speed=speed),
        frames=frames,
        passages=partial(production.reel.passages, loaded=production.loaded if options.cache else None),
        keys=partial(keys_of, production, duration) if options.cache else None,
    )


def target_of(path: str | Path, options: Options) -> Target:
    target = parse_target(path)
    if options.transparent:
        check_transparent(target)
    if options.at and not isinstance(target, Still):
        raise WrongCall("`--at` makes one still", "name a picture, such as `-o still.png`")
    if isinstance(target, Lottie) and options.motion_blur > 1:
        raise WrongCall("a Lottie has no motion blur", "leave out `--motion-blur`, or write a `.webm`")
    if options.states is not None and not (options.atlas or isinstance(target, Lottie)):
        hint = "add `--atlas -o sheet.png`, or write a `.json` or a `.lottie`"
        raise WrongCall("`--states` needs an output that has named animations", hint)
    if not options.atlas:
        return target
    if not isinstance(target, Still) or ending_of(target) != ".png":
        raise WrongCall("an atlas is one `.png`, with a `.json` beside it", "name it like `-o walk.png`")
    return Atlas(target.path)


def rate_of(production: Production, options: Options) -> Fraction:
    try:
        return production.score.fps if options.fps is None else frame_rate(options.fps)
    except Fault as fault:
        raise WrongCall(fault.message, *fault.hints) from None


def sheet_job(
    production: Production, options: Options, times: list[When] | None, count: int
) -> tuple[Job, list[Fraction]]:
    """Without `times`, up to `count` frames spread evenly from the first to the last.

    A film with no length lasts until the `end` of the options. Without one, it has only its `start` to show.
    """
    if options.end and not duration_of(production, options):
        options = replace(options, length=options.end)
    if times or not duration_of(production, options):
        chosen = [
            time_in_film(when, production, options) for when in times or [options.start or When(Fraction(0))]
        ]
        return still_job(production, options, max(chosen)), chosen
    job = film_job(production, options)
    picks = {round(step * (len(job.frames) - 1) / max(1, count - 1)) for step in range(count)}
    return job, [job.time(job.frames[pick]) for pick in sorted(picks)]
