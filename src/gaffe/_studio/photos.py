"""Takes in a photo that is dropped on the page: copies it beside the script, and declares a puppet of it."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path, PureWindowsPath

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, listing
from gaffe._base.files import fits, matching_names
from gaffe._base.geometry import Matrix, Pair
from gaffe._base.source import Source
from gaffe._driver.production import Production
from gaffe._library import catalog
from gaffe._output.destinations import writing
from gaffe._rig.finding.findings import PARENTS
from gaffe._studio.declarations import is_name
from gaffe._studio.edits import Change, Edit, changes_of, contents, decoded, insertion
from gaffe._studio.project import WouldBreak
from gaffe._syntax import tree
from gaffe._syntax.parser import parse
from gaffe._syntax.tokens import tokens_of

_ENDINGS = ("jpg", "jpeg", "png", "heic", "heif", "webp", "avif", "tif", "tiff", "gif", "bmp", "svg")
_LONGEST_STEM = 48
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\w", re.IGNORECASE)
# A camera's name for a photo, such as `IMG_2041`, would be a poor one for a character.
_GOOD_NAME = re.compile(r"[^\W\d_][^\W\d]{0,15}\d{0,2}")
# As shares of the frame: a new figure's height, its floor, and the places of the first few.
_HEIGHT, _FLOOR, _PLACES = 0.6, 0.9, (0.5, 0.25, 0.75)


def too_large() -> Fault:
    cause = f"the studio takes a file of at most {limits.UPLOAD_BYTES // 10**6} MB"
    return Fault(cause, "put a larger photo beside the script yourself, and declare a `puppet` of it")


def standing_place(
    production: Production, world_from_frame: Matrix, dropped: Pair | None, others: int
) -> str:
    """The `height` and `at` of a figure whose middle is dropped at this frame pixel, or else on the floor."""
    width, height = production.score.size
    if dropped is None:
        soles = complex(width * _PLACES[others % len(_PLACES)], height * _FLOOR)
    else:
        soles = complex(dropped.real, min(max(dropped.imag + height * _HEIGHT / 2, height * _HEIGHT), height))
    at, crown = map(world_from_frame.apply, (soles, soles - 1j * height * _HEIGHT))
    return f"height: {max(1, round(abs(crown - at)))}, at: ({round(at.real)}, {round(at.imag)})"


def add_puppet(
    production: Production, name: str, data: bytes, place: str, save: Callable[[list[Change]], None]
) -> str:
    """Gives the puppet's name. If it is refused, no copy of the photo is left.

    A drawing in which no joints are found is only cut out, so that they can be placed by hand.
    """
    source = production.score.span.source
    with _copied(production, name, data) as path:
        puppet = _free_name(production, path.stem)

        def declare(argument: str) -> None:
            statement = f'puppet {puppet}("{path.name}", {argument}, {place});'
            try:
                save(changes_of([_before_anime(source, statement)]))
            except WouldBreak as refusal:
                error = refusal.errors[0]
                is_the_photos = statement in error._span.source.line(error.line)
                raise Fault(error.message, *error.hints[:1]) if is_the_photos else refusal from None

        try:
            declare("skeleton: auto")
        except WouldBreak:
            raise
        except Fault:
            declare("cutout: true")
    return puppet


@contextmanager
def _copied(production: Production, name: str, data: bytes) -> Iterator[Path]:
    """A file beside the script with these bytes. One that had to be made goes again if the block fails."""
    folder = production.score.span.source.folder
    stem, ending = _plain_parts(name)
    # A name with `*` in the script would take the photo in as a cel.
    patterns = [each for where, each in production.files.listings if "*" in each and folder.samefile(where)]
    if any(fits(f"{stem}.{ending}", each) for each in patterns):
        stem = f"photo-{stem}"
    with ExitStack() as taking_back:
        for number in count(1):
            path = folder / f"{stem}{f'-{number}' * (number > 1)}.{ending}"
            if pattern := next((each for each in patterns if fits(path.name, each)), None):
                raise Fault(f"the script's `{pattern}` would take `{path.name}` in", "give it another ending")
            # Letter case does not tell files apart on every disk.
            if not (twins := matching_names(folder, path.name)):
                with writing(path), suppress(FileExistsError):
                    with path.open("xb") as file:
                        taking_back.callback(path.unlink)
                        file.write(data)
                    break
            elif twins == [path.name] and _holds(path, data):
                break
        yield path
        taking_back.pop_all()


def _holds(path: Path, data: bytes) -> bool:
    with suppress(OSError):
        is_plain = path.is_file() and not path.is_symlink()
        return is_plain and path.stat().st_size == len(data) and path.read_bytes() == data
    return False


def _plain_parts(name: str) -> tuple[str, str]:
    """A stem that is no path and needs no quoting, and an ending that is a picture's."""
    given = PureWindowsPath(unicodedata.normalize("NFC", name))
    if (ending := given.suffix[1:].lower()) not in _ENDINGS:
        raise Fault("this is not a photo or a drawing", f"drop a file that ends in {listing(_ENDINGS)}")
    encoding = sys.getfilesystemencoding()
    stem = given.stem.encode(encoding, "replace").decode(encoding)
    stem = re.sub(r"[^\w-]+", "-", stem)[:_LONGEST_STEM].strip("-")
    return "photo" if not stem or _WINDOWS_DEVICE.fullmatch(stem) else stem, ending


def _free_name(production: Production, stem: str) -> str:
    """One that means nothing yet, so that it hides nothing."""
    texts = (decoded(path, contents(path)).text for path in production.compiled.scripts)
    taken = {token.text for text in texts for token in tokens_of(text)}
    taken |= {*PARENTS, "face", *(builtin.name for builtin in catalog.ALL)}
    name = stem.lower().replace("-", "_")
    name = name if _GOOD_NAME.fullmatch(name) and is_name(name) else "hero"
    return next(free for n in count(1) if (free := name + f"{n}" * (n > 1)) not in taken)


def _before_anime(source: Source, statement: str) -> Edit:
    """On a line of its own, after the last statement that comes before `anime`."""
    script = parse(source)
    anime = next(
        each for each in script.statements if isinstance(each, tree.Command) and each.word == "anime"
    )
    start = anime.span.start
    ends = [whole.end for whole in script.written.values() if whole.end <= start]
    if ends and (line_end := source.text.find("\n", ends[-1], start)) >= 0:
        return insertion(source, line_end, f"\n{statement}")
    return insertion(source, start, f"{statement}\n" + "\n" * (not ends))
