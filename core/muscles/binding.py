"""Bind the atlas to a rig: put the bones in the stance, and scale each part to them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation
from ..arrays import Array, X, Z, norm
from ..body.model import Physique
from ..body.segments import SEGMENTS, SIDES
from ..skeleton import stance
from ..skeleton.body_fit import BodyFit
from ..skeleton.calibration import exact_take_of, figure_of
from ..skeleton.humanoid import Humanoid
from ..skeleton.skeleton import Poses
from . import parts
from .model import Binding, Part, StanceBone, vector

_MOST_FRAMES = 600  # more tell nothing new about a constant
_RATE = 30.0  # only the feet's calibration needs one, and the stance does not use that
_CAPS = {"shoulder": "upper_arm", "hip": "thigh", "kneecap": "shin"}
_SMALLEST = 0.2  # of the body's scale: joints that coincide must not flatten a part


def bind(humanoid: Humanoid, poses: Poses | None, physique: Physique) -> Binding:
    """Put a rig in the stance, and scale the atlas's parts to its bones.

    `poses` show which way the limbs bend, and how a rig stands if its rest pose does not.
    """
    poses = humanoid.rest() if poses is None else poses[:: len(poses) // _MOST_FRAMES + 1]
    humanoid = stance.with_true_sides(humanoid, poses)
    standing = _StanceBuilder(humanoid, poses.only(humanoid.bones))
    joints = {name: vector(standing.joints[name]) for name in SEGMENTS}
    metres = physique.height / (standing.size * parts.HEIGHT)
    return Binding(metres, standing.bones, joints, _trunk_parts(standing) | _limb_parts(standing))


class _StanceBuilder:
    """A rig's bones and joints, as they are put in the stance."""

    def __init__(self, humanoid: Humanoid, moving: Poses) -> None:
        self.humanoid, self.size = humanoid, stance.stature(humanoid, moving) / parts.HEIGHT
        self._poses = Poses.joined([humanoid.rest(), moving])
        take = exact_take_of(figure_of(humanoid, [moving], _RATE), humanoid, self._poses, _RATE)
        self._fit = BodyFit.of(take[1:], Physique())
        self._frames, self._places = (
            dict(zip(SEGMENTS, each.swapaxes(0, 1), strict=True))
            for each in (self._fit.motion(take).rotations, self._fit.joints(take))
        )
        # Weights over the frames: the clip, and what best shows the body standing at ease.
        at_rest = np.arange(len(take)) == 0
        self._moving = ~at_rest / len(moving)
        self._neutral = at_rest * 1.0 if stance.rests_standing(humanoid) else self._moving
        self.bones: dict[str, StanceBone] = {}
        self.joints: dict[str, Array] = {}
        self._stand_trunk()
        for side in SIDES:
            for chain in parts.CHAINS:
                self._hang([f"{kind}.{side}" for kind in chain])
        self._place_other_bones()

    def _stand_trunk(self) -> None:
        """Stand the trunk up, with the curves that it has when the rig stands at ease."""
        humanoid, frames = self.humanoid, self._frames["pelvis"]

        def steady(places: Array) -> Array:
            return self._neutral @ rotation.unrotate(frames, places - self._places["pelvis"])

        self.joints = {name: steady(places) for name, places in self._places.items()}
        segments = dict.fromkeys(humanoid.spine[: max(self._fit.chest_bone, 1)], "spine")
        segments = dict.fromkeys(humanoid.spine, "chest") | segments
        segments |= dict.fromkeys(humanoid.neck, "head") | {humanoid.roles["pelvis"]: "pelvis"}
        segments |= {b: role for role, b in humanoid.roles.items() if role.startswith("clavicle")}
        for bone, segment in segments.items():
            turned = rotation.relative(frames, self._poses.rotation(bone))
            head = steady(self._poses.head(bone))
            self._put(bone, segment, head, rotation.mean(turned, self._neutral))

    def _hang(self, chain: list[str]) -> None:
        """Hang an arm or a leg straight down."""
        for name, below in zip(chain, [*chain[1:], None], strict=True):
            if (bone := self.humanoid.roles.get(name)) is None:
                continue
            turned = self._poses.rotation(bone)
            is_foot = name.startswith("foot")  # which is square to its shin when the rig stands
            frames, weights = (
                self._frames[chain[1] if is_foot else name],
                self._neutral if is_foot else self._moving,
            )
            turn = rotation.mean(rotation.relative(frames, turned), weights)
            if below:
                spans = rotation.unrotate(turned, self._places[below] - self._places[name])
                span = rotation.rotate(turn, self._moving @ spans)
                turn = rotation.multiply(rotation.between(span, -Z), turn)
                self.joints[below] = self.joints[name] - norm(span) * Z
            self._put(bone, name, self.joints[name], turn)

    def _place_other_bones(self) -> None:
        """Place fingers, twist bones and the like, in their rest pose on their parents."""
        skeleton = self.humanoid.skeleton
        for name in skeleton.names:
            if name not in self.bones:
                above = skeleton.parent(name) or self.humanoid.roles["pelvis"]
                carrier, rest = self.bones[above], skeleton.rest([above, name]).rotations[0]
                turn = np.array(carrier.rotation)
                offset = rotation.rotate(turn, skeleton.in_bone_frame(above, skeleton.head(name)))
                turn = rotation.multiply(turn, rotation.relative(*rest))
                self._put(name, carrier.segment, carrier.head + offset, turn)

    def _put(self, bone: str, segment: str, head: Array, turn: Array) -> None:
        self.bones[bone] = StanceBone(segment, vector(head), (float(turn[0]), *vector(turn[1:])))

    def scale(self, length: Array | float, in_atlas: float) -> float:
        """Return the scale that gives a length of the atlas the rig's `length`."""
        return max(float(length) / in_atlas, _SMALLEST * self.size)


