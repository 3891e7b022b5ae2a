"""The film's start, and the entering and ending of scenes."""

from __future__ import annotations

from dataclasses import dataclass

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._library.motion.attach import reparenting
from gaffe._library.nodes.shots import SHOWING
from gaffe._score.score import Node
from gaffe._stage.evaluate.state import cast_of
from gaffe._stage.schedule import presence
from gaffe._stage.schedule.events import Log, LogReplay
from gaffe._stage.schedule.lengths import Length
from gaffe._stage.schedule.runner import Phase, Run, Runner, Task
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
            return
        score, life = runner.state.score, presence.new_life(runner, run, self.span, run.now)
        life.scene = run.scene = run.keeper = life
        presence.admit([*cast_of(score.root), *score.ready_made.values()], runner, life, run.now)
        runner.showings[score.root] = life
        runner.start_under(life, LogReplay(self.span, self.log), run.now)
        if needs_ticks(score):
            runner.start_under(life, Ticking(self.span, has_hits(score)), run.now)
        runner.start(run, self.member, 1)


@dataclass(frozen=True, eq=False)
class Enter:
    span: Span
    length: Length
    scene: Node
    member: Task

    def wake(self, run: Run, runner: Runner) -> None:
        state, root = runner.state, runner.state.score.root
        if run.wakings:
            runner.start_under(runner.showings[root], _Ending(self.span, run.notes), run.now, Phase.LEAVE)
            runner.finish(run)
            return
        if runner.playing is not None and not runner.playing.over:
            raise Fault(
                f"this scene enters while `{state.scene}` is still playing", "put the scenes in a `pipe`"
            )
        runner.playing = run
        if runner.on_scene:
            runner.on_scene(self.scene, run)
        if state.scene is not root:
            spawned = [node for born in state.spawned if born.parent is state.scene for node in born.family()]
            leaving = [*cast_of(state.scene), *spawned]
            _let_go(set(leaving), run, runner)
            presence.dismiss(leaving, runner, run.now)
            runner.cancel(runner.showings.pop(state.scene), run.now)
        state.channels.set(state.channels.of(root, SHOWING), None, run.now)
        state.channels.wake(state.score.camera)
        state.scene, state.entered[self.scene] = self.scene, run.now
        # A scene shows until the next enters, but what it does itself ends with its last member.
        showing = runner.showings[self.scene] = presence.new_life(
            runner, runner.showings[root], self.span, run.now
        )
        life = run.notes = presence.new_life(runner, showing, self.span, run.now)
        showing.scene, life.scene, run.scene, run.keeper = showing, life, life, life
        presence.admit(cast_of(self.scene), runner, life, run.now)
        runner.start(run, self.member, 1)


def _let_go(leaving: set[Node], run: Run, runner: Runner) -> None:
    """A node of the film that a scene's node holds stays, where it is."""
    channels, pose = runner.state.channels, runner.pose(run)
    for node in list(channels.attached):
        if node not in leaving and pose.parent(node) in leaving:
            changes = reparenting(
                pose, node, pose.root, lambda each, name: pose.base(channels.of(each, name))
            )
            for name, value in changes.items():
                channels.set(channels.of(node, name), value, run.now)


@dataclass(frozen=True, eq=False)
class _Ending:
    """A scene that ends the film goes on as the film does."""

    span: Span
    life: Run
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        runner.finish(run)
        film = runner.showings[runner.state.score.root].parent
        if film is not None and not film.over:
            runner.cancel(self.life, run.now)
