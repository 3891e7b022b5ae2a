"""The poses of a walk or a run.

Time is counted in beats, and a foot comes down at the end of each. The body's progress is settled first, then
where each foot lands, then the height of the hips, and the legs follow from those.
"""

from __future__ import annotations

import math
from statistics import fmean
from typing import NamedTuple

import numpy as np

from gaffe._base.geometry import Pair, angle_of
from gaffe._library.acting.figure import Figure, Limb
from gaffe._library.acting.holding import is_holding
from gaffe._library.acting.posing import DEG, Posing, Series, arc, smooth
from gaffe._score.protocols import Rank, RunningOperation

_STRIDE = "internal stride"
_SAMPLES_A_BEAT = 48
# How far the body can go over a planted foot, in leg lengths. Longer steps leave the ground.
_LONGEST_STANCE = 1.2
# With a foot down for less of a beat than this, the figure hops on both.
_LEAST_STANCE = 0.42


class Bearing(NamedTuple):
    """How the upper body is carried, in radians: its lean, the arms' swing, and the bend of the elbows.

    `late` is the beats after a landing at which the arms are furthest out.
    """

    lean: float
    swing: float
    elbow: float
    late: float


class GaitStyle(NamedTuple):
    """`stance` is the beats for which a foot is down, and `lift` how high it goes in leg lengths."""

    stance: float
    lift: float
    bearing: Bearing


class _Stride(NamedTuple):
    """How a gait that does not halt leaves a figure: a foot of the group `landed` has just come down."""

    time: float
    direction: int
    speed: float
    landed: int
    feet: tuple[tuple[Pair, float], ...]
    sink: float
    knee: float
    bearing: Bearing


