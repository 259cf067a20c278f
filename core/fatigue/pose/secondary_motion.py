"""What an audience takes for tiredness, and weaker torques do not give: slump, breath and tremor.

`slump`, `breath` and `tremor` give `Sag.turns`, from `weakness`, `(frames, joints)` by
`ALL_JOINTS`.
"""

from __future__ import annotations

import numpy as np

from ... import rotation, signals
from ...arrays import Array, Z, angle_between
from ...body.motion import Motion
from ...body.segments import ALL_REGIONS, AS_LEFT, FREE_AXES, INDEX, KINDS, TIRING, UPPER, pair
from ...signals import smoothstep
from ..solve.kinetics import RATE

# Degrees at a weakness of 1. About X is forward; on the left, about Y is down and about Z is back.
_STOOP = {"pelvis": 8, "spine": 14, "chest": 24}
_NOD = 20
_DROOP = (0, 8, -20)
_FULL_BREATH = {
    "spine": (-2.5, 0, 0),
    "chest": (-5, 0, 0),
    "head": (3, 0, 0),
    "clavicle": (0, -9, 3),
}
_TREMOR = np.radians(0.7)

_STOOPED = np.radians(50)  # who lies, or stoops this far already, has nowhere to slump
_MOST_CORRECTION = 1.6
_BREATHS = (0.25, 0.85)  # a second, at rest and at the most exertion
_TOO_SHORT = (0.25, 0.7)  # seconds: a whole breath in each lap of such a loop would be a buzz
_HARD_WORK = 0.3  # the mean effort that takes all the breath there is
_WINDING_SECONDS, _SETTLING_SECONDS = 6.0, 20.0
_NEAR_THE_LIMIT = (0.4, 0.9)  # of what a joint has left, held for a second
_TREMOR_HERTZ = (5.0, 9.0)


def slump(source: Motion, weakness: Array, deviation: Array, amount: float) -> Array:
    """What brings the `deviation` that weak joints give up to a tired posture.

    That deviation follows gravity: it already rounds a back that leans forward, and it lets one
    that leans back sag further back.
    """
    regions = np.array(ALL_REGIONS)
    trunk, neck, shoulders = (weakness[:, regions == r] for r in ("trunk", "neck", "shoulder"))
    turns = np.zeros((len(source), UPPER, 3))
    given = signals.moving_average(deviation[:, :3, 0], round(RATE / 2))

    def lacking(segment: str, degrees: float, own: Array, sagged: Array) -> Array:
        tilt = angle_between(rotation.rotate(source.rotations[:, INDEX[segment]], Z), Z)
        room = signals.moving_average(1 - smoothstep(tilt / _STOOPED), round(RATE / 2))
        wanted = np.radians(degrees) * own.mean(axis=1) * room * max(amount, 1)
        short = np.clip(wanted - sagged, 0, _MOST_CORRECTION * wanted)
        return min(amount, 1) * signals.moving_average(short, round(RATE / 4))

    degrees = np.array(list(_STOOP.values()))
    stoop = lacking("chest", degrees.sum(), trunk, given[:, :2].sum(axis=1))
    turns[:, [INDEX[kind] for kind in _STOOP], 0] = np.outer(stoop, degrees / degrees.sum())
    turns[:, 0] = rotation.rotate(source.rotations[:, 0], turns[:, 0])
    turns[:, INDEX["head"], 0] = lacking("head", _NOD, neck, given[:, 2])
    upright = rotation.rotate(source.rotations[:, INDEX["chest"]], Z)[:, 2:].clip(0)
    droop = np.radians(_DROOP) * AS_LEFT[pair("clavicle")]
    turns[:, pair("clavicle")] = amount * (upright * shoulders)[..., None] * droop
    return turns


def exertion(effort: Array, floor: Array, build_up: float, *, is_steady: bool) -> Array:
    """`(frames,)`, from 0 to 1: how short of breath. Whoever starts tired has just been working."""
    work = hardness(signals.moving_average(effort.mean(axis=1), round(RATE)))
    level = max(min(1.5 * float(floor[0]), 1.0), float(work[0]))
    if is_steady:
        return np.full(len(work), max(level, float(work.mean())))
    step = round(RATE / 3)
    levels = []
    for goal in work[::step]:
        levels.append(level)
        level = winded(level, goal, build_up, step / RATE)
    return np.interp(np.arange(len(work)), np.arange(len(levels)) * step, levels)


