"""Find bones again after they have been renamed, without marking the user's rig."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.arrays import Array, norm
from ..rigs import read_matrices

Marks = Mapping[str, list[Any]]
"""Each bone's row in the list of bones and then its `rest_geometry`, by the name it once had."""

_SAME = 1e-4  # of the rig's size: above the rounding of Blender's single precision


def mark(armature: Object, names: Iterable[str]) -> Marks:
    """Record where these bones are, for `find`."""
    now, bones = rest_geometry(armature), armature.data.bones
    return {name: [row, *now[row].tolist()] for name in names if (row := bones.find(name)) >= 0}


def find(armature: Object, marks: Marks) -> tuple[dict[str, str], set[str]]:
    """Return the present name of each marked bone that is left, and the old names of moved ones.

    A bone's position counts for more than its name, since names can be swapped.
    """
    now, names = rest_geometry(armature), armature.data.bones.keys()
    rows, slack = {name: row for row, name in enumerate(names)}, _SAME * np.abs(now).max(initial=0)
    found, moved = {}, set()
    for name, (row, *place) in marks.items():
        there = np.flatnonzero(norm(now - place) <= slack).tolist()
        if there:
            found[name] = names[next((r for r in (rows.get(name), row) if r in there), there[0])]
        elif name in rows:
            found[name] = name
            moved.add(name)
    return found, moved


def uniform_scale(armature: Object, marks: Marks, names: Mapping[str, str]) -> float | None:
    """Return the scale factor, if these bones were only moved, turned and scaled as a whole."""
    rows = [armature.data.bones.find(name) for name in names.values()]
    spans = []
    for own in (np.array([marks[name][1:] for name in names]), rest_geometry(armature)[rows]):
        heads = own[:, :3]
        points = np.vstack([heads, heads + own[:, 3:6], heads + own[:, 6:]])
        spans.append(norm(points[:, None] - points))
    factor = float(spans[1].sum() / spans[0].sum())
    return factor if np.abs(spans[1] - factor * spans[0]).max() < _SAME * spans[1].max() else None


def rest_geometry(armature: Object) -> Array:
    """Return `(bones, 9)`: each rest head, and vectors of the bone's length along and across it."""
    bones = armature.data.bones
    matrices, lengths = read_matrices(bones, "matrix_local")[:, :3], np.empty(len(bones), "f4")
    bones.foreach_get("length", lengths)
    spans = (matrices[..., axis] * lengths[:, None] for axis in (1, 0))
    return np.hstack([matrices[..., 3], *spans]).astype(float)
