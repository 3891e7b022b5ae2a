"""Fuzzes the readers that gaffe has of its own: `python -m fuzz --help`."""
