"""A job's frames to the files of any target. A codec is imported only when it is used."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import listing
from gaffe._base.samples import Samples
from gaffe._output.staging import Staging
from gaffe._output.target import MOVIE_ENDINGS, Atlas, Loop, Movie, Sequence, Still, Target, ending_of
from gaffe._raster import unpremultiply
from gaffe._render.frames import load_kernels
from gaffe._render.job import Job, Listener
from gaffe._render.pipeline import drawn_frames, reporting


def render(
    job: Job,
    target: Movie | Loop | Atlas | Still | Sequence,
    staging: Staging,
    listener: Listener,
    sound: Iterable[Samples] | None = None,
) -> None:
    """Creates the target's files in `staging`. Raises a Fault when the disk or the encoder refuses one.

    The job fits the target: it has frames, only one for a still, and a ground that the format can hold.
    `sound` is in blocks of n × 2 samples at 48,000 Hz, and lasts as long as the frames.
    """
    if sound is not None:
        tell_of_lost_sound(target, listener)
    if not job.pool:
        with job.stopwatch.phase("starting"):
            load_kernels(listener.notice)
    match target:
        case Movie(path):
            from gaffe._render.movies import render_movie

            with staging.create(path) as file:
                render_movie(job, file, ending_of(target), sound, listener)
        case Loop(path):
            from gaffe._render.loops import render_loop

            with staging.create(path) as file:
                render_loop(job, file, ending_of(target), listener)
        case Atlas():
            _render_atlas(job, target, staging, listener)
        case _:
            _render_pictures(job, target, staging, listener)


def tell_of_lost_sound(target: Target, listener: Listener) -> None:
    if not isinstance(target, Movie):
        listener.notice(f"a `{ending_of(target)}` file has no sound; {listing(MOVIE_ENDINGS)} would keep it")


def _render_atlas(job: Job, target: Atlas, staging: Staging, listener: Listener) -> None:
    from gaffe._output.atlas import make_atlas, trim
    from gaffe._output.pictures import write_picture

    if not job.lens.transparent:
        listener.notice("the sprites keep their background; `--transparent` leaves it out")
    with staging.create(target.path) as file:
        with drawn_frames(
            job, map(job.time, job.frames), lambda _, pixels: trim(unpremultiply(pixels))
        ) as cut:
            frames = zip(job.frames, reporting(cut, len(job.frames), listener), strict=True)
            sheet, data = make_atlas(frames, job.lens.size, job.fps, target)
        write_picture(file, sheet, ".png", alpha=True)
    with staging.create(target.json_path) as file:
        file.write(data)


def _render_pictures(job: Job, target: Still | Sequence, staging: Staging, listener: Listener) -> None:
    from gaffe._output.pictures import write_picture

    ending = ending_of(target)

    def path_of(index: int) -> Path:
        return target.path if isinstance(target, Still) else target.path(job.frames[index])

    def write(index: int, pixels: Pixels) -> int:
        alpha = ending == ".png" and (job.lens.transparent or bool(pixels[..., 3].min() < 255))
        with staging.create(path_of(index)) as file:
            write_picture(file, unpremultiply(pixels) if alpha else pixels, ending, alpha=alpha)
        return index

    with drawn_frames(job, map(job.time, job.frames), write) as written:
        for index, original in enumerate(reporting(written, len(job.frames), listener)):
            if original != index:
                staging.copy(path_of(original), path_of(index))
