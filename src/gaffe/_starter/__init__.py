"""The project that `gaffe new` makes."""
