"""A Reel to files: which frames to draw, on which threads, and where they go."""
