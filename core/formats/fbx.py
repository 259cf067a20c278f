"""Checking an FBX file, and reading its axes and unit, before Blender imports it."""

from __future__ import annotations

import mmap
import re
import struct
from pathlib import Path
from typing import NamedTuple

from ..errors import WindedError
from .contents import Contents
from .fbx_keying import read_keying
from .fbx_records import WIDE_OFFSETS_VERSION

_MAGIC = b"Kaydara FBX Binary  \0\x1a\0"


class FbxSpace(NamedTuple):
    """An FBX file's axes, named as Blender's exporter names them, and its unit in metres."""

    up_axis: str = "Y"
    forward_axis: str = "-Z"
    unit: float = 0.01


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
            offset = struct.Struct("<Q" if version >= WIDE_OFFSETS_VERSION else "<I")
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


def read_fbx_contents(file: Path) -> Contents:
    """Tell how a file is keyed, and whether it has tangents, and a node named `Armature`."""
    with file.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as whole:
        has_tangents = whole.find(b"LayerElementTangent") >= 0
        # As a binary file names it, and as a text file does.
        found = max(whole.find(b"\0Armature\0\1Model"), whole.find(b'"Model::Armature"'))
    joint_axes, has_cubic_keys = read_keying(file)
    return Contents(
        attributes=["TANGENT"] * has_tangents,
        lacks_armature_node=found < 0,
        joint_axes=joint_axes,
        has_cubic_keys=has_cubic_keys,
    )


def read_space(file: Path) -> FbxSpace:
    """Read the axes and the unit that a binary file declares, or else assume the usual ones."""
    with file.open("rb") as stream:
        start = stream.read(2**16)

    def declared(name: str, default: float) -> float:
        # A property is its name, three more strings, and an integer or a double.
        strings = rb"(?:S.\0\0\0[A-Za-z]*?){3}"
        pattern = rb"\0\0\0" + name.encode() + strings + rb"(?:I(.{4})|D(.{8}))"
        found = re.search(pattern, start, re.DOTALL)
        if found is None:
            return default
        return float(struct.unpack("<i" if found[1] else "<d", found[1] or found[2])[0])

    up, front = declared("UpAxis", 1), declared("FrontAxis", 2)
    if up == front or not {up, front} <= {0, 1, 2}:
        return FbxSpace()
    return FbxSpace(
        "-" * (declared("UpAxisSign", 1) < 0) + "XYZ"[int(up)],
        "-" * (declared("FrontAxisSign", 1) > 0) + "XYZ"[int(front)],
        declared("UnitScaleFactor", 1) / 100,
    )
