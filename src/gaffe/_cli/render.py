"""`gaffe render`."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gaffe._base import extras
from gaffe._base.diagnostics import WrongCall, printable
from gaffe._base.root import Root
from gaffe._cli import options, terminal
from gaffe._cli.each import render_each
from gaffe._cli.terminal import TerminalListener
from gaffe._output.target import PRESETS, Target, ending_of

if TYPE_CHECKING:
    from gaffe._cluster.client import Cluster
    from gaffe._driver.production import Production
    from gaffe._driver.render_plan import RenderPlan
    from gaffe._driver.rendering import Options
    from gaffe._render.job import SegmentPool


def _offering(*words: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda context, option, begun: [word for word in words if word.startswith(begun)]


@click.command()
@options.script
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    metavar="PATH",
    help="film.mp4 (or .webm, .mov, .gif, .webp, .apng), Lottie as film.json or .lottie, "
    "still.png, or frames/f%04d.png (or .ppm, .jpg).",
)
@options.time_option("--at", help="Writes one still, of this time.")
@options.start
@options.end
@options.length
@options.params
@click.option(
    "--each",
    "table",
    type=options.FILE,
    metavar="TABLE.csv",
    help="One film a row; {column} in -o names each.",
)
@options.size
@options.scale
@options.fps
@options.transparent
@click.option("--atlas", is_flag=True, help="Packs the frames into one PNG, with JSON for Phaser or PixiJS.")
@click.option(
    "--states", metavar="NODE", help="With Lottie or --atlas: each state of NODE, as a named animation."
)
@click.option("--motion-blur", type=int, default=1, metavar="N", help="Averages N sub-frames for each frame.")
@click.option(
    "--crf", type=int, default=20, metavar="N", help="MP4 and WebM quality; lower is better. 20 by default."
)
@click.option(
    "--preset",
    default="veryfast",
    metavar="NAME",
    shell_complete=_offering(*PRESETS),
    help="x264's preset; veryfast by default.",
)
@options.input_log
@options.root
@options.jobs
@click.option("--no-cache", is_flag=True, help="Neither reuses nor keeps the segments of an MP4.")
@click.option(
    "--cluster",
    "address",
    metavar="ADDRESS",
    shell_complete=_offering("local"),
    help="Renders on a Dask scheduler's workers, or `local`.",
)
@click.option("--watch", is_flag=True, help="Renders again whenever one of the film's files changes.")
@click.option("--profile", is_flag=True, help="Shows the time by phase, and the costliest nodes.")
def render(
    script: str | None,
    output: str | None,
    table: str | None,
    params: options.Params,
    size: options.Size,
    log: str | None,
    root: Root | None,
    no_cache: bool,
    address: str | None,
    watch: bool,
    profile: bool,
    **chosen: Any,
) -> None:
    """Renders SCRIPT, or standard input.

    With no -o, a counted script writes PPM frames and a .lst, and a timed one an MP4, named by its prefix.
    """
    from gaffe._driver import rendering

    settings = rendering.Options(**chosen, cache=not no_cache, profile=profile)
    if watch and options.script_path(script) is None:
        raise WrongCall("`--watch` cannot watch standard input", "name the script's file")
    if profile and (table is not None or address is not None):
        hint = "leave out `--each` and `--cluster`; `--set` gives a row's values"
        raise WrongCall("`--profile` times one film on this machine", hint)
    target = None if output is None or table is not None else rendering.target_of(output, settings)
    with ExitStack() as stack:
        # A cluster takes seconds to start, so it waits until the script has compiled.
        cluster = cache(lambda: None if address is None else stack.enter_context(_joined(address, settings)))

        def once(read: set[Path]) -> bool:
            if table is not None:
                return render_each(
                    script, output, Path(table), params, size, log, root, settings, cluster, read
                )
            thread_started, process_started = time.thread_time(), time.process_time()
            with (
                options.opened(script, params, root, log, size) as production,
                closing(TerminalListener()) as listener,
            ):
                read |= production.files.inputs
                plan = _plan(production, target, settings, thread_started, is_spread=address is not None)
                plan.write(listener, _pool(cluster()))
            terminal.print_written(plan.summary)
            if profile:
                _print_profile(plan, time.process_time() - process_started)
            return True

        if watch:
            from gaffe._cli import watching

            watching.watch(once, [Path(name) for name in (script, table, log) if name])
        if not once(set()):
            sys.exit(1)


def _plan(
    production: Production, target: Target | None, settings: Options, started: float, is_spread: bool
) -> RenderPlan:
    from gaffe._driver.render_plan import plan_render

    plan = plan_render(production, target, settings)
    seconds = plan.job.stopwatch.seconds
    seconds["compiling"] = time.thread_time() - started - seconds["sound"]
    if is_spread and ending_of(plan.target) != ".mp4":
        hint = "write an `.mp4`, or leave `--cluster` out; with `--each`, any format will do"
        raise WrongCall(f"a cluster cannot share the work on one `{ending_of(plan.target)}` film", hint)
    return plan


def _print_profile(plan: RenderPlan, cpu_seconds: float) -> None:
    from gaffe._driver.profiling import profile_lines

    for line in profile_lines(plan, cpu_seconds):
        click.echo(printable(line), err=True)


def _pool(cluster: Cluster | None) -> SegmentPool | None:
    if cluster is None:
        return None
    from gaffe._cluster.segments import SegmentSender

    return SegmentSender(cluster)


def _joined(address: str, settings: Options) -> AbstractContextManager[Cluster]:
    if not address.strip():
        raise WrongCall("`--cluster` names no scheduler", "give its address, or `local`")
    extras.require("cluster", "`--cluster`")
    from gaffe._cluster.client import connected

    return connected(address.strip(), settings.jobs, TerminalListener())
