"""Tells quickly whether actors or actions that branch again and again would pass a limit."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

_SUSPICIOUS = 5000
_DEEP = 12


class WithinLimit(Exception):
    """The count is done, but it cut corners, so the script has to be compiled anew."""


@dataclass
class SizeEstimate:
    """Once a recursion or a deep nest has grown large, a use with arguments met before is only counted."""

    is_running: bool = False
    sizes: dict[Hashable, int] = field(default_factory=dict)

    def takes_up(self, made: int, depth: int, is_recursion: bool) -> bool:
        self.is_running |= (is_recursion or depth > _DEEP) and made > _SUSPICIOUS
        return self.is_running
