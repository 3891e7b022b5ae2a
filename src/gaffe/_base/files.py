"""The one door through which a script's files are read."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from hashlib import file_digest, sha256
from pathlib import Path

from gaffe._base import limits
from gaffe._base.decoding import check_text_size, decode_text
from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.root import Root
from gaffe._base.source import Source

Warn = Callable[[Fault], None]
_PACKAGE = Path(__file__).parents[1]
_LONGEST_PATH = 4096


class Files:
    """Finds and reads files, and remembers them so that no output overwrites one.

    It looks at nothing outside the root but what comes with gaffe. `root` is the one that the
    caller gave. Without it, `set_script` sets a default one, and what the caller names stays in reach.
    """

    def __init__(self, root: Root | None = None) -> None:
        self.root = root
        # Every file that was read, by its resolved path, and by the absolute path that led to it.
        self.inputs: set[Path] = set()
        self.paths_read: set[Path] = set()
        # What `matching_names` gave for each absolute folder and pattern that was looked up by listing.
        self.listings: dict[tuple[Path, str], list[str]] = {}
        # Each path with the hash of what was read from it, in order. A cache's key must not read it again.
        self.contents: dict[tuple[Path, str], None] = {}
        # An editor's texts, by resolved path. They stand in for what is on disk.
        self.unsaved: dict[Path, str] = {}
        self._fence = root
        self._given: set[Path] = set()

    @property
    def is_confined(self) -> bool:
        """Whether the caller gave a root, which also puts installed fonts out of reach."""
        return self.root is not None

    def set_script(self, folder: Path, params: Iterable[object] = ()) -> None:
        """Says where the main script lies, and the values that the caller gave to its params."""
        self._fence = self.root or Root.default_for(folder)
        for path in named_paths(params, folder):
            self._give(path)

    def check_given(self, path: Path) -> None:
        """For a file that the caller names, such as the script. Only a default root lets it lie outside."""
        if self.root:
            self.root.trust(path)
        self._give(path)
        self._admit(path, path)

    def find(self, name: str, folder: Path, warn: Warn) -> Path:
        """The file that a script in `folder` means by `name`. Either slash separates folders."""
        if not name.strip() or "\0" in name:
            raise Fault("this is not a file name", "give the name of a file beside the script")
        written = Path(name.replace("\\", "/"))
        if _comes_with_gaffe(folder) and _comes_with_gaffe(folder / written):
            return folder / written
        self._admit(folder / written, name)
        if self.unsaved and (folder / written).resolve() in self.unsaved:
            return folder / written
        path = self._on_disk(folder, written, name, self._is_given(folder / written))
        _check_link(path, name)
        if _composed(str(path)) != _composed(str(folder / written)):
            found = "/".join(path.parts[-len(written.parts) :])
            warn(Fault(f"`{name}` is spelled `{found}` on disk", f"write `{found}`"))
        return path

    def matching(self, pattern: str, folder: Path, warn: Warn) -> list[Path]:
        """The files that fit a name with `*` in its last part, as `matching_names` orders them."""
        parent, _, last = pattern.replace("\\", "/").rpartition("/")
        if is_given := self._is_given(folder / parent / last):
            folder = self._on_disk(folder, Path(parent), pattern, is_given)
        else:
            self._admit(folder / parent, pattern)
            folder = self.find(parent, folder, warn) if parent else folder
        if not (paths := [folder / name for name in self._listed(folder, last)]):
            raise Fault(f"no file fits `{pattern}`", f"gaffe looked in `{folder}`")
        for path in paths:
            if is_given:
                self._give(path)
            self._admit(path, path)
            _check_link(path, path)
        return paths

    def read_bytes(self, path: Path, most: int = -1) -> bytes:
        if not _comes_with_gaffe(path):
            self._admit(path, path)
        try:
            if path.exists() and not (path.is_file() or path.is_dir()):
                raise Fault(f"`{path}` is not an ordinary file", "name a file on disk")
            with path.open("rb") as stream:
                self.inputs.add(path.resolve())
                self.paths_read.add(path.absolute())
                if most < 0:
                    check_text_size(path.stat().st_size, str(path), limits.FILE_BYTES)
                data = stream.read(most)
        except OSError as error:
            raise unreadable(path, error) from None
        self.contents[path.absolute(), sha256(data).hexdigest()] = None
        return data

    def digest(self, path: Path) -> str:
        """For a file that may be too large to hold. It counts as read, and the caller may then open it."""
        self.read_bytes(path, 1)
        with path.open("rb") as stream:
            digest = file_digest(stream, "sha256").hexdigest()
        self.contents[path.absolute(), digest] = None
        return digest

    def read_source(self, path: Path, most: int = limits.TEXT_BYTES) -> Source:
        if self.unsaved and (text := self.unsaved.get(path.resolve())) is not None:
            check_text_size(len(text), str(path), most)
            self.inputs.add(path.resolve())
            self.contents[path.absolute(), text] = None
            return Source(str(path), text, path.parent)
        return decode_text(self.read_bytes(path, most + 1), str(path), path.parent, most)

    def _on_disk(self, path: Path, written: Path, name: str, is_given: bool) -> Path:
        """`path / written` as the disk spells it, which may be in another letter case or Unicode form."""
        for done, part in enumerate(written.parts, 1):
            if (spelled := self._spelling(path, part, name)) != part:
                # Spelled like this, the name may be that of a link.
                whole = path.joinpath(spelled, *written.parts[done:])
                if is_given:
                    self._give(whole)
                self._admit(whole, name)
            path /= spelled
        return path

    def _spelling(self, folder: Path, part: str, name: str) -> str:
        try:
            if (folder / part).is_symlink() or (folder / part).exists():
                return part
        except OSError as error:
            raise unreadable(name, error) from None
        twins = [twin for twin in self._listed(folder, part) if _folded(twin) == _folded(part)]
        twins = [twin for twin in twins if _composed(twin) == _composed(part)][:1] or twins
        if len(twins) > 1:
            raise Fault(f"`{part}` could be `{twins[0]}` or `{twins[1]}`", "write the letter case of one")
        if not twins:
            hints = suggest(part, matching_names(folder, "*"))
            raise Fault(f"cannot find `{name}`", *hints, f"gaffe looked in `{folder.absolute()}`")
        return twins[0]

    def _listed(self, folder: Path, pattern: str) -> list[str]:
        names = self.listings[folder.absolute(), pattern] = matching_names(folder, pattern)
        return names

    def _give(self, path: Path) -> None:
        if not self.root and not os.path.isdir(path):  # noqa: PTH112 (it never raises)
            self._given |= {_plain(path), Path(os.path.realpath(path))}

    def _is_given(self, path: Path) -> bool:
        return _plain(path) in self._given

    def _admit(self, path: Path, name: object) -> None:
        if self._fence and not self._is_given(path) and not self._fence.holds(path):
            others = [each for each in self.inputs if not _comes_with_gaffe(each)]
            raise self._fence.refusal(path, name, others)


def named_paths(values: Iterable[object], folder: Path) -> Iterator[Path]:
    """Each path that these values of params may mean: also those in a list, and those before a `#part`."""
    for value in values:
        if isinstance(value, list | tuple):
            yield from named_paths(value, folder)
        elif isinstance(value, str | os.PathLike):
            for name in (str(value), *re.findall('"([^"]*)"', str(value))):
                if len(name) <= _LONGEST_PATH and re.fullmatch("[^\0\ud800-\udc7f\udd00-\udfff]+", name):
                    name = name.replace("\\", "/")
                    yield from (folder / name[: mark.start()] for mark in re.finditer(r"#|\Z", name))


def matching_names(folder: Path, pattern: str) -> list[str]:
    """The names in `folder` that fit, in natural order: `hop.png`, `hop2.png`, `hop10.png`."""
    try:
        names = [entry.name for entry in folder.iterdir()]
    except OSError:
        return []
    return sorted((name for name in names if fits(name, pattern)), key=_natural_order)


def fits(name: str, pattern: str) -> bool:
    """In any letter case and Unicode form. As in a shell, `*` passes over hidden files, such as `._a.png`."""
    name, pattern = _folded(name), _folded(pattern)
    if (name.startswith(".") and not pattern.startswith(".")) or len(pattern.replace("*", "")) > len(name):
        return False
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def unreadable(name: object, error: OSError) -> Fault:
    return Fault(f"cannot read `{name}`: {error.strerror}", "check its name and rights")


def _comes_with_gaffe(path: Path) -> bool:
    return ".." not in path.parts and path.is_relative_to(_PACKAGE)


def _plain(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _composed(name: str) -> str:
    """macOS saves `é` as `e` and an accent, and a keyboard types it as one character."""
    return unicodedata.normalize("NFC", name)


def _folded(name: str) -> str:
    return _composed(name.casefold())


def _check_link(path: Path, name: object) -> None:
    if os.path.islink(path) and not os.path.exists(path):  # noqa: PTH110, PTH114 (these never raise)
        raise Fault(
            f"`{name}` is a link that leads to no file", "mend the link, or put the file in its place"
        )


def _natural_order(name: str) -> tuple[list[str | int], str]:
    stem = _folded(Path(name).stem)
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", stem)], name
