"""The Score, which is the compiled script, and the terms in which built-ins are declared."""
