"""The third phase: turns the properties of all nodes into a display list."""
