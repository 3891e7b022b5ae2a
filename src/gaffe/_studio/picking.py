"""What is under the pointer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from gaffe._base.geometry import Matrix, Pair
from gaffe._base.source import Span
from gaffe._counted.reel import CountedReel
from gaffe._display.reel import Lens
from gaffe._library.lettering.parts import Lettered
from gaffe._library.regions.edits import SceneryEdits
from gaffe._library.regions.journal import edits_at
from gaffe._model.bundles import is_bundled
from gaffe._model.camera import frame_from_plane
from gaffe._model.hits import extent_of, hit_at
from gaffe._rig.regions.polygons import doubled_area
from gaffe._score.score import Node, Score
from gaffe._studio.dragging import can_be_dragged
from gaffe._studio.fields import as_json
from gaffe._studio.places import Json, Places
from gaffe._studio.preview import Preview


def pick(preview: Preview, number: int, lens: Lens, point: Pair, outermost: bool, places: Places) -> Json:
    """`point` and `outline` are in frame pixels. `handle` is the node that a drag would move."""

    def described(name: str, span: Span, outline: Sequence[Pair]) -> Json:
        return {"name": name, "place": places.of(span), "outline": list(map(as_json, outline))}

    score, reel = preview.score, preview.reel
    if isinstance(reel, CountedReel):
        easel, camera = preview.easel(number, lens), preview.frame_from_world(number, lens)
        for key, blit in sorted(easel.blits.items(), key=lambda each: each[1].z_order)[::-1]:
            outline = [camera.apply(corner) for corner in _corners(blit.at, blit.picture.size)]
            if isinstance(key, int) and _encloses(outline, point):
                return described("blit", reel.queue.uses[key].span, outline)
        return described(*_in_scenery(score, score.root, easel, camera, point))
    display_list, zoom = reel.display_list(preview.time(number), lens), lens.size[1] / score.size[1]
    node, holder = hit_at(
        display_list, point * zoom, is_solid=lambda each: issubclass(each.kind.state, Lettered)
    )

    def around(node: Node) -> list[Pair]:
        left, top, right, bottom = extent_of(display_list, node) or (0, 0, 0, 0)
        return _corners(complex(left, top) / zoom, complex(right - left, bottom - top) / zoom)

    if node is None:
        with preview.posed(number, lens) as pose:
            if holder.nodes in ((), (pose.scene,)) and pose.location.prepared:
                edits, camera = edits_at(pose), frame_from_plane(pose)
                return described(*_in_scenery(score, pose.location, edits, camera, point))
        return described(*_backdrop_of(cast(Node, (*holder.nodes, score.root)[0]), score), [])
    written = next(each for each in node.lineage() if not is_bundled(each.span.source))
    found = described(str(node), written.span, around(node))
    if handles := [each for each in node.lineage() if can_be_dragged(each, score)]:
        handle = handles[-1 if outermost else 0]
        found["handle"] = described(str(handle), handle.span, around(handle)) | {"row": handle.row}
    return found


def _corners(corner: Pair, size: Pair) -> list[Pair]:
    return [corner, corner + size.real, corner + size, corner + size.imag * 1j]


def _in_scenery(
    score: Score, location: Node, easel: SceneryEdits, camera: Matrix, point: Pair
) -> tuple[str, Span, list[Pair]]:
    """The smallest region there, or else what lies behind everything."""
    regions = location.prepared.regions if location.prepared else ()
    for region in sorted(regions, key=lambda each: abs(doubled_area(each.rest))):
        if _encloses(outline := list(map(camera.apply, easel.shape(region))), point):
            return region.name, region.span, outline
    return *_backdrop_of(location, score), []


def _backdrop_of(scene: Node, score: Score) -> tuple[str, Span]:
    """The scenery, or else the background, where the scene or the film gives it."""
    given = (
        (name, each.given[name].span)
        for name in ("scenery", "background")
        for each in scene.lineage()
        if name in each.given
    )
    return next(given, ("background", score.span))


def _encloses(polygon: list[Pair], point: Pair) -> bool:
    crossings = 0
    for start, end in zip(polygon, [*polygon[1:], polygon[0]], strict=True):
        if (start.imag > point.imag) != (end.imag > point.imag):
            share = (point.imag - start.imag) / (end.imag - start.imag)
            crossings += start.real + share * (end.real - start.real) > point.real
    return crossings % 2 == 1
