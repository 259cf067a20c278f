"""Solve for each line's effort by static optimization, and for the fatigue that it causes.

Joint torques are distributed by the least sum of squared efforts, with no line pushing. The legs'
torques include the ground's forces.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from .. import rotation, signals
from ..arrays import Array, Z, dot
from ..body.model import Body, Physique, build_body
from ..body.motion import Motion
from ..body.segments import LEG_SEGMENTS, PARENTS, TIRING, pair
from ..dynamics import ground, loads
from ..dynamics.inverse import axes_and_forces, world_torques
from ..fatigue.model import compartments
from ..fatigue.settings import props
from ..fatigue.settings.values import at_frames
from ..fatigue.solve import kinetics
from ..progress import Job, finish
from ..skeleton.dimensions import usual_soles
from ..skeleton.figure import SKULL_CENTRE
from ..skeleton.skeleton import Poses
from . import postures
from .model import MuscleSet
from .moments import SEGMENT_ROWS, MomentArmSolver
from .tracing import Placements, blocks

_RESERVE = 0.3  # N·m: a torque left unmet by this much costs as much as one line's full effort
_MOST_ROUNDS = 60  # of Newton's method: a bound for a frame that does not settle
_STEP_SHARES = np.append(0.5 ** np.arange(14), 0.0)[:, None]  # the line search; 0 is "stay"
_BLOCK_FRAMES = 64  # bounds the memory of the gain matrices
_LEAST_FRAMES = 4  # fewer tell nothing of acceleration
_EASE_SECONDS = 0.25  # before and after a load's frames, as in a bake of fatigue


def solve(
    solver: MomentArmSolver,
    poses: Poses,
    rate: float,
    physique: Physique,
    placements: Placements | None = None,
    up: Array = Z,
    masses: Array | None = None,
) -> Job[Array]:
    """Solve for the efforts `(frames, lines)`, from 0 to 1 of each line's strength.

    `up` is in the space of the poses. `masses` are the kg `(frames, 3)` held at `loads.PLACES`.
    """
    muscles = solver.tracer.muscles
    torques = joint_torques(solver, poses, rate, physique, up, masses)
    forces = np.array([muscle.force for muscle in muscles.muscles])
    forces = forces * muscles.binding.metres * (physique.mass / Physique().mass) ** (2 / 3)
    efforts = np.empty((len(poses), len(forces)))
    for block in blocks(len(poses), _BLOCK_FRAMES):
        arms = solver.moment_arms(poses[block], placements and placements[block])
        gains = np.zeros((len(arms), len(solver.coordinates), len(forces)))
        gains[:, solver.angles, solver.lines] = arms * forces[solver.lines]
        efforts[block] = static_optimization(gains, torques[block])
        yield block.start / len(poses)
    return np.minimum(efforts, 1.0)


def held_masses(
    held: Sequence[props.Entry], frames: Array, curves: Mapping[str, Array], frame_rate: float
) -> Array | None:
    """Sum the settings' loads at `frames`, as `(frames, 3)` kg. `curves` are as in `at_frames`."""
    masses = np.zeros((len(frames), len(loads.PLACES)))
    for load in held:
        mass = np.clip(np.nan_to_num(at_frames(load["mass"], frames, curves)), 0, props.HEAVIEST)
        if span := load["frames"]:
            outside = np.maximum(span[0] - frames, frames - span[1])
            mass = mass * signals.smoothstep(1 - outside / (_EASE_SECONDS * frame_rate))
        masses += np.outer(mass, props.SHARES[load["at"]])
    return masses if masses.any() else None


