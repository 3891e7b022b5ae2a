"""A counted script as text: its queue, and the shot file (.lst)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from gaffe._base.diagnostics import Diagnostic, printable
from gaffe._counted.queue import Queue
from gaffe._library.regions.edits import SceneryEdits
from gaffe._library.regions.operations import Slot
from gaffe._model.arg_types import text_of
from gaffe._score.declarations import Role

if TYPE_CHECKING:
    from gaffe._counted.reel import CountedReel

_FORMAT = "# gaffe shot 1"


def describe_slot(queue: Queue, slot: Any) -> tuple[str, Fraction]:
    use = queue.uses[slot["use"]]
    if use.step is None or use.role is Role.IDLE:
        return "nop", Fraction(0)
    return use.step.operation.name, Fraction(int(slot["reached"]), int(slot["whole"]))


def queue_lines(queue: Queue) -> Iterator[str]:
    for number, slot in enumerate(queue.slots, 1):
        name, motion = describe_slot(queue, slot)
        yield f"{number}\t{name}\t{motion}\t{queue.uses[slot['use']].span.position}"


def shot_lines(
    reel: CountedReel,
    frames: range,
    size: tuple[int, int],
    fps: Fraction,
    file_name: Callable[[int], str],
    warnings: list[Diagnostic],
) -> Iterator[str]:
    score, queue = reel.score, reel.queue
    yield _FORMAT
    header = {
        "script": score.span.source.name,
        "scenery": score.settings["scenery"].value,
        "regions": score.settings["scenery.regions"].value or "none",
        "size": "{} {}".format(*size),
        "rate": fps,
    }
    yield from (printable(f"# {name} {value}") for name, value in header.items())
    yield from (f"# {str(warning).splitlines()[0]}" for warning in warnings)
    for number in frames:
        first, last = (
            (int(reel.frame_slots[number - 2]) + 1 if number > 1 else 0),
            int(reel.frame_slots[number - 1]),
        )
        ran = [describe_slot(queue, slot) for slot in queue.slots[first : last + 1]]
        corner, extent = _camera(queue, queue.slots[last])
        camera = map(text_of, (corner.real, corner.imag, extent.real, extent.imag))
        operations = ", ".join(f"{name} {motion}" for name, motion in ran if name != "nop")
        yield "\t".join([str(number), file_name(number), str(last + 1), *camera, operations])


def _camera(queue: Queue, slot: Any) -> tuple[complex, complex]:
    edits, step = SceneryEdits(), queue.uses[slot["use"]].step
    if step and step.operation.count:
        step.operation.count(
            edits, step, step.prepared, Slot(0, slot["reached"] / slot["whole"], False, False)
        )
    return edits.camera