def hardness(mean_effort: Array) -> Array:
    """The exertion that it leads to."""
    return np.minimum(mean_effort / _HARD_WORK, 1)


def winded(level: float, goal: float, build_up: float, seconds: float) -> float:
    """The exertion a short while later."""
    pace = min(build_up, 4.0) * seconds
    return level + (goal - level) * pace / (_WINDING_SECONDS if goal > level else _SETTLING_SECONDS)


def lungs(exerted: Array, period: float | None) -> Array:
    """`(frames,)`, from -1 to 1, and faster with exertion."""
    hertz = _in_step(breaths_a_second(exerted), period)
    phase = 2 * np.pi * (np.cumsum(hertz) - hertz[0]) / RATE
    room = smoothstep((period - _TOO_SHORT[0]) / np.ptp(_TOO_SHORT)) if period else 1.0
    return room * swell_at(phase)


def breaths_a_second(exerted: Array) -> Array:
    return np.interp(exerted, (0, 1), _BREATHS)


def swell_at(phase: Array) -> Array:
    """The breath is drawn quickly, and let go slowly."""
    return np.sin(phase + 0.35 * np.sin(phase + np.pi / 2) - 0.35)


def breath(weakness: Array, exerted: Array, swell: Array) -> Array:
    """Deeper with fatigue and with exertion. `swell` is that of the `lungs`."""
    depth = weakness.mean(axis=1) * (0.3 + 0.7 * exerted)
    degrees = np.array([_FULL_BREATH.get(kind, (0, 0, 0)) for kind in KINDS[:UPPER]])
    return np.multiply.outer(depth * swell, np.radians(degrees) * AS_LEFT[:UPPER])


def tremor(weakness: Array, strain: Array, seed: int, period: float | None) -> Array:
    """`strain` is each joint's effort, as a share of what it has left."""
    sizes, turns = tremor_sizes(weakness, strain), np.zeros((len(weakness), UPPER, 3))
    if sizes.any():
        waves = tremor_waves(np.arange(len(weakness)) / RATE, seed, period)
        turns[:, TIRING] = waves * sizes[..., None]
    return turns


def tremor_sizes(weakness: Array, strain: Array) -> Array:
    """`(frames, joints)` radians, for the upper body's joints."""
    held = signals.moving_average(np.minimum(strain[:, : len(TIRING)], 1), round(RATE / 2))
    nearness = signals.eased(held, _NEAR_THE_LIMIT)
    return _TREMOR * nearness * weakness[:, : len(TIRING)] ** 2


def tremor_waves(times: Array, seed: int, period: float | None = None) -> Array:
    """`(frames, joints, 3)`, for sizes of 1."""
    random = np.random.default_rng(seed)
    hertz = _in_step(random.uniform(*_TREMOR_HERTZ, (*FREE_AXES.shape, 3)), period)
    waves = np.sin(2 * np.pi * (np.multiply.outer(times, hertz) + random.random(hertz.shape)))
    return waves.sum(axis=-1) / np.sqrt(3) * FREE_AXES


def with_hanging_arms(source: Motion, turns: Array) -> Array:
    """`turns` of the trunk, with the shoulders undoing them: arms hang by gravity, not by it."""
    above = source.rotations[:, [0, *map(INDEX.get, ("pelvis", "spine"))]].copy()
    above[:, 0] = rotation.IDENTITY
    trunk = rotation.rotate(above, turns[:, :3]).sum(axis=1, keepdims=True)
    girdle = rotation.rotate(source.rotations[:, [INDEX["chest"]]], turns[:, pair("clavicle")])
    undone = turns.copy()
    undone[:, pair("upper_arm")] -= rotation.unrotate(
        source.rotations[:, pair("clavicle")], trunk + girdle
    )
    return undone


def _in_step(hertz: Array, period: float | None) -> Array:
    """A whole number of times in a loop."""
    return np.maximum(np.round(hertz * period), 1) / period if period else hertz
