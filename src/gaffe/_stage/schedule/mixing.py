"""An overlay under way: where the operations inside it put their layers, and how it fades.

There are three places. What can be mixed goes on an inner channel, which the overlay shows by its weight.
Travel goes on the channel itself, so that it stays. So does all else, but not once the overlay is fading.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._model.curves import Mix, mix, mix_for
from gaffe._score import types
from gaffe._score.protocols import Copied, Curve
from gaffe._stage.evaluate.layers import Binding, Channel, Driver, Layer
from gaffe._stage.evaluate.overlays import Beneath, ChannelOverlay, mix_or_switch, mixed
from gaffe._stage.evaluate.playhead import Playhead, PoseHold
from gaffe._stage.evaluate.pose import FilmPose
from gaffe._stage.evaluate.weights import Weight, WeightedTravel
from gaffe._stage.schedule.lengths import Length
from gaffe._stage.schedule.runner import Phase, Run, Runner

_NEVER = Fraction(10**12)
_NO_SHARE = 1e-6


def mix_of(channel: Channel) -> Mix | None:
    """None for what cannot be mixed."""
    node, name = channel.node, channel.name
    if name in node.vars:
        return None
    if (parameter := node.kind.parameter.get(name)) is None:
        return node.kind.internal_mixes.get(name)
    return mix_for(node, name) if parameter.arg_type.inbetweens and not parameter.is_stepped else None


def is_place(channel: Channel) -> bool:
    """Whether a change to it can be travel."""
    return (
        channel.name in ("x", "y") and not channel.node.kind.is_bone and channel.name not in channel.node.vars
    )


def _is_angle(channel: Channel) -> bool:
    parameter = channel.node.kind.parameter.get(channel.name)
    return parameter is not None and parameter.arg_type.types[:1] == (types.ANGLE,)


@dataclass(eq=False)
class Mixing(Copied):
    """It fades for `seconds` once the last of its `holders`, which are runs, has ended.

    `channels` are those whose values depend on its weight, and `bound` the places that it has bound.
    `travel_rises` tells whether a state's travel is weighted as it fades in, besides out.
    """

    weight: Weight
    seconds: Fraction
    span: Span
    outer: Mixing | None = None
    hold: PoseHold | None = None
    way_out: list[Layer] | None = None
    travel_rises: bool = False
    drops_travel: bool = False
    holders: int = 0
    overlays: list[ChannelOverlay] = field(default_factory=list)
    channels: dict[Channel, None] = field(default_factory=dict)
    bound: dict[Channel, Curve] = field(default_factory=dict)

    def lineage(self) -> Iterator[Mixing]:
        """Itself, then the overlay around it, and so on."""
        yield self
        yield from self.outer.lineage() if self.outer else ()

    @property
    def is_fading(self) -> bool:
        return bool(self.weight.falls) or (self.outer is not None and self.outer.is_fading)

    @property
    def outermost(self) -> Mixing:
        """If it is in a state, this is that."""
        return self.outer.outermost if self.outer else self

    def be_held_by(self, run: Run) -> None:
        run.holds, self.holders = (*run.holds, self), self.holders + 1

    def note(self, channel: Channel) -> None:
        for each in self.lineage():
            each.channels[channel] = None

    def start_value(self, channel: Channel, pose: FilmPose, swings: bool) -> object:
        """Where an operation in it starts from. With `swings`, the operation goes there and back."""
        for each in reversed(list(self.lineage())):
            if (overlay := each._overlay_on(channel)) is None or overlay.inner is None:
                return each._first_value(channel, pose, swings)
            channel = overlay.inner
        return pose.base(channel)

    def overlays_for(
        self, channel: Channel, pose: FilmPose, time: Fraction, swings: bool
    ) -> list[ChannelOverlay]:
        """From the outermost to its own, each on the inner channel of the last. They are made if need be."""
        around = self.outer.overlays_for(channel, pose, time, swings) if self.outer else []
        host = (around[-1].inner if around else None) or channel
        if (overlay := self._overlay_on(host)) is None:
            if len(host.overlays) >= limits.OVERLAYS:
                raise too_many_overlays()
            overlay = self._new_overlay(host, self._first_value(host, pose, swings), time)
            host.add_overlay(overlay)
            self.overlays.append(overlay)
            self.note(channel)
            if self.way_out is not None:
                self.way_out.append(overlay)
        return [*around, overlay]

    def follow_travel(self, channel: Channel, time: Fraction) -> None:
        """So that a swing that it made earlier does not hide where an absolute operation goes."""
        host = channel
        for each in reversed(list(self.lineage())):
            if (overlay := each._overlay_on(host)) is None or overlay.inner is None:
                return
            host = overlay.inner
            host.take_over(Binding(Beneath(channel), self.span, ()), time)
            host.settled, host.follows_outer = None, True

    def weighted(self, channel: Channel, curve: Curve, playhead: Playhead, must_arrive: bool) -> Curve:
        """Travel, as the state around it lets it through."""
        state = self.outermost
        if state.weight.replaces is None or not playhead.rate:
            return curve
        state.note(channel)
        rises = state.travel_rises and not must_arrive
        return WeightedTravel(curve, state.weight, playhead.origin, 1 / playhead.rate, rises)

    def _overlay_on(self, channel: Channel) -> ChannelOverlay | None:
        found = (each for each in channel.overlays if each.weight is self.weight)
        return next((each for each in found if isinstance(each, ChannelOverlay)), None)

    def _new_overlay(self, host: Channel, value: object, time: Fraction) -> ChannelOverlay:
        inner = Channel(host.node, host.name, host.multiplies, False, value, outer_channel=host)
        playhead = Playhead(time, _NEVER, float(time), 0.0, self.hold)
        return ChannelOverlay(
            host,
            Beneath(host),
            playhead,
            self.span,
            (),
            weight=self.weight,
            inner=inner,
            mix=mix_of(host) or mix,
        )

    def _first_value(self, host: Channel, pose: FilmPose, swings: bool) -> object:
        """The value that shows, or, part of the way through a cross-fade, the one that keeps that showing."""
        if not host.overlays:
            return pose.absolute(host)
        absolute, share = pose.absolute(host), self.weight.at(pose.time)
        if share > 1 - _NO_SHARE:
            return pose.base(host)
        if share > _NO_SHARE:
            shown = mixed(absolute, host.overlays, pose, is_exact=False)
            trial = self._new_overlay(host, shown, Fraction(0))
            with_it = mixed(
                absolute, sorted([*host.overlays, trial], key=lambda each: each.rank), pose, False
            )
            return mix_or_switch(trial.mix, with_it, shown, 1 + 1 / share)
        if swings and self.weight.replaces is not None:
            # Otherwise each change of state would move the middle of the swing a little further.
            staying = [each for each in host.overlays if not (each.weight and each.weight.falls)]
            return mixed(absolute, staying, pose)
        return pose.base(host)

    def release(self, time: Fraction, runner: Runner) -> None:
        """One of its holders has ended."""
        self.holders -= 1
        if not self.holders and not self.weight.falls:
            self.fade(time, self.seconds, runner)

    def fade(self, time: Fraction, seconds: Fraction, runner: Runner, run: Run | None = None) -> None:
        """The `run` goes on meanwhile, but ends all that it does for good."""
        pose, channels = FilmPose(runner.state, float(time)), runner.state.channels
        if not self.weight.falls and self.weight.at(pose.time) == 1:
            for overlay in self.overlays:
                if _is_angle(overlay.channel):
                    overlay.take_short_way(pose, is_falling=True)
        self.weight.fall(pose.time, float(seconds))
        for overlay in self.overlays:
            overlay.playhead.ends = min(overlay.playhead.ends, time + seconds)
        for channel, curve in self.bound.items():
            if isinstance(channel.driver, Driver) and channel.driver.then is curve:
                channel.driver.then = None
            elif isinstance(channel.driver, Binding) and channel.driver.curve is curve:
                channel.constant, channel.driver = channel.driver.value(pose), None
        if run is not None:
            _end_what_is_for_good(run, time, runner)
        for channel in self.channels:
            channels.note_change(channel)
        runner.start_alone(_Gone(self.span, self, run), time + seconds, Phase.END)


def too_many_overlays() -> Fault:
    return Fault(
        f"this passes the limit of {limits.OVERLAYS} overlays at once, on a property or among states",
        "start them less often, or give them a shorter `mix`",
    )


def take_short_ways(overlays: list[ChannelOverlay], pose: FilmPose, time: Fraction) -> None:
    """For those that an operation has just acted on."""
    for overlay in overlays:
        if overlay.playhead.begins == time and _is_angle(overlay.channel):
            overlay.take_short_way(pose, is_falling=False)


def is_for_good(layer: Layer) -> bool:
    """Of a layer that was made in an overlay: whether it is neither mixed nor travel."""
    return layer.channel.outer_channel is None and layer.weight is None and not is_place(layer.channel)


def _end_what_is_for_good(run: Run, time: Fraction, runner: Runner) -> None:
    if not run.over:
        for layer in filter(is_for_good, run.layers):
            runner.end_layer(layer, time)
        run.layers = [layer for layer in run.layers if not is_for_good(layer)]
        for child in run.children:
            _end_what_is_for_good(child, time, runner)


@dataclass(frozen=True, eq=False)
class _Gone(Copied):
    """Takes an overlay off its channels, once it has faded."""

    span: Span
    mixing: Mixing
    run: Run | None
    length: Length = Length()

    def wake(self, run: Run, runner: Runner) -> None:
        mixing, weight = self.mixing, self.mixing.weight
        if self.run is not None:
            runner.cancel(self.run, run.now)
        for overlay in mixing.overlays:
            overlay.end(run.now, runner.pose(run))
        for channel in mixing.channels:
            channel.motions = [each for each in channel.motions if not _lies_in(each.weight, weight)]
            runner.state.channels.note_change(channel)


def _lies_in(inner: Weight | None, weight: Weight) -> bool:
    return inner is not None and (inner is weight or _lies_in(inner.outer, weight))


def mirror_weights(
    way_back: list[Layer], cycles: int, turn: Fraction, runner: Runner
) -> dict[Weight, Mixing]:
    """Gives the layers of a cycle's way back the mirror images of the overlays that lay inside the cycle.

    `cycles` counts the cycles around that one. Each new weight has a Mixing, for the way back to hold.
    """
    mirrors: dict[Weight, Weight] = {}
    mixings: dict[Weight, Mixing] = {}

    def mirror(weight: Weight | None) -> Weight | None:
        if weight is None or weight.cycles <= cycles:
            return weight
        if weight not in mirrors:
            mirrors[weight] = weight.mirrored(float(turn), mirror(weight.outer))
            if weight.falls:
                weight.fall(float(turn), 0.0)
        return mirrors[weight]

    for layer in way_back:
        if (weight := mirror(layer.weight)) is not None and weight is not layer.weight:
            layer.weight = weight
            mixing = mixings.setdefault(weight, Mixing(weight, Fraction(weight.rise), layer.span))
            mixing.overlays += [layer] if isinstance(layer, ChannelOverlay) else []
            mixing.note(layer.channel)
            runner.state.channels.note_change(layer.channel)
    return mixings
