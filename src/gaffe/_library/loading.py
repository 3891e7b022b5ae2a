"""Loads the pictures that a built-in's arguments name, each once for the whole script."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from gaffe._base.diagnostics import Fault
from gaffe._media.art import Art
from gaffe._media.image.pictures import Picture
from gaffe._score.protocols import Given


def open_picture(given: Given, argument: str) -> Picture:
    return given.open(argument, partial(load_picture, given))


def load_picture(given: Given, name: str, folder: Path) -> Picture:
    """One file, or one part of it, is one picture, however it is spelled."""
    first, *more = art_of(given).named(name, folder, given.warn)
    if more:
        raise Fault(
            f"`{name}` is {1 + len(more)} cels, and one picture is needed here", "name one of its cels"
        )
    return first.picture


def art_of(given: Given) -> Art:
    return given.once("art", lambda: Art(given.files))
