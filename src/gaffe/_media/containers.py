"""Opens a sound or a video through PyAV."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import FileIO
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from gaffe._base.diagnostics import Fault
from gaffe._base.files import unreadable

# A playlist must not lead to other files or to the network.
_ONLY_THIS_FILE = {"protocol_whitelist": "none"}
# Tags are often not UTF-8. PyAV 18 must be told to bear that; 19 does so unasked, and has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}


class _File(FileIO):
    def seek(self, offset: int, whence: int = 0, /) -> int:
        """A damaged header may point before the start. PyAV would print the traceback of that error."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


@contextmanager
def opened(path: Path, why_not: Callable[[str, bytes], Fault], mend: str) -> Iterator[InputContainer]:
    """`why_not` takes the name and first bytes of a file that does not open. `mend` is for later errors."""
    try:
        with _File(str(path)) as file:
            try:
                container = av.open(file, "r", container_options=_ONLY_THIS_FILE, **_ANY_TAGS)
            except (av.FFmpegError, OSError):
                file.seek(0)
                raise why_not(path.name, file.read(512)) from None
            with container:
                yield container
    except av.FFmpegError as error:
        raise Fault(f"cannot decode `{path.name}`: {error.strerror}", mend) from None
    except OSError as error:
        raise unreadable(path, error) from None
