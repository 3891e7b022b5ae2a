"""Downloads voices from Hugging Face. Only `gaffe voices get` calls this.

Files gather in a hidden folder, where a later run goes on with them, and move into place once all are
checked. huggingface_hub is not used, as it starts again from nothing after an interruption.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import Any, NamedTuple
from urllib.error import HTTPError, URLError
from urllib.parse import quote
from urllib.request import Request, urlopen

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, suggest
from gaffe._media.voices import models

_INDEX = "voices.json"
_BLOCK = 1 << 18
_TIMEOUT_SECONDS = 30
Progress = Callable[[int, int], None]


class _File(NamedTuple):
    """`remote` is its path in the repository."""

    remote: str
    size: int
    md5: str


class Hub:
    """The repository of voices, at `HF_ENDPOINT` if that names a mirror."""

    def __init__(self) -> None:
        self._address = (os.environ.get("HF_ENDPOINT") or models.HUB).rstrip("/")
        timeout = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
        self._timeout = int(timeout) if timeout.isdecimal() and len(timeout) < 7 else _TIMEOUT_SECONDS

    def get(self, name: str, progress: Progress) -> None:
        """A voice that is there and whole costs no request. `progress` is told bytes done, and in all."""
        models.check_name(name)
        folder = models.voices_folder() / name
        needed = (f"{name}.onnx.json", f"{name}.onnx")
        try:
            stated = models.stated_checksums(folder)
            if not all(_md5(folder / each) == stated.get(each, "none") for each in needed):
                self._download(name, needed, folder, progress)
        except OSError as error:
            message = f"cannot write to `{folder.parent}`: {error.strerror}"
            raise Fault(message, "make room, check its rights, or name another in `GAFFE_VOICES`") from None

    def _download(self, name: str, needed: tuple[str, ...], folder: Path, progress: Progress) -> None:
        files, waiting = self._files(name, needed), folder.with_name(f".{name}.partial")
        waiting.mkdir(parents=True, exist_ok=True)
        try:
            for each in needed:
                self._fetch(files[each], waiting / each, progress)
        except Fault:
            if not (waiting / needed[-1]).exists():
                shutil.rmtree(waiting)
            raise
        whole = list(needed)
        # A voice speaks without its card, and the list says that the card was not read.
        with suppress(Fault, KeyError):
            self._fetch(files[models.CARD], waiting / models.CARD, lambda done, total: None)
            whole.insert(0, models.CARD)
        (waiting / models.CHECKSUMS).write_text("".join(f"{files[x].md5}  {x}\n" for x in whole), "utf-8")
        folder.mkdir(exist_ok=True)
        # The model goes last, since it is what makes the voice count as downloaded.
        for each in (models.CHECKSUMS, *whole):
            (waiting / each).replace(folder / each)
        shutil.rmtree(waiting)

    @cached_property
    def _index(self) -> dict[str, Any]:
        with self._opened(_INDEX) as response, _network(_INDEX):
            text = response.read(limits.TEXT_BYTES)
        with suppress(ValueError, RecursionError):
            if isinstance(index := json.loads(text), dict):
                return index
        raise self._not_an_index()

    def _not_an_index(self) -> Fault:
        hint = "a proxy or a login page may be in the way; check the connection, and try again"
        return Fault(f"what {self._address} sent as `{_INDEX}` is not a list of voices", hint)

    def _files(self, name: str, needed: tuple[str, ...]) -> dict[str, _File]:
        if name not in self._index:
            hint = f"{models.HUB}/{models.REPOSITORY} lists them all"
            raise Fault(f"there is no voice `{name}`", *suggest(name, self._index), hint)
        with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
            files = {
                remote.rpartition("/")[2]: _File(remote, int(facts["size_bytes"]), str(facts["md5_digest"]))
                for remote, facts in self._index[name]["files"].items()
            }
            if all(0 < files[each].size <= limits.FILE_BYTES for each in needed):
                return files
        raise self._not_an_index()

    def _fetch(self, file: _File, path: Path, progress: Progress) -> None:
        """Goes on from what `path` holds. What turns out wrong is deleted."""
        had = path.stat().st_size if path.exists() else 0
        if had < file.size:
            # Writing at a place, not appending, lets two downloads of one voice run side by side.
            with self._opened(file.remote, had) as response:
                path.touch()
                with path.open("r+b") as stream:
                    done = stream.seek(had if response.status == HTTPStatus.PARTIAL_CONTENT else 0)
                    while done < file.size:
                        with _network(path.name):
                            block = response.read1(min(_BLOCK, file.size - done))
                        if not block:
                            break
                        progress(done := done + stream.write(block), file.size)
                # The server has sent less than it announced, so what came is the start of the file.
                if done < file.size and response.length != 0:
                    raise _broken_off(path.name, f"{done:,} of {file.size:,} bytes came")
        if _md5(path) != file.md5:
            path.unlink()
            raise Fault(
                f"`{path.name}` came damaged: it does not have the checksum that `{_INDEX}` states",
                "it has been deleted; run the command again",
            )

    @contextmanager
    def _opened(self, remote: str, start: int = 0) -> Iterator[HTTPResponse]:
        address = f"{self._address}/{models.REPOSITORY}/resolve/main/{quote(remote)}"
        try:
            request = Request(address, headers={"Range": f"bytes={start}-"} if start else {})
            response = urlopen(request, timeout=self._timeout)
        except (OSError, HTTPException, ValueError) as error:
            cause = (
                error.reason if isinstance(error, URLError) and not isinstance(error, HTTPError) else error
            )
            hint = "check the connection and try again, or name a mirror in `HF_ENDPOINT`"
            raise Fault(f"cannot download {address}: {cause}", hint) from None
        with response:
            yield response


@contextmanager
def _network(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, HTTPException) as error:
        raise _broken_off(name, str(error)) from None


def _broken_off(name: str, cause: str) -> Fault:
    return Fault(
        f"the download of `{name}` broke off: {cause}", "run the command again, and it goes on from there"
    )


def _md5(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
