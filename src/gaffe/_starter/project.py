"""Makes a new project from the folder `files`, or from `character` and a user's picture."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from gaffe._base.diagnostics import Fault, WrongCall, printable
from gaffe._base.files import Warn
from gaffe._output.staging import Staging

_PLACEHOLDER = "starter"
_PICTURE_SUFFIX = re.compile(r"\.[A-Za-z0-9]{2,5}")


def check_new(folder: Path) -> None:
    name = folder.name
    if name in ("", "..") or printable(name) != name or '"' in name or "\\" in name:
        raise WrongCall(f"`{folder}` cannot name a project", "give a plain name, such as `hello`")
    try:
        is_taken = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    except OSError as error:
        raise Fault(f"cannot make `{folder}`: {error.strerror}", "choose another name") from None
    if is_taken:
        raise Fault(f"`{folder}` already exists", "choose another name")


def start_project(folder: Path, picture: Path | None, warn: Warn) -> Path:
    """Gives the path of its script."""
    check_new(folder)
    name = folder.name
    contents = {entry.name: entry.read_bytes() for entry in _template("character" if picture else "files")}
    script = contents.pop(f"{_PLACEHOLDER}.g")
    if picture is not None:
        from gaffe._starter.characters import rigged

        rigged(picture, warn)
        copy = "hero" + (picture.suffix.lower() if _PICTURE_SUFFIX.fullmatch(picture.suffix) else "")
        contents[copy], script = picture.read_bytes(), script.replace(b'PICTURE"', f'{copy}"'.encode())
    contents[f"{name}.g"] = script.replace(_PLACEHOLDER.encode(), name.encode())
    return write_project(folder, contents)


def write_project(folder: Path, contents: Mapping[str, bytes]) -> Path:
    with Staging() as staging:
        for file_name, data in contents.items():
            with staging.create(folder / file_name) as file:
                file.write(data)
    return folder / f"{folder.name}.g"


def _template(name: str) -> Iterator[Traversable]:
    return files(__package__).joinpath(name).iterdir()
