"""Writes tracks as layers."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np

from gaffe._base.geometry import Floats, Matrix, Outline, Pair, Pairs, as_points
from gaffe._lottie import paints, transforms
from gaffe._lottie.assets import NULL, SHAPES, Assets, LayerContent, with_matte
from gaffe._lottie.drawings import drawing
from gaffe._lottie.keyframes import Json, Moments, Rows, animated, fixed
from gaffe._lottie.marks import Bent, Content, Filled, Image, Mark, Sheet, Tiles
from gaffe._lottie.notes import Notes
from gaffe._lottie.outlines import LONGEST_RUN, PathFitter
from gaffe._lottie.paints import Tints
from gaffe._lottie.pictures import FINENESS, PictureAssets
from gaffe._lottie.tracks import Track, Tracks
from gaffe._media.svg.picture import SvgPicture
from gaffe._media.svg.shapes import shapes_of

# In frame pixels: how far a transform may stray, and how far one of paths that change too.
_SLACK, _SHARED_SLACK = 0.23, 0.12
# Players take this share of a blur's amount as its standard deviation.
_SIGMA_PER_BLUR = 0.3
# In frame pixels: a blurred sheet takes in this much from beyond its edges.
_BLUR_MARGIN = 64
# Still paths of at least so many points are stored once, even if several layers show them.
_SHARED_POINTS = 24
# A picture of a drawing is made for no larger scale than gives it this side.
_LONGEST_DRAWN = 4096


class _Part(NamedTuple):
    """What a track shows at some `rows` of its moments. A fill has the opacity; else the layer needs it."""

    rows: Rows
    body: LayerContent
    has_opacity: bool = False


@dataclass(eq=False)
class _Series:
    """A track as arrays. All that it shows lies between its `corners`."""

    marks: list[Mark]
    moments: Moments
    matrices: Floats
    values: Floats
    corners: Pairs

    def tints(self, rows: Rows) -> Tints:
        return Tints(self.moments.only(rows), self.values[rows], self.marks[0].is_flat)


class LayerWriter:
    """Nothing glides into a frame of `cuts`. `on_track` is called now and then, so that it can be stopped."""

    def __init__(
        self,
        assets: Assets,
        pictures: PictureAssets,
        notes: Notes,
        cuts: Collection[int],
        on_track: Callable[[], None],
    ) -> None:
        self._assets, self._pictures, self._notes, self._cuts = assets, pictures, notes, cuts
        self._on_track, self._fitter = on_track, PathFitter()
        self._uses: Counter[Hashable] = Counter()
        # For each drawing: the least and the most that any track enlarges it.
        self._scales: dict[object, tuple[float, float]] = {}

    def film(self, tracks: Tracks, size: tuple[int, int]) -> list[Json]:
        """From back to front."""
        self._survey(tracks)
        return self._layers(tracks, size, 0j)

    def _survey(self, tracks: Tracks) -> None:
        for track in tracks.order:
            for inner in filter(None, (track.inside, track.matte)):
                self._survey(inner)
            if isinstance(track.marks[0].content, Filled):
                self._uses[_look(track.marks)] += 1
            elif isinstance(track.marks[0].content, SvgPicture | Tiles):
                scales = transforms.stretches(np.array([mark.matrix for mark in track.marks])).tolist()
                for mark, scale in zip(track.marks, scales, strict=True):
                    picture = mark.content.picture if isinstance(mark.content, Tiles) else mark.content
                    least, most = self._scales.get(picture, (scale, scale))
                    self._scales[picture] = min(least, scale), max(most, scale)

    def _layers(self, tracks: Tracks, size: tuple[int, int], shift: Pair) -> list[Json]:
        """Those of a sheet of `size`, whose origin lies at `shift` in their composition."""
        series = {track: self._series(track, shift) for track in tracks.order}
        leaders = _leaders([each for track, each in series.items() if not track.inside])
        nulls: dict[_Series, Json] = {}
        layers: list[Json] = []
        for track, own in series.items():
            self._on_track()
            if track.inside:
                layers += self._sheet(track, own, size, shift)
                continue
            parts = list(self._parts(own))
            leader, placed = leaders.get(own, (own, Matrix()))
            is_alone = own not in leaders and len(parts) == 1 and parts[0].body.placed == Matrix()
            if not _moves(own):
                placed = Matrix(*own.matrices[0].tolist())
            elif leader not in nulls and not is_alone:
                nulls[leader] = self._timed({"ty": NULL, "ks": _transform(leader)}, leader, None)
                layers.append(nulls[leader])
            for rows, body, has_opacity in parts:
                layer = {"ks": transforms.still(placed @ body.placed), **body.fields}
                if leader in nulls:
                    layer["parent"] = nulls[leader]
                elif _moves(own):
                    layer["ks"] = _transform(own)
                layers.append(self._timed(layer, own, rows, has_opacity))
        return layers

    def _series(self, track: Track, shift: Pair) -> _Series:
        marks, moments = track.marks, Moments.of(track.frames, self._cuts)
        matrices = np.array([mark.matrix for mark in marks], float)
        matrices[:, 2::3] += shift.real, shift.imag
        boxes = {id(mark.content): mark.content for mark in marks}
        ends = {key: _ends(content) for key, content in boxes.items()}
        if isinstance(marks[0].content, Image | SvgPicture):
            # Cels of different sizes have different origins, and must not glide between those.
            each = np.array([ends[id(mark.content)] for mark in marks])
            moments.holds[:] |= (each[1:] != each[:-1]).any(axis=1)
        points = as_points([end for pair in ends.values() for end in pair])
        low, high = complex(*points.min(axis=0)), complex(*points.max(axis=0))
        corners = Outline.box(low, high - low).points @ np.array([1, 1j])
        return _Series(marks, moments, matrices, np.array([mark.tint for mark in marks]), corners)

    def _timed(self, layer: Json, own: _Series, rows: Rows | None, has_opacity: bool = False) -> Json:
        """The layer with its name, and shown only at these rows. With no rows, it is there throughout."""
        mark = own.marks[0]
        if rows is None:
            return {"nm": mark.name, "ip": 0, "op": self._assets.length, "st": 0, **layer}
        moments = own.moments.only(rows)
        frames, opacity = moments.frames, np.ones(len(rows)) if has_opacity else own.values[rows, 3]
        gaps = np.flatnonzero(np.diff(frames) > 1) + 1
        with_gaps = Moments(
            np.insert(frames, gaps, frames[gaps - 1] + 1), np.insert(moments.holds, gaps - 1, True)
        )
        shown = animated(with_gaps, 100 * np.insert(opacity, gaps, 0), 100 * paints.COLOR_SLACK)
        times = {"ip": int(frames[0]), "op": int(frames[-1]) + 1, "st": 0}
        blend = {"bm": mark.blend} if mark.blend else {}
        return {"nm": mark.name, **times, **blend, **layer, "ks": layer["ks"] | {"o": shown}}

    def _sheet(self, track: Track, own: _Series, size: tuple[int, int], shift: Pair) -> list[Json]:
        """One layer for each way in which it is used. One that changes nothing gives its layers instead."""
        assert track.inside
        sheets: list[Any] = [mark.content for mark in own.marks]
        ways: dict[tuple[bool, bool, bool], list[int]] = {}
        for row, sheet in enumerate(sheets):
            ways.setdefault((sheet.sigma > 0, sheet.matte is not None, sheet.inverts_matte), []).append(row)
        inner, is_placed = sheets[0].size, any(mark.matrix != Matrix() for mark in own.marks)
        is_plain = not (any(map(any, ways)) or own.marks[0].blend or own.values[:, 3].min() < 1)
        # What blends with the rest of its sheet must not blend with what is under that.
        is_isolated = any(each.marks[0].blend for each in track.inside.order)
        if is_plain and inner == size and not is_placed and not is_isolated:
            return self._layers(track.inside, size, shift)
        is_blurred = any(way[0] for way in ways)
        margin = _BLUR_MARGIN * (1 + 1j) if inner == size and not is_placed and (is_blurred or shift) else 0j
        extent, placed = complex(*inner) + 2 * margin, Matrix.placing(-margin)
        if not (inside := self._layers(track.inside, inner, margin)):
            return []
        body = self._assets.composition(inside, extent)
        transform = _transform(own) if is_placed else transforms.still(Matrix.placing(shift) @ placed)
        cut = self._layers(track.matte, size, shift) if track.matte else []
        layers = []
        for (blurs, has_matte, inverts), listed in ways.items():
            rows = np.array(listed)
            layer = self._timed({"ks": transform, **body.fields}, own, rows)
            if blurs:
                layer["ef"] = [_blur(own.moments.only(rows), np.array([sheets[row].sigma for row in listed]))]
            if has_matte and cut:
                matte = self._assets.layer(self._assets.composition(cut, complex(*size) + 2 * shift), "matte")
                layers += with_matte(layer, matte | {"ip": layer["ip"], "op": layer["op"]}, inverts)
            elif inverts or not has_matte:
                layers.append(layer)
        return layers

    def _parts(self, own: _Series) -> Iterator[_Part]:
        contents: list[Any] = [mark.content for mark in own.marks]
        scales = transforms.stretches(own.matrices)
        if isinstance(contents[0], Filled):
            yield from self._filled(own, contents, scales)
        elif isinstance(contents[0], Bent):
            for start in range(0, len(contents), LONGEST_RUN):
                rows = np.arange(start, min(start + LONGEST_RUN, len(contents)))
                points = np.array([contents[row].points for row in rows])
                if shapes := contents[0].limb.shapes(points, scales[rows], own.tints(rows)):
                    yield _Part(rows, LayerContent({"ty": SHAPES, "shapes": shapes}), has_opacity=True)
        else:
            # Lottie can key the colours of a drawing, but needs another picture for each tint.
            shown: dict[Content, list[int]] = {}
            for row, mark in enumerate(own.marks):
                shown.setdefault(self._tinted(mark), []).append(row)
            for content, listed in shown.items():
                rows = np.array(listed)
                yield _Part(rows, self._picture(content, own.tints(rows), (False, False)))

    def _filled(self, own: _Series, contents: list[Filled], scales: Floats) -> Iterator[_Part]:
        for rows, paths in self._fitter.paths(own.moments, [each.outline for each in contents], scales):
            if not paths:
                continue
            tints, slack = own.tints(rows), _SHARED_SLACK / scales[rows].max()
            used, even_odd = [contents[row].paint for row in rows], contents[rows[0]].outline.even_odd
            is_large = (
                sum(len(each["ks"]["k"]["v"]) for each in paths if not each["ks"]["a"]) >= _SHARED_POINTS
            )
            if not (is_large and self._uses[_look(own.marks)] > 1):
                shapes = [*paths, paints.fill(used, tints, slack, even_odd)]
                yield _Part(rows, LayerContent({"ty": SHAPES, "shapes": shapes}), has_opacity=True)
                continue
            tints.values[:, 3] = 1
            shapes = [*paths, paints.fill(used, tints, slack, even_odd)]
            low = complex(math.floor(own.corners[0].real) - 2, math.floor(own.corners[0].imag) - 2)
            inner = self._assets.layer(LayerContent({"ty": SHAPES, "shapes": shapes}, Matrix.placing(-low)))
            size = complex(own.corners[2]) - low + 2 + 2j
            yield _Part(rows, self._assets.composition([inner], size, Matrix.placing(low)))

    def _tinted(self, mark: Mark) -> Content:
        """The mark's content. A picture has its tint, and a drawing that Lottie cannot say is a picture."""
        content = mark.content
        picture = content.picture if isinstance(content, Tiles) else content
        if isinstance(picture, SvgPicture) and isinstance(cause := shapes_of(picture), str):
            self._notes.stored_as_pictures(mark.name, f"`{picture.drawing.name}` has {cause}")
            longest = max(picture.size.real, picture.size.imag)
            bitmap = picture.bitmap(min(FINENESS * self._scales[picture][1], _LONGEST_DRAWN / longest))
            picture = Image(self._pictures.of_bitmap(bitmap, 1), 0j, picture.size)
        if isinstance(picture, Image):
            picture = picture._replace(
                picture=self._pictures.tinted(picture.picture, mark.tint[:3], mark.is_flat)
            )
        if isinstance(content, Tiles) and isinstance(picture, Image):
            return content._replace(picture=picture)
        return picture if isinstance(picture, Image) else content

    def _picture(self, content: Content, tints: Tints, wraps: tuple[bool, bool]) -> LayerContent:
        if isinstance(content, SvgPicture):
            art = shapes_of(content)
            assert not isinstance(art, str)
            return drawing(content, art, tints, self._scales[content], wraps, self._assets)
        if isinstance(content, Image):
            own, corner, size = content
            wider = self._pictures.with_bleed(own, wraps) if any(wraps) else own
            rim = complex(
                size.real * (wider.width / own.width - 1), size.imag * (wider.height / own.height - 1)
            )
            return self._assets.image(wider, corner - rim / 2, size + rim)
        assert isinstance(content, Tiles)
        tile, size = self._picture(content.picture, tints, content.wraps), content.picture.size
        if content.counts == (1, 1):
            return tile
        margin = -complex(tile.placed.dx, tile.placed.dy)
        places = (
            margin + complex(x * size.real, y * size.imag) for x, y in product(*map(range, content.counts))
        )
        copies = [self._assets.layer(tile._replace(placed=Matrix.placing(at) @ tile.placed)) for at in places]
        return self._assets.composition(copies, _ends(content)[1] + 2 * margin, Matrix.placing(-margin))


