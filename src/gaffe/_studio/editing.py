"""The edits that the page can ask for. Each is one step that can be undone."""

from __future__ import annotations

from functools import partial

from gaffe._base.diagnostics import Fault, WrongCall
from gaffe._base.geometry import Matrix
from gaffe._studio import faces, limb_names, photos, renaming
from gaffe._studio.dragging import Drag
from gaffe._studio.edits import Change, History, changed_meanwhile
from gaffe._studio.fields import Fields
from gaffe._studio.project import Project
from gaffe._studio.puppets import declared_name, remove_joint
from gaffe._studio.regions import RegionFile

_OF_PUPPETS = ("joint", "joints", "face")


def edit(project: Project, history: History, fields: Fields) -> None:
    """Saves the edit that the field `do` names, or raises a Fault and changes nothing."""
    verb, _, thing = fields.text("do").partition(" ")
    if not (thing in _OF_PUPPETS and project.unrigged):
        _check_whole(project)
    if thing in _OF_PUPPETS:
        _edit_puppet(project, history, fields)
    elif (verb, thing) == ("move", "node"):
        _drag(project, history, fields)
    else:
        history.do(_scenery_changes(project.last_build.regions, fields))


def add_photo(project: Project, history: History, fields: Fields) -> str:
    """Gives the name of its puppet. `at` is where it was dropped on the film, if it was."""
    _check_whole(project)
    preview, dropped = project.last_build.preview, fields.pair("at") if fields.flag("at") else None
    if not preview.score.timed and preview.score.body.members:
        raise Fault("a counted script cannot have a puppet", "drop the photo on a timed one")
    camera = preview.frame_from_world(*preview.asked_frame(fields)) if dropped is not None else Matrix()
    world_from_frame = camera.inverse() if camera.determinant else Matrix()
    place = photos.standing_place(preview.production, world_from_frame, dropped, len(project.puppets))
    return photos.add_puppet(preview.production, fields.text("name"), fields.data("file"), place, history.do)


def _check_whole(project: Project) -> None:
    if project.errors:
        raise Fault("the script has errors, so nothing was saved", "mend them first")


def _drag(project: Project, history: History, fields: Fields) -> None:
    # A row names a node only in the state that the user saw.
    if fields.whole("epoch") != project.epoch:
        raise changed_meanwhile(project.script)
    preview = project.last_build.preview
    node = fields.one_of("row", preview.score.nodes)
    drag = Drag(preview, *preview.asked_frame(fields), node, fields.pair("by"))
    history.do(drag.changes, partial(project.save, check=drag.check))


def _scenery_changes(regions: RegionFile, fields: Fields) -> list[Change]:
    match fields.text("do"):
        case "add point":
            return regions.add_point(fields.pair("at"))
        case "move point":
            return regions.move_point(fields.text("name"), fields.pair("at"))
        case "remove points":
            return regions.remove_points(fields.texts("names"))
        case "add region":
            return regions.add_region(fields.text("name"), fields.text("color"), fields.texts("points"))
        case "redraw region":
            return regions.redraw_region(fields.text("name"), fields.text("color"), fields.texts("points"))
        case "color region":
            return regions.color_region(fields.text("name"), fields.text("color"))
        case "remove region":
            return regions.remove_region(fields.text("name"))
    raise WrongCall("there is no such edit")


def _edit_puppet(project: Project, history: History, fields: Fields) -> None:
    rig, save = fields.named("puppet", project.puppets), history.do
    joint = fields.named("joint", rig.by_key) if "joint" in fields.values else rig.puppet
    match fields.text("do"), joint is rig.puppet:
        case "find joints", _:
            save(rig.find_joints())
        case "add face", _:
            save(faces.complete_face(rig.puppet, rig.head))
        case "move face", _:
            save(faces.move_feature(rig.puppet, fields.whole("feature"), fields.pair("at")))
        case "add joint", _:
            save(rig.add_joint(joint, fields.text("name"), fields.pair("at")))
        case "move joint", False:
            save(rig.move_joint(joint, fields.pair("at")))
        case "rename joint", False:
            rig.check_free(fields.text("name"))
            declared = declared_name(joint)
            if not project.errors:
                limb_names.check_rename(
                    project.last_build.preview.score, rig.puppet, joint, fields.text("name")
                )
            renaming.rename(project, declared, fields.text("name"), save)
        case "remove joint", False:
            renaming.check_unused(project, declared_name(joint))
            save(remove_joint(joint))
        case _:
            raise WrongCall("there is no such edit")
