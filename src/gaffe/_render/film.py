"""A job's frames to a movie, a GIF, a still or a sequence. A codec is imported only when it is used."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from pathlib import Path
from types import MappingProxyType

from gaffe._base.bitmap import Pixels
from gaffe._base.diagnostics import Fault, listing
from gaffe._output.destinations import check_destinations, older_frames
from gaffe._output.staging import Staging
from gaffe._output.target import Gif, Movie, Sequence, Still, Target, check_transparent, ending_of
from gaffe._raster import to_yuv420, unpremultiply
from gaffe._render.frames import load_kernels
from gaffe._render.job import Job, Listener
from gaffe._render.pipeline import developing, reporting, usable_cores

_PALETTE_SAMPLES = 32


def render(
    job: Job,
    target: Target,
    *,
    inputs: Collection[Path],
    listener: Listener,
    extras: Mapping[Path, Iterable[str]] = MappingProxyType({}),
) -> None:
    """Writes the frames, and `extras` as UTF-8 lines, so that all appear together or none does.

    Raises a Fault when an output would overwrite one of `inputs`, or the disk or the encoder refuses it.
    """
    _check_fit(job, target)
    paths = map(target.path, job.frames) if isinstance(target, Sequence) else [target.path]
    check_destinations(chain(paths, extras), inputs)
    load_kernels(listener)
    with Staging() as staging:
        match target:
            case Movie(path):
                _render_movie(job, path, staging, listener)
            case Gif(path):
                _render_gif(job, path, staging, listener)
            case _:
                _render_pictures(job, target, staging, listener)
        for path, lines in extras.items():
            with staging.create(path) as file:
                file.writelines(line.removesuffix("\n").encode(errors="replace") + b"\n" for line in lines)
    if isinstance(target, Sequence):
        _warn_of_older(older_frames(target, job.frames), listener)


def _check_fit(job: Job, target: Target) -> None:
    if job.lens.transparent:
        check_transparent(target)
    if not job.frames:
        raise Fault("there are no frames to write", "choose a part of the film that lasts a frame or more")
    if isinstance(target, Still) and len(job.frames) > 1:
        path = target.path
        raise Fault(
            f"`{path}` holds one picture, but there are {len(job.frames)} frames",
            f"choose one time, or write a sequence: `{path.with_stem(path.stem + '%04d')}`",
        )


def _render_movie(job: Job, path: Path, staging: Staging, listener: Listener) -> None:
    from gaffe._output.movie import even_size, write_movie

    size = even_size(job.lens.size)
    if size != job.lens.size:
        message = "MP4 needs even sides, so {} × {} becomes {} × {} by repeating the edge"
        listener.notice(message.format(*job.lens.size, *size))
    with (
        staging.create(path) as file,
        developing(job, map(job.time, job.frames), lambda _, pixels: to_yuv420(pixels)) as planes,
    ):
        frames = reporting(planes, len(job.frames), listener)
        # x264's output depends on its threads, so they follow the machine and not `jobs`.
        write_movie(file, frames, size, job.fps, crf=job.crf, preset=job.preset, cores=usable_cores())


def _render_gif(job: Job, path: Path, staging: Staging, listener: Listener) -> None:
    from gaffe._output.dither import Dither
    from gaffe._output.gif import timing, write_gif
    from gaffe._output.palette import choose_palette, tally

    count = len(job.frames)
    spread = {step * (count - 1) // (_PALETTE_SAMPLES - 1) for step in range(_PALETTE_SAMPLES)}
    samples = [job.time(job.frames[index]) for index in sorted(spread)]
    times = (job.time(job.frames[index]) for index, _ in timing(count, job.fps))
    delays = (delay for _, delay in timing(count, job.fps))
    shown = sum(1 for _ in timing(count, job.fps))
    with staging.create(path) as file:
        with developing(job, samples, lambda _, pixels: tally(unpremultiply(pixels))) as tallies:
            colors = choose_palette(tallies)
        dither = Dither(colors, width=job.lens.size[0])
        with developing(job, times, lambda _, pixels: dither.indices(unpremultiply(pixels))) as indices:
            frames = zip(reporting(indices, shown, listener), delays, strict=True)
            write_gif(file, frames, job.lens.size, colors)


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

    with developing(job, map(job.time, job.frames), write) as written:
        for index, original in enumerate(reporting(written, len(job.frames), listener)):
            if original != index:
                staging.copy(path_of(original), path_of(index))


def _warn_of_older(names: list[str], listener: Listener) -> None:
    if len(names) == 1:
        listener.warning(f"an older frame is left beside the new ones: `{names[0]}`")
    elif names:
        which = listing(names, "and") if len(names) <= 3 else f"`{names[0]}` to `{names[-1]}`"
        listener.warning(f"{len(names)} older frames are left beside the new ones: {which}")
