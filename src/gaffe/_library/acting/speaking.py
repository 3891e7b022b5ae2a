"""How a figure acts while it speaks, and how the others listen. All of it only adds to other motions."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from gaffe._library.acting.attitudes import start_feel, start_look, was_told_to_look
from gaffe._library.acting.figure import Figure, Limb, figure_of, other_figures, place_for, skeleton_of
from gaffe._library.acting.holding import free_arms
from gaffe._library.acting.posing import DEG, Posing, Series
from gaffe._library.puppets.face import face_of
from gaffe._library.puppets.joints import JOINT
from gaffe._library.puppets.puppet import PUPPET
from gaffe._media.audio.words import Stress
from gaffe._score.declarations import OperationPhase
from gaffe._score.expressions import stable_random
from gaffe._score.protocols import Pose, Rank, RunningOperation
from gaffe._score.score import Node

# On a figure: whom it last glanced at.
_PARTNER = "internal partner in talk"
_FEELING, _GLANCE, _REACTION = Fraction(1, 2), Fraction(2, 5), Fraction(3, 20)
_SAMPLES_A_SECOND = 60
# In seconds: stresses closer than this share one gesture, and none lasts much longer than that.
_PHRASE_GAP, _LONGEST_GESTURE = 1.0, 2.2
_STRONG, _STRONGEST = 0.6, 0.9
_BREATH = 3.4


def has_joints(node: Node) -> bool:
    return any(each.kind is JOINT for each in node.family()) and node.kind is not JOINT


def body_of(who: Node) -> Node | None:
    """The puppet that it is or holds; None if it is no figure."""
    if has_joints(who):
        return skeleton_of(who).body
    return next((each for each in who.family() if each.kind is PUPPET), None)


def take_mood(op: RunningOperation, who: Node, mood: str) -> None:
    op.alongside(OperationPhase(min(_FEELING, op.length / 2), start_feel, (who, mood)))


def act_line(op: RunningOperation, who: Node, stresses: Sequence[Stress], seed: str) -> None:
    """`seed` tells one line from another, so that they are not all acted alike."""
    pose, body = op.pose, body_of(who) or who
    here = pose.read(who, "world")
    listeners = sorted(_listeners(pose, body), key=lambda each: abs(pose.read(each, "world") - here))
    last = pose.read(body, _PARTNER)
    partner = last if last in listeners else next(iter(listeners), None)
    for number, listener in enumerate(listeners):
        _glance(op, listener, body, _REACTION * (1 + Fraction(number % 4, 3)))
        _breathe(op, listener)
    if not has_joints(who):
        return
    if partner is not None or last is not None:
        _glance(op, body, partner, _REACTION / 3)
    figure = figure_of(pose, who)
    posing = Posing(op, figure, float(op.length), _SAMPLES_A_SECOND)
    toward = 1 if partner is None else math.copysign(1, figure.own(place_for(pose, who, partner)).real)
    _beat_head(posing, stresses, seed)
    _beat_hands(posing, stresses, seed, toward)
    posing.play()


def _listeners(pose: Pose, speaker: Node) -> Iterator[Node]:
    """The figures that show and have a head."""
    for node in other_figures(pose, [speaker]):
        anatomy = skeleton_of(node).anatomy
        if (anatomy.head, anatomy.neck) != (None, None):
            yield node


def _glance(op: RunningOperation, who: Node, target: Node | None, after: Fraction) -> None:
    if after + _GLANCE < op.length:
        op.alongside(OperationPhase(_GLANCE, _start_glance, (who, target)), after)


def look_ahead(op: RunningOperation, figure: Figure) -> None:
    """One that walks away from its partner in talk stops glancing at it."""
    pose, body = op.pose, figure.skeleton.body
    partner = pose.read(body, _PARTNER)
    if partner and pose.is_present(partner) and figure.own(place_for(pose, figure.who, partner)).real < 0:
        _glance(op, body, None, Fraction(0))


def _start_glance(op: RunningOperation, who: Node, target: Node | None) -> None:
    pose = op.pose
    is_told = any(was_told_to_look(pose, each) for each in who.lineage())
    if not is_told and all(pose.is_present(each) for each in (who, target or who)):
        start_look(op, who, target, is_told=False)
        op.set(who, _PARTNER, target)


def _breathe(op: RunningOperation, who: Node) -> None:
    """It goes by the film's time, and fades in as the last line's fades out, so it runs on through a talk."""
    posing = Posing(op, figure_of(op.pose, who), float(op.length), _SAMPLES_A_SECOND / 3)
    own = stable_random(str(who))
    phase = math.tau * ((op.pose.time + posing.time) / (_BREATH * (0.85 + 0.3 * own)) + own)
    posing.breathe(0.006 * np.sin(phase))
    posing.nod(-0.9 * DEG * np.sin(phase - 0.6))
    for arm in posing.figure.arms:
        posing.turn(arm.top, -arm.out * 1.3 * DEG * np.sin(phase - 0.9))
    posing.weight = posing.keys((0, 0), (0.3, 1))
    posing.play()


def _shaped(posing: Posing, moments: Sequence[tuple[float, float]], *keys: tuple[float, float]) -> Series:
    """The sum of a shape at each (time, size). Its keys count from that time, and it begins and ends at 0."""
    total, (times, values) = np.zeros_like(posing.time), np.array(keys).T
    for time, size in moments:
        near = slice(*np.searchsorted(posing.time, time + times[[0, -1]]))
        place = np.interp(posing.time[near] - time, times, np.arange(len(keys)))
        share = place % 1
        total[near] += size * np.interp(
            place - share + share * share * (3 - 2 * share), range(len(keys)), values
        )
    return total


def _beats(posing: Posing, stresses: Sequence[tuple[float, float]], late: float = 0.0) -> Series:
    """Lifts a little, comes down as the stressed vowel begins, and recovers slowly."""
    moments = [(time + late, size) for time, size in stresses]
    return _shaped(posing, moments, (-0.26, 0), (-0.12, -0.45), (0.03, 1), (0.36, 0))


def _beat_head(posing: Posing, stresses: Sequence[Stress], seed: str) -> None:
    figure, calm = posing.figure, posing.held(0.12, 0.2)
    # Weak stresses barely show, so that the head does not bob on every word.
    sized = [(time, strength**2) for time, strength in stresses]
    tilts = [(time, stable_random(seed, time) * 2 - 1) for time, strength in stresses if strength >= _STRONG]
    tilt = _shaped(posing, tilts, (-0.3, 0), (0.05, 1), (0.5, 0.8), (1.1, 0)) * posing.held(0.2, 0.4)
    dip, follow = _beats(posing, sized) * calm, _beats(posing, sized, 0.05) * calm
    posing.nod(DEG * ((1.5 if figure.is_frontal else 4) * dip + 2.5 * tilt), 0.013j * dip)
    posing.lean(DEG * ((0.4 if figure.is_frontal else 1.2) * follow - 0.8 * tilt))
    if face := face_of(figure.skeleton.body):
        strongest = [(time, strength) for time, strength in stresses if strength >= _STRONGEST]
        raised = _shaped(posing, strongest, (-0.2, 0), (-0.03, 1), (0.15, 0.9), (0.45, 0))
        posing.change(face, "brows", 0.3 * raised * calm)
    posing.breathe(0.006 * posing.held(0.25, 0.5) - 0.004 * follow)


def _phrases(stresses: Sequence[Stress]) -> list[list[Stress]]:
    phrases: list[list[Stress]] = []
    for stress in (each for each in stresses if each.strength >= _STRONG):
        last = phrases[-1] if phrases else None
        if (
            last
            and stress.time - last[-1].time < _PHRASE_GAP
            and stress.time - last[0].time < _LONGEST_GESTURE
        ):
            last.append(stress)
        else:
            phrases.append([stress])
    return phrases


def _beat_hands(posing: Posing, stresses: Sequence[Stress], seed: str, toward: float) -> None:
    """A hand comes up for each phrase and beats on its stresses. The other joins in now and then."""
    figure = posing.figure
    arms = sorted(free_arms(posing.op.pose, figure), key=lambda arm: -arm.out * toward)[:2]
    phrases, first = _phrases(stresses), stable_random(seed) < 0.3
    for number, arm in enumerate(arms):
        lift, beats = np.zeros_like(posing.time), []
        for count, phrase in enumerate(phrases):
            leads = len(arms) == 1 or (count % 3 == 2 or (first and count % 3 == 0)) == bool(number)
            size = 1.0 if leads else 0.7 if stable_random(seed, count) < 0.35 else 0.15
            size *= 0.75 + 0.25 * stable_random(seed, count, "size")
            start, held = phrase[0].time + 0.05 * (not leads), phrase[-1].time - phrase[0].time
            keys = (-0.5, 0), (-0.1, 1), (held + 0.3, 0.85), (held + 0.85, 0)
            lift = np.maximum(lift, _shaped(posing, [(start, size)], *keys))
            beats += [(time + 0.03 * (not leads), size * strength) for time, strength in phrase]
        _gesture(posing, figure, arm, lift * posing.held(0.3, 0.45), beats)


def _gesture(
    posing: Posing, figure: Figure, arm: Limb, lift: Series, beats: list[tuple[float, float]]
) -> None:
    upper, bend = posing.arm_angles(arm)
    # Hands go outwards, where they are seen. Only in full profile does the far one go ahead too.
    tops = [figure.places[each.top].real for each in figure.arms]
    is_profile = not figure.is_frontal and max(tops) - min(tops) < 0.1 * figure.size
    way = 1 if is_profile and upper < 20 * DEG else arm.out
    # The forearm comes up to about level. An elbow that is drawn held out sinks, so as not to make a T.
    elbow = float(np.clip(22 * DEG - upper, -30 * DEG, 7 * DEG))
    room = float(np.clip(100 * DEG - elbow - way * arm.out * (upper + bend), 18 * DEG, 78 * DEG))
    calm = posing.held(0.15, 0.25)
    stroke, trailing = (_beats(posing, beats, late) * calm for late in (0.0, 0.06))
    forearm = room * lift - 17 * DEG * stroke
    posing.turn(
        arm.top, -way * (elbow * lift - 4 * DEG * stroke + (0.5 * forearm if arm.middle is None else 0))
    )
    posing.turn(arm.middle, -way * forearm)
    posing.turn(arm.end, way * DEG * (14 * trailing - 8 * lift))
    # It lies beneath a gesture such as `point`, which must be able to hide it.
    posing.claim(arm, 0 * lift, Rank.GAIT)
