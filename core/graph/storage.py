"""A graph and its recipe as bytes, and as a file: a zip of one JSON header and raw arrays.

The version also stands for `model.RATE`, and for the gates of `moves`, at which transitions lie.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from .. import files, limits
from ..arrays import Array, norm
from ..formats import archives
from ..formats.archives import require
from ..skeleton.figure import Figure
from ..skeleton.roles import both_sides
from ..skeleton.take import Take
from .model import RATE, Graph
from .moves import SHORTEST, Variant, gates_of, landings_of
from .recipe import ClipSource, Recipe, checked_threshold, relative_path, resolve_file

FORMAT, VERSION, SUFFIX = "winded-motion-graph", 1, ".wgraph"
_HEADER = "graph.json"
_LIMBS = both_sides("upper_arm", "forearm", "hand", "thigh", "shin", "foot")
_NEEDED_ROLES = ("pelvis", "spine", *_LIMBS)
_FIGURE_KEYS = ("names", "parents", "roles", "toe_length", "arm_spread")
_CLIP_KEYS = ("name", "file", "action", "state", "trim", "mirror", "cut", "digest")
_ARRAYS: archives.Layout = {
    "offsets": ("<f8", ("bones", 3)),
    "calibration": ("<f8", ("bones", 4)),
    "soles": ("<f8", (2, 2, 3)),
    "root": ("<f8", ("frames", 3)),
    "rotations": ("<f4", ("frames", "bones", 4)),
    "contacts": ("u1", ("frames", 2, 2)),
    "labels": ("<i4", ("frames",)),
    "transitions": ("<i4", ("transitions", 2)),
    "distances": ("<f8", ("transitions",)),
}


@dataclass(frozen=True, eq=False)
class StoredGraph:
    """A graph with the recipe that it was built from."""

    graph: Graph
    recipe: Recipe


def round_trip(graph: Graph, recipe: Recipe) -> StoredGraph:
    """Pack and unpack a new graph, so that a seed gives the same motion before and after saving."""
    return unpack(pack(StoredGraph(graph, recipe)), "The new graph")


def pack(stored: StoredGraph, folder: Path | None = None) -> bytes:
    """Write a graph as bytes.

    With the `folder` that it is saved in, clips that later move along with it can be found.
    """
    graph, recipe = stored.graph, stored.recipe
    take, figure = graph.take, graph.take.figure
    counts = {"frames": len(take), "bones": len(figure.names), "transitions": len(graph.distances)}
    header = {
        "format": FORMAT,
        "version": VERSION,
        "counts": counts,
        "figure": {key: getattr(figure, key) for key in _FIGURE_KEYS},
        "variants": [{"name": v.name, "start": v.start, "stop": v.stop} for v in graph.variants],
        "states": graph.states,
        "threshold": graph.threshold,
        "left_out": graph.left_out,
        "recipe": {
            "clips": [_plain_clip(clip, folder) for clip in recipe.clips],
            "threshold": recipe.threshold,
        },
    }
    members = vars(graph) | vars(take) | vars(figure)
    arrays = {key: members[key] for key in _ARRAYS}
    return archives.pack(_HEADER, header, _ARRAYS, arrays)


def unpack(content: bytes, name: str, folder: Path | None = None) -> StoredGraph:
    with archives.opened(content, name, "a motion graph", "build") as archive:
        header = archives.header(archive, _HEADER, FORMAT, VERSION, name)
        counts = header["counts"]
        limits.check_frames(name, counts["frames"])
        limits.check_bones(name, counts["bones"])
        arrays = archives.arrays(archive, _ARRAYS, counts, name)
        graph = _graph(header, {key: _widened(values) for key, values in arrays.items()})
        clips = tuple(_clip(plain, folder) for plain in header["recipe"]["clips"])
        recipe = Recipe(clips, checked_threshold(header["recipe"]["threshold"]))
    return StoredGraph(graph, recipe)


def save(stored: StoredGraph, path: files.StrPath) -> None:
    with files.replacing(path) as scratch:
        scratch.write_bytes(pack(stored, files.expanded(path).resolve().parent))


def load(path: files.StrPath) -> StoredGraph:
    file = files.readable(path)
    return unpack(file.read_bytes(), f"'{file.name}'", file.resolve().parent)


def _plain_clip(clip: ClipSource, folder: Path | None) -> dict[str, Any]:
    relative = relative_path(clip.file, folder) if folder else ""
    return {key: getattr(clip, key) for key in _CLIP_KEYS} | {"relative_file": relative}


def _clip(plain: dict[str, Any], folder: Path | None) -> ClipSource:
    beside = folder and resolve_file(folder, plain["relative_file"])
    clip = ClipSource(**{key: plain[key] for key in _CLIP_KEYS})
    return replace(clip, file=beside or clip.file).checked()


def _widened(values: Array) -> Array:
    return values.astype(float if values.dtype.kind == "f" else int)


def _graph(header: dict[str, Any], arrays: dict[str, Array]) -> Graph:
    """Check the header and the arrays against each other, and make a graph of them."""
    frames, labels, transitions = len(arrays["root"]), arrays["labels"], arrays["transitions"]
    variants = tuple(
        Variant(str(v["name"]), int(v["start"]), int(v["stop"])) for v in header["variants"]
    )
    states = tuple(map(str, header["states"]))
    edges = [0, *(edge for v in variants for edge in (v.start, v.stop)), frames]
    require(variants and edges[::2] == edges[1::2], "its clips do not add up")
    require(all(v.stop - v.start >= SHORTEST for v in variants), "a clip is too short")
    require(((labels >= 0) & (labels < len(states))).all(), "a frame has no state")
    require(len(np.unique(labels)) == len(states), "a state has no frame")
    require(np.isin(transitions[:, 0], gates_of(variants)).all(), "a transition comes from nowhere")
    require(np.isin(transitions[:, 1], landings_of(variants)).all(), "a transition leads nowhere")
    require(0 < header["threshold"] < np.inf, "its threshold is out of range")
    figure, rotations = _figure(header["figure"], arrays), _checked_rotations(arrays["rotations"])
    return Graph(
        take=Take(figure, RATE, arrays["root"], rotations),
        contacts=arrays["contacts"] > 0,
        variants=variants,
        states=states,
        labels=labels,
        transitions=transitions,
        distances=arrays["distances"],
        threshold=float(header["threshold"]),
        left_out={str(clip): str(reason) for clip, reason in header["left_out"].items()},
    )


def _figure(header: dict[str, Any], arrays: dict[str, Array]) -> Figure:
    names, parents = tuple(map(str, header["names"])), tuple(map(int, header["parents"]))
    roles = {str(role): int(bone) for role, bone in header["roles"].items()}
    require(len(names) == len(parents) == len(arrays["offsets"]), "its bones do not add up")
    is_tree = all(0 <= parent < bone for bone, parent in enumerate(parents) if bone)
    require(is_tree and parents[0] == -1, "its bones are no tree")
    require(all(0 <= bone < len(names) for bone in roles.values()), "a role has no bone")
    require(all(role in roles for role in _NEEDED_ROLES), "its figure lacks a limb")
    toe_length, arm_spread = float(header["toe_length"]), float(header["arm_spread"])
    require(0 <= toe_length < np.inf and 0 <= arm_spread < np.pi, "its figure is out of shape")
    figure = Figure(
        names=names,
        parents=parents,
        offsets=arrays["offsets"],
        calibration=_checked_rotations(arrays["calibration"]),
        roles=roles,
        soles=arrays["soles"],
        toe_length=toe_length,
        arm_spread=arm_spread,
    )
    require(figure.size > 1e-6, "its figure has no size")
    return figure


def _checked_rotations(quaternions: Array) -> Array:
    require((abs(norm(quaternions) - 1) < 1e-3).all(), "a rotation is none")
    return quaternions
