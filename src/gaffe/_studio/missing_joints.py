"""Lets a puppet be rigged while the script does not compile for want of its joints."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from pathlib import Path

from gaffe._base.diagnostics import Diagnostic, ScriptError
from gaffe._base.source import Source
from gaffe._library.acting.figure import NO_JOINTS
from gaffe._library.puppets.puppet import PUPPET
from gaffe._lsp.cursor import Cursor
from gaffe._lsp.scopes import BlockScope
from gaffe._model.bundles import is_bundled
from gaffe._score.score import Score
from gaffe._studio.puppets import PuppetRig, puppets_of
from gaffe._syntax.parser import parse

# The compiler's words for a joint that is not there, after a dot or alone.
_MISSING = re.compile(
    rf"`(?P<owner>.+)` (?:has no (?:part or )?property `(?P<part>\w+)`|{NO_JOINTS})"
    r"|`(?P<name>\w+)` is not defined"
)
_MOST_ROUNDS = 10
_USUAL_JOINTS = ["hip", "torso", "neck"] + [
    f"{side}_{part}"
    for side in ("left", "right")
    for part in ("shoulder", "elbow", "hand", "hip", "knee", "foot")
]


def is_wanted_by_a_motion(errors: list[Diagnostic]) -> bool:
    return any(error.message.endswith(NO_JOINTS) for error in errors)


def keep_asking(before: dict[str, PuppetRig], after: dict[str, PuppetRig]) -> None:
    """Motions make do from the first joint on, but whoever is rigging still wants the list of the others."""
    for key in before.keys() & after.keys():
        usual = set(before[key].needs) & set(_USUAL_JOINTS)
        after[key].needs = sorted((usual - {each.name for each in after[key].nodes}) | set(after[key].needs))


def rigs_without(
    errors: list[Diagnostic], compile_texts: Callable[[dict[Path, str]], Score], begun: Collection[str]
) -> dict[str, PuppetRig]:
    """The script's puppets, each with the joints that it `needs`. None at all if something else is wrong.

    `compile_texts` is given the texts with the failing statements blanked out, so all else keeps its place.
    An unknown name that stands alone may be a slip, so it counts only for a puppet that has no joints at all,
    or whose key is in `begun`.
    """
    missing = [_MISSING.fullmatch(error.message) for error in errors]
    if not all(missing):
        return {}
    names = [name for found in missing if found and (name := found["part"] or found["name"])]
    names += _USUAL_JOINTS * is_wanted_by_a_motion(errors)
    owners = {found["owner"] for found in missing if found} - {None}
    if (score := _compiled_without(errors, compile_texts)) is None:
        return {}
    rigs = puppets_of(score)
    puppets = {str(node) for node in score.nodes_and_templates if node.kind is PUPPET}
    if not owners <= puppets:
        return {}
    for key, rig in rigs.items():
        if str(rig.nodes[0]) in owners or (not owners and (len(rig.nodes) == 1 or key in begun)):
            rig.needs = [name for name in sorted(set(names)) if all(each.name != name for each in rig.nodes)]
    return rigs if any(rig.needs for rig in rigs.values()) else {}


def _compiled_without(
    errors: list[Diagnostic], compile_texts: Callable[[dict[Path, str]], Score]
) -> Score | None:
    """The nodes of the score point into the texts as they really are."""
    real: dict[str, Source] = {}
    texts: dict[Path, str] = {}
    # Taking a statement out may fail another that needed it.
    for _ in range(_MOST_ROUNDS):
        for error in errors:
            source, start, _ = error._span
            cursor = Cursor(BlockScope(parse(source)), start)
            if cursor.statement is None or is_bundled(source):
                return None
            real.setdefault(source.name, source)
            _, start, end = cursor.scope.block.written[cursor.statement]
            text = texts.get(path := Path(source.name).resolve(), source.text)
            texts[path] = text[:start] + re.sub(".", " ", text[start:end]) + text[end:]
        try:
            score = compile_texts(texts)
        except ScriptError as failure:
            errors = [each for each in failure.diagnostics if each.severity == "error"]
            continue
        for node in score.nodes_and_templates:
            node.span = node.span._replace(source=real.get(node.span.source.name, node.span.source))
        return score
    return None
