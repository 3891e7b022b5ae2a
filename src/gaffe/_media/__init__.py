"""Readers of what a script names: pictures, paths, fonts and text, to arrays."""
