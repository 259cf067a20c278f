"""Calibrate a `Figure` to a rig, and convert between the rig's poses and takes.

Each bone gets one constant rotation onto the figure. Nothing is assumed of bone axes or roll. Limbs
get theirs from the planes that they bend in. The trunk and the feet get theirs from how the rig
stands: at rest, if that is a standing pose, and in its clips.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .. import kinematics, rotation
from ..arrays import TINY, Array, X, Y, Z, angle_between, cross, norm, unit
from ..body.segments import SIDES
from . import dimensions, hinges, stance
from .figure import Figure
from .humanoid import Humanoid
from .mapping.bone_names import part_of
from .roles import ARM, ARMS, LEG, LEGS
from .skeleton import Poses
from .take import Take

_MOST_FRAMES = 1200  # more tell nothing new about a constant
_SLIGHT_BEND = np.radians(8)  # a limb straighter than this tells little about its hinge
_WRIST_AT_EASE = np.radians(55)  # what points further from the forearm is not the hand's axis
_UPRIGHT = np.radians(12)  # a pose that leans further says little about how the rig stands
_STANDING_LEG = np.radians(45)  # from vertical: a leg that slants more is not stood on
_STILL_FOOT = 0.6  # rad/s: a foot that turns faster is rolling, not flat
_FLAT_SECONDS = 0.25  # a runner's foot is never still for so long, and may never be flat
_SAME_PLACE = 5e-4  # metres, on a grown person: a joint that is further off is another rig's
_WIDEST_TOE_OUT = np.radians(40)  # a toe further to the side does not show where its foot points
_THUMB_ASIDE = 0.15  # the sine of its angle to the hand; a thumb more in line shows no side
_DIGITS = ("thumb", "index", "mid", "ring", "pinky", "little")
_DIGIT_SYNONYMS = {"mid": "middle", "pinky": "little"}
_PALM = re.compile("palm|metacarpal|inhand", re.IGNORECASE)
_KNUCKLES = 3  # per digit: any further bone is only its tip
_FEWEST_DIGITS = 3  # optical capture often has a thumb and one finger, which hold only noise


def figure_of(
    humanoid: Humanoid,
    clips: Sequence[Poses] = (),
    rate: float = 30.0,
    floor: float | None = None,
    skin: Array | None = None,
) -> Figure:
    """Build and calibrate the rig's figure.

    The rig and its `clips` are upright and in metres. Of the `figure_bones`, it gets those that the
    clips hold. `floor` is the height that the rest pose stands on, and `skin` its vertices.
    """
    figure = _blank_figure(humanoid, clips[0].bones if clips else ())
    bones = tuple(name for name in figure.names if name in humanoid.skeleton.index)
    rest = humanoid.skeleton.rest(bones)
    samples = _subsample(clips).only(bones) if clips else rest
    stance.human_scale(humanoid, samples)  # which refuses a rig of no size
    standing, level, weights = _standing_poses(humanoid, rest, samples)

    turns = _mean_rotations(standing.only(bones), level[:, None], weights)
    turns |= _calibrate_limbs(humanoid, samples, turns)
    for side in SIDES:
        flat = _flat_foot_poses(humanoid, clips, rate, side)
        turns |= _calibrate_foot(humanoid, turns, side, flat, rest, standing)
    # Fingers and the bones between joints are neutral as they rest on their parents.
    for bone in (bone for bone in bones if bone not in humanoid.bones):
        lineage = (figure.names[index] for index in figure.lineage(figure.names.index(bone)))
        above = [name for name in lineage if name in bones][-2]
        frame = rotation.multiply(rest.rotation(above), rotation.inverse(turns[above]))
        turns |= _mean_rotations(rest.only([bone]), frame[:, None])

    calibration = np.array([turns.get(name, rotation.IDENTITY) for name in figure.names])
    figure = replace(figure, calibration=calibration)
    offsets = _offsets(humanoid, figure, samples, _world_rotations(figure, samples))
    figure = replace(figure, offsets=np.median(offsets, axis=0))
    if floor is None or not stance.rests_upright(humanoid):
        return dimensions.with_soles(figure, None)
    figure = dimensions.with_soles(figure, float(humanoid.between(rest, "foot")[0, 2]) - floor)
    if skin is None:
        return figure
    at_rest = take_of(figure, rest, rate)
    foot, hand = figure.roles["foot.L"], figure.roles["hand.L"]
    flat = at_rest.world[0, foot if figure.names[foot] in rest.bones else 0]
    from_ankle = rotation.unrotate(flat, skin - at_rest.heads[0, foot])
    figure = dimensions.with_skin_soles(figure, from_ankle)
    if (head := figure.roles.get("head")) is not None:
        from_head = rotation.unrotate(at_rest.world[0, head], skin - at_rest.heads[0, head])
        figure = dimensions.with_head_skin(figure, from_head)
    points = np.vstack([at_rest.heads[0, hand], skin]) - at_rest.root
    points = rotation.unrotate(at_rest.world[0, 0], points)
    return dimensions.with_arm_spread(figure, points[1:], points[0, 0])


def figure_bones(humanoid: Humanoid) -> tuple[str, ...]:
    """List the rig's bones that its figure uses, which are those to sample for a take."""
    return tuple(name for name in _blank_figure(humanoid).names if name in humanoid.skeleton.index)


