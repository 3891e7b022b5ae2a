"""Draws the timelines of docs/reference/time.md from its own scripts: `python docs/timelines.py`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

import gaffe

DOCS = Path(__file__).parent
# The scripts whose timeline has the ball's height drawn under it.
PLOTTED = ("returning", "relative", "absolute")
WIDTH, LEFT, RIGHT, ROW, PLOT = 760, 350, 735, 28, 100
INK, BAR, BACK, FAINT = "#33283a", "#4f9bb8", "#b5d7e4", "#e3dfd6"


def timeline(script: str, plots: bool) -> str:
    film = gaffe.loads(script)
    rows: dict[str, list[tuple[float, float, bool]]] = {}
    for line in film._production.reel.queue_lines(film._production.reel.duration):
        start, end, _, place, *back = line.split("\t")
        rows.setdefault(place, []).append((float(start), float(end), bool(back)))
    bottom = 12 + ROW * len(rows) + PLOT * plots

    def x(time: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * time / film.duration, 1)

    def marks() -> Iterator[str]:
        yield f'<rect width="{WIDTH}" height="{bottom + 28}" rx="8" fill="#fdfbf5"/>'
        for second in range(int(film.duration) + 1):
            yield f'<path d="M{x(second)} 8V{bottom}" stroke="{FAINT}"/>'
            yield f'<text x="{x(second)}" y="{bottom + 17}" text-anchor="middle">{second}s</text>'
        places = sorted(rows, key=lambda place: [int(each) for each in place.split(":")])
        for number, place in enumerate(places):
            line, column = map(int, place.split(":"))
            statement, y = script.splitlines()[line - 1][column - 1 :].partition(";")[0], 12 + ROW * number
            yield f'<text x="14" y="{y + 16}">{escape(statement, quote=False)}</text>'
            for start, end, is_back in rows[place]:
                if start == end:
                    yield f'<path d="M{x(start)} {y + 3}l8 8-8 8-8-8z" fill="#ee6c4d"/>'
                    continue
                box = f'x="{x(start) + 1}" y="{y + 2}" width="{x(end) - x(start) - 2:.1f}" height="18" rx="4"'
                yield f'<rect {box} fill="{BACK if is_back else BAR}"/>'
                if is_back:
                    yield f'<text x="{x(start) + 7}" y="{y + 15}" font-size="11">back</text>'
        if plots:
            show, points = film.start(), []
            for frame in range(len(film) + 1):
                points.append(f"{x(frame / film.fps)},{bottom - 6 - 0.85 * (160 - show.get('ball.y')):.1f}")
                show.advance(1 / film.fps)
            yield f'<text x="14" y="{bottom - PLOT / 2}">the height of the ball</text>'
            yield f'<polyline points="{" ".join(points)}" fill="none" stroke="#ee6c4d" stroke-width="3"/>'

    style = f'font-family="monospace" font-size="13" fill="{INK}" stroke-linejoin="round"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 28}" {style}>'
    return "\n".join([head, *marks(), "</svg>\n"])


def timelines() -> dict[Path, str]:
    page = (DOCS / "reference/time.md").read_text(encoding="utf-8")
    scripts = re.findall(r"^```gaffe as (\w+)\.g\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    return {DOCS / f"pictures/{name}.svg": timeline(script, name in PLOTTED) for name, script in scripts}


if __name__ == "__main__":
    for path, markup in timelines().items():
        path.write_text(markup, encoding="utf-8")
