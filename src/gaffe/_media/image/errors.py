"""What every reader of bitmaps refuses, in the same words."""

from __future__ import annotations

from gaffe._base import limits
from gaffe._base.diagnostics import Fault


def cut_short(name: str) -> Fault:
    return Fault(f"`{name}` is cut short: it ends before its picture does", "copy or export it again")


def damaged(name: str, cause: str) -> Fault:
    return Fault(f"`{name}` is damaged: {cause}", "copy or export it again")


def too_large(name: str, size: str = "") -> Fault:
    limit = f"the limit of {limits.PICTURE_PIXELS // 1_000_000} megapixels"
    return Fault(f"`{name}` is {size}larger than {limit}", "scale it down, or cut it into parts")


def check_size(width: int, height: int, name: str) -> None:
    if width * height > limits.PICTURE_PIXELS:
        raise too_large(name, f"{width} × {height} px, ")
    if min(width, height) < 1:
        raise damaged(name, f"its size is {width} × {height} px")
