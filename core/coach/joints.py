"""The joints that a trainer names, and their angles, which are alike on every rig.

Angles are `(..., len(ANGLES))`, in radians, and all zero for one who stands with the arms hanging
and the palms in. A ball joint has a swing in two parts, and a twist about its own limb. The two
sides share their signs.

With an arm overhead, unlike angles spell nearly the same pose. So never subtract angles: use
`difference`, or distances between `features`.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .. import rotation
from ..arrays import Array, X, Z, angle_between, cross, dot, norm
from ..body.segments import SIDES
from ..motion.retargeting import with_arms_spread
from ..signals import eased
from ..skeleton.figure import Figure
from ..skeleton.roles import other_side
from ..skeleton.take import Take

_UNCLEAR_BEND = np.radians(20)  # a limb that is bent less does not show its twist
_CLEAR_BEND = np.radians(45)  # and one that is bent more shows it fully
_TWIST_LEVER = 0.7  # of a swing's: a twist shows only in the limb beyond


class Angle(NamedTuple):
    """One angle of a joint, with the advice for too little of it and for too much."""

    joint: str
    name: str
    more: str
    """The advice for an angle that is too small. `{}` stands for the amount."""
    less: str


# For the turns about X, Y and Z: the name, with a minus if on the left it runs against the axis,
# and the words for more and for less.
_TURNS = {
    "trunk": (
        ("forward", "lean {} further forward", "lean {} further back"),
        ("left", "lean {} to your left", "lean {} to your right"),
        ("turn", "turn your chest {} to your left", "turn your chest {} to your right"),
    ),
    "neck": (
        ("forward", "lower your chin {}", "raise your chin {}"),
        ("left", "tilt your head {} to your left", "tilt your head {} to your right"),
        ("turn", "turn your head {} to your left", "turn your head {} to your right"),
    ),
    "shoulder": (
        ("-forward", "bring your * arm {} further forward", "bring your * arm {} further back"),
        ("-sideways", "take your * arm {} further out", "bring your * arm {} further in"),
        ("rotation", "turn your * arm {} outward", "turn your * arm {} inward"),
    ),
    "elbow": (("-bend", "bend your * elbow {} more", "straighten your * elbow {}"),),
    "wrist": (
        ("-sideways", "tilt your * hand {} towards the thumb", "tilt your * hand {} off the thumb"),
        ("bend", "bend your * wrist {} towards the palm", "bend your * wrist {} back"),
        ("rotation", "turn your * palm {} outward", "turn your * palm {} inward"),
    ),
    "hip": (
        ("-forward", "bend your * hip {} more", "straighten your * hip {}"),
        ("-sideways", "take your * leg {} further out", "bring your * leg {} further in"),
        ("rotation", "turn your * leg {} outward", "turn your * leg {} inward"),
    ),
    "knee": (("bend", "bend your * knee {} more", "straighten your * knee {}"),),
    "ankle": (
        ("-bend", "pull your * toes {} up", "point your * toes {} down"),
        ("-sideways", "roll your * sole {} outward", "roll your * sole {} inward"),
        ("rotation", "turn your * foot {} outward", "turn your * foot {} inward"),
    ),
    "pelvis": (
        ("forward", "tilt your hips {} forward", "tilt your hips {} back"),
        ("left", "tilt your hips {} to your left", "tilt your hips {} to your right"),
        ("turn", "turn {} to your left", "turn {} to your right"),
    ),
}
_ROLE = {"trunk": "chest", "neck": "head", "pelvis": "pelvis"}
_LIMBS = {"shoulder": "upper_arm", "elbow": "forearm", "wrist": "hand"}
_LIMBS |= {"hip": "thigh", "knee": "shin", "ankle": "foot"}

JOINTS = ("trunk", "neck", *(f"{kind}.{side}" for kind in _LIMBS for side in SIDES))
"""The judged joints. The trunk is measured against the vertical, and others against a parent."""
PARTS = (*JOINTS, "pelvis")
"""The joints and the pelvis, which only places the avatar.

