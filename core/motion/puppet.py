"""The demo character's skeleton, posed by giving each bone its rotation in the world."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import kinematics, rotation
from ..arrays import Array, norm, unit
from ..contact.limb_ik import swivel_to_pole, two_bone_ik
from ..skeleton.clip import Clip

RATE = 30.0  # Hz, the motion graph's own

_STRAIGHTEST = 0.995  # of a limb's length: at full stretch the joint would snap

# Parent, and place in metres in a T-pose. Limbs are given for the left side.
_TRUNK = {
    "pelvis": ("", (0, 0, 0.95)),
    "spine": ("pelvis", (0, 0, 1.06)),
    "chest": ("spine", (0, 0, 1.25)),
    "neck": ("chest", (0, 0, 1.47)),
    "head": ("neck", (0, 0, 1.56)),
}
LIMBS = {
    "clavicle": ("chest", (0.03, 0, 1.43)),
    "upper_arm": ("clavicle", (0.19, 0, 1.43)),
    "forearm": ("upper_arm", (0.48, 0, 1.43)),
    "hand": ("forearm", (0.74, 0, 1.43)),
    "thigh": ("pelvis", (0.095, 0, 0.92)),
    "shin": ("thigh", (0.095, 0, 0.50)),
    "foot": ("shin", (0.095, 0, 0.08)),
    "toe": ("foot", (0.095, -0.13, 0.025)),
}
_TIPS = {"head": (0, 0, 0.19), "hand": (0.12, 0, 0), "toe": (0, -0.06, 0)}
MIRROR = {"L": np.ones(3), "R": np.array([-1.0, 1.0, 1.0])}

_JOINTS = {name: (parent, np.array(place, float)) for name, (parent, place) in _TRUNK.items()} | {
    f"{part}.{side}": (parent if parent in _TRUNK else f"{parent}.{side}", mirror * place)
    for side, mirror in MIRROR.items()
    for part, (parent, place) in LIMBS.items()
}
REST = {name: place for name, (_, place) in _JOINTS.items()}
OFFSETS = {name: place - REST.get(parent, 0) for name, (parent, place) in _JOINTS.items()}
_NAMES = tuple(_JOINTS)
_PARENTS = tuple(_NAMES.index(parent) if parent else -1 for parent, _ in _JOINTS.values())


@dataclass(eq=False)
class Puppet:
    """A motion of the demo skeleton, which is posed bone by bone from the pelvis outward."""

    root: Array
    """The pelvis's path: `(frames, 3)`."""
    world: dict[str, Array]
    """The world rotation `(frames, 4)` from the T-pose, for each bone that is posed so far."""

    def place(self, bone: str) -> Array:
        """Find the position of a bone's head, once the bones above it are posed."""
        parent = _JOINTS[bone][0]
        if not parent:
            return self.root
        return self.place(parent) + rotation.rotate(self.world[parent], OFFSETS[bone])

    def reach(self, end: str, goal: Array, pole: Array, hinge: Array) -> None:
        """Pose the two bones above `end` by IK, so that its head is at `goal`.

        The joint between them points along `pole`, and `hinge` is its axis in the T-pose.
        """
        lower = _JOINTS[end][0]
        upper = _JOINTS[lower][0]
        root, straight = self.place(upper), OFFSETS[lower] + OFFSETS[end]
        line, length = unit(goal - root), norm(goal - root).clip(max=_STRAIGHTEST * norm(straight))
        turns = two_bone_ik(np.zeros(3), OFFSETS[lower], straight, line * length[:, None], hinge)
        angle = swivel_to_pole(rotation.rotate(turns[0], hinge), line, pole)
        swivel = rotation.from_rotvec(line * angle[:, None])
        self.world[upper], self.world[lower] = (rotation.multiply(swivel, turn) for turn in turns)

    def clip(self) -> Clip:
        tips = {
            name: MIRROR.get(name[-1], 1) * np.array(_TIPS[part])
            for name in _NAMES
            if (part := name.partition(".")[0]) in _TIPS
        }
        world = np.stack([self.world[name] for name in _NAMES], axis=1)
        offsets, local = np.array([*OFFSETS.values()]), kinematics.local_rotations(_PARENTS, world)
        return Clip(_NAMES, _PARENTS, offsets, tips, RATE, local, {"pelvis": self.root})
