"""A rig's sampled poses, read as the motion of a body."""

from __future__ import annotations

from dataclasses import dataclass

from .. import rotation
from ..arrays import Array
from ..body.model import Body, Physique
from ..body.motion import Motion
from . import stance
from .body_fit import fit_body
from .humanoid import Humanoid
from .skeleton import Poses


@dataclass(frozen=True)
class Performance:
    humanoid: Humanoid
    poses: Poses
    """Without the frames that were skipped."""
    skipped: int
    """Frames at the start that hold a reference pose, and are not part of the take."""
    up_axis: str
    body: Body
    motion: Motion
    """Upright, and in metres."""
    chest_bone: int
    """Where in `Humanoid.spine` the chest segment starts."""
    scale: float
    """The metres in one of the rig's units."""

    @classmethod
    def of(
        cls,
        humanoid: Humanoid,
        poses: Poses,
        rate: float,
        physique: Physique,
        up_axis: str = "auto",
    ) -> Performance:
        skipped = stance.reference_frames(humanoid, poses, rate)
        poses = poses[skipped:]
        humanoid = stance.with_true_sides(humanoid, poses)
        up_axis = stance.up_axis(humanoid, poses) if up_axis == "auto" else up_axis
        fit = fit_body(humanoid, poses, rate, physique)
        motion = fit.motion if up_axis == "Z" else fit.motion.turned(stance.to_upright(up_axis))
        return cls(humanoid, poses, skipped, up_axis, fit.body, motion, fit.chest_bone, fit.scale)

    def in_rig(self, vectors: Array) -> Array:
        """From the motion's axes and metres to the rig's world."""
        return rotation.unrotate(stance.to_upright(self.up_axis), vectors) / self.scale
