"""`--profile`: where a render's CPU time went, and which nodes cost most to draw."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from time import thread_time

from gaffe._base.source import Span
from gaffe._display.excerpt import Excerpt
from gaffe._display.items import DisplayList, Item
from gaffe._driver.render_plan import RenderPlan
from gaffe._raster import draw
from gaffe._score.score import Node

_SAMPLES, _MOST_NODES = 8, 10
_PHASES = ("compiling", "posing", "hashing", "drawing", "converting", "sound")


def profile_lines(plan: RenderPlan, cpu_seconds: float) -> Iterator[str]:
    """`cpu_seconds` is the whole process's, so far."""
    job = plan.job
    seconds = {name: job.stopwatch.seconds[name] for name in ("starting", *_PHASES)}
    seconds["encoding and writing"] = max(0.0, cpu_seconds - sum(seconds.values()))
    yield f"{len(job.frames)} frames, {job.stopwatch.reused} of them from the cache"
    yield f"{'phase':<22}{'CPU s':>8}{'share':>7}"
    for name, spent in seconds.items():
        yield f"{name:<22}{spent:8.2f}{spent / cpu_seconds:7.0%}"
    # With `--states`, the frames are not the film's own.
    if isinstance(job.reel, Excerpt) and (costs := _node_costs(plan)):
        yield "costliest nodes, in ms of drawing a frame"
        for cost, span, nodes in costs[:_MOST_NODES]:
            name = str(nodes[0]) or "scenery"
            yield f"{1000 * cost:8.2f}  {span}  {name}" + f" and {len(nodes) - 1} more" * (len(nodes) > 1)


def _node_costs(plan: RenderPlan) -> list[tuple[float, Span, list[Node]]]:
    """Mean seconds for each declaration, dearest first. Its nodes are drawn alone, in a few frames."""
    job = plan.job
    spent, nodes = defaultdict[Span, float](float), defaultdict[Span, dict[Node, None]](dict)
    picks = sorted(
        {job.frames[(2 * step + 1) * len(job.frames) // (2 * _SAMPLES)] for step in range(_SAMPLES)}
    )

    def cost(items: tuple[Item, ...]) -> float:
        display_list = DisplayList(job.lens.size, items=items)
        draw(display_list)  # The first time also rasterises SVG and builds mip-maps.
        started = thread_time()
        draw(display_list)
        return thread_time() - started

    blank = min(cost(()) for _ in range(3))
    for share in plan.production.reel.node_costs(map(job.time, picks), job.lens):
        span, base = share.nodes[0].span, cost(share.less) if share.less else blank
        spent[span] += max(0.0, cost(share.items) - base) / len(picks)
        nodes[span].update(dict.fromkeys(share.nodes))
    return sorted(((spent[span], span, list(nodes[span])) for span in spent), key=lambda each: -each[0])
