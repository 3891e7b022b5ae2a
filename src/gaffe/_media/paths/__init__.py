"""Curves, their outlines, and distances along them."""
