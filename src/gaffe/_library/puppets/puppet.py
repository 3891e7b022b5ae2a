"""Puppets: one picture that bends with its joints and face, or joints alone for other nodes to ride on."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gaffe._base.diagnostics import Fault, placed_at
from gaffe._base.geometry import Matrix, Pair
from gaffe._library.cutouts import CUTOUT_MEANING, CutOutPicture, cut_out, masked
from gaffe._library.loading import open_picture
from gaffe._library.puppets.face import Face, face_of
from gaffe._library.puppets.found_skeleton import AUTO, finish_found, found_children
from gaffe._library.puppets.ground_shadow import ground_shadow
from gaffe._library.puppets.height import stand
from gaffe._library.puppets.joints import JOINT, place_of
from gaffe._library.puppets.rigged_picture import RiggedPicture, traced
from gaffe._media.image.pictures import Picture
from gaffe._model import arg_types
from gaffe._model.parts import Part, level_of
from gaffe._model.placement import (
    Placed,
    box_around,
    box_of,
    placed,
    world_from_art,
)
from gaffe._rig.skinning.bones import Bones
from gaffe._rig.skinning.matte import Matte, is_blank, mask_matte
from gaffe._rig.skinning.skin import Bend
from gaffe._score import types
from gaffe._score.declarations import Box, LoadedChild
from gaffe._score.node_state import Property
from gaffe._score.protocols import CompileContext, Pose, Viewport
from gaffe._score.score import Node
from gaffe._score.types import ArgType

if TYPE_CHECKING:
    from gaffe._media.mocap.skeletons import SkeletonFile

_MOST_JOINTS = 256
_HEAD = re.compile(r"(^|_)(head|neck)$", re.IGNORECASE)


class PuppetParts(NamedTuple):
    """What a puppet's node has prepared. `joints` are those of `bones`, from 1 onwards."""

    joints: list[Node]
    bones: Bones
    figure: RiggedPicture | None
    skeleton: SkeletonFile | None = None


def joints_of(puppet: Node) -> list[Node]:
    """Its joints as declared, each after its parent. Those of a node that rides on it are not its own."""
    own = {puppet: None}
    for node in puppet.family():
        if node.kind is JOINT and node.parent in own:
            own[node] = None
    return list(own)[1:]


def _skeleton(context: CompileContext) -> SkeletonFile:
    from gaffe._media.mocap.skeletons import read_skeleton

    def read(name: str, folder: Path) -> SkeletonFile:
        path = context.files.find(name, folder, context.warn)
        source = context.once(("text", path.resolve()), lambda: context.files.read_source(path))
        return context.once(("skeleton", source), lambda: read_skeleton(source))

    return context.open("skeleton", read)


def _check_size(context: CompileContext, argument: str, size: Pair, picture: Picture) -> None:
    if abs(size - picture.size) >= 1:
        raise Fault(
            f"`{context[argument]}` is for a picture of {size.real:g} × {size.imag:g} px, "
            f"but `{context['picture']}` is {picture.size.real:g} × {picture.size.imag:g} px",
            f"use the picture that the {argument} was made for, or make it again at this size",
        )


def _matte(context: CompileContext, picture: Picture, mask: Picture | None) -> Matte | None:
    if mask is None:
        if not isinstance(picture, CutOutPicture) and is_blank(traced(picture)):
            cause = f"there is no drawing in `{context['picture']}`"
            raise Fault(cause, "name a picture of the figure", span=context.where("picture"))
        return None
    with placed_at(context.where("mask")):
        _check_size(context, "mask", mask.size, picture)
        matte = mask_matte(traced(mask))
        if not matte.alpha.any():
            raise Fault(f"the mask `{context['mask']}` is empty", "paint the figure white, on black")
    return matte


