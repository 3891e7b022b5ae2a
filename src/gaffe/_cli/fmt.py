"""`gaffe fmt`."""

from __future__ import annotations

import os
import sys
from io import BytesIO
from pathlib import Path

import click

from gaffe._base import limits
from gaffe._base.decoding import encode_like, read_stream
from gaffe._base.diagnostics import Fault, ScriptError, printable
from gaffe._base.files import Files
from gaffe._base.root import Root
from gaffe._cli import options, terminal


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.FILE)
@click.option("--check", is_flag=True, help="Only names the files that would change, and then exits with 1.")
@options.root
def fmt(files: tuple[str, ...], check: bool, root: Root | None) -> None:
    """Lays out scripts in place, and names those that it changed. `-` is standard input."""
    failed = False
    for name in files:
        try:
            failed |= _format(name, check, Files(root)) and check
        except (Fault, ScriptError) as failure:
            terminal.complain(failure)
            failed = True
    sys.exit(int(failed))


def _format(name: str, check: bool, files: Files) -> bool:
    """Whether the layout differs."""
    from gaffe._output.rewriting import rewrite
    from gaffe._syntax.formatter import formatted

    is_piped, most = name == "-", limits.TEXT_BYTES + 1
    if not is_piped:
        files.check_given(Path(name))
        _check_is_script(name)
    old = sys.stdin.buffer.read(most) if is_piped else files.read_bytes(Path(name), most)
    source = read_stream(BytesIO(old), "<stdin>" if is_piped else name)
    text = formatted(source)
    differs = text != source.text
    if is_piped and not check:
        sys.stdout.buffer.write(encode_like(text, source) if differs else old)
    elif differs:
        if not check:
            rewrite(Path(name), encode_like(text, source))
        click.echo(printable(source.name))
    return differs


def _check_is_script(name: str) -> None:
    """Other files may read as scripts too, as a Markdown heading does as a comment."""
    if not os.path.realpath(name).lower().endswith(".g"):
        hint = "name files that end in `.g`; `gaffe fmt -` lays out standard input"
        raise Fault(f"`{name}` is not a script, so it is left alone", hint)
