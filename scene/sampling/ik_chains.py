"""Reading a rig's IK constraints: the bones that they turn, and the dependency cycles."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import KinematicConstraint, Object, PoseBone


class IkChain(NamedTuple):
    """An IK constraint, with the bones that it turns from its tip upwards."""

    constraint: KinematicConstraint
    bones: list[PoseBone]


def ik_chains(armature: Object) -> Iterator[IkChain]:
    """Yield the IK constraints that are not muted and have their goal on the armature."""
    for bone in armature.pose.bones:
        for constraint in bone.constraints:
            if constraint.type == "IK" and constraint.enabled and constraint.target == armature:
                line = [bone, *bone.parent_recursive][0 if constraint.use_tail else 1 :]
                yield IkChain(constraint, line[: constraint.chain_count or None])


def cyclic_chains(armature: Object) -> list[IkChain]:
    """List the chains whose goal or pole depends on the chain, as by copying its own foot.

    Blender solves such a chain towards where the goal was in the evaluation before.
    """
    return [chain for chain in ik_chains(armature) if _is_cyclic(armature, chain)]


def _is_cyclic(armature: Object, chain: IkChain) -> bool:
    pose, seen = armature.pose.bones, set()
    pending = list(_targets(armature, chain.constraint))
    while pending:
        if (name := pending.pop()) not in seen and (bone := pose.get(name)):
            seen.add(name)
            pending += [bone.parent.name] if bone.parent else []
            pending += [target for c in bone.constraints for target in _targets(armature, c)]
    return any(bone.name in seen for bone in chain.bones)


def _targets(armature: Object, constraint: object) -> Iterator[str]:
    for owner in (constraint, *getattr(constraint, "targets", ())):
        for prefix in ("", "pole_"):
            if getattr(owner, f"{prefix}target", None) == armature:
                yield getattr(owner, f"{prefix}subtarget", "")
