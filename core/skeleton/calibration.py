"""Between a rig's own bone poses and a figure's takes.

Each bone gets one constant turn onto the figure. Limbs get theirs from geometry, as the body's
segments do. The trunk and the feet get theirs from how the rig stands: at rest, if that is a
standing pose, and in its clips.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import kinematics, rotation
from ..arrays import Array, X, Y, Z, angle_between, cross, norm, unit
from ..body.segments import SIDES
from . import bulk, stance
from .body_fit import Fitter, turned_to_bend
from .figure import Figure
from .humanoid import Humanoid
from .outline import Outline
from .roles import ARMS, LEGS
from .skeleton import Poses
from .take import Take

_GLANCES = 1200  # frames; more tell nothing new of a constant
_LIMBS = ("upper_arm", "forearm", "hand", "thigh", "shin")
_UPRIGHT = np.radians(12)
_STANDING_LEG = np.radians(45)
_STILL_FOOT = 0.6  # rad/s
_FLAT_SECONDS = 0.25  # a runner's foot is never still for so long, and may never be flat
_SAME_PLACE = 5e-4  # metres, on a grown person
_WIDEST_TOE_OUT = np.radians(40)


def figure_of(
    humanoid: Humanoid,
    clips: Sequence[Poses] = (),
    rate: float = 30.0,
    floor: float | None = None,
    skin: Array | None = None,
) -> Figure:
    """The rig's figure. The rig and its `clips`, of the `Outline`'s bones, are upright in metres.

    `floor` is the height that the rest pose stands on, and `skin` its vertices, if they are known.
    """
    outline = Outline.of(humanoid)
    rest = humanoid.skeleton.rest(outline.bones)
    moving = Poses.joined(clips).only(outline.bones) if clips else rest
    glances = moving[:: -(-len(moving) // _GLANCES)]
    fitter = Fitter(humanoid, glances)
    easy, level, weights = _at_ease(humanoid, rest, glances)

    turns = {bone: _turn_of(easy, bone, level, weights) for bone in outline.bones}
    for side in SIDES:
        turns |= _limb_turns(humanoid, fitter, side)
        flat = _flat_footed(humanoid, clips, rate, side)
        turns |= _foot_turns(humanoid, fitter, turns, side, flat, rest)
    for bone in outline.followers:
        above = outline.above(bone)
        turns[bone] = _turn_of(
            rest, bone, rotation.multiply(rest.rotation(above), rotation.inverse(turns[above]))
        )

    calibration = np.array([turns.get(name, rotation.IDENTITY) for name in outline.names])
    count = len(outline.names)
    figure = Figure(
        outline.names,
        outline.parents,
        np.zeros((count, 3)),
        calibration,
        outline.roles,
        np.zeros((2, 2, 3)),
    )
    figure = replace(figure, offsets=_offsets(humanoid, figure, glances))
    if floor is None or not stance.rests_upright(humanoid):
        return bulk.with_soles(figure, None)
    figure = bulk.with_soles(figure, float(humanoid.between(rest, "foot")[0, 2]) - floor)
    if skin is None:
        return figure
    at_rest = take_of(figure, rest, rate)
    foot, hand = figure.roles["foot.L"], figure.roles["hand.L"]
    flat = at_rest.world[0, foot if figure.names[foot] in rest.bones else 0]
    figure = bulk.with_shoe(figure, rotation.unrotate(flat, skin - at_rest.heads[0, foot]))
    points = rotation.unrotate(
        at_rest.world[0, 0], np.vstack([at_rest.heads[0, hand], skin]) - at_rest.root
    )
    return bulk.with_girth(figure, points[1:], points[0, 0])


def is_figure_of(figure: Figure, humanoid: Humanoid) -> bool:
    """Whether it has that rig's bones at their size, however it was calibrated."""
    outline = Outline.of(humanoid)
    if (figure.names, figure.parents) != (outline.names, outline.parents):
        return False
    rest = humanoid.skeleton.rest(outline.bones)
    heads = poses_of(take_of(figure, rest, 1.0)).only(rest.bones).heads
    return bool(norm(heads - rest.heads).max() < _SAME_PLACE * figure.size)


def take_of(figure: Figure, poses: Poses, rate: float) -> Take:
    """From the poses of the figure's own rig. A bone that they lack follows its parent."""
    world = _world(figure, poses)
    root = poses.head(figure.names[0]) - rotation.rotate(world[:, 0], figure.offsets[0])
    local = kinematics.local_rotations(figure.parents, world)
    return Take(figure, rate, root, rotation.continuous(local))


def poses_of(take: Take) -> Poses:
    """Undo `take_of`."""
    figure = take.figure
    return Poses(figure.names, take.heads, rotation.multiply(take.world, figure.calibration))


