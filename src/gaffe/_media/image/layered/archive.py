"""The zip archive in which OpenRaster and Krita keep a picture's layers."""

from __future__ import annotations

import zlib
from io import BytesIO
from xml.etree.ElementTree import Element
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from gaffe._base import limits
from gaffe._base.diagnostics import Fault
from gaffe._media.image.errors import damaged
from gaffe._media.xml_tree import parse_xml

_ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_MOST_MEMBER_BYTES = 256_000_000


class Archive:
    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        try:
            self._zip = ZipFile(BytesIO(data))
        except _ZIP_ERRORS:
            raise damaged(name, "its zip archive cannot be read") from None
        self.members = set(self._zip.namelist())

    def read(self, member: str, most: int = _MOST_MEMBER_BYTES) -> bytes:
        """All of a member. One that declares more than `most` bytes is refused."""
        size = self._zip.getinfo(member).file_size if member in self.members else 0
        if size > most:
            message = f"`{member}` in `{self.name}` unpacks to more than the limit of {most // 10**6} MB"
            raise Fault(message, "scale it down, or export it again")
        return self.start(member, size)

    def start(self, member: str, size: int) -> bytes:
        if member not in self.members:
            raise damaged(self.name, f"its layer `{member}` is missing")
        if self._zip.getinfo(member).compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise damaged(self.name, f"`{member}` in it is packed in a way that its format forbids")
        try:
            with self._zip.open(member) as stream:
                return stream.read(size)
        except _ZIP_ERRORS:
            raise damaged(self.name, f"`{member}` in it cannot be unpacked") from None

    def xml(self, member: str) -> Element:
        return parse_xml(self.read(member, limits.TEXT_BYTES), self.name)[0]

    def number(self, element: Element, key: str, default: float = 0) -> float:
        """An attribute of the archive's list of layers."""
        try:
            if abs(number := float(element.get(key, default))) <= limits.PICTURE_PIXELS:
                return number
        except ValueError:
            pass
        raise damaged(self.name, f'its list of layers has `{key}="{element.get(key)}"`')
