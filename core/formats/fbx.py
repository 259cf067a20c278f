"""A look at a binary FBX file's outline, before Blender is given the file."""

from __future__ import annotations

import struct
from pathlib import Path

from ..errors import WindedError

_MAGIC = b"Kaydara FBX Binary  \0\x1a\0"
_WIDE_OFFSETS_VERSION = 7500


def check_fbx(file: Path) -> None:
    """Refuse a file that is cut off, of which an importer might quietly read a part."""
    with file.open("rb") as stream:
        start = stream.read(len(_MAGIC) + 4)
        if not start.startswith(_MAGIC):
            stream.seek(max(file.stat().st_size - 4096, 0))
            if stream.read().rstrip().endswith(b"}"):
                return  # a text file, with its last block closed
        elif len(start) == len(_MAGIC) + 4:
            version = int.from_bytes(start[-4:], "little")
            offset = struct.Struct("<Q" if version >= _WIDE_OFFSETS_VERSION else "<I")
            # Each top-level record starts with where it ends, and a zero ends the list.
            while len(field := stream.read(offset.size)) == offset.size:
                (end,) = offset.unpack(field)
                if end == 0:
                    return
                if not stream.tell() < end <= file.stat().st_size:
                    break
                stream.seek(end)
    raise WindedError(
        f"'{file.name}' is cut off, damaged or not an FBX file; export or copy it again."
    )
