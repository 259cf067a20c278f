"""Inverse dynamics → 3CC-λ → forward dynamics: from a fresh motion to how a tired one strays."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import signals
from ..arrays import Array
from ..body import ranges
from ..body.cuts import without_cuts
from ..body.holds import Holds
from ..body.model import Body
from ..body.motion import Motion
from ..body.segments import JOINTS, TIRING
from ..dynamics.forward import EXACT_TOLERANCE, forward_dynamics
from ..dynamics.inverse import inverse_dynamics
from ..progress import Job, part
from . import compartments, strength
from .networks import Networks, NetworksUnavailable, shipped_networks
from .settings import Settings

RATE = 30.0
"""Of the solver, in Hz. The deviation is smooth, and resamples to any rate."""
CUTOFF = 7.0

_EASE_SECONDS = 0.05
# For each share of capacity lost, so 4° at a fatigue of 0.4. Newton's method leaves only a small
# part of its last correction.
_STANDARD_TOLERANCE = np.radians(10.0)


@dataclass(frozen=True)
class Outcome:
    deviation: Array
    """`(frames, joints, 3)`, at the source's own frames and within the joints' ranges."""
    quality: str
    """What really ran."""
    warnings: list[str]


def prepared(source: Motion) -> Motion:
    """The source as the dynamics see it."""
    return without_cuts(Holds.of(source).splined(source)).smoothed(CUTOFF, RATE)


def tire(
    body: Body,
    source: Motion,
    settings: Settings,
    floor: Array | None = None,
    networks: Networks | None = None,
) -> Job[Outcome]:
    """`floor` gives the fatigue at each frame, in place of the one value in `settings`."""
    quality, warnings = settings.quality, []
    try:
        networks = None if quality == "exact" else networks or shipped_networks()
    except NetworksUnavailable as error:
        quality, networks = "exact", None
        warnings.append(
            f"onnxruntime could not run the networks ({error}), so Exact quality was used."
        )

    smooth = prepared(source)
    floor = np.full(len(source), settings.fatigue) if floor is None else floor
    floor = np.interp(smooth.times, source.times, floor)
    if networks:
        torques = yield from part(networks.inverse_dynamics(body, smooth), 0.0, 0.1)
    else:
        torques = inverse_dynamics(body, smooth)

    effort = strength.effort(torques, body.physique, settings.strength)
    step = networks.advance if networks else compartments.advance
    tiring = compartments.fatigued_share(
        effort, RATE, floor, settings.prior_seconds, settings.build_up, step
    )
    fatigued = yield from part(tiring, 0.1, 0.2)
    capacity = 1 - fatigued * [settings.lambdas[joint] for joint in JOINTS]

    deviation = np.zeros_like(torques)
    if capacity.min() < 1 and networks:
        deviation = yield from part(
            networks.forward_dynamics(body, smooth, torques, capacity), 0.2, 0.3
        )
    if capacity.min() < 1 and quality != "draft":
        # The law only balances at δ = 0 with the torques of its own inverse dynamics.
        torques = inverse_dynamics(body, smooth) if networks else torques
        tolerance = EXACT_TOLERANCE + bool(networks) * _STANDARD_TOLERANCE * (1 - capacity.mean())
        solving = forward_dynamics(
            body, smooth, torques, capacity, guess=deviation, tolerance=tolerance
        )
        solution = yield from part(solving, 0.3, 1.0)
        deviation = solution.deviation
        if solution.unsolved.any():
            seconds = solution.unsolved.argmax() / RATE
            warnings.append(
                f"The source moves too violently to solve at {seconds:.2f} s, so the sag was held"
                " there; check it for glitches."
            )

    deviation = signals.resample(deviation, RATE, source.times)
    local = source.local_rotations()[:, TIRING]
    deviation = ranges.keep_in_range(local, deviation, round(_EASE_SECONDS * source.rate))
    if (holds := Holds.of(source)).any():
        deviation = ranges.keep_in_range(local, holds.steadied(deviation))
    return Outcome(deviation, quality, warnings)
