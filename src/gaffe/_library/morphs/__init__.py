"""`morph`, which turns one shape or text into another."""
