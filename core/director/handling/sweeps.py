"""The way between what the body does anyway and a stance, clear of what is around."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ... import rotation
from ...arrays import Array, Z, cross, norm
from ...signals import smoothstep
from ...skeleton.roles import other_side
from .. import obstacles
from ..obstacles import Obstacles, Spheres
from ..posture import Posture
from ..scene import Place, Thing
from . import carrying, hand, stances
from .stances import MARGIN, Stance

SAMPLES = np.linspace(0, 1, 22)
"""Shares of a sweep's time, at which it is checked."""

# Outward, back and up, in metres: the handles of a Bézier curve, at the body and at the stance.
_LEAVING = (0, 0, 0.03), (0, 0.05, 0.2), (0.05, 0.15, 0.4), (0.1, 0.3, 0.55), (0.25, 0.1, 0.25)
_ARRIVING = (0, 0.03, 0.1), (0, 0.1, 0.28), (0, 0.22, 0.08), (0, 0.4, 0.2), (0, 0.35, 0.0)
_HANDLES = np.array(list(product(_LEAVING, _ARRIVING)), float)
_SEARCHES, _GUESSES, _SCATTER = 5, 40, 0.16
_OFF_THE_PALM = 0.09


@dataclass(frozen=True, eq=False)
class Sweep:
    stance: Stance
    held: Thing | None
    handles: Array
    """`(..., 2, 3)`"""

    def pose(self, base: Posture, share: Array | float) -> Posture:
        """`base` at 0, and the stance at 1."""
        stance, share = self.stance, np.asarray(share)[..., None]
        bend = stance.bend * np.concatenate([share, share, share, 1 + 0 * share], axis=-1)
        posture = stances.bent(base, bend, stance.ahead, list(stance.wrists))
        posture = posture.repeated(*np.broadcast_shapes(share.shape[:-1], self.handles.shape[:-2]))
        # A body that is still on its way takes the goal along, so that the arm is never too short.
        lag = (1 - share**2) * (base.root - stance.anchor)
        turning, size = smoothstep(1.15 * share[..., 0]), base.figure.size
        partner = self.held and self.held.helper
        places: dict[str, Place] = {}
        for role, goal in stance.wrists.items():
            if partner and places:
                places[role] = places[other_side(role)].times(partner)
                continue
            axes = np.array([hand.leftward(role) * cross(Z, stance.ahead), -stance.ahead, Z])
            leaving, arriving = np.moveaxis(size * self.handles @ axes, -2, 0)
            if not self.held:
                away = -rotation.rotate(goal.rotation, hand.facing(role))
                arriving = arriving + _OFF_THE_PALM * size * away
            start, rest = Place.of(posture, role), 1 - share
            position = start.position + smoothstep(share) * (goal.position + lag - start.position)
            position = position + 3 * share * rest * (rest * leaving + share * arriving)
            # What is held stays upright while the trunk leans.
            turn = (base if self.held else posture).rotation(role)
            places[role] = Place(position, rotation.slerp(turn, goal.rotation, turning))
        for role, place in places.items():
            posture = posture.reaching(role, *place, stance.poles[role], turning)
        return posture


def plan(
    stance: Stance, held: Thing | None, base: Posture, shares: Array, near: Obstacles
) -> tuple[Sweep, float, str]:
    """`base` is what lies under it at each of `shares`.

    With the sweep come how deep it still cuts into something, and the name of that.
    """
    sweep, random = Sweep(stance, held, _HANDLES[0]), np.random.default_rng(0)
    at_ends = sweep.pose(base[np.array([shares.argmin(), shares.argmax()])], np.array([0.0, 1.0]))
    first, last = near.gaps(_moving(at_ends, sweep), MARGIN)
    rise = 4 * MARGIN * shares[:, None]
    wanted = np.minimum(np.minimum(first + rise, last + 4 * MARGIN - rise), MARGIN)
    allowed = np.minimum(wanted, 0)

    handles = _HANDLES
    for attempt in range(_SEARCHES):
        tried = replace(sweep, handles=handles[:, None]).pose(base, shares)
        spheres = _moving(tried, sweep)
        gaps = near.gaps(spheres, MARGIN)
        depths = np.maximum(allowed - gaps, 0).max(axis=(1, 2))
        crowding = np.maximum(wanted - gaps, 0).max(axis=(1, 2)) / MARGIN
        costs = (handles**2).sum(axis=(1, 2)) + 2 * crowding**2 + 100 * depths
        best = np.argmin(costs + _awkwardness(tried, spheres, stance))
        sweep = replace(sweep, handles=handles[best])
        if depths[best] < stances.GRAZE and crowding[best] < 0.5:
            break
        scatter = random.normal(0, _SCATTER * 0.8**attempt, (_GUESSES, 2, 3))
        handles = np.concatenate([handles[[best]], handles[best] + scatter])
    if depths[best] < stances.GRAZE:
        return sweep, 0.0, ""
    return (
        sweep,
        float(depths[best]),
        near.nearest_to(Spheres(spheres.centres[best], spheres.radii)),
    )


def _moving(posture: Posture, sweep: Sweep) -> Spheres:
    first, *others = (obstacles.arm(posture, role) for role in sweep.stance.wrists)
    return sum([*others, *([carrying.load(posture, sweep.held)] if sweep.held else [])], first)


def _awkwardness(tried: Posture, spheres: Spheres, stance: Stance) -> Array:
    """For each sweep: how far it takes a hand into the trunk, or an arm to the end of its reach."""
    trunk, figure = obstacles.trunk(tried[0]), tried.figure
    ends = spheres.centres[:, :, spheres.radii < 0.036 * figure.size]
    gaps = norm(ends[..., None, :] - trunk.centres[:, None]) - trunk.radii
    costs = 30 * np.maximum(0.03 * figure.size - gaps, 0).max(axis=(1, 2, 3))
    for role in stance.wrists:
        span = tried.position(role) - hand.shoulder(tried, role)
        stretch = norm(span) / figure.arm_length
        longest = np.maximum(stretch[:, [0, -1]].max(axis=1, keepdims=True), 0.95)
        costs += 20 * (np.maximum(stretch - longest, 0) + np.maximum(0.4 - stretch, 0)).max(axis=1)
    return costs
