"""What the user is told of an export: a notice for each cause, which names its nodes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from gaffe._base.diagnostics import printable

_MOST_NAMED = 5


class Notes:
    def __init__(self) -> None:
        self._drawn: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._extended: dict[str, None] = {}

    def stored_as_pictures(self, name: str, cause: str) -> None:
        self._drawn[cause][name] = None

    def beyond_the_standard(self, name: str) -> None:
        """It needs a blur or a blend mode, which most players have and the specification has not."""
        self._extended[name] = None

    def notices(self) -> Iterator[str]:
        for cause, names in self._drawn.items():
            yield f"{_listed(names)} {'is' if len(names) == 1 else 'are'} stored as pixels: {cause}"
        if self._extended:
            yield (
                f"the blur, shadow, glow or blending of {_listed(self._extended)} needs a player that has "
                "effects, such as ThorVG, dotLottie, or lottie-web with its SVG renderer"
            )


def _listed(names: Iterable[str]) -> str:
    """A name with a space is a description, since no node's has one."""
    words = [name if " " in name else f"`{printable(name)}`" for name in names]
    if len(words) > _MOST_NAMED + 1:
        words[_MOST_NAMED:] = [f"{len(words) - _MOST_NAMED} more"]
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]
