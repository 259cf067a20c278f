"""Turning a plan into a clip, by hanging the body on the path of its centre of mass."""

from __future__ import annotations

from functools import cache

import numpy as np

from .. import euler, kinematics, rotation, signals
from ..arrays import TINY, Array, X, Y, Z, cross, norm
from ..body.model import GRAVITY, Body, Physique, build_body
from ..body.segments import INDEX, PARENTS, SEGMENTS, SIDES
from ..contact.footsteps import Footsteps, FootTrack
from ..libraries import loading
from ..motion.puppet import MIRROR, OFFSETS, RATE, REST, Puppet
from ..skeleton.clip import Clip
from . import balance
from .plan import OUTWARD, STANCE_WIDTH, TOE_OUT, BodyAngles, Choreography

HEEL = np.array([0.0, 0.04, -REST["foot.L"][2]])
"""The point of the sole that a landing foot turns about, from the ankle."""

_SOLES = np.array([[HEEL, OFFSETS["toe.L"]]] * 2)
_LEG = 0.9945 * (REST["thigh.L"][2] - REST["foot.L"][2])  # just short of where the IK stops
_STANDING_HEIGHT = 0.9435  # m, of the pelvis: just low enough to soften the knees
_PASSES = 5  # each leaves about a sixth of the error
_EASE_SECONDS = 0.45  # the body stands still for about this long at a plan's ends
_LEAN = 0.6  # the trunk's share of the tilt of the floor's force: the legs take the rest
_ARM = ("upper_arm", "forearm", "hand")
_HANG = {side: rotation.from_rotvec(mirror[0] * np.pi / 2 * Y) for side, mirror in MIRROR.items()}


def perform(plan: Choreography) -> Clip:
    """Animate the demo skeleton through a plan, with its weight balanced over its feet."""
    time, posture = plan.time, plan.posture
    places, headings = np.outer(OUTWARD, [STANCE_WIDTH, 0]), np.radians(OUTWARD * TOE_OUT)
    steps = Footsteps(plan.steps, places, headings, _SOLES)
    feet = {side: steps.track(n, time, posture.heels[:, n]) for n, side in enumerate(SIDES)}
    load = sum(foot.load for foot in feet.values()) + np.zeros(len(time))
    pressure = sum(foot.pressure * (foot.load + TINY)[:, None] for foot in feet.values())
    upright = rotation.from_rotvec(np.radians(plan.heading)[:, None] * Z)
    shift = rotation.rotate(upright, posture.weight)[:, :2]
    pressure = pressure / (load + 2 * TINY)[:, None] + shift
    # Without this, a shift of weight would reach back to the first frame and on to the last.
    is_under_way = signals.smoothstep(np.minimum(time, time[-1] - time) / _EASE_SECONDS)[:, None]

    steady = balance.ground_track(pressure, np.full(len(time), _STANDING_HEIGHT))
    root = np.column_stack([steady, np.full(len(time), _STANDING_HEIGHT)])
    puppet = Puppet(root, _upper_body(posture, upright, _tilt(steady) * is_under_way))
    for _ in range(_PASSES):
        _pose_legs(puppet, feet)
        centre = _centre_of_mass(puppet)
        ceiling = centre[:, 2] + _headroom(puppet, feet)
        heights = balance.height(centre[0, 2] + posture.weight[:, 2], ceiling, load == 0)
        path = np.column_stack([balance.ground_track(pressure, heights), heights])
        at_rest = np.column_stack([pressure, np.full(len(time), centre[0, 2])])
        at_rest = np.where(time[:, None] < time[-1] / 2, at_rest[0], at_rest[-1])
        puppet.root = puppet.root + at_rest + (path - at_rest) * is_under_way - centre
    _pose_legs(puppet, feet)
    return puppet.clip()


