"""XML as a tree. Nothing outside the text is read."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span
from gaffe._media.image.errors import damaged

XML_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<|\xff\xfe<\0|\xfe\xff\0<")
# A scheme, but not a drive letter; or a host.
OUTSIDE_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}", re.IGNORECASE)
GZIP_SIGNATURE = b"\x1f\x8b"
_ENTITY = re.compile(rb"&([^\s&;#<]+);")


def may_be_svg(data: bytes) -> bool:
    return XML_SIGNATURE.match(data) is not None or data.startswith(GZIP_SIGNATURE)


def local_name(name: str) -> str:
    return name.rpartition(":")[2]


def parse_xml(
    data: bytes, name: str, place: Callable[[int], Span] | None = None, most_elements: float = math.inf
) -> tuple[Element, dict[Element, int]]:
    """The root, and the byte at which each element starts. Tags keep their prefixes.

    With `place`, which turns a byte into a span, `data` is UTF-8 whatever it says, and faults have places.
    """
    builder, parser, depth = TreeBuilder(), expat.ParserCreate("utf-8" if place else None), 0
    starts: dict[Element, int] = {}
    blank, entities = len(data) - len(data.lstrip()), _Entities(data)

    def here() -> Span | None:
        return place(blank + max(0, parser.CurrentByteIndex)) if place else None

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.NESTING:
            message = f"`{name}` is nested more than {limits.NESTING} deep"
            raise Fault(message, "ungroup its deepest groups", span=here())
        if len(starts) >= most_elements:
            raise Fault(
                f"`{name}` has more than {most_elements:,} elements", "export it as a PNG", span=here()
            )
        starts[builder.start(tag, attributes)] = blank + parser.CurrentByteIndex

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse_entity(entity: str, *_: object) -> None:
        message = f"`{name}` uses the XML entity `{entity}`, and gaffe follows none that is not plain text"
        raise Fault(message, "write out what it stands for, or export it as plain SVG", span=here())

    def declare(entity: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter or not entities.add(entity, value):
            refuse_entity(entity)
        if entities.total > limits.TEXT_BYTES:
            message = f"the entities of `{name}` stand for more than {limits.TEXT_BYTES // 1_000_000} MB"
            raise Fault(message, "export it as plain SVG", span=here())

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler, parser.SkippedEntityHandler = declare, refuse_entity
    parser.specified_attributes = True  # Defaults from a DTD could multiply as entities do.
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


class _Entities:
    """Adds up the text that the entities of a file stand for, before any of them is expanded."""

    def __init__(self, data: bytes) -> None:
        self._data, self.total = data, 0
        self._sizes = dict.fromkeys((b"amp", b"lt", b"gt", b"quot", b"apos"), 1)

    @cached_property
    def _uses(self) -> Counter[bytes]:
        return Counter(_ENTITY.findall(self._data.replace(b"\0", b"")))

    def add(self, name: str, value: str) -> bool:
        """False if its size cannot be told yet."""
        inner = _ENTITY.findall(value.encode())
        if not (name.isascii() and self._sizes.keys() >= set(inner)):
            return False
        size = self._sizes[name.encode()] = len(value) + sum(map(self._sizes.__getitem__, inner))
        self.total += size * max(1, self._uses[name.encode()])
        return True
