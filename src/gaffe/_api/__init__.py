"""The Python front, and what it shares with the command line."""
