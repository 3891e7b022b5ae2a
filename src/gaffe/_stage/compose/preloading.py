"""Loads pictures before a show needs them, so that it does not stall when one first appears."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from typing import cast

from gaffe._base.bitmap import Bitmap
from gaffe._base.cel_cache import CELS, with_mipmaps
from gaffe._base.diagnostics import Fault, Report
from gaffe._base.geometry import Matrix
from gaffe._base.reloaded_bitmap import ReloadedBitmap
from gaffe._display.items import Sprites
from gaffe._display.reel import Lens
from gaffe._model.camera import frame_from_plane, plane_of
from gaffe._model.parts import LEVELS, BitmapPart, CroppedPart, Part, picture_part, viewport_of
from gaffe._model.placement import parent_from_node, placed
from gaffe._score.expressions import Constant, Expr
from gaffe._score.score import Node, Score
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.state import FilmState, cast_of
from gaffe._stage.reel import TimedReel

_MOST_CELS = 2000
# A size that only playing will tell is taken to be near the declared one.
_NEARBY: tuple[float, ...] = 1.0, 1.5, 2.0, 0.75, 0.5
# What starts from nothing passes through every smaller scale.
_GROWING = (*_NEARBY, *(level for level in reversed(LEVELS) if level < 0.5), 0.0)
_SIZES = frozenset({"scale", "size", "depth"})

_Shown = tuple[BitmapPart, Matrix]
_Load = Callable[[], Iterator[_Shown]]


def preload(reel: TimedReel, lens: Lens) -> list[Sprites]:
    """Rasterises sceneries and the cels of sprites at their declared scales, the first cel of each first.

    It stops at half the budget, so as not to push out what it loaded first. Gives each picture as it will
    be placed, for the compositor to make ready. Faults wait for their time.
    """
    pictures: list[Sprites] = []
    rasters: set[Bitmap] = set()
    spent = 0
    with CELS.with_budget(reel.score.settings["cels.budget"].value):
        for turn in zip_longest(*_casts(reel.score, lens)):
            for load in filter(None, turn):
                if 2 * spent >= CELS.budget or len(pictures) >= _MOST_CELS:
                    return pictures
                with suppress(Fault):
                    for part, frame_from_art in load():
                        pictures.append(cast(Sprites, part.item(frame_from_art)))
                        is_made_now = part.is_vector or isinstance(part.bitmap, ReloadedBitmap)
                        if is_made_now and part.bitmap not in rasters:
                            rasters.add(part.bitmap)
                            spent += with_mipmaps(part.bitmap)
    return pictures


def _casts(score: Score, lens: Lens) -> Iterator[list[_Load]]:
    """For each scenery and each distinct sprite, what loads its cels."""
    zoom = Matrix.placing(0j, complex(lens.size[0] / score.size[0], lens.size[1] / score.size[1]))
    copies = [copy for template in score.templates for copy in _as_declared(template, None)]
    known: set[Hashable] = set()
    for scene in (score.root, *(node for node in score.nodes if node.kind.is_scene)):
        state = FilmState(score, Report())
        state.scene = scene
        pose = FilmPose(state, 0.0)
        if pose.location.prepared:
            yield [partial(_scenery, pose, zoom, lens)]
        for node in dict.fromkeys([*cast_of(score.root), *cast_of(scene), *copies]):
            with suppress(Fault):
                has_pictures = node.kind.is_placed and node.prepared is not None
                for frame_from_art in _placements(node, pose, zoom) if has_pictures else ():
                    found = placed(node, pose).pictures_to_load(viewport_of(frame_from_art, lens.size))
                    if found and found[0] not in known:
                        known.add(found[0])
                        yield [partial(_cel, parts, frame_from_art) for parts in found[1][:_MOST_CELS]]


def _as_declared(template: Node, parent: Node | None) -> Iterator[Node]:
    """Copies of a family, with only the values that are known before it is spawned."""
    given: dict[str, Expr] = {
        name: value for name, value in template.given.items() if isinstance(value, Constant)
    }
    copy = replace(template, parent=parent, given=given, children=[], template=template)
    family = [list(_as_declared(child, copy)) for child in template.children]
    copy.children = [members[0] for members in family]
    yield from chain([copy], *family)


def _placements(node: Node, pose: FilmPose, zoom: Matrix) -> Iterator[Matrix]:
    frame_from_node = zoom @ frame_from_plane(pose, *plane_of(pose, node))
    factors = _NEARBY[:1]
    for each in reversed([each for each in node.lineage() if each.kind.is_placed]):
        own = parent_from_node(pose, each)
        if not own.determinant:
            own, factors = Matrix.placing(complex(own.dx, own.dy)), _GROWING
        elif each.template and _SIZES & each.template.given.keys() - each.given.keys():
            factors = max(factors, _NEARBY, key=len)
        frame_from_node @= own
    node_from_art = Matrix.placing(-pose.read(node, "pivot"))
    for factor in factors:
        yield frame_from_node @ Matrix.placing(0j, factor * (1 + 1j)) @ node_from_art


def _scenery(pose: FilmPose, zoom: Matrix, lens: Lens) -> Iterator[_Shown]:
    frame_from_world = zoom @ frame_from_plane(pose)
    viewport = viewport_of(frame_from_world, lens.size)
    yield picture_part(pose.location.prepared.picture, Matrix(), viewport), frame_from_world


def _cel(parts: Callable[[], Iterable[Part]], frame_from_art: Matrix) -> Iterator[_Shown]:
    for part in parts():
        yield cast(BitmapPart, part.part if isinstance(part, CroppedPart) else part), frame_from_art
