"""Finds what lies still at the bottom of many frames, so that it is drawn once."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import takewhile
from typing import cast

from gaffe._display.digest import digest
from gaffe._display.items import DisplayList, Item, Shapes, Sprites, changed
from gaffe._raster import may_meet


def split_backdrop(display_lists: list[DisplayList]) -> tuple[DisplayList, list[DisplayList]] | None:
    """The backdrop that all share, and the rest of each; None if they share nothing."""
    first = display_lists[0]
    if len(display_lists) < 2 or any(each.background != first.background for each in display_lists):
        return None
    whole = rows = 0
    for alike in zip(*(each.items for each in display_lists), strict=False):
        if not _are_equal(alike):
            rows = _shared_rows(alike)
            break
        whole += 1
    # Pictures that meet must be drawn together, or there would be a seam.
    if (whole or rows) and any(
        may_meet(_pictures_around(each, whole, rows), each.size) for each in display_lists
    ):
        while whole and isinstance(first.items[whole - 1], Sprites):
            whole -= 1
        rows = 0
    if not (whole or rows):
        return None

    def rest(items: tuple[Item, ...]) -> tuple[Item, ...]:
        return (_rows(items[0], slice(rows, None)), *items[1:]) if rows else items

    shared = (*first.items[:whole], *([_rows(first.items[whole], slice(rows))] if rows else []))
    return changed(first, items=shared), [
        changed(each, items=rest(each.items[whole:])) for each in display_lists
    ]


def _pictures_around(display_list: DisplayList, whole: int, rows: int) -> list[Sprites]:
    """The run of pictures that would be cut after so many items and rows, if there is one."""

    def leading(items: Iterable[Item]) -> list[Sprites]:
        return cast(list[Sprites], list(takewhile(lambda item: isinstance(item, Sprites), items)))

    before, after = leading(reversed(display_list.items[:whole])), leading(display_list.items[whole:])
    return before[::-1] + after if after and (before or rows) else []


def _are_equal(items: tuple[Item, ...]) -> bool:
    wanted = digest(items[0])
    return all(digest(item) == wanted for item in reversed(items[1:]))


def _shared_rows(items: tuple[Item, ...]) -> int:
    """Still things and moving ones are often in one batch."""
    if not all(isinstance(item, Sprites | Shapes) for item in items):
        return 0
    least, most = 0, min(len(item.tints) for item in items if isinstance(item, Sprites | Shapes))
    while least < most:
        middle = min(2 * least + 1, (least + most + 1) // 2)
        if _are_equal(tuple(_rows(item, slice(least, middle)) for item in items)):
            least = middle
        else:
            most = middle - 1
    return least


def _rows(batch: Item, rows: slice) -> Item:
    assert isinstance(batch, Sprites | Shapes)
    return batch.only(rows)
