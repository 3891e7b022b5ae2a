"""The stated limits. Input past one is refused; docs/reference/limits.md lists them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

NESTING = 100
SLOTS = 10_000_000
FRAME_SIDE = 16_384
PICTURE_PIXELS = 256_000_000
ANIMATION_FRAMES = 10_000
VIDEO_FRAMES = 2_000_000
VIDEO_PIXELS = 40_000_000
TEXT_BYTES = 10_000_000
FILE_BYTES = 2_000_000_000
UPLOAD_BYTES = 50_000_000
SVG_ELEMENTS = 1_000_000
SVG_SECONDS = 8
UNPACKED_BYTES = 100_000_000
ERRORS = 100
# Of a line that a voice speaks.
LINE_CHARACTERS = 1000
LINE_PHONEMES = 2000
WORD_CHARACTERS = 100
TEXT_CHARACTERS = 100_000
# Of the polygons that draw a text's fill, or its stroke.
TEXT_POINTS = 10_000_000
FORMULA_CHARACTERS = 5000
FORMULA_NESTING = 50
# Letters, or separate pieces of a path, on either side of a `morph`.
MORPH_PIECES = 5000
SCREENPLAY_BYTES = 500_000
SCREENPLAY_LINE = 5000
SCREENPLAY_PARAGRAPHS = 10_000
FILM_SECONDS = 4 * 3600
FPS = 1000
NODES = 1_000_000
UNROLLED = 2_000_000
NODE_CHOICE_PARTS = 10_000
FUNCTION_PARTS = 10_000
SPAWNED_NODES = 20_000
STEPS = 40_000
DASHES = 10_000
OVERLAYS = 250
SIGNAL_CHAIN = 1000
# Of repetitions that have to be run to find the film's length.
OPEN_STEPS = 100_000
OPEN_SECONDS = 600
LOTTIE_FRAMES = 20_000
# In all frames together.
LOTTIE_SHAPES = 2_000_000
LOTTIE_PICTURE_BYTES = 200_000_000

# Blocks, actions and brackets may each nest to the limit, and each level takes several Python frames.
_PYTHON_DEPTH = 60 * NESTING
_depth_lock = Lock()
# Python's recursion limit as each block that is under way found it.
_limits_found: list[int] = []


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Makes room for a deeply nested script. The last block to end puts Python's limit back."""
    with _depth_lock:
        _limits_found.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_limits_found[-1], _PYTHON_DEPTH))
    try:
        yield
    finally:
        with _depth_lock:
            sys.setrecursionlimit(_limits_found.pop())
