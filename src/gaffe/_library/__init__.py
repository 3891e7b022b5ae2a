"""Every built-in, each in one place: its declaration, its length and its behaviour."""
