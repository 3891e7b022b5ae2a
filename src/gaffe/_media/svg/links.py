"""What an address in an SVG leads to. Files are read through `Files`, and nothing is fetched."""

from __future__ import annotations

import re
from base64 import b64decode
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes

from gaffe._base.diagnostics import Fault
from gaffe._base.files import Files, Warn
from gaffe._media.image.errors import damaged
from gaffe._media.xml_tree import OUTSIDE_ADDRESS

# On this machine: with no host, or with `localhost`. A drive letter loses the slash before it.
_FILE_LINK = re.compile(r"file:(?://(?:localhost)?)?(?:/(?=[a-z]:[/\\])|(?=/[^/\\]))", re.IGNORECASE)


class Linked(NamedTuple):
    """`path` is None for data that the address holds itself."""

    data: bytes
    name: str
    path: Path | None


class Links:
    """For the file `name`, and all that it takes in."""

    def __init__(self, name: str, files: Files, warn: Warn) -> None:
        self._name, self._files, self._warn = name, files, warn

    def read(self, address: str, folder: Path | None, is_picture: bool = False) -> Linked | None:
        """None, with a warning, if it is out of reach; but a picture's plain name has to be found.

        With no `folder`, files are out of reach, as they are for an SVG that a browser shows as a picture.
        """
        if address[:5].lower() == "data:":
            return Linked(self._embedded(address), f"{self._name} (a picture in it)", None)
        link = _FILE_LINK.match(address)
        name = unquote(address[link.end() :] if link else address)
        if folder is None or OUTSIDE_ADDRESS.match(name):
            message = f"`{self._name}` links to `{address[:80]}`, which is left out"
            self._warn(Fault(message, "embed it in the SVG"))
            return None
        try:
            path = self._files.find(name if is_picture else re.split("[?#]", name)[0], folder, self._warn)
            return Linked(self._files.read_bytes(path), str(path), path)
        except Fault as fault:
            if is_picture and not link:
                raise Fault(f"{fault.message}, which `{self._name}` links to", *fault.hints) from None
            self._warn(Fault(f"{fault.message}, so it is left out of `{self._name}`", *fault.hints))
            return None

    def _embedded(self, address: str) -> bytes:
        header, _, body = address.partition(",")
        data = unquote_to_bytes(body)
        try:
            return b64decode(data + b"==") if header.strip().lower().endswith("base64") else data
        except ValueError:
            raise damaged(self._name, "a file in it is not valid base64") from None
