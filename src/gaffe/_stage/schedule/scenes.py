"""The film's start, and the entering and ending of scenes."""

from __future__ import annotations

from dataclasses import dataclass

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._base.times import seconds_text
from gaffe._model.location import location_of
from gaffe._score.protocols import Copied
from gaffe._score.score import Node
from gaffe._stage.evaluate.state import cast_of
from gaffe._stage.schedule import presence
from gaffe._stage.schedule.events import Log, LogReplay
from gaffe._stage.schedule.lengths import Length
from gaffe._stage.schedule.operations import RunStep
from gaffe._stage.schedule.reparenting import reparent
from gaffe._stage.schedule.runner import Phase, Run, Runner, Task, planned_end
from gaffe._stage.schedule.tasks import Together
from gaffe._stage.schedule.ticks import Ticking, has_hits, needs_ticks


@dataclass(frozen=True, eq=False)
class RunFilm:
    """When its members are done it is over, but the background runs on for a show or a longer render."""

    span: Span
    length: Length
    member: Task
    log: Log

    def wake(self, run: Run, runner: Runner) -> None:
        if run.wakings:
            run.ended = run.now
            if run.now:
                _check_transition(run, runner, "the film ends")
            return
        score, life = runner.state.score, presence.new_life(runner, run, self.span, run.now)
        life.scene = run.scene = run.keeper = life
        presence.admit([*cast_of(score.root), *score.ready_made.values()], runner, life, run.now)
        runner.showings[score.root] = life
        _open(run, runner)
        runner.start_under(life, LogReplay(self.span, self.log), run.now)
        if needs_ticks(score):
            runner.start_under(life, Ticking(self.span, has_hits(score)), run.now)
        runner.start(run, self.member, 1)


@dataclass(frozen=True, eq=False)
class RunScene:
    span: Span
    length: Length
    scene: Node
    member: Task

    def wake(self, run: Run, runner: Runner) -> None:
        state, root = runner.state, runner.state.score.root
        if run.wakings:
            runner.start_under(runner.showings[root], _EndScene(self.span, run.notes), run.now, Phase.LEAVE)
            runner.finish(run)
            return
        if runner.playing is not None and not runner.playing.over:
            raise Fault(
                f"this scene enters while `{state.scene}` is still playing", "put the scenes in a `pipe`"
            )
        runner.playing = run
        _check_transition(run, runner, "the next scene enters")
        if runner.on_scene:
            runner.on_scene(self.scene, run)
        if state.scene is not root:
            _dismiss_scene(run, runner)
        state.scene, state.entered[self.scene] = self.scene, run.now
        state.cuts += 1
        # A scene shows until the next enters, but what it does itself ends with its last member.
        showing = presence.new_life(runner, runner.showings[root], self.span, run.now)
        life = presence.new_life(runner, showing, self.span, run.now)
        runner.showings[self.scene], run.notes, life.deadline = showing, life, planned_end(run)
        showing.scene, life.scene, run.scene, run.keeper = showing, life, life, life
        presence.admit(cast_of(self.scene), runner, life, run.now)
        _open(run, runner)
        _reset_camera(run, runner)
        runner.start(run, self.member, 1)


def _open(run: Run, runner: Runner) -> None:
    state = runner.state
    opening = location_of(state.scene, runner.pose(run)).opening()
    for node, parent in opening.parents.items():
        reparent(state, node, parent, run.now, run.task.span)
    for node, keeping in opening.resets.items():
        state.channels.reset(node, keeping)
        state.changed_rows.add(node.row)
    for (node, name), value in opening.values.items():
        state.channels.set(node, name, value, run.now)


def _dismiss_scene(run: Run, runner: Runner) -> None:
    state = runner.state
    spawned = [node for born in state.spawned if born.parent is state.scene for node in born.family()]
    leaving = dict.fromkeys([*cast_of(state.scene), *spawned])
    # A node of the film that a scene's node holds stays, where it is.
    for node, parent in list(state.parents.items()):
        if node not in leaving and parent in leaving:
            reparent(state, node, state.score.root, run.now, run.task.span)
    presence.dismiss(list(leaving), runner, run.now)
    runner.cancel(runner.showings.pop(state.scene), run.now)


def _check_transition(run: Run, runner: Runner, cause: str) -> None:
    state = runner.state
    transition = location_of(state.scene, runner.pose(run)).transition()
    if transition and (shown := run.now - state.entered[state.scene]) < transition.length:
        state.report.warn(
            state.scene.given["enter"].span,
            f"this transition takes {seconds_text(transition.length)}, "
            f"but {cause} after {seconds_text(shown)}",
            "shorten it, or make its scene longer",
        )


def _reset_camera(entering: Run, runner: Runner) -> None:
    """Each scene has a camera of its own. An operation that starts beside the scene is meant for that one."""
    state, users, runner.camera_users = runner.state, runner.camera_users, {}
    state.channels.reset(state.score.camera)
    state.changed_rows.add(state.score.camera.row)
    is_cut = location_of(state.scene, runner.pose(entering)).transition() is None
    for user in users:
        is_new, is_background = user.began == entering.now, any(each.background for each in user.lineage())
        is_outside = user.scene is runner.showings[state.score.root]
        if is_new and is_outside and (is_background or _are_together(user, entering)):
            assert isinstance(user.task, RunStep)
            user.task.start(user, runner)
            for layer in user.layers if user.over else ():
                runner.end_layer(layer, user.now)
        elif not is_background and (not user.over or (is_new and is_cut)):
            state.report.warn(
                user.task.span,
                f"no frame shows {'this' if is_new else 'the rest of this'}: "
                f"the scene at {entering.task.span.position} enters with a camera of its own",
                "move it into the scene that it is meant for",
            )


def _are_together(first: Run, second: Run) -> bool:
    above = set(second.lineage())
    return isinstance(next(each for each in first.lineage() if each in above).task, Together)


@dataclass(frozen=True, eq=False)
class _EndScene(Copied):
    """Stops what a scene runs in the background. A scene that ends the film goes on as the film does."""

    span: Span
    life: Run
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        runner.finish(run)
        film = runner.showings[runner.state.score.root].parent
        if film is not None and not film.over:
            runner.cancel(self.life, run.now)
