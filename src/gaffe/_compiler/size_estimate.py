"""Tells quickly whether actors or actions that branch again and again would pass a limit."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field

_SUSPICIOUS = 5000
_DEEP = 12


@dataclass
class SizeEstimate:
    """Once a recursion or a deep nest has grown large, a use with arguments met before is only counted.

    Such a pass can only refuse the script or let it through, so it stops once the nodes are counted.
    """

    is_running: bool = False
    is_done: bool = False
    sizes: dict[Hashable, int] = field(default_factory=dict)

    def takes_up(self, made: int, depth: int, is_recursion: bool) -> bool:
        self.is_running |= (is_recursion or depth > _DEEP) and made > _SUSPICIOUS
        return self.is_running