def _tilt(track: Array) -> Array:
    """Find rotation vectors that lean into a start, a stop or a turn, but not into each step."""
    with loading("SciPy"):
        from scipy.ndimage import gaussian_filter1d

    acceleration = np.pad(signals.second_derivative(track, RATE), [(1, 1), (0, 1)])
    return _LEAN * cross(Z, gaussian_filter1d(acceleration, 0.45 * RATE, axis=0)) / GRAVITY


def _upper_body(posture: BodyAngles[Array], upright: Array, tilt: Array) -> dict[str, Array]:
    leaning = rotation.multiply(rotation.from_rotvec(tilt), upright)
    pelvis, chest, head = (
        rotation.multiply(base, euler.to_rotations(np.radians(angles), "ZXY"))
        for base, angles in (
            (leaning, posture.pelvis),
            (leaning, posture.chest),
            (upright, posture.head),
        )
    )
    world = {"pelvis": pelvis, "chest": chest, "head": head}
    world["spine"] = rotation.slerp(pelvis, chest, 0.5)
    world["neck"] = rotation.multiply(rotation.slerp(chest, head, 0.5), _bent(np.array(0.1)))
    for side, arm in zip(SIDES, np.radians([posture.left_arm, posture.right_arm]), strict=True):
        outward = MIRROR[side][0]
        forward, out, _, elbow = arm.T
        # The shoulder rises with a raised arm, and follows it forward and back.
        shrug = np.column_stack([0 * out, 0.06 * (forward**2 + out**2) - 0.13, 0.16 * forward])
        world[f"clavicle.{side}"] = rotation.multiply(chest, rotation.from_rotvec(-outward * shrug))
        turn = chest
        shoulder = rotation.from_swing_twist(-arm[:, :3] * [1, outward, outward])
        for part, joint in zip(_ARM, (shoulder, _bent(-elbow), rotation.IDENTITY), strict=True):
            turn = rotation.multiply(turn, joint)
            world[f"{part}.{side}"] = rotation.multiply(turn, _HANG[side])
    return world


def _bent(angle: Array) -> Array:
    return rotation.from_rotvec(angle[..., None] * X)


def _pose_legs(puppet: Puppet, feet: dict[str, FootTrack]) -> None:
    facing = rotation.rotate(puppet.world["pelvis"], -Y) * [1, 1, 0]
    for side, foot in feet.items():
        puppet.world[f"foot.{side}"], puppet.world[f"toe.{side}"] = foot.turn, foot.toe_turn
        puppet.reach(f"foot.{side}", foot.ankle, 2 * foot.ahead + facing, X)


def _headroom(puppet: Puppet, feet: dict[str, FootTrack]) -> Array:
    """Measure how far the pelvis could rise before it pulled a planted foot off the floor."""
    room = np.full(len(puppet.root), np.inf)
    for side, foot in feet.items():
        leg = puppet.place(f"thigh.{side}") - foot.ankle
        rise = np.sqrt(np.maximum(_LEG**2 - norm(leg[:, :2]) ** 2, 0)) - leg[:, 2]
        room = np.where(foot.is_down, np.minimum(room, rise), room)
    return room


def _centre_of_mass(puppet: Puppet) -> Array:
    body = _body()
    world = np.stack([puppet.world[segment] for segment in SEGMENTS], axis=1)
    joints = kinematics.world_positions(PARENTS, world, body.offsets)
    return puppet.root + body.centre_of_mass(world, joints)


@cache
def _body() -> Body:
    """Build the puppet's masses, in its T-pose. The head's segment starts at the neck's base."""
    offsets = np.array([OFFSETS["neck" if name == "head" else name] for name in SEGMENTS])
    body = build_body(Physique(), offsets, head_reach=0.17)
    for side in SIDES:  # the other centres follow the offsets, but a hand's is taken to hang
        hand = INDEX[f"hand.{side}"]
        body.centres[hand] = rotation.unrotate(_HANG[side], body.centres[hand])
    return body