def hinged_poses_of(take: Take) -> Poses:
    """With the same joints, but with elbows and knees that do not twist, as IK has them."""
    figure, world = take.figure, take.world.copy()
    for limbs, bends in ((ARMS, -1), (LEGS, 1)):
        for limb in limbs:
            upper, lower, end = (figure.roles[role] for role in limb.joints)
            up, lower_up = (
                unit(take.heads[:, a] - take.heads[:, b]) for a, b in ((upper, lower), (lower, end))
            )
            world[:, upper] = turned_to_bend(world[:, upper], bends * cross(up, lower_up))
            axis = figure.standing[lower] - figure.standing[end]
            world[:, lower] = rotation.aimed(world[:, upper], axis, lower_up)
    return Poses(figure.names, take.heads, rotation.multiply(world, figure.calibration))


def _world(figure: Figure, poses: Poses) -> Array:
    leaders: list[int] = []
    for bone, name in enumerate(figure.names):
        leaders.append(bone if name in poses.bones else leaders[figure.parents[bone]])
    turned = poses.only(figure.names[bone] for bone in leaders).rotations
    return rotation.multiply(turned, rotation.inverse(figure.calibration[leaders]))


def _turn_of(poses: Poses, bone: str, frames: Array, weights: Array | None = None) -> Array:
    """The bone's usual rotation, as `frames` see it."""
    seen = rotation.relative(frames, poses.rotation(bone))
    return rotation.mean(seen, np.ones(len(poses)) if weights is None else weights)


def _at_ease(humanoid: Humanoid, rest: Poses, moving: Poses) -> tuple[Poses, Array, Array]:
    """The poses that show how the rig stands, a level frame facing as each does, and weights."""
    is_rest = stance.rests_standing(humanoid)
    poses = rest if is_rest else moving
    feet, hips, shoulders = (humanoid.between(poses, p) for p in ("foot", "thigh", "upper_arm"))
    up = stance.AXES[stance.nearest_axis((shoulders - feet)[0])] if is_rest else Z
    lean = np.maximum(angle_between(hips - feet, up), angle_between(shoulders - hips, up))
    ups = np.where(lean[:, None] < 2 * _UPRIGHT, up, unit(shoulders - hips))
    weights = np.exp(-((lean / _UPRIGHT) ** 2)) + 1e-6
    return poses, rotation.from_axes(ups, humanoid.across(poses, "thigh")), weights


def _limb_turns(humanoid: Humanoid, fitter: Fitter, side: str) -> dict[str, Array]:
    turns = {}
    for part in _LIMBS:
        if (bone := humanoid.roles.get(role := f"{part}.{side}")) is not None:
            turns[bone] = _turn_of(fitter.poses, bone, fitter.rotations[role], fitter.moving)
    return turns


def _flat_footed(
    humanoid: Humanoid, clips: Sequence[Poses], rate: float, side: str
) -> Poses | None:
    """The poses in which that foot stands flat, if there are enough to go by."""
    foot, found = humanoid.roles.get(f"foot.{side}"), []
    for poses in clips if foot else ():
        hip, knee, ankle = (humanoid.joint(poses, f"{p}.{side}") for p in ("thigh", "shin", "foot"))
        turned = poses.rotation(humanoid.roles[f"foot.{side}"])
        spin = rotation.angle(rotation.relative(turned[:-1], turned[1:])) * rate
        is_under = angle_between([hip - ankle, knee - ankle], Z).max(axis=0) < _STANDING_LEG
        if is_under.any():
            is_low = ankle[:, 2] < np.percentile(ankle[is_under, 2], 10) + 0.05 * norm(knee - ankle)
            found.append(poses[np.flatnonzero((is_under & is_low)[1:] & (spin < _STILL_FOOT))])
    if sum(map(len, found)) < _FLAT_SECONDS * rate:
        return None
    flat = Poses.joined(found)
    return flat[:: -(-len(flat) // _GLANCES)]


def _foot_turns(
    humanoid: Humanoid,
    fitter: Fitter,
    turns: dict[str, Array],
    side: str,
    flat: Poses | None,
    rest: Poses,
) -> dict[str, Array]:
    """Flat on the floor, and pointing straight ahead."""
    shin, foot, toe = (humanoid.roles.get(f"{p}.{side}") for p in ("shin", "foot", "toe"))
    if shin is None or foot is None:
        return {}
    poses, up = (rest if flat is None else flat), Z
    if flat is None and not stance.rests_upright(humanoid):
        # With no floor to go by, a foot is taken to be square to its shin.
        poses = fitter.poses[fitter.neutral > 0]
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
    return {foot: rotation.inverse(frame), toe: _turn_of(poses, toe, level)}


def _offsets(humanoid: Humanoid, figure: Figure, poses: Poses) -> Array:
    """As the poses have them, since clips may key the bones' positions."""
    role_of = {bone: role for role, bone in figure.roles.items()}
    heads = np.stack(
        [
            poses.head(name) if name in poses.bones else humanoid.joint(poses, role_of[bone])
            for bone, name in enumerate(figure.names)
        ],
        axis=1,
    )
    spans = heads - heads[:, list(figure.parents)]
    spans[:, 0] = heads[:, 0] - humanoid.between(poses, "thigh")
    carrying = _world(figure, poses)[:, [0, *figure.parents[1:]]]
    return np.median(rotation.unrotate(carrying, spans), axis=0)
