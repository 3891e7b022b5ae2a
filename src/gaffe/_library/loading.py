"""Loads the pictures that a built-in's arguments name, each once for the whole script."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from gaffe._base.diagnostics import Fault
from gaffe._media.art import Art
from gaffe._media.image.pictures import Picture
from gaffe._score.protocols import CompileContext


def open_picture(context: CompileContext, argument: str) -> Picture:
    return context.open(argument, partial(load_picture, context))


def load_picture(context: CompileContext, name: str, folder: Path) -> Picture:
    """One file, or one part of it, is one picture, however it is spelled."""
    first, *more = art_of(context).named(name, folder, context.warn)
    if more:
        raise Fault(
            f"`{name}` is {1 + len(more)} cels, and one picture is needed here", "name one of its cels"
        )
    return first.picture


def art_of(context: CompileContext) -> Art:
    return context.once("art", lambda: Art(context.files))
