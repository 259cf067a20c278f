"""Beginning and ending a take at rest, in a given pose, with no foot sliding."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, norm
from ..contact.detection import Contacts
from ..contact.foot_lock import keep_in_reach
from ..contact.footsteps import Footsteps, step_frames
from ..contact.ground import Ground
from ..contact.limb_ik import place_feet
from ..motion.root_motion import RootMotion, moved, on_ground
from ..rotation import yaw
from ..signals import smootherstep, smoothstep
from ..skeleton.take import Take
from ..terrain.walking import walk_over
from .posture import Posture
from .scene import Scene
from .standing import levelled, stood

Floor = float | Ground
"""The height of a level floor, or ground of any shape."""

RAMP = 0.3  # seconds in which time itself speeds up from rest, or slows to it, without a jolt

_BLEND = 0.7  # seconds in which the body leaves its starting pose: about a step
_BRAKING = 0.8  # seconds: a walking body needs this long to stop
_SOON = 1.2  # seconds: a foot that is far out of place cannot wait longer for its swing
_SHORTEST_SWING = 0.13  # seconds: a correction would show in a shorter one
_BEARABLE = 0.07  # metres that a foot may be out of place by, without a step to mend it
_FASTEST = 1.6  # m/s that may be added to a foot's swing before it reads as a kick
_FOOT = 0.2  # m: a foot's length, which weighs its turn against its shift
_STIRRING = 0.12  # m/s: a slower foot is only settling


def eased(
    take: Take, rising: float = RAMP, falling: float = RAMP, seconds: float | None = None
) -> Take:
    """Retime a take to run from rest to rest.

    It gets longer by half of each ramp, or lasts `seconds`.
    """
    count = max(round((seconds or take.seconds + (rising + falling) / 2) * take.rate), 1)
    middles = (np.arange(count) + 0.5) / take.rate
    speeds = smoothstep(middles / max(rising, 1e-6)) * smoothstep(
        middles[::-1] / max(falling, 1e-6)
    )
    return take.at(np.r_[0, np.cumsum(speeds)] / speeds.sum() * take.seconds, take.rate)


def settled(take: Take) -> Take:
    """Ease a take in and out, the more gently the faster it travels at either end."""
    speeds = norm(take.root[[1, -1]] - take.root[[0, -2]]) * take.rate / take.figure.size
    rising, falling = np.minimum(np.interp(speeds, (0, 1.2), (RAMP, _BRAKING)), take.seconds)
    return eased(take, rising, falling)


def trimmed(take: Take) -> Take:
    """Cut off the standing before a take's first step and after its last."""
    feet = take.heads[:, take.figure.pair("foot")]
    speeds = norm(np.diff(feet, axis=0)).max(axis=1) * take.rate
    stirring = np.flatnonzero(speeds > _STIRRING * take.figure.size)
    if not len(stirring):
        return take
    margin = round(RAMP / 2 * take.rate)
    return take[max(stirring[0] - margin, 0) : stirring[-1] + margin + 1]


def place_of(pose: Posture) -> RootMotion:
    """Find where a pose stands, as one frame: midway between the feet, and facing as they do."""
    return RootMotion.of(pose.repeated(1).take(1), np.ones((1, 2, 2), bool))


def on_the_level(standing: Posture, scene: Scene) -> tuple[Posture, float]:
    """Return the pose and the floor from which to make motion that `grounded` will finish."""
    return (standing, scene.floor) if scene.ground is None else (levelled(standing), 0.0)


def grounded(take: Take, standing: Posture, scene: Scene) -> tuple[Take, Array]:
    """Put a take that was made `on_the_level` onto any ground, to go on from `standing`.

    Also returns how far through the new take each of the old one's frames comes, from 0 to 1.
    """
    if scene.ground is None:
        return take, np.linspace(0, 1, len(take))
    over = walk_over(take, scene.ground, scene.floor)
    shares = np.interp(np.arange(len(take)), over.places, np.linspace(0, 1, len(over.places)))
    return starting_in(standing, over.take, scene.ground), shares


def opened(take: Take, standing: Posture, floor: Floor) -> Take:
    """Move a take that starts at rest, so that it goes on from `standing` and faces as it does."""
    return starting_in(standing, moved(take, *_meeting(take, standing, floor)), floor)


def closed(take: Take, standing: Posture, floor: Floor) -> Take:
    """Change a take that ends at rest to end like `standing`. Its start stays as it is."""
    backward = take[::-1]
    own, theirs = _meeting(backward, standing, floor)
    pose = Posture.of(moved(standing.repeated(1).take(take.rate), theirs, own))[0]
    if isinstance(floor, Ground):
        pose = stood(levelled(pose), floor, float(take.soles()[-1, ..., 2].min()))
    return starting_in(pose, backward, floor, keeps_end=True)[::-1]


