"""Fit the body to a rig's poses.

Nothing is assumed of bone axes or roll. Each bone gets one constant turn onto its segment, from
joint positions, the planes in which the limbs bend, and the hip and shoulder lines.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import kinematics, rotation
from ..arrays import TINY, Array, X, Z, angle_between, cross, dot, norm, unit
from ..body.model import Body, Physique, build_body
from ..body.motion import Motion
from ..body.segments import PARENTS, SEGMENTS, SIDES
from ..errors import WindedError
from ..signals import smoothstep
from . import stance
from .humanoid import Humanoid
from .mapping.bone_names import part_of
from .skeleton import Poses

SKULL_CENTRE = 0.04  # above the head's joint, in statures
_SLIGHT_BEND = np.radians(8)  # a limb straighter than this tells little about its hinge
_WRIST_AT_EASE = np.radians(55)


@dataclass(frozen=True)
class Fit:
    body: Body
    motion: Motion
    """In metres, but with the axes of the rig's world."""
    chest_bone: int
    """Where in `Humanoid.spine` the chest segment starts."""
    scale: float


def fit_body(humanoid: Humanoid, poses: Poses, rate: float, physique: Physique) -> Fit:
    fitter = Fitter(humanoid, poses)
    scale = physique.height / fitter.stature
    rotations = np.stack([fitter.rotations[name][1:] for name in SEGMENTS], axis=1)
    joints = np.stack([fitter.joints[name][1:] for name in SEGMENTS], axis=1) * scale
    above = kinematics.parent_rotations(PARENTS, rotations)
    offsets = rotation.unrotate(above, joints - joints[:, list(PARENTS)]).mean(axis=0)
    body = build_body(physique, offsets, fitter.head_reach * scale)
    return Fit(body, Motion(rate, joints[:, 0], rotations), fitter.chest_bone, scale)


