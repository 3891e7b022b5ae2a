"""What `import "gaffe:name"` brings: the file `_library/name.g`, and the operations that name that bundle."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from gaffe._base.diagnostics import Fault, listing, suggest
from gaffe._base.source import LIBRARY, Source, Span

_SCHEME = "gaffe:"
_PAGES = {
    "charts": "docs/reference/data.md",
    "effects": "docs/reference/text.md",
    "sets": "docs/guides/directing.md",
}


def _bundles() -> dict[str, Path]:
    return {_SCHEME + path.stem: path for path in sorted(LIBRARY.glob("*.g"))}


def bundled(name: str) -> Path | None:
    """The file that a name such as `gaffe:motions` stands for; None for any other name."""
    if not name.startswith(_SCHEME):
        return None
    known = _bundles()
    if name not in known:
        raise Fault(f"gaffe has no `{name}`", *suggest(name, known) or [f"it has {listing(known, 'and')}"])
    return known[name]


def is_bundled(source: Source) -> bool:
    return source.is_bundled


def usage_hint(usage: str, bundle: Source) -> str:
    if page := _PAGES.get(Path(bundle.name).stem):
        return f"{page} says what `{usage}` takes"
    return f"docs/reference/rig-motion.md says what `{usage}` takes, and which joints it needs"


def move_to_call(fault: Fault, calls: Sequence[tuple[str, Span]]) -> list[tuple[str, Span]]:
    """A user cannot mend a bundle, so a fault in one is the call's. Gives the calls that lead there."""
    if fault.span is not None and is_bundled(fault.span.source):
        for number, (name, span) in enumerate(calls):
            if not is_bundled(span.source):
                fault.span, fault.hints = span, (usage_hint(name, fault.span.source),)
                return list(calls[number + 1 :])
    return list(calls)


def import_hint(bundle: str) -> str:
    return f'start the script with `import "{bundle}";`'


def suggest_import(action: str) -> tuple[str, ...]:
    """A hint that names the bundle with this action or actor, or nothing."""
    return tuple(
        import_hint(name)
        for name, path in _bundles().items()
        if action in re.findall(r"^act(?:ion|or) ([a-z]\w*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    )