def _picture(context: CompileContext) -> Picture:
    picture = open_picture(context, "picture")
    if context["cutout"] and context["mask"] is not None:
        raise Fault("a mask says what to cut out already", "give one of them", span=context.where("cutout"))
    is_implied = context["skeleton"] == AUTO and context["mask"] is None and "cutout" not in context.arguments
    return cut_out(context, picture, context["picture"]) if context["cutout"] or is_implied else picture


def _searched(context: CompileContext) -> Picture:
    """The picture in which `skeleton: auto` looks for a figure."""
    if context["picture"] is None:
        raise Fault(
            "`auto` needs a picture to search", "name the picture first", span=context.where("skeleton")
        )
    picture = open_picture(context, "picture")
    if context["mask"] is None:
        return picture
    mask = open_picture(context, "mask")
    return context.once(("masked", picture, mask), lambda: masked(picture, _matte(context, picture, mask)))


def _bends(pose: Pose, puppet: Node, joints: list[Node], bones: Bones) -> list[Bend]:
    read, nodes, pivots = pose.read, (puppet, *joints), (pose.read(puppet, "pivot"), *bones.places[1:])
    bends = []
    for joint, parent in zip(joints, bones.parents[1:], strict=True):
        angle = read(joint, "angle")
        if pose.parent(joint) is nodes[parent]:
            (xx, xy, x, yx, yy, y), pivot = pose.parent_from_node(joint), pivots[parent]
            own = tuple.__new__(Matrix, (xx, xy, x + pivot.real, yx, yy, y + pivot.imag))
        elif (outer := pose.world_from_node(nodes[parent])).determinant:
            own = Matrix.placing(pivots[parent]) @ outer.inverse() @ pose.world_from_node(joint)
        else:  # It is attached elsewhere, and the picture that it would pull on is flat.
            angle, own = 0.0, Matrix.placing(place_of(joint))
        bends.append(Bend(angle, own))
    return bends


def _enlargement(bends: list[Bend], bones: Bones) -> float:
    """About the most that the joints enlarge any of the picture."""
    scales = [1.0]
    for parent, (_, (xx, xy, _, yx, yy, _)) in zip(bones.parents[1:], bends, strict=True):
        scales.append(scales[parent] * max(math.hypot(xx, yx), math.hypot(xy, yy)))
    return min(max(scales), 1e6)


