from pathlib import Path

from support import film, warnings


def svg(body, width=64, height=32, root="", before=""):
    return f'{before}<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {root}>{body}</svg>'


def shown(markup, size=(64, 32), name="a.svg"):
    """A film of one frame that shows the file at its natural size, on nothing."""
    Path(name).write_bytes(markup if isinstance(markup, bytes) else markup.encode())
    return film("nop(1f);", f'background = "none"; sprite s("{name}", pivot: (0, 0));', size)


def drawn(markup, size=(64, 32), name="a.svg"):
    """Its picture, which brings no warning."""
    made = shown(markup, size, name)
    assert warnings(made) == []
    return made.frame(1)


def said(made):
    return " ".join(warning.message for warning in warnings(made))