def _ends(content: Content) -> tuple[Pair, Pair]:
    """The corners of a box that holds it."""
    match content:
        case Filled(outline):
            return complex(*outline.points.min(axis=0)), complex(*outline.points.max(axis=0))
        case Bent(_, points):
            return complex(points.real.min(), points.imag.min()), complex(
                points.real.max(), points.imag.max()
            )
        case Image(_, corner, size):
            return corner, corner + size
        case Tiles(picture, (columns, rows)):
            return 0j, complex(picture.size.real * columns, picture.size.imag * rows)
        case Sheet():
            return 0j, complex(*content.size)
    return 0j, content.size


def _look(marks: list[Mark]) -> Hashable:
    """Tracks of shapes that are the same in this are likely to have the same paths and fill."""
    shapes = [(mark, mark.content) for mark in marks if isinstance(mark.content, Filled)]
    mark, (outline, paint) = max(shapes, key=lambda each: len(each[1].outline.points))
    return outline.digest, paint, mark.tint[:3], mark.is_flat


def _moves(series: _Series) -> bool:
    return bool(np.abs(np.diff(series.matrices, axis=0)).max(initial=0) > 1e-9)


def _transform(series: _Series) -> Json:
    outlines = groupby(mark.content[0] for mark in series.marks if isinstance(mark.content, Filled))
    changes = isinstance(series.marks[0].content, Bent) or sum(1 for _ in outlines) > 8
    return transforms.moving(
        series.moments, series.matrices, series.corners, _SHARED_SLACK if changes else _SLACK
    )


