"""The folder that a script and its drawings have to keep to."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from gaffe._base.diagnostics import Fault, WrongCall
from gaffe._base.shell import quoted

_MOST_LINKS = 40
_NO_LINK = (errno.EINVAL, errno.ENOENT, errno.ENOTDIR, errno.EACCES)
_LONGEST_NAME = 255


class Root:
    """Follows a path one name at a time, and stops before the first that is outside.

    Resolving the whole path instead would look outside, and `../secret/../root/a.png` would tell what exists.
    One that `is_default` also lets an outside link lead in, as `/tmp` does on macOS.
    """

    def __init__(self, folder: Path, is_default: bool = False) -> None:
        if not is_default and not os.path.isdir(folder):  # noqa: PTH112 (`is_dir` raises for one out of reach)
            raise WrongCall(f"the root `{folder}` is not a folder", "name the folder that holds the script")
        self.folder, self._is_default = Path(os.path.realpath(folder)), is_default
        # What lies outside but may be passed through, with its real path. The caller has spelled the way in
        # like this, perhaps by a link, a mapped drive or a short name of Windows.
        self._approach = {above: above for above in self.folder.parents}
        self.trust(folder)

    @staticmethod
    def default_for(folder: Path) -> Root:
        """For a script in `folder`: the top of its git work tree, or else that folder."""
        root = Root(_work_tree(Path(os.path.realpath(folder))) or folder, is_default=True)
        root.trust(folder)
        return root

    def trust(self, path: Path) -> None:
        """For a path that the caller gave: it may come in by way of links that lie outside."""
        self._follow(path, self.folder, self._approach)

    def holds(self, path: Path) -> bool:
        return self._stays_in(self.folder, path)

    def refusal(self, path: Path, name: object, others: Iterable[Path]) -> Fault:
        """For a path that it does not hold, which is called `name`. A wider root must hold `others` too."""
        inside = f"`{self.folder}`" if self._is_default else "the folder that `--root` names"
        hints = [f"put the file itself in {inside}"]
        for wider in self.folder.parents:
            if all(self._stays_in(wider, each) for each in (path, *others)):
                hints.append(f"or, if the film may show all that is there, give `--root {_as_typed(wider)}`")
                break
        return Fault(f"`{name}` leads outside the root", *hints)

    def check_output(self, path: Path, is_callers: bool = True) -> None:
        """The caller may name an output anywhere, but no link inside may lead one out."""
        if not is_callers and not self.holds(path):
            hint = "name the output with `-o`, or run gaffe inside the root"
            raise Fault(f"the script's own output, `{path}`, would lie outside the root", hint)
        if self._follow(path, self.folder, {}) is None:
            hint = "remove the link, or write to another folder"
            raise Fault(f"cannot write `{path}`: a link leads it out of the root", hint)

    def _stays_in(self, folder: Path, path: Path) -> bool:
        return (real := self._follow(path, folder)) is not None and real.is_relative_to(folder)

    def _follow(self, path: Path, folder: Path, passed: dict[Path, Path] | None = None) -> Path | None:
        """The real path, or None if it strays from `folder`, which is the root or lies above it.

        With `passed`, it may stray until a link inside steers it, and its way is noted there.
        """
        here, ahead, links = Path(), [*reversed(path.absolute().parts)], 0
        while ahead:
            entry = here.parent if (part := ahead.pop()) == ".." else here / part
            if not entry.is_relative_to(self.folder):
                if passed is not None:
                    here = Path(os.path.realpath(entry))
                    if os.path.lexists(entry):
                        passed[entry] = here
                    continue
                if entry in self._approach:
                    here = self._approach[entry]
                    continue
                # Merely looking at another machine's share would send it the user's Windows login.
                may_lead_in = self._is_default and ".." not in ahead and part != entry.anchor
                if not (may_lead_in or entry.is_relative_to(folder)):
                    return None
                if not self._is_default:
                    here = entry
                    continue
            try:
                target = Path(str(entry.readlink()).replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\"))
            except OSError as error:
                # Past the longest path, say, a link cannot be seen, and yet the system would follow it.
                if error.errno not in _NO_LINK and len(os.fsencode(part)) <= _LONGEST_NAME:
                    return None
                here = entry
                continue
            if (links := links + 1) > _MOST_LINKS:
                return None
            ahead += reversed(target.parts)
            passed = None
        return here


def _work_tree(folder: Path) -> Path | None:
    """Never the home folder or one above it, nor one such as `/tmp`, where anybody can make a `.git`."""
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (`Path.home` raises without one)
    for top in (folder, *folder.parents):
        with suppress(OSError):
            if home.is_relative_to(top) or top == top.parent or top.stat().st_mode & stat.S_ISVTX:
                break
            if (top / ".git").exists():
                return top
    return None


def _as_typed(folder: Path) -> str:
    """The shorter of its two names."""
    names = [str(folder)]
    with suppress(ValueError):  # It lies on another drive than the current folder.
        names.append(os.path.relpath(folder))
    return quoted(min(names, key=len))
