"""`python -m benchmarks [name ...]` runs the named benchmarks, or all of them."""

from __future__ import annotations

import sys
from importlib import import_module
from pathlib import Path

from benchmarks.timing import machine


def main(names: list[str]) -> None:
    modules = sorted(Path(__file__).parent.glob("[!_]*.py"))
    known = [path.stem for path in modules if "\ndef run(" in path.read_text(encoding="utf-8")]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"no benchmark is named {', '.join(unknown)}; choose from {', '.join(known)}")
    print(machine())
    for name in names or known:
        print(f"\n{name}")
        import_module(f"benchmarks.{name}").run()


if __name__ == "__main__":
    main(sys.argv[1:])
