"""Finds a drawn figure in a photograph: its outline, its joints and its face."""
