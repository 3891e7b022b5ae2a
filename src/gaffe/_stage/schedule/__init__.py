"""The first phase: decides when each operation starts and ends."""
