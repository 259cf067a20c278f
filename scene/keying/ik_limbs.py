"""IK limbs that their goals alone cannot pose: those with no pole, and those in a cycle."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import numpy as np
from bpy.types import Object, PoseBone

from ...core.arrays import Array
from ...core.errors import listing
from ...core.skeleton.controls import Control
from ...core.skeleton.humanoid import Humanoid
from ...core.skeleton.roles import ARMS, LEGS, Limb
from ..actions.tracks import Track
from ..sampling.ik_chains import IkChain, cyclic_chains, ik_chains
from ..temporary import setting

MECHANISM_PREFIXES = ("MCH-", "ORG-", "DEF-", "VIS_")
_SAME_JOINT = 0.1  # of the upper bone's length: a chain's joint this near a limb's is that joint


def with_seeds(
    armature: Object, humanoid: Humanoid, controls: dict[str, Control]
) -> dict[str, Control]:
    """Add the bones of IK chains with no pole, whose own pose says where their joint points."""
    found, reached = dict(controls), {control.reaches for control in controls.values()}
    for chain in (c for c in ik_chains(armature) if not c.constraint.pole_target):
        for limb in filter(None, reached):
            bones = _limb_bones(humanoid, chain, limb)
            # A hidden chain is steered by the control that the rig offers for that.
            upper = humanoid.roles[limb.upper]
            is_steered = any(c.link == upper and not c.turns for c in controls.values())
            if bones and not (is_steered and _is_hidden(humanoid, bones[1])):
                found = {bone: c for bone, c in found.items() if c.swivels != limb}
                for bone, role in zip(bones, (limb.upper, limb.lower), strict=True):
                    link = humanoid.roles[role]
                    own = found.get(bone.name, Control(bone.name, link, travels=False))
                    found[bone.name] = replace(own, link=link, turns=True, seeds=True)
    return found


@contextmanager
def cycles_in_fk(
    armature: Object, humanoid: Humanoid, track: Track, frame: Array
) -> Iterator[list[str]]:
    """Key limbs whose IK is in a dependency cycle as switched off in `track`, and yield warnings.

    No keys on the goal would play rightly, since the limb follows it one evaluation late.
    """
    drivers = armature.animation_data.drivers if armature.animation_data else None
    off, late = [], []
    with ExitStack() as stack:
        for chain in cyclic_chains(armature):
            path = chain.constraint.path_from_id("influence")
            for limb in (*ARMS, *LEGS):
                if not (bones := _limb_bones(humanoid, chain, limb)):
                    continue
                if not (_is_hidden(humanoid, bones[1]) or (drivers and drivers.find(path))):
                    stack.enter_context(setting(chain.constraint, influence=0.0))
                    track.key(path, frame, np.zeros((1, 1)))
                    off.append(f"'{chain.constraint.subtarget}'")
                elif chain.constraint.influence:
                    late.append(f"'{chain.constraint.subtarget}'")
        outcomes = (
            (off, "this action keys the IK's Influence at 0 and poses the limb in FK"),
            (late, "the limb plays a frame late"),
        )
        yield [
            f"The IK of {listing(goals, 4)} depends on its own limb, so {outcome}; to use that IK,"
            " remove the constraint or the parent that closes the cycle, and set Influence to 1."
            for goals, outcome in outcomes
            if goals
        ]


def _is_hidden(humanoid: Humanoid, bone: PoseBone) -> bool:
    return bool(bone.name.startswith(MECHANISM_PREFIXES) and bone.name not in humanoid.bones)


def _limb_bones(humanoid: Humanoid, chain: IkChain, limb: Limb) -> list[PoseBone]:
    """Find a chain's two bones that start at a limb's upper and middle joints, or else none."""
    rest = chain.constraint.id_data.data.bones
    joints = [rest[humanoid.roles[role]].head_local for role in (limb.upper, limb.lower)]
    near = _SAME_JOINT * (joints[1] - joints[0]).length
    found = [[b for b in chain.bones if (b.bone.head_local - at).length < near] for at in joints]
    return [bones[0] for bones in found] if all(found) else []
