"""Gives a `use` its own copy of what it shows, where that looks different from one place to another."""

from __future__ import annotations

from xml.etree.ElementTree import Element

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._media.svg.tree import by_id, linked


def copy_into_uses(root: Element, name: str) -> None:
    """The copy becomes the child of the `use`, so it inherits from there. A circle of uses is cut."""
    if not (uses := list(root.iter("use"))):
        return
    ids = by_id(root)
    # For each element: how many it stands for, how deep they go, and whether any depends on its place.
    found: dict[Element, tuple[int, int, bool]] = {}
    open_elements: set[Element] = set()

    def measure(element: Element) -> tuple[int, int, bool]:
        if element not in found:
            open_elements.add(element)
            inner = list(element)
            if element.tag == "use":
                target = linked(element, ids)
                inner = [] if target is None else [target]
            if not open_elements.isdisjoint(inner):
                element.attrib.pop("href", None)
                inner = [each for each in inner if each not in open_elements]
            _check(name, 0, len(open_elements))
            parts = [(1, 0, _depends_on_place(element)), *map(measure, inner)]
            counts, depths, depends = zip(*parts, strict=True)
            found[element] = sum(counts), max(depths) + 1, any(depends)
            _check(name, *found[element][:2])
            open_elements.remove(element)
        return found[element]

    def copy(element: Element) -> Element:
        twin = Element(element.tag, {key: value for key, value in element.attrib.items() if key != "id"})
        twin.text, twin.tail = element.text, element.tail
        twin.extend(map(copy, element))
        return twin

    for use in uses:
        del use[:]
    measure(root)
    # All are copied before any is changed. A circle that runs through a group ends at the limit on depth.
    copies: list[tuple[Element, Element]] = []
    waiting = [(use, 0) for use in uses]
    while waiting:
        use, depth = waiting.pop()
        if (target := linked(use, ids)) is not None and found.get(target, (0, 0, False))[2]:
            copies.append((use, twin := copy(target)))
            _check(name, len(copies), depth)
            waiting += [(inner, depth + 1) for inner in twin.iter("use")]
    for number, (use, twin) in enumerate(copies):
        twin.set("id", f"gaffe-copy-{number}")
        use.set("href", f"#gaffe-copy-{number}")
        use.append(twin)


def _depends_on_place(element: Element) -> bool:
    return (
        element.tag == "text"
        or "pathLength" in element.attrib
        or element.get("vector-effect", "none") != "none"
        or any("var(" in value for value in element.attrib.values())
    )


def _check(name: str, count: int, depth: int) -> None:
    if count > limits.SVG_ELEMENTS:
        message = (
            f"`{name}` has more than {limits.SVG_ELEMENTS:,} elements, with the copies that `<use>` makes"
        )
        raise Fault(message, "export it as a PNG")
    if depth > limits.NESTING + 1:
        message = f"`{name}` is nested more than {limits.NESTING} deep, with the copies that `<use>` makes"
        raise Fault(message, "unlink its deepest clones")
