"""All the files that one render writes, and what goes into them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from pathlib import Path

from gaffe._base.diagnostics import Fault, WrongCall
from gaffe._base.times import When
from gaffe._counted.listings import shot_lines
from gaffe._counted.reel import CountedReel
from gaffe._driver.production import Production
from gaffe._driver.rendering import Options, duration_of, film_job, still_job, target_of, time_in_film
from gaffe._driver.soundtrack import Soundtrack, soundtrack
from gaffe._output.target import Sequence, Still, Target, captions_path, check_transparent, paths_of
from gaffe._render.job import Crew, Job, Listener


@dataclass(frozen=True)
class RenderPlan:
    """`extras` are text files, by their lines. It can be written once."""

    production: Production
    job: Job
    target: Target
    extras: dict[Path, Iterable[str]]
    sound: Soundtrack

    @property
    def paths(self) -> Iterable[Path]:
        return chain(paths_of(self.target, self.job.frames), self.extras)

    @property
    def ends(self) -> list[Path]:
        """The film's file, or the first and last of a sequence."""
        target, frames = self.target, self.job.frames
        if isinstance(target, Sequence):
            return list(dict.fromkeys([target.path(frames[0]), target.path(frames[-1])]))
        return [target.path]

    def write(self, listener: Listener, crew: Crew | None = None) -> list[Path]:
        """Gives `ends`. `crew` is a cluster's workers, which only an MP4 can use."""
        job, samples = replace(self.job, crew=crew), self.sound.samples
        with job.stopwatch.phase("starting"):
            from gaffe._render.film import render

        for notice in self.sound.notices:
            listener.notice(notice)
        sound = None if samples is None else job.stopwatch.timed("sound", samples)
        inputs = self.production.files.inputs
        render(job, self.target, inputs=inputs, listener=listener, extras=self.extras, sound=sound)
        return self.ends


def plan_render(production: Production, target: Target | None, options: Options) -> RenderPlan:
    """With no target, the script's prefix names the files."""
    plan = _plan(production, target, options)
    check_outputs(production, plan.paths, is_callers=target is not None)
    return plan


def check_outputs(production: Production, paths: Iterable[Path], is_callers: bool) -> None:
    """Under a root, outputs that the script has named stay inside, and no link there leads any out."""
    if root := production.files.root:
        try:
            for path in paths:
                root.check_output(path, is_callers)
        except Fault as fault:
            raise fault if is_callers else fault.as_error(production.score.span) from None


def _plan(production: Production, target: Target | None, options: Options) -> RenderPlan:
    prefix, reel = production.score.prefix, production.reel
    if target is None and (options.at or options.atlas):
        target = target_of(f"{prefix or ('still' if options.at else 'atlas')}.png", options)
    if isinstance(target, Still):
        return RenderPlan(production, _job_of_still(production, target, options), target, {}, Soundtrack())
    job = film_job(production, options)
    extras: dict[Path, Iterable[str]] = {}
    if target is None and isinstance(reel, CountedReel):
        target = frames = Sequence(Path(), prefix, max(4, len(str(job.frames[-1]))), ".ppm")
        if options.transparent:
            check_transparent(target)
        warnings = production.report.diagnostics
        extras[Path(f"{prefix}.lst")] = shot_lines(
            reel, job.frames, job.lens.size, job.fps, lambda number: frames.path(number).name, warnings
        )
    target = target or target_of(f"{prefix or 'film'}.mp4", options)
    start, end = job.time(job.frames.start), job.time(job.frames.stop)
    with job.stopwatch.phase("sound"):
        sound = soundtrack(production, start, end, duration_of(production, options))
    if sound.captions:
        extras[captions_path(target)] = sound.captions
    return RenderPlan(production, job, target, extras, sound)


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
