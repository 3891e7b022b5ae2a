"""Prepares a picture for sampling: halves it, and finds where it is clear or all of one colour."""

from __future__ import annotations

from gaffe._jit.kernels import Canvas, Picture, emitted, kernel, routine
from gaffe._raster.kernels.gil import HELD, reacquire, release_if_long
from gaffe._raster.kernels.hulls import DIRECTIONS, measure_hull
from gaffe._raster.kernels.lanes import BLOCK, I16, I32, I64, Builder, Lanes, Value, pointer
from gaffe._raster.kernels.memory import address_of, pixels_at

# A picture's directory is an array of 64-bit words: the address of each level or 0, then its size, the
# address of its table of detail, and the floats of its hull.
# A level's number is ACROSS times the halvings of its width, plus DOWN times those of its height.
ACROSS, DOWN = 32, 1
WIDTH, HEIGHT, DETAIL, HULL = range(ACROSS * ACROSS, ACROSS * ACROSS + 4)
DIRECTORY_BYTES = 8 * (HULL + 2 * DIRECTIONS)
NONE_MISSING = -1
# The side of the squares of texels in which detail is counted.
TILE = BLOCK


@routine
def _shares(index: int, ratio: float) -> tuple[int, int, int, int]:
    """The first of the three texels that a new one may cover, and their weights out of 256."""
    start = index * ratio
    first = int(start)
    one = min(256, int((first + 1 - start) / ratio * 256 + 0.5))
    two = min(256, int((first + 2 - start) / ratio * 256 + 0.5))
    return first, one, two - one, 256 - two


@routine
def _widened(pixel: int) -> int:
    """The channels in 16 bits each: red, blue, green, alpha."""
    return (pixel | pixel << 24) & 0x00FF00FF00FF00FF


@emitted("int64")
def _weigh(builder: Builder, a: Value, b: Value, c: Value, one: Value, two: Value, three: Value) -> Value:
    """The mean of three widened pixels, by weights out of 256."""
    terms = [
        Lanes.of(builder, [pixel]).viewed(I16) * Lanes.everywhere(builder, weight, I16, 4)
        for pixel, weight in ((a, one), (b, two), (c, three))
    ]
    return (terms[0] + terms[1] + terms[2] + 128 >> 8).viewed(I64)[0]


@routine
def _mean(a: int, b: int, c: int, d: int) -> int:
    mean = (
        _widened(a) + _widened(b) + _widened(c) + _widened(d) + 0x0002000200020002 >> 2 & 0x00FF00FF00FF00FF
    )
    return mean | mean >> 24


@kernel
def shrink(smaller: Canvas, larger: Picture) -> None:
    """Averages by area, so that a level of odd size covers the same rectangle and still tiles."""
    height, width = larger.shape
    new_height, new_width = smaller.shape
    gil = release_if_long(HELD, larger.size)
    for y in range(new_height):
        row, upper, centre, lower = _shares(y, height / new_height)
        top = pixels_at(address_of(larger) + 4 * width * row)
        middle = pixels_at(address_of(larger) + 4 * width * min(row + 1, height - 1))
        bottom = pixels_at(address_of(larger) + 4 * width * min(row + 2, height - 1))
        out = pixels_at(address_of(smaller) + 4 * new_width * y)
        if width == 2 * new_width and height % new_height == 0:
            below = middle if height > new_height else top
            for x in range(new_width):
                out[x] = _mean(top[2 * x], top[2 * x + 1], below[2 * x], below[2 * x + 1])
            continue
        if width == new_width and height == 2 * new_height:
            for x in range(new_width):
                out[x] = _mean(top[x], top[x], middle[x], middle[x])
            continue
        for x in range(new_width):
            a, left, inner, right = _shares(x, width / new_width)
            b, c = min(a + 1, width - 1), min(a + 2, width - 1)
            mean = _weigh(
                _weigh(_widened(top[a]), _widened(top[b]), _widened(top[c]), left, inner, right),
                _weigh(_widened(middle[a]), _widened(middle[b]), _widened(middle[c]), left, inner, right),
                _weigh(_widened(bottom[a]), _widened(bottom[b]), _widened(bottom[c]), left, inner, right),
                upper,
                centre,
                lower,
            )
            out[x] = mean | mean >> 24
    reacquire(gil)


@emitted("boolean")
def _differs(builder: Builder, row: Value, color: Value) -> Value:
    """Whether any of TILE + 1 texels has another colour."""
    first, shifted = (Lanes.load(builder, pointer(builder, row, I32, I64(n))) for n in (0, 1))
    wanted = Lanes.everywhere(builder, color)
    return builder.not_((first.test("==", wanted) & shifted.test("==", wanted)).all())


@kernel
def survey(hull: int, sums: Canvas, picture: Picture) -> None:
    """Writes the hull, and a summed-area table of the tiles with detail, whose first row and column are 0.

    A tile has none if it is of one colour, together with the next texel to its right and below.
    So a rectangle of tiles with no detail is all of one colour.
    """
    height, width = picture.shape
    gil, table, columns = release_if_long(HELD, picture.size), pixels_at(address_of(sums)), sums.shape[1]
    measure_hull(hull, picture)
    for column in range(columns):
        table[column] = 0
    for row in range(1, len(sums)):
        top, count = (row - 1) * TILE, 0
        table[row * columns] = 0
        for column in range(1, columns):
            left, has_detail = (column - 1) * TILE, False
            corner = address_of(picture) + 4 * (top * width + left)
            color = pixels_at(corner)[0]
            for y in range(min(TILE + 1, height - top)):
                if left + TILE < width:
                    has_detail |= _differs(corner + 4 * width * y, color)
                else:
                    for x in range(width - left):
                        has_detail |= pixels_at(corner)[width * y + x] != color
            count += has_detail
            table[row * columns + column] = table[(row - 1) * columns + column] + count
    reacquire(gil)
