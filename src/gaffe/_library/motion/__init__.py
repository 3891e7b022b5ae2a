"""The operations that change any node's properties."""
