"""XML as a tree. Entities are refused, and nothing outside the text is read."""

from __future__ import annotations

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._media.image.errors import damaged

XML_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<|\xff\xfe<\0|\xfe\xff\0<")
# A scheme, but not a drive letter; or a host.
OUTSIDE_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}", re.IGNORECASE)


def may_be_svg(data: bytes) -> bool:
    return XML_SIGNATURE.match(data) is not None


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


def parse_xml(
    data: bytes, name: str, place: Callable[[int], Span] | None = None
) -> tuple[Element, dict[Element, int]]:
    """The root, and the byte at which each element starts. Tags keep their prefixes.

    With `place`, which turns a byte into a span, `data` is UTF-8 whatever it says, and faults have places.
    """
    builder, parser, depth = TreeBuilder(), expat.ParserCreate("utf-8" if place else None), 0
    starts: dict[Element, int] = {}
    blank = len(data) - len(data.lstrip())

    def here() -> Span | None:
        return place(blank + max(0, parser.CurrentByteIndex)) if place else None

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.NESTING:
            message = f"`{name}` is nested more than {limits.NESTING} deep"
            raise Fault(message, "ungroup its deepest groups", span=here())
        starts[builder.start(tag, attributes)] = blank + parser.CurrentByteIndex

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(entity: str, *_: object) -> None:
        message = f"`{name}` uses the XML entity `{entity}`, and gaffe follows none"
        raise Fault(message, "write out what it stands for, or export it as plain SVG", span=here())

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(data[blank:], True)
    except expat.ExpatError as error:
        cause, line = expat.ErrorString(error.code), error.lineno + data[:blank].count(b"\n")
        if place:
            hint = "close each tag, quote each value, and write `&` as `&amp;`"
            raise Fault(f"this is not well-formed XML: {cause}", hint, span=here()) from None
        raise damaged(name, f"its XML is wrong on line {line} ({cause})") from None
    except (LookupError, ValueError):
        raise Fault(f"`{name}` is in an encoding that gaffe does not read", "save it as UTF-8") from None
    return builder.close(), starts
