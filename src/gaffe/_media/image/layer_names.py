"""Picking one layer of a file by its name, or by its groups' names and its own: `Left/Arm`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TypeVar
from unicodedata import normalize

from gaffe._base.diagnostics import Fault, listing, suggest

T = TypeVar("T")
# The names of a layer's groups, outermost first, and then its own.
LayerPath = tuple[str, ...]
_MOST_LISTED = 8


def pick_layer(
    wanted: str, layers: Sequence[tuple[LayerPath, T]], file: str, ids: Mapping[str, T] | None = None
) -> T:
    """An id comes before a name. Outer groups may be left out; a leading `/` says that none is."""
    if ids and wanted in ids:
        return ids[wanted]
    found = _matching(wanted, layers)
    if len(found) == 1:
        return found[0][1]
    if not found:
        names = list(dict.fromkeys([*(path[-1] for path, _ in layers), *(ids or ())]))
        paths = ["/".join(path[-wanted.count("/") - 1 :]) for path, _ in layers]
        raise unknown_name(f"`{file}` has no part `{wanted}`", wanted, names, paths)
    id_of = {id(layer): name for name, layer in (ids or {}).items()}
    ways = [_shortest(path, found) or id_of.get(id(layer)) for path, layer in found[:_MOST_LISTED]]
    hints = [f"pick one: {listing(f'#{way}' for way in ways if way)}"] if any(ways) else []
    hints += [] if all(ways) else ["give the layers of one group different names"]
    raise Fault(f"`{file}` has {len(found)} parts named `{wanted}`", *hints)


def unknown_name(message: str, wanted: str, names: Sequence[str], also: Sequence[str] = ()) -> Fault:
    if not names:
        return Fault(message, "nothing in it has a name; name what you need")
    more = ", among others" * (len(names) > _MOST_LISTED)
    known = f"it has {listing(names[:_MOST_LISTED], 'and')}{more}"
    return Fault(message, *(suggest(wanted, [*names, *also]) or (known,)))


def draws_nothing(part: str, file: str) -> Fault:
    return Fault(f"`{part}` in `{file}` draws nothing", "draw in it, or show the layers inside it")


def _spellings(path: LayerPath) -> list[str]:
    names = [normalize("NFC", name.strip()) for name in path]
    return [*("/".join(names[-count:]) for count in range(1, len(names) + 1)), "/".join(["", *names])]


def _matching(wanted: str, layers: Sequence[tuple[LayerPath, T]]) -> list[tuple[LayerPath, T]]:
    spelled = normalize("NFC", wanted.strip())
    return [layer for layer in layers if spelled in _spellings(layer[0])]


def _shortest(path: LayerPath, rivals: Sequence[tuple[LayerPath, T]]) -> str | None:
    return next((way for way in _spellings(path) if len(_matching(way, rivals)) == 1), None)
