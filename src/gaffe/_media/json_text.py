"""JSON, with the slips that people make in it named and placed."""

from __future__ import annotations

import json
import re
from typing import Any

from gaffe._base.diagnostics import Fault
from gaffe._base.source import Span

_LAST_COMMA = re.compile(r",\s*[]}]")


def parse_json(span: Span, form: str) -> Any:
    """Every number is a float. `form` is a hint that shows what is wanted."""
    try:
        return json.loads(span.text, parse_int=float)
    except json.JSONDecodeError as error:
        before, after = span.text[: error.pos].rstrip(), span.text[error.pos :]
        start, cause = error.pos, error.msg[0].lower() + error.msg[1:]
        # Python points at the bracket, or from 3.13 on at the comma.
        if comma := _LAST_COMMA.match(span.text, len(before) - 1 if before.endswith(",") else error.pos):
            start, cause = comma.start(), "no comma may follow the last item"
        elif after.startswith(("//", "/*", "#")):
            cause = "it cannot hold comments"
        place = Span(span.source, span.start + start, span.start + start + 1)
        raise Fault(f"this is not JSON: {cause}", form, span=place) from None
