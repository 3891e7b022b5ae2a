"""The files of definitions that come with gaffe, written in gaffe."""

from __future__ import annotations

from pathlib import Path

from gaffe._base.diagnostics import Fault, listing, suggest

_SCHEME = "gaffe:"


def bundled(name: str) -> Path | None:
    """The file that a name such as `gaffe:motions` stands for; None for any other name."""
    if not name.startswith(_SCHEME):
        return None
    known = {_SCHEME + path.stem: path for path in sorted(Path(__file__).parent.glob("*.g"))}
    if name not in known:
        raise Fault(f"gaffe has no `{name}`", *suggest(name, known) or [f"it has {listing(known, 'and')}"])
    return known[name]
