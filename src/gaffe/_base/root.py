"""The folder that a script which is not trusted has to keep to."""

from __future__ import annotations

import errno
import os
from pathlib import Path

from gaffe._base.diagnostics import Fault, WrongCall

_MOST_LINKS = 40
_NO_LINK = (errno.EINVAL, errno.ENOENT, errno.ENOTDIR)


class Root:
    """Follows a path one name at a time, and stops before the first that is outside.

    Resolving the whole path instead would look outside, and `../secret/../root/a.png` would tell what exists.
    """

    def __init__(self, folder: Path) -> None:
        if not os.path.isdir(folder):  # noqa: PTH112 (`is_dir` raises for a folder out of reach)
            raise WrongCall(f"the root `{folder}` is not a folder", "name the folder that holds the script")
        self.folder = folder.resolve()
        # What lies outside but may be passed through, since the caller has spelled the way in like this.
        self._approach = {*self.folder.parents}
        self.trust(folder)

    def trust(self, path: Path) -> None:
        """For a path that the caller gave: it may come in by way of links that lie outside."""
        self._follow(path, self._approach)

    def passage(self, path: Path, name: object) -> Path:
        """The real path of something inside, or on the way in. The Fault calls it `name`."""
        if (real := self._follow(path)) is None:
            raise self._refusal(name)
        return real

    def check_input(self, path: Path, name: object) -> None:
        if not self.holds(path):
            raise self._refusal(name)

    def holds(self, path: Path) -> bool:
        return (real := self._follow(path)) is not None and real.is_relative_to(self.folder)

    def check_output(self, path: Path, is_callers: bool = True) -> None:
        """The caller may name an output anywhere, but no link inside may lead one out."""
        if not is_callers and not self.holds(path):
            hint = "name the output with `-o`, or run gaffe inside the root"
            raise Fault(f"the script's own output, `{path}`, would lie outside the root", hint)
        if self._follow(path, set()) is None:
            hint = "remove the link, or write to another folder"
            raise Fault(f"cannot write `{path}`: a link leads it out of the root", hint)

    def _follow(self, path: Path, passed: set[Path] | None = None) -> Path | None:
        """None if it strays. With `passed`, it may until a link inside steers it, and its way is noted."""
        here, ahead, links = Path(), [*reversed(path.absolute().parts)], 0
        while ahead:
            entry = here.parent if (part := ahead.pop()) == ".." else here / part
            is_inside = entry.is_relative_to(self.folder)
            if not is_inside and entry not in self._approach:
                if passed is None:
                    return None
                if os.path.lexists(entry):
                    passed.add(entry)
            try:
                target = entry.readlink()
            except OSError as error:
                # Past the longest path, say, a link cannot be seen, and yet the system would follow it.
                if error.errno not in _NO_LINK and is_inside:
                    return None
                here = entry
                continue
            if (links := links + 1) > _MOST_LINKS:
                return None
            ahead += reversed(target.parts)
            passed = None if is_inside else passed
        return here

    def _refusal(self, name: object) -> Fault:
        return Fault(
            f"`{name}` leads outside the root", "put the file itself in the folder that `--root` names"
        )
