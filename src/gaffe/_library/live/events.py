"""The pointer, the keys, signals, and making and ending nodes."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import normalize

from gaffe._base.diagnostics import Fault, suggest
from gaffe._base.geometry import Pair
from gaffe._library.live.contacts import covers
from gaffe._model import arg_types
from gaffe._model.camera import camera_view, plane_of
from gaffe._model.placement import needs
from gaffe._score import types
from gaffe._score.declarations import (
    DurationRule,
    Event,
    EventKind,
    FirstArgument,
    Function,
    Operation,
    Parameter,
)
from gaffe._score.expressions import Constant
from gaffe._score.node_state import Internal, NodeState, Property
from gaffe._score.protocols import CompileContext, Pose, RunningOperation, Values
from gaffe._score.score import EventHandler
from gaffe._score.types import ArgType

_KEY_NAMES = {
    *("left", "right", "up", "down", "home", "end", "pageup", "pagedown", "page up", "page down"),
    *("space", "enter", "escape", "tab", "backspace", "delete", "insert", "pause", "menu", "application"),
    *("capslock", "caps lock", "numlock", "scrolllock", "scroll lock", "printscreen", "print screen"),
    *(
        f"{side} {key}"
        for side in ("left", "right")
        for key in ("shift", "ctrl", "alt", "gui", "meta", "option", "command", "windows")
    ),
}
# What browsers and keycaps call keys, without spaces.
_OTHER_KEY_NAMES = {
    **{name: way for way in ("left", "right", "up", "down") for name in (f"arrow{way}", f"{way}arrow")},
    **{name: f"left {name}" for name in ("shift", "ctrl", "alt")},
    "control": "left ctrl",
    "spacebar": "space",
    "esc": "escape",
    "del": "delete",
}


def signal_name(name: str) -> str:
    if not name.strip():
        raise Fault("this name is empty", 'a signal may have any name; a key has one like "a" or "left"')
    return normalize("NFC", name.strip())


def key_name(name: str) -> str:
    word = "space" if name == " " else signal_name(name).casefold()
    return "enter" if word == "return" else word


def doubt_key(name: str) -> Fault | None:
    """For a name, as `key_name` gives it, that no key has."""
    if len(name) == 1 or name in _KEY_NAMES or re.fullmatch(r"f\d\d?|keypad .+|\[.+\]", name):
        return None
    ours = _OTHER_KEY_NAMES.get("".join(filter(str.isalnum, name)))
    hints = (
        [f'write "{ours}"']
        if ours
        else suggest(name, _KEY_NAMES) or ["docs/reference/live.md names the keys"]
    )
    return Fault(f"no key is called `{name}`", *hints)


class Pointer(NodeState[None]):
    """It keeps the keys that are down, too."""

    x = Property[float](arg_types.NUMBER, None, "in world units", read_only=True)
    y = Property[float](arg_types.NUMBER, None, read_only=True, meaning="downwards, in world units")
    at = Property[Pair](arg_types.PAIR, None, read_only=True, meaning="`x` and `y` together")
    down = Property[bool](arg_types.TRUTH, False, "whether its button is", read_only=True)
    world = Property[Pair](arg_types.PAIR, None, "the same as `at`", read_only=True)
    # In frame pixels.
    place = Internal[Pair | None](None)
    keys = Internal[frozenset[str]](frozenset())

    def changes_for(self, event: Event) -> Mapping[str, Any]:
        changes: dict[str, Any] = {} if event.place is None else {Pointer.place.name: event.place}
        if event.event in ("press", "drag", "release"):
            changes[Pointer.down.name] = event.event != "release"
        if event.event in ("key", "key_up"):
            changes[Pointer.keys.name] = (
                self.keys | {event.word} if event.event == "key" else self.keys - {event.word}
            )
        return changes

    def on_plane(self, depth: float = 1.0, parallax: float = 1.0) -> Pair | None:
        """None if that plane is behind the camera."""
        view, shift = map(complex, camera_view(self.pose, depth, parallax))
        place = complex(*self.pose.frame_size) / 2 if self.place is None else self.place
        return (place - shift) / view if view else None

    def derive_at(self) -> Pair:
        return self.pose.once(Pointer, lambda: self.on_plane() or 0j)

    def derive_world(self) -> Pair:
        return self.at

    def derive_x(self) -> float:
        return self.at.real

    def derive_y(self) -> float:
        return self.at.imag


def _pointer(pose: Pose) -> Pointer:
    return Pointer(pose.ready_made("pointer"), pose)


def _is_pressed(happening: Event, values: Values, pose: Pose) -> bool:
    if (node := values["node"]) is None:
        return True
    point = _pointer(pose).on_plane(*plane_of(pose, node))
    return point is not None and covers(pose, node, point)


def _is_named(happening: Event, values: Values, pose: Pose) -> bool:
    return bool(happening.word == values["name"])


def _prepare_send(context: CompileContext) -> None:
    def check(handlers: Sequence[EventHandler]) -> None:
        names = [each.arguments["name"] for each in handlers if each.event.name == "signal"]
        heard = [each.value for each in names if isinstance(each, Constant)]
        if len(heard) == len(names) and sent not in heard:
            hints = suggest(sent, heard) or [f'add a handler: `on signal("{sent}") {{ ... }}`']
            context.warn(Fault(f"nothing hears the signal `{sent}`", *hints, span=context.where("name")))

    if (sent := context["name"]) is not None:
        context.with_all_handlers(check)


def _spawn(op: RunningOperation) -> None:
    node = op.spawn(op["actor"], op["life"])
    if node and op["at"] is not None:
        op.set(node, "x", op["at"].real)
        op.set(node, "y", op["at"].imag)


_KEY = Parameter(
    "name",
    ArgType("a key's name", (types.STRING,), key_name, doubt=lambda name: doubt_key(key_name(name))),
    meaning='such as "a", "space" or "left"',
)
_SIGNAL = Parameter(
    "name", ArgType("a string", (types.STRING,), signal_name), meaning="what `on signal` listens for"
)

BUILTINS = (
    Pointer.declare(
        name="pointer",
        ready_made=True,
        summary="The mouse. Until it first moves, it is at the frame's centre.",
        example="bind(ball, at: pointer.at); nop(1s);",
    ),
    EventKind(
        name="press",
        summary="The button goes down; with a node, on one of its opaque pixels.",
        example="on press(ball) { cycle(0.3s) { scale(ball, 1.5); } }",
        parameters=(Parameter("node", arg_types.NODE, None),),
        hears=_is_pressed,
    ),
    EventKind(
        name="drag",
        summary="The pointer moves with its button down.",
        example="on drag { set(ball, at: pointer.at); }",
    ),
    EventKind(
        name="release", summary="The button goes up.", example="on release { to(ball, y: 160, over: 1s); }"
    ),
    EventKind(
        name="key",
        summary="A key goes down.",
        example='on key("space") { cycle(0.5s, ease: out) { move(ball, 0, -60); } }',
        parameters=(_KEY,),
        hears=_is_named,
    ),
    EventKind(
        name="key_up",
        summary="A key goes up.",
        example='on key_up("space") { to(ball, scale: 1, over: 0.2s); }',
        parameters=(_KEY,),
        hears=_is_named,
    ),
    EventKind(
        name="signal",
        summary="A signal is raised, by `send` or from outside.",
        example='on signal("boo") { shake(ball, 6, over: 0.5s); }',
        parameters=(_SIGNAL,),
        hears=_is_named,
    ),
    Function(
        name="pressed",
        summary="Whether a key is down.",
        example='pressed("left")',
        parameters=(_KEY,),
        run=lambda pose, name: name in _pointer(pose).keys,
        result=types.TRUTH,
        first_argument=FirstArgument.POSE,
    ),
    Operation(
        name="send",
        summary="Raises a signal.",
        example='circle ball(20, at: (160, 90));\non signal("boo") { shake(ball, 6, over: 0.5s); }\n'
        'anime("boo", 320, 180) { send("boo"); nop(1s); }',
        parameters=(_SIGNAL,),
        duration_rule=DurationRule.INSTANT,
        prepare=_prepare_send,
        start=lambda op: op.signal(op["name"]),
    ),
    Operation(
        name="spawn",
        summary="Makes an actor, or any node, in the current scene. Its arguments are read once.",
        example="pipe(0.2s, times: 5) { spawn(circle(8), at: (random(0, 320), 40), life: 0.5s); }",
        parameters=(
            Parameter("actor", ArgType("an actor with its arguments"), declares=True, meaning="what to make"),
            Parameter("at", arg_types.PAIR, None, "in the world"),
            Parameter("life", arg_types.LENGTH, None, "after which it is removed"),
        ),
        duration_rule=DurationRule.INSTANT,
        start=_spawn,
    ),
    Operation(
        name="remove",
        summary="Ends a node and its children for good, with their handlers and motions.",
        example="nop(0.5s); remove(ball); nop(0.5s);",
        parameters=(Parameter("target", arg_types.NODE, meaning="the node that leaves"),),
        prepare=needs("scale"),
        duration_rule=DurationRule.INSTANT,
        start=lambda op: op.remove(op["target"]),
    ),
)
