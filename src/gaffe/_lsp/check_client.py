"""Has files checked in another process, which can be stopped when a script takes too long."""

from __future__ import annotations

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from gaffe._lsp.check_messages import CheckRequest, CheckResult, Message

# In seconds: the wait for more keys, how long a check may keep others waiting, and the longest check.
_PAUSE, _PATIENCE, _LONGEST = 0.05, 3, 60
_LONGEST_ANSWER = 1 << 28


class CheckClient:
    """Queues files for the checking process. `request_for` gives None for a file that has been closed."""

    def __init__(
        self, request_for: Callable[[Path], CheckRequest | None], tell: Callable[[Path, CheckResult], None]
    ) -> None:
        self._request_for, self._tell = request_for, tell
        self._waiting: list[Path] = []
        self._overtaken: list[Path] = []  # Slow files get their turn when nothing else waits.
        self._asked = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._process: Process | None = None

    def ask(self, paths: list[Path]) -> None:
        """Puts files at the front of the queue, in this order."""
        self._waiting = list(dict.fromkeys([*paths, *self._waiting]))
        self._overtaken = [path for path in self._overtaken if path not in paths]
        self._asked.set()
        self._task = self._task or asyncio.create_task(self._work())

    async def _work(self) -> None:
        try:
            while await self._asked.wait():
                await asyncio.sleep(_PAUSE)
                while queue := self._waiting or self._overtaken:
                    path = queue.pop(0)
                    if not self._waiting:
                        self._asked.clear()
                    await self._check(path)
        finally:
            await self._stop()

    async def _check(self, path: Path) -> None:
        if (request := self._request_for(path)) is None:
            return
        answer = asyncio.create_task(self._exchange(request))
        await asyncio.wait([answer], timeout=_PATIENCE)
        newer = asyncio.create_task(self._asked.wait())
        await asyncio.wait([answer, newer], timeout=_LONGEST - _PATIENCE, return_when=asyncio.FIRST_COMPLETED)
        newer.cancel()
        if answer.done() and (result := answer.result()):
            # Messages about an older text would stand in the wrong places.
            if path not in self._waiting:
                self._tell(path, result)
            return
        is_overtaken = self._asked.is_set() and not answer.done()
        cause = "gaffe failed while checking this file" if answer.done() else "this takes too long to check"
        answer.cancel()
        await self._stop()
        if is_overtaken:
            self._overtaken += [path] * (path not in self._waiting)
        else:
            text = f"{cause}\nhint: run `gaffe check` on it"
            message = Message(file=str(path), ends=((0, ""), (0, "")), severity="warning", text=text)
            self._tell(path, CheckResult(messages=[message], inputs=[], offspring=None))

    async def _exchange(self, request: CheckRequest) -> CheckResult | None:
        """Sends a request, and gives its result, or None if the process has ended."""
        # With -P, a Python file in the user's folder cannot pass for a module.
        self._process = self._process or await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            "gaffe._lsp.check_worker",
            stdin=PIPE,
            stdout=PIPE,
            limit=_LONGEST_ANSWER,
        )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        line = await self._process.stdout.readline()
        result: CheckResult | None = json.loads(line) if line.endswith(b"\n") else None
        return result

    async def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
