"""The part of a rig that decides some bones' poses, through constraints and drivers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bpy.types import FCurve, Object, PoseBone

from ..actions.tracks import bone_in
from .constraints import Read, constraint_reads, solvers_of, trace
from .ik_chains import cyclic_chains

_BONE_STEP = r'(pose\.|data\.)?bones\["(\\.|[^"\\])*"\]\.?'
_DIRECT_PATH = re.compile(rf'({_BONE_STEP})?(\w+|\["[^"]*"\])?(\[\d+\]|\.[wxyz])?')


@dataclass(frozen=True)
class Upstream:
    """Some bones of an armature, with all that they read by parents, constraints and drivers."""

    armature: Object
    bones: frozenset[str]
    curved: frozenset[str]
    """Those whose B-Bone shape is read."""

    @classmethod
    def of(
        cls, armature: Object, bones: Iterable[str], paths: Sequence[str] = ()
    ) -> Upstream | None:
        """Trace `bones` and the data `paths`.

        It returns None if the trail cannot be followed, as through other objects or Python.
        """
        pose = armature.pose.bones
        has_memory = armature.pose.ik_solver != "LEGACY" or cyclic_chains(armature)
        if has_memory or armature.constraints or armature.rigid_body:
            return None
        drivers, solvers = defaultdict(list), solvers_of(armature)
        for curve in drivers_of(armature):
            drivers[owner_of(curve.data_path)].append(curve)
        curved = {owner_of(path) for path in paths if is_bbone_path(path)}

        def more(name: str) -> Iterator[Read]:
            yield from solvers[name]
            for curve in drivers[name]:
                yield from _driver_reads(armature, curve)
            for shaped in _shapes_read(armature, name):
                curved.add(shaped.name)
                yield from handles_of(shaped)

        reached = trace(armature, ["", *bones, *map(owner_of, paths)], more)
        if None in reached:
            return None
        return cls(
            armature, frozenset(b.name for b in pose if b.name in reached), frozenset(curved)
        )

    def reads(self, path: str) -> bool:
        """Tell whether the property at a data path, of the object or its data, can matter."""
        owner = owner_of(path)
        return not owner or owner in self.bones


def owner_of(path: str) -> str:
    """Return `bone_in` a data path, which may also lead through the armature data's own bones."""
    own = path.removeprefix("data.")
    return bone_in(f"pose.{own}" if own.startswith("bones") else own)


def is_bbone_path(path: str) -> bool:
    return ".bbone_" in path


def drivers_of(armature: Object) -> list[FCurve]:
    """List the drivers of an armature object and of its data."""
    owners = (owner.animation_data for owner in (armature, armature.data))
    return [curve for data in owners if data for curve in data.drivers]


def _shapes_read(armature: Object, name: str) -> Iterator[PoseBone]:
    """Yield the B-Bones whose shape a bone's constraints read."""
    pose = armature.pose.bones
    for constraint in bone.constraints if (bone := pose.get(name)) else ():
        if constraint.type == "ARMATURE" or getattr(constraint, "use_bbone_shape", False):
            targets = (pose.get(read or "") for read in constraint_reads(armature, constraint))
            yield from (each for each in targets if each and each.bone.bbone_segments > 1)


def _driver_reads(armature: Object, curve: FCurve) -> Iterator[Read]:
    """Yield the bones that a driver reads, and None for anything that cannot be traced."""
    driver = curve.driver
    if driver.type == "SCRIPTED" and not driver.is_simple_expression:
        yield None
    for target in (target for variable in driver.variables for target in variable.targets):
        # Any further step of a path, such as to a bone's parent, could lead to any bone.
        is_direct = _DIRECT_PATH.fullmatch(target.data_path) and not is_bbone_path(target.data_path)
        if is_direct and target.id in (armature, armature.data):
            yield from (target.bone_target, owner_of(target.data_path))
        else:
            yield None


def handles_of(bone: PoseBone) -> list[str]:
    """Name the bones that may shape a B-Bone."""
    own = bone.bone.bbone_custom_handle_start, bone.bone.bbone_custom_handle_end
    return [each.name for each in (*own, *bone.bone.children) if each]