def _leaders(everyone: list[_Series]) -> dict[_Series, tuple[_Series, Matrix]]:
    """For those that move as one, as a group's children do: a series for all, and each one's place in it."""
    families: dict[Hashable, list[_Series]] = {}
    for series in filter(_moves, everyone):
        matrices, middle = series.matrices, len(series.matrices) // 2
        back = Matrix(*matrices[middle].tolist()).inverse()
        steps = [Matrix(*row) @ back for row in matrices[[0, middle // 2, -1]].tolist()]
        key = series.moments.frames.tobytes(), (np.round(steps, 3) + 0.0).tobytes()
        families.setdefault(key, []).append(series)
    found: dict[_Series, tuple[_Series, Matrix]] = {}
    for family in families.values():
        first = min(family, key=lambda each: float(transforms.stretches(each.matrices).max()))
        middle = len(first.matrices) // 2
        back, members = Matrix(*first.matrices[middle].tolist()).inverse(), {}
        for series in family:
            placed = back @ Matrix(*series.matrices[middle].tolist())
            corners = transforms.mapped(np.array([placed]), series.corners)[0]
            off = transforms.mapped(first.matrices, corners) - transforms.mapped(
                series.matrices, series.corners
            )
            if np.abs(off).max() < 0.005:
                members[series] = placed, corners
        if len(members) > 1:
            holds = np.any([each.moments.holds for each in members], axis=0)
            corners = np.concatenate([each for _, each in members.values()])
            corners = Outline.box(*_corner_and_size(corners)).points @ np.array([1, 1j])
            leader = _Series(
                first.marks, first.moments._replace(holds=holds), first.matrices, first.values, corners
            )
            found |= {series: (leader, placed) for series, (placed, _) in members.items()}
    return found


def _corner_and_size(points: Pairs) -> tuple[Pair, Pair]:
    return complex(points.real.min(), points.imag.min()), complex(np.ptp(points.real), np.ptp(points.imag))


def _blur(moments: Moments, sigmas: Floats) -> Json:
    """The Gaussian blur effect. Its settings are the amount, both directions, and no repeating edges."""
    amount = animated(moments, sigmas / _SIGMA_PER_BLUR, (0.03 + 0.02 * sigmas) / _SIGMA_PER_BLUR)
    settings = [{"ty": 0, "v": amount}, {"ty": 7, "v": fixed(1)}, {"ty": 7, "v": fixed(0)}]
    return {"ty": 29, "nm": "blur", "en": 1, "ef": settings}
