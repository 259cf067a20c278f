"""Measure the jump in pose and velocity where an action loops."""

import bpy
import numpy as np
from scenes import world_matrices

from winded.core import rotation
from winded.scene.actions.sources import Source
from winded.scene.keying import results
from winded.scene.rigs import orientations


def show(rig, action):
    """Play an action, and return its frames."""
    results.show(rig, bpy.data.actions[action] if isinstance(action, str) else action)
    return Source.as_it_plays(rig).timeline().frames


def turns(rig, frames, bones=None):
    return orientations(world_matrices(rig, bones, frames)[..., :3, :])


def degrees(a, b):
    return np.degrees(rotation.angle(rotation.relative(a, b)))


def seam(rig, action, bones=None):
    """Each bone's jump in pose and in angular velocity at the seam, in degrees (a frame)."""
    first, second, before, last = turns(rig, show(rig, action)[[0, 1, -2, -1]], bones)
    steps = (rotation.to_rotvec(rotation.relative(*p)) for p in ((first, second), (before, last)))
    return degrees(first, last), np.degrees(np.linalg.norm(np.subtract(*steps), axis=-1))


def sharpest(rig, action, bones=None):
    """Each bone's largest change in angular velocity away from the seam, in degrees a frame."""
    poses = turns(rig, show(rig, action), bones)
    steps = rotation.to_rotvec(rotation.relative(poses[:-1], poses[1:]))
    return np.degrees(np.linalg.norm(np.diff(steps, axis=0), axis=-1))[1:-1].max(axis=0)
