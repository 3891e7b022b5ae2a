"""All the files that one render writes, and what goes into them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from hashlib import sha256
from itertools import chain, pairwise
from pathlib import Path

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, WrongCall, short_listing
from gaffe._base.times import When, frame_count
from gaffe._counted.reel import CountedReel
from gaffe._driver.production import Production
from gaffe._driver.rendering import (
    Options,
    duration_of,
    film_job,
    lens_of,
    rate_of,
    still_job,
    target_of,
    time_in_film,
)
from gaffe._driver.soundtrack import Soundtrack, cached_soundtrack, has_sound
from gaffe._output.destinations import older_frames
from gaffe._output.publication import Publication, place_captions
from gaffe._output.record import digest_of
from gaffe._output.staging import Staging
from gaffe._output.target import (
    Atlas,
    Lottie,
    Marker,
    Sequence,
    Still,
    Target,
    captions_path,
    check_transparent,
    key_of,
    paths_of,
)
from gaffe._render.job import Job, Listener, SegmentPool
from gaffe._render.stopwatch import Stopwatch
from gaffe._score.score import Node


@dataclass(frozen=True)
class RenderPlan:
    """It can be written once.

    `is_named` says that the user gave the target's name. `extras` are text files, by their lines, and
    `up_to_date` those that are already as they should be. The whole film has `frame_total` frames.
    """

    production: Production
    job: Job
    target: Target
    is_named: bool
    extras: dict[Path, Iterable[str]] = field(default_factory=dict)
    up_to_date: tuple[Path, ...] = ()
    sound: Soundtrack = field(default_factory=Soundtrack)
    frame_total: int = 1

    @property
    def paths(self) -> Iterable[Path]:
        return chain(paths_of(self.target, self.job.frames), self.extras, self.up_to_date)

    @property
    def summary(self) -> list[str]:
        """The names of its files, the film's first. One line stands for a sequence."""
        target, frames = self.target, self.job.frames
        if isinstance(target, Sequence):
            ends = dict.fromkeys(str(target.path(number)) for number in (frames[0], frames[-1]))
            return [" ... ".join(ends), *map(str, (*self.extras, *self.up_to_date))]
        return list(map(str, self.paths))

    def write(self, listener: Listener, pool: SegmentPool | None = None) -> None:
        """`pool` is a cluster's workers, which only an MP4 can use."""
        with self.publishing(self.publication(listener), listener) as staging:
            self.draw(staging, listener, pool)

    def draw(self, staging: Staging, listener: Listener, pool: SegmentPool | None = None) -> None:
        """Creates the target's own files."""
        job, samples = replace(self.job, pool=pool), self.sound.samples
        with job.stopwatch.phase("starting"):
            from gaffe._render.film import render, tell_of_lost_sound

        for notice in self.sound.notices:
            listener.notice(notice)
        if isinstance(self.target, Lottie):
            from gaffe._lottie.document import write_lottie

            if samples is not None:
                tell_of_lost_sound(self.target, listener)
            with staging.create(self.target.path) as file:
                write_lottie(job, self.target, self.production.score.prefix, file, listener)
            return
        sound = None if samples is None else job.stopwatch.timed("sound", samples)
        render(job, self.target, staging, listener, sound)

    def publication(self, listener: Listener) -> Publication:
        """Raises a Fault if writing would cost the user a file."""
        own = list(paths_of(self.target, self.job.frames))
        count = 0 if not self.is_named else 1 if isinstance(self.target, Atlas) else len(own)
        return Publication(
            key_of(self.target),
            self.production.files,
            listener.warning,
            named=own[:count],
            unnamed=[*own[count:], *self.extras],
            still_belongs=self._still_belongs,
        )

    @contextmanager
    def publishing(self, publication: Publication, listener: Listener) -> Iterator[Staging]:
        """The block creates the target's own files. They and the extras appear together, or none does."""
        with publication:
            yield publication
            for path, lines in self.extras.items():
                with publication.create(path) as file:
                    file.writelines(_encoded(lines))
        if removed := [path.name for path in publication.removed]:
            listener.notice(f"removed what an earlier render left of this output: {short_listing(removed)}")
        if isinstance(self.target, Sequence) and (older := older_frames(self.target, self.job.frames)):
            count = "an older frame is" if len(older) == 1 else f"{len(older)} older frames are"
            listener.warning(f"{count} left beside the new ones: {short_listing(older)}")

    def _still_belongs(self, path: Path) -> bool:
        """Rendering a stretch of a sequence anew leaves the rest of the film in place."""
        if any(path.name == each.name for each in self.up_to_date):
            return True
        if not isinstance(self.target, Sequence) or len(self.job.frames) == self.frame_total:
            return False
        return (self.target.number_in(path.name) or 0) <= self.frame_total


def plan_render(
    production: Production, target: Target | None, options: Options, is_named: bool = True
) -> RenderPlan:
    """With no target, the script's prefix names the files. Unless `is_named`, something else did."""
    plan = _plan(production, target, options, is_named and target is not None)
    check_outputs(production, plan.paths, is_callers=target is not None)
    return plan