class Puppet(Placed[PuppetParts]):
    picture = Property[str | None](
        arg_types.FILE, None, "a bitmap or an SVG; without one, only its riders show", constant=True
    )
    mask = Property[str | None](
        arg_types.FILE,
        None,
        "white where the figure is; without one, its alpha or the paper around it tells",
        named=True,
        constant=True,
    )
    skeleton = Property[str | None](
        ArgType("`auto` or a file name", (types.STRING,), words=(AUTO,)),
        None,
        "`auto` finds its joints, and implies `cutout`; or an AnimatedDrawings file of its joints",
        named=True,
        constant=True,
    )
    cutout = Property[bool](arg_types.TRUTH, False, CUTOUT_MEANING, named=True, constant=True)
    height = Property[float | None](
        arg_types.POSITIVE,
        None,
        "of the figure from sole to crown, before `scale`; the default `pivot` is then between the soles",
        named=True,
        constant=True,
    )
    voice = Property[Node | None](arg_types.NODE, None, "speaks its written lines", named=True, constant=True)
    drawn = Property[str](
        replace(arg_types.one_of("right", "left", "front"), words_come_first=True),
        "right",
        "which way the drawing faces; one from the front is not mirrored when it turns",
        named=True,
        constant=True,
    )
    ground_shadow = Property[bool](
        arg_types.TRUTH, False, "a soft shadow under its feet, which stays on the ground", named=True
    )

    @classmethod
    def load_children(cls, context: CompileContext) -> Iterator[LoadedChild]:
        if context["skeleton"] == AUTO:
            yield from found_children(context, _searched(context))
        for joint in _skeleton(context).joints if context["skeleton"] not in (None, AUTO) else ():
            yield LoadedChild(joint.name, JOINT, {"x": joint.at.real, "y": joint.at.imag}, joint.parent)

    @classmethod
    def prepare(cls, context: CompileContext) -> PuppetParts:
        joints = joints_of(context.node)
        number = {node: index for index, node in enumerate([context.node, *joints])}
        bones = Bones(
            (0j, *map(place_of, joints)),
            (0, *(number[joint.parent or context.node] for joint in joints)),
            tuple(number[joint] for joint in joints if _HEAD.search(joint.name)),
        )
        if context["picture"] is None:
            for cutter in filter(context.__getitem__, ("mask", "cutout")):
                cause = f"a {cutter} needs a picture to cut"
                raise Fault(cause, "name the picture first", span=context.where(cutter))
            stand(context, None, joints)
            return PuppetParts(joints, bones, None)
        if len(joints) > _MOST_JOINTS:
            raise Fault(
                f"`{context.node}` has more than the limit of {_MOST_JOINTS} joints", "use fewer joints"
            )
        picture = _picture(context)
        if context["skeleton"] == AUTO:
            finish_found(context, _searched(context))
        skeleton = None if context["skeleton"] in (None, AUTO) else _skeleton(context)
        if skeleton is not None and skeleton.size is not None:
            with placed_at(skeleton.size_span):
                _check_size(context, "skeleton", skeleton.size, picture)
        mask = None if context["mask"] is None else open_picture(context, "mask")
        figure = context.once(
            ("figure", picture, mask, bones),
            lambda: RiggedPicture(picture, _matte(context, picture, mask), bones),
        )
        stand(context, figure, joints)
        return PuppetParts(joints, bones, figure, skeleton)

    def box(self) -> Box:
        figure = self.prepared.figure
        return box_of(figure.picture.size if figure else 0j)

    def world_corners(self) -> list[Pair]:
        if self.prepared.figure is None:
            return super().world_corners()
        x, y, width, height = self.figure_bounds()
        return [complex(x, y), complex(x + width, y + height)]

    def figure_bounds(self, joint: Node | None = None) -> tuple[float, ...]:
        """As `bounds`, for its posed picture without riders, or for the part of it that a joint carries."""
        joints, bones, figure, _ = self.prepared
        if figure is None:
            return placed(joint or self.node, self.pose).bounds
        joints = [self.node.env.resolve(each) for each in joints]
        skin = figure.rig.skin
        points = skin.bent(_bends(self.pose, self.node, joints, bones))
        outline = skin.outline(points, joints.index(joint) + 1 if joint else 0)
        if joint and not len(outline):
            return placed(joint, self.pose).bounds
        return box_around(world_from_art(self.pose, self.node).apply_all(outline))

    def look(self, viewport: Viewport) -> tuple[Part, ...]:
        joints, bones, figure, _ = self.prepared
        if figure is None:
            return ()
        joints = [self.node.env.resolve(joint) for joint in joints]
        skin, bends = figure.rig.skin, _bends(self.pose, self.node, joints, bones)
        stack = skin.stacked(tuple(self.pose.read(joint, "z") for joint in joints))
        points = skin.bent(bends)
        mesh = figure.part(level_of(viewport.scale * _enlargement(bends, bones)), points, stack)
        if face := face_of(self.node):
            mesh = Face(face, self.pose).acted(figure, mesh)
        if self.ground_shadow and not viewport.solid:
            return (*ground_shadow(self.pose, self.node, skin, points), mesh)
        return (mesh,)


PUPPET = Puppet.declare(
    name="puppet",
    has_bones=True,
    summary="A picture that is cut out, and bends with the joints declared in it.",
    example="""puppet kid("kid.svg", at: (160, 90)) {
  joint hip(60, 94) {
    joint chest(60, 55) {
      joint head(60, 43);
      joint shoulder(73, 55, angle: -40deg) { joint elbow(91, 69, angle: -70deg) { joint hand(105, 82); } }
    }
  }
}""",
    restless=True,
)
BUILTINS = (PUPPET,)
