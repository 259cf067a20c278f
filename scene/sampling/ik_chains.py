"""Reading a rig's IK constraints: the bones that they turn, and the dependency cycles."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import KinematicConstraint, Object, PoseBone

from .constraints import constraint_reads, trace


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
    read = trace(armature, constraint_reads(armature, chain.constraint))
    return any(bone.name in read for bone in chain.bones)
