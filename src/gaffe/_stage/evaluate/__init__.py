"""The second phase: works out the properties of nodes at one time."""
