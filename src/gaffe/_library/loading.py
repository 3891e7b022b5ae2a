"""Loads the pictures that a built-in's arguments name, each once for the whole script."""

from __future__ import annotations

from pathlib import Path

from gaffe._base.diagnostics import Fault, listing
from gaffe._media.art import Art
from gaffe._media.image.cels import Cel
from gaffe._media.image.pictures import Picture
from gaffe._model.placement import BLENDS
from gaffe._score.protocols import CompileContext


def open_picture(context: CompileContext, argument: str) -> Picture:
    """A node whose `picture` is a part of a layered file takes that part's blend mode."""
    cel = context.open(argument, lambda name, folder: _load_cel(context, name, folder))
    if argument == "picture" and cel.blend != "normal" and "blend" not in context.node.given:
        context.assume("blend", blend_of(context, cel))
    return cel.picture


def blend_of(context: CompileContext, cel: Cel) -> str:
    """The value of `blend` that draws it as its file does, or else normal, with a warning."""
    if cel.blend in BLENDS:
        return cel.blend
    message = (
        f"the part `{cel.name}` has the blend mode `{cel.blend}`, which no node has; it is drawn as normal"
    )
    hint = f"name a group that also holds what lies under it, or give `blend:` {listing(BLENDS)}"
    context.warn(Fault(message, hint))
    return "normal"


def load_picture(context: CompileContext, name: str, folder: Path) -> Picture:
    """One file, or one part of it, is one picture, however it is spelled."""
    return _load_cel(context, name, folder).picture


def _load_cel(context: CompileContext, name: str, folder: Path) -> Cel:
    first, *more = art_of(context).named(name, folder, context.warn)
    if more:
        raise Fault(
            f"`{name}` is {1 + len(more)} cels, and one picture is needed here", "name one of its cels"
        )
    return first


def art_of(context: CompileContext) -> Art:
    return context.once("art", lambda: Art(context.files))
