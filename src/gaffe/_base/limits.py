"""The stated limits. Input past one is refused; docs/limits.md lists them."""

NESTING = 100
SLOTS = 10_000_000
FRAME_SIDE = 16_384
PICTURE_PIXELS = 256_000_000
TEXT_BYTES = 10_000_000
FILE_BYTES = 2_000_000_000
ERRORS = 100
FILM_SECONDS = 4 * 3600
FPS = 1000
NODES = 1_000_000
UNROLLED = 2_000_000
SPAWNED_NODES = 20_000
SIGNAL_CHAIN = 1000
# Of repetitions that have to be run to find the film's length.
OPEN_STEPS = 100_000
OPEN_SECONDS = 600
