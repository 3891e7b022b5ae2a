"""Batch rendering: one film for each row of a table."""
