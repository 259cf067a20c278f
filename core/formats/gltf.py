"""Checking a glTF file, rewriting an exported one, and finding or renaming its other files."""

from __future__ import annotations

import json
import struct
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from .. import files, ledger, limits
from ..errors import WindedError
from .contents import Contents
from .rates import usual_rate

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError, struct.error)
_KINDS_OF_PART = ("buffers", "images")
_SLOWEST_RECORDING = 20.0  # fps; keys sparser than this are set by hand, and tell nothing of a rate


def check_gltf(file: Path) -> float | None:
    """Refuse a file that is cut off or too large, and return its frame rate if keys show one."""
    what = f"'{file.name}'"
    try:
        document = _document(file)
        for skin in document.get("skins", ()):
            limits.check_bones(what, len(skin["joints"]))
        times = {s["input"] for each in document.get("animations", ()) for s in each["samplers"]}
        rates = [_rate(what, document["accessors"][index]) for index in times]
    except _DAMAGE:
        raise WindedError(
            f"{what} is cut off, damaged or not a glTF file; export or copy it again."
        ) from None
    even = [rate for rate in rates if rate >= _SLOWEST_RECORDING and _is_usual(rate)]
    return max(even, default=None)


def read_contents(file: Path) -> Contents:
    """Read the names and notices of a file that `check_gltf` has passed."""
    try:
        return Contents.of_gltf(_document(file))
    except _DAMAGE:
        return Contents()


def skinned_nodes(file: Path) -> list[tuple[str, str]]:
    """Pair the name of each named node that has a skin with its mesh's, as Blender names that."""
    document = _document(file)
    nodes = (n for n in document.get("nodes", ()) if {"name", "mesh", "skin"} <= n.keys())
    return [
        (node["name"], document["meshes"][node["mesh"]].get("name") or f"Mesh_{node['mesh']}")
        for node in nodes
    ]


def read_whole(file: Path) -> tuple[Any, bytes]:
    """Read the document and the one buffer of a file that Blender has written."""
    document = _document(file)
    if buffers := parts(file, ("buffers",)):
        return document, buffers[0].read_bytes()
    content = file.read_bytes() if document.get("buffers") else b""
    return document, content[28 + int.from_bytes(content[12:16], "little") :]


def write_whole(file: Path, document: Any, buffer: bytes) -> None:
    """Replace what `read_whole` has read."""
    text = json.dumps(document, separators=(",", ":")).encode()
    if file.suffix.lower() == ".gltf":
        for part in parts(file, ("buffers",)):
            part.write_bytes(buffer)
        file.write_bytes(text)
        return
    chunks = [
        (b"JSON", text + b" " * (-len(text) % 4)),
        (b"BIN\0", buffer + bytes(-len(buffer) % 4)),
    ]
    body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks if data)
    file.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def companions(file: Path) -> list[Path]:
    """List the existing files that a .gltf keeps its meshes and animations in."""
    is_text = file.suffix.lower() == ".gltf"
    return [place for place in parts(file, ("buffers",)) if place.is_file()] if is_text else []


def parts(file: Path, kinds: tuple[str, ...] = _KINDS_OF_PART) -> list[Path]:
    """List the buffers and textures that a glTF file names, found or not."""
    if file.suffix.lower() not in (".gltf", ".glb", ".vrm"):
        return []
    try:
        return [file.parent / unquote(p["uri"]) for p in _external_parts(_document(file), kinds)]
    except (OSError, *_DAMAGE):
        return []


def rename_parts(new: Path, target: Path) -> None:
    """Rename the parts of a new .gltf, so that at `target` they replace none but its old ones."""
    document, own = _document(new), set(parts(target))
    made = {file.name: file.read_bytes() for file in parts(new)}
    for name in made:
        new.with_name(name).unlink()
    uris: dict[str, str] = {}
    for name, content in made.items():
        wanted = Path(name if name.endswith(".bin") else f"{target.stem}_{name}")
        for number in count(1):
            free = wanted.name if number == 1 else f"{wanted.stem}_{number}{wanted.suffix}"
            if not new.with_name(free).exists() and _is_free(target.with_name(free), content, own):
                break
        new.with_name(free).write_bytes(content)
        uris[name] = quote(free, errors="surrogateescape")
    for part in _external_parts(document, _KINDS_OF_PART):
        part["uri"] = uris[unquote(part["uri"])]
    new.write_text(json.dumps(document, indent="\t") + "\n", "utf-8", newline="\n")


def _is_free(place: Path, content: bytes, own: set[Path]) -> bool:
    """Tell whether a part may go here: no input, and absent, `own` or of the same content."""
    if not place.is_file():
        return not place.exists()
    is_input = ledger.is_among(place, ledger.all_read())
    return not is_input and (place in own or place.read_bytes() == content)


def _external_parts(document: Any, kinds: tuple[str, ...]) -> list[dict[str, Any]]:
    every = (part for kind in kinds for part in document.get(kind, ()))
    return [part for part in every if not part.get("uri", "data:").startswith("data:")]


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
    steps = accessor["count"] - 1
    return usual_rate(steps / seconds) if seconds > 0 and steps > 2 else 0.0


def _is_usual(rate: float) -> bool:
    return rate <= 2000 and (rate.is_integer() or round(rate * 1.001, 6).is_integer())
