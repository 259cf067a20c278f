"""What a glTF file's header says, read before Blender is given the file."""

from __future__ import annotations

import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .. import files, limits
from ..errors import WindedError
from .rates import usual_rate

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError, struct.error)
_SLOWEST_RECORDING = 20.0  # keys sparser than this are set by hand, and tell nothing of a rate


def check_gltf(file: Path) -> float | None:
    """Refuse a file that is cut off or too large. Returns its frame rate, if its keys show one."""
    what = f"'{file.name}'"
    try:
        document = _document(file)
        limits.check_bones(
            what, max((len(skin["joints"]) for skin in document.get("skins", ())), default=0)
        )
        samplers = [
            s for animation in document.get("animations", ()) for s in animation["samplers"]
        ]
        times = [
            document["accessors"][index] for index in {sampler["input"] for sampler in samplers}
        ]
        rates = [_rate(what, accessor) for accessor in times]
    except _DAMAGE:
        raise WindedError(
            f"{what} is cut off, damaged or not a glTF file; export or copy it again."
        ) from None
    even = [rate for rate in rates if rate >= _SLOWEST_RECORDING and _is_usual(rate)]
    return max(even, default=None)


def companions(file: Path) -> list[Path]:
    """The files that a .gltf keeps its meshes and animations in."""
    if file.suffix.lower() != ".gltf":
        return []
    try:
        places = [
            file.parent / unquote(buffer["uri"])
            for buffer in _document(file)["buffers"]
            if not buffer["uri"].startswith("data:")
        ]
    except _DAMAGE:
        return []
    return [place for place in places if place.is_file()]


def _document(file: Path) -> Any:
    with file.open("rb") as stream:
        start = stream.read(20)
        if not start.startswith(b"glTF"):
            return json.loads(files.decode(start + stream.read()))
        _, _, whole, text_size, _ = struct.unpack("<4sIII4s", start)
        if not text_size < whole <= file.stat().st_size:
            raise ValueError
        return json.loads(stream.read(text_size))


def _rate(what: str, accessor: dict[str, Any]) -> float:
    limits.check_frames(what, accessor["count"])
    seconds = accessor.get("max", [0])[0] - accessor.get("min", [0])[0]
    limits.check_duration(what, seconds)
    return (
        usual_rate((accessor["count"] - 1) / seconds)
        if seconds > 0 and accessor["count"] > 3
        else 0.0
    )


def _is_usual(rate: float) -> bool:
    return rate <= 2000 and (rate.is_integer() or round(rate * 1.001, 6).is_integer())
