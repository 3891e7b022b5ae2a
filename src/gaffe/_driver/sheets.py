"""Writes the one picture of `gaffe sheet`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from gaffe._base.bitmap import Pixels
from gaffe._driver.production import Production
from gaffe._driver.render_plan import check_outputs
from gaffe._output.pictures import write_picture
from gaffe._output.publication import Publication
from gaffe._output.target import sheet_ending
from gaffe._render.job import Listener


def write_sheet(
    production: Production, named: Path | None, draw: Callable[[], Pixels], listener: Listener
) -> Path:
    """Gives the path, which comes from the script's prefix unless the user has `named` one."""
    path = named or Path(f"{production.score.prefix}-sheet.png")
    ending = sheet_ending(path)
    check_outputs(production, [path], is_callers=named is not None)
    own, others = ([path], []) if named else ([], [path])
    publication = Publication(path, production.files, listener.warning, named=own, unnamed=others)
    with publication, publication.create(path) as file:
        write_picture(file, draw(), ending)
    return path
