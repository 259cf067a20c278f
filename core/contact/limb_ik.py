"""Two-bone inverse kinematics (IK), for arms and legs.

`two_bone_ik` is the geometry. `pose_limbs` applies it to a figure's pose, and `place_feet` to a
take. Each frame is solved alone, and a goal that is out of reach is pointed at.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import rotation
from ..arrays import TINY, Array, X, angle_between, cross, dot, norm, unit
from ..signals import smoothstep
from ..skeleton.figure import Figure
from ..skeleton.take import Take

FEET = ("foot.L", "foot.R")
HANDS = ("hand.L", "hand.R")

_SLIGHT_BEND = 0.15  # radians: a straighter limb shows no plane, so its hinge gives one
_CLEAR_BEND = 0.4  # radians: from here on, the limb's own plane takes over from its hinge
_KNEE_FOLLOWS_FOOT = 0.5  # of a foot's twist about its leg, so that the ankle does not wring
_FOREARM_TWIST = 0.8  # of a hand's slight twist, so that the wrist does not wring


def span(upper: Array | float, lower: Array | float, bend: Array) -> Array:
    """The distance from root to end, for bones of these lengths at `bend` from straight."""
    return np.sqrt(np.maximum(upper**2 + lower**2 + 2 * upper * lower * np.cos(bend), 0))


def two_bone_ik(
    root: Array, middle: Array, end: Array, goal: Array, hinge: Array
) -> tuple[Array, Array]:
    """Find the least turn of each bone, in the world, that takes a posed limb's end to `goal`.

    `hinge` is the axis about which the limb bends further, and decides where it is nearly straight.
    With the goal where the end is, nothing turns.
    """
    upper, lower = middle - root, end - middle
    normal = cross(unit(upper), unit(lower))
    # A clear bend tells its own plane. A slight one may be sideways, as in video mocap.
    is_clear = smoothstep(angle_between(upper, lower) / _CLEAR_BEND - 1)
    trust = dot(normal, hinge) * (1 - is_clear) + is_clear
    axis = unit(normal * trust[..., None] + _SLIGHT_BEND * (1 - is_clear[..., None]) * hinge)
    along = dot(upper, axis) * dot(lower, axis)
    cosine: Array = dot(upper, lower) - along
    sine = dot(cross(upper, lower), axis)
    bend = np.arctan2(sine, cosine)
    wanted = (norm(goal - root) ** 2 - dot(upper, upper) - dot(lower, lower)) / 2 - along
    new_bend = np.arccos(np.clip(wanted / np.maximum(np.hypot(cosine, sine), TINY), -1, 1))
    # A joint that is locked past straight stays so, until it has to bend in earnest.
    new_bend += 2 * np.minimum(bend, 0) * (1 - smoothstep((new_bend + bend) / _SLIGHT_BEND))
    flex = rotation.from_rotvec(axis * (new_bend - bend)[..., None])
    swing = rotation.between(upper + rotation.rotate(flex, lower), goal - root)
    return swing, rotation.multiply(swing, flex)


def swivel_to_pole(hinge: Array, line: Array, pole: Array) -> Array:
    """The angle about a limb's unit `line` that points its elbow or knee along `pole`."""
    wanted = cross(pole, line)
    return np.arctan2(dot(cross(hinge, wanted), line), dot(hinge, wanted))


def hinge_of(figure: Figure, world: Array, end: str) -> Array:
    """The axis, in the world, about which the elbow or knee above a hand or foot bends."""
    return rotation.rotate(world[..., figure.limb(end)[0], :], X if end in FEET else -X)


def pose_limbs(
    figure: Figure,
    world: Array,
    heads: Array,
    ends: Sequence[str],
    goals: Array,
    turns: Array | None = None,
    poles: Array | None = None,
    pole_share: Array | float = 1.0,
) -> Array:
    """Put some hands, or some feet, on their goals, and return every bone's world rotation.

    `world` and `heads` are the pose, with any leading axes. `goals`, `turns` and `poles` have a
    row for each of `ends`, in the world. With no `turns` a hand follows its forearm, and a foot
    stays as it lies. Each elbow or knee swivels `pole_share` of the way to its pole.
    """
    limbs, is_leg = np.array([figure.limb(end) for end in ends]).T, ends[0] in FEET
    root, middle, tip = (heads.take(bones, axis=-2) for bones in limbs)
    hinge = rotation.rotate(world.take(limbs[0], axis=-2), X if is_leg else -X)
    upper, lower = two_bone_ik(root, middle, tip, goals, hinge)

    last, line = rotation.identity(*lower.shape[:-1]), unit(goals - root)
    if turns is not None:
        last = rotation.multiply(turns, rotation.inverse(world.take(limbs[2], axis=-2)))
    if poles is not None:
        angle = swivel_to_pole(rotation.rotate(upper, hinge), line, poles) * pole_share
    else:
        angle = is_leg * _KNEE_FOLLOWS_FOOT * dot(rotation.to_rotvec(last), line)
    swivel = rotation.from_rotvec(line * angle[..., None])
    upper, lower = rotation.multiply(swivel, upper), rotation.multiply(swivel, lower)
    if not is_leg and turns is None:
        last = lower
    elif not is_leg:
        lower = _twist_forearm(lower, last, unit(tip - middle))

    # Each bone turns with the lowest of the limbs' bones that carries it.
    leaders = {
        bone: number for number, top in enumerate(limbs.flat) for bone in figure.below[top].tolist()
    }
    changes = np.concatenate([upper, lower, last], axis=-2).take([*leaders.values()], axis=-2)
    posed = world.copy()
    posed[..., [*leaders], :] = rotation.multiply(changes, world.take([*leaders], axis=-2))
    return posed


def place_feet(take: Take, ankles: Array, turns: Array) -> Take:
    """Put the ankles at `(frames, 2, 3)` and turn the feet to `(frames, 2, 4)`, in the world."""
    figure, rotations = take.figure, take.rotations.copy()
    world = pose_limbs(figure, take.world, take.heads, FEET, ankles, turns)
    bones = [bone for foot in FEET for bone in figure.limb(foot)]
    above = world[:, [figure.parents[bone] for bone in bones]]
    rotations[:, bones] = rotation.relative(above, world[:, bones])
    return replace(take, rotations=rotations)


def measure_legs(figure: Figure, heads: Array) -> tuple[Array, Array, Array]:
    """Measure each leg: its hip, the vector to its ankle, and the length that its bend takes up."""
    hips, knees, feet = (
        heads.take(figure.pair(part), axis=-2) for part in ("thigh", "shin", "foot")
    )
    return hips, feet - hips, norm(knees - hips) + norm(feet - knees) - norm(feet - hips)


def _twist_forearm(forearm: Array, hand: Array, along: Array) -> Array:
    """Add to the forearm's change some of the twist that the hand's has beyond it."""
    beyond = rotation.relative(forearm, hand)
    twist = rotation.wrap(2 * np.arctan2(dot(beyond[..., 1:], along), beyond[..., 0]))
    # The sine keeps it continuous where the hand has turned half round.
    eased = _FOREARM_TWIST * np.sin(twist)
    return rotation.multiply(forearm, rotation.from_rotvec(along * eased[..., None]))
