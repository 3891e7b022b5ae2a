"""The commands that write files: render, sheet and new."""

from __future__ import annotations

import shlex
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
from gaffe._base.times import When
from gaffe._cli import options
from gaffe._cli.terminal import Onlooker, say, show
from gaffe._output.target import PICTURE_ENDINGS, PRESETS, Target, ending_of

if TYPE_CHECKING:
    from gaffe._api.orders import Order
    from gaffe._api.production import Production
    from gaffe._api.rendering import Options
    from gaffe._render.cluster import Cluster

_Params = tuple[tuple[str, str], ...]


def _offering(*words: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda context, option, begun: [word for word in words if word.startswith(begun)]


@click.command()
@options.script
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    metavar="PATH",
    help="film.mp4 (or .webm, .mov, .gif, .webp, .apng), still.png, or frames/f%04d.png (or .ppm, .jpg).",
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
@options.scale
@options.fps
@options.transparent
@click.option("--atlas", is_flag=True, help="Packs the frames into one PNG, with JSON for Phaser or PixiJS.")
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
    params: _Params,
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
    from gaffe._api import rendering

    settings = rendering.Options(**chosen, cache=not no_cache)
    if watch and script in (None, "-"):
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
                return _render_each(script, output, Path(table), params, log, root, settings, cluster, read)
            started = time.thread_time(), time.process_time()
            with options.opened(script, params, root, log) as production, closing(Onlooker()) as onlooker:
                read |= production.files.inputs
                order = _order(production, target, settings, started[0], is_spread=address is not None)
                written = order.write(onlooker, cluster())
            _print_written(written)
            if profile:
                _print_profile(order, time.process_time() - started[1])
            return True

        if watch:
            from gaffe._cli import watching

            watching.watch(once, [Path(name) for name in (script, table, log) if name], root)
        if not once(set()):
            sys.exit(1)


def _order(
    production: Production, target: Target | None, settings: Options, started: float, is_spread: bool
) -> Order:
    from gaffe._api.orders import order_for

    order = order_for(production, target, settings)
    seconds = order.job.stopwatch.seconds
    seconds["compiling"] = time.thread_time() - started - seconds["sound"]
    if is_spread and ending_of(order.target) != ".mp4":
        hint = "write an `.mp4`, or leave `--cluster` out; with `--each`, any format will do"
        raise WrongCall(f"a cluster cannot share the work on one `{ending_of(order.target)}` film", hint)
    return order


def _print_profile(order: Order, cpu_seconds: float) -> None:
    from gaffe._api.profiling import profile_lines

    for line in profile_lines(order, cpu_seconds):
        click.echo(printable(line), err=True)


def _joined(address: str, settings: Options) -> AbstractContextManager[Cluster]:
    if not address.strip():
        raise WrongCall("`--cluster` names no scheduler", "give its address, or `local`")
    extras.require("cluster", "`--cluster`")
    from gaffe._render.cluster import connected

    return connected(address.strip(), settings.jobs, Onlooker())


def _render_each(
    script: str | None,
    output: str | None,
    table: Path,
    params: _Params,
    log: str | None,
    root: Root | None,
    settings: Options,
    cluster: Callable[[], Cluster | None],
    read: set[Path],
) -> bool:
    """Whether every row has its film. The files that they are made from are added to `read`."""
    from gaffe._api.consignments import TracedFiles
    from gaffe._api.each import Series
    from gaffe._api.input_logs import load_log
    from gaffe._api.naming import Template
    from gaffe._api.production import read_script

    template, files = None if output is None else Template.parse(output, settings), TracedFiles(root)
    source = read_script(None if script is None or script == "-" else Path(script), files)
    series = Series(
        source, files, dict(params), table, template, () if log is None else load_log(Path(log), files)
    )
    show(series.warnings)
    bad, shown = 0, set[str]()
    with closing(_OnceOnlooker()) as onlooker:
        for outcome in series.render(settings, onlooker, cluster()):
            onlooker.close()
            show(each for each in outcome.diagnostics if str(each) not in shown)
            shown.update(map(str, outcome.diagnostics))
            if outcome.written:
                _print_written(outcome.written)
            bad += not outcome.written
    if bad:
        say("note", f"no film was written for {bad} of the table's {len(series)} rows")
    read |= files.inputs
    return not bad


class _OnceOnlooker(Onlooker):
    """Does not repeat a notice for each row."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            super().notice(text)


def _print_written(paths: list[Path]) -> None:
    click.echo(printable(" ... ".join(map(str, paths))))


@click.command()
@options.script
@click.option(
    "-o",
    "--output",
    type=options.FILE,
    metavar="PATH",
    help="The picture to write; PREFIX-sheet.png by default.",
)
@click.option("--onion", is_flag=True, help="Lays the poses over each other.")
@click.option(
    "--rig", is_flag=True, help="Shows the puppets' joints, meshes and weights, in place of frames."
)
@click.option(
    "--frames",
    "count",
    type=click.IntRange(1, 1000),
    default=12,
    metavar="N",
    help="How many; 12 by default.",
)
@options.time_option("--at", "times", many=True, help="These times, in place of evenly spread ones.")
@options.start
@options.end
@options.length
@options.params
@options.scale
@options.fps
@options.transparent
@options.input_log
@options.root
@options.jobs
def sheet(
    script: str | None,
    output: str | None,
    params: _Params,
    log: str | None,
    root: Root | None,
    onion: bool,
    rig: bool,
    count: int,
    times: list[When] | None,
    **chosen: Any,
) -> None:
    """Writes a contact sheet: frames from first to last, with their times."""
    from gaffe._api import rendering
    from gaffe._api.orders import check_outputs
    from gaffe._render.sheet import contact_sheet

    if rig and (onion or times):
        raise WrongCall("`--rig` shows the puppets at rest", "leave out `--onion` and `--at`")
    settings = rendering.Options(**chosen)
    with options.opened(script, params, root, log) as production, closing(Onlooker()) as onlooker:
        path = Path(output or f"{production.score.prefix}-sheet.png")
        if path.suffix.lower() not in PICTURE_ENDINGS:
            raise WrongCall("a sheet is a picture", "name it like `-o sheet.png`")
        check_outputs(production, [path], is_callers=bool(output))
        if rig:
            from gaffe._api.rig_sheet import write_rig_sheet

            write_rig_sheet(production, path, onlooker)
        else:
            job, moments = rendering.sheet_job(production, settings, times, count)
            inputs = production.files.inputs
            contact_sheet(job, path, times=moments, onion=onion, inputs=inputs, listener=onlooker)
    click.echo(printable(str(path)))


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Starts a small project, NAME/NAME.g and its art, that renders at once."""
    from gaffe._api.starter import start_project

    script = start_project(Path(name))
    click.echo(printable(str(script)))
    say("note", f"render it with: gaffe {shlex.quote(str(script))}")
