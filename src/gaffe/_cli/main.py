"""The `gaffe` command: finds the subcommand, and turns faults into messages and exit statuses."""

from __future__ import annotations

import atexit
import errno
import gc
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from gaffe._base.diagnostics import Fault, ScriptError, WrongCall, printable, suggest
from gaffe._base.heap import tune_the_heap
from gaffe._cli import (
    cache,
    fmt,
    inspecting,
    lips,
    lsp,
    new,
    play,
    render,
    rig,
    sheet,
    studio,
    terminal,
    voices,
)
from gaffe._output.interrupts import STOP_SIGNALS

_OWN_OPTIONS = ("--help", "-h", "--version")
_OUTPUT_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EPIPE)
_PLAIN_NAME = re.compile(r"\w[\w.-]*")


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_completing = ctx.resilient_parsing
        if (args[0] in self.commands or args[0] in _OWN_OPTIONS) if args else is_completing:
            return super().parse_args(ctx, args)
        if (
            args
            and not is_completing
            and args[0].isalpha()
            and not Path(args[0]).exists()
            and (near := suggest(args[0], self.commands))
        ):
            raise click.UsageError(f"there is no command `{args[0]}`; {near[0]}", ctx)
        return super().parse_args(ctx, ["render", *args])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """The first word may also be a script, or an option of `render`."""
        own = super().shell_complete(ctx, incomplete)
        if incomplete.startswith("-"):
            return own + render.render.shell_complete(
                click.Context(render.render, help_option_names=[]), incomplete
            )
        if not own:
            return [CompletionItem(incomplete, type="file")]
        # A shell offers either its own list of files, or ours; and bash would not quote ours.
        scripts = sorted(Path().glob(f"{incomplete}*.g"))
        return own + [CompletionItem(path.name) for path in scripts if _PLAIN_NAME.fullmatch(path.name)]

    def make_context(self, *arguments: Any, **keywords: Any) -> click.Context:
        with _usage_errors_cleaned():
            return super().make_context(*arguments, **keywords)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _usage_errors_cleaned():
                return super().invoke(ctx)
        except (Fault, ScriptError) as failure:
            terminal.complain(failure)
            ctx.exit(2 if isinstance(failure, WrongCall) else 1)
        except MemoryError:
            terminal.say(
                "error", "there is not enough memory", "use smaller pictures, `--scale 0.5` or `--jobs 1`"
            )
            ctx.exit(1)
        except KeyboardInterrupt:
            with suppress(OSError):  # The terminal may be gone.
                terminal.say("note", "interrupted")
            ctx.exit(130)


@contextmanager
def _usage_errors_cleaned() -> Iterator[None]:
    """They quote the arguments, which may be the names of a stranger's files."""
    try:
        yield
    except click.UsageError as error:
        raise click.UsageError(printable(error.format_message()), error.ctx) from None


@click.group(
    cls=_Commands,
    commands=[
        render.render,
        play.play,
        studio.studio,
        sheet.sheet,
        new.new,
        rig.rig,
        inspecting.check,
        inspecting.queue,
        inspecting.probe,
        lips.lips,
        voices.voices,
        fmt.fmt,
        lsp.lsp,
        cache.cache,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="gaffe-anim", message="gaffe %(version)s")
def cli() -> None:
    """Turns drawings and a short script into a 2D cartoon. `gaffe SCRIPT` is `gaffe render SCRIPT`."""


def main() -> None:
    # No work here is big enough for BLAS threads, and starting them costs more than a whole `check`.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up and compiling make many objects and little garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    tune_the_heap()
    for kind in STOP_SIGNALS:
        if signal.getsignal(kind) == signal.SIG_DFL:  # Under `nohup`, SIGHUP stays ignored.
            signal.signal(kind, signal.default_int_handler)
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115 (the caller has closed it)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            # On Windows click would expand `*`, `$` and `%` in any argument, and only `fmt` takes patterns.
            cli(prog_name="gaffe", windows_expand_args=sys.argv[1:2] == ["fmt"])
        finally:
            if not sys.stdout.closed:  # The language server closes it.
                sys.stdout.flush()
    except OSError as error:
        if error.errno not in _OUTPUT_ERRORS or error.filename:
            raise
        # Python would try to write what is left once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno != errno.EPIPE:
            cause = os.strerror(error.errno).lower()
            terminal.say("error", f"cannot write to standard output: {cause}", "send it to another disk")
        sys.exit(1)