def is_figure_of(figure: Figure, humanoid: Humanoid) -> bool:
    """Test whether the figure has this rig's bones at their size, however it was calibrated."""
    blank = _blank_figure(humanoid)
    if (figure.names, figure.parents) != (blank.names, blank.parents):
        return False
    rest = humanoid.skeleton.rest(figure_bones(humanoid))
    heads = poses_of(take_of(figure, rest, 1.0)).only(rest.bones).heads
    return bool(norm(heads - rest.heads).max() < _SAME_PLACE * figure.size)


def take_of(figure: Figure, poses: Poses, rate: float) -> Take:
    """Convert poses of the figure's own rig to a take. A bone that they lack follows its parent."""
    world = _world_rotations(figure, poses)
    root = poses.head(figure.names[0]) - rotation.rotate(world[:, 0], figure.offsets[0])
    local = kinematics.local_rotations(figure.parents, world)
    return Take(figure, rate, root, rotation.continuous(local))


def exact_take_of(figure: Figure, humanoid: Humanoid, poses: Poses, rate: float) -> Take:
    """Convert poses to a take whose joints are exactly theirs, even if the rig stretches."""
    world = _world_rotations(figure, poses)
    local = rotation.continuous(kinematics.local_rotations(figure.parents, world))
    stretch = _offsets(humanoid, figure, poses, world) - figure.offsets
    return Take(figure, rate, humanoid.between(poses, "thigh"), local, stretch)


def poses_of(take: Take) -> Poses:
    """Convert a take to poses of its figure's rig: the inverse of `take_of`."""
    figure = take.figure
    return Poses(figure.names, take.heads, rotation.multiply(take.world, figure.calibration))


def hinged_poses_of(take: Take) -> Poses:
    """Convert a take to poses whose elbows and knees are pure hinges, as IK makes them.

    The joints are where `poses_of` puts them.
    """
    figure, world = take.figure, take.world.copy()
    for limbs, bends in ((ARMS, -1), (LEGS, 1)):
        for limb in limbs:
            upper, lower, end = (figure.roles[role] for role in limb.joints)
            up, lower_up = (
                unit(take.heads[:, a] - take.heads[:, b]) for a, b in ((upper, lower), (lower, end))
            )
            world[:, upper] = hinges.turned_to_bend(world[:, upper], bends * cross(up, lower_up))
            axis = figure.standing[lower] - figure.standing[end]
            world[:, lower] = rotation.aimed(world[:, upper], axis, lower_up)
    return Poses(figure.names, take.heads, rotation.multiply(world, figure.calibration))


def _blank_figure(humanoid: Humanoid, sampled: Collection[str] = ()) -> Figure:
    """Build the figure's hierarchy and roles, with no lengths or calibration yet.

    A hand or a foot that the rig lacks gets a bone whose name the rig does not use.
    """
    skeleton, bone_of = humanoid.skeleton, dict(humanoid.roles)
    known = set(sampled or skeleton.names)
    parent_of: dict[str, str | None] = {bone_of["pelvis"]: None}

    def hang(top: str, chain: Sequence[str]) -> None:
        """Add `chain` under `top`, with the rig's bones in between if it has them in line."""
        for upper, lower in pairwise([top, *chain]):
            line = skeleton.path(upper, lower) if lower in skeleton.index else []
            for above, below in pairwise(
                [bone for bone in line if bone in known] or [upper, lower]
            ):
                parent_of.setdefault(below, above)

    hang(bone_of["pelvis"], [*humanoid.spine, *humanoid.neck])
    for side in SIDES:
        for role in (f"hand.{side}", f"foot.{side}"):
            bone_of.setdefault(role, role + "_" * (role in skeleton.index))
        for top, parts in ((humanoid.spine[-1], ARM), (bone_of["pelvis"], LEG)):
            hang(top, [bone for part in parts if (bone := bone_of.get(f"{part}.{side}"))])
        for role, (bone, above) in _knuckles(humanoid, side).items():
            if bone in known and bone not in parent_of:
                bone_of[role], parent_of[bone] = bone, above

    names, count = tuple(parent_of), len(parent_of)
    parents = tuple(-1 if bone is None else names.index(bone) for bone in parent_of.values())
    roles = {role: names.index(bone) for role, bone in bone_of.items() if bone in names}
    offsets, soles = np.zeros((count, 3)), np.zeros((2, 2, 3))
    return Figure(names, parents, offsets, rotation.identity(count), roles, soles)


