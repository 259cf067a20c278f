"""A binary FBX file as a tree of records, which can be edited and written again."""

from __future__ import annotations

import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array

WIDE_OFFSETS_VERSION = 7500
DAMAGE = (ValueError, LookupError, TypeError, RecursionError, struct.error, zlib.error)
"""What reading a text file or a damaged one as a tree may raise."""

_ARRAYS = {"<f4": b"f", "<i4": b"i", "<i8": b"l"}
_HEADER = 27  # bytes, which end in the version
_NUMBERS = {"Y": "<h", "C": "<b", "B": "<b", "Z": "<b", "I": "<i", "F": "<f", "D": "<d", "L": "<q"}


@dataclass(eq=False)
class Record:
    name: bytes
    count: int
    data: bytes
    children: list[Record] | None
    """None if the record has no list of them, not even an empty one."""

    def all(self, name: bytes) -> list[Record]:
        return [child for child in self.children or () if child.name == name]

    def drop(self, records: list[Record]) -> None:
        gone = set(records)
        self.children = [child for child in self.children or () if child not in gone]

    def properties(self) -> dict[bytes, Record]:
        """Map an object's properties by name. Each holds four strings, and then its values."""
        return {p.values[0]: p for group in self.all(b"Properties70") for p in group.all(b"P")}

    def array(self, name: bytes, dtype: str) -> Array:
        """Read the array that the child of this name holds."""
        return np.frombuffer(self.all(name)[0].values[0], dtype)

    def set_array(self, name: bytes, array: Array) -> None:
        packed = zlib.compress(array.tobytes(), 1)
        head = struct.pack("<cIII", _ARRAYS[array.dtype.str], len(array), 1, len(packed))
        self.all(name)[0].data = head + packed

    @property
    def values(self) -> list[Any]:
        """Decode the record's numbers and strings. An array is left as its bytes."""
        values, at = list[Any](), 0
        for _ in range(self.count):
            kind, at = chr(self.data[at]), at + 1
            if form := _NUMBERS.get(kind):
                values += struct.unpack_from(form, self.data, at)
                at += struct.calcsize(form)
                continue
            form = "<I" if kind in "SR" else "<III"
            *layout, size = struct.unpack_from(form, self.data, at)
            at += struct.calcsize(form) + size
            content = self.data[at - size : at]
            values += [zlib.decompress(content) if layout and layout[1] else content]
        return values


class FbxTree:
    """A file's records, under `top`."""

    def __init__(self, file: Path) -> None:
        content = file.read_bytes()
        version = int.from_bytes(content[_HEADER - 4 : _HEADER], "little")
        self._head = struct.Struct("<QQQB" if version >= WIDE_OFFSETS_VERSION else "<IIIB")
        records, end = _read(content, _HEADER, self._head)
        self.top = Record(b"", 0, b"", records)
        self._frame = content[:_HEADER], content[end : end + 20], content[-140:]

    def write(self, file: Path) -> None:
        # The footer is a code, zeros up to a multiple of 16 bytes, and 140 bytes that do not vary.
        header, code, ending = self._frame
        written = bytearray(header)
        _write(written, self.top.children or [], self._head)
        written += code
        file.write_bytes(written + bytes(16 - len(written) % 16) + ending)


def _read(content: bytes, at: int, head: struct.Struct) -> tuple[list[Record], int]:
    """Read a list of records, and return it with where it ends."""
    records: list[Record] = []
    while True:
        end, count, size, name_size = head.unpack_from(content, at)
        at += head.size
        if end == 0:
            return records, at
        if not at + name_size + size <= end <= len(content):
            raise ValueError("a record ends outside the file")
        start, stop = at + name_size, at + name_size + size
        children = _read(content, stop, head)[0] if stop < end else None
        records.append(Record(content[at:start], count, content[start:stop], children))
        at = end


def _write(out: bytearray, records: list[Record], head: struct.Struct) -> None:
    for record in records:
        start = len(out)
        out += bytes(head.size) + record.name + record.data
        if record.children is not None:
            _write(out, record.children, head)
        head.pack_into(out, start, len(out), record.count, len(record.data), len(record.name))
    out += bytes(head.size)