def joint_torques(
    solver: MomentArmSolver,
    poses: Poses,
    rate: float,
    physique: Physique,
    up: Array = Z,
    masses: Array | None = None,
) -> Array:
    """Compute the torques in N·m, `(frames, coordinates)`. A single pose is held still."""
    binding, upright = solver.tracer.muscles.binding, rotation.between(np.asarray(up, float), Z)
    parts = (_segment_motion(solver, poses[block]) for block in blocks(len(poses), _BLOCK_FRAMES))
    roots, turns, axes = map(np.concatenate, zip(*parts, strict=True))
    motion = Motion(rate, roots * binding.metres, turns).turned(upright)
    neck = (binding.parts["head"].origin[2] - binding.joints["head"][2]) * binding.metres
    offsets = postures.joint_offsets(binding) * binding.metres
    body = build_body(physique, offsets, neck + SKULL_CENTRE * physique.height)
    if len(motion) < _LEAST_FRAMES:
        torques = np.vstack(
            [
                _world_torques(body, motion[row], None if masses is None else masses[row])
                for row in blocks(len(motion), 1)
            ]
        )
    else:
        smooth = kinetics.prepared(motion)
        held = None if masses is None else signals.interpolated(smooth.times, motion.times, masses)
        torques = signals.resample(_world_torques(body, smooth, held), kinetics.RATE, motion.times)
    segments = [coordinate.segment for coordinate in solver.coordinates]
    return dot(rotation.unrotate(upright, torques)[:, segments], axes)


def _segment_motion(solver: MomentArmSolver, poses: Poses) -> tuple[Array, Array, Array]:
    """Return the root's path, the segments' rotations, and the coordinates' axes."""
    moved = solver.tracer.frames.at(poses)
    turns = rotation.from_matrix(moved[:, SEGMENT_ROWS, :3, :3])
    return solver.joints(moved)[:, 0], turns, solver.axes(moved)


def _world_torques(body: Body, motion: Motion, masses: Array | None) -> Array:
    axes, forces = axes_and_forces(body, motion.extended())
    torques, feet = world_torques(axes[1:-1], forces), pair("foot")
    soles = rotation.rotate(motion.rotations[:, feet, None], usual_soles(body.size))
    soles += motion.joint_positions(body)[:, feet, None]
    legs = ground.support_of(body, motion, soles, masses)
    if masses is not None:
        carried = loads.load_torques(body, motion, masses, is_static=len(motion) < _LEAST_FRAMES)
        torques[:, TIRING] += rotation.rotate(
            motion.rotations[:, np.take(PARENTS, TIRING)], carried
        )
    parents = motion.rotations[:, ground.LEG_PARENTS]
    torques[:, LEG_SEGMENTS] = rotation.rotate(parents, legs.torques)
    return torques


def static_optimization(gains: Array, torques: Array) -> Array:
    """Find efforts ≥ 0 with the least sum of squares, for `gains @ efforts ≈ torques` per frame.

    This is Newton's method on the dual, which has one unknown for each torque: solve with the lines
    that pull, see which lines that makes pull, and repeat until they are the same.
    """
    reserve = _RESERVE**2 * np.eye(gains.shape[1])
    duals, efforts = np.zeros_like(torques), np.zeros((len(gains), gains.shape[2]))
    active = np.arange(len(gains))
    for _ in range(_MOST_ROUNDS):
        rows, pulls = gains[active], efforts[active] >= 0
        matrix = (rows * pulls[:, None]) @ rows.swapaxes(1, 2) + reserve
        step = np.linalg.solve(matrix, torques[active, :, None])[..., 0] - duals[active]
        # Whole steps can go round in circles, so the best of several lengths is taken.
        tries = duals[active, None] + _STEP_SHARES * step[:, None]
        tried = tries @ rows
        pulled = np.maximum(tried, 0)
        costs = dot(pulled, pulled) + dot(tries, _RESERVE**2 * tries - 2 * torques[active, None])
        best = np.arange(len(active)), costs.argmin(axis=1)
        duals[active], efforts[active] = tries[best], tried[best]
        has_switched = ((tried[:, 0] >= 0) != pulls).any(axis=1)
        active = active[has_switched & (costs.min(axis=1) < costs[:, -1])]
        if not len(active):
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
    """Compute each line's fatigued share, `(frames, lines)`, from its efforts.

    The last three arguments are the dials of the fatigue settings.
    """
    regions = [muscle.region for muscle in muscles.muscles]
    floors = np.broadcast_to(floor, len(efforts))
    job = compartments.shares(efforts, rate, floors, prior_seconds, build_up, regions=regions)
    return finish(job)[1]
