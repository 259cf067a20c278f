"""Checking that a compressed .blend was written to its end."""

from __future__ import annotations

import struct
from pathlib import Path

_FOOTER, _ENTRY = struct.Struct("<IBI"), struct.Struct("<II")
_SEEK_TABLE_MAGIC, _TABLE_HEADER_BYTES = 0x8F92EAB1, 8


def is_whole(file: Path) -> bool:
    """Tell whether the file ends in a Zstandard seek table whose frames add up to its size."""
    size = file.stat().st_size
    with file.open("rb") as stream:
        stream.seek(max(size - _FOOTER.size, 0))
        count, _, magic = _FOOTER.unpack(stream.read().rjust(_FOOTER.size, b"\0"))
        table = count * _ENTRY.size + _FOOTER.size
        if magic != _SEEK_TABLE_MAGIC or table > size:
            return False
        stream.seek(size - table)
        frames = sum(packed for packed, _ in _ENTRY.iter_unpack(stream.read(count * _ENTRY.size)))
    return bool(frames + _TABLE_HEADER_BYTES + table == size)
