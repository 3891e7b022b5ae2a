"""`reach` and `let_go`. They only shift weights between reaches; the angles are found anew in each pose."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from gaffe._base.diagnostics import Fault
from gaffe._base.geometry import Pair
from gaffe._library.puppets.joints import JOINT
from gaffe._library.puppets.limbs import PULLS, IkChain, Pull, Reach, ancestors, answer, posed_angle
from gaffe._library.values.eases import in_out
from gaffe._model import arg_types
from gaffe._model.timing import LASTING
from gaffe._rig import ik
from gaffe._score import types
from gaffe._score.declarations import DurationRule, Operation, Parameter
from gaffe._score.protocols import CompileContext, Curve, Ease, Pose, RunningOperation
from gaffe._score.score import Node
from gaffe._score.types import ArgType

_LONGEST_CHAIN = 32
_LETTING_GO_SECONDS = 0.2
_SIDES = {"clockwise": 1, "counterclockwise": -1}


@dataclass(frozen=True)
class _Handover(Curve):
    """The pulls on one joint, while some fade and others grow."""

    kept: tuple[Pull, ...]
    fading: tuple[Pull, ...]
    growing: tuple[Pull, ...]
    ease: Ease

    def at(self, progress: float, pose: Pose) -> tuple[Pull, ...]:
        motion = progress if progress in (0, 1) else self.ease(progress)
        shares = ((self.kept, 1.0), (self.fading, 1 - motion), (self.growing, motion))
        return tuple(
            Pull(reach, weight * share, near)
            for pulls, share in shares
            for reach, weight, near in pulls
            if abs(weight * share) > 1e-9
        )


def _joints(nodes: Iterable[Node]) -> list[Node]:
    return list(takewhile(lambda node: node.kind is JOINT, nodes))


def _check_joint(node: Node) -> None:
    if node.kind is not JOINT:
        raise Fault(f"`{node}` is not a joint", "name the joint at the end of the limb, such as a hand")


def _chain(tip: Node, above: list[Node], count: int) -> tuple[Node, ...]:
    if not above:
        raise Fault(f"`{tip}` lies in no other joint, so nothing can turn it", "name the end of the limb")
    if count > len(above):
        message = f"a chain of {count} needs {count} joints above `{tip}`, which has {len(above)}"
        raise Fault(message, f"give `chain: {len(above)}`")
    return tuple(reversed(above[:count]))


def _prepare_let_go(context: CompileContext) -> None:
    if context["joint"] is not None:
        _check_joint(context["joint"])


def _prepare_reach(context: CompileContext) -> None:
    _prepare_let_go(context)
    if (tip := context["joint"]) is not None and context["chain"] is not None:
        _chain(tip, _joints(tip.lineage())[1:], context["chain"])


def _side(op: RunningOperation, tip: Node, chain: tuple[Node, ...]) -> int:
    """Settled here, so that a pose that passes through straight later flips nothing."""
    if op["bend"] is not None:
        return _SIDES[op["bend"]]
    limb = IkChain(op.pose, chain, tip, [op.pose.read(joint, "angle") for joint in chain])
    earlier = [pull.reach for pull in op.base(chain[-1], PULLS) if pull.reach.chain == chain]
    return earlier[-1].side if earlier else ik.side_of(limb.bends, limb.limits)


def _hand_over(op: RunningOperation, tip: Node, reach: Reach | None, ease: Ease | None = None) -> None:
    pose = op.pose
    for joint in _joints(ancestors(pose, tip)):
        pulls: tuple[Pull, ...] = op.base(joint, PULLS)
        taken = reach is not None and joint in reach.chain
        if not taken and all(pull.reach.tip is not tip for pull in pulls):
            continue
        if len(pulls) == 1 and pulls[0].weight == 1:
            # However far it has gone round since, it comes back the short way.
            old = pulls[0].reach
            pulls = (Pull(old, 1.0, posed_angle(pose, joint)),)
        pulls = tuple(Pull(old, weight, answer(pose, joint, old, near)) for old, weight, near in pulls)
        near = pulls[-1].near if pulls else posed_angle(pose, joint)
        growing = (Pull(reach, 1.0, answer(pose, joint, reach, near)),) if reach and taken else ()
        kept = tuple(pull for pull in pulls if not taken and pull.reach.tip is not tip)
        fading = tuple(pull for pull in pulls if pull not in kept)
        op.drive(joint, PULLS, _Handover(kept, fading, growing, ease or op.ease))


def let_go_soon(op: RunningOperation, tip: Node) -> None:
    """Ends a reach for this tip, if there is one, in the first moments of another operation."""
    _hand_over(op, tip, None, partial(_sped_up, max(1.0, float(op.length) / _LETTING_GO_SECONDS)))


def _sped_up(factor: float, progress: float) -> float:
    return in_out(min(1.0, factor * progress))


def _reach(op: RunningOperation) -> None:
    tip, target = op["joint"], op["target"]
    _check_joint(tip)
    chain = _chain(tip, _joints(ancestors(op.pose, tip)), op["chain"])
    _hand_over(op, tip, Reach(tip, chain, target, _side(op, tip, chain), op.step.span))


def _target(value: Node | Pair) -> Node | Pair:
    if not isinstance(value, Node):
        return arg_types.as_pair(value)
    if not value.property("world"):
        raise Fault(
            f"`{value}` has no place in the world", "name a sprite, a shape or a group, or give a pair"
        )
    return value


_JOINT = Parameter("joint", arg_types.NODE, meaning="the end of the limb")
_ARM = """joint shoulder(100, 60) {
  path upper("M 0 0 H 60", stroke: "teal", stroke_width: 10);
  joint elbow(160, 60) { path lower("M 0 0 H 60", stroke: "gold", stroke_width: 10); joint hand(220, 60); }
}
circle ball(8, at: (150, 140), fill: "tomato");
anime arm("arm", 320, 180) {
  %s
}"""

BUILTINS = (
    Operation(
        name="reach",
        summary="Turns the joints above a joint so that it stays on a target, at once or blending in.",
        example=_ARM % "reach(hand, ball, over: 0.4s); move(ball, -100, -20, over: 1s);",
        parameters=(
            _JOINT,
            Parameter(
                "target",
                ArgType("a node or a pair", (types.NODE, types.PAIR), _target),
                meaning="a node, which stays live, or a point in the world, which is read once",
            ),
            Parameter("chain", arg_types.whole(1, _LONGEST_CHAIN), 2, "how many joints turn; 1 aims"),
            Parameter(
                "bend",
                arg_types.one_of(*_SIDES),
                None,
                "how the elbow turns in the picture; by default, as now",
            ),
            *LASTING,
        ),
        prepare=_prepare_reach,
        duration_rule=DurationRule.GIVEN_SHARED_OR_INSTANT,
        start=_reach,
    ),
    Operation(
        name="let_go",
        summary="Ends a `reach`, at once or blending out: the joints go back to their own angles.",
        example=_ARM % "reach(hand, ball); nop(0.5s); let_go(hand, over: 0.5s, ease: in_out);",
        parameters=(_JOINT, *LASTING),
        prepare=_prepare_let_go,
        duration_rule=DurationRule.GIVEN_SHARED_OR_INSTANT,
        start=lambda op: _hand_over(op, op["joint"], None),
    ),
)
