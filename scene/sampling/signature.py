"""How a rig is built, as plain data that differs after any edit that could change its motion."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.skeleton.channels import REST_VALUES
from ..actions.curves import CurveData
from .upstream import Upstream, drivers_of, handles_of

_OF_POSE = ("matrix", "matrix_basis", *REST_VALUES)
_OF_INTERFACE = ("select", "hide", "show_", "active", "custom_shape", "is_override", "is_valid")
_OF_REST = ("matrix_local", "length", "use_connect")  # read-only outside Edit Mode
_DTYPES = {"FLOAT": "f4", "BOOLEAN": "?", "INT": "i4", "ENUM": "i4"}


def signature(upstream: Upstream) -> list[object]:
    """List all but the pose that decides how the `upstream` bones move."""
    armature, pose = upstream.armature, upstream.armature.pose.bones
    # A pose bone's length is as it is posed, and drivers shape B-Bones anew on every frame.
    posed = ("length",) if upstream.curved else ("length", "bbone_")
    found: list[object] = [pose.keys(), _columns(pose, posed), _columns(armature.data.bones)]
    found += [_custom(armature), _custom(armature.data)]
    for bone in (pose[name] for name in sorted(upstream.bones)):
        found += [bone.name, bone.parent and bone.parent.name, _custom(bone), _custom(bone.bone)]
        found += handles_of(bone) if bone.name in upstream.curved else []
        found += map(_settings, bone.constraints)
    for curve in (curve for curve in drivers_of(armature) if upstream.reads(curve.data_path)):
        shape = CurveData.of(curve)
        found += [curve.data_path, curve.array_index, curve.mute, _settings(curve.driver)]
        found += [shape.extrapolation, shape.modifiers]
        found += [values.tobytes() for values in shape.points.values()]
    return found


def _columns(items: Any, skipped: tuple[str, ...] = ()) -> list[bytes]:
    """Read the settings of all bones, or of all pose bones, in bulk."""
    columns = []
    for field in items[0].bl_rna.properties:
        name = field.identifier
        if (
            field.type not in _DTYPES
            or field.is_runtime
            or name in _OF_POSE
            or name.startswith(skipped)
        ):
            continue
        if name in _OF_REST or not (field.is_readonly or name.startswith(_OF_INTERFACE)):
            size = getattr(field, "array_length", 0) or 1
            values = np.empty(len(items) * size, _DTYPES[field.type])
            items.foreach_get(name, values)
            columns.append(values.tobytes())
    return columns


def _settings(item: Any) -> list[object]:
    """Read the settings of a constraint or a driver, with those of its variables and targets."""
    found: list[object] = [item.bl_rna.identifier]
    for field in item.bl_rna.properties:
        name, kind = field.identifier, field.type
        if kind == "COLLECTION":
            found += map(_settings, getattr(item, name))
        elif not (field.is_readonly or name.startswith(_OF_INTERFACE)):
            value = getattr(item, name)
            if kind == "POINTER":
                value = getattr(value, "session_uid", None)
            found.append(np.array(value).tobytes() if getattr(field, "is_array", 0) else value)
    return found


def _custom(owner: Any) -> list[object]:
    """Read the custom properties that a driver could: numbers, and arrays of them."""
    values = ((key, v.to_list() if hasattr(v, "to_list") else v) for key, v in owner.items())
    return [(key, value) for key, value in values if isinstance(value, int | float | list)]
