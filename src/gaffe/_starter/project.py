"""Makes a new project from the folder `files`."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path

from gaffe._base.diagnostics import Fault, WrongCall, printable
from gaffe._output.staging import Staging

_PLACEHOLDER = "starter"


def start_project(folder: Path) -> Path:
    """Gives the path of its script."""
    name = folder.name
    if name in ("", "..") or printable(name) != name or '"' in name or "\\" in name:
        raise WrongCall(f"`{folder}` cannot name a project", "give a plain name, such as `hello`")
    try:
        is_taken = folder.exists() and (not folder.is_dir() or any(folder.iterdir()))
    except OSError as error:
        raise Fault(f"cannot make `{folder}`: {error.strerror}", "choose another name") from None
    if is_taken:
        raise Fault(f"`{folder}` already exists", "choose another name")
    with Staging() as staging:
        for entry in files(__package__).joinpath("files").iterdir():
            data = entry.read_bytes()
            with staging.create(folder / entry.name.replace(_PLACEHOLDER, name)) as file:
                file.write(
                    data.replace(_PLACEHOLDER.encode(), name.encode()) if entry.name.endswith(".g") else data
                )
    return folder / f"{name}.g"
