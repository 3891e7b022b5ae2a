"""Carries motion capture from a performer in space over to a flat puppet."""