The pelvis tilts against the vertical, and turns from its first heading.
"""
ROLE_OF = _ROLE | {f"{k}.{side}": f"{role}.{side}" for k, role in _LIMBS.items() for side in SIDES}
"""The role of the bone that each part turns."""


def kind_of(joint: str) -> str:
    return joint.partition(".")[0]


def side_of(joint: str) -> str:
    """Return `left`, `right` or nothing."""
    return {"L": "left", "R": "right", "": ""}[joint.partition(".")[2]]


def label(joint: str) -> str:
    """Return a joint's name in words, such as `left shoulder`."""
    return f"{side_of(joint)} {kind_of(joint)}".strip()


ANGLES = tuple(
    Angle(part, name.lstrip("-"), *(text.replace("*", side_of(part)) for text in words))
    for part in PARTS
    for name, *words in _TURNS[kind_of(part)]
)
PART_OF = np.array([PARTS.index(angle.joint) for angle in ANGLES])
"""The index in `PARTS` of each angle's part."""
COLUMNS = {part: np.flatnonzero(index == PART_OF) for index, part in enumerate(PARTS)}
"""The indices of each part's angles."""

_AXIS_OF = np.concatenate([np.arange(len(COLUMNS[part])) for part in PARTS])
_SIGNS = np.array(
    [
        (-1 if name[0] == "-" else 1) * (-1 if axis and part.endswith(".R") else 1)
        for part in PARTS
        for axis, (name, _, _) in enumerate(_TURNS[kind_of(part)])
    ]
)
_OPPOSITE = np.concatenate([COLUMNS[other_side(part)] for part in PARTS])
_IS_CENTRAL = np.array([not side_of(angle.joint) for angle in ANGLES])
_TWISTS = [COLUMNS[f"{kind}.{side}"][-1] for kind in ("shoulder", "hip") for side in SIDES]
_HINGES = [COLUMNS[f"{kind}.{side}"][-1] for kind in ("elbow", "knee") for side in SIDES]
LIMBS = tuple(
    tuple(f"{kind}.{side}" for kind in kinds)
    for kinds in (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle"))
    for side in SIDES
)
LEG_JOINTS = frozenset(LIMBS[2] + LIMBS[3])
IS_LEG = np.isin(JOINTS, list(LEG_JOINTS))
IS_END = np.isin(JOINTS, [limb[-1] for limb in LIMBS])
"""A mask over `JOINTS` of the wrists and ankles, which cameras track badly."""
IS_MINOR = IS_END | np.isin(JOINTS, "neck")
"""A mask over `JOINTS` of those ends and the neck, which mostly follow the rest."""
IS_LARGE = np.r_[~IS_END, False]
"""A mask over `PARTS` of the joints that are no ends."""


def angles_of(take: Take) -> Array:
    """Measure a take's `(frames, angles)`. Each frame stands alone, but for the pelvis's turn."""
    # A bulky body holds its arms further out, and that is no fault.
    take = with_arms_spread(take, -take.figure.arm_spread)
    figure, world = take.figure, take.world
    pelvis, chest, head = (world[:, figure.bone(role)] for role in ("pelvis", "chest", "head"))
    heading = heading_of(pelvis)
    facing = rotation.from_rotvec(heading[:, None] * Z)
    turns = {
        "pelvis": rotation.relative(facing, pelvis),
        "trunk": rotation.relative(facing, chest),
        "neck": rotation.relative(chest, head),
    }
    for limb in LIMBS:
        carrier = chest if kind_of(limb[0]) == "shoulder" else pelvis
        turns |= zip(limb, _limb_turns(take, limb, carrier), strict=True)
    angles = from_turns(np.stack([turns[part] for part in PARTS], axis=1))
    angles[:, COLUMNS["pelvis"][-1]] = np.unwrap(heading) - heading[0]
    return angles


def heading_of(pelvis: Array) -> Array:
    """Return how far a rotation turns about the vertical, from -π to π."""
    return rotation.wrap(rotation.yaw(pelvis))


def to_turns(angles: Array) -> Array:
    """Convert angles to each part's rotation, `(..., parts, 4)`."""
    return rotation.from_swing_twist(_by_axis(angles))


def from_turns(turns: Array) -> Array:
    """Convert each part's rotation to angles."""
    return rotation.to_swing_twist(turns)[..., PART_OF, _AXIS_OF] * _SIGNS


def difference(angles: Array, wanted: Array) -> Array:
    """Return how much each angle has to grow to reach `wanted`.

    A joint's two swings make up its limb's true error.
    """
    axes = _by_axis(angles)
    unswing, untwist = (rotation.from_rotvec(-axes * mask) for mask in ([1, 1, 0], Z))
    return from_turns(rotation.multiply(unswing, to_turns(wanted), untwist))


def visibility(angles: Array) -> Array:
    """Weigh each angle from 0 to 1 by how well it shows. A straight limb's twist does not."""
    weights = np.ones(angles.shape)
    weights[..., _TWISTS] = _clarity(angles[..., _HINGES])
    return weights


def errors(angles: Array, wanted: Array) -> Array:
    """Measure each part's `difference`, as far as both poses show it, as `(..., parts)`."""
    seen = difference(angles, wanted) * np.minimum(visibility(angles), visibility(wanted))
    return sizes(seen)


def sizes(differences: Array) -> Array:
    """Return the length of each part's angles together, `(..., parts)`."""
    return norm(_by_axis(differences))


def features(angles: Array) -> Array:
    """Embed poses as `(..., parts, 6)` points, whose distances approximate small `errors`."""
    turns, seen = to_turns(angles), np.abs(_by_axis(visibility(angles))[..., 2:])
    across = _TWIST_LEVER * seen * rotation.rotate(turns, X)
    return np.concatenate([rotation.rotate(turns, Z), across], axis=-1)


def elevation(angles: Array, joint: str) -> Array:
    """Measure how far a shoulder or hip has raised its limb from hanging, whichever way."""
    return np.abs(rotation.wrap(norm(angles[..., COLUMNS[joint][:2]])))


def mirrored(angles: Array) -> Array:
    """Swap left and right."""
    return angles[..., _OPPOSITE] * np.where(_IS_CENTRAL & (_AXIS_OF > 0), -1, 1)


def bones_of(figure: Figure, limb: tuple[str, ...]) -> tuple[list[int], Array]:
    """Return a limb's three bones, and the turns from straight down to the first two."""
    bones = [figure.roles[ROLE_OF[joint]] for joint in limb]
    return bones, rotation.between(-Z, np.diff(figure.standing[bones], axis=0))


def _limb_turns(take: Take, limb: tuple[str, ...], carrier: Array) -> tuple[Array, Array, Array]:
    """Find a limb's three rotations from its joints' positions.

    Its bones' own rotations will not do, since rigs and recordings disagree on how they roll.
    """
    bones, _ = bones_of(take.figure, limb)
    upper, lower = np.moveaxis(np.diff(take.heads[:, bones], axis=1), 1, 0)
    frame = rotation.aimed(take.world[:, bones[0]], -Z, upper)

    way = _SIGNS[COLUMNS[limb[1]][0]]
    normal = rotation.unrotate(frame, way * cross(upper, lower))
    bend = angle_between(upper, lower)
    # Slightly past straight, a joint is overstretched, and not bent with its limb turned round.
    is_past = (dot(normal, X) < -0.7 * norm(normal)) & (bend < _CLEAR_BEND)
    sign = np.where(is_past, -1, 1)
    roll = np.arctan2(sign * normal[:, 1], sign * normal[:, 0]) * _clarity(2 * bend)
    frame = rotation.multiply(frame, rotation.from_rotvec(roll[:, None] * Z))
    hinge = rotation.from_rotvec((way * sign * bend)[:, None] * X)
    end = rotation.relative(rotation.multiply(frame, hinge), take.world[:, bones[2]])
    return rotation.relative(carrier, frame), hinge, end


def _clarity(bend: Array) -> Array:
    return eased(np.abs(bend), (_UNCLEAR_BEND, _CLEAR_BEND))


def _by_axis(angles: Array) -> Array:
    axes = np.zeros((*angles.shape[:-1], len(PARTS), 3))
    axes[..., PART_OF, _AXIS_OF] = angles * _SIGNS
    return axes
