"""Takes display lists apart into marks. What Lottie cannot say is drawn, and becomes a picture."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby, product

import numpy as np
from PIL import Image as Pillow

from gaffe._base.bitmap import Bitmap, Pixels
from gaffe._base.color import BLACK, CLEAR, WHITE, Color
from gaffe._base.geometry import Floats, Matrix, Outline
from gaffe._display.digest import digest
from gaffe._display.items import Blend, DisplayList, Group, Halo, Inset, Item, Mesh, Shapes, Sprites
from gaffe._lottie import marks
from gaffe._lottie.marks import (
    PLAIN,
    Content,
    Filled,
    Image,
    Mark,
    Sheet,
    Tiles,
    colored,
    moved,
    product_of,
    tint_of,
)
from gaffe._lottie.notes import Notes
from gaffe._lottie.pictures import PictureAssets, difference
from gaffe._lottie.puppets import Puppets
from gaffe._lottie.tracks import Crowd
from gaffe._media.svg.geometry import stretch_of
from gaffe._media.svg.picture import SvgPicture
from gaffe._model.parts import FULL_LIGHT
from gaffe._output.patches import bounds
from gaffe._raster import draw
from gaffe._score.score import Node

_BLENDS = {Blend.NORMAL: marks.NORMAL, Blend.MULTIPLY: marks.MULTIPLY, Blend.SCREEN: marks.SCREEN}
# With more layers than this on screen for one node, players drop frames.
_MOST_COPIES = 400
# In frame pixels: small tiles are gathered into blocks of at least this side.
_BLOCK_SIDE = 256
_MOST_TILES = 4096
# Lighting is smooth, so its pictures are this many times coarser than the frame.
_LIGHT_COARSENESS = 4
_FARTHEST = 1e9
_SQUARE = Outline.box(-0.5 - 0.5j, 1 + 1j)
Marks = tuple[Mark, ...]
Size = tuple[int, int]


class Reader:
    """Give it a film's frames in order."""

    def __init__(self, pictures: PictureAssets, notes: Notes) -> None:
        self._pictures, self._notes, self._puppets = pictures, notes, Puppets(pictures, notes)
        self._crowds: defaultdict[Hashable, Crowd] = defaultdict(Crowd)
        self._drawn: dict[bytes, Image | None] = {}
        self._lighting: dict[bytes, Marks] = {}
        self._name = cache(_name)
        self._opaque: dict[bytes, bool] = {}

    def marks(self, frame: DisplayList) -> Marks:
        """A scene is one sheet, so that it keeps its layers through a transition."""
        return (self._inset(Inset(frame)),) if frame.nodes else self._frame(frame)

    def _inset(self, inset: Inset) -> Mark:
        frame, place = inset.display_list, Matrix.placing(complex(inset.left, inset.top))
        return Mark(
            (frame.nodes, frame.size), _name(frame.nodes), Sheet(self._frame(frame), frame.size), place
        )

    def _frame(self, frame: DisplayList) -> Marks:
        ground = Mark("background", "background", Filled(_box(frame.size), frame.background))
        return (ground,) * (frame.background.alpha > 0) + self._items(
            frame.items, frame.size, frame.background
        )

    def _items(self, items: Sequence[Item], size: Size, ground: Color = CLEAR) -> Marks:
        items, found = self._with_plain_dissolve(items), list[Mark]()
        read = [self._item(item, size) for item in items]
        for is_drawn, run in groupby(enumerate(read), lambda each: isinstance(each[1], str)):
            places, results = zip(*run, strict=True)
            if not is_drawn:
                found += (mark for result in results for mark in result)
                continue
            for place, cause in zip(places, results, strict=True):
                for node in dict.fromkeys(_nodes(items[place])) or [None]:
                    self._notes.stored_as_pictures(_name((node,)), cause)
            under, own = tuple(items[: places[0]]), tuple(items[places[0] : places[-1] + 1])
            found += self._picture(DisplayList(size, ground, under), own)
        return tuple(found)

    def _item(self, item: Item, size: Size) -> Marks | str:
        """Its marks, or else why it has to be drawn."""
        if getattr(item, "blend", Blend.NORMAL) not in _BLENDS:
            return "Lottie has no `blend: add`; `blend: screen` would keep the shapes"
        match item:
            case Shapes():
                return self._shapes(item)
            case Sprites():
                return self._sprites(item, size)
            case Group():
                return self._group(item, size)
            case Inset():
                return (self._inset(item),)
            case Mesh():
                return self._puppets.marks(item, size)

    def _shapes(self, batch: Shapes) -> Marks:
        contents = list(map(Filled, batch.outlines, batch.paints))
        placed = self._rows(batch, batch.frame_from_outline, contents)
        return tuple(mark for row, mark in placed if len(batch.outlines[row].points))

    def _rows(
        self, batch: Shapes | Sprites, matrices: Floats, contents: Sequence[Content]
    ) -> Iterator[tuple[int, Mark]]:
        """Each row that shows, with its mark."""
        nodes, blend = batch.nodes, _BLENDS[batch.blend]
        if len(nodes) != len(matrices):
            nodes = (nodes or (None,))[:1] * len(matrices)
        with np.errstate(all="ignore"):
            areas = np.abs(matrices[:, 0] * matrices[:, 4] - matrices[:, 1] * matrices[:, 3])
            shows = (areas > 1e-14) & (np.abs(matrices).max(axis=1) < _FARTHEST) & (batch.tints[:, 3] > 0)
        rows, tints = matrices.tolist(), batch.tints.tolist()
        for row in np.flatnonzero(shows).tolist():
            name = self._name(nodes[row : row + 1])
            if blend:
                self._notes.beyond_the_standard(name)
            yield row, Mark(nodes[row], name, contents[row], Matrix(*rows[row]), tint_of(*tints[row]), blend)

    def _sprites(self, batch: Sprites, size: Size) -> Marks | str:
        count, matrices = len(batch.bitmaps), batch.frame_from_bitmap
        is_crowd = len(batch.nodes) == 1 and (count > 1 or (count and batch.nodes in self._crowds))
        if is_crowd and count > _MOST_COPIES:
            return f"more than {_MOST_COPIES} copies at once would slow a player down"
        numbers = self._crowd_numbers(batch) if is_crowd else [0] * count
        found: list[Mark] = []
        for row, blank in self._rows(batch, matrices, [Sheet((), size)] * count):
            shown = self._bitmap(blank, batch.bitmaps[row], batch)
            pieces = [each._replace(key=(each.key, numbers[row])) for each in shown]
            if batch.tile_x or batch.tile_y:
                if (tiles := _tiled(pieces[0], (batch.tile_x, batch.tile_y), size)) is None:
                    return f"it has more than {_MOST_TILES:,} tiles on screen"
                pieces = tiles
            found += pieces
        return tuple(found)

    def _crowd_numbers(self, batch: Sprites) -> list[int]:
        """Each copy lays the same pictures, so the first picture's place is the copy's."""
        bitmaps, count = batch.bitmaps, len(batch.bitmaps)
        layers = next(n for n in range(1, count + 1) if bitmaps[:n] * (count // n) == bitmaps)
        xx, xy, dx, yx, yy, dy = np.nan_to_num(batch.frame_from_bitmap[::layers].T)
        x, y = bitmaps[0].width / 2, bitmaps[0].height / 2
        numbers = self._crowds[batch.nodes].numbers(xx * x + xy * y + dx + 1j * (yx * x + yy * y + dy))
        return [number for number in numbers for _ in range(layers)]

    def _bitmap(self, mark: Mark, bitmap: Bitmap, batch: Sprites) -> list[Mark]:
        """As what it was drawn from, where that is known."""
        source, node = bitmap.source, mark.key
        if isinstance(source, SvgPicture) and not batch.pixelated:
            unit = complex(bitmap.width / source.size.real, bitmap.height / source.size.imag)
            return [mark._replace(content=source, matrix=mark.matrix @ Matrix.placing(0j, unit))]
        if isinstance(source, Shapes) and not (batch.tile_x or batch.tile_y):
            return [
                mark._replace(
                    content=coat.content,
                    matrix=mark.matrix @ coat.matrix,
                    tint=product_of(mark.tint, coat.tint),
                )
                for coat in self._shapes(source)
            ]
        if isinstance(node, Node) and node.kind.name == "video":
            self._notes.stored_as_pictures(mark.name, "Lottie has no video, so each frame is a picture")
        picture = self._pictures.of_bitmap(bitmap, stretch_of(mark.matrix), batch.pixelated)
        return [mark._replace(content=Image(picture, 0j, complex(bitmap.width, bitmap.height)))]

    def _group(self, group: Group, size: Size) -> Marks | str:
        # Lights are blended over the world. Where that is clear, they would show by themselves.
        if (
            group.light
            and len(group.light) > 1
            and not self._is_opaque(DisplayList(size, items=group.items[:1]))
        ):
            return "Lottie cannot light a clear ground"
        inside, tint, first = self._items(group.items, size), tint_of(*group.tint), _nodes(group)[:1]
        if not inside or not tint[3]:
            return ()
        if group.light:
            inside = self._lit(inside, group.light, size)
        name = _name(first) if first else "a clip"
        if group.sigma > 0 or group.halos or group.blend:
            self._notes.beyond_the_standard(name)
        matte = None if group.clip is None else self._items(group.clip, size)
        body = Mark(("group", first), name, Sheet(inside, size, 0.0, matte, group.inverts_clip))
        if len(group.items) == 1 and isinstance(group.items[0], Inset) and not group.light:
            scene = inside[0]
            if isinstance(scene.content, Sheet) and scene.matrix == Matrix() and scene.content.size == size:
                body = scene._replace(
                    content=scene.content._replace(matte=matte, inverts_matte=group.inverts_clip)
                )
        body = _blurred(body, group.sigma)
        if group.halos:
            under = (mark for halo in group.halos for mark in _halo(body, halo, size))
            body = Mark(("halos", first), name, Sheet((*under, body), size))
        body = body._replace(tint=(1.0, 1.0, 1.0, tint[3]), blend=_BLENDS[group.blend])
        return colored((body,), tint)

    def _lit(self, world: Marks, light: tuple[Item, ...], size: Size) -> Marks:
        """Ambient light is a tint. Lamps are two pictures: one that darkens, and one that brightens."""
        if (
            len(light) == 1
            and isinstance(ambient := light[0], Shapes)
            and isinstance(ambient.paints[0], Color)
        ):
            red, green, blue, _ = (part / FULL_LIGHT for part in ambient.paints[0])
            return colored(world, (red, green, blue, 1.0))
        self._notes.stored_as_pictures("the lighting", "Lottie has no lights")
        self._notes.beyond_the_standard("the lighting")
        if (key := digest(lighting := DisplayList(size, BLACK, light))) not in self._lighting:
            coarse = np.asarray(Pillow.fromarray(draw(lighting)).reduce(_LIGHT_COARSENESS))
            # Players fade a picture's edge, so that lies outside the frame.
            gains = np.pad(coarse, ((2, 2), (2, 2), (0, 0)), "edge") / (255 * FULL_LIGHT)
            extent = _LIGHT_COARSENESS * complex(gains.shape[1], gains.shape[0])
            layers = []
            for blend, shares in (
                (marks.MULTIPLY, np.minimum(gains, 1)),
                (marks.DODGE, 1 - 1 / np.maximum(gains, 1)),
            ):
                pixels = (255 * shares).round().astype(np.uint8)
                pixels[..., 3] = 255
                image = Image(self._pictures.of_pixels(pixels, False), -_LIGHT_COARSENESS * (2 + 2j), extent)
                layers.append(Mark("lighting", "lighting", image, blend=blend))
            self._lighting[key] = tuple(layers)
        return (*world, *self._lighting[key])

    def _with_plain_dissolve(self, items: Sequence[Item]) -> Sequence[Item]:
        """A dissolve adds two scenes up. The new one may be laid over the old instead."""
        match items:
            case [
                Group(items=[Inset()]) as old,
                Group(items=[Inset() as entering], blend=Blend.ADD) as new,
                *rest,
            ]:
                is_covered = self._is_opaque(
                    replace(entering.display_list, items=entering.display_list.items[:1])
                )
                return (
                    replace(old, tint=WHITE) if is_covered else old,
                    replace(new, blend=Blend.NORMAL),
                    *rest,
                )
        return items

    def _is_opaque(self, frame: DisplayList) -> bool:
        if frame.background.alpha >= 1:
            return True
        if (key := digest(frame)) not in self._opaque:
            self._opaque[key] = bool(draw(frame)[..., 3].min() == 255)
        return self._opaque[key]

    def _picture(self, under: DisplayList, items: tuple[Item, ...]) -> Marks:
        """What the items add to the picture under them."""
        if not any(getattr(item, "blend", Blend.NORMAL) for item in items):
            under = DisplayList(under.size)
        if (key := digest(under) + digest(own := DisplayList(under.size, items=items))) not in self._drawn:
            before = draw(under)
            after = draw(own, before)
            changed = (before != after).view(np.uint32)[..., 0] > 0
            self._drawn[key] = self._trimmed(before, after, *bounds(changed)) if changed.any() else None
        first = _nodes(items[0])[:1]
        return (Mark(("picture", first), _name(first), image),) if (image := self._drawn[key]) else ()

    def _trimmed(self, before: Pixels, after: Pixels, rows: slice, columns: slice) -> Image:
        before, after = before[rows, columns], after[rows, columns]
        picture = self._pictures.of_pixels(difference(before, after) if before.any() else after)
        return Image(picture, complex(columns.start, rows.start), complex(picture.width, picture.height))


@lru_cache(maxsize=16)
def _box(size: Size) -> Outline:
    return Outline.box(0j, complex(*size))


def _name(nodes: tuple[object, ...]) -> str:
    return (str(nodes[0]) if nodes and nodes[0] else "") or "the scenery"


def _nodes(item: Item) -> tuple[object, ...]:
    if isinstance(item, Group) and not item.nodes:
        return tuple(node for each in item.items for node in _nodes(each))
    return item.display_list.nodes if isinstance(item, Inset) else item.nodes


def _halo(body: Mark, halo: Halo, size: Size) -> Iterator[Mark]:
    """Blurred copies. A glow is stronger than one copy can be, so it has two."""
    tint = PLAIN if halo.color is None else tint_of(*halo.color)
    copy = moved(colored((body,), tint, is_flat=halo.color is not None), halo.offset)
    soft = _blurred(Mark(("halo", bool(halo.offset)), body.name, Sheet(copy, size)), halo.sigma)
    gain = min(halo.gain * tint[3], 2)
    for opacity in (gain, gain - 1):
        if opacity > 0:
            yield soft._replace(tint=(1.0, 1.0, 1.0, min(1.0, opacity)))


def _blurred(mark: Mark, sigma: float) -> Mark:
    """lottie-web cuts a blur off at three times the size of what is blurred, so a clear square pads that."""
    sheet = first = mark.content
    if not (sigma > 0 and isinstance(sheet, Sheet)):
        return mark
    leaf = mark
    pad: Marks = ()
    while isinstance(first, Sheet) and first.marks:
        first = (leaf := first.marks[0]).content
    if isinstance(first, Filled):
        points = leaf.matrix.apply_all(first.outline.points)
        if np.ptp(points, axis=0).min() < 2.5 * sigma:
            middle = leaf.matrix.apply(complex(*first.outline.points.mean(axis=0)))
            place = Matrix.placing(middle, 2 ** math.ceil(math.log2(2.5 * sigma)) * (1 + 1j))
            pad = (Mark("pad", "room for the blur", Filled(_SQUARE, CLEAR), place),)
    return mark._replace(content=sheet._replace(marks=(*pad, *sheet.marks), sigma=min(sigma, 1e4)))


def _tiled(mark: Mark, wraps: tuple[bool, bool], size: Size) -> list[Mark] | None:
    """The blocks of tiles that reach the frame. None if the tiles are too many."""
    picture, (xx, xy, _, yx, yy, _) = mark.content, mark.matrix
    assert isinstance(picture, Image | SvgPicture)
    # A player shows what lies outside the frame when it blurs, and when it glides on to the next frame.
    margin = max(size) / 4 * (1 + 1j)
    seen = mark.matrix.inverse().apply_all(Outline.box(-margin, complex(*size) + 2 * margin).points)
    counts, blocks = [], []
    for axis, (side, scale) in enumerate(
        ((picture.size.real, math.hypot(xx, yx)), (picture.size.imag, math.hypot(xy, yy)))
    ):
        count = 2 ** max(0, math.ceil(math.log2(_BLOCK_SIDE / (side * scale)))) if wraps[axis] else 1
        low, high = (math.floor(end(seen[:, axis]) / (side * count)) for end in (np.min, np.max))
        counts.append(count)
        blocks.append(range(low, high + 1) if wraps[axis] else range(1))
    if math.prod(counts) * math.prod(each.stop - each.start for each in blocks) > _MOST_TILES:
        return None
    tiles = Tiles(picture, (counts[0], counts[1]), wraps)
    width, height = picture.size.real * counts[0], picture.size.imag * counts[1]
    return [
        mark._replace(
            key=(mark.key, tiles.counts, column, row),
            content=tiles,
            matrix=mark.matrix @ Matrix.placing(complex(column * width, row * height)),
        )
        for column, row in product(*blocks)
    ]
