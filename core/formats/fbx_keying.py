"""Keying the bones of an exported FBX as its source file did, so that they agree between frames.

Blender's exporter folds a joint's orientation into its Euler angles, and joins the keys by straight
lines. That gives the same pose on each frame. But the angles may then pass near gimbal lock, where
a reader that interpolates them swings a limb centimetres off its way.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .. import euler, rotation
from ..arrays import Array
from .fbx_records import DAMAGE, FbxTree, Record

JointAxes = dict[str, list[float]]
"""Those of a node's properties that say what its Euler angles mean, by FBX's names."""

_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX")  # by `RotationOrder`; the first applies first
_AXES = ("PreRotation", "PostRotation", "RotationOrder")
_ROTATION = b"Lcl Rotation"
_CUBIC = 0x8  # among a key's flags
_SMOOTH = _CUBIC | 0x100 | 0x1000  # automatic tangents, which are flat beside an equal key


def read_keying(file: Path) -> tuple[dict[str, JointAxes], bool]:
    """Read the axes of the nodes that have their own, and whether most keys are cubic."""
    try:
        (objects,) = FbxTree(file).top.all(b"Objects")
        axes = {_name(node): own for node in objects.all(b"Model") if (own := _axes_of(node))}
        cubic = keys = 0
        for curve in objects.all(b"AnimationCurve"):
            flags, uses = (curve.array(n, "<i4") for n in (b"KeyAttrFlags", b"KeyAttrRefCount"))
            cubic, keys = cubic + int(uses[flags & _CUBIC != 0].sum()), keys + int(uses.sum())
    except DAMAGE:  # a text file
        return {}, False
    return axes, 2 * cubic > keys


def restore_keying(file: Path, axes: Mapping[str, JointAxes], *, is_cubic: bool) -> None:
    """Rewrite the bones of a file that Blender has exported, with what `read_keying` gave."""
    if not (axes or is_cubic):
        return
    tree = FbxTree(file)
    (objects,), (connections,) = tree.top.all(b"Objects"), tree.top.all(b"Connections")
    by_id = {record.values[0]: record for record in objects.children or ()}
    inputs: dict[Record, list[tuple[bytes, Record]]] = {}
    for link in connections.all(b"C"):
        kind, source, target, *name = link.values
        if kind == b"OP" and source in by_id and target in by_id:
            inputs.setdefault(by_id[target], []).append((name[0], by_id[source]))
    for bone in (node for node in objects.all(b"Model") if node.values[2] == b"LimbNode"):
        channels = [(name, dict(inputs.get(each, ()))) for name, each in inputs.get(bone, ())]
        if own := axes.get(_name(bone)):
            _give_axes(bone, own, [curves for name, curves in channels if name == _ROTATION])
        for curve in (curve for _, curves in channels for curve in curves.values() if is_cubic):
            curve.set_array(b"KeyAttrFlags", np.array([_SMOOTH], "<i4"))
    tree.write(file)


def _name(node: Record) -> str:
    return str(node.values[1].partition(b"\0\1")[0].decode(errors="replace"))


def _axes_of(node: Record) -> JointAxes:
    found = {name: each.values[4:] for name, each in node.properties().items()}
    axes = {name: [float(value) for value in found.get(name.encode(), ())] for name in _AXES}
    is_sound = all(np.isfinite(values).all() for values in axes.values())
    is_sound &= all(len(axes[name]) in (0, 3) for name in _AXES[:2])
    is_sound &= axes["RotationOrder"] in ([], *([order] for order in range(len(_ORDERS))))
    is_used = any(found.get(b"RotationActive", ()))  # without which readers ignore the others
    return {name: own for name, own in axes.items() if any(own) and is_used and is_sound}


def _give_axes(bone: Record, axes: JointAxes, takes: list[dict[bytes, Record]]) -> None:
    """Give a bone its axes, and convert its rest angles and each take's three curves to them."""
    rest = bone.properties().get(_ROTATION)
    (angles,) = _in_axes(np.array([rest.values[4:] if rest else [0.0] * 3]), axes)
    _set_property(bone, _ROTATION, (_ROTATION, b"", b"A+" if takes else b"A"), angles.tolist())
    _set_property(bone, b"RotationActive", (b"bool", b"", b""), [1])
    for name, values in axes.items():
        if name == "RotationOrder":
            _set_property(bone, name.encode(), (b"enum", b"", b""), [int(values[0])])
        else:
            _set_property(bone, name.encode(), (b"Vector3D", b"Vector", b""), values)
    for take in takes:
        curves = [take[name] for name in (b"d|X", b"d|Y", b"d|Z")]
        keyed = np.column_stack([curve.array(b"KeyValueFloat", "<f4") for curve in curves])
        for curve, converted in zip(curves, _in_axes(keyed, axes).T, strict=True):
            curve.set_array(b"KeyValueFloat", converted.astype("<f4"))


def _in_axes(degrees: Array, axes: JointAxes) -> Array:
    """Convert plain XYZ angles `(keys, 3)` to those that give the same rotations within `axes`."""
    before, after = (_rotations(np.array(axes.get(name, [0.0] * 3))) for name in _AXES[:2])
    own = rotation.multiply(rotation.inverse(before), _rotations(degrees), after)
    order = _ORDERS[int(axes.get("RotationOrder", [0])[0])][::-1]
    return np.degrees(euler.of_rotations(own, order))[:, [order.index(axis) for axis in "XYZ"]]


def _rotations(degrees: Array) -> Array:
    return euler.to_rotations(np.radians(degrees[..., ::-1], dtype=float), "ZYX")


def _set_property(node: Record, name: bytes, kind: tuple[bytes, ...], values: list[Any]) -> None:
    """Add or replace a property. `kind` is its type, its label and its flags."""
    data = [struct.pack("<cI", b"S", len(text)) + text for text in (name, *kind)]
    form = ("<ci", b"I") if isinstance(values[0], int) else ("<cd", b"D")
    data += [struct.pack(*form, value) for value in values]
    (group,) = node.all(b"Properties70")
    others = [each for each in group.children or () if each.values[0] != name]
    group.children = [Record(b"P", len(data), b"".join(data), None), *others]
