"""Tree to Score. It reads the library's declarations, and names no operation."""
