"""Tries a motion or a mood on a puppet, in a small film of its own. Nothing is saved."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from gaffe._base.diagnostics import Fault, ScriptError
from gaffe._base.source import Source
from gaffe._driver.production import Production
from gaffe._library import catalog
from gaffe._library.acting.attitudes import MOOD
from gaffe._library.acting.declaring import BUNDLE
from gaffe._library.puppets.face import face_of
from gaffe._library.puppets.found_skeleton import AUTO
from gaffe._library.puppets.joints import JOINT, place_of
from gaffe._model.placement import UNIT
from gaffe._score.score import Node
from gaffe._studio.declarations import constant_of
from gaffe._studio.edits import number_text, pair_text
from gaffe._studio.faces import face_text
from gaffe._studio.preview import PictureAnswer, Preview

MOTIONS = sorted(
    name for name, each in catalog.OPERATIONS.items() if each.bundle == BUNDLE and name != "feel"
)
MOODS = list(MOOD.words)

_SIZE, _SOLES = (960, 720), 480 + 650j
# The room for the figure, which leaves enough around it for a jump.
_WIDEST, _TALLEST = 520, 430
_BALL = 'circle ball(20, at: (740, 630), fill: "tomato");'
_KITE = 'circle ball(20, at: (820, 150), fill: "tomato");'
_BOX = 'rect box((110, 130), at: (790, 585), fill: "tan");'
_HOLDING = "take(figure, ball, over: 0s); set(figure, x: 400);"
# For the motions that need more than a figure: further arguments, the nodes that those name, and a lead-in.
_STAGING = {
    "walk": ("in_place: true", "", ""),
    "run": ("in_place: true", "", ""),
    "stand": ("", "", "sit(figure, over: 0s);"),
    "point": ("ball", _KITE, ""),
    "look": ("ball", _KITE, ""),
    "take": ("ball", _BALL, ""),
    "put": ("ball, on: box", _BOX + _BALL, _HOLDING),
    "give": ("ball, other", _BALL, _HOLDING),
    "exit": ("right", "", ""),
}


class Trial:
    """`motion` or `mood` may be empty. `compile_script` is given a script and its params."""

    def __init__(
        self,
        compile_script: Callable[[Source, dict[str, str]], Production],
        puppet: Node,
        motion: str,
        mood: str,
    ) -> None:
        self.key = puppet, motion, mood
        folder = puppet.given["picture"].span.source.folder
        files: dict[str, str] = {
            name: _file_name(puppet, name, folder) for name in ("picture", "mask") if name in puppet.given
        }
        text = "".join(f'param {name} = "";\n' for name in files) + _script(puppet, motion, mood)
        try:
            made = compile_script(Source("<trial>", text, folder), files)
            self._preview = Preview(made)
        except ScriptError as error:
            raise _refusal(error) from None
        figure = next(node for node in made.score.root.children if node.name == "figure")
        scale = constant_of(figure, UNIT)
        corner = constant_of(figure, "pivot") - _SOLES / scale
        self._box = [corner.real, corner.imag, _SIZE[0] / scale, _SIZE[1] / scale]

    def frame(self, seconds: float, height: int) -> PictureAnswer:
        """It repeats without end. Its `box` is in the pixels of the puppet's picture."""
        preview = self._preview
        number = 1 + math.floor(seconds * preview.score.fps) % preview.frames
        try:
            shown = preview.frame(number, preview.lens(height), onion=False)
        except ScriptError as error:
            raise _refusal(error) from None
        # The script's own compile has told of all else.
        warnings = (each.message for each in preview.production.report.diagnostics)
        notes = [each.replace("`figure`", "This puppet") for each in warnings if each.startswith("`figure`")]
        return PictureAnswer(shown.pixels, {"box": self._box, "fit": self._box, "notes": notes})


def calls(who: str, motion: str, mood: str) -> list[str]:
    """What a script would say for it."""
    more = _STAGING.get(motion, ("",))[0]
    return [f'feel({who}, "{mood}");'] * bool(mood) + [f"{motion}({who}{more and ', '}{more});"] * bool(
        motion
    )


def _refusal(error: ScriptError) -> Fault:
    first = next(each for each in error.diagnostics if each.severity == "error")
    return Fault(f"this cannot be tried: {first.message}")


def _file_name(puppet: Node, argument: str, folder: Path) -> str:
    own = puppet.given[argument].span.source.folder
    return str(Path(os.path.relpath(own, folder), constant_of(puppet, argument)))


def _script(puppet: Node, motion: str, mood: str) -> str:
    _, nodes, lead_in = _STAGING.get(motion, ("", "", ""))
    *feeling, call = calls("figure", motion, mood)
    lead_in += "".join(each.replace(");", ", over: 0s);") for each in feeling)
    rest = "nop(0.6s);" if motion else "nop(2.5s);"
    members = call if "in_place" in call or motion == "idle" else f"nop(0.3s); {call} {rest}"
    return f"""import "{BUNDLE}";
fps = 30;
background = "#f4f1ea";
rect floor_line(({_SIZE[0]}, 200), at: {pair_text(_SOLES + 76j)}, fill: "#e2dccd");
{_declaration(puppet, "other", _SOLES + 290) if motion == "give" else ""}
{_declaration(puppet, "figure", _SOLES)}
{nodes}
anime("trial", {_SIZE[0]}, {_SIZE[1]}) {{ {lead_in} {members} }}"""


def _declaration(puppet: Node, name: str, at: complex) -> str:
    """The puppet with its joints and face, but with nothing that rests on the rest of its script."""
    width, height = np.ptp(puppet.prepared.figure.rig.skin.points, axis=0)
    arguments = ["picture", *["mask: mask"] * ("mask" in puppet.given)]
    arguments += [f"skeleton: {AUTO}"] * (constant_of(puppet, "skeleton") == AUTO)
    arguments += [f"cutout: {str(constant_of(puppet, 'cutout')).lower()}"] * ("cutout" in puppet.given)
    arguments += [f"drawn: {constant_of(puppet, 'drawn') or 'right'}", "ground_shadow: true"]
    arguments += [f"height: {max(1, round(min(_TALLEST, _WIDEST * height / width)))}", f"at: {pair_text(at)}"]
    face = face_of(puppet)
    inside = _joints(puppet) + (face_text(_plain(face.name), *face.prepared) if face else "")
    return f"puppet {name}({', '.join(arguments)}) {{ {inside} }}"


def _joints(parent: Node) -> str:
    text = ""
    for joint in (child for child in parent.children if child.kind is JOINT):
        arguments = [pair_text(place_of(joint))[1:-1]]
        for name in ("angle", "z", "spring"):
            if value := constant_of(joint, name):
                arguments.append(f"{name}: {number_text(value)}")
        if limits := constant_of(joint, "limits"):
            arguments.append(f"limits: {number_text(limits.start)}..{number_text(limits.end)}")
        text += f"joint {_plain(joint.name)}({', '.join(arguments)}) {{ {_joints(joint)} }} "
    return text


def _plain(name: str) -> str:
    """A loop gives a name such as `tail[2]`, and a skeleton file may give any."""
    return re.sub(r"\W|^(?=\d)", "_", name)
