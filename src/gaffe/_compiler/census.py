"""Tells quickly whether an actor that branches into itself would pass the limit on nodes."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

_SUSPICIOUS = 5000


class WithinLimit(Exception):
    """The count is done, but it left instances empty, so the script has to be compiled anew."""


@dataclass
class Census:
    """Once a recursion has grown large, an instance with arguments that were met before is only counted."""

    is_running: bool = False
    sizes: dict[Hashable, int] = field(default_factory=dict)

    def takes_up(self, declared: int, is_recursion: bool) -> bool:
        self.is_running |= is_recursion and declared > _SUSPICIOUS
        return self.is_running
