"""A jointed wooden mannequin for any humanoid: one capsule for each of its bones."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import rotation
from ..arrays import Array, Z, norm, unit
from ..body.segments import SIDES
from . import stance
from .humanoid import Humanoid
from .skeleton import Poses

_RINGS = 12  # per capsule, half on each end: enough to shade smoothly
_MERIDIANS = 16  # round a capsule, likewise
# Radii at a bone's start and its end, in statures.
_LIMBS = {
    ("upper_arm", "forearm"): (0.031, 0.022),
    ("forearm", "hand"): (0.024, 0.016),
    ("thigh", "shin"): (0.048, 0.031),
    ("shin", "foot"): (0.033, 0.019),
}


@dataclass(frozen=True)
class Mannequin:
    """A mesh that is rigidly skinned."""

    vertices: Array
    faces: Array
    """Vertex indices of quads, `(faces, 4)`."""
    bones: Array
    """The name of the bone that each vertex moves with."""


class _Shape(NamedTuple):
    bone: str
    start: Array
    end: Array
    radii: tuple[float, float]
    width: float = 1.0
    """The stretch from side to side, as a factor of the radii."""


def mannequin(humanoid: Humanoid, pose: Poses) -> Mannequin:
    """Build a mannequin round the first frame of `pose`."""
    stature, across = stance.stature(humanoid, pose), humanoid.across(pose, "upper_arm")[0]
    shapes = list(_shapes(humanoid, pose[:1], stature))
    grid = np.arange(_RINGS * _MERIDIANS).reshape(_RINGS, _MERIDIANS)
    beside = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1).reshape(-1, 4)
    return Mannequin(
        np.concatenate([_capsule(shape, stature, across) for shape in shapes]),
        np.concatenate([quads + index * grid.size for index in range(len(shapes))]),
        np.repeat([shape.bone for shape in shapes], grid.size),
    )


def _shapes(humanoid: Humanoid, pose: Poses, stature: float) -> Iterator[_Shape]:
    bones, spine = humanoid.roles, humanoid.spine
    hips, shoulders = (humanoid.between(pose, part)[0] for part in ("thigh", "upper_arm"))
    waist, ribs = pose.head(spine[0])[0], pose.head(spine[len(spine) // 2])[0]
    up = unit(shoulders - ribs) * stature
    yield _Shape(bones["pelvis"], hips, (hips + waist) / 2, (0.056, 0.054), 1.6)
    yield _Shape(spine[0], waist, ribs, (0.048, 0.052), 1.4)
    yield _Shape(spine[-1], (2 * ribs + shoulders) / 3, shoulders - 0.03 * up, (0.058, 0.06), 1.55)
    if humanoid.neck:
        head = humanoid.neck[-1]
        skull = pose.head(head)[0]
        crown = unit(humanoid.tip(pose, head)[0] - skull) * stature
        crown = crown if crown @ up > 0.3 * stature**2 else up
        yield _Shape(humanoid.neck[0], shoulders, skull, (0.026, 0.024))
        yield _Shape(head, skull + 0.028 * crown, skull + 0.058 * crown, (0.047, 0.055), 0.88)
    for side in SIDES:
        joint = {p: humanoid.joint(pose, f"{p}.{side}")[0] for pair in _LIMBS for p in pair}
        for (part, below), radii in _LIMBS.items():
            yield _Shape(bones[f"{part}.{side}"], joint[part], joint[below], radii)
        if hand := bones.get(f"hand.{side}"):
            wrist = joint["hand"]
            along = unit(humanoid.tip(pose, hand)[0] - wrist) * stature
            yield _Shape(hand, wrist + 0.02 * along, wrist + 0.04 * along, (0.024, 0.029))
        if foot := bones.get(f"foot.{side}"):
            toe = bones.get(f"toe.{side}")
            ball = (pose.head(toe) if toe else humanoid.tip(pose, foot))[0]
            heel = joint["foot"] + unit(joint["foot"] - joint["shin"]) * 0.02 * stature
            span = ball - heel
            yield _Shape(foot, heel - 0.2 * span, ball, (0.024, 0.014), 1.25)
            # Toes of their own stay on the floor as the heel lifts.
            ahead = humanoid.tip(pose, toe)[0] - ball if toe else span
            ahead = ahead if unit(ahead) @ unit(span) > 0.7 else span
            tip = ball + 0.3 * norm(span) * unit(ahead)
            yield _Shape(toe or foot, ball, tip, (0.014, 0.012), 1.45)


def _capsule(shape: _Shape, stature: float, across: Array) -> Array:
    """Return the vertices of two half spheres that are joined into a capsule."""
    half, axis = _RINGS // 2, shape.end - shape.start
    latitude = np.linspace([-np.pi / 2, 0], [0, np.pi / 2], half, axis=1).reshape(-1, 1)
    longitude = np.linspace(0, 2 * np.pi, _MERIDIANS, endpoint=False)
    radius = stature * np.repeat(shape.radii, half)[:, None]
    height = radius * np.sin(latitude) + np.repeat([0, norm(axis)], half)[:, None]
    ring = radius * np.cos(latitude)
    x, y = shape.width * ring * np.cos(longitude), ring * np.sin(longitude)
    points = np.broadcast_arrays(x, y, height)
    frame = rotation.from_axes(axis if norm(axis) > 0 else Z, across)
    return shape.start + rotation.rotate(frame, np.stack(points, axis=-1).reshape(-1, 3))
