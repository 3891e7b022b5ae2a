"""SVG files: read, made plain, and drawn by resvg."""