class Strides:
    """One gait of so many steps along `way`, which is in the ground's space."""

    def __init__(
        self,
        op: RunningOperation,
        figure: Figure,
        style: GaitStyle,
        way: Pair,
        steps: int,
        halts: bool,
        in_place: bool,
    ) -> None:
        self._op, self._figure, self._style, self._steps, self._halts = op, figure, style, steps, halts
        self._way, self._in_place = way, in_place
        last: _Stride | None = op.pose.read(figure.who, _STRIDE)
        joins = last and last.direction == figure.direction and abs(last.time - op.pose.time) < 1e-6
        self._last = last if joins else None
        self._is_under_way = bool(joins) or in_place
        # The first foot comes down at `_first`. From a stand, one that halts takes half a beat to get ready.
        self._first = 1.0 if self._is_under_way else 1.5 if halts else 0.75
        self._beats = self._first + steps - 1 + 0.5 * halts
        self._posing = Posing(op, figure, self._beats, _SAMPLES_A_BEAT)
        self._beat = self._posing.time

        self._speed_before = self._last.speed * float(op.length) / self._beats if self._last else 0.0
        self._speed_before = min(self._speed_before, 1.2 * abs(way))
        self._step = 0.0
        spare = abs(way) - float(self._progress(self._beats))
        self._step = 1.0
        self._step = spare / (float(self._progress(self._beats)) - abs(way) + spare)

        reach = self._step / figure.leg
        self._vigour = min(1.0, 0.3 + 1.4 * reach)
        self._stance = min(style.stance, _LONGEST_STANCE / max(reach, 1e-9))
        self._hops = len(figure.legs) < 2 or self._stance < _LEAST_STANCE
        if self._hops:
            self._stance = min(self._stance, _LEAST_STANCE)
        # It is 1 while the figure is in its stride.
        self._going = 1.0 if self._is_under_way else smooth(self._beat / self._first)
        if halts:
            self._going = self._going * smooth((self._beats - self._beat) / 1.5)

    def _progress(self, beat: Series) -> Series:
        """How far the body has come. It gathers speed in the first step, and halts in the last."""

        def ramp(start: float, width: float) -> Series:
            share = np.clip((beat - start) / width, 0.0, 1.0)
            return width * (share**3 - share**4 / 2) + np.maximum(0.0, beat - start - width)

        if self._is_under_way and not self._last:
            return self._step * beat
        gathered = ramp(0.5, 1.0) if self._first > 1 else ramp(0.0, 0.7 if self._last else 0.5)
        halted = ramp(self._beats - 1.5, 1.0) if self._halts else 0.0
        return self._speed_before * (beat - gathered) + self._step * (gathered - halted)

    def play(self) -> None:
        posing, figure = self._posing, self._figure
        along = self._way / abs(self._way) if self._way else 1 + 0j
        posing.travel = along * self._progress(self._beat)
        groups = _groups(figure)
        leader = 1 - self._last.landed if self._last else 0
        flight = self._flight()
        feet = [self._foot(leg, (groups[leg] - leader) % 2, along, flight) for leg in figure.legs]
        bearing = self._carry(groups, leader)
        for leg in figure.legs:
            posing.move(leg.top, _gathering(figure, leg) * self._going)
        if self._last:
            fading = 1 - smooth(self._beat / 0.9)
            feet = [
                (foot + (was - foot[0]) * fading, roll + (rolled - roll[0]) * fading)
                for (foot, roll), (was, rolled) in zip(feet, self._last.feet, strict=True)
            ]
        sink = self._sink(feet, flight)
        posing.shift = 1j * sink
        if self._hops:
            posing.flatten(self._going * (0.1 * self._down() - 0.06 * arc(self._airborne())))
        bent = np.minimum(1.0, 4 * self._going)
        for leg, (foot, roll) in zip(figure.legs, feet, strict=True):
            knee = self._knee((groups[leg] - leader) % 2)
            if self._last:
                knee += (self._last.knee - knee[0]) * (1 - smooth(self._beat / 0.3))
            posing.step(leg, foot, figure.knee_ahead * knee, bent, roll)
        self._hand_on(feet, float(sink[-1]), bearing, (leader + self._steps - 1) % 2)

    def _hand_on(self, feet: list[tuple[Series, Series]], sink: float, bearing: Bearing, landed: int) -> None:
        op, posing, figure = self._op, self._posing, self._figure
        cover = 1.0 if self._is_under_way else smooth(self._beat / 0.5)
        if self._halts:
            cover = cover * smooth((self._beats - self._beat) / 0.4)
        posing.claim_all(cover, Rank.GAIT)
        ends = tuple((complex(foot[-1] - self._way), float(roll[-1])) for foot, roll in feet)
        if self._in_place:
            posing.travel = 0j
            # A cycle that starts the film or a scene is in its stride at once, so that its frames join up.
            if not self._last and op.pose.age(op.pose.scene):
                posing.weight = smooth(self._beat / 0.6)
        posing.play()
        if not self._halts and op.length:
            speed, end = self._step * self._beats / float(op.length), op.pose.time + float(op.length)
            knee = float(self._knee(0)[-1])
            op.set(
                figure.who, _STRIDE, _Stride(end, figure.direction, speed, landed, ends, sink, knee, bearing)
            )

    def _phase(self) -> Series:
        """The share of a beat since a foot came down."""
        return (self._beat - self._first) % 1.0

    def _is_striding(self) -> Series:
        """Whether there is a landing before this moment and one after it, other than the closing one."""
        last = self._first + self._steps - 1 - (self._halts and not self._hops)
        return (self._beat >= self._first - 1) & (self._beat <= last)

    def _airborne(self) -> Series:
        """The share of its flight that has passed; outside 0 to 1 while a foot is down."""
        if self._stance >= 1:
            return 0 * self._beat
        return (self._phase() - self._stance) / (1 - self._stance) * self._is_striding()

    def _down(self) -> Series:
        """Rises to 1 and falls again while a foot bears the weight."""
        return np.sin(np.pi * np.minimum(1.0, self._phase() / self._stance)) * (self._beat >= self._first - 1)

    def _knee(self, turn: int) -> Series:
        """In a walk, a leg looks straight as it lands and as it pushes, and bends to take the weight."""
        if self._stance < 1:
            return np.ones_like(self._beat)
        beat = (self._beat - self._first - turn) % 2.0
        bent = smooth(beat / 0.2) * smooth((0.8 - beat) / 0.4) + smooth((beat - 1) / 0.25) * smooth(
            (2 - beat) / 0.2
        )
        return 0.3 + 0.7 * bent

    def _flight(self) -> Series:
        height = min(0.22 * self._step * max(0.0, 1 - self._stance), 0.45 * self._figure.size)
        return height * arc(self._airborne())

    def _foot(self, leg: Limb, turn: int, along: Pair, flight: Series) -> tuple[Series, Series]:
        """Where the ankle is, and how far the foot has rolled. `turn` is 0 if it is the first to land."""
        figure, beat, stance, vigour = self._figure, self._beat, self._stance, self._vigour
        length, home = figure.leg, self._posing.home(leg)
        every = 1 if self._hops else 2
        turn = 0 if self._hops else turn
        # The first of these landings lies before the start, and the last may lie beyond the end.
        numbers = np.arange(turn - every, self._steps + (0 if self._halts else every), every)
        lands = self._first + numbers
        ahead = self._progress(lands + min(0.5, 0.42 * stance))
        spots = _track(figure, leg) + 1j * home.imag + along * ahead
        slopes = np.full(len(lands), float(np.clip(angle_of(along), -0.4, 0.4)))
        if not self._is_under_way:
            spots[0], slopes[0] = home, 0.0
        elif self._last:
            was = self._last.feet[figure.legs.index(leg)][0]
            if lands[0] + stance > 0:
                spots[0] = complex(was.real, spots[0].imag)
        if self._halts:
            spots[-1], slopes[-1] = home + self._way, 0.0
        lifts = lands + stance
        # A heel rises as the other foot lands, or else as the body passes over it.
        heels = lands + (1.0 if stance > 1.1 else 0.5 * stance)
        if not self._is_under_way:
            ready = 0.3 if self._halts else 0.0
            heels[0], lifts[0] = max(heels[0], ready), max(lifts[0], ready + 0.2)

        n = np.clip(np.searchsorted(lands, beat, side="right") - 1, 0, len(lands) - 1)
        following = np.minimum(n + 1, len(lands) - 1)
        goes_on = following > n
        swing = np.clip((beat - lifts[n]) / np.maximum(lands[following] - lifts[n], 1e-9), 0, 1) * goes_on
        eased = smooth(swing)

        # In a long leap the foot keeps near the body, though it leaves and meets the ground at no speed.
        left, met = self._progress(lifts[n]), self._progress(lands[following])
        lag = (left + (met - left) * eased - self._progress(beat)) * (swing > 0)
        kept_up = 0.4 * length * np.tanh(lag / (0.4 * length)) - lag
        foot = spots[n] + (spots[following] - spots[n]) * eased + along * kept_up

        size = vigour * (0.6 if figure.is_beast or self._hops else 1.0)
        pushed = np.clip((beat - heels[n]) / (lifts[n] - heels[n]), 0, 1) ** 1.5 * goes_on
        has_struck = (n > 0) | self._is_under_way
        struck = (1 - smooth((beat - lands[n]) / min(0.25, 0.4 * stance))) * has_struck
        kick = self._style.lift * 110 * DEG * np.sin(np.pi * np.minimum(1.0, swing / 0.7))
        roll = size * (38 * DEG * pushed + kick - 22 * DEG * struck - 60 * DEG * smooth((swing - 0.1) / 0.85))
        toe = complex(0.2 * length, max(0.0, figure.soles.imag - figure.places[leg.end].imag) / 2)
        foot += toe * (1 - np.exp(1j * np.clip(roll, 0, 38 * DEG)))
        lift = np.sin(np.pi * swing) * (1.15 - 0.75 * swing) * smooth(swing / 0.25) ** 0.5
        foot -= 1j * (self._style.lift * length * vigour * lift + flight * (swing > 0))
        return foot, roll + slopes[n] + (slopes[following] - slopes[n]) * eased + _tilt(
            figure, leg
        ) * self._going

    def _sink(self, feet: list[tuple[Series, Series]], flight: Series) -> Series:
        """How far the hips are beneath where they stand: down after a landing, and up before the next."""
        posing, figure, length, stance = self._posing, self._figure, self._figure.leg, self._stance
        tall, needed = -math.inf, np.full_like(self._beat, -math.inf)
        for leg, (foot, _) in zip(figure.legs, feet, strict=True):
            span, way = figure.length(leg), foot - posing.on_ground(posing.place(leg.top))
            tall = max(tall, (figure.places[leg.end] - figure.places[leg.top]).imag - span)
            reach = span * (1 - 0.004 * self._going)
            needed = np.maximum(
                needed, way.imag - np.sqrt(np.maximum(reach**2 - way.real**2, (0.1 * span) ** 2))
            )
        drop = length - math.sqrt(length**2 - min(self._step * min(0.5, 0.42 * stance), 0.6 * length) ** 2)
        if stance >= 1:
            bob = max(0.02 * length * self._vigour, 0.6 * drop) * (
                1 + np.cos(math.tau * (self._phase() - 0.13))
            )
        else:
            bob = drop + 0.09 * length * self._vigour * self._down()
        sink = (bob + 0.005 * length + (tall if figure.legs else -drop)) * self._going - flight
        if self._last:
            sink += (self._last.sink - sink[0]) * (1 - smooth(self._beat / 0.9))
        # The hips give early and smoothly where a foot would be out of reach.
        extra, half = np.maximum(needed - sink, 0.0), max(1, round(0.2 * len(sink) / self._beats))
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(extra, 2 * half, "edge"), 2 * half + 1)
        hump = np.hanning(2 * half + 3)[1:-1]
        rounded = np.convolve(windows.max(axis=1), hump / hump.sum(), "valid")
        return sink + np.maximum(extra, rounded * posing.held(0.3, 0.3))

    def _carry(self, groups: dict[Limb, int], leader: int) -> Bearing:
        """Poses the trunk, the head and the arms. Each arm is furthest back as its own leg lands."""
        posing, figure, beat, going = self._posing, self._figure, self._beat, self._going
        bearing = Bearing(*(each * self._vigour for each in self._style.bearing))
        taken_up = smooth(beat / 1.5)
        lean, swing, elbow, late = (
            old + (new - old) * taken_up
            for old, new in zip(self._last.bearing if self._last else bearing, bearing, strict=True)
        )

        def pulse(late: float) -> Series:
            return np.cos(math.tau * (beat - self._first - late)) * going

        wind_up = 0.0 if self._first <= 1 else np.sin(np.pi * np.minimum(beat / 0.7, 1.0)) ** 2
        posing.lean(lean * (going - 0.7 * wind_up) + (0.8 * DEG + 0.08 * lean) * pulse(0.25))
        posing.nod(-0.55 * lean * going + 1.5 * DEG * pulse(0.42), 0.006j * pulse(0.35))
        lowering = lowered_arms(posing, 9 * DEG)
        for number, arm in enumerate(figure.arms):
            own = (leg for leg in figure.legs if (leg.side == arm.side if arm.side else leg.out == arm.out))
            group = groups[next(own, figure.legs[0])] if figure.legs else 0
            cycle = np.pi * (beat - self._first - (group - leader) - late - 0.04 * number)
            if self._hops:
                cycle = 2 * cycle - 1.2
            upper, bend = posing.arm_angles(arm)
            if is_free := not is_holding(self._op.pose, figure, arm):
                share = 1.0 if len(figure.arms) <= 2 else 0.4
                upper += lowering[arm] - arm.out * share * (swing * np.cos(cycle) + 0.15 * elbow)
                bend = arm.out * share * (elbow - 0.4 * swing * np.cos(cycle - 0.6))
            else:
                upper -= arm.out * 0.2 * swing * np.cos(cycle)
            posing.aim(arm, upper, bend, going, Rank.GAIT)
            # The arm on the side that it goes to is the far one, so it swings back behind the body.
            if is_free and arm.out > 0 and len(figure.arms) <= 2 and not self._hops:
                posing.layer(arm, -1, going > 0.02)
        return Bearing(float(lean[-1]), float(swing[-1]), float(elbow[-1]), float(late[-1]))


