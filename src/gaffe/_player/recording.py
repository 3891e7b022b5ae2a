"""Writes a take as an input log."""

from __future__ import annotations

import math
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from gaffe._base.shell import quoted
from gaffe._driver.input_logs import log_lines
from gaffe._output.destinations import check_destinations
from gaffe._output.staging import Staging
from gaffe._player.playback import PlayOptions
from gaffe._player.takes import Take


class _OnlyTrying(Exception):
    pass


def check_writable(path: Path, inputs: Collection[Path]) -> None:
    """Raises now the Fault that writing would, so that no take is played in vain. Leaves nothing behind."""
    check_destinations([path], inputs)
    with suppress(_OnlyTrying), Staging() as staging, staging.create(path):
        raise _OnlyTrying


def write_take(take: Take, path: Path, inputs: Collection[Path]) -> None:
    check_destinations([path], inputs)
    with Staging() as staging, staging.create(path) as file:
        file.writelines(line.encode() for line in log_lines(take.log))


def render_command(options: PlayOptions, take: Take) -> str:
    settings = [word for name, value in options.params.items() for word in ("--set", f"{name}={value}")]
    settings += ["--root", str(options.root.folder)] if options.root else []
    settings += ["--size", "{}x{}".format(*options.size)] if options.size else []
    length = f"{max(1, math.ceil(take.time * 10)) / 10:g}s"
    return quoted("gaffe", str(options.script), *settings, "--input", str(options.record), "--length", length)
