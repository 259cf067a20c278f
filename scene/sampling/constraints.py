"""Following a rig's parents and constraints to the bones that they read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from bpy.types import Constraint, Object, PoseBone

Read = str | None
"""The name of a bone that is read, "" for the armature itself, or None for anything outside it."""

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


def constraint_reads(armature: Object, constraint: Constraint) -> Iterator[Read]:
    """Yield what one constraint reads."""
    for owner in (constraint, *getattr(constraint, "targets", ())):
        for target, bone in _TARGETS.items():
            if item := getattr(owner, target, None):
                yield getattr(owner, bone, "") if item == armature else None
    if constraint.type in _READING_OTHER_DATA:
        yield None


def bone_reads(armature: Object, bone: PoseBone) -> Iterator[Read]:
    """Yield a bone's parent, and what its constraints read."""
    yield bone.parent.name if bone.parent else ""
    for constraint in bone.constraints:
        yield from constraint_reads(armature, constraint)


def solvers_of(armature: Object) -> defaultdict[str, list[str]]:
    """Map each bone to the owners of the IK constraints that may turn it."""
    found = defaultdict(list)
    for bone in armature.pose.bones:
        for constraint in (c for c in bone.constraints if c.type in ("IK", "SPLINE_IK")):
            for above in bone.parent_recursive[: constraint.chain_count or None]:
                found[above.name].append(bone.name)
    return found


def trace(
    armature: Object, first: Iterable[Read], more: Callable[[str], Iterable[Read]] = lambda _: ()
) -> set[Read]:
    """Collect `first` and all that it reads in turn: by `bone_reads`, and by `more` of a name."""
    pose, pending = armature.pose.bones, list(first)
    reached: set[Read] = set()
    while pending:
        if (name := pending.pop()) not in reached:
            reached.add(name)
            if name is not None:
                pending += more(name)
                pending += bone_reads(armature, bone) if (bone := pose.get(name)) else ()
    return reached


def dependencies(armature: Object, bones: Iterable[str]) -> set[str]:
    """Find `bones` and all the bones that move them, through parents and constraints."""
    return set(filter(None, trace(armature, bones, solvers_of(armature).__getitem__)))
