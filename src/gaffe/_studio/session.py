"""Answers the requests of the page."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

from gaffe._base import limits
from gaffe._base.diagnostics import Fault, ScriptError, WrongCall
from gaffe._base.root import Root
from gaffe._base.source import Span
from gaffe._base.times import When
from gaffe._counted.reel import CountedReel
from gaffe._driver.production import frame_size
from gaffe._driver.rendering import Options
from gaffe._driver.soundtrack import has_sound, soundtrack
from gaffe._studio import editing, picking, slots, trials
from gaffe._studio.edits import History
from gaffe._studio.exporting import Export
from gaffe._studio.fields import Fields
from gaffe._studio.live import LiveShow
from gaffe._studio.photos import too_large
from gaffe._studio.places import Json, Places
from gaffe._studio.preview import PictureAnswer, asked_height, draw_art, draw_bent
from gaffe._studio.project import Build, Project, params_of
from gaffe._syntax import tree

_LONGEST_SOUND = 60
_LONGEST_STEP = 1
_MOST_CELLS = 5000
_SHOWS_KEPT = 8
Answer = Json | PictureAnswer | bytes


class Session:
    """One script in the studio. One thread at a time may call it. `news` rises whenever its state changes."""

    def __init__(self, script: Path, root: Root | None = None) -> None:
        self._project, self.places = Project(script, root), Places()
        self._history = History(self._project.save)
        self._watched: Fields | None = None
        self._shows: dict[str, LiveShow] = {}
        self._trial: trials.Trial | None = None
        self.export: Export | None = None
        self.news = 0
        self.answers: dict[str, Callable[[Fields], Answer]] = {
            "state": lambda fields: self._state(),
            "text": lambda fields: {
                "text": self.places.text(fields.text("file"), bool(self._project.errors))
            },
            "frame": self._frame,
            "sound": self._sound,
            "sheet": lambda fields: self._build.sheet.described(self.places),
            "slots": self._slots,
            "look-ahead": lambda fields: {"done": self._build.lookahead.work()},
            "pick": self._pick,
            "live": self._step_live,
            "art": self._art,
            "trial": self._try,
            "params": self._set_params,
            "size": self._set_size,
            "edit": lambda fields: self._saving(lambda: editing.edit(self._project, self._history, fields)),
            "photo": self._add_photo,
            "undo": lambda fields: self._saving(self._history.undo),
            "redo": lambda fields: self._saving(self._history.redo),
            "export": self._begin_export,
            "stop-export": self._stop_export,
        }

    @property
    def build_number(self) -> int | None:
        return self._project.build.number if self._project.build else None

    def open(self) -> None:
        self._project.reload()

    def reload_if_saved(self) -> Json | None:
        """Gives the new state if a file was saved, and otherwise None."""
        return self._new_state() if self._project.reload_if_saved() else None

    def run_to_playhead(self) -> None:
        """Runs a reloaded film to the playhead, while the page gets ready to ask for that frame."""
        if (fields := self._watched) and not self._project.errors and self._build.preview.score.timed:
            # The frame will tell of a fault.
            with suppress(ScriptError), self._noticing_warnings():
                self._build.preview.frame_from_world(*self._build.preview.asked_frame(fields))

    @contextmanager
    def _noticing_warnings(self) -> Iterator[None]:
        report = self._build.preview.production.report
        found = len(report.diagnostics)
        yield
        self.news += len(report.diagnostics) != found

    @property
    def _build(self) -> Build:
        return self._project.last_build

    def _state(self) -> Json:
        project, places = self._project, self.places
        build = project.build
        film = build and self._film(build)
        warnings = build.preview.production.report.diagnostics if build else []
        return {
            "news": self.news,
            "epoch": project.epoch,
            "name": project.script.name,
            "top": places.of(Span(project.source)),
            "film": film,
            "puppets": [{"key": key, **rig.described(places)} for key, rig in project.puppets.items()],
            "motions": trials.MOTIONS,
            "moods": trials.MOODS,
            "upload": {"mostBytes": limits.UPLOAD_BYTES, "refusal": too_large().in_one_line},
            "lacksJoints": bool(project.unrigged),
            "messages": places.messages(project.errors or warnings),
            "canUndo": bool(self._history.done),
            "canRedo": bool(self._history.undone),
        }

    def _film(self, build: Build) -> Json:
        preview, places = build.preview, self.places
        score, scenery = preview.score, preview.score.root.prepared
        params = [
            {
                "name": name,
                "usual": form.value if isinstance(form, tree.String) else form.span.text,
                "value": self._project.params.get(name),
                "isText": isinstance(form, tree.String),
            }
            for name, form in params_of(score.span.source).items()
        ]
        size = scenery and [scenery.picture.size.real, scenery.picture.size.imag]
        return {
            "build": build.number,
            "size": score.size,
            "isResized": self._project.size is not None,
            "fps": float(score.fps),
            "frames": preview.frames,
            "isTimed": score.timed,
            "mostSlots": slots.most_in_a_frame(preview.reel) if isinstance(preview.reel, CountedReel) else 0,
            "hasSound": has_sound(preview.production),
            "params": params,
            "scenery": scenery and {"size": size, **build.regions.described(places)},
        }

    def _frame(self, fields: Fields) -> PictureAnswer:
        preview = self._build.preview
        number, lens = preview.asked_frame(fields)
        with self._noticing_warnings():
            shown = preview.frame(number, lens, fields.flag("onion"))
        self._watched = None if fields.flag("onion") else fields
        shown.facts["build"] = self._build.number
        if isinstance(preview.reel, CountedReel):
            shown.facts["slots"] = slots.of_frame(preview.reel, number, self.places)
        return shown

    def _sound(self, fields: Fields) -> bytes:
        """Pairs of float32 at 48 kHz, or nothing for silence."""
        preview, start = self._build.preview, Fraction(fields.whole("start"))
        end = min(start + fields.whole("seconds", 1, _LONGEST_SOUND), preview.duration)
        heard = soundtrack(preview.production, start, end, preview.duration).samples if start < end else None
        return b"".join(block.tobytes() for block in heard or ())

    def _slots(self, fields: Fields) -> Json:
        if not isinstance(reel := self._build.preview.reel, CountedReel):
            return {"cells": None}
        stretch = fields.number("start"), fields.number("end")
        return {"cells": slots.cells(reel, *stretch, fields.whole("most", 0, _MOST_CELLS), self.places)}

    def _pick(self, fields: Fields) -> Json:
        where = *self._build.preview.asked_frame(fields), fields.pair("at")
        return picking.pick(self._build.preview, *where, fields.flag("outermost"), self.places)

    def _step_live(self, fields: Fields) -> PictureAnswer:
        """Moves on the show of the page that asks. Those that were stepped longest ago are forgotten."""
        self._watched, page = None, fields.text("page")
        earlier = self._shows.pop(page, None)
        show = LiveShow() if earlier is None or fields.flag("anew") else earlier
        self._shows = dict([*self._shows.items(), (page, show)][-_SHOWS_KEPT:])
        seconds, events = fields.number("seconds", 0, _LONGEST_STEP), fields.items("events")
        with self._noticing_warnings():
            preview = self._build.preview
            return show.step(preview.production, preview.lens(asked_height(fields)), seconds, events)

    def _art(self, fields: Fields) -> PictureAnswer:
        """The scenery, or a puppet's picture; with `angles` by the keys of its joints, bent."""
        self._watched = None
        if "puppet" not in fields.values:
            if (scenery := self._build.preview.score.root.prepared) is None:
                raise Fault("this script has no scenery")
            return draw_art(scenery.picture)
        rig, angles = fields.named("puppet", self._project.puppets), fields.inner("angles")
        if not angles.values or len(rig.nodes) == 1:
            return draw_art(rig.puppet.prepared.figure.picture)
        keys = list(rig.by_key)[1:]
        return draw_bent(rig, [angles.number(key) if key in angles.values else 0.0 for key in keys])

    def _try(self, fields: Fields) -> PictureAnswer:
        self._watched = None
        rig = fields.named("puppet", self._project.puppets)
        motion, mood = fields.choice("motion", trials.MOTIONS), fields.choice("mood", trials.MOODS)
        if not (motion or mood):
            raise WrongCall("a trial needs a motion or a mood")
        if self._trial is None or self._trial.key != (rig.puppet, motion, mood):
            self._trial = trials.Trial(self._project.compile_beside, rig.puppet, motion, mood)
        shown = self._trial.frame(fields.number("seconds", 0), asked_height(fields))
        shown.facts["calls"] = trials.calls(rig.script_name, motion, mood)
        return shown

    def _set_params(self, fields: Fields) -> Json:
        given = fields.inner("params")
        self._project.params = {name: given.text(name) for name in given.values}
        self._project.reload()
        return self._new_state()

    def _set_size(self, fields: Fields) -> Json:
        """With no `size`, the film goes back to its own."""
        size = fields.pair("size") if fields.flag("size") else None
        self._project.size = None if size is None else frame_size(round(size.real), round(size.imag))
        self._project.reload()
        return self._new_state()

    def _add_photo(self, fields: Fields) -> Json:
        self.reload_if_saved()
        name = editing.add_photo(self._project, self._history, fields)
        return self._new_state() | {"added": name}

    def _saving(self, write: Callable[[], None]) -> Json:
        self.reload_if_saved()
        write()
        return self._new_state()

    def _new_state(self) -> Json:
        self.news += 1
        return self._state()

    def _begin_export(self, fields: Fields) -> Json:
        if self.export and self.export.status["state"] == "running":
            raise Fault("an export is under way", "wait for it, or stop it")
        if self._project.errors:
            raise Fault("the script has errors, so nothing was exported", "mend them first")
        preview, ending = self._build.preview, fields.text("ending")
        first, last = preview.asked_number(fields, "first"), preview.asked_number(fields, "last")
        is_still = ending == "png"
        options = Options(
            at=When(preview.time(first)) if is_still else None,
            start=None if is_still else When(preview.time(first)),
            end=None if is_still else When(preview.time(last + 1)),
            length=None if preview.reel.duration else When(preview.duration),
            scale=fields.number("scale", 0),
        )
        self.export = Export(self._project, ending, options)
        return {}

    def _stop_export(self, fields: Fields) -> Json:
        if self.export:
            self.export.stop()
        return {}
