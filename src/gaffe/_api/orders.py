"""All the files that one render writes, and what goes into them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from gaffe._api.production import Production
from gaffe._api.rendering import Options, duration_of, film_job, still_job, target_of, time_in_film
from gaffe._api.soundtrack import Soundtrack, soundtrack
from gaffe._base.diagnostics import Fault, WrongCall
from gaffe._base.times import When
from gaffe._counted.listings import shot_lines
from gaffe._counted.reel import CountedReel
from gaffe._output.target import Sequence, Still, Target, captions_path, check_transparent, paths_of
from gaffe._render.job import Job, Listener

if TYPE_CHECKING:
    from gaffe._render.cluster import Cluster


@dataclass(frozen=True)
class Order:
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

    def write(self, listener: Listener, cluster: Cluster | None = None) -> list[Path]:
        """Gives `ends`. Only an MP4 can be spread over a cluster."""
        job, samples = self.job, self.sound.samples
        with job.stopwatch.phase("starting"):
            from gaffe._render.film import render

        if cluster:
            from gaffe._render.shipping import Workers

            job = replace(job, crew=Workers(cluster))
        for notice in self.sound.notices:
            listener.notice(notice)
        sound = None if samples is None else job.stopwatch.timed("sound", samples)
        inputs = self.production.files.inputs
        render(job, self.target, inputs=inputs, listener=listener, extras=self.extras, sound=sound)
        return self.ends


def order_for(production: Production, target: Target | None, options: Options) -> Order:
    """With no target, the script's prefix names the files."""
    order = _order(production, target, options)
    check_outputs(production, order.paths, is_callers=target is not None)
    return order


def check_outputs(production: Production, paths: Iterable[Path], is_callers: bool) -> None:
    """Under a root, outputs that the script has named stay inside, and no link there leads any out."""
    if root := production.files.root:
        try:
            for path in paths:
                root.check_output(path, is_callers)
        except Fault as fault:
            raise fault if is_callers else fault.as_error(production.score.span) from None


def _order(production: Production, target: Target | None, options: Options) -> Order:
    prefix, reel = production.score.prefix, production.reel
    if target is None and (options.at or options.atlas):
        target = target_of(f"{prefix or ('still' if options.at else 'atlas')}.png", options)
    if isinstance(target, Still):
        return Order(production, _job_of_still(production, target, options), target, {}, Soundtrack())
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
    return Order(production, job, target, extras, sound)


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
