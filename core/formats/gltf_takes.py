"""Cutting a glTF document's one animation, in which takes play end to end, into those takes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array

_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
_FLOAT = 5126


class TakeSpan(NamedTuple):
    """A take's name, and its first and last frame among all the takes."""

    name: str
    first: int
    last: int


def cut_takes(document: Any, buffer: bytes, spans: Sequence[TakeSpan], rate: float) -> bytes:
    """Replace the animation, sampled from frame 0, by a take for each span. Returns the buffer."""
    if not (spans and document.get("animations")):
        return buffer
    (whole,) = document["animations"]
    samplers = whole["samplers"]
    values = [_samples(document, buffer, sampler) for sampler in samplers]
    used = {sampler[end] for sampler in samplers for end in ("input", "output")}
    kinds = [document["accessors"][sampler["output"]]["type"] for sampler in samplers]
    manners = [sampler.get("interpolation", "LINEAR") for sampler in samplers]
    buffer = _drop_accessors(document, buffer, used)
    keys = _Keys(document)

    def cut(samples: Array, kind: str, manner: str, span: TakeSpan) -> dict[str, Any]:
        frames = np.arange(span.last - span.first + 1)
        # The exporter gives a channel that never changes its two ends alone.
        own = samples[np.minimum(span.first + frames, len(samples) - 1)]
        if len(own) > 2 and (own == own[0]).all():
            frames, own = frames[[0, -1]], own[:2]
        times = keys.add(frames / rate, "SCALAR", is_time=True)
        return {"input": times, "output": keys.add(own, kind), "interpolation": manner}

    document["animations"] = [
        {
            "name": span.name,
            "channels": whole["channels"],
            "samplers": [cut(*each, span) for each in zip(values, kinds, manners, strict=True)],
        }
        for span in spans
    ]
    view = {"buffer": 0, "byteOffset": len(buffer), "byteLength": len(keys.content)}
    document["bufferViews"].append(view)
    document["buffers"][0]["byteLength"] = len(buffer) + len(keys.content)
    return buffer + keys.content


class _Keys:
    """Accessors in the buffer view that is to be added next. Equal ones are shared."""

    def __init__(self, document: Any) -> None:
        self.content = bytearray()
        self._accessors, self._view = document["accessors"], len(document["bufferViews"])
        self._known: dict[tuple[bytes, str, bool], int] = {}

    def add(self, values: Array, kind: str, *, is_time: bool = False) -> int:
        floats = values.astype("<f4")
        key = floats.tobytes(), kind, is_time
        if key not in self._known:
            self._known[key] = len(self._accessors)
            place = {"bufferView": self._view, "byteOffset": len(self.content)}
            shape = {"componentType": _FLOAT, "type": kind, "count": floats.size // _WIDTHS[kind]}
            ends = {"min": [float(floats[0])], "max": [float(floats[-1])]} if is_time else {}
            self._accessors.append(place | shape | ends)
            self.content += key[0]
        return self._known[key]


def _samples(document: Any, buffer: bytes, sampler: Any) -> Array:
    """Read a sampler's values, with a row for each key."""
    times, output = (document["accessors"][sampler[end]] for end in ("input", "output"))
    view = document["bufferViews"][output["bufferView"]]
    start = view.get("byteOffset", 0) + output.get("byteOffset", 0)
    count = output["count"] * _WIDTHS[output["type"]]
    return np.frombuffer(buffer, "<f4", count, start).reshape(times["count"], -1)


def _drop_accessors(document: Any, buffer: bytes, dropped: set[int]) -> bytes:
    """Remove the animations, their accessors, and the bytes that nothing else needs."""
    del document["animations"]
    kept = [index for index in range(len(document["accessors"])) if index not in dropped]
    document["accessors"] = [document["accessors"][index] for index in kept]
    renumbered = {old: new for new, old in enumerate(kept)}
    for holder, key in list(_accessor_links(document)):
        holder[key] = renumbered[holder[key]]
    users = list(_view_users([document.get(kind) for kind in ("accessors", "images", "meshes")]))
    needed = {old: new for new, old in enumerate(sorted({user["bufferView"] for user in users}))}
    for user in users:
        user["bufferView"] = needed[user["bufferView"]]
    document["bufferViews"] = [document["bufferViews"][index] for index in needed]
    packed = bytearray()
    for view in document["bufferViews"]:
        start, view["byteOffset"] = view.get("byteOffset", 0), len(packed)
        packed += buffer[start : start + view["byteLength"]]
        packed += bytes(-len(packed) % 4)
    return bytes(packed)


def _accessor_links(document: Any) -> Iterator[tuple[Any, str]]:
    for skin in document.get("skins", ()):
        if "inverseBindMatrices" in skin:
            yield skin, "inverseBindMatrices"
    for primitive in (each for mesh in document.get("meshes", ()) for each in mesh["primitives"]):
        if "indices" in primitive:
            yield primitive, "indices"
        for attributes in (primitive["attributes"], *primitive.get("targets", ())):
            yield from ((attributes, name) for name in attributes)


def _view_users(part: Any) -> Iterator[Any]:
    if isinstance(part, dict):
        if "bufferView" in part:
            yield part
        part = [value for key, value in part.items() if key != "extras"]
    if isinstance(part, list):
        for inner in part:
            yield from _view_users(inner)
