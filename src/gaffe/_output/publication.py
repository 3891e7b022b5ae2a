"""Which files a render may replace, and which of its earlier ones it removes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from gaffe._base.diagnostics import Fault, short_listing
from gaffe._base.files import Files, fits
from gaffe._output.destinations import check_destinations, destination, writing
from gaffe._output.record import OutputRecord, digest_of
from gaffe._output.staging import Staging
from gaffe._output.target import MOVIE_ENDINGS, Movie, Target, captions_path, key_of

_Stamp = tuple[int, int, int] | None


class Publication(Staging):
    """The Staging of one output. Making it raises a Fault if writing would cost the user a file.

    It replaces the `named` paths, which the user gave, whatever they hold; the `unnamed` only while they are
    as gaffe wrote them; and never what `files` has read. Afterwards, what was written for the same `output`
    before and is unchanged goes, unless it `still_belongs`.
    """

    def __init__(
        self,
        output: Path,
        files: Files,
        warn: Callable[[str], None],
        *,
        named: Iterable[Path] = (),
        unnamed: Iterable[Path] = (),
        still_belongs: Callable[[Path], bool] = lambda path: False,
    ) -> None:
        super().__init__()
        self.removed: list[Path] = []
        self._output, self._warn, self._still_belongs = destination(output), warn, still_belongs
        self._inputs = files.inputs
        self._digests: dict[Path, bytes | None] = {}
        named, unnamed = list(named), list(unnamed)
        check_destinations(named + unnamed, files.inputs)
        _check_patterns(named + unnamed, files)
        places = {destination(path): path for path in unnamed}
        self._stamps = {place: _stamp(place) for place in places}
        # A link that leads nowhere could be a stranger's, and would have a new file made where it points.
        if taken := {
            place: path for place, path in places.items() if self._stamps[place] or path.is_symlink()
        }:
            _check_are_ours(taken)

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        super().__exit__(failure)
        for folder in self.kept:
            self._warn(f"files that were in the way are kept in `{folder}`")

    @contextmanager
    def create(self, path: Path) -> Iterator[BinaryIO]:
        with super().create(path) as file:
            yield file
        self._digests[destination(path)] = digest_of(Path(file.name))

    def copy(self, created: Path, path: Path) -> None:
        super().copy(created, path)
        self._digests[destination(path)] = self._digests[destination(created)]

    def _publish(self, to_keep: Iterable[Path] = ()) -> None:
        with OutputRecord() as record:
            # The user may have saved a file under one of the names while the film was drawn.
            touched = (place for place, stamp in self._stamps.items() if _stamp(place) not in (stamp, None))
            to_keep = [place for place in touched if not record.is_unchanged(place)]
            # This comes first, so that a kill between two moves leaves no file that gaffe does not know.
            record.add(self._output, self._digests)
            try:
                super()._publish(to_keep)
            except Fault as fault:
                # On Windows, a player that has the old film open is enough. The work must not be lost.
                for hidden in self._hidden.values():
                    if (folder := hidden.reveal(hidden.new, "gaffe-finished")) != hidden.new:
                        fault.hints += (
                            f"the finished files are in `{folder}`; a player may have the old one open",
                        )
                raise
            gone = self._remove_stale(record)
            record.keep_only(self._digests | dict.fromkeys(gone))

    def _remove_stale(self, record: OutputRecord) -> Iterator[Path]:
        """Gives the paths that no longer hold a file of this output."""
        for path in sorted(record.files_of(self._output) - self._digests.keys()):
            if self._still_belongs(path) or path in self._inputs or record.output_of(path) != self._output:
                continue
            with suppress(OSError):
                if destination(path) == path and record.is_unchanged(path):
                    path.unlink()
                    self.removed.append(path)
                yield path


def place_captions(target: Target, is_whole: bool) -> Path:
    """`film.srt`, or `film.gif.srt` where that holds the captions of an output with a better claim.

    A movie's claim is better than any other's, since players look for the name. Then a whole film's is.
    """
    usual, output = captions_path(target), key_of(target)
    if not os.path.lexists(usual):
        return usual
    with OutputRecord() as record:
        owner = record.output_of(destination(usual))
        if owner is None or owner == destination(output):
            return usual
        if not any(map(os.path.lexists, record.files_of(owner) - {destination(usual)})):
            return usual
    is_movie, was_movie = isinstance(target, Movie), owner.suffix.lower() in MOVIE_ENDINGS
    may_take = is_whole if is_movie == was_movie else is_movie
    return usual if may_take else usual.with_suffix(f"{output.suffix}.srt")


def _check_are_ours(paths: dict[Path, Path]) -> None:
    """`paths` are as the user knows them, by their real places."""
    with OutputRecord() as record:
        if not (others := [place for place in paths if not record.is_unchanged(place)]):
            return
        was_ours = record.output_of(others[0]) is not None
    cause = "has changed since gaffe wrote it" if was_ours else "gaffe has no record of writing"
    hints = ["move or delete it, or give the output another name with `-o`"]
    if more := [str(paths[place]) for place in others[1:]]:
        hints.append(f"also in the way: {short_listing(more)}")
    raise Fault(f"this would replace `{paths[others[0]]}`, which {cause}", *hints)


def _check_patterns(paths: list[Path], files: Files) -> None:
    patterns: dict[Path, list[str]] = {}
    for folder, pattern in files.listings:
        if "*" in pattern:
            patterns.setdefault(destination(folder), []).append(pattern)
    for path in paths if patterns else ():
        place = destination(path)
        for pattern in patterns.get(place.parent, ()):
            if fits(place.name, pattern):
                message = f"`{path}` would become one of the cels of the script's own `{pattern}`"
                raise Fault(message, "give the output another name or folder with `-o`")


def _stamp(place: Path) -> _Stamp:
    with writing(place), suppress(FileNotFoundError):
        status = place.stat()
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None
