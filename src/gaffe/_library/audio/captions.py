"""What is being said at each moment, for the picture."""

from __future__ import annotations

from dataclasses import dataclass

from gaffe._base.times import exact
from gaffe._display.sounds import Caption
from gaffe._library.nodes.scenes import FilmNode
from gaffe._model import arg_types
from gaffe._score.node_state import Internal, NodeState, Property
from gaffe._score.protocols import Curve, Pose, RunningOperation
from gaffe._score.score import Node

# On any node that speaks: the Caption of its line, or None.
_CAPTION = "internal caption"


@dataclass(frozen=True)
class _Showing(Curve):
    """It does not show again on a cycle's way back, where no sound is repeated."""

    caption: Caption

    def at(self, progress: float, pose: Pose) -> Caption | None:
        return self.caption if progress < 1 and pose.time < self.caption.end - 1e-9 else None


class Captions(NodeState[None]):
    current = Property[str](arg_types.STRING, None, "a line for each speaker, or empty", read_only=True)
    # Those that may be saying something.
    speakers = Internal[tuple[Node, ...]](())

    def showing(self) -> list[Caption]:
        """With their times in the film, the latest last."""
        own = filter(None, (self.pose.read(speaker, _CAPTION) for speaker in self.speakers))
        return [*FilmNode(self.pose.scene, self.pose).shot_captions(), *own]

    def derive_current(self) -> str:
        return "\n".join(caption.text for caption in self.showing())


CAPTIONS = Captions.declare(
    name="captions",
    summary="Ready-made. It holds the `caption` of what is being said.",
    example="text subtitle(captions.current, at: (160, 160), parallax: 0);",
    ready_made=True,
)


def captions_in(pose: Pose) -> Captions:
    return Captions(pose.ready_made(CAPTIONS.name), pose)


def show_caption(op: RunningOperation, speaker: Node, caption: Caption) -> None:
    """For the length of the operation. The caption's times count from its start."""
    captions = captions_in(op.pose)
    others = [each for each in captions.speakers if each is not speaker and op.pose.read(each, _CAPTION)]
    op.set(captions.node, Captions.speakers, (*others, speaker))
    op.drive(speaker, _CAPTION, _Showing(caption.later(exact(op.pose.time))), ends_even_if_stopped=True)


BUILTINS = (CAPTIONS,)
