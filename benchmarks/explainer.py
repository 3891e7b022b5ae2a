"""A title by letters, a bar chart and ten morphs, as a 1080p MP4 of 300 frames, beside Manim."""

from __future__ import annotations

import tempfile
from pathlib import Path

from benchmarks.films import PEERS, render
from benchmarks.processes import run_process
from benchmarks.scenes import FIGURES, FRAMES, SALES, TITLE, polygon
from benchmarks.timing import report


def _figure(number: int, figure: str | tuple[int, float]) -> str:
    common = 'at: (1500, 620), fill: "tomato"'
    if isinstance(figure, str):
        return f'text f{number}("{figure}", size: 150, {common});'
    corners = " ".join(f"{x:.1f} {y:.1f}" for x, y in polygon(*figure))
    return f'path f{number}("M {corners} Z", {common});'


SCRIPT = f"""import "gaffe:charts";
import "gaffe:effects";
text title("{TITLE}", size: 100, at: (960, 130));
bar_chart sales(table("sales.csv"), label: "name", value: "units", size: (1000, 700), at: (600, 620));
{" ".join(_figure(*each) for each in enumerate(FIGURES))}
anime("explainer", 1920, 1080) {{
  appear(title.letters, "rise", over: 2.5s);
  sales.grow(over: 2.5s);
  pipe(5s, ease: in_out) {{ {" ".join(f"morph(f{n}, f{n + 1});" for n in range(len(FIGURES) - 1))} }}
}}"""


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "sales.csv").write_text("name,units\n" + "".join(f"{a},{b}\n" for a, b in SALES.items()))
        render('anime("kernels", 64, 64) { nop(1f); }', folder, "--no-cache")
        ours = render(SCRIPT, folder, "--no-cache")
        theirs = run_process([PEERS, "-m", "benchmarks.peers", "manim_explainer", str(FRAMES)], folder)
        report("by the clock", ours.clock, ("Manim", theirs.clock), "s")
        report("of CPU", ours.cpu, ("Manim", theirs.cpu), "s")
