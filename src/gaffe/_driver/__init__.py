"""Drives the phases for every front end, from a script and options to files or answers."""
