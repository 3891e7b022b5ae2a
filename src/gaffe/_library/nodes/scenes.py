"""The nodes that hold others or look at them: the film, scenes, groups and the camera."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from gaffe._base.color import WHITE, Color
from gaffe._base.geometry import Matrix
from gaffe._base.times import exact
from gaffe._display.items import Inset, Item
from gaffe._display.reel import Lens, Reel
from gaffe._display.sounds import Caption
from gaffe._library.directing import casts
from gaffe._library.loading import open_picture
from gaffe._library.regions.journal import Journalled, edits_at
from gaffe._library.regions.scenery import Scenery, scenery_items
from gaffe._model import arg_types
from gaffe._model.camera import Camera, frame_from_plane
from gaffe._model.gradients import Gradient
from gaffe._model.location import Location, Opening, Transition, location_of
from gaffe._model.parts import viewport_of
from gaffe._model.placement import Placed
from gaffe._score import types
from gaffe._score.node_state import Internal, Property
from gaffe._score.protocols import CompileContext
from gaffe._score.score import Node
from gaffe._score.types import ArgType

if TYPE_CHECKING:
    from gaffe._media.image.pictures import Picture


class FilmNode(Journalled, Location[Scenery | None]):
    """The film's own node, which is the scene until one enters."""

    scenery = Property[str | None](
        arg_types.FILE, None, "the picture behind everything; its pixels are the world's units", constant=True
    )
    background = Property[Color | Gradient](arg_types.PAINT, WHITE, "what shows where nothing is drawn")
    # The shot that shows in place of the scenery, with the time in it, and whether it is still playing.
    shot = Internal[tuple[Reel, Fraction] | None](None)
    is_shot_playing = Internal(False)

    @classmethod
    def prepare(cls, context: CompileContext) -> Scenery | None:
        return None if context["scenery"] is None else Scenery(open_picture(context, "scenery"))

    def picture(self) -> Picture | None:
        return self.prepared.picture if self.prepared else None

    def backdrop(self, lens: Lens) -> list[Item]:
        if self.shot is not None:
            return [self._inset(*self.shot, lens)]
        pose, edits = self.pose, edits_at(self.pose)
        if pose.location.prepared is None and not edits.blits:
            return []
        zoom = complex(lens.size[0] / pose.frame_size[0], lens.size[1] / pose.frame_size[1])
        viewport = viewport_of(Matrix.placing(0j, zoom) @ frame_from_plane(pose), lens.size)
        return scenery_items(pose.location.prepared, edits, viewport)

    def opening(self) -> Opening:
        return casts.opening(self.pose, self.node, None)

    def shot_captions(self) -> list[Caption]:
        """What is being said in the shot that is playing, with times of this film."""
        if self.shot is None or not self.is_shot_playing:
            return []
        reel, time = self.shot
        began = exact(self.pose.time) - time
        return [each.later(began) for each in reel.transcript.captions if each.start <= time < each.end]

    def _inset(self, reel: Reel, time: Fraction, lens: Lens) -> Inset:
        """As large as fits the frame."""
        zoom, shutter = min(lens.size[0] / reel.size[0], lens.size[1] / reel.size[1]), self.pose.shutter
        width, height = (max(1, round(side * zoom)) for side in reel.size)
        opened = max(Fraction(0), time - shutter) if shutter is not None and self.is_shot_playing else None
        display_list = reel.display_list(time, Lens((width, height), lens.transparent), opened)
        return Inset(display_list, (lens.size[0] - width) // 2, (lens.size[1] - height) // 2)


class SceneState(FilmNode):
    scenery = Property[str | None](arg_types.FILE, None, "by default, the script's", constant=True)
    background = Property[Color | Gradient](arg_types.PAINT, None, "by default, the script's")
    enter = Property[Transition | None](
        ArgType("a transition", (types.TRANSITION,)), None, "`cut` by default", constant=True
    )

    cast = Property[tuple[Node, ...] | None](
        casts.CAST,
        None,
        "of the puppets declared before `anime`, only these show, and they start at ease",
        named=True,
        constant=True,
    )

    def opening(self) -> Opening:
        return casts.opening(self.pose, self.node, self.cast)

    def derive_background(self) -> Color | Gradient:
        return location_of(self.pose.root, self.pose).background

    def transition(self) -> Transition | None:
        return self.enter if self.enter and self.enter.length else None


class GroupState(Placed[None]):
    pass


FILM = FilmNode.declare(name="film", summary="")
SCENE = SceneState.declare(
    name="scene",
    summary="A member of `anime` with its own nodes, camera and `time`. It stays until the next one enters.",
    example='scene night(background: "navy", enter: iris(0.5s)) { circle moon(30, fill: "ivory"); nop(1s); }',
    is_scene=True,
)
CAMERA = Camera.declare(
    name="camera",
    ready_made=True,
    summary="It starts centred, at the least zoom at which the scenery fills the frame.",
    example="to(camera, at: ball.at, zoom: 2, over: 1s);",
)
GROUP = GroupState.declare(
    name="group",
    summary="Holds other nodes. They are placed from its origin, and turn about its `pivot`.",
    example="group pair(at: (160, 90), angle: time / 1s) { circle a(10, x: -30); circle b(10, x: 30); }",
    shifts_children=True,
)

BUILTINS = (CAMERA, GROUP)
