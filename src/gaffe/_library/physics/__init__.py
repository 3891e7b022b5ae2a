"""Crowds and physics: the nodes that are simulated."""

from gaffe._library.physics.cloths import CLOTH
from gaffe._library.physics.emitters import BURST, EMITTER
from gaffe._library.physics.flocks import FLOCK
from gaffe._library.physics.ropes import ROPE

BUILTINS = (EMITTER, BURST, FLOCK, ROPE, CLOTH)
