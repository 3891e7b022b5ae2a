"""SVG files: read, made plain, and drawn by resvg.

`reader` parses a file (`tree`), follows its `links`, applies its CSS (`cascade`), and rewrites what resvg
would draw unlike a browser (`resolving`, `filters`, `text`). A `drawing` has the result rasterised by
the `renderer`. `picture` and `parts` are what a script sees, and `shapes` what Lottie does.
"""
