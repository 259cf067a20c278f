"""The part of a rig that decides some bones' poses, through constraints and drivers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import bpy
from bpy.types import Constraint, FCurve, Object, PoseBone

from .ik_chains import cyclic_chains

_NAMED_BONE = re.compile(r'bones\["((?:\\.|[^"\\])*)"\]')
_BONE_STEP = rf"(pose\.|data\.)?{_NAMED_BONE.pattern}\.?"
_DIRECT_PATH = re.compile(rf'({_BONE_STEP})?(\w+|\["[^"]*"\])?(\[\d+\]|\.[wxyz])?')
_TARGETS = {
    "target": "subtarget",
    "pole_target": "pole_subtarget",
    "space_object": "space_subtarget",
}
_READING_OTHER_DATA = (
    "ACTION",
    "FOLLOW_TRACK",
    "CAMERA_SOLVER",
    "OBJECT_SOLVER",
    "TRANSFORM_CACHE",
)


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
        drivers, solvers = defaultdict(list), _solvers(armature)
        for curve in drivers_of(armature):
            drivers[owner_of(curve.data_path)].append(curve)
        reached: set[str] = set()
        curved = {owner_of(path) for path in paths if is_bbone_path(path)}
        pending: list[str | None] = ["", *bones, *map(owner_of, paths)]
        while pending:
            if (name := pending.pop()) is None:
                return None
            if name in reached:
                continue
            reached.add(name)
            pending += [read for curve in drivers[name] for read in _driver_reads(armature, curve)]
            if bone := pose.get(name):
                pending += [bone.parent.name if bone.parent else "", *solvers[name]]
                for constraint in bone.constraints:
                    reads = list(_constraint_reads(armature, constraint))
                    pending += reads
                    if constraint.type == "ARMATURE" or getattr(constraint, "use_bbone_shape", 0):
                        targets = filter(None, (pose.get(read or "") for read in reads))
                        shaped = [each for each in targets if each.bone.bbone_segments > 1]
                        curved.update(each.name for each in shaped)
                        pending += [handle for each in shaped for handle in handles_of(each)]
        return cls(armature, frozenset(reached.intersection(pose.keys())), frozenset(curved))

    def reads(self, path: str) -> bool:
        """Tell whether the property at a data path, of the object or its data, can matter."""
        owner = owner_of(path)
        return not owner or owner in self.bones


@lru_cache(maxsize=16_384)
def owner_of(path: str) -> str:
    """Return the bone or the pose bone that a data path leads through, or ""."""
    match = _NAMED_BONE.search(path)
    return bpy.utils.unescape_identifier(match[1]) if match else ""


def is_bbone_path(path: str) -> bool:
    return ".bbone_" in path


def drivers_of(armature: Object) -> list[FCurve]:
    """List the drivers of an armature object and of its data."""
    owners = (owner.animation_data for owner in (armature, armature.data))
    return [curve for data in owners if data for curve in data.drivers]


def _solvers(armature: Object) -> defaultdict[str, list[str]]:
    """Map each bone to the owners of the IK constraints that may turn it."""
    found = defaultdict(list)
    for bone in armature.pose.bones:
        for constraint in (c for c in bone.constraints if c.type in ("IK", "SPLINE_IK")):
            for above in bone.parent_recursive[: constraint.chain_count or None]:
                found[above.name].append(bone.name)
    return found


def _constraint_reads(armature: Object, constraint: Constraint) -> Iterator[str | None]:
    """Yield the bones that a constraint reads, and None for anything outside the armature."""
    for owner in (constraint, *getattr(constraint, "targets", ())):
        for target, bone in _TARGETS.items():
            if item := getattr(owner, target, None):
                yield getattr(owner, bone, "") if item == armature else None
    if constraint.type in _READING_OTHER_DATA:
        yield None


def _driver_reads(armature: Object, curve: FCurve) -> Iterator[str | None]:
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
