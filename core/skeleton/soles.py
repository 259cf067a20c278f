"""Where a performance's soles are."""

from __future__ import annotations

from dataclasses import replace

from .. import rotation
from ..arrays import Array
from . import stance
from .calibration import figure_of, take_of
from .humanoid import Humanoid
from .performance import Performance


def soles_of(performance: Performance) -> Array:
    """`(frames, 2, 2, 3)`: under each heel and ball, in the metres and axes of its motion."""
    humanoid, rate = _bare(performance.humanoid), performance.motion.rate
    poses = performance.poses.only(humanoid.bones)
    turn = stance.to_upright(performance.up_axis)
    scale = performance.body.physique.height / stance.stature(humanoid, poses)
    humanoid = replace(humanoid, skeleton=humanoid.skeleton.transformed(turn, scale))
    poses = poses.transformed(turn, scale)
    figure = figure_of(humanoid, [poses], rate)
    feet = take_of(figure, poses, rate).world[:, figure.pair("foot"), None]
    soles = rotation.rotate(feet, figure.soles)
    for foot, role in enumerate(("foot.L", "foot.R")):
        soles[:, foot] += humanoid.joint(poses, role)[:, None]
    return soles


def _bare(humanoid: Humanoid) -> Humanoid:
    """Without the bones that a performance does not sample, such as fingers."""
    skeleton, kept = humanoid.skeleton, humanoid.bones
    parent_of = {
        bone: next((b for b in reversed(skeleton.lineage(bone)[:-1]) if b in kept), None)
        for bone in kept
    }
    return replace(humanoid, skeleton=skeleton.rearranged(parent_of))
