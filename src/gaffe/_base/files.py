"""The one door through which a script's files are read."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path

from gaffe._base import limits
from gaffe._base.decoding import check_text_size, decode_text
from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.root import Root
from gaffe._base.source import Source

Warn = Callable[[Fault], None]
_PACKAGE = Path(__file__).parents[1]


class Files:
    """Finds and reads files, and remembers them so that no output overwrites one.

    With a `root`, it looks at nothing outside that folder but the scripts that come with gaffe.
    """

    def __init__(self, root: Root | None = None) -> None:
        self.root = root
        self.inputs: set[Path] = set()
        # An editor's texts, by resolved path. They stand in for what is on disk.
        self.unsaved: dict[Path, str] = {}

    @property
    def is_confined(self) -> bool:
        """Whether the caller gave a root, which also puts installed fonts out of reach."""
        return self.root is not None

    def find(self, name: str, folder: Path, warn: Warn) -> Path:
        """The file that a script in `folder` means by `name`. Either slash separates folders."""
        if not name.strip() or "\0" in name:
            raise Fault("this is not a file name", "give the name of a file beside the script")
        written = Path(name.replace("\\", "/"))
        self._admit(folder / written, name)
        if self.unsaved and (folder / written).resolve() in self.unsaved:
            return folder / written
        path = real = folder
        for part in written.parts:
            spelled = _spelling(path, part, name)
            if self.root:  # In another letter case, the name may be that of a link.
                real = self.root.passage(real / spelled, name)
            path /= spelled
        self._admit(path, name)
        _check_link(path, name)
        if path != folder / written:
            found = "/".join(path.parts[-len(written.parts) :])
            warn(Fault(f"`{name}` is spelled `{found}` on disk", f"write `{found}`"))
        return path

    def matching(self, pattern: str, folder: Path, warn: Warn) -> list[Path]:
        """The files that fit a name with `*` in its last part, in natural order: 2 comes before 10."""
        parent, _, last = pattern.replace("\\", "/").rpartition("/")
        folder = self.find(parent, folder, warn) if parent else folder
        self._admit(folder, pattern)
        wanted = last.casefold().replace("[", "[[]")
        names = [name for name in _names_in(folder) if fnmatchcase(name.casefold(), wanted)]
        if not names:
            raise Fault(f"no file fits `{pattern}`", f"gaffe looked in `{folder}`")
        paths = [folder / name for name in sorted(names, key=_natural_order)]
        for path in paths:
            self._admit(path, path)
            _check_link(path, path)
        return paths

    def read_bytes(self, path: Path, most: int = -1) -> bytes:
        if ".." in path.parts or not path.is_relative_to(_PACKAGE):
            self._admit(path, path)
        try:
            if path.exists() and not (path.is_file() or path.is_dir()):
                raise Fault(f"`{path}` is not an ordinary file", "name a file on disk")
            with path.open("rb") as stream:
                self.inputs.add(path.resolve())
                if most < 0:
                    check_text_size(path.stat().st_size, str(path), limits.FILE_BYTES)
                return stream.read(most)
        except OSError as error:
            raise unreadable(path, error) from None

    def read_source(self, path: Path, most: int = limits.TEXT_BYTES) -> Source:
        if self.unsaved and (text := self.unsaved.get(path.resolve())) is not None:
            check_text_size(len(text), str(path), most)
            self.inputs.add(path.resolve())
            return Source(str(path), text, path.parent)
        return decode_text(self.read_bytes(path, most + 1), str(path), path.parent, most)

    def check_given(self, path: Path) -> None:
        """For a file that the caller names, such as the script: it too lies inside the root."""
        if self.root:
            self.root.trust(path)
        self._admit(path, path)

    def _admit(self, path: Path, name: object) -> None:
        if self.root:
            self.root.check_input(path, name)


def unreadable(name: object, error: OSError) -> Fault:
    return Fault(f"cannot read `{name}`: {error.strerror}", "check its name and rights")


def _names_in(folder: Path) -> list[str]:
    try:
        return sorted(entry.name for entry in folder.iterdir())
    except OSError:
        return []


def _check_link(path: Path, name: object) -> None:
    if os.path.islink(path) and not os.path.exists(path):  # noqa: PTH110, PTH114 (these never raise)
        raise Fault(
            f"`{name}` is a link that leads to no file", "mend the link, or put the file in its place"
        )


def _spelling(folder: Path, part: str, name: str) -> str:
    """As it is on disk, which may be in another letter case."""
    try:
        if (folder / part).is_symlink() or (folder / part).exists():
            return part
    except OSError as error:
        raise unreadable(name, error) from None
    names = _names_in(folder)
    twins = [other for other in names if other.casefold() == part.casefold()]
    if len(twins) > 1:
        raise Fault(f"`{part}` could be `{twins[0]}` or `{twins[1]}`", "write the letter case of one")
    if not twins:
        raise Fault(f"cannot find `{name}`", *suggest(part, names), f"gaffe looked in `{folder.absolute()}`")
    return twins[0]


def _natural_order(name: str) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())]
