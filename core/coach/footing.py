"""Standing a posed body on the floor. Lengths are metres on a grown person."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import rotation, signals
from ..arrays import Array, X, Y, Z, angle_between, cross, norm
from ..skeleton.take import Take
from . import joints
from .posing import turned
from .script import ScriptPosture, through_keys

_GIRTHS = {"thigh": 0.09, "shin": 0.05, "upper_arm": 0.07, "forearm": 0.04, "hand": 0.03}
_DOWN, _STEP, _HOP, _STEP_HEIGHT = 0.08, 0.15, 0.35, 0.06
_ONE_SIDED = 0.3
_FLAT, _TIPPED = np.radians([25, 50])
_EASE_SECONDS = 0.1
_PELVIS_GIVES, _ROOT_GIVES = 0.3, 3.0  # against a hip's or a knee's
_DAMPING = 1e-5


def lowest_point(take: Take) -> Array:
    """`(frames,)`: the height of the soles, or of what a body kneels, leans or lies on."""
    figure, heights = take.figure, take.heads[..., 2]
    others = [heights[:, figure.pair(p)] - girth * figure.size for p, girth in _GIRTHS.items()]
    return np.min([take.soles()[..., 2].min(axis=2), *others], axis=(0, 2))


def is_down(take: Take) -> Array:
    """`(frames, 2)`: whether each foot is about as low as anything else."""
    figure, soles = take.figure, take.soles()[..., 2].min(axis=2)
    ankles, reach = take.heads[:, figure.pair("foot"), 2], _DOWN * figure.size
    is_low = soles < lowest_point(take)[:, None] + reach
    # One long foot that is tipped does not lift the other.
    return is_low | (is_low[:, ::-1] & (ankles < ankles[:, ::-1] + reach / 2))


def grounded(take: Take, keys: Take, postures: Sequence[ScriptPosture], is_free: Array) -> Take:
    """`take` passes through `keys`, the poses of `postures`, and starts facing -Y at the origin.

    The legs' angles place the pelvis. `is_free` tells, by side, the ankles that may give way to
    the floor.
    """
    figure, size = take.figure, take.figure.size
    stamps = np.array([posture.time for posture in postures])
    times = stamps[0] + np.arange(len(take)) / take.rate
    places = size * np.array([[p.place[0], -p.place[1], 0.0] for p in postures])
    is_planted = np.array([posture.planted for posture in postures]) & is_down(keys)
    stays, steps = _footwork(replace(keys, root=places), is_planted)
    position = np.interp(times, stamps, np.arange(len(stamps)))
    span = np.minimum(position.astype(int), len(stays) - 1)
    is_held = stays[span] | (np.isclose(position, span)[:, None] & stays[np.maximum(span - 1, 0)])
    is_held[0] = stays[0]

    take = _flat_footed(take, is_held, through_keys(stamps, is_planted * 1.0, times) * is_free)
    lift = size * through_keys(stamps, np.array([posture.lift for posture in postures]), times)
    root = _carried(take, through_keys(stamps, places, times), stays[span[:-1]])
    root[:, 2] = lift - lowest_point(take)
    radius = round(_EASE_SECONDS * take.rate / 2)
    take = replace(take, root=signals.moving_average(root, radius))

    soles = take.soles()
    balls = np.concatenate([soles[:, :, 1, :2], soles[..., 2:].min(axis=2)], axis=-1)
    shifts = np.zeros_like(balls)
    for foot in np.flatnonzero(is_held.any(axis=0)):
        stood = _run_means(balls[:, foot], is_held[:, foot]) * [1, 1, 0]
        shifts[:, foot] = _where_held(stood - balls[:, foot], is_held[:, foot])
    # A foot that has left the floor soon finds its way back to the script's angles.
    shifts *= signals.envelope(is_held * 1.0, 2 * radius + 2)[..., None]
    arcs = _STEP_HEIGHT * size * np.sin(np.pi * (position - span))[:, None] ** 2 * steps[span]
    shifts[..., 2] = np.maximum(shifts[..., 2], arcs - balls[..., 2])
    return _reaching(take, take.heads[:, figure.pair("foot")] + shifts)


def _footwork(keys: Take, is_planted: Array) -> tuple[Array, Array]:
    """`(spans, 2)`: which feet stay from each key to the next, and which take a step."""
    is_on = is_planted[1:] & is_planted[:-1]
    moves = np.diff(keys.heads[:, keys.figure.pair("foot"), :2], axis=0) / keys.figure.size
    gone, parting = norm(moves), norm(moves[:, 0] - moves[:, 1])
    # Feet that part a little, and evenly, only tell of other proportions or of a sensor's errors.
    is_one_sided = gone.min(axis=1) < _ONE_SIDED * gone.max(axis=1)
    is_step = is_on.all(axis=1) & (parting > np.where(is_one_sided, _STEP, _HOP))
    steps = is_step[:, None] & (gone >= 0.8 * gone.max(axis=1, keepdims=True))
    return is_on & ~steps, steps


def _carried(take: Take, places: Array, stays: Array) -> Array:
    """The pelvis's path over the feet that stay. With none, it goes from place to place."""
    slips = np.diff(take.soles()[:, :, 1], axis=0) * stays[..., None]
    count = stays.sum(axis=1, keepdims=True)
    moves = np.where(count, -slips.sum(axis=1) / np.maximum(count, 1), np.diff(places, axis=0))
    return np.vstack([np.zeros(3), np.cumsum(moves, axis=0)])