def check_outputs(production: Production, paths: Iterable[Path], is_callers: bool) -> None:
    """Under `--root`, outputs that the script has named stay inside, and no link there leads any out."""
    if root := production.files.root:
        try:
            for path in paths:
                root.check_output(path, is_callers)
        except Fault as fault:
            raise fault if is_callers else fault.as_error(production.score.span) from None


def _plan(production: Production, target: Target | None, options: Options, is_named: bool) -> RenderPlan:
    score, reel = production.score, production.reel
    prefix = score.prefix
    if target is None and (options.at or options.atlas):
        target = target_of(f"{prefix or ('still' if options.at else 'atlas')}.png", options)
    if options.states is not None:
        return _plan_of_states(
            production, options.states, target or target_of("film.mp4", options), options, is_named
        )
    if isinstance(target, Still):
        return RenderPlan(production, _job_of_still(production, target, options), target, is_named)
    job, duration = film_job(production, options), duration_of(production, options)
    if isinstance(target, Lottie):
        _check_length(job, "render a part with `--from` and `--to`, lower `--fps`, or write a `.webm`")
        target = replace(target, markers=_scenes(production, job))
    total = frame_count(duration, reel.sampling_rate(job.fps))
    extras: dict[Path, Iterable[str]] = {}
    if target is None and reel.shot_list is not None:
        target = frames = Sequence(Path(), prefix, max(4, len(str(job.frames[-1]))), ".ppm")
        if options.transparent:
            check_transparent(target)
        warnings = production.report.diagnostics
        extras[Path(f"{prefix}.lst")] = reel.shot_list(
            job.frames, job.lens.size, job.fps, lambda number: frames.path(number).name, warnings
        )
    target = target or target_of(f"{prefix or 'film'}.mp4", options)
    with job.stopwatch.phase("sound"):
        sound = cached_soundtrack(production, job, duration)
    up_to_date: tuple[Path, ...] = ()
    if sound.captions:
        if digest_of(captions_path(target)) == sha256(b"".join(_encoded(sound.captions))).digest():
            up_to_date = (captions_path(target),)
        else:
            extras[place_captions(target, is_whole=len(job.frames) == total)] = sound.captions
    return RenderPlan(production, job, target, is_named, extras, up_to_date, sound, total)


def _plan_of_states(
    production: Production, name: str, target: Target, options: Options, is_named: bool
) -> RenderPlan:
    from gaffe._driver.states import StatesReel

    lens, reel = lens_of(production, options), StatesReel(production, name, rate_of(production, options))
    frames = range(1, reel.markers[-1].frames.stop + 1)
    job = Job(
        reel,
        lens,
        reel.fps,
        frames,
        motion_blur=options.motion_blur,
        jobs=options.jobs,
        stopwatch=Stopwatch(options.profile),
    )
    _check_length(job, "lower `--fps`, or shorten the states")
    assert isinstance(target, Atlas | Lottie)
    if isinstance(target, Atlas):
        target = replace(target, anchor=reel.anchor)
    notices = ["states are written without sound; play it from your own code"] * has_sound(production)
    return RenderPlan(
        production, job, replace(target, markers=reel.markers), is_named, sound=Soundtrack(notices=notices)
    )


def _check_length(job: Job, mend: str) -> None:
    if len(job.frames) > limits.LOTTIE_FRAMES:
        raise WrongCall(
            f"{len(job.frames):,} frames pass this output's limit of {limits.LOTTIE_FRAMES:,}", mend
        )


def _scenes(production: Production, job: Job) -> tuple[Marker, ...]:
    """Those that the job's frames show. A name that comes again gets a number, as does a scene with none."""
    if isinstance(reel := production.reel, CountedReel):
        return ()
    first, count = job.time(job.frames[0]), len(job.frames)
    starts = {
        max(0, math.ceil((start - first) * job.fps))
        for start, _ in reel.passages(job.time(job.frames[-1]), None)
    }
    entered: dict[tuple[Node, Fraction], int] = {}
    for start in sorted(starts):
        with reel.posed_at(first + start / job.fps, None) as (stage, pose):
            if pose.scene is not pose.root and start < count:
                entered.setdefault((pose.scene, stage.state.entered[pose.scene]), start)
    seen, markers = Counter[str](), []
    for (scene, _), ends in zip(entered, pairwise([*entered.values(), count]), strict=True):
        seen[name := scene.name or "scene"] += 1
        markers.append(
            Marker(name if scene.name and seen[name] == 1 else f"{name} {seen[name]}", range(*ends))
        )
    return tuple(markers)


def _job_of_still(production: Production, target: Still, options: Options) -> Job:
    if options.at or not duration_of(production, options):
        time = time_in_film(options.at or When(Fraction(0)), production, options)
        return still_job(production, options, time)
    job = film_job(production, options)
    if len(job.frames) > 1:
        sequence = target.path.with_stem(f"{target.path.stem}%04d")
        message = f"`{target.path}` holds one picture, but the film has {len(job.frames)} frames"
        hint = f"choose one with `--at 0s`, or write a sequence: `{sequence}`"
        raise WrongCall(message, hint, "`--atlas` packs them all into a sprite sheet")
    return job


def _encoded(lines: Iterable[str]) -> Iterator[bytes]:
    return (line.removesuffix("\n").encode(errors="replace") + b"\n" for line in lines)
