"""The offline solver's loop, which makes a rehearsal smoother and more comfortable."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ... import signals
from ...arrays import Array
from ...body.model import Physique
from ...progress import Job, part
from ..handling.hand import HANDS
from ..posture import Posture
from ..rehearsal import Rehearsal
from . import comfort
from .clearance import Clearance
from .holds import HeldPlacements, planted_feet
from .least_squares import SPAN, Residuals, Term, gauss_newton_step
from .linkage import Joints, Linkage
from .style import Style

_LOAD = 16.0  # one over the share of a joint's strength that costs 1
_STRETCH = 3.0  # one over the elongation of a muscle that costs 1
_WINDOW = 20.0  # seconds: a longer take is solved in windows, to bound the memory
_OVERLAP = 2.0  # seconds that the next window solves again, so that no seam shows
_MOST_WINDOW_STEPS = 1200  # bounds the memory at high frame rates
_EASING = 1.0  # seconds, into work and out of it
_MOST_ROUNDS = 12  # of Gauss-Newton, which bounds the time
_SETTLED = 0.02  # it stops when a round adds less than this share of all that has been gained
_LIMITS = {"holds": 10.0, "clearance": 3.0, "stops": 1.5}  # 0.3 mm, 1 mm and half a degree
_SHARES = 1.0, 0.5, 0.2, 0.05  # of a step, tried in turn by the line search


def optimise(rehearsal: Rehearsal, physique: Physique) -> Job[Rehearsal]:
    """Refine a rehearsal's postures by least squares, in overlapping windows."""
    count, first = len(rehearsal.postures), rehearsal.postures
    if count <= SPAN:
        return rehearsal
    joints = Joints.of(first.figure)
    root, world = first.root.copy(), first.world.copy()
    length = min(round(_WINDOW * rehearsal.rate), _MOST_WINDOW_STEPS)
    overlap = round(length * _OVERLAP / _WINDOW) + SPAN
    starts = range(0, max(count - overlap, 1), length - overlap)
    for number, start in enumerate(starts):
        steps = slice(start, start + length)
        now = Linkage(joints, Posture(first.figure, root[steps], world[steps]))
        solving = _solve(rehearsal.during(steps), physique, now, fixed=SPAN if start else 0)
        solved = yield from part(solving, number / len(starts), (number + 1) / len(starts))
        root[steps], world[steps] = solved.root, solved.world
    return replace(rehearsal, postures=Posture(first.figure, root, world))


def costs(start: Linkage, rehearsal: Rehearsal, physique: Physique) -> Job[dict[str, Term]]:
    """Build all the cost terms but the holds.

    A walk or a clip is as its maker wants it, so comfort counts only while the hands work.
    """
    rate = rehearsal.rate
    is_reaching = [
        any(pin.role in HANDS and not pin.parent for pin in pins.values())
        for pins in rehearsal.constraints
    ]
    is_laden = [bool(scene.held) for scene in rehearsal.scenes]
    work = _eased(np.logical_or(is_reaching, is_laden), rate)
    is_standing = planted_feet(rehearsal).all(axis=1)
    style = Style(start, rate, leeway=_eased(is_standing & is_reaching, rate))
    terms: dict[str, Term] = {"likeness": style.likeness, "jerk": style.jerk}
    terms["clearance"] = Clearance(start, rehearsal)
    yield 0.4
    terms["stops"] = comfort.joint_limits(start, rate)
    if work.any():
        yield 0.6
        terms["load"] = comfort.Load(rehearsal, physique, _LOAD * work)
        terms["stretch"] = comfort.stretch(start, rate, _STRETCH * work)
    return terms


def _eased(flags: Array, rate: float) -> Array:
    return signals.rounded(flags.astype(float), round(_EASING * rate / 4))


def _solve(rehearsal: Rehearsal, physique: Physique, now: Linkage, fixed: int) -> Job[Posture]:
    """Lower one window's cost round by round, and return the last result that breaks no limit."""
    start = Linkage(now.joints, rehearsal.postures)
    holds, best = HeldPlacements(start, rehearsal), now
    terms = yield from part(costs(start, rehearsal, physique), 0, 0.2)

    def evaluate(linkage: Linkage) -> tuple[dict[str, Residuals], float]:
        residuals = {name: term(linkage) for name, term in (terms | {"holds": holds}).items()}
        return residuals, sum(each.cost for each in residuals.values())

    residuals, first_cost = evaluate(now)
    cost = first_cost
    for done in range(_MOST_ROUNDS):
        yield 0.2 + 0.8 * done / _MOST_ROUNDS
        step = gauss_newton_step(list(residuals.values()), len(now.joints.bones), fixed)
        before = cost
        for share in _SHARES:
            tried = holds.project(now.stepped(share * step))
            residuals, cost = evaluate(tried)
            if cost < before:
                break
        else:
            break
        now = tried
        if all(abs(residuals[name].values).max() < most for name, most in _LIMITS.items()):
            best = now
            if before - cost < _SETTLED * share * (first_cost - cost):
                break
    return best.posture