def _run_means(values: Array, is_held: Array) -> Array:
    """Over each run of frames that are held, or are not."""
    starts, stops = signals.runs(is_held)
    means = np.add.reduceat(values, starts) / (stops - starts)[:, None]
    return np.repeat(means, stops - starts, axis=0)


def _where_held(rows: Array, is_held: Array) -> Array:
    """With straight lines between the held frames. Zero, if none is."""
    held = np.flatnonzero(is_held)
    return signals.interpolated(np.arange(len(rows)), held, rows[held]) if len(held) else 0 * rows


def _flat_footed(take: Take, is_held: Array, shares: Array) -> Take:
    """With planted feet flat and not swivelling, unless they are clearly on tiptoe or pivoting."""
    wanted = {}
    for side, foot in enumerate(take.figure.pair("foot")):
        turn = take.world[:, foot]
        heading = np.unwrap(joints.heading_of(turn))
        swivel = _run_means(heading[:, None], is_held[:, side]) - heading[:, None]
        swivel = _where_held(swivel, is_held[:, side])
        turn = rotation.multiply(rotation.from_rotvec(swivel * _slight(swivel) * Z), turn)
        up = rotation.rotate(turn, Z)
        flat = rotation.multiply(rotation.between(up, Z), turn)
        # Rolled onto its edge a foot is always flattened, but not on its toes or its heel.
        pitch = angle_between(rotation.unrotate(turn, Z) * [0, 1, 1], Z)
        turn = rotation.slerp(turn, flat, _slight(pitch))
        wanted[foot] = rotation.slerp(take.world[:, foot], turn, shares[:, side])
    return turned(take, wanted)


def _slight(angles: Array) -> Array:
    return signals.eased(np.abs(angles), (_TIPPED, _FLAT))


def _reaching(take: Take, ankles: Array) -> Take:
    """With its ankles there, by the least change to all its angles.

    Two-bone IK would not do: to lift a straight leg's foot by 1 cm it bends the knee by 18°.
    """
    figure, frames = take.figure, len(take)
    thighs, shins, feet = (figure.pair(part) for part in ("thigh", "shin", "foot"))
    kept = {bone: take.world[:, bone] for bone in (*feet, figure.bone("chest"))}
    for _ in range(4):
        heads, world = take.heads / figure.size, take.world
        ends, hinges = heads[:, feet], rotation.rotate(world[:, shins], X)
        # How each ankle moves with the root's shift, the pelvis's tilt, each hip and each knee.
        slopes = np.zeros((frames, 13, 2, 3))
        slopes[:, :3] = _ROOT_GIVES * np.eye(3)[:, None]
        levers = ends - take.root[:, None] / figure.size
        slopes[:, 3:5] = _PELVIS_GIVES * cross(np.array([X, Y])[:, None], levers[:, None])
        for side in range(2):
            lever = ends[:, side] - heads[:, thighs[side]]
            slopes[:, 5 + 3 * side : 8 + 3 * side, side] = cross(np.eye(3), lever[:, None])
            slopes[:, 11 + side, side] = cross(hinges[:, side], (ends - heads[:, shins])[:, side])
        slopes = slopes.reshape(frames, 13, 6)
        misses = (ankles / figure.size - ends).reshape(frames, 6, 1)
        normal = slopes.swapaxes(1, 2) @ slopes + _DAMPING * np.eye(6)
        step = (slopes @ np.linalg.solve(normal, misses))[..., 0]

        tilt = rotation.from_rotvec(_PELVIS_GIVES * step[:, 3:5] @ [X, Y])
        hips = rotation.multiply(
            rotation.from_rotvec(step[:, 5:11].reshape(-1, 2, 3)), tilt[:, None]
        )
        knees = rotation.multiply(hips, rotation.from_rotvec(step[:, 11:, None] * hinges))
        changes = np.concatenate([tilt[:, None], hips, knees], axis=1)
        bones = [0, *thighs, *shins]
        wanted = rotation.multiply(changes, world[:, bones]).swapaxes(0, 1)
        take = replace(take, root=take.root + _ROOT_GIVES * figure.size * step[:, :3])
        take = turned(take, dict(zip(bones, wanted, strict=True)) | kept)
    return take
