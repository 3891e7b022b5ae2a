"""Voices that speak written lines: their models, synthesis, and the lines that are cached or kept."""
