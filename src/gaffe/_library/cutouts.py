"""`cutout:`, on a sprite or a puppet: the main figure of a photo, with all else clear."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from gaffe._base.bitmap import Bitmap
from gaffe._base.diagnostics import placed_at
from gaffe._base.geometry import Pair
from gaffe._base.reloaded_bitmap import ReloadedBitmap
from gaffe._base.tiled_bitmap import small_enough
from gaffe._library.puppets.rigged_picture import traced
from gaffe._media.image.pictures import BitmapPicture, Picture
from gaffe._media.image.stills import from_pixels
from gaffe._rig.finding.cutout import Cutout
from gaffe._rig.finding.findings import Findings, find_figure
from gaffe._rig.skinning.matte import Matte
from gaffe._score.declarations import Box
from gaffe._score.protocols import CompileContext

CUTOUT_MEANING = "keeps only the main figure of a photo or scan, and evens its light"


@dataclass(frozen=True, eq=False)
class CutOutPicture:
    """It keeps its page's size, so places in it are the photo's. `box` is the figure's, if known."""

    _page: Picture
    _cutout: Cutout
    box: Box | None = None
    has_alpha: bool = True
    _lifted: dict[bytes, Bitmap] = field(default_factory=dict)

    @property
    def size(self) -> Pair:
        return self._page.size

    def bitmap(self, scale: float) -> Bitmap:
        page, lift = small_enough(self._page.bitmap(scale)), self._cutout.lift
        if page.digest not in self._lifted:
            load = from_pixels(lambda: lift(page))
            if isinstance(page, ReloadedBitmap):
                load = lambda halvings: lift(page.load(halvings))  # noqa: E731
            recipe = page.digest + self._cutout.digest()
            self._lifted[page.digest] = ReloadedBitmap(page.width, page.height, recipe, False, load)
        return self._lifted[page.digest]

    def cels(self, columns: int, rows: int) -> tuple[Picture, ...]:
        return BitmapPicture(self.bitmap(1)).cels(columns, rows)

    def without(self, color: tuple[int, int, int]) -> Picture:
        return CutOutPicture(self._page.without(color), self._cutout)


def findings_of(context: CompileContext, picture: Picture, name: str) -> Findings:
    """Faults and warnings are placed at the argument `picture`."""

    def search() -> Findings:
        found = find_figure(traced(picture), picture.size, name)
        if several := found.several(name):
            several.span = context.where("picture")
            context.warn(several)
        return found

    with placed_at(context.where("picture")):
        return context.once(("findings", picture), search)


def masked(picture: Picture, mask: Matte | None) -> Picture:
    whole = np.array([0.0, 0, 1, 1])
    return picture if mask is None else CutOutPicture(picture, Cutout(whole, mask.alpha, None, False))


def cut_out(context: CompileContext, picture: Picture, name: str) -> Picture:
    found = findings_of(context, picture, name)
    cutout, box = found.cutout, (complex(*found.box[:2]), complex(*found.box[2:]))
    return context.once(
        ("cut out", picture), lambda: CutOutPicture(picture, cutout, box) if cutout else picture
    )
