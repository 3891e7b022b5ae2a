"""Counted scripts: a Score to its queue of slots, and the queue to a Reel."""