class Fitter:
    """Works out each segment's joint and rotation. Its first frame is the rest pose."""

    def __init__(self, humanoid: Humanoid, animated: Poses) -> None:
        self.humanoid = humanoid
        self.poses = Poses.joined([humanoid.rest(), animated.only(humanoid.bones)])
        self.stature = stance.stature(humanoid, animated)
        if not self.stature > TINY:
            raise WindedError(
                "The rig's bones have no length; check that it is not scaled to zero."
            )
        # Weights over the frames: the clip, and what best shows the body standing at ease.
        at_rest = np.arange(len(self.poses)) == 0
        self.moving = ~at_rest / len(animated)
        self.neutral = at_rest * 1.0 if stance.rests_standing(humanoid) else self.moving
        self.joints: dict[str, Array] = {}
        self.rotations: dict[str, Array] = {}
        self._fit_trunk()
        self._fit_head()
        for side in SIDES:
            self._fit_arm(side)
            self._fit_leg(side)

    def _fit_trunk(self) -> None:
        humanoid, poses, spine = self.humanoid, self.poses, self.humanoid.spine
        hips, hip_line = humanoid.between(poses, "thigh"), humanoid.across(poses, "thigh")
        neck = (
            poses.head(humanoid.neck[0]) if humanoid.neck else humanoid.between(poses, "upper_arm")
        )
        waist = poses.head(spine[0])
        lopsided = [
            abs(self.moving @ (norm(p - waist) - norm(p - neck))) for p in map(poses.head, spine)
        ]
        self.chest_bone = 1 + int(np.argmin(lopsided[1:])) if spine[1:] else 0
        ribs = poses.head(spine[self.chest_bone]) if self.chest_bone else (waist + neck) / 2

        self.joints |= {"pelvis": hips, "spine": waist, "chest": ribs, "head": neck}
        pelvis = self._calibrated(humanoid.roles["pelvis"], neck - hips, hip_line, self.neutral)
        across = self._steady(pelvis, hip_line, self.moving)
        self.rotations["pelvis"] = rotation.aimed(pelvis, across, hip_line)
        for name, bone, up, sideways in (
            ("spine", spine[0], ribs - waist, hip_line),
            ("chest", spine[-1], neck - ribs, humanoid.across(poses, "upper_arm")),
        ):
            self.rotations[name] = rotation.aimed(
                self._calibrated(bone, up, sideways, self.neutral), Z, up
            )

    def _fit_head(self) -> None:
        neck = self.humanoid.neck
        skull, joint = self.rotations["chest"], self.joints["head"]
        if neck:
            level = rotation.from_axes(joint - self.joints["pelvis"], rotation.rotate(skull, X))
            skull, joint = self._aligned(neck[-1], level), self.poses.head(neck[-1])
        above_joint = SKULL_CENTRE * (1 if "head" in self.humanoid.roles else 2) * self.stature
        reach: Array = joint + rotation.rotate(skull, above_joint * Z) - self.joints["head"]
        self.head_reach = float(self.moving @ norm(reach))
        self.rotations["head"] = rotation.aimed(skull, Z, reach)

    def _fit_arm(self, side: str) -> None:
        names = clavicle, upper_arm, forearm, hand = [
            f"{part}.{side}" for part in ("clavicle", "upper_arm", "forearm", "hand")
        ]
        chest, bones = self.rotations["chest"], self.humanoid.roles
        self.joints |= {name: self.humanoid.joint(self.poses, name) for name in names[1:]}
        self.joints[clavicle] = (
            self.poses.head(bones[clavicle]) if clavicle in bones else self.joints["head"]
        )
        girdle = self.joints[upper_arm] - self.joints[clavicle]
        self.rotations[clavicle] = rotation.aimed(
            chest, self._steady(chest, girdle, self.moving), girdle
        )
        self._fit_hinge(chest, upper_arm, forearm, hand, bends=-1)
        self.rotations[hand] = self.rotations[forearm]
        if hand in bones:
            self.rotations[hand] = self._hand(bones[hand], self.rotations[forearm])

    def _fit_leg(self, side: str) -> None:
        names = thigh, shin, foot = [f"{part}.{side}" for part in ("thigh", "shin", "foot")]
        self.joints |= {name: self.humanoid.joint(self.poses, name) for name in names}
        self._fit_hinge(self.rotations["pelvis"], thigh, shin, foot, bends=1)
        self.rotations[foot] = self.rotations[shin]
        if foot in self.humanoid.roles:
            self.rotations[foot] = self._aligned(self.humanoid.roles[foot], self.rotations[shin])

    def _fit_hinge(self, base: Array, upper: str, lower: str, end: str, bends: int) -> None:
        """Knees bend about +X and elbows about -X. Any twist below goes to the ankle or wrist."""
        up = unit(self.joints[upper] - self.joints[lower])
        lower_up = unit(self.joints[lower] - self.joints[end])
        normal = bends * cross(up, lower_up)
        untwisted = rotation.rotate(rotation.aimed(base, Z, up), X)
        # A slight bend the wrong way is a joint locked past straight, not one that is turned round.
        is_locked = (dot(normal, untwisted) < 0) & (
            angle_between(up, lower_up) < stance.PAST_STRAIGHT
        )
        normal[is_locked] *= -1
        hinge = normal * norm(normal)[:, None] + _SLIGHT_BEND**2 * untwisted
        frame = self._calibrated(self.humanoid.roles[upper], up, hinge, self.moving)
        self.rotations[upper] = turned_to_bend(rotation.aimed(frame, Z, up), normal)
        self.rotations[lower] = rotation.aimed(self.rotations[upper], Z, lower_up)

    def _hand(self, bone: str, forearm: Array) -> Array:
        """Along the fingers or the bone, if either carries on from the forearm; thumb forward."""
        skeleton, turned = self.humanoid.skeleton, self.poses.rotation(bone)
        along, across = (
            self._steady(turned, rotation.rotate(forearm, a), self.moving) for a in (-Z, X)
        )
        tips = {
            b: skeleton.in_bone_frame(bone, skeleton.tail(b)) for b in skeleton.subtree(bone)[1:]
        }
        thumb = sum((tip for b, tip in tips.items() if part_of(b) == "thumb"), np.zeros(3))
        fingers = sum(tips.values(), -thumb)
        for clue in (fingers, skeleton.in_bone_frame(bone, skeleton.tail(bone))):
            if norm(clue) > TINY and angle_between(clue, along) < _WRIST_AT_EASE:
                along = unit(clue)
                break
        if norm(from_thumb := cross(along, unit(thumb))) > 0.15:
            across = -from_thumb
        return rotation.multiply(turned, rotation.from_axes(-along, across))

    def _steady(self, frames: Array, vectors: Array, weights: Array) -> Array:
        """The average of world `vectors`, as turning `frames` see them."""
        return weights @ rotation.unrotate(frames, vectors)

    def _calibrated(self, bone: str, z: Array, x: Array, weights: Array) -> Array:
        """The bone's rotations, with axes that on average lie along `z` and `x`."""
        turned = self.poses.rotation(bone)
        axes = self._steady(turned, z, weights), self._steady(turned, x, weights)
        return rotation.multiply(turned, rotation.from_axes(*axes))

    def _aligned(self, bone: str, frames: Array) -> Array:
        """The bone's rotations, such that they match `frames` when the body stands at ease."""
        turned = self.poses.rotation(bone)
        return rotation.multiply(
            turned, rotation.mean(rotation.relative(turned, frames), self.neutral)
        )


def turned_to_bend(frames: Array, normal: Array) -> Array:
    """`frames`, twisted about Z until X is the normal of the limb's bend, wherever that is clear.

    An upper bone need not twist with its joint: Rigify's leaves that to the bones below it.
    """
    x, y, _ = rotation.unrotate(frames, normal).T
    return rotation.multiply(frames, rotation.from_rotvec(twist_to_bend(x, y)[:, None] * Z))


def twist_to_bend(x: Array, y: Array) -> Array:
    """The twist that brings X onto a bend's normal `(x, y, 0)`, fading where that is unclear."""
    twist = np.arctan2(y, x)
    is_bent = smoothstep(np.hypot(x, y) / 0.3 - 0.5)
    return twist * is_bent * smoothstep(4 - np.abs(twist) / 0.7)
