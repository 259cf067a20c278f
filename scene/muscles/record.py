"""Store a rig's muscle set as JSON in the .blend, and read it back for the bones as they are."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...core.arrays import Array
from ...core.body.model import Physique
from ...core.errors import WindedError
from ...core.muscles import edits, storage
from ...core.muscles.binding import bind
from ...core.muscles.elongation import Elongation
from ...core.muscles.model import Binding, MuscleSet, Vector, vector
from ...core.muscles.moments import MomentArmSolver
from ...core.muscles.skin import fit_girth, sample_surface
from ...core.muscles.tracing import Tracer
from ...core.skeleton.humanoid import Humanoid
from .. import memo
from ..drawing.meshes import rendered_skin, transform_points
from ..rigs import read_humanoid
from ..storage.notes import newer
from . import bones

VERSION = 1


@dataclass(frozen=True, eq=False)
class RigMuscles:
    """A rig's muscle set, what it was fitted with, and the solvers that are built from it."""

    muscles: MuscleSet
    roles: dict[str, str]
    """The bone map that it was fitted with."""
    height: float
    """The body's height in metres, to which lengths are scaled."""
    moving: tuple[str, ...] = ()
    """The cylinders that do not sit still on a bone, and must be read at every frame."""
    has_moved: bool = False
    """Whether the rest pose has changed since it was written, so that it had to be fitted again."""
    _elongations: dict[str, Elongation] = field(default_factory=dict, init=False)

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self.muscles)

    @cached_property
    def solver(self) -> MomentArmSolver:
        return MomentArmSolver(self.tracer)

    def elongation(self, reference: str) -> Elongation:
        if reference not in self._elongations:
            self._elongations[reference] = Elongation.of(self.tracer, reference)
        return self._elongations[reference]

    def humanoid(self, armature: Object) -> Humanoid:
        """Read the rig as a humanoid, in the armature's own space."""
        return read_humanoid(armature, self.roles, np.eye(4))


def skin_of(armature: Object) -> Array | None:
    """Sample points on the meshes that the rig deforms, at rest and in its own space."""
    if (skin := rendered_skin(armature)) is None:
        return None
    return transform_points(sample_surface(skin), armature.matrix_world.inverted_safe())


def write(armature: Object, record: RigMuscles) -> None:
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


def read(armature: Object) -> RigMuscles:
    """Read the stored set, following any bones that have been renamed or moved since."""
    check_not_newer(armature)
    own = armature.winded_muscles
    key = own.record, armature.data.bones.keys(), bones.rest_geometry(armature).tobytes()
    return memo.remembered(armature, "record", key, lambda: _parse(armature))


def _parse(armature: Object) -> RigMuscles:
    try:
        content = json.loads(armature.winded_muscles.record)
        muscles, roles = storage.from_json(content["set"]), dict(content["roles"])
        height, marks = float(content["height"]), content["marks"]
        names, moved = bones.find(armature, marks)
    except (KeyError, ValueError, TypeError, AttributeError):
        raise WindedError(
            f"The muscles of '{armature.name}' are damaged; remove them, and add them again."
        ) from None
    renamed = {role: names.get(bone, bone) for role, bone in roles.items()}
    record = RigMuscles(edits.with_bones_renamed(muscles, names), renamed, height)
    if not moved & set(roles.values()):
        return record
    main_bones = {bone: names.get(bone, "") for bone in roles.values()}
    if factor := bones.uniform_scale(armature, marks, main_bones):
        binding = _scale_binding(record.muscles.binding, factor)
    else:
        humanoid, skin = record.humanoid(armature), skin_of(armature)
        binding = bind(humanoid, None, Physique(height=record.height))
        binding = binding if skin is None else fit_girth(binding, humanoid.skeleton, skin)
    return replace(record, muscles=edits.rebind(record.muscles, binding), has_moved=True)


def _scale_binding(old: Binding, factor: float) -> Binding:
    """Scale a binding uniformly."""

    def scaled(values: Vector) -> Vector:
        return vector(np.multiply(values, factor))

    heads = {name: replace(bone, head=scaled(bone.head)) for name, bone in old.bones.items()}
    joints = {name: scaled(joint) for name, joint in old.joints.items()}
    parts = {
        name: replace(p, origin=scaled(p.origin), scale=scaled(p.scale), inner=p.inner * factor)
        for name, p in old.parts.items()
    }
    return Binding(old.metres / factor, heads, joints, parts)
