"""`--watch`: renders again whenever a file of the film changes."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from gaffe._base.diagnostics import Fault, ScriptError, WrongCall
from gaffe._base.watching import Watcher
from gaffe._cli.terminal import complain, say

# A paint program may save a large picture in several steps.
_QUIET_SECONDS = 0.2
_POLL_SECONDS = 0.05


def watch(render: Callable[[set[Path]], bool], named: list[Path]) -> NoReturn:
    """`render` adds what it reads to its argument, and says if it went well. The script is `named` first."""
    inputs, has_worked = set(named), False
    while True:
        started, read, went_well = time.time_ns(), set[Path](), False
        try:
            went_well = render(read)
        except (Fault, ScriptError) as failure:
            # An edit can make `--from` lie past the end, and the next can mend that.
            if isinstance(failure, WrongCall) and not has_worked:
                raise
            complain(failure)
        has_worked |= went_well
        inputs = {*named, *read} if went_well else inputs | read
        watcher = Watcher(inputs, started, None if went_well else named[0].parent)
        if not watcher.changes(_QUIET_SECONDS):
            say("note", "watching for changes; Ctrl-C stops")
            while not watcher.changes(_QUIET_SECONDS):
                time.sleep(_POLL_SECONDS)
