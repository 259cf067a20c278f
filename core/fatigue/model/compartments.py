"""The three-compartment controller (3CC) of Xia and Frey-Law.

A joint's motor units are active, fatigued or resting, as shares that sum to 1:

    dM_A/dt = L·(min(load, 1 − M_F) − M_A) − F·M_A
    dM_F/dt = F·M_A − R·M_F

The first line is the usual three-case controller, written as one case: they coincide when force
develops and relaxes at the same rate L.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ...arrays import TINY, Array
from ...body.segments import REGIONS
from ...progress import Job, finish, part

FORCE_RATE = 10.0
"""The rate L at which force develops and relaxes, in 1/s."""
STEP_SECONDS = 0.1  # fatigue changes slowly, and `advance` is stable at any step
REST_LOAD = 0.05
"""The share of strength below which a joint rests. Merely standing loads a shoulder by 3 %."""

_WINDOW_STEPS = 1024  # that are solved at once
_SETTLED = 1e-5  # a last change of a share, which leaves a far smaller error
_LEVELS = 33  # of M_F, in the table of a lap: it is linear but for where a joint is spent
_RUN_UP_STEPS = 10

# By region: (F, R, rest multiplier of R). F and R in 1/s: Frey-Law, Looft and Heitsman 2012. Rest
# multipliers: Looft, Herkert and Frey-Law 2018. Neck and hip, which they lack, take their general
# rates; the wrist takes the grip's.
RATES = {
    "ankle": (0.00589, 0.00058, 15),
    "knee": (0.01500, 0.00149, 15),
    "hip": (0.00970, 0.00091, 15),
    "trunk": (0.00755, 0.00075, 15),
    "shoulder": (0.01820, 0.00168, 15),
    "elbow": (0.00912, 0.00094, 15),
    "wrist": (0.00980, 0.00064, 30),
    "neck": (0.00970, 0.00091, 15),
}

Advance = Callable[[Array, Array, Array, Array, Array, float], tuple[Array, Array]]
"""The signature of `advance`, which the network shares."""


def advance(
    active: Array, fatigued: Array, load: Array, fatigue: Array, recovery: Array, seconds: float
) -> tuple[Array, Array]:
    """Step M_A and M_F by `seconds` under a steady load.

    `fatigue` and `recovery` are the rates F and R. The step is exponential, so any size is stable.
    """
    settling = FORCE_RATE + fatigue
    reached = FORCE_RATE / settling
    memory = _mean_decay(settling * seconds)
    inflow, lingering = fatigue * (1 - memory) * reached, fatigue * memory * active
    # The joint works at the load, or with all that it has left if that is less.
    at_load = _relax(fatigued, lingering + inflow * load, recovery, seconds)
    flat_out = _relax(fatigued, lingering + inflow, recovery + inflow, seconds)
    later = np.minimum(np.minimum(at_load, flat_out), 1.0)
    # M_A trails a capacity that is falling.
    target = reached * np.minimum(load, 1 - later + memory * (later - fatigued) / 2)
    return target + (active - target) * np.exp(-settling * seconds), later


def _mean_decay(exponent: Array) -> Array:
    """Return the mean of exp(−x) for x from 0 to `exponent`."""
    return -np.expm1(-exponent - TINY) / (exponent + TINY)


def _relax(value: Array, inflow: Array, rate: Array, seconds: float) -> Array:
    """Integrate x' = inflow − rate·x for `seconds`, starting from `value`."""
    return value + (inflow - rate * value) * seconds * _mean_decay(rate * seconds)


def demand(effort: Array, floor: Array | float, regions: Sequence[str]) -> tuple[Array, Array]:
    """Find the load on the motor units above the `floor`, and the rate R at which they recover."""
    _, recovery, rest_multiplier = np.reshape([RATES[r] for r in regions], (-1, 3)).T
    is_resting = effort < REST_LOAD
    load = np.where(is_resting, 0.0, np.minimum(effort / (1 - floor), 1.0))
    return load, recovery * np.where(is_resting, rest_multiplier, 1.0)


def shares(
    effort: Array,
    rate: float,
    floor: Array,
    prior_seconds: float,
    build_up: float,
    step: Advance = advance,
    regions: Sequence[str] = REGIONS,
    start: Array | None = None,
    recovering: Array | float = 1.0,
) -> Job[tuple[Array, Array]]:
    """Simulate M_A and M_F `(frames, joints)` from each joint's `effort`, a share of its strength.

    `floor` `(frames,)` is the share that is fatigued whatever happens. Before the clip starts it is
    repeated for `prior_seconds` at real rates; while it runs, the rates are `build_up` times those.
    `regions` says whose rates each column has, if the columns are not the joints. `start` is M_F
    before any of that. `recovering` multiplies the rate R of each frame and joint.
    """
    fatigue = np.array([RATES[region][0] for region in regions])
    span = max(round(STEP_SECONDS * rate), 1)
    seconds = span / rate
    loads, recovery = demand(effort, floor[:, None], regions)
    loads, recovery = _block_means(loads, span), _block_means(recovering * recovery, span)
    prior_loads = _block_means(demand(effort, floor[0], regions)[0], span)
    prior_steps = round(prior_seconds / seconds)
    state = np.array([prior_loads[-prior_steps % len(loads)], np.zeros(len(regions))])
    if start is not None:
        state[1] = np.clip((start - floor[0]) / (1 - floor[0]), 0, 1)
    fatigue = np.broadcast_to(fatigue, loads.shape)
    if prior_steps:
        earlier = np.stack([prior_loads, fatigue, recovery], axis=1)
        state = yield from part(_after_laps(step, state, earlier, seconds, prior_steps), 0.0, 0.5)
    if build_up:
        work = np.stack([loads, build_up * fatigue, build_up * recovery], axis=1)
        history = yield from part(_simulate(step, state, work, seconds), 0.5, 1.0)
    else:
        history = np.tile(state, (len(loads) + 1, 1, 1))
        history[1:, 0] = np.minimum(loads, 1 - state[1])
    block, within = np.divmod(np.arange(len(effort)), span)
    simulated = history[block] + np.diff(history, axis=0)[block] * (within / span)[:, None, None]
    active, fatigued = (1 - floor[:, None]) * simulated.swapaxes(0, 1)
    return active, floor[:, None] + fatigued


