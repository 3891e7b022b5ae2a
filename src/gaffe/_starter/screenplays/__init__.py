"""A project from a Fountain screenplay: it is read, blocked, cut into shots, and written as a script."""
