"""Fonts, and text shaped and laid out as paths."""
