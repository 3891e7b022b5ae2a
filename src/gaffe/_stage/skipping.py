"""A simulation that nothing reads need not be stepped.

A stage may leave simulations out in the hope that nothing will. If something does, it stops with `Missed`
and is run again, so whatever it gives is exactly what it would give with all of them.
"""

from __future__ import annotations

from typing import Final

# Stands for the state of a simulation that is left out.
SKIPPED: Final = object()


class Missed(Exception):
    """A simulation that was left out has been read."""
