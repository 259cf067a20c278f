"""How hard each line pulls, and how that tires it.

Joint torques are shared out by the least sum of squared efforts, with no line pushing. The legs'
take in the ground's forces.
"""

from __future__ import annotations

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, dot
from ..body.model import Body, Physique, build_body
from ..body.motion import Motion
from ..body.segments import LEG_SEGMENTS, pair
from ..dynamics import ground
from ..dynamics.inverse import MassModel, axes_and_forces, world_torques
from ..fatigue.model import compartments
from ..fatigue.solve import kinetics
from ..progress import finish
from ..skeleton.body_fit import SKULL_CENTRE
from ..skeleton.bulk import usual_soles
from ..skeleton.skeleton import Poses
from . import postures
from .model import MuscleSet
from .moments import SEGMENT_ROWS, Levers
from .tracing import Placements, blocks

_RESERVE = 0.3  # N·m: a torque left unmet by this much costs as much as one line's full effort
_MOST_ROUNDS = 60
_STEP_SHARES = np.append(0.5 ** np.arange(14), 0.0)[:, None]
_BLOCK_FRAMES = 64
_LEAST_FRAMES = 4  # fewer tell nothing of acceleration


def effort(
    levers: Levers,
    poses: Poses,
    rate: float,
    physique: Physique,
    placements: Placements | None = None,
    up: Array = Z,
) -> Array:
    """`(frames, lines)`, from 0 to 1 of each line's strength. `up` is in the space of the poses."""
    torques = joint_torques(levers, poses, rate, physique, up)
    return effort_for(torques, levers, poses, physique, placements)


def effort_for(
    torques: Array,
    levers: Levers,
    poses: Poses,
    physique: Physique,
    placements: Placements | None = None,
) -> Array:
    """The same for any part of a clip, given its rows of `joint_torques`."""
    muscles = levers.tracer.muscles
    forces = np.array([muscle.force for muscle in muscles.muscles])
    forces = forces * muscles.binding.metres * (physique.mass / Physique().mass) ** (2 / 3)
    efforts = np.empty((len(poses), len(forces)))
    for block in blocks(len(poses), _BLOCK_FRAMES):
        arms = levers.moment_arms(poses[block], placements and placements[block])
        gains = np.zeros((len(arms), len(levers.coordinates), len(forces)))
        gains[:, levers.turns, levers.lines] = arms * forces[levers.lines]
        efforts[block] = shared_out(gains, torques[block])
    return np.minimum(efforts, 1.0)


def joint_torques(
    levers: Levers, poses: Poses, rate: float, physique: Physique, up: Array = Z
) -> Array:
    """N·m `(frames, coordinates)`. A single pose is held still against gravity."""
    binding, upright = levers.tracer.muscles.binding, rotation.between(np.asarray(up, float), Z)
    parts = (_read(levers, poses[block]) for block in blocks(len(poses), _BLOCK_FRAMES))
    roots, turns, axes = map(np.concatenate, zip(*parts, strict=True))
    motion = Motion(rate, roots * binding.metres, turns).turned(upright)
    neck = (binding.parts["head"].origin[2] - binding.joints["head"][2]) * binding.metres
    offsets = postures.joint_offsets(binding) * binding.metres
    body = build_body(physique, offsets, neck + SKULL_CENTRE * physique.height)
    if len(motion) < _LEAST_FRAMES:
        torques = np.vstack([_world_torques(body, motion[i : i + 1]) for i in range(len(motion))])
    else:
        smooth = _world_torques(body, kinetics.prepared(motion))
        torques = signals.resample(smooth, kinetics.RATE, motion.times)
    return dot(
        rotation.unrotate(upright, torques)[:, [c.segment for c in levers.coordinates]], axes
    )


def _read(levers: Levers, poses: Poses) -> tuple[Array, Array, Array]:
    """The root, the segments' rotations, and the coordinates' axes."""
    moved = levers.tracer.frames.derived(levers.tracer.of_bones(poses))
    turns = rotation.from_matrix(moved[:, SEGMENT_ROWS, :3, :3])
    return levers.joints(moved)[:, 0], turns, levers.axes(moved)


def _world_torques(body: Body, motion: Motion) -> Array:
    axes, forces = axes_and_forces(MassModel.of(body), motion.extended())
    torques, feet = world_torques(axes[1:-1], forces), pair("foot")
    soles = rotation.rotate(motion.rotations[:, feet, None], usual_soles(body.size))
    legs = ground.support_of(body, motion, motion.joint_positions(body)[:, feet, None] + soles)
    torques[:, LEG_SEGMENTS] = rotation.rotate(
        motion.rotations[:, ground.LEG_PARENTS], legs.torques
    )
    return torques


def shared_out(gains: Array, torques: Array) -> Array:
    """Efforts ≥ 0 with the least sum of squares, for `gains @ efforts ≈ torques` in every frame.

    Newton's method on the dual, which has one unknown for each torque: solve with the lines that
    pull, see which lines that makes pull, and repeat until they are the same.
    """
    reserve = _RESERVE**2 * np.eye(gains.shape[1])
    prices, efforts = np.zeros_like(torques), np.zeros((len(gains), gains.shape[2]))
    moving = np.arange(len(gains))
    for _ in range(_MOST_ROUNDS):
        rows, pulls = gains[moving], efforts[moving] >= 0
        matrix = (rows * pulls[:, None]) @ rows.swapaxes(1, 2) + reserve
        step = np.linalg.solve(matrix, torques[moving, :, None])[..., 0] - prices[moving]
        # Whole steps can go round in circles, so the best of several lengths is taken.
        tries = prices[moving, None] + _STEP_SHARES * step[:, None]
        tried = tries @ rows
        pulled = np.maximum(tried, 0)
        costs = dot(pulled, pulled) + dot(tries, _RESERVE**2 * tries - 2 * torques[moving, None])
        best = np.arange(len(moving)), costs.argmin(axis=1)
        prices[moving], efforts[moving] = tries[best], tried[best]
        moving = moving[
            ((tried[:, 0] >= 0) != pulls).any(axis=1) & (costs.min(axis=1) < costs[:, -1])
        ]
        if not len(moving):
            break
    return np.maximum(efforts, 0.0)


def fatigue(
    muscles: MuscleSet,
    efforts: Array,
    rate: float,
    floor: Array | float = 0.0,
    prior_seconds: float = 0.0,
    build_up: float = 1.0,
) -> Array:
    """Each line's fatigued share `(frames, lines)`, with the dials of the fatigue settings."""
    regions = [muscle.region for muscle in muscles.muscles]
    floors = np.broadcast_to(floor, len(efforts))
    return finish(
        compartments.shares(efforts, rate, floors, prior_seconds, build_up, regions=regions)
    )[1]
