"""Answers the page. One thread at a time may call it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

from gaffe._api.rendering import Options
from gaffe._api.soundtrack import has_sound, soundtrack
from gaffe._base.diagnostics import Fault, ScriptError, WrongCall
from gaffe._base.root import Root
from gaffe._base.source import Span
from gaffe._base.times import When
from gaffe._counted.reel import CountedReel
from gaffe._layup.reel import Lens
from gaffe._studio import picking, slots, views
from gaffe._studio.asks import Ask
from gaffe._studio.exporting import Export
from gaffe._studio.live import Live
from gaffe._studio.places import Json, Places
from gaffe._studio.project import Edition, Project, params_of
from gaffe._studio.saving import Change, History, changed_meanwhile
from gaffe._studio.views import Shown
from gaffe._syntax import tree

_TALLEST_PREVIEW = 2160
_LONGEST_SOUND = 60
_LONGEST_STEP = 1
_MOST_CELLS = 5000
Answer = Json | Shown | bytes


class Desk:
    """`news` rises whenever the state has changed."""

    def __init__(self, script: Path, root: Root | None = None) -> None:
        self._project, self.places, self._history = Project(script, root), Places(), History()
        self._watched: Ask | None = None
        self._live: Live | None = None
        self.export: Export | None = None
        self.news = 0
        self.answers: dict[str, Callable[[Ask], Answer]] = {
            "state": lambda ask: self._state(),
            "text": lambda ask: {"text": self.places.text(ask.text("file"))},
            "frame": self._frame,
            "sound": self._sound,
            "sheet": lambda ask: self._edition.sheet.described(self.places),
            "slots": self._slots,
            "scout": lambda ask: {"done": self._edition.scout.work()},
            "pick": self._pick,
            "live": self._step_live,
            "art": self._art,
            "params": self._set_params,
            "edit": self._edit,
            "undo": lambda ask: self._saving(self._history.undo),
            "redo": lambda ask: self._saving(self._history.redo),
            "export": self._begin_export,
            "stop-export": self._stop_export,
        }

    def open(self) -> None:
        self._project.reload()

    def reload_if_saved(self) -> Json | None:
        """The new state, if there is one."""
        if not self._project.reload_if_saved():
            return None
        self.news += 1
        return self._state()

    def anticipate(self) -> None:
        """Runs a reloaded film to the playhead, while the page gets ready to ask for that frame."""
        if (ask := self._watched) and not self._project.errors and self._edition.preview.score.timed:
            # The frame will tell of a fault.
            with suppress(ScriptError), self._heeding_warnings():
                self._edition.preview.frame_from_world(self._number(ask), self._lens(ask))

    @contextmanager
    def _heeding_warnings(self) -> Iterator[None]:
        report = self._edition.preview.production.report
        found = len(report.diagnostics)
        yield
        self.news += len(report.diagnostics) != found

    @property
    def _edition(self) -> Edition:
        if self._project.edition is None:
            raise Fault("the script has errors", "mend them first")
        return self._project.edition

    def _state(self) -> Json:
        project, places = self._project, self.places
        edition = project.edition
        film = edition and self._film(edition)
        warnings = edition.preview.production.report.diagnostics if edition else []
        return {
            "news": self.news,
            "epoch": project.epoch,
            "name": project.script.name,
            "top": places.of(Span(project.source)),
            "film": film,
            "messages": places.messages(project.errors or warnings),
            "canUndo": bool(self._history.done),
            "canRedo": bool(self._history.undone),
        }

    def _film(self, edition: Edition) -> Json:
        preview, places = edition.preview, self.places
        score, scenery = preview.score, preview.score.root.prepared
        # Finding them takes a second parse, which most scripts are spared.
        declared = params_of(score.span.source) if preview.production.compiled.params else {}
        params = [
            {
                "name": name,
                "usual": form.value if isinstance(form, tree.String) else form.span.text,
                "value": self._project.params.get(name),
            }
            for name, form in declared.items()
        ]
        size = scenery and [scenery.picture.size.real, scenery.picture.size.imag]
        return {
            "edition": edition.number,
            "size": score.size,
            "fps": float(score.fps),
            "frames": preview.frames,
            "isTimed": score.timed,
            "mostSlots": slots.most_in_a_frame(preview.reel) if isinstance(preview.reel, CountedReel) else 0,
            "hasSound": has_sound(preview.production),
            "params": params,
            "scenery": scenery and {"size": size, **edition.regions.described(places)},
            "puppets": [puppet.described(places) for puppet in edition.puppets],
        }

    def _lens(self, ask: Ask) -> Lens:
        return self._edition.preview.lens(ask.whole("height", 1, _TALLEST_PREVIEW))

    def _number(self, ask: Ask, name: str = "frame") -> int:
        """The page may not yet know that the film has become shorter."""
        return min(ask.whole(name, 1), self._edition.preview.frames)

    def _frame(self, ask: Ask) -> Shown:
        preview, number = self._edition.preview, self._number(ask)
        with self._heeding_warnings():
            shown = preview.frame(number, self._lens(ask), ask.flag("onion"))
        self._watched = None if ask.flag("onion") else ask
        shown.facts["edition"] = self._edition.number
        if isinstance(preview.reel, CountedReel):
            shown.facts["slots"] = slots.of_frame(preview.reel, number, self.places)
        return shown

    def _sound(self, ask: Ask) -> bytes:
        """Pairs of float32 at 48 kHz, or nothing for silence."""
        preview, start = self._edition.preview, Fraction(ask.whole("start"))
        end = min(start + ask.whole("seconds", 1, _LONGEST_SOUND), preview.duration)
        heard = soundtrack(preview.production, start, end, preview.duration).samples if start < end else None
        return b"".join(block.tobytes() for block in heard or ())

    def _slots(self, ask: Ask) -> Json:
        if not isinstance(reel := self._edition.preview.reel, CountedReel):
            return {"cells": None}
        stretch = ask.number("start"), ask.number("end")
        return {"cells": slots.cells(reel, *stretch, ask.whole("most", 0, _MOST_CELLS), self.places)}

    def _pick(self, ask: Ask) -> Json:
        where = self._number(ask), self._lens(ask), ask.pair("at")
        return picking.pick(self._edition.preview, *where, ask.flag("outermost"), self.places)

    def _step_live(self, ask: Ask) -> Shown:
        """A show that a fault has left half way is not used again."""
        self._watched = None
        production, lens = self._edition.preview.production, self._lens(ask)
        live, self._live = None if ask.flag("anew") else self._live, None
        if live is None or live.production is not production or live.lens != lens:
            live = Live(production, lens, live)
        shown = live.step(ask.number("seconds", 0, _LONGEST_STEP), ask.items("events"))
        self._live = live
        return shown

    def _art(self, ask: Ask) -> Shown:
        """The scenery, or a puppet's picture; with `angles` by the names of its joints, bent."""
        self._watched = None
        if "puppet" not in ask.fields:
            if (scenery := self._edition.preview.score.root.prepared) is None:
                raise Fault("this script has no scenery")
            return views.art(scenery.picture)
        rig, angles = ask.one_of("puppet", self._edition.puppets), ask.inner("angles")
        if not angles.fields or len(rig.nodes) == 1:
            return views.art(rig.nodes[0].prepared.figure.picture)
        names = [joint.name for joint in rig.nodes[1:]]
        return views.bent(rig, [angles.number(name) if name in angles.fields else 0.0 for name in names])

    def _set_params(self, ask: Ask) -> Json:
        given = ask.inner("params")
        self._project.params = {name: given.text(name) for name in given.fields}
        return self._reloaded()

    def _edit(self, ask: Ask) -> Json:
        """`epoch` is that of the state which the user saw."""
        if ask.whole("epoch") != self._project.epoch:
            raise changed_meanwhile(self._project.script)
        if self._project.errors:
            raise Fault("the script has errors, so nothing was saved", "mend them, or undo the last change")
        changes = self._changes(ask)
        return self._saving(lambda: self._history.save(changes))

    def _changes(self, ask: Ask) -> list[Change]:
        preview, regions = self._edition.preview, self._edition.regions
        match ask.text("do").split():
            case ["move", "node"]:
                node = ask.one_of("row", preview.score.nodes)
                return picking.drag(preview, self._number(ask), self._lens(ask), node, ask.pair("by"))
            case ["add", "point"]:
                return regions.add_point(ask.pair("at"))
            case ["move", "point"]:
                return regions.move_point(ask.text("name"), ask.pair("at"))
            case ["remove", "point"]:
                return regions.remove_point(ask.text("name"))
            case ["add", "region"]:
                corners = list(map(str, ask.items("points")))
                return regions.add_region(ask.text("name"), ask.text("color"), corners)
            case ["color", "region"]:
                return regions.color_region(ask.text("name"), ask.text("color"))
            case ["remove", "region"]:
                return regions.remove_region(ask.text("name"))
            case [verb, "joint"]:
                return self._joint_changes(verb, ask)
        raise WrongCall("there is no such edit")

    def _joint_changes(self, verb: str, ask: Ask) -> list[Change]:
        rig = ask.one_of("puppet", self._edition.puppets)
        if verb == "add":
            return rig.add_joint(ask.one_of("joint", rig.nodes), ask.text("name"), ask.pair("at"))
        joint = rig.nodes[ask.whole("joint", 1, len(rig.nodes) - 1)]
        match verb:
            case "move":
                return rig.move_joint(joint, ask.pair("at"))
            case "rename":
                return rig.rename_joint(joint, ask.text("name"))
            case "remove":
                return rig.remove_joint(joint)
        raise WrongCall("there is no such edit")

    def _saving(self, write: Callable[[], None]) -> Json:
        write()
        return self._reloaded()

    def _reloaded(self) -> Json:
        self._project.reload()
        self.news += 1
        return self._state()

    def _begin_export(self, ask: Ask) -> Json:
        if self.export and self.export.status["state"] == "running":
            raise Fault("an export is under way", "wait for it, or stop it")
        preview, ending = self._edition.preview, ask.text("ending")
        first, last = self._number(ask, "first"), self._number(ask, "last")
        is_still = ending == "png"
        options = Options(
            at=When(preview.time(first)) if is_still else None,
            start=None if is_still else When(preview.time(first)),
            end=None if is_still else When(preview.time(last + 1)),
            length=None if preview.reel.duration else When(preview.duration),
            scale=ask.number("scale", 0),
        )
        project = self._project
        self.export = Export(project.script, dict(project.params), ending, options, project.root)
        return {}

    def _stop_export(self, ask: Ask) -> Json:
        if self.export:
            self.export.stop()
        return {}
