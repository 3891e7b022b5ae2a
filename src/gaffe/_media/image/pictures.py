"""Pictures as a sprite sees them, whether they are bitmaps or drawings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._base.reloaded_bitmap import ReloadedBitmap
from gaffe._media.image.bitmaps import keyed
from gaffe._media.image.stills import from_pixels

if TYPE_CHECKING:
    pass

_MOST_CELS = 100_000


class Picture(Protocol):
    """Hashable by identity. A `scale` is in frame pixels per natural pixel."""

    @property
    def size(self) -> Pair:
        """In natural pixels."""

    @property
    def has_alpha(self) -> bool:
        """Whether its file can say that a pixel is clear."""

    def bitmap(self, scale: float) -> Bitmap:
        """Covers exactly the picture's rectangle, and is sharp at `scale`. It may be a TiledBitmap."""

    def cels(self, columns: int, rows: int) -> tuple[Picture, ...]:
        """Equal parts, row by row. `cut_grid` checks the counts first."""

    def without(self, color: tuple[int, int, int]) -> Picture:
        """Opaque pixels of that colour become clear."""


@dataclass(frozen=True, eq=False)
class BitmapPicture:
    _bitmap: Bitmap
    has_alpha: bool = True

    @property
    def size(self) -> Pair:
        return complex(self._bitmap.width, self._bitmap.height)

    def bitmap(self, scale: float) -> Bitmap:
        return self._bitmap

    def cels(self, columns: int, rows: int) -> tuple[Picture, ...]:
        width, height = self._bitmap.width, self._bitmap.height
        if width % columns or height % rows:
            raise Fault(
                f"a sheet of {width} × {height} px does not divide into {columns} × {rows} equal cels",
                "`grid` is (columns, rows); check the counts, or crop the sheet",
            )
        grid = self._bitmap.pixels.reshape(rows, height // rows, columns, width // columns, 4).swapaxes(1, 2)
        return tuple(BitmapPicture(Bitmap(cel.copy())) for row in grid for cel in row)

    def without(self, color: tuple[int, int, int]) -> Picture:
        if not isinstance(whole := self._bitmap, ReloadedBitmap):
            return BitmapPicture(keyed(whole, color))
        load, recipe = from_pixels(lambda: keyed(whole.load(0), color)), whole.digest + bytes(color)
        return BitmapPicture(ReloadedBitmap(whole.width, whole.height, recipe, False, load))


def cut_grid(picture: Picture, columns: int, rows: int) -> tuple[Picture, ...]:
    """The cels of a sheet, row by row. None shows anything of its neighbours."""
    if min(columns, rows) < 1 or columns * rows > _MOST_CELS:
        raise Fault(
            f"a sheet cannot be cut into {columns} × {rows} cels",
            f"give at least one column and one row, and at most {_MOST_CELS:,} cels",
        )
    return picture.cels(columns, rows)
