"""Directing: shots, casts, entrances and the art of the sets."""
