"""Messages and progress go to standard error, and the names of what was written to standard output."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from gaffe._base.diagnostics import Diagnostic, Fault, ScriptError, printable
from gaffe._render.job import Listener

if TYPE_CHECKING:
    from rich.progress import Progress

_COLORS = {"error": "red", "warning": "yellow", "note": "cyan"}


def _colored(text: str, severity: str) -> str:
    return text.replace(f" {severity}: ", click.style(f" {severity}: ", fg=_COLORS[severity], bold=True), 1)


def show(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        click.echo(_colored(str(diagnostic), diagnostic.severity), err=True)


def say(severity: str, message: str, *hints: str) -> None:
    """For what has no place in a script."""
    lines = [f"gaffe: {severity}: {message}", *(f"  hint: {hint}" for hint in hints)]
    click.echo(_colored("\n".join(map(printable, lines)), severity), err=True)


def warn(fault: Fault) -> None:
    say("warning", fault.message, *fault.hints)


def complain(failure: Fault | ScriptError) -> None:
    if isinstance(failure, Fault):
        say("error", failure.message, *failure.hints)
    else:
        show(failure.diagnostics)


def print_written(names: Iterable[object]) -> None:
    """A program that reads them gets the very bytes of each name."""
    for name in map(str, names):
        click.echo(printable(name) if sys.stdout.isatty() else os.fsencode(name))


class TerminalListener(Listener):
    """Shows how a render goes; the bar only on a terminal."""

    def __init__(self) -> None:
        self._bar: Progress | None = None

    def notice(self, text: str) -> None:
        self.close()
        say("note", text)

    def warning(self, text: str) -> None:
        self.close()
        say("warning", text)

    def progress(self, done: int, total: int) -> None:
        if self._bar is None and sys.stderr.isatty():
            self._bar = _new_bar()
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


def _new_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), "frames", TimeRemainingColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True)
    bar.add_task("")
    bar.start()
    return bar
