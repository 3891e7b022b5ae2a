"""The optional libraries, by their extras in pyproject.toml, and what a user is told when one is missing."""

from __future__ import annotations

import sys
from importlib.util import find_spec
from typing import Literal

from gaffe._base.diagnostics import Fault

Extra = Literal["cluster", "lips", "lsp", "play", "psd", "studio", "voice"]

# What a user knows them as, and their modules.
_LIBRARIES: dict[Extra, tuple[str, tuple[str, ...]]] = {
    "cluster": ("Dask and cryptography", ("distributed", "cryptography")),
    "lips": ("pocketsphinx", ("pocketsphinx",)),
    "lsp": ("pygls", ("pygls",)),
    "play": ("pygame-ce", ("pygame",)),
    "psd": ("psd-tools[composite]", ("psd_tools",)),
    "studio": ("starlette and uvicorn", ("starlette", "uvicorn")),
    "voice": ("piper-tts[alignment]", ("piper", "onnx")),
}


def is_installed(extra: Extra) -> bool:
    return all(find_spec(module) for module in _LIBRARIES[extra][1])


def how_to_install(extra: Extra) -> str:
    python = "with Python 3.13 or earlier, " * (extra == "lips" and sys.version_info >= (3, 14))
    return f'{python}in gaffe\'s folder, run: pip install ".[{extra}]"'


def missing(extra: Extra, wanted_by: str) -> Fault:
    return Fault(f"{wanted_by} needs {_LIBRARIES[extra][0]}", how_to_install(extra))


def require(extra: Extra, wanted_by: str) -> None:
    if not is_installed(extra):
        raise missing(extra, wanted_by)
