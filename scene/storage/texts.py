"""Large data in the .blend, as properties of hidden texts that an armature points to.

On the armature itself, Blender would copy the megabytes at every update. A text is never
rewritten, so rigs can share one.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import bpy
from bpy.types import Text

from ...core.errors import WindedError
from .notes import newer

T = TypeVar("T")

_CONTENT, _DIGEST, _VERSION = "winded_content", "winded_digest", "winded_version"
_REMEMBERED = 4  # unpacked texts of each kind that stay in memory; each can be megabytes


class Texts(Generic[T]):
    """The store for one kind of data. `version` is that of the bytes that `unpack` reads.

    `name` names the texts, and `what` names the data in errors.
    """

    def __init__(self, name: str, what: str, version: int, unpack: Callable[[Any, str], T]) -> None:
        self._name, self._what, self._version, self._unpack = name, what, version, unpack
        self._unpacked: dict[str, T | str] = {}

    def new(self, content: bytes) -> Text:
        text = bpy.data.texts.new(self._name)
        text.use_fake_user = False
        text.write("Winded keeps its data in this text's properties.\n")
        text[_CONTENT], text[_DIGEST] = content, hashlib.sha256(content).hexdigest()
        text[_VERSION] = self._version
        return text

    def read(self, text: Text) -> T:
        """Unpack a text's data, and cache it or its error, since panels ask at every redraw."""
        self.check_not_newer(text)
        digest = str(text.get(_DIGEST))
        if digest not in self._unpacked:
            for oldest in list(self._unpacked)[: 1 - _REMEMBERED]:
                del self._unpacked[oldest]
            try:
                self._unpacked[digest] = self._unpack(text.get(_CONTENT), self._what)
            except WindedError as error:
                self._unpacked[digest] = str(error)
        if isinstance(found := self._unpacked[digest], str):
            raise WindedError(found)
        return found

    def check_not_newer(self, text: Text | None) -> None:
        if text and isinstance(version := text.get(_VERSION), int) and version > self._version:
            raise newer(self._what, "remove it")


def discard(text: Text | None) -> None:
    """Remove a text, unless another rig still uses it or it is linked."""
    if text and not text.users and not text.library:
        bpy.data.texts.remove(text)
