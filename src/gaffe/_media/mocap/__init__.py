"""Recorded motion, and the skeletons that it moves."""
