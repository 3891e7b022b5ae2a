"""The examples, and a record of how they look and move. `python tests/example_kit.py [NAME ...]` renews it."""

import json
import re
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from support import run

EXAMPLES = Path(__file__).parents[1] / "examples"
RECORDED = Path(__file__).parent / "examples" / "recorded"
FILMS = {
    path.stem: path
    for path in sorted(EXAMPLES.rglob("*.g"))
    if re.search(r"^\s*anime\b", path.read_text(encoding="utf-8"), re.MULTILINE)
}


def _options(script):
    log = script.with_suffix(".jsonl")
    return ["--input", log] if log.exists() else []


def sheet(script, times, scale, path):
    """A contact sheet, as an array."""
    done = run("sheet", script, *_options(script), "--at", ",".join(times), "--scale", scale, "-o", path)
    assert done.exit_code == 0 and "warning" not in done.output, done.output
    return np.asarray(Image.open(path).convert("RGB"), dtype=int)


def values(script, times, expressions):
    """For each expression, its value at each time."""
    if not expressions:
        return {}
    done = run("probe", script, *expressions, *_options(script), "--at", ",".join(times))
    assert done.exit_code == 0, done.output
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    return {each: np.round([row[each] for row in rows], 4).tolist() for each in expressions}


def _renew(name):
    script, path = FILMS[name], RECORDED / f"{name}.json"
    record = json.loads(path.read_text(encoding="utf-8"))
    found = values(script, record["times"], list(record["values"]))
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(each)}" for key, each in found.items())
    head = f'"times": {json.dumps(record["times"])}, "scale": {record["scale"]}'
    path.write_text(f'{{{head}, "values": {{\n{lines}\n}}}}\n', encoding="utf-8")
    sheet(script, record["times"], record["scale"], RECORDED / f"{name}.png")


if __name__ == "__main__":
    for each in sys.argv[1:] or FILMS:
        _renew(each)
