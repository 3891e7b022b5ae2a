"""A script of twenty written lines, with none, all but one, and all of them cached. Each run is a process."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import report
from gaffe._base import extras
from gaffe._media.voices import models

NAME = "en_US-john-medium"
# Compiles the script as `check` does, and tells what that took.
CHECK = """
import json, sys, time, gaffe
film = gaffe.load(sys.argv[1])
print(json.dumps([time.process_time(), "onnxruntime" in sys.modules, film.duration]))
"""


def run() -> None:
    if not extras.is_installed("voice") or NAME not in models.installed():
        print(f"  needs the `voice` extra, and: {models.get_command(NAME)}")
        return
    lines = [f"This is line number {number} of the script." for number in range(1, 21)]
    with TemporaryDirectory() as folder:
        script, cache = Path(folder, "lines.g"), Path(folder, "cache")
        environment = os.environ | {"GAFFE_CACHE": str(cache), "GAFFE_CACHE_MB": "100"}
        for task, last, expected in [
            ("no line cached", lines[-1], 20),
            ("one line changed", "This last line has been changed.", 1),
            ("all lines cached", "This last line has been changed.", 0),
        ]:
            says = "".join(f'say(john, "{line}");' for line in (*lines[:-1], last))
            script.write_text(f'voice john("{NAME}"); anime("lines", 320, 180) {{ {says} }}', "utf-8")
            before = len(list(cache.glob("lines/*")))
            printed = subprocess.check_output([sys.executable, "-c", CHECK, script], env=environment)
            seconds, has_loaded, duration = json.loads(printed)
            spoken = len(list(cache.glob("lines/*"))) - before
            assert (spoken, has_loaded) == (expected, expected > 0)
            model = "a model" if has_loaded else "no model"
            report(f"{task}: {spoken} spoken, {model}", seconds, ("the lines last", duration), "s")