def _knuckles(humanoid: Humanoid, side: str) -> dict[str, tuple[str, str]]:
    """Map each knuckle's role, such as `index2.L`, to its bone and the bone above."""
    if (hand := humanoid.roles.get(f"hand.{side}")) is None:
        return {}
    digits: dict[str, list[str]] = {}
    for bone in humanoid.skeleton.subtree(hand)[1:]:
        word = next((word for word in _DIGITS if word in bone.lower()), None)
        if word and part_of(bone) in ("finger", "thumb") and not _PALM.search(bone):
            digits.setdefault(_DIGIT_SYNONYMS.get(word, word), []).append(bone)
    return {
        f"{digit}{number + 1}.{side}": (bone, [hand, *bones][number])
        for digit, bones in digits.items()
        for number, bone in enumerate(bones[:_KNUCKLES])
        if len(digits) >= _FEWEST_DIGITS
    }


def _subsample(clips: Sequence[Poses]) -> Poses:
    """Join the clips, and keep at most `_MOST_FRAMES` evenly spaced frames."""
    poses = Poses.joined(clips)
    return poses[:: -(-len(poses) // _MOST_FRAMES)]


def _world_rotations(figure: Figure, poses: Poses) -> Array:
    """Return the world rotations of the figure's bones in the rig's `poses`."""
    leaders: list[int] = []
    for bone, name in enumerate(figure.names):
        leaders.append(bone if name in poses.bones else leaders[figure.parents[bone]])
    turned = poses.only(figure.names[bone] for bone in leaders).rotations
    return rotation.multiply(turned, rotation.inverse(figure.calibration[leaders]))


def _mean_rotations(poses: Poses, frames: Array, weights: Array | None = None) -> dict[str, Array]:
    """Average each bone's rotation relative to coordinate `frames`, `(frames, bones or 1, 4)`."""
    seen = rotation.relative(frames, poses.rotations).swapaxes(0, 1)
    weights = np.ones(len(poses)) if weights is None else weights
    return {bone: rotation.mean(own, weights) for bone, own in zip(poses.bones, seen, strict=True)}


def _standing_poses(humanoid: Humanoid, rest: Poses, moving: Poses) -> tuple[Poses, Array, Array]:
    """Return the poses that show how the rig stands, a level frame for each, and their weights."""
    is_rest = stance.rests_standing(humanoid)
    poses = rest if is_rest else moving
    feet, hips, shoulders = (humanoid.between(poses, p) for p in ("foot", "thigh", "upper_arm"))
    up = stance.AXES[stance.nearest_axis((shoulders - feet)[0])] if is_rest else Z
    lean = np.maximum(angle_between(hips - feet, up), angle_between(shoulders - hips, up))
    ups = np.where(lean[:, None] < 2 * _UPRIGHT, up, unit(shoulders - hips))
    weights = np.exp(-((lean / _UPRIGHT) ** 2)) + 1e-6
    return poses, rotation.from_axes(ups, humanoid.across(poses, "thigh")), weights


def _calibrate_limbs(humanoid: Humanoid, poses: Poses, trunk: dict[str, Array]) -> dict[str, Array]:
    """Calibrate the long bones to their hinges, and the hands, given the `trunk`'s calibration."""
    limbs, roles = (*ARMS, *LEGS), humanoid.roles
    joints = np.array([[humanoid.joint(poses, role) for role in limb.joints] for limb in limbs])
    up, lower_up = unit(joints[:, :2] - joints[:, 1:]).transpose(1, 2, 0, 3)
    carriers = [humanoid.spine[-1] if limb in ARMS else roles["pelvis"] for limb in limbs]
    unturned = rotation.inverse(np.array([trunk[bone] for bone in carriers]))
    base = rotation.aimed(rotation.multiply(poses.only(carriers).rotations, unturned), Z, up)
    bends = np.array([[-1 if limb in ARMS else 1] for limb in limbs])
    normal = hinges.bend_normal(base, up, lower_up, bends)
    untwisted = rotation.rotate(base, X)
    hinge = normal * norm(normal)[..., None] + _SLIGHT_BEND**2 * untwisted
    uppers = poses.only(roles[limb.upper] for limb in limbs)
    turned = uppers.rotations
    axes = rotation.from_axes(*(rotation.unrotate(turned, a).mean(axis=0) for a in (up, hinge)))
    aimed = rotation.aimed(rotation.multiply(turned, axes), Z, up)
    upper, lower = hinges.hinged(aimed, lower_up, normal)
    turns = _mean_rotations(uppers, upper)
    turns |= _mean_rotations(poses.only(roles[limb.lower] for limb in limbs), lower)
    for side, arm in enumerate(ARMS):
        if hand := roles.get(arm.end):
            turns[hand] = _calibrate_hand(humanoid, poses, hand, lower[:, side])
    return turns


def _calibrate_hand(humanoid: Humanoid, poses: Poses, bone: str, forearm: Array) -> Array:
    """Point a hand along its fingers or its bone, if either is in line, with the thumb forward."""
    skeleton, seen = humanoid.skeleton, rotation.relative(poses.rotation(bone), forearm)
    along, across = (rotation.rotate(seen, axis).mean(axis=0) for axis in (-Z, X))
    tips = {b: skeleton.in_bone_frame(bone, skeleton.tail(b)) for b in skeleton.subtree(bone)[1:]}
    thumb = sum((tip for b, tip in tips.items() if part_of(b) == "thumb"), np.zeros(3))
    for clue in (sum(tips.values(), -thumb), skeleton.in_bone_frame(bone, skeleton.tail(bone))):
        if norm(clue) > TINY and angle_between(clue, along) < _WRIST_AT_EASE:
            along = unit(clue)
            break
    if norm(from_thumb := cross(along, unit(thumb))) > _THUMB_ASIDE:
        across = -from_thumb
    return rotation.inverse(rotation.from_axes(-along, across))


def _flat_foot_poses(
    humanoid: Humanoid, clips: Sequence[Poses], rate: float, side: str
) -> Poses | None:
    """Select the poses in which one foot stands flat, or None if there are too few."""
    foot, found = humanoid.roles.get(f"foot.{side}"), []
    for poses in clips if foot else ():
        hip, knee, ankle = (humanoid.joint(poses, f"{p}.{side}") for p in ("thigh", "shin", "foot"))
        turned = poses.rotation(humanoid.roles[f"foot.{side}"])
        spin = rotation.angle(rotation.relative(turned[:-1], turned[1:])) * rate
        is_under = angle_between([hip - ankle, knee - ankle], Z).max(axis=0) < _STANDING_LEG
        if is_under.any():
            is_low = ankle[:, 2] < np.percentile(ankle[is_under, 2], 10) + 0.05 * norm(knee - ankle)
            found.append(poses[np.flatnonzero((is_under & is_low)[1:] & (spin < _STILL_FOOT))])
    return _subsample(found) if sum(map(len, found)) >= _FLAT_SECONDS * rate else None


def _calibrate_foot(
    humanoid: Humanoid,
    turns: dict[str, Array],
    side: str,
    flat: Poses | None,
    rest: Poses,
    standing: Poses,
) -> dict[str, Array]:
    """Calibrate a foot and its toe to lie flat on the floor and point straight ahead."""
    shin, foot, toe = (humanoid.roles.get(f"{p}.{side}") for p in ("shin", "foot", "toe"))
    if shin is None or foot is None:
        return {}
    poses, up = (rest if flat is None else flat), Z
    if flat is None and not stance.rests_upright(humanoid):
        # With no floor to go by, a foot is taken to be square to its shin.
        poses = standing
        up = poses.head(shin) - poses.head(foot)
    turned = poses.rotation(foot)
    hinge = rotation.rotate(poses.rotation(shin), rotation.unrotate(turns[shin], X))
    up, across = (np.median(rotation.unrotate(turned, axis), axis=0) for axis in (up, hinge))
    frame = rotation.from_axes(up, across)
    if toe is None:
        return {foot: rotation.inverse(frame)}
    to_toe = rotation.unrotate(turned, poses.head(toe) - poses.head(foot)).mean(axis=0)
    ahead = rotation.unrotate(frame, to_toe) * [1, 1, 0]
    if angle_between(ahead, -Y) < _WIDEST_TOE_OUT:
        frame = rotation.multiply(frame, rotation.between(-Y, ahead))
    level = rotation.multiply(turned, frame)
    return {foot: rotation.inverse(frame)} | _mean_rotations(poses.only([toe]), level[:, None])


def _offsets(humanoid: Humanoid, figure: Figure, poses: Poses, world: Array) -> Array:
    """Measure the bones' offsets in the poses, not at rest, since clips may key positions."""
    role_of = {bone: role for role, bone in figure.roles.items()}
    joints = [
        poses.head(name) if name in poses.bones else humanoid.joint(poses, role_of[bone])
        for bone, name in enumerate(figure.names)
    ]
    heads = np.stack(joints, axis=1)
    spans = heads - heads.take(figure.parents, 1)
    spans[:, 0] = heads[:, 0] - humanoid.between(poses, "thigh")
    return rotation.unrotate(world.take([0, *figure.parents[1:]], 1), spans)