def starting_in(pose: Posture, take: Take, floor: Floor, *, keeps_end: bool = False) -> Take:
    """Change a take that starts at rest to start in `pose`.

    Each foot stays until it lifts. One that is far out of place and stays down gets a step first.
    One that is near and never lifts stays there, or with `keeps_end` is left as the take has it.
    Ease the result, since a straight knee jumps at the least change in its leg's length.
    """
    figure, rate, feet = take.figure, take.rate, take.figure.pair("foot")
    shifts = pose.heads[feet] - take.heads[0, feet]
    spins = rotation.wrap(yaw(pose.world[feet]) - yaw(take.world[0, feet]))
    offsets = norm(shifts) / figure.size + _FOOT * abs(spins)
    take, held, lifts, lead = _plan_steps(take, offsets, floor)
    follows = (held[-1] < 1) | (not keeps_end)

    # A foot's whole track is turned and shifted as one, so that it rolls as it did.
    ankles, turns = take.heads[:, feet], take.world[:, feet]
    spin = rotation.from_rotvec((follows * held * spins)[..., None] * Z)
    carried = (follows * held)[..., None] * shifts * (1 - Z)
    ankles = ankles[0] + rotation.rotate(spin, ankles - ankles[0]) + carried
    turns = rotation.multiply(spin, turns)

    seconds = min(lead + _BLEND, take.seconds)
    fading = 1 - smootherstep(np.arange(len(take)) / rate / seconds)
    # On a floor a foot may settle as the take has it. On ground its height goes with its place.
    lying = np.where(follows & isinstance(floor, Ground), held, np.minimum(held, fading[:, None]))[
        ..., None
    ]
    tilts = rotation.turn_from(turns[0], pose.world[feet])
    turns = rotation.multiply(rotation.from_rotvec(lying * tilts), turns)
    ankles = ankles + (lying * shifts + lifts[..., None]) * Z

    own = pose.repeated(1).take(rate)
    changes = rotation.to_rotvec(rotation.relative(take.rotations[0], own.rotations[0]))
    changes = rotation.from_rotvec(fading[:, None, None] * changes)
    over_feet = carried.mean(axis=1)
    root = take.root + over_feet + np.outer(fading, pose.root - take.root[0] - over_feet[0])
    body = Take(figure, rate, root, rotation.multiply(take.rotations, changes))

    sunk, near = keep_in_reach(body, ankles, Contacts.of(take, floor).feet)
    edges = np.minimum(np.arange(len(take)), np.arange(len(take))[::-1])
    free = smoothstep(edges / (RAMP * rate))[:, None]
    body = replace(body, root=root + free * (sunk.root - root))
    return place_feet(body, ankles + free[..., None] * (near - ankles), turns)


def halted(course: Posture, standing: Posture, rate: float, floor: Floor) -> Posture:
    """Cut a course short, braking to a stand when the feet are next side by side."""
    take = course[: round(4 * rate)].take(rate)
    soonest = round(_BRAKING / 2 * rate)
    if len(course) < 3 * soonest:
        return course
    is_planted = Contacts.of(take, floor).feet
    left, right = on_ground(take.heads[:, take.figure.pair("foot")]).T
    apart = ((left - right) * np.exp(-1j * yaw(take.rotations[:, 0]))).imag
    is_passing = (apart[1:] * apart[:-1] <= 0) & is_planted[1:].any(axis=1)
    is_slow = norm(np.diff(take.root, axis=0)) * rate < 4 * _STIRRING * take.figure.size
    is_standing = is_slow & is_planted[1:].all(axis=1)
    moments = np.flatnonzero((is_passing | is_standing)[soonest:]) + soonest + 1
    last = moments[0] if len(moments) else 2 * soonest
    braking = eased(take[: last + 1], 0, _BRAKING)
    return Posture.of(eased(closed(braking, standing, floor), rising=0))


def _meeting(take: Take, standing: Posture, floor: Floor) -> tuple[RootMotion, RootMotion]:
    """Find where a take and a pose meet: each one's heading, at the foot that stays down longer."""
    is_up = np.r_[~Contacts.of(take, floor, firm=True).feet, [[True, True]]]
    landing = is_up.argmin(axis=0)  # a runner may have neither foot down
    lifting = [first + is_up[first:, side].argmax() for side, first in enumerate(landing)]
    side = np.argmax(lifting) if landing[0] == landing[1] else landing.argmin()
    foot, first = take.figure.pair("foot")[side], Posture.of(take[:1])[0]
    own, theirs = (
        RootMotion(on_ground(pose.heads[None, foot]), place_of(pose).heading)
        for pose in (first, standing)
    )
    return own, theirs


def _plan_steps(take: Take, offsets: Array, floor: Floor) -> tuple[Take, Array, Array, float]:
    """Plan how each foot makes up its offset: in a swing of the take, or in a step put before it.

    Returns the longer take, each foot's share of its offset and its lift, and the added seconds.
    """
    rate, contacts = take.rate, Contacts.of(take, floor, firm=True)
    swings = [_find_swing(~contacts.feet[:, foot], offsets[foot], rate) for foot in range(2)]
    # A foot that is in the air comes down last, or neither would bear the weight.
    stepping = [foot for foot in contacts.clearance[0].argsort() if swings[foot] is None]
    lead = len(stepping) * step_frames(rate)
    take = take[np.r_[np.zeros(lead, int), np.arange(len(take))]]
    steps, frames = Footsteps.in_turn(take, slice(0, lead), stepping), np.arange(len(take))
    mended = smoothstep(steps.progress(frames / rate))
    for foot, swing in enumerate(swings):
        if swing:
            mended[:, foot] = signals.eased(frames - lead, swing)
    return take, 1 - mended, steps.arcs(frames / rate), lead / rate


def _find_swing(is_up: Array, offset: float, rate: float) -> tuple[int, int] | None:
    """Find the frames between which a foot can make up its offset unseen, or `None` to step."""
    for start, stop in zip(*signals.runs(is_up), strict=True):
        seconds = (stop - 1 - start) / rate
        is_in_time = start < _SOON * rate or offset < _BEARABLE
        if is_up[start] and is_in_time and seconds >= max(_SHORTEST_SWING, offset / _FASTEST):
            return start, stop - 1
    return (len(is_up), len(is_up) + 1) if offset < _BEARABLE else None
