"""Ground reaction forces, and the torques that they ask of the legs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, cross, dot
from ..body.model import GRAVITY, Body
from ..body.motion import Motion
from ..body.segments import LEG_SEGMENTS, PARENTS, pair
from ..contact.detection import Contacts
from . import pressure
from .inverse import axes_and_forces, gravity_forces, world_torques
from .loads import load_points
from .weight_support import weight_on_legs

LEG_PARENTS = [PARENTS[segment] for segment in LEG_SEGMENTS]


@dataclass(frozen=True)
class Support:
    """The ground's support of a body over a motion."""

    contacts: Contacts
    forces: Array
    """The force on each foot, `(frames, 2, 3)` N in the world."""
    centres: Array
    """Each foot's centre of pressure, `(frames, 2, 3)`."""
    torques: Array
    """The torques of `LEG_JOINTS`, `(frames, 6, 3)` N·m in the parents' frames."""
    bearing: Array
    """How far the body is on its legs, `(frames,)` from 0 to 1."""


def support_of(body: Body, motion: Motion, soles: Array, masses: Array | None = None) -> Support:
    """Estimate the contacts, the ground's forces and the legs' torques of a smooth `motion`.

    `masses` are the kg `(frames, 3)` that it carries at each of `loads.PLACES`.
    """
    extended, joints = motion.extended(), motion.joint_positions(body)
    axes, needs = axes_and_forces(body, extended)
    free = world_torques(axes[1:-1], needs)
    path = extended.root + dot(axes, body.first_moments) / body.physique.mass
    force = body.physique.mass * _against_gravity(path, motion.rate)
    centre, moment, size = path[1:-1], free[:, 0], body.size

    lift = force[:, 2] / (body.physique.mass * GRAVITY)
    contacts = Contacts.find(soles, lift, motion.rate, size)
    bearing = weight_on_legs(motion, joints, centre, soles, lift, size, contacts)
    if bearing.max() < 0.5:
        contacts = contacts.under_body(joints, size)

    if masses is not None:
        points = load_points(body, extended)
        pulls = masses[..., None] * _against_gravity(points, motion.rate)
        force = force + pulls.sum(axis=1)
        moment = moment + cross(points[1:-1] - motion.root[:, None], pulls).sum(axis=1)
    moment = moment - cross(centre - motion.root, force)
    touch = signals.envelope(contacts.planted * 1.0, 1)
    hips = joints[:, pair("thigh")]
    forces, centres = pressure.split_between_feet(force, moment, centre, hips, soles, touch)
    forces *= (bearing * touch.max(axis=(1, 2)))[:, None, None]

    # A leg that is down but does not bear lies on something, and need not hold itself up.
    resting = np.repeat((1 - bearing[:, None]) * touch.max(axis=2), 3, axis=1)[..., None]
    weights = world_torques(axes[1:-1], gravity_forces(body))
    levers = np.repeat(centres, 3, axis=1) - joints[:, LEG_SEGMENTS]
    world = free[:, LEG_SEGMENTS] - resting * weights[:, LEG_SEGMENTS]
    world -= cross(levers, np.repeat(forces, 3, axis=1))
    torques = rotation.unrotate(motion.rotations[:, LEG_PARENTS], world)
    return Support(contacts, forces, centres, torques, bearing)


def _against_gravity(path: Array, rate: float) -> Array:
    """Find the force on each kilogram that follows an extended `path`."""
    return signals.second_derivative(path, rate) + GRAVITY * Z
