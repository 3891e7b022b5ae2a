"""Timed scripts: runs a Score forward, without pixels, and makes a Reel of it. It names no operation."""
