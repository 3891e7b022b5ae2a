"""Video files: what is in one, and its frames in any order."""
