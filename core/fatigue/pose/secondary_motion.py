"""What an audience takes for tiredness, and weaker torques do not give: breath and tremor.

`breath` and `tremor` give `Sag.turns`, from `weakness`, `(frames, joints)` by `ALL_JOINTS`.
"""

from __future__ import annotations

import numpy as np

from ... import signals
from ...arrays import Array, dot
from ...body.segments import AS_LEFT, FREE_AXES, KINDS, TIRING, UPPER
from ...signals import smoothstep
from ..solve.kinetics import RATE

# Degrees at a weakness of 1, on the left: the chest lifts, and the shoulders rise with it.
_FULL_BREATH = {
    "spine": (-5, 0, 0),
    "chest": (-7, 0, 0),
    "head": (3, 0, 0),
    "clavicle": (0, -16, 4),
}
_BREATHS = 14 / 60, 36 / 60  # a second: at rest, and at maximal work (Blackie 1991)
_TOO_SHORT = 1.0, 1.35  # seconds: a breath in each lap of a shorter loop is over 45 a minute
_HARD_WORK = 0.3  # the mean effort that takes all the breath there is
_WINDING_SECONDS = 6.0  # far quicker than in life, so that it shows within a shot
_SETTLING_SECONDS = 20.0  # breath is slower to come back than to go
_TREMOR = np.radians(0.7)  # any more reads as a shiver
_TREMOR_HERTZ = 5.0, 9.0  # as near to physiological tremor as 30 fps can show
_NEAR_THE_LIMIT = 0.4, 0.9  # of what a joint has left, held for a second


def exertion(effort: Array, floor: Array, build_up: float, *, is_steady: bool) -> Array:
    """Find how short of breath each frame is, from 0 to 1."""
    work = hardness(signals.moving_average(effort.mean(axis=1), round(RATE)))
    level = max(starting_exertion(float(floor[0])), float(work[0]))
    if is_steady:
        return np.full(len(work), max(level, float(work.mean())))
    step = round(RATE / 3)
    levels = []
    for goal in work[::step]:
        levels.append(level)
        level = winded(level, goal, build_up, step / RATE)
    return np.interp(np.arange(len(work)), np.arange(len(levels)) * step, levels)


def starting_exertion(fatigue: float) -> float:
    """Find the least exertion to start with: who starts tired has been working."""
    return min(1.5 * fatigue, 1.0)


def hardness(mean_effort: Array) -> Array:
    """Find the exertion that an effort leads to."""
    return np.minimum(mean_effort / _HARD_WORK, 1)


def winded(level: float, goal: float, build_up: float, seconds: float) -> float:
    """Step the exertion on by a short while, towards `goal`."""
    pace = min(build_up, 4.0) * seconds
    return level + (goal - level) * pace / (_WINDING_SECONDS if goal > level else _SETTLING_SECONDS)


def lungs(exerted: Array, period: float | None) -> Array:
    """Make the breathing, `(frames,)` from -1 to 1, which is faster with exertion."""
    hertz = in_step(breaths_a_second(exerted), period)
    phase = 2 * np.pi * (np.cumsum(hertz) - hertz[0]) / RATE
    room = smoothstep((period - _TOO_SHORT[0]) / np.ptp(_TOO_SHORT)) if period else 1.0
    return room * swell_at(phase)


def breaths_a_second(exerted: Array) -> Array:
    return np.interp(exerted, (0, 1), _BREATHS)


def swell_at(phase: Array) -> Array:
    """Shape one breath, which is drawn quickly and let go slowly."""
    return np.sin(phase + 0.35 * np.sin(phase + np.pi / 2) - 0.35)


def depth_of(weakness: Array, exerted: Array) -> Array:
    return weakness.mean(axis=1) * (0.3 + 0.7 * exerted)


def breath(weakness: Array, exerted: Array, swell: Array) -> Array:
    """Heave the chest by the `lungs`' `swell`, more deeply with fatigue and with exertion."""
    depth = depth_of(weakness, exerted)
    degrees = np.array([_FULL_BREATH.get(kind, (0, 0, 0)) for kind in KINDS[:UPPER]])
    return np.multiply.outer(depth * swell, np.radians(degrees) * AS_LEFT[:UPPER])


def tremor(weakness: Array, strain: Array, seed: int, period: float | None) -> Array:
    """Shake the joints. `strain` is each one's effort, as a share of what it has left."""
    sizes, turns = tremor_sizes(weakness, strain), np.zeros((len(weakness), UPPER, 3))
    if sizes.any():
        waves = tremor_waves(np.arange(len(weakness)) / RATE, seed, period)
        turns[:, TIRING] = waves * sizes[..., None]
    return turns


def tremor_sizes(weakness: Array, strain: Array) -> Array:
    """Find the size of the upper body's tremor, `(frames, joints)` radians."""
    held = signals.moving_average(np.minimum(strain[:, : len(TIRING)], 1), round(RATE / 2))
    nearness = signals.eased(held, _NEAR_THE_LIMIT)
    return _TREMOR * nearness * weakness[:, : len(TIRING)] ** 2


def tremor_waves(times: Array, seed: int, period: float | None = None) -> Array:
    """Make the tremor of each joint, `(frames, joints, 3)`, for sizes of 1."""
    return seeded_waves(times, FREE_AXES.shape, _TREMOR_HERTZ, seed, period) * FREE_AXES


def seeded_waves(
    times: Array, shape: tuple[int, ...], band: tuple[float, float], seed: int, period: float | None
) -> Array:
    """Make noise `(frames, *shape)` within a `band` of Hz, which repeats with a loop."""
    random = np.random.default_rng(seed)
    hertz = in_step(random.uniform(*band, (*shape, 3)), period)
    waves = np.sin(2 * np.pi * (np.multiply.outer(times, hertz) + random.random(hertz.shape)))
    return dot(waves, np.full(3, 1 / np.sqrt(3)))


def in_step(hertz: Array, period: float | None) -> Array:
    """Round frequencies to a whole number of times in a loop."""
    return np.maximum(np.round(hertz * period), 1) / period if period else hertz
