"""Tells a timed script from a counted one."""

from __future__ import annotations

from collections.abc import Mapping

from gaffe._compiler.nodes import declares
from gaffe._library import catalog
from gaffe._library.nodes.scenes import SCENE
from gaffe._syntax import tree


def why_timed(script: tree.Script, imported: Mapping[str, list[tree.Statement]]) -> str:
    """A hint that names what makes it timed, or "". Of imported definitions, only those in use count."""
    unused, forms = dict(imported), list(tree.walk(script))
    for form in forms:
        if isinstance(form, tree.Name):
            forms += [part for statement in unused.pop(form.text, ()) for part in tree.walk(statement)]
    own = {form.name.text for form in forms if isinstance(form, tree.Routine)}
    for form in forms:
        if _is_timed(form, own):
            return f"the script is timed because of `{form.span.text[:30].splitlines()[0]}` at {form.span}"
    return ""


def _is_timed(form: tree.Form, own: set[str]) -> bool:
    match form:
        case tree.Number():
            return form.unit in ("s", "ms", "f")
        case tree.Definition() | tree.Handler():
            return declares(form)
        case tree.Command(name=None):
            operation = catalog.OPERATIONS.get(form.word)
            return form.word not in own and (
                form.word in (SCENE.name, "race") or (operation is not None and not operation.role)
            )
        case tree.Command():
            return form.word in (*catalog.NODE_KINDS, SCENE.name) or form.word in own
    return False
