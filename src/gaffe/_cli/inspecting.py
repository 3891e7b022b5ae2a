"""The commands that only tell: check, queue and probe."""

from __future__ import annotations

import json
import sys
from typing import Any

import click

from gaffe._base.diagnostics import ScriptError, WrongCall
from gaffe._base.root import Root
from gaffe._base.source import Source
from gaffe._base.times import When
from gaffe._cli import options, terminal

_FIELDS = ("severity", "file", "line", "column", "message", "hints")


@click.command()
@options.script
@click.option("--json", "as_json", is_flag=True, help="Prints the messages as a JSON list.")
@options.params
@options.size
@options.root
def check(
    script: str | None, as_json: bool, params: options.Params, size: options.Size, root: Root | None
) -> None:
    """Reports every error and warning that is known without drawing."""
    try:
        production = options.compiled(script, params, root, size=size)
        production.shot(production.reel.duration, production.score.fps)
        production.reel.check()
        found = production.report.diagnostics
    except ScriptError as error:
        found = error.diagnostics
    if as_json:
        click.echo(json.dumps([{field: getattr(each, field) for field in _FIELDS} for each in found]))
    else:
        terminal.show(found)
    sys.exit(int(any(each.severity == "error" for each in found)))


@click.command()
@options.script
@options.params
@options.size
@options.length
@options.input_log
@options.root
def queue(
    script: str | None,
    params: options.Params,
    size: options.Size,
    length: When | None,
    log: str | None,
    root: Root | None,
) -> None:
    """Prints the slots of a counted script, or the start and end of each operation of a timed one."""
    from gaffe._driver import readings
    from gaffe._driver.rendering import Options

    with options.opened(script, params, root, log, size) as production:
        sys.stdout.writelines(f"{line}\n" for line in readings.queue(production, Options(length=length)))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("script", type=options.FILE)
@click.argument("expressions", nargs=-1, required=True)
@options.time_option("--at", "times", many=True, required=True, help="The times: 1.5s, 36f or end.")
@options.params
@options.size
@options.fps
@options.length
@options.input_log
@options.root
def probe(
    script: str,
    expressions: tuple[str, ...],
    times: list[When],
    params: options.Params,
    size: options.Size,
    log: str | None,
    root: Root | None,
    **chosen: Any,
) -> None:
    """Prints the values of EXPRESSIONS: one JSON object for each time."""
    from gaffe._driver import readings
    from gaffe._driver.rendering import Options

    if unknown := [text for text in expressions if text.startswith("--")]:
        raise WrongCall(f"`probe` has no option `{unknown[0]}`", "`gaffe probe --help` lists them")
    with options.opened(script, params, root, log, size) as production:
        sources = [Source("<expression>", text) for text in expressions]
        for values in readings.probe(production, sources, times, Options(**chosen)):
            click.echo(json.dumps(dict(zip(expressions, values, strict=True))))
