"""gaffe turns drawings and a short script into a 2D cartoon."""