def _trunk_parts(standing: _StanceBuilder) -> dict[str, Part]:
    humanoid, joints, size = standing.humanoid, standing.joints, standing.size
    shoulders = (joints["upper_arm.L"] + joints["upper_arm.R"]) / 2
    tall = standing.scale(shoulders[2], parts.TRUNK_LENGTH)
    hips, broad = (
        standing.scale((joints[f"{kind}.L"] - joints[f"{kind}.R"]) @ X / 2, half)
        for kind, half in (("thigh", parts.HALF_HIPS), ("upper_arm", parts.HALF_SHOULDERS))
    )
    scale, pelvis, chest = (size, size, tall), humanoid.roles["pelvis"], humanoid.spine[-1]

    def carrier(level: float) -> str:
        below = [b for b in humanoid.spine if standing.bones[b].head[2] <= level * shoulders[2]]
        return below[-1] if below else humanoid.spine[0]

    waist, ribs = map(vector, shoulders * parts.WAIST_AND_RIBS)
    found = {
        "pelvis": Part(pelvis, (0.0, 0.0, 0.0), scale, hips),
        "waist": Part(carrier(parts.LEVELS["waist"]), waist, scale, (hips + broad) / 2),
        "ribs": Part(carrier(parts.LEVELS["ribs"]), ribs, scale, broad),
        "chest": Part(chest, vector(shoulders), scale, broad),
    }
    for side in SIDES:
        bone = humanoid.roles.get(f"clavicle.{side}", chest)
        origin = vector(joints[f"upper_arm.{side}"] * [0, 1, 1] + shoulders * X)
        found[f"clavicle.{side}"] = found[f"scapula.{side}"] = Part(bone, origin, scale, broad)
    return found | _neck_parts(standing, shoulders + parts.NECK_BASE * tall * Z)


def _neck_parts(standing: _StanceBuilder, base: Array) -> dict[str, Part]:
    humanoid, size = standing.humanoid, standing.size
    bones = humanoid.neck or humanoid.spine[-1:]
    skull = base + parts.NECK_LENGTH * size * Z
    if "head" in humanoid.roles:
        # Many rigs turn the head from halfway up the neck, or have no neck at all.
        joint = np.array(standing.bones[bones[-1]].head)
        skull = np.array([*joint[:2], max(joint[2], base[2] + 0.6 * parts.NECK_LENGTH * size)])
    long = standing.scale(skull[2] - base[2], parts.NECK_LENGTH)
    origin = vector([*(base[:2] + skull[:2]) / 2, base[2]])
    return {
        "neck": Part(bones[0], origin, (size, size, long), size),
        "head": Part(bones[-1], vector(skull), (size, size, size), size),
    }


def _limb_parts(standing: _StanceBuilder) -> dict[str, Part]:
    roles, joints, found = standing.humanoid.roles, standing.joints, {}
    for side in SIDES:
        for chain in parts.CHAINS:
            names = [f"{kind}.{side}" for kind in chain]
            scales = [
                standing.scale(norm(joints[below] - joints[name]), parts.LIMB_LENGTHS[kind])
                for kind, name, below in zip(chain[:2], names, names[1:], strict=False)
            ]
            thick = min(standing.size, parts.STUBBIEST * min(scales))
            for name, long in zip(names, (*scales, thick), strict=True):
                bone = roles.get(name, roles[names[1]])
                found[name] = Part(bone, vector(joints[name]), (thick, thick, long), thick)
        for kind, on in _CAPS.items():
            part = found[f"{on}.{side}"]
            found[f"{kind}.{side}"] = replace(part, scale=(part.inner,) * 3)
        found[f"radius.{side}"] = found[f"forearm.{side}"]
    return found
