"""The coach as a mannequin of its own, which can stand beside any performer."""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np

from .. import rotation
from ..arrays import Array, Z, norm
from ..motion.boxer import boxing_clip
from ..skeleton.calibration import figure_of, poses_of
from ..skeleton.figure import Figure
from ..skeleton.ghost import Ghost
from ..skeleton.humanoid import Humanoid
from ..skeleton.skeleton import Poses
from .avatar import perform
from .script import Script

_RATE = 30.0  # poses a second, which the viewport blends between
_MOST_POSES = 1800  # bounds the memory of a long script
_APART = 2.0  # legs, so that outstretched arms do not meet


@lru_cache(maxsize=8)
def ghost_of(script: Script, is_mirrored: bool) -> Ghost:
    """Build the coach's ghost for a script. Its frames are the script's seconds."""
    humanoid, figure = _body()
    rate = min(max(_RATE, 2 / script.seconds), _MOST_POSES / script.seconds)
    take = perform(script, figure, rate, mirror=is_mirrored)
    return Ghost(humanoid, script.times[0] + np.arange(len(take)) / rate, poses_of(take))


def beside(ghost: Ghost, seconds: float, legs: Array, way: Array) -> tuple[Array, Array, Array]:
    """Place the ghost's surface a step that `way` from a performer.

    It takes the performer's size, heading and floor. Returns vertices, normals and triangles.

    `legs` is `(2, 3, 3)`: the performer's left and right hip, knee and ankle.
    """
    pose = ghost.pose_at(seconds)
    own = _legs(ghost.humanoid, pose)
    scale = _length(legs) / _length(own)
    turn = rotation.from_rotvec((_heading(legs) - _heading(own)) * Z)
    vertices, normals, triangles = ghost.surface(pose)
    placed = scale * rotation.rotate(turn, vertices - _foothold(own)) + _foothold(legs)
    return placed + _APART * _length(legs) * way, rotation.rotate(turn, normals), triangles


@cache
def _body() -> tuple[Humanoid, Figure]:
    humanoid = Humanoid.of("Coach", boxing_clip().skeleton())
    return humanoid, figure_of(humanoid, floor=0.0)


def _legs(humanoid: Humanoid, pose: Poses) -> Array:
    parts = "thigh", "shin", "foot"
    return np.array([[humanoid.joint(pose, f"{p}.{side}")[0] for p in parts] for side in "LR"])


def _length(legs: Array) -> float:
    return float(norm(np.diff(legs, axis=1)).sum() / 2)


def _heading(legs: Array) -> float:
    x, y, _ = legs[0, 0] - legs[1, 0]
    return float(np.arctan2(y, x))


def _foothold(legs: Array) -> Array:
    """Return the point under the hips that is as high as the lower ankle."""
    return np.array([*legs[:, 0, :2].mean(axis=0), legs[:, 2, 2].min()])