def _simulate(step: Advance, state: Array, work: Array, seconds: float) -> Job[Array]:
    """Step a `state` `(2, joints)` through rows of `work`: the load and the rates F and R.

    Returns the states before and after each row. A window of rows is stepped at once, from a guess
    of their states. What that leaves between one row's end and the next one's start is carried
    forward as the model would carry it, and so on until they meet, as in multiple shooting.
    """
    states = np.tile(state, (len(work) + 1, 1, 1))
    for first in range(0, len(work), _WINDOW_STEPS):
        rows, own = work[first : first + _WINDOW_STEPS], states[first : first + _WINDOW_STEPS + 1]
        own[1:] = own[0]
        # The equations are quicker than the network, and bring the guess close for it.
        for stepper in dict.fromkeys([advance, step]):
            for _ in rows:  # each pass settles one more row at the least
                later = _stepped(stepper, own[:-1], rows, seconds)
                changes = _carried(later - own[1:], own[:-1], rows, seconds)
                own[1:] = np.clip(own[1:] + changes, 0, 1)
                if np.abs(changes).max() < _SETTLED:
                    break
        yield first / len(work)
    return states


def _stepped(step: Advance, states: Array, work: Array, seconds: float) -> Array:
    """Step each of the `states` `(rows, 2, joints)` by its own row of `work`, all in one call."""
    active, fatigued = states.swapaxes(0, 1).reshape(2, -1)
    load, fatigue, recovery = work.swapaxes(0, 1).reshape(3, -1)
    later = step(active, fatigued, load, fatigue, recovery, seconds)
    return np.reshape(later, (2, len(work), -1)).swapaxes(0, 1)


def _carried(gaps: Array, states: Array, work: Array, seconds: float) -> Array:
    """Add up the `gaps` `(steps, 2, joints)` over time, as each fades in the linearised model."""
    load, fatigue, recovery = work.swapaxes(0, 1)
    is_spent = load > 1 - states[:, 1]
    spent = _fading_sum(gaps[:, 1], np.exp(-(recovery + is_spent * fatigue) * seconds))
    memory = np.exp(-(FORCE_RATE + fatigue) * seconds)
    active = _fading_sum(gaps[:, 0] - is_spent * (1 - memory) * (spent - gaps[:, 1]), memory)
    return np.stack([active, spent], axis=1)


def _fading_sum(values: Array, kept: Array) -> Array:
    """Solve x[n] = kept[n] · x[n − 1] + values[n], by doubling the reach of each row."""
    sums, kept = values.copy(), kept.copy()
    for reach in 2 ** np.arange(np.log2(len(values)), dtype=int):
        sums[reach:] += kept[reach:] * sums[:-reach]
        kept[reach:] *= kept[:-reach]
    return sums


def _after_laps(step: Advance, state: Array, lap: Array, seconds: float, steps: int) -> Job[Array]:
    """Find the state after `steps` rows of the work `lap`, repeated so that it ends with its last.

    Of many laps, only the first and the last few are stepped. What one lap does to M_F is tabulated
    instead, and that table is applied to itself, so two hours cost little more than two minutes.
    """
    skipped = max(steps // len(lap) - 1, 0) if steps > _LEVELS * len(lap) else 0
    rows = np.arange(skipped * len(lap) - steps, 0) % len(lap)
    if not skipped:
        return (yield from _simulate(step, state, lap[rows], seconds))[-1]
    levels, joints = np.linspace(0, 1, _LEVELS), state.shape[1]
    wide, fatigued = np.tile(lap, _LEVELS), levels.repeat(joints)
    # M_A forgets its start within a second, so a run-up finds it.
    run_up = wide[np.arange(-_RUN_UP_STEPS, 0) % len(lap)]
    active = np.minimum(run_up[0, 0], 1 - fatigued)
    for load, fatigue, recovery in run_up:
        active = step(active, fatigued, load, fatigue, recovery, seconds)[0]
    for index, (load, fatigue, recovery) in enumerate(wide):
        active, fatigued = step(active, fatigued, load, fatigue, recovery, seconds)
        yield index / len(wide)
    state = finish(_simulate(step, state, lap[rows[: -len(lap)]], seconds))[-1]
    for joint, table in enumerate(fatigued.reshape(_LEVELS, joints).T):
        state[1, joint] = _repeated(levels, table, state[1, joint], skipped)
    return finish(_simulate(step, state, lap, seconds))[-1]


def _repeated(levels: Array, table: Array, value: float, count: int) -> float:
    """Apply a tabulated function to `value` `count` times, by squaring it."""
    fine = np.linspace(0, 1, 8 * len(levels) - 7)
    table = np.interp(fine, levels, table)
    for digit in reversed(f"{count:b}"):
        value = float(np.interp(value, fine, table)) if digit == "1" else value
        table = np.interp(table, fine, table)
    return value


def _block_means(values: Array, span: int) -> Array:
    starts = np.arange(0, len(values), span)
    return np.add.reduceat(values, starts) / np.diff(starts, append=len(values))[:, None]