def lowered_arms(posing: Posing, hang: float) -> dict[Limb, float]:
    """How far each arm turns so as to hang. Several on one side keep their fan, and so come down less."""
    arms, turns = posing.figure.arms, {}
    for arm in arms:
        alike = [posing.arm_angles(each)[0] for each in arms if each.out == arm.out]
        # An arm that starts far out from the hips has a stout body beneath it.
        stout = 0.9 * abs((posing.figure.places[arm.top] - posing.figure.hips).real) / posing.figure.size
        turns[arm] = min(0.0, hang + stout + (15 * DEG if len(alike) > 1 else 0) - min(alike))
    return turns


def _pair_of(figure: Figure, leg: Limb) -> list[Limb]:
    """The leg with its fellow, from the rear to the front."""
    legs = sorted(figure.legs, key=lambda each: figure.places[each.top].real)
    first = legs.index(leg) // 2 * 2
    return legs[first : first + 2]


def _groups(figure: Figure) -> dict[Limb, int]:
    """Legs of one group step together. A rear foot starts, and a beast's go by diagonals."""
    legs = sorted(figure.legs, key=lambda each: figure.places[each.top].real)
    groups = {leg: (number + number // 2) % 2 for number, leg in enumerate(legs)}
    if figure.is_beast and all(
        sum(each.side for each in _pair_of(figure, leg)) == 0 != leg.side for leg in legs
    ):
        groups = {leg: (number // 2 + (leg.side != legs[0].side)) % 2 for number, leg in enumerate(legs)}
    return groups


def _gathering(figure: Figure, leg: Limb) -> float:
    """Hips that are drawn wide apart come closer, as if the figure turned, so that it does not shuffle."""
    middle = fmean(figure.places[each.top].real for each in _pair_of(figure, leg))
    way = middle - figure.places[leg.top].real
    return math.copysign(min(0.6 * abs(way), 0.25 * figure.leg), way) * (0.0 if figure.is_beast else 1.0)


def _track(figure: Figure, leg: Limb) -> float:
    """The x about which a foot swings: near its fellow's, so that both steps are equally wide."""
    hip = figure.places[leg.top].real + _gathering(figure, leg)
    if figure.is_beast:
        return hip
    middle = fmean(figure.places[each.top].real for each in _pair_of(figure, leg))
    return hip + math.copysign(min(0.8 * abs(middle - hip), 0.15 * figure.leg), middle - hip)


def _tilt(figure: Figure, leg: Limb) -> float:
    """A foot on a leg that is drawn lying flat, like a flipper, turns with the leg as that comes upright."""
    bone = figure.places[leg.end] - figure.places[leg.top]
    slant = math.atan2(bone.real, bone.imag)
    return math.copysign(max(0.0, abs(slant) - 40 * DEG), slant)
