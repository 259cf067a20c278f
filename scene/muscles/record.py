"""A rig's muscle set, as text in the .blend."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.body.model import Physique
from ...core.errors import WindedError
from ...core.muscles import edits, storage
from ...core.muscles.binding import bind
from ...core.muscles.model import Binding, MuscleSet, Vector, vector
from ...core.muscles.skin import fleshed, spread_over
from ...core.skeleton.humanoid import Humanoid
from .. import memo
from ..drawing.meshes import rendered_skin, transform_points
from ..rigs import read_humanoid
from ..storage.notes import newer
from . import bones

VERSION = 1


@dataclass(frozen=True, eq=False)
class MuscleRecord:
    muscles: MuscleSet
    roles: dict[str, str]
    """The bone map that it was fitted with."""
    height: float
    """In metres: what its lengths are scaled to."""
    has_moved: bool = field(default=False, kw_only=True)
    """Whether the rest pose has changed since it was written, so that it had to be fitted again."""

    def humanoid(self, armature: Object) -> Humanoid:
        """In the armature's own space."""
        return read_humanoid(armature, self.roles, np.eye(4))


def skin_of(armature: Object) -> Array | None:
    """Points on the meshes that the rig deforms, at rest and in its own space."""
    if (skin := rendered_skin(armature)) is None:
        return None
    return transform_points(spread_over(skin), armature.matrix_world.inverted_safe())


def write(armature: Object, record: MuscleRecord) -> None:
    content = {
        "set": storage.to_json(record.muscles),
        "roles": record.roles,
        "height": record.height,
        "marks": bones.mark(armature, record.muscles.binding.bones),
    }
    armature.winded_muscles.record = json.dumps(content, separators=(",", ":"))
    armature.winded_muscles.version = VERSION


def check_not_newer(armature: Object) -> None:
    if armature.winded_muscles.version > VERSION:
        raise newer(f"The muscle set of '{armature.name}'", "remove the muscles")


def read(armature: Object) -> MuscleRecord:
    """For the bones as they are now, which may have been renamed or moved since."""
    check_not_newer(armature)
    own = armature.winded_muscles
    key = own.record, armature.data.bones.keys(), bones.places(armature).tobytes()
    return memo.remembered(armature, "record", key, lambda: _parsed(armature))


def _parsed(armature: Object) -> MuscleRecord:
    try:
        content = json.loads(armature.winded_muscles.record)
        muscles, roles = storage.from_json(content["set"]), dict(content["roles"])
        record = MuscleRecord(muscles, roles, float(content["height"]))
        marks = content["marks"]
        names, moved = bones.find(armature, marks)
    except (KeyError, ValueError, TypeError, AttributeError):
        raise WindedError(
            f"The muscles of '{armature.name}' are damaged; remove them, and add them again."
        ) from None
    record = replace(
        record,
        muscles=edits.with_bones_renamed(muscles, names),
        roles={role: names.get(bone, bone) for role, bone in roles.items()},
    )
    if not moved & set(roles.values()):
        return record
    if growth := bones.growth(
        armature, marks, {bone: names.get(bone, "") for bone in roles.values()}
    ):
        binding = _grown(record.muscles.binding, growth)
    else:
        humanoid, skin = record.humanoid(armature), skin_of(armature)
        binding = bind(humanoid, None, Physique(height=record.height))
        binding = binding if skin is None else fleshed(binding, humanoid.skeleton, skin)
    return replace(record, muscles=edits.rebound(record.muscles, binding), has_moved=True)


def _grown(old: Binding, growth: float) -> Binding:
    def grown(values: Vector) -> Vector:
        return vector(np.multiply(values, growth))

    return Binding(
        old.metres / growth,
        {name: replace(bone, head=grown(bone.head)) for name, bone in old.bones.items()},
        {name: grown(joint) for name, joint in old.joints.items()},
        {
            name: replace(p, origin=grown(p.origin), scale=grown(p.scale), inner=p.inner * growth)
            for name, p in old.parts.items()
        },
    )
